type: array
items:
  type: object
  additionalProperties: false
  required: [name, bracket, usual]
  properties:
    name: {enum: [linear, angular]}
    bracket: {enum: ["[", "<"]}
    usual: {type: array, minItems: 2, items: {$ref: "common#/$defs/scale"}}
