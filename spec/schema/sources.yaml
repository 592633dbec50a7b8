type: array
items:
  type: object
  additionalProperties: false
  required: [name, repository, doc]
  properties:
    name: {$ref: "common#/$defs/upper_name"}
    repository: {type: string, pattern: "^[\\w.-]+/[\\w.-]+$"}
    doc: {$ref: "common#/$defs/text"}
