"""Checks that the tools can honour what the spec says: an opcode's meaning, and an engine's profiles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from codegen.load import Entry, Files, item_names


class _Shape(NamedTuple):
    """The operands that a meaning works on."""

    inline: tuple[str, ...] = ()
    """Their kinds, in any order; `a|b` is either."""
    pops: tuple[str, ...] | range = ()
    """The names of the stack items in any order, or how many there may be."""
    pushes: bool = False


_ONE, _TWO = range(1, 2), range(2, 3)
_AXIS, _PIECE, _CALL = ("piece", "axis"), ("piece",), ("script", "count")
_SHAPES = {
    ("starts", "move"): _Shape(_AXIS, ("speed", "target")),
    ("starts", "turn"): _Shape(_AXIS, ("speed", "target")),
    ("starts", "scale"): _Shape(_PIECE, ("speed", "target")),
    ("starts", "spin"): _Shape(_AXIS, ("acceleration", "speed")),
    ("stops", "spin"): _Shape(_AXIS, ("deceleration",)),
    ("places", "move"): _Shape(_AXIS, ("target",)),
    ("places", "turn"): _Shape(_AXIS, ("target",)),
    ("places", "scale"): _Shape(_PIECE, ("target",)),
    ("waits", "move"): _Shape(_AXIS),
    ("waits", "turn"): _Shape(_AXIS),
    ("waits", "scale"): _Shape(_PIECE),
    ("waits", "time"): _Shape((), _ONE),
    ("flow", "jump"): _Shape(("label",)),
    ("flow", "branch"): _Shape(("label",), _ONE),
    ("flow", "return"): _Shape((), range(2)),
    ("flow", "call"): _Shape(_CALL, _ONE),
    ("flow", "start"): _Shape(_CALL, _ONE),
    ("access", "get"): _Shape((), range(1, 6), pushes=True),
    ("access", "set"): _Shape((), _TWO),
    ("does", "push"): _Shape(("value|local|static",), pushes=True),
    ("does", "store"): _Shape(("local|static",), _ONE),
    ("does", "allocate"): _Shape(pushes=True),
    ("does", "show"): _Shape(_PIECE),
    ("does", "hide"): _Shape(_PIECE),
    ("does", "explode"): _Shape(_PIECE, _ONE),
    ("does", "rand"): _Shape((), _TWO, pushes=True),
    ("does", "signal"): _Shape((), _ONE),
    ("does", "set_mask"): _Shape((), _ONE),
    ("does", "call_lua"): _Shape(_CALL, _ONE),
    ("does", "attach"): _Shape((), range(2, 4)),
    ("does", "drop"): _Shape((), _ONE),
    ("does", "is_carrying"): _Shape((), _ONE, pushes=True),
}
_MEANINGS = ("compute", "flow", "starts", "places", "stops", "waits", "access", "does")
_SCHEDULER_NEEDS = {"slots": ("threads", "stack_limit"), "queues": ("clock_step",)}


def find_unhonoured(files: Files) -> Iterator[str]:
    """Yields a mistake for each thing that would generate, and then be ignored or misread."""
    for opcode in files["opcodes"]:
        if opcode["engines"]:
            yield from _meaning(opcode)
    for engine in files["engines"]:
        yield from _profiles(engine, files)


def _meaning(opcode: Entry) -> Iterator[str]:
    stated = [field for field in _MEANINGS if field in opcode]
    inline = opcode.get("inline", [])
    if len(stated) > 1:
        yield opcode.mistake(stated[1], f"an opcode has one meaning, and this one already has `{stated[0]}`")
    elif not stated:
        if opcode.get("pushes") or {"axis", "label", "local", "static", "script"} & set(inline):
            fields = ", ".join(f"`{field}`" for field in _MEANINGS)
            yield opcode.mistake("name", f"the simulator would ignore {opcode['name']}; give it one of {fields}")
    elif stated == ["compute"]:
        if inline or not opcode.get("pushes"):
            yield opcode.mistake("compute", "an operator pushes its result, and has no inline words")
    elif shape := _SHAPES.get((stated[0], opcode[stated[0]])):
        yield from _operands(opcode, stated[0], shape)
    if ("jumps_if" in opcode) != (opcode.get("flow") == "branch"):
        yield opcode.mistake("flow" if "flow" in opcode else "jumps_if", "`flow: branch` and `jumps_if` go together")


def _operands(opcode: Entry, field: str, shape: _Shape) -> Iterator[str]:
    meaning = f"`{field}: {opcode[field]}`"
    inline, pops = opcode.get("inline", []), item_names(opcode, "pops")
    if len(inline) != len(shape.inline) or not all(set(kinds.split("|")) & set(inline) for kinds in shape.inline):
        yield opcode.mistake(field, f"{meaning} needs `inline: [{', '.join(shape.inline)}]`")
    if isinstance(shape.pops, tuple) and sorted(pops) != sorted(shape.pops):
        yield opcode.mistake(field, f"{meaning} needs the stack items [{', '.join(shape.pops)}]")
    if isinstance(shape.pops, range) and len(pops) not in shape.pops:
        yield opcode.mistake(field, f"{meaning} cannot take {len(pops)} stack items")
    if opcode.get("pushes", False) != shape.pushes:
        yield opcode.mistake(field, f"{meaning} needs `pushes: {str(shape.pushes).lower()}`")
    for engine, behaviour in opcode["engines"].items():
        if isinstance(behaviour, dict) and {"pops", "pushes", "compute"} & behaviour.keys():
            yield opcode.mistake("engines", f"{meaning} must have the same operands on {engine} as elsewhere")


def _profiles(engine: Entry, files: Files) -> Iterator[str]:
    name = engine["name"]
    for file in ("semantics", "games"):
        count = sum(profile["engine"] == name for profile in files[file])
        if count != 1:
            yield engine.mistake("name", f"{name} has {count} entries in {file}.yaml; it needs one, or `like`")
    for semantics in (entry for entry in files["semantics"] if entry["engine"] == name):
        for field in _SCHEDULER_NEEDS[semantics["scheduler"]]:
            if not (engine.get(field) or semantics.get(field)):
                yield semantics.mistake("scheduler", f"`{semantics['scheduler']}` needs `{field}` for {name}")
    for opcode in files["opcodes"]:
        if opcode.get("does") in ("push", "store", "allocate") and opcode["engines"] and name not in opcode["engines"]:
            yield engine.mistake("name", f"{name} lacks {opcode['name']}, which every script needs")
            break
    for rule in files["rules"]:
        if engine.get("stack_limit") and rule["name"] == "{engine}-stack-limit" and name not in rule["engines"]:
            yield engine.mistake("stack_limit", f"to report this limit, list {name} under {rule['name']} in rules.yaml")
