"""Checks what a schema cannot see: names that dangle or repeat, and encodings that overlap."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations

from cobkit.base.spec_types.port_world import PortWorld
from codegen.forks import PER_ENGINE_FIELDS, names_of
from codegen.load import Entry, Files, item_names

_COMPUTE_HELPERS = {"quotient", "remainder", "abs", "min", "max"}
_FORMULA_NAMES = {
    "a",
    "b",
    "world",
    "math",
    "single",
    "hypot_32",
    "RADIAN",
    "RADIAN_32",
    "ANGLE_32",
    "abs",
    "min",
    "max",
    "round",
}


def find_mistakes(files: Files) -> Iterator[str]:
    """Yields each mistake, with its place."""
    yield from _repeats(files)
    yield from _dangling(files)
    yield from _overlaps(files)
    for opcode in files["opcodes"]:
        yield from _operands(opcode)
    for port in files["ports"]:
        for formula in port_formulas(port).values():
            yield from _expression(port, "formula", formula, _FORMULA_NAMES, "known in a formula")


def port_formulas(port: Entry) -> dict[str, str]:
    """Returns a port's formulas by engine, with the usual one under the empty name."""
    return {"": port["formula"], **port.get("formulas", {})} if "formula" in port else {}


def dispatch_mask(files: Files) -> int:
    """Returns the bits of a word that every engine reads."""
    mask = 0xFFFFFFFF
    for engine in files["engines"]:
        mask &= engine["mask"]
    return mask


def _repeated(field: str, what: str, claims: Iterable[tuple[Entry, Hashable]]) -> Iterator[str]:
    first: dict[Hashable, Entry] = {}
    for entry, key in claims:
        if key in first:
            yield entry.mistake(field, f"{what} {key} is already taken at " + first[key].mistake(field, "")[:-2])
        first.setdefault(key, entry)


def _repeats(files: Files) -> Iterator[str]:
    for group in (["opcodes"], ["ports", "flags"], ["engines"], ["dialects"], ["sources"], ["rules"], ["lua_callins"]):
        named = [entry for file in group for entry in files[file] if "name" in entry]
        names = ((e, name) for e in named for name in (e["name"], *e.get("aliases", ()), *e.get("misnomers", ())))
        yield from _repeated("name", "the name", names)
    yield from _repeated("word", "the word", ((e, f"0x{e['word']:08X}") for e in files["opcodes"]))
    yield from _repeated(
        "number", "port", ((e, f"{e['number']} of {engine}") for e in files["ports"] for engine in e["engines"])
    )
    yield from _repeated(
        "names",
        "the call-in",
        ((e, f"{name} of {engine}") for e in files["callins"] for name in e["names"] for engine in e["engines"]),
    )


_REFERENCES = {
    **dict.fromkeys((*PER_ENGINE_FIELDS, "engine", "since"), "engines"),
    "source": "sources",
    "overlaps": "opcodes",
    "substitute": "opcodes",
    "respell": "opcodes",
    "like": "dialects",
    "groups_like": "dialects",
    "compare_with": "dialects",
}


def _dangling(files: Files) -> Iterator[str]:
    for field, target in _REFERENCES.items():
        known = {entry["name"] for entry in files[target]}
        # An engine's `like` is checked as the engines are read.
        holders = files["dialects"] if field == "like" else [entry for entries in files.values() for entry in entries]
        for entry in (entry for entry in holders if field in entry):
            value = entry[field]
            for name in [value] if isinstance(value, str) else value.values() if field == "respell" else value:
                if name not in known:
                    yield entry.mistake(field, f"'{name}' is not in {target}.yaml")
    known = {name for file in ("opcodes", "ports", "flags", "callins") for e in files[file] for name in names_of(e)}
    for engine in files["engines"]:
        for name in sorted(set(engine.get("lacks", ())) - known):
            yield engine.mistake("lacks", f"'{name}' is no opcode, port, flag or call-in")
    for callin in files["callins"]:
        if "answer" in callin and callin["answer"] not in item_names(callin, "parameters"):
            yield callin.mistake("answer", f"'{callin['answer']}' is not one of its parameters")
    roles = {callin.get("role") for callin in files["callins"]}
    for callin in files["lua_callins"]:
        for role in sorted(set(callin.get("roles", ())) - roles):
            yield callin.mistake("roles", f"no call-in of COB has the role '{role}'")


def _overlaps(files: Files) -> Iterator[str]:
    usual = dispatch_mask(files)
    for a, b in combinations(files["opcodes"], 2):
        if (a["word"] ^ b["word"]) & a.get("mask", usual) & b.get("mask", usual):
            continue
        if not {a["name"], *a.get("overlaps", ())} & {b["name"], *b.get("overlaps", ())}:
            yield b.mistake(
                "word", f"once masked, {b['name']} overlaps {a['name']}; if intended, list it in `overlaps`"
            )
        elif len(a.get("inline", ())) != len(b.get("inline", ())):
            yield b.mistake("inline", f"{b['name']} overlaps {a['name']}, so it needs as many inline words")


def _operands(opcode: Entry) -> Iterator[str]:
    pops = item_names(opcode, "pops")
    if len(set(pops)) < len(pops) or set(pops) & set(opcode.get("inline", ())):
        yield opcode.mistake("pops", "each stack item needs a name that no other operand has")
    if "signed" in opcode and opcode["signed"] not in pops:
        yield opcode.mistake("signed", f"'{opcode['signed']}' is not one of its stack items")
    lists = [item for item in opcode.get("pops", ()) if "list" in item.values()]
    if len(lists) != opcode.get("inline", []).count("count") or (lists and len(pops) > 1):
        yield opcode.mistake("pops", "a list must be the only stack item, and needs an inline count")
    for owner in (opcode, *opcode["engines"].values()):
        if isinstance(owner, dict) and "compute" in owner:
            known = {*pops, *_COMPUTE_HELPERS}
            yield from _expression(opcode, "compute", owner["compute"], known, "one of its stack items")


def _expression(entry: Entry, field: str, text: str, known: set[str], what: str) -> Iterator[str]:
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError:
        yield entry.mistake(field, "this is not a Python expression")
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in known:
            yield entry.mistake(field, f"'{node.id}' is not {what}")
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "world" and not hasattr(PortWorld, node.attr):
            yield entry.mistake(field, f"`world` has no '{node.attr}'")
