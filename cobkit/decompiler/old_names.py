"""Names for what a file leaves unnamed or names oddly, and what its variables hold."""

# native: code

from __future__ import annotations

import re
from collections.abc import Sequence

from cobkit.base import limits
from cobkit.base.spec_types import Items
from cobkit.cob.container import Cob
from cobkit.cob.instructions import AXES
from cobkit.compiler.scope import PREFIXES
from cobkit.decompiler.old_kinds import PLAIN, STORES, Variable, usage_of, variable_of
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import ROWS, WORDS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.cfg import Body

_IS_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(-\w+){0,7}", re.ASCII).fullmatch
RESERVED = {
    *AXES,
    *WORDS.intersection(ROWS[0]),
    *(form.keyword for form in FORMS),
    "unit_value",
    "unknown_unit_value",
    "__asm",
}

Owned = tuple[int, Variable]
"""A variable with the start of its body, or with -1 if it is a static."""


def numbered(kind: str, number: int) -> str:
    return f"{PREFIXES[kind]}_{number}"


def identifiers(names: Sequence[str], kind: str) -> list[str]:
    """A name stays if BOS can spell it and no earlier one differs from it only in case."""
    taken = {name.lower() for name in names}
    seen = set()
    chosen = []
    for number, name in enumerate(names):
        is_spellable = len(name) <= limits.REPEATED_NAME and _IS_IDENTIFIER(name)
        if name.lower() in seen or name.lower() in RESERVED or not is_spellable:
            stem = re.sub(r"\W+", "_", name[:60], flags=re.ASCII).strip("_")
            stem = stem if stem[:1].isalpha() else f"{kind}_{stem or 'unnamed'}"
            name = (
                stem
                if stem.lower() not in taken and stem.lower() not in RESERVED
                else unused(f"{stem}_{number}", taken)
            )
            taken.add(name.lower())
        seen.add(name.lower())
        chosen.append(name)
    return chosen


def unused(name: str, taken: set[str]) -> str:
    while name.lower() in taken:
        name += "_"
    return name


def parameters_of(cob: Cob, bodies: list[Body], engine: str) -> dict[int, Items]:
    """By the start of each body: those of its call-in, then as many nameless ones as any call passes."""
    passed: dict[int, int] = {}
    for statement in {s for body in bodies for s in body.distinct if s.flow in ("call", "start")}:
        script, count = statement.inline
        passed[script] = max(passed.get(script, 0), min(count, 64))
    tables = [ENGINE_CALLINS[name] for name in (engine, *ENGINES)]
    parameters = {}
    for body in bodies:
        script = body.scripts[-1] if body.scripts else -1
        name = cob.scripts[script].name if body.scripts else ""
        known = next((table[name].parameters for table in tables if name in table), ())
        parameters[body.start] = known + (("", PLAIN),) * (passed.get(script, 0) - len(known))
    return parameters


def variable_kinds(bodies: list[Body], parameters: dict[int, Items], engine: str, pieces: int) -> dict[Owned, str]:
    """Of the variables whose uses agree that they hold an angle, a distance, a piece or flags."""
    votes: dict[Owned, set[str]] = {}
    copies: list[tuple[Owned, Owned]] = []
    not_pieces: set[Owned] = set()
    answers: set[Owned] = set()
    for body in bodies:
        for slot, (_, kind) in enumerate(parameters[body.start]):
            if kind != PLAIN:
                votes[body.start, ("local", slot)] = {kind}
                answers.add((body.start, ("local", slot)))
        for statement in [statement for statement in body.distinct if statement.shape.has_variables]:
            for variable, kind in usage_of(statement).variables:
                votes.setdefault(owned(body, variable), set()).add(kind)
            root = statement.root if statement.shape.opcode_name in STORES else None
            if root and root.arguments and (stored := variable_of(root)):
                value = root.arguments[0]
                if loaded := variable_of(value):
                    copies.append((owned(body, stored), owned(body, loaded)))
                elif value.literal is None or not -1 <= value.literal < pieces:
                    not_pieces.add(owned(body, stored))
    for target, source in copies * 2:
        if target in votes:
            votes.setdefault(source, set()).update(votes[target])
    kinds = {variable: min(found) for variable, found in votes.items() if len(found) == 1}
    return {v: kind for v, kind in kinds.items() if kind != "piece" or v in answers or v not in not_pieces}


def owned(body: Body, variable: Variable) -> Owned:
    return body.start if variable[0] == "local" else -1, variable
