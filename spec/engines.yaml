# The first engine is the default, unless another claims the file's version or a marker file.
- name: ta
  title: TA
  mask: 0x100FF000
  stack_limit: 32
  threads: 8
  foreign_rules: {tak: ta-kingdoms-opcode}
  duplicate_binds: first
  source: [IMP, NANO]
  doc: Total Annihilation 3.1c.

- name: tak
  title: Kingdoms
  mask: 0x100FF000
  default_for_version: 6
  stack_limit: 32
  threads: 16
  duplicate_binds: first
  source: [TAKE, OXI]
  doc: "Total Annihilation: Kingdoms. That it masks words as TA does is likely but not confirmed."

- name: spring
  title: Spring
  mask: 0xFFFFFFFF
  markers: [modinfo.lua, modinfo.tdf]
  duplicate_binds: last
  lua_prefix: lua_
  source: [REC]
  doc: Recoil, which continues Spring, as of its source of mid-2026.

- name: spring106
  like: spring
  title: Spring 106
  release: "106.0"
  source: [SPR]
  doc: Spring 106.0, the last release before Recoil.
