type: array
items:
  type: object
  additionalProperties: false
  required: [names, engines, doc, source]
  dependentRequired: {answer: [result], result: [result_means], result_means: [result], sound_results: [result]}
  properties:
    names: {type: array, minItems: 1, items: {type: string, pattern: "^\\w+(\\{n\\})?$"}}
    weapons: {$ref: "common#/$defs/count"}
    role:
      description: When the engine calls it. The simulator calls one without a role once, late in the unit's life.
      enum: [create, setup, terrain, wind, rate, activate, extract, deactivate, move, speed_tier, steer, stop, take_off,
             touch_down, aim, aim_by_port, aim_from, muzzle, target_weight, block_shot, fire, shot, burst_end, rock,
             target_lost, build, build_piece, build_spot, build_end, load, unload, lift, release, hit, killed, dying,
             mission]
    tier: {description: The one speed tier that it is called for., $ref: "common#/$defs/count"}
    parameters: {$ref: "common#/$defs/items"}
    answer: {description: The parameter that the engine reads back., type: string}
    result:
      description: >-
        What kind of value the engine takes from the script: from the parameter `answer` if there is one, and else from
        `return`. Without this field the engine uses no value. A sound `piece` is one of the script's pieces, and
        `aim_answer` in semantics.yaml says which values mean `ready`.
      enum: [ready, piece, boolean, percent, weight, wreck_level]
    result_means: {description: What the engine does with the result. Messages quote it., $ref: "common#/$defs/text"}
    sound_results:
      description: The lowest and the highest result that make sense.
      type: array
      minItems: 2
      maxItems: 2
      items: {type: integer}
    presets:
      description: By engine, what the answer holds beforehand, if not 0.
      type: object
      additionalProperties: {type: integer}
    replaces: {description: The call-in that is not run if the script has this one., type: string}
    engines:
      description: >-
        A query runs at once and is read at once; an immediate call-in runs at once up to its first pause;
        a deferred one waits for the next pass over the threads.
      type: object
      minProperties: 1
      additionalProperties: {enum: [query, immediate, deferred, never]}
    doc: {$ref: "common#/$defs/text"}
    source: {$ref: "common#/$defs/source"}
