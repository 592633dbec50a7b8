type: array
minItems: 1
items:
  type: object
  additionalProperties: false
  required: [name, title, doc]
  if: {not: {required: [like]}}
  then: {required: [linear_scale, angular_scale, rounding, fractions, octal, bare_return, final_return, adds_return]}
  properties:
    name: {$ref: "common#/$defs/lower_name"}
    title: {description: The compiler's name in warnings., type: string}
    like: {description: An earlier dialect that supplies the fields left out., $ref: "common#/$defs/lower_name"}
    first_line: {description: A source that starts so is in this dialect., type: string}
    linear_scale: {$ref: "common#/$defs/scale"}
    angular_scale: {$ref: "common#/$defs/scale"}
    rounding:
      description: Of `[x]` and `<x>`. `exact` truncates without floating point; `even` sends halves to the even side.
      enum: [truncate, nearest, even, exact]
    fractions: {description: Of a plain number such as 2.5., enum: [truncate, even]}
    octal: {description: Whether a leading 0 means base 8., type: boolean}
    bare_return: {description: What `return;` pushes., $ref: "#/$defs/by_version"}
    final_return: {description: What the return added at a closing brace pushes., $ref: "#/$defs/by_version"}
    adds_return: {enum: [if_reached, unless_file_ends_in_one, unless_script_ends_in_one, unless_last_statement_is_one]}
    substitutes: {description: Whether an opcode that the engine lacks gives way to its substitute., type: boolean}
    own_headers_first:
      description: What a header from an -I folder includes is sought beside the unit before that folder.
      type: boolean
    levels: {description: Precedences that differ from the opcode's., type: object, additionalProperties: {type: integer}}
    lacks: {description: Operators that the compiler itself cannot read., type: array, items: {type: string}}
    respell:
      description: Spellings that mean another opcode. Nothing is pushed for stack items left out.
      type: object
      additionalProperties: {$ref: "common#/$defs/upper_name"}
    folds: {enum: [leading_literals, integer_runs, explode_flags]}
    decompiled:
      description: Its text has fixed scales, escapes in strings, `<name>`, and undeclared names such as piece_7.
      type: boolean
    faults:
      type: array
      items:
        oneOf:
          - {const: single_pop, description: An operator completes at most one of those pending before it.}
          - {const: greedy_get, description: A `get` without arguments takes the rest of the expression as its port.}
          - {const: pending_not, description: A `!` before a bracket also completes the next operator early.}
          - {const: jumps_by_depth, description: The end of a construct also ends those around it that have no braces.}
          - {const: continue_skips_step, description: In a `for` it jumps straight to the test.}
          - {const: always_pops, description: A statement drops its result even on an engine that pushes none.}
          - {const: strtol, description: A large number saturates; an octal one ends at an 8 or a 9.}
          - {const: open_ending, description: A file may end inside a script; its open jumps keep the target 0.}
          - {const: empty_script_drops_slots, description: An empty script reserves no parameters.}
          - {const: allocates_in_place, description: 'A `var` reserves its slots where it stands, even in a loop or a branch.'}
          - const: skips_odd_text
            description: It passes over `#else if`, `#elseif`, a second `#else`, `\\` and look-alikes of operators.
          - {const: keeps_unread_operands, description: An axis is emitted even where the engine reads none.}
    compare_with:
      description: A line that means something else in one of these dialects gets a warning, unless the game's compilers are known.
      type: array
      items: {$ref: "common#/$defs/lower_name"}
    groups_like:
      description: One of those, whose grouping of operators is used wherever it gives the same value.
      $ref: "common#/$defs/lower_name"
    is_current: {description: 'Games still require its bytes, so `init` keeps it.', type: boolean}
    caution: {description: A warning for every file., $ref: "common#/$defs/text"}
    doc: {$ref: "common#/$defs/text"}
$defs:
  by_version:
    type: object
    minProperties: 2
    propertyNames: {enum: [4, 6]}
    additionalProperties: {enum: [zero, alloc, nothing]}
