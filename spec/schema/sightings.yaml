type: array
items:
  type: object
  additionalProperties: false
  required: [rule]
  oneOf: [{required: [seen]}, {required: [unseen]}]
  properties:
    rule: {$ref: "common#/$defs/lower_name"}
    seen: {description: 'It ends the sentence "In Spring 106, with the faulty example, ...".', $ref: "common#/$defs/text"}
    unseen: {description: 'It ends the sentence "This cannot be seen in Spring 106: ...".', $ref: "common#/$defs/text"}
    test:
      description: >-
        A Python expression over the fields of Observation in conformance/rule_trials.py. It holds for the faulty
        example, and not for the corrected one. An example in Lua has none, since the trials play only COB.
      type: string
    adds: {description: Scripts that both examples need to be a whole unit., type: string}
    calls: {description: "Scripts to call, each written [name, arguments...].", type: array, items: {type: array}}
    definition: {description: Fields of the unit's definition., type: object}
    faulty_definition: {description: Fields that only the faulty example's unit has., type: object}
