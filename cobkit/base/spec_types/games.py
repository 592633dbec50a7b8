"""This module has the types of the facts in `spec/games.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


class GameLayout(NamedTuple):
    engine: str
    script_keys: tuple[str, ...]
    model_formats: tuple[str, ...]
    weapon_slots: int
    packs: tuple[str, ...]
    weapon_gaps: int = 0
    weapon_sections: bool = False
    hints: tuple[str, ...] = ()
    archives: tuple[str, ...] = ()
    hpi_version: int = 0
    newest_file_wins: bool = False
    runs_lua: bool = False
    lua_script_gadget: str = ""
    own_content: tuple[str, ...] = ()
