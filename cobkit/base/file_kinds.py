"""This module knows the files that lie beside a game's scripts, so that none of them is read as BOS or COB."""

from __future__ import annotations

import os

from cobkit.base.diagnostics import refusal

_CHECK = "'cobkit check {}' checks the units that use it"
_KINDS = {
    ".lua": ("a Lua file", "the game runs it as it is, and " + _CHECK),
    ".fbi": ("a unit's definition", "'cobkit check {}' checks that unit"),
    ".tdf": ("a file of definitions", _CHECK),
    **dict.fromkeys((".3do", ".s3o", ".gltf", ".glb", ".dae"), ("a model", "'cobkit model {}' shows its pieces")),
    **dict.fromkeys((".yaml", ".yml"), ("a YAML file", "'cobkit test {}' runs it as a scenario file")),
    ".toml": ("a file of settings", "name its game instead"),
}
_SUFFIXES = tuple(_KINDS)


def refuse_other_kind(path: str) -> None:
    """Raises CobkitError if a file's name shows that it holds no BOS, COB or listing. The error says what it holds."""
    if path.lower().endswith(_SUFFIXES) and (known := _KINDS.get(os.path.splitext(path)[1].lower())):
        kind, advice = known
        raise refusal(path, f"this is {kind}, not a BOS or COB script; {advice.format(path)}")
