type: array
items:
  type: object
  additionalProperties: false
  required: [number, engines, doc, source]
  dependentRequired: {formulas: [formula], formula: [name], switches: [is_flag]}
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
    initial: {description: What it reads in the simulator until something sets it; 0 if absent., type: integer}
    lua: {description: A Lua unit script reads it with this function instead of GetUnitValue., type: string}
    is_unnamed_in_lua: {description: Lua's table COB lacks it., type: boolean}
    formula:
      description: >-
        What it reads in the simulator, as a Python expression over the arguments `a` and `b`, `math`, `RADIAN`
        (in angle units) and `world` (see PortWorld in cobkit/base/spec_types/port_world.py). `single` rounds to a
        32-bit float, and `RADIAN_32` and `ANGLE_32` (an angle unit in radians) are such floats. `hypot_32` is
        Spring's own hypot. The result is truncated.
      type: string
    formulas: {description: For the engines that differ., type: object, additionalProperties: {type: string}}
    is_flag: {description: It holds only 0 or 1., type: boolean}
    switches: {description: The call-ins that a change to 0 and to 1 runs., type: array, minItems: 2, maxItems: 2}
    is_guarded: {description: See `float_results` in semantics.yaml., type: boolean}
    turns_unit: {description: A write sets the unit's heading., type: boolean}
    per_thread: {description: Each thread has its own., type: boolean}
    forgets: {description: The engines on which a write does not change what it reads., type: array}
    since: {$ref: "common#/$defs/since"}
    notes: {type: object, additionalProperties: {$ref: "common#/$defs/text"}}
    doc: {$ref: "common#/$defs/text"}
    source: {$ref: "common#/$defs/source"}
