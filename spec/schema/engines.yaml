type: array
minItems: 1
items:
  type: object
  additionalProperties: false
  required: [name, title, mask, duplicate_binds, doc, source]
  properties:
    name: {$ref: "common#/$defs/lower_name"}
    like:
      description: >-
        The earlier engine that it is a fork of. It gets all that any file of the spec says of that one, unless the
        file names the fork too. It does not get `markers` or `default_for_version`.
      $ref: "common#/$defs/lower_name"
    release: {description: A fork lacks what arrived after it; see `since`., $ref: "common#/$defs/release"}
    lacks:
      description: Other opcodes, ports, flags and call-ins that a fork does not get.
      type: array
      items: {type: string}
    title: {type: string}
    mask: {description: The bits of a word that it dispatches on., $ref: "common#/$defs/word"}
    default_for_version: {$ref: "common#/$defs/count"}
    markers: {description: Files at the root of its games., type: array, items: {type: string}}
    stack_limit: {description: Slots per thread; no limit if absent., $ref: "common#/$defs/count"}
    threads: {description: Threads per unit; no limit if absent., $ref: "common#/$defs/count"}
    duplicate_binds: {description: Which of two scripts of one name it runs., enum: [first, last]}
    foreign_rules:
      description: By engine, the rule that reports an opcode of that engine; otherwise it is NAME-unknown-opcode.
      type: object
      additionalProperties: {$ref: "common#/$defs/lower_name"}
    lua_prefix: {description: Calls to scripts so named go to Lua., type: string}
    doc: {$ref: "common#/$defs/text"}
    source: {$ref: "common#/$defs/source"}
