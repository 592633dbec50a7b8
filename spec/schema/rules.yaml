type: array
items:
  type: object
  additionalProperties: false
  required: [name, severity, summary, why, faulty, corrected]
  properties:
    name: {type: string, pattern: "^(\\{engine\\}-)?[a-z][a-z-]*$"}
    severity: {description: The most severe that its findings can be., enum: [error, warning, info]}
    found_by:
      description: >-
        The stages that report it, by default lint. The examples are run through the first. The validator checks the
        code for the compiler, the assembler and lint alike.
      type: array
      minItems: 1
      items: {enum: [compiler, validator, lint, simulator, check]}
    old_ids:
      description: Ids that an earlier release gave to this fault. Stored files and options may still use them.
      type: array
      items: {type: string, pattern: "^[a-z][a-z-]*$"}
    engines: {description: All if absent., type: array, items: {$ref: "common#/$defs/lower_name"}}
    sets:
      description: Names for --select. Of a rule for each engine, only the first engine's is in them.
      type: array
      items: {enum: [kbot, game]}
    summary: {$ref: "common#/$defs/text"}
    why: {$ref: "common#/$defs/text"}
    fix: {description: What --fix does., $ref: "common#/$defs/text"}
    unsafe_fix: {description: What --unsafe-fixes does. It changes what the script does., $ref: "common#/$defs/text"}
    file: {description: The file that the examples stand for., type: string}
    options: {description: For the command line that lints the examples., type: string}
    given:
      description: "Other files of the examples, each written {path: text}. A .cob is given as its source."
      type: array
      items: {type: object, maxProperties: 1, additionalProperties: {type: string}}
    faulty: {$ref: "common#/$defs/text"}
    corrected: {$ref: "common#/$defs/text"}
