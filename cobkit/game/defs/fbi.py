"""This module gives an .fbi file the shape of a Lua definition, as Spring does."""

from __future__ import annotations

from itertools import count, takewhile

from cobkit.base.diagnostics import refusal
from cobkit.base.spec_types.games import GameLayout
from cobkit.fs.paths import stem_of
from cobkit.game.defs.fields import Table, table
from cobkit.game.defs.tdf import read_tdf

# An .fbi file writes the number of the slot after each of these keys.
_MOUNT_KEYS = {
    "weaponslaveto": "slaveto",
    "weaponmaindir": "maindir",
    "maxangledif": "maxangledif",
    "onlytargetcategory": "onlytargetcategory",
    "badtargetcategory": "badtargetcategory",
}


def read_fbi(data: bytes, name: str, layout: GameLayout) -> Table:
    """Returns the fields of the unit in the file with this name. They include its `unitname`, in lower case."""
    sections = read_tdf(data, name)
    fields = sections.get("unitinfo")
    if not isinstance(fields, dict):
        raise refusal(name, "it has no [UNITINFO] section")
    stated = "" if layout.runs_lua else fields.get("unitname")
    fields["unitname"] = str(stated or stem_of(name)).lower()
    weapons: Table = {}
    for slot in range(1, layout.weapon_slots + 1):
        key = f"weapon{slot}"
        if layout.weapon_sections and isinstance(sections.get(key), dict):
            fields["weapondefs"] = table(fields, "weapondefs") | {key: sections[key]}
            weapons[slot] = {"def": key}
        elif key in fields:
            mount = {new: fields[f"{old}{slot}"] for old, new in _MOUNT_KEYS.items() if f"{old}{slot}" in fields}
            weapons[slot] = {"name": fields[key], **mount}
        elif slot >= layout.weapon_gaps > 0:
            break
    if weapons:
        fields["weapons"] = weapons
    if effects := table(fields, "sfxtypes"):
        names = takewhile(bool, (effects.get(f"explosiongenerator{number}") for number in count()))
        effects["explosiongenerators"] = dict(enumerate(names, 1))
    return fields
