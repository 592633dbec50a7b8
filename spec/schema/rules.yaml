type: array
items:
  type: object
  additionalProperties: false
  required: [name, severity, summary, why, faulty, corrected]
  properties:
    name: {type: string, pattern: "^(\\{engine\\}-)?[a-z][a-z-]*$"}
    severity: {description: The gravest that its findings can be., enum: [error, warning, info]}
    engines: {description: All if absent., type: array, items: {$ref: "common#/$defs/lower_name"}}
    sets:
      description: Names for --select. Of a rule for each engine, only the first engine's is in them.
      type: array
      items: {enum: [kbot, game]}
    summary: {$ref: "common#/$defs/text"}
    why: {$ref: "common#/$defs/text"}
    fix: {description: What --fix does., $ref: "common#/$defs/text"}
    file: {description: The file that the examples stand for., type: string}
    options: {description: For the command line that lints the examples., type: string}
    given:
      description: "Other files of the examples, each written {path: text}. A .cob is given as its source."
      type: array
      items: {type: object, maxProperties: 1, additionalProperties: {type: string}}
    faulty: {$ref: "common#/$defs/text"}
    corrected: {$ref: "common#/$defs/text"}
