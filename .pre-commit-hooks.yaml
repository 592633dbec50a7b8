- id: cobkit-lint
  name: cobkit lint
  description: Find faults in the unit scripts that a commit changes.
  entry: cobkit lint
  language: python
  files: (?i)\.(bos|cob)$
  require_serial: true

- id: cobkit-build-check
  name: cobkit build --check
  description: Fail if a binary is out of date with its source.
  entry: cobkit build --check
  language: python
  files: (?i)(\.(bos|cob|h)|cobkit\.toml)$
  pass_filenames: false

- id: cobkit-fmt
  name: cobkit fmt
  description: Format BOS source.
  entry: cobkit fmt
  language: python
  files: (?i)\.bos$
  require_serial: true
