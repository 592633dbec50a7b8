"""Compares two binaries as source, script by script, whatever their layout and numbering."""

# native: lint

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine
from cobkit.bos.printer import lay_out
from cobkit.bos.syntax import Clause, Header, Verbatim
from cobkit.cob.container import Cob
from cobkit.compiler.scale_inference import ANGULAR, LINEAR
from cobkit.compiler.scope import PREFIXES
from cobkit.compiler.unit import Compilation
from cobkit.decompiler.unit import Decompilation

CHANGED, ADDED, REMOVED = "changed", "added", "removed"
HEAD = "(declarations)"
_LOOSE = "(code before the first script)"
_NAMED_IN_A_SUMMARY = 4
_MOST_LINE_PAIRS = 4_000_000
"""Past this, the differing middle of a script is shown whole: finding the shortest edit takes quadratic time."""

_WORD = re.compile(r'"[^"\n]*"|[A-Za-z_]\w*')
_STATIC = re.compile(rf"{PREFIXES['static']}(?<!\w{PREFIXES['static']})\w*")

Lines = list[str]


class ScriptChange(NamedTuple):
    script: str
    kind: str
    """changed, added or removed."""
    lines: Lines
    """Each starts with -, + or a space; `...` stands between stretches."""


class Side(NamedTuple):
    cob: Cob
    statics: Sequence[str] = ()
    """Their names, if a source tells them."""


def compare(
    old: Side, new: Side, engine: Engine, linear_scale: float | None = None, angular_scale: float | None = None
) -> list[ScriptChange]:
    """Both sides are written at one scale: the given one, or the roundest for the old."""
    if old.cob == new.cob:
        return []
    spelled = {name.lower(): name for name in old.cob.piece_names}
    respelled = new.cob._replace(piece_names=tuple([spelled.get(name.lower(), name) for name in new.cob.piece_names]))
    before = _Text(old.cob, engine, linear_scale, angular_scale)
    after = _Text(respelled, engine, before.style.distance, before.style.angle)
    one, other = before.by_script(), after.by_script()
    renamings = _static_names(before, after, _paired_statics(before, one, after, other), old, new)
    old_names, new_names = ({name: to for name, to in names.items() if name != to} for names in renamings)
    changes = []
    for name in dict.fromkeys([*one, *other]):
        a, b = _renamed(one.get(name, []), old_names), _renamed(other.get(name, []), new_names)
        if a != b:
            lines = [line for line in _edits(a, b) if name != HEAD or line[0] in "+-"]
            changes.append(ScriptChange(name, CHANGED if a and b else ADDED if b else REMOVED, lines))
    return changes


def side_of(unit: Compilation) -> Side:
    return Side(unit.cob, [symbol.name for symbol in unit.emitter.scope.declared["static"]])


def changes_from(binary: Cob, unit: Compilation) -> list[ScriptChange]:
    """What building the source would do to the binary, at the source's scales."""
    return compare(Side(binary), side_of(unit), unit.engine, unit.scales[LINEAR], unit.scales[ANGULAR])


def summary(changes: list[ScriptChange]) -> str:
    """In a few words, of a binary (old) and its source (new)."""
    parts = []
    for kind, phrase in ((CHANGED, "{} differ"), (REMOVED, "the source lacks {}"), (ADDED, "the binary lacks {}")):
        names = [change.script for change in changes if change.kind == kind and change.script != HEAD]
        shown, rest = names[:_NAMED_IN_A_SUMMARY], len(names) - _NAMED_IN_A_SUMMARY
        if names:
            text = phrase.format(", ".join(shown) + f" and {rest} more" * (rest > 0))
            parts.append(text + "s" * (kind == CHANGED and len(names) == 1))
    for change in changes:
        if change.script == HEAD:
            kinds = {line[1:].split()[0] for line in change.lines if line[0] in "+-"}
            parts += ["the pieces differ"] * ("piece" in kinds) + ["the version differs"] * (".version" in kinds)
    return "; ".join(parts) or "only order or numbering differs"


def change_lines(changes: list[ScriptChange]) -> Iterator[str]:
    for change in changes:
        yield f"@@ {change.script}" + f" ({change.kind})" * (change.kind != CHANGED) + " @@"
        yield from change.lines


class _Text:
    def __init__(self, cob: Cob, engine: Engine, distance: float | None, angle: float | None) -> None:
        decompiled = Decompilation(cob, engine, scales={"distance": distance, "angle": angle})
        self.clauses, self.style = decompiled.clauses, decompiled.style
        self.pieces, self.statics, self.locals = decompiled.pieces, decompiled.statics, decompiled.locals
        self._head_lines = [f".version {cob.version}"]

    def by_script(self) -> dict[str, Lines]:
        """Without data, which nothing runs. Labels are numbered within each script."""
        own: list[Clause] = []
        clauses = {_LOOSE: own}
        for clause in self.clauses:
            if isinstance(clause, Header):
                own = clauses[clause.name] = []
            if not isinstance(clause, Verbatim) or clause.text[:1] not in ("", "."):
                own.append(clause)
        texts = {HEAD: [*self._head_lines, *[f"piece {name};" for name in sorted(self.pieces, key=str.lower)]]}
        for name, found in clauses.items():
            lines = "".join(lay_out(found)).split("\n")[1:]
            labels = [line.strip()[:-1] for line in lines if line.endswith(":")]
            texts[name] = _renamed(lines, {label: f"label_{n}" for n, label in enumerate(labels, 1)})
        # A script with no return runs on into the next, so there the order counts.
        for name, following in zip(clauses, [*list(clauses)[1:], "the end of the code"]):
            if len(texts[name]) > 1 and texts[name][-2].strip().startswith("__fallthrough"):
                texts[name][-2] += f" // into {following}"
        return texts


def _renamed(lines: Lines, names: dict[str, str]) -> Lines:
    """Statics and labels are all that is renamed, so most lines need no closer look."""
    if not names:
        return lines
    marks = {name[:2] for name in names}
    found = {at for mark in marks for at, line in enumerate(lines) if mark in line}
    renamed = list(lines)
    for at in found:
        renamed[at] = _WORD.sub(lambda word: names.get(word[0], word[0]), lines[at])
    return renamed


def _paired_statics(before: _Text, one: dict[str, Lines], after: _Text, other: dict[str, Lines]) -> dict[str, str]:
    """The old name of each new static that has one: lines that are otherwise alike vote."""
    known = dict.fromkeys(before.statics, "?"), dict.fromkeys(after.statics, "?")
    votes: Counter[tuple[str, str]] = Counter()
    for name in [name for name in one if name in other] if all(known) else []:
        sides = one[name], other[name]
        masked = [_renamed(lines, statics) for lines, statics in zip(sides, known)]
        for at, other_at, size in _alike(*masked):
            old, new = (
                [word for word in _STATIC.findall("\n".join(lines[start : start + size])) if word in statics]
                for lines, start, statics in zip(sides, (at, other_at), known)
            )
            votes.update(zip(new, old))
    paired: dict[str, str] = {}
    taken = set()
    used = set(_STATIC.findall("\n".join([line for lines in other.values() for line in lines])))
    # Of equal votes, and where there is none, a static keeps its number.
    for new_name, old_name in [
        *sorted(votes, key=lambda pair: (-votes[pair], pair[0] != pair[1], pair)),
        *[pair for pair in zip(after.statics, before.statics) if pair[0] in used],
    ]:
        if new_name not in paired and old_name not in taken:
            paired[new_name] = old_name
            taken.add(old_name)
    return paired


def _static_names(
    before: _Text, after: _Text, paired: dict[str, str], old: Side, new: Side
) -> tuple[dict[str, str], dict[str, str]]:
    """What to call the statics of each side: alike if they are paired, and else apart."""
    taken = {*before.pieces, *after.pieces, *[n for text in (before, after) for ns in text.locals.values() for n in ns]}

    def claim(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    written = dict(zip(after.statics, new.statics))
    wanted = dict(zip(before.statics, old.statics)) | {paired[n]: name for n, name in written.items() if n in paired}
    old_names = {name: claim(wanted.get(name, name)) for name in before.statics}
    return old_names, {n: old_names[paired[n]] if n in paired else claim(written.get(n, n)) for n in after.statics}


def _common_ends(a: Lines, b: Lines) -> tuple[int, int]:
    shortest = min(len(a), len(b))
    start = next((at for at in range(shortest) if a[at] != b[at]), shortest)
    return start, next((at for at in range(shortest - start) if a[-1 - at] != b[-1 - at]), shortest - start)


def _alike(a: Lines, b: Lines) -> list[tuple[int, int, int]]:
    """The stretches that both have: where each starts in either, and its length."""
    start, end = _common_ends(a, b)
    x, y = a[start : len(a) - end], b[start : len(b) - end]
    is_small = 0 < len(x) * len(y) <= _MOST_LINE_PAIRS
    inner = SequenceMatcher(None, x, y, len(y) > 500).get_matching_blocks()[:-1] if is_small else []
    return [(0, 0, start), *[(start + i, start + j, size) for i, j, size in inner], (len(a) - end, len(b) - end, end)]


def _edits(a: Lines, b: Lines, context: int = 3) -> Iterator[str]:
    blocks = _alike(a, b)
    at = other_at = 0
    for index, (start, other_start, size) in enumerate(blocks):
        yield from ("-" + line for line in a[at:start])
        yield from ("+" + line for line in b[other_at:other_start])
        same = [" " + line for line in a[start : start + size]]
        head, tail = context * (index > 0), context * (index < len(blocks) - 1)
        if size > head + tail + 1:
            same = [*same[:head], *["..."] * bool(head and tail), *same[size - tail :]]
        yield from same
        at, other_at = start + size, other_start + size
