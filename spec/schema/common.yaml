# Shapes that the other schemas share.
$defs:
  text: {type: string, minLength: 3}
  upper_name: {type: string, pattern: "^[A-Z][A-Z0-9_]*$"}
  upper_names: {type: array, items: {$ref: "#/$defs/upper_name"}}
  lower_name: {type: string, pattern: "^[a-z][a-z0-9_-]*$"}
  word: {type: integer, minimum: 0, maximum: 0xFFFFFFFF}
  count: {type: integer, minimum: 0}
  release: {type: string, pattern: "^[0-9]+(\\.[0-9]+)*$"}
  since:
    description: By engine, the first release that has it. A fork of an earlier `release` lacks it.
    type: object
    additionalProperties: {$ref: "#/$defs/release"}
  scale: {type: [integer, string], pattern: "^[0-9.]+(/[0-9]+)?$"}
  source:
    description: Names from sources.yaml.
    type: array
    minItems: 1
    items: {$ref: "#/$defs/upper_name"}
  kind:
    description: What a value means, which decides how it is written and checked.
    enum: [number, angle, distance, piece, port, explode, sfx, list]
  items:
    description: "Named values, each written {name: kind}."
    type: array
    items:
      type: object
      minProperties: 1
      maxProperties: 1
      propertyNames: {type: string, pattern: "^[a-z][a-z0-9_]*$"}
      additionalProperties: {$ref: "#/$defs/kind"}
