"""This module has the types of the facts in `spec/games.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


class GameLayout(NamedTuple):
    """This says how the games of one engine lay out their files. `spec/schema/games.yaml` explains the fields."""

    engine: str
    script_keys: tuple[str, ...]
    model_formats: tuple[str, ...]
    weapon_slots: int
    packs: tuple[str, ...]
    weapon_gaps: int = 0
    closes_weapon_gaps: bool = False
    loader_model_formats: tuple[str, ...] = ()
    weapon_sections: bool = False
    hints: tuple[str, ...] = ()
    archives: tuple[str, ...] = ()
    hpi_version: int = 0
    newest_file_wins: bool = False
    runs_lua: bool = False
    lua_script_gadget: str = ""
    own_content: tuple[str, ...] = ()
