$defs:
  clues:
    type: array
    minItems: 1
    items:
      description: >-
        Something that the code does with it, and perhaps where: `USE`, `USE in PLACE` or `USE in PLACE or PLACE`.
        A place is the `role` of a call-in, or else the name of a script with a capital first letter.
        A source, after `from`, is a port, a call-in's parameter, `argument` for any other parameter, or the name that
        an earlier entry gave to a static. `set from` takes the source's value as it is, and `computed from` uses it in
        any way. `computed` is any value but a plain number. `answered` goes into the piece that a query gives back.
        `compared` is with another variable. `passed to` names the opcode that takes the variable as a whole
        operand, and for a motion `as` can name that operand.
      type: string
      pattern: "^(set to 0|set to 1|set to another number|set|computed|toggled|stepped|(set|computed) from \\w+|read|tested|compared|answered|passed to [A-Z_]+( as \\w+)?|sent|set as mask)( in \\w+( or \\w+)*)?$"
type: array
items:
  type: object
  additionalProperties: false
  required: [name, of, clues]
  properties:
    name:
      description: What the decompiler calls it. In a signal's name, `{script}` is the only script that sets it as its mask.
      type: string
      pattern: "^[A-Za-z]\\w*(\\{script\\})?$"
    of: {enum: [static, local, signal]}
    clues: {description: All of these must hold., $ref: "#/$defs/clues"}
    unless: {description: None of these may hold., $ref: "#/$defs/clues"}
