type: array
items:
  type: object
  additionalProperties: false
  required: [names, engines, doc, source]
  properties:
    names: {type: array, minItems: 1, items: {type: string, pattern: "^\\w+(\\{n\\})?$"}}
    weapons: {$ref: "common#/$defs/count"}
    role:
      enum: [create, setup, build, aim, aim_by_port, aim_from, muzzle, fire, shot, burst_end, rock, hit, killed, dying, mission]
    parameters: {$ref: "common#/$defs/items"}
    answer: {type: string}
    engines:
      description: >-
        A query runs at once and is read at once; an immediate call-in runs at once up to its first pause;
        a deferred one waits for the next pass over the threads.
      type: object
      minProperties: 1
      additionalProperties: {enum: [query, immediate, deferred, never]}
    doc: {$ref: "common#/$defs/text"}
    source: {$ref: "common#/$defs/source"}
