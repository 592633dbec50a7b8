# Generated from spec/ by codegen/templates/cobkit/generated/layouts.py.jinja. Do not edit.
"""This module says how games lay out their files, by engine."""

from cobkit.base.spec_types.games import GameLayout

LAYOUTS: dict[str, GameLayout] = {
    "ta": GameLayout('ta', ('unitname', 'objectname'), ('.3do',), 3, ('.ufo', '.ccx', '.gp3'), archives=('.gp3', '.ccx', '.ufo', '.hpi'), hpi_version=1),
    "tak": GameLayout('tak', ('unitname', 'objectname'), ('.3do',), 3, ('.hpi',), weapon_sections=True, hints=('unitscb', 'canbuild'), archives=('.hpi', '.ufo'), hpi_version=2, newest_file_wins=True),
    "spring": GameLayout('spring', ('unitname',), ('.3do', '.s3o', '.gltf', '.glb', '.3ds', '.dae', '.lwo', '.obj', '.blend'), 32, ('.sdz', '.zip'), weapon_gaps=4, closes_weapon_gaps=True, loader_model_formats=('.3do', '.s3o'), runs_lua=True, lua_script_gadget='unit_script.lua', own_content=('spring content', 'spring bitmaps', 'spring cursors', 'cursors', 'springcontent', 'bitmaps', 'map helper', 'maphelper')),
    "spring106": GameLayout('spring106', ('unitname',), ('.3do', '.s3o', '.3ds', '.dae', '.lwo', '.obj', '.blend'), 32, ('.sdz', '.zip'), weapon_gaps=4, closes_weapon_gaps=True, loader_model_formats=('.3do', '.s3o'), runs_lua=True, lua_script_gadget='unit_script.lua', own_content=('spring content', 'spring bitmaps', 'spring cursors', 'cursors', 'springcontent', 'bitmaps', 'map helper', 'maphelper')),
}
