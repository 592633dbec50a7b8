# How each engine's games lay out their files. Names are in lower case, and match in any.
- engine: ta
  script_keys: [unitname, objectname]
  model_formats: [.3do]
  weapon_slots: 3
  archives: [.gp3, .ccx, .ufo, .hpi]
  packs: [.ufo, .ccx, .gp3]
  hpi_version: 1
  source: [KBOT]

- engine: tak
  script_keys: [unitname, objectname]
  model_formats: [.3do]
  weapon_slots: 3
  weapon_sections: true
  hints: [unitscb, canbuild]
  archives: [.hpi, .ufo]
  packs: [.hpi]
  hpi_version: 2
  newest_file_wins: true
  source: [KBOT, TAKE]

- engine: spring
  script_keys: [unitname]
  model_formats: [.3do, .s3o, .gltf, .glb, .3ds, .dae, .lwo, .obj, .blend]
  weapon_slots: 32
  weapon_gaps: 4
  closes_weapon_gaps: true
  loader_model_formats: [.3do, .s3o]
  packs: [.sdz, .zip]
  runs_lua: true
  lua_script_gadget: unit_script.lua
  own_content: [spring content, spring bitmaps, spring cursors, cursors, springcontent, bitmaps, map helper, maphelper]
  source: [REC]

- engine: spring106
  model_formats: [.3do, .s3o, .3ds, .dae, .lwo, .obj, .blend]
  source: [SPR]
