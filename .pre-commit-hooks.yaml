- id: cobkit-check
  name: cobkit check
  description: Check the units that a commit reaches, for stale binaries and faults, and run their scenarios.
  entry: cobkit check
  language: python
  files: &checked (?i)(\.(bos|cob|h|lua|fbi|tdf|3do|s3o|dae|gltf|glb|ya?ml)|cobkit\.toml|cobkit-baseline\.json)$
  require_serial: true

- id: cobkit-lint
  name: cobkit lint
  description: Only lint the units that a commit reaches.
  entry: cobkit check --only lint
  language: python
  files: *checked
  require_serial: true

- id: cobkit-build-check
  name: cobkit build --check
  description: Only fail if a binary is out of date with its source.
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
