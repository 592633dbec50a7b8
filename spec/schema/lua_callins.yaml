type: array
items:
  type: object
  additionalProperties: false
  required: [name]
  properties:
    name: {type: string, pattern: "^\\w+$"}
    roles:
      description: It stands for the call-ins of COB with these roles, and else for the one that has its name.
      type: array
      minItems: 1
      items: {$ref: "common#/$defs/lower_name"}
    is_per_weapon: {description: The weapon's number is its first argument or the end of its name., type: boolean}
    is_thread: {description: The framework runs it as a thread. The others cannot pause., type: boolean}
    parameters:
      description: These are the arguments that those of COB are worked out from, if they are not the same ones.
      type: array
      minItems: 1
      items: {type: string, pattern: "^\\w+$"}
