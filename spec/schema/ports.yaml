type: array
items:
  type: object
  additionalProperties: false
  required: [number, engines, doc, source]
  properties:
    number: {type: integer, minimum: 1, maximum: 0x7FFFFFFF}
    name: {$ref: "common#/$defs/upper_name"}
    aliases: {$ref: "common#/$defs/upper_names"}
    stock: {type: boolean}
    arguments: {$ref: "common#/$defs/items", maxItems: 4}
    value: {$ref: "common#/$defs/kind"}
    engines:
      description: A `patched` port can be read once the game has the usual community patch.
      type: object
      minProperties: 1
      additionalProperties: {enum: [get, set, both, patched]}
    notes: {type: object, additionalProperties: {$ref: "common#/$defs/text"}}
    doc: {$ref: "common#/$defs/text"}
    source: {$ref: "common#/$defs/source"}
