"""This module has what is played on both sides: a binary, a model, and the call-ins with their ticks."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import NamedTuple

from cobkit.generated.opcodes import POP_STACK, RAND

from cobkit.cob.container import Cob, Layout
from cobkit.game.models import Model, ModelPiece

TERRAIN_CALLIN = "setSFXoccupy_"
"""The engine calls setSFXoccupy at a time that depends on the unit's id. Under this name only a cue calls it."""


class Cue(NamedTuple):
    """A call of a script between two ticks. Activate and Deactivate switch the unit, as a player would."""

    tick: int
    script: str
    arguments: tuple[int, ...] = ()


class Case(NamedTuple):
    """One unit's run. The engine itself calls Create and SetMaxReloadTime, before the cues of tick 0."""

    name: str
    cob: Cob
    cues: tuple[Cue, ...]
    ticks: int
    model_path: str = ""
    """Without one, the unit has `chain_model`."""
    source: str = ""
    """Without one, `name` is the path of the script. For Lua, `cob` has only the names of the pieces."""


class EngineUnit(NamedTuple):
    """What the engine's game needs for one case."""

    name: str
    fields: dict[str, object]
    files: dict[str, bytes]
    calls: Sequence[tuple[str, Sequence[object]]]
    """For each cue, this is the function that the engine calls, with its arguments."""


def repeatable(cob: Cob) -> Cob:
    """Returns a binary that runs alike each time: `rand(a, b)` gives a, and setSFXoccupy has another name."""
    words = list(cob.words)
    for instruction in cob.instructions():
        if instruction.opcode is RAND:
            words[instruction.position] = POP_STACK.word
    scripts = [s._replace(name=TERRAIN_CALLIN) if f"{s.name}_" == TERRAIN_CALLIN else s for s in cob.scripts]
    return cob._replace(code=struct.pack(f"<{len(words)}i", *words), scripts=tuple(scripts), layout=Layout())


def chain_model(names: tuple[str, ...], keeps_case: bool = False) -> Model:
    """Returns a model without faces, in which each piece hangs from the one before."""
    pieces = [
        ModelPiece(name if keeps_case else name.lower(), number - 1, (number * 1.25, number * 2.0, number * 3.375))
        for number, name in enumerate(names or ("base",))
    ]
    return Model("chain.s3o", tuple(pieces))


def s3o_bytes(model: Model) -> bytes:
    """Returns the pieces of a model, without their faces, as an .s3o file."""
    header, record = struct.Struct("<12si5f4i"), struct.Struct("<10i3f")
    tail_at = header.size + record.size * len(model.pieces)
    records, tail = b"", b"\0"
    for number, piece in enumerate(model.pieces):
        children = [header.size + record.size * n for n, child in enumerate(model.pieces) if child.parent == number]
        name = piece.name.encode("latin-1") + b"\0"
        name_at = tail_at + len(tail)
        records += record.pack(name_at, len(children), name_at + len(name), *[0] * 7, *piece.offset)
        tail += name + struct.pack(f"<{len(children)}i", *children)
    return header.pack(b"Spring unit", 0, 10, 20, 0, 10, 0, header.size, 0, tail_at, tail_at) + records + tail
