type: array
items:
  type: object
  additionalProperties: false
  required: [engine, script_keys, model_formats, weapon_slots, packs, source]
  properties:
    engine: {$ref: "common#/$defs/lower_name"}
    script_keys: {description: "The fields that may name a unit's script, in order.", $ref: "#/$defs/names"}
    model_formats: {description: The suffixes tried for a model named without one., $ref: "#/$defs/names"}
    weapon_slots: {$ref: "common#/$defs/count"}
    weapon_gaps: {description: An empty slot after this one ends the list; none does if absent., $ref: "common#/$defs/count"}
    closes_weapon_gaps:
      description: Unless the game defines a weapon NOWEAPON, the weapons after an empty slot move down.
      type: boolean
    loader_model_formats:
      description: The engine's own loader drops a unit whose model is not in objects3d, as named or with one of these.
      $ref: "#/$defs/names"
    weapon_sections: {description: "Weapons are sections of the unit's own file.", type: boolean}
    hints: {description: Folders that only its games have., $ref: "#/$defs/names"}
    archives: {description: "The archives that it reads from a game's folder; the first wins.", $ref: "#/$defs/names"}
    packs: {description: The suffixes that `pack` writes for it unless told otherwise., $ref: "#/$defs/names"}
    hpi_version: {description: Of those archives., enum: [1, 2]}
    newest_file_wins: {description: "Among archives, a file's date decides instead.", type: boolean}
    runs_lua:
      description: Definitions may be Lua and may have a `script` field; an .fbi unit is named by its file.
      type: boolean
    lua_script_gadget: {description: "With this file under luarules, a .lua replaces its namesake .cob.", type: string}
    own_content: {description: How the dependencies that come with the engine begin., $ref: "#/$defs/names"}
    source: {$ref: "common#/$defs/source"}
$defs:
  names: {type: array, minItems: 1, items: {type: string, pattern: "^[^A-Z]+$"}}
