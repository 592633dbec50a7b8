type: array
items:
  type: object
  additionalProperties: false
  required: [name, kind, value, engines, doc]
  properties:
    name: {$ref: "common#/$defs/upper_name"}
    aliases: {$ref: "common#/$defs/upper_names"}
    kind: {enum: [explode, sfx, other]}
    value: {$ref: "common#/$defs/count"}
    base: {description: Scripts add a small number to it., type: boolean}
    lua: {description: Its names in Lua's table SFX., $ref: "common#/$defs/upper_names"}
    stock: {type: boolean}
    header: {$ref: "common#/$defs/text"}
    engines: {type: array, minItems: 1, items: {$ref: "common#/$defs/lower_name"}}
    doc: {$ref: "common#/$defs/text"}
