type: array
items:
  type: object
  additionalProperties: false
  required: [name, word, engines, doc, source]
  properties:
    name: {$ref: "common#/$defs/upper_name"}
    word: {$ref: "common#/$defs/word"}
    mask:
      description: The bits that tell it apart on engines that mask words, if they read more than usual.
      $ref: "common#/$defs/word"
    overlaps:
      description: The opcodes whose encoding it shares on purpose once masked.
      $ref: "common#/$defs/upper_names"
    aliases: {$ref: "common#/$defs/upper_names"}
    misnomers:
      description: Misleading mnemonics of old listings, with the word that each assembles to.
      type: object
      additionalProperties: {$ref: "common#/$defs/word"}
    inline:
      description: The words that follow the opcode.
      type: array
      items: {enum: [piece, axis, value, local, static, script, sound, label, count]}
    pops: {$ref: "common#/$defs/items"}
    pushes: {type: boolean}
    bos:
      description: >-
        Its spellings, the preferred one first. A stack item that one leaves out is pushed as 0. `{piece:sum}` also
        takes a constant sum, as BARScriptCompiler does.
      type: array
      items:
        oneOf:
          - $ref: "common#/$defs/text"
          - type: object
            additionalProperties: false
            required: [text, from_stack]
            properties:
              text: {$ref: "common#/$defs/text"}
              from_stack: {description: Nothing is pushed for the items left out., const: true}
    lua:
      description: >-
        The call that does it in a Lua unit script. Without one, an operator is made from `compute`, an opcode is
        written like another with the same meaning, and an effect such as GLOW_UP calls Spring.UnitScript.GlowUp.
      type: string
      pattern: '^[A-Za-z_][\w.]*\((\{\w+\}(, \{\w+\})*)?\)$'
    precedence: {description: Of its binary spellings; higher binds tighter., type: integer, minimum: 1, maximum: 59}
    associative: {type: boolean}
    compute: {$ref: "#/$defs/compute"}
    signed: {description: The stack item whose sign follows the direction of the axis., type: string}
    substitute: {description: Compiled instead for an engine that lacks it., $ref: "common#/$defs/upper_name"}
    # Its meaning is `compute`, or one of the fields from `flow` to `does`. Without one it is an effect.
    flow: {enum: [jump, branch, return, call, start]}
    jumps_if: {description: The value for which a branch jumps., enum: [zero, nonzero]}
    starts:
      description: The animation that it starts. Its stack items are `speed`, and `target` or `acceleration`.
      enum: [move, turn, spin, scale]
    places: {description: What it sets to its stack item `target` at once., enum: [move, turn, scale]}
    stops: {description: The animation that it ends; its stack item is `deceleration`., enum: [spin]}
    waits: {description: What it pauses the thread for., enum: [move, turn, scale, time]}
    access: {description: What it does to its port., enum: [get, set]}
    does:
      description: >-
        Any other meaning. An `effect` acts on the world around the unit: the simulator records it, and it gives 0.
      enum: [push, store, allocate, discard, show, hide, explode, rand, signal, set_mask, call_lua, attach, drop,
             is_carrying, effect]
    since: {$ref: "common#/$defs/since"}
    engines:
      type: object
      additionalProperties:
        if: {type: object}
        else: {$ref: "#/$defs/status"}
        then:
          additionalProperties: false
          required: [status]
          properties:
            status: {$ref: "#/$defs/status"}
            note: {$ref: "common#/$defs/text"}
            pops: {$ref: "common#/$defs/count"}
            pushes: {type: boolean}
            compute: {$ref: "#/$defs/compute"}
            by_zero: {description: The result of dividing by 0; without it the game crashes., type: integer}
            most_arguments: {$ref: "common#/$defs/count"}
    doc: {$ref: "common#/$defs/text"}
    source: {$ref: "common#/$defs/source"}
$defs:
  status: {enum: [runs, ignored]}
  compute:
    description: A Python expression over the stack items; it may call quotient, remainder, abs, min and max.
    type: string
