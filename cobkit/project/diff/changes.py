"""This module shows how two binaries differ, as source, script by script."""

# native: lint

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from cobkit.asm.disassembler import label_name
from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine
from cobkit.bos.ast import Block, Declare, KeywordStmt, ScriptDef, StmtNode, Verbatim
from cobkit.bos.printer import print_lines
from cobkit.cob.container import Cob
from cobkit.compiler.object_code import CompiledUnit
from cobkit.decompiler.literals import roundest_scales
from cobkit.decompiler.names import Names, numbered_names, share_names, unused, with_better_names
from cobkit.decompiler.roles import role_names
from cobkit.decompiler.source_writer import DecompiledUnit, Notation, write_source
from cobkit.ir.alignment import common_stretches
from cobkit.ir.kinds import STATIC, Owned, parameters_of, variable_kinds
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Module
from cobkit.project.diff.statements import paired_functions, paired_statics

CHANGED, ADDED, REMOVED = "changed", "added", "removed"
HEAD = "(declarations)"
ORDER = "(order)"
GAP = "..."
"""This line stands between two stretches of one script."""
ONLY_ORDER = "only the order or numbering of pieces, statics or scripts differs"
_LOOSE = "(code before the first script)"
_NAMED_IN_A_SUMMARY = 4
_CONTEXT = 3


class ScriptChange(NamedTuple):
    """This is how one script differs."""

    script: str
    kind: str
    """It is changed, added or removed."""
    lines: list[str]
    """Each is GAP, or starts with -, + or a space."""


class Side(NamedTuple):
    """A side is one of the two binaries of a comparison."""

    cob: Cob
    statics: Sequence[str] = ()
    """These are the names of its statics, if a source tells them."""


def side_of(unit: CompiledUnit) -> Side:
    """Returns a compiled source as one side of a comparison."""
    return Side(unit.cob, [symbol.name for symbol in unit.symbols.statics])


def compare(
    old: Side, new: Side, engine: Engine, linear_scale: float | None = None, angular_scale: float | None = None
) -> list[ScriptChange]:
    """Returns the changes from old to new. Both are written at the given scales, or else the roundest for the old."""
    if old.cob == new.cob:
        return []
    spelled = {name.lower(): name for name in old.cob.piece_names}
    respelled = new.cob._replace(piece_names=tuple([spelled.get(name.lower(), name) for name in new.cob.piece_names]))
    before, after = lift(old.cob, engine), lift(respelled, engine)
    linear, angular = (linear_scale, angular_scale) if linear_scale and angular_scale else roundest_scales(before)
    first, second = [_notation(module, linear_scale or linear, angular_scale or angular) for module in (before, after)]
    share_names(first.names, second.names, [(one.start, other.start) for one, other in paired_functions(before, after)])
    statics = paired_statics(before, after)
    _name_statics(first.names, second.names, statics, old.statics, new.statics)
    _share_kinds(first.kinds, second.kinds, _paired_variables(before, after, statics))
    one, other = _scripts(write_source(before, first, {})), _scripts(write_source(after, second, {}))
    changes = []
    for name in dict.fromkeys([*one, *other]):
        was, now = one.get(name, []), other.get(name, [])
        if was != now:
            lines = [line for line in _edits(was, now) if name != HEAD or line[0] in "+-"]
            changes.append(ScriptChange(name, CHANGED if was and now else ADDED if now else REMOVED, lines))
    return changes


def changes_from(binary: Cob, unit: CompiledUnit) -> list[ScriptChange]:
    """Returns what a source would change in a binary that it does not match. There is always something."""
    changes = compare(Side(binary), side_of(unit), unit.code.engine, unit.scales.linear, unit.scales.angular)
    return changes or [order_change()]


def order_change() -> ScriptChange:
    """Returns the change that stands for a difference which the text does not show."""
    return ScriptChange(ORDER, CHANGED, [f" {ONLY_ORDER}"])


def summary(changes: list[ScriptChange]) -> str:
    """Returns, in a few words, how a binary (old) differs from its source (new)."""
    parts = []
    for kind in (CHANGED, REMOVED, ADDED):
        names = [change.script for change in changes if change.kind == kind and change.script not in (HEAD, ORDER)]
        listed = ", ".join(names[:_NAMED_IN_A_SUMMARY])
        if len(names) > _NAMED_IN_A_SUMMARY:
            listed += f" and {len(names) - _NAMED_IN_A_SUMMARY} more"
        if names and kind == CHANGED:
            parts.append(f"{listed} differs" if len(names) == 1 else f"{listed} differ")
        elif names:
            parts.append(f"the source lacks {listed}" if kind == REMOVED else f"the binary lacks {listed}")
    declared = {line[1:].split()[0] for change in changes if change.script == HEAD for line in change.lines}
    if "piece" in declared:
        parts.append("the pieces differ")
    if ".version" in declared:
        parts.append("the version differs")
    return "; ".join(parts) or ONLY_ORDER


def change_lines(changes: Iterable[ScriptChange]) -> Iterator[str]:
    """Yields the lines of a diff, with a heading for each script."""
    for change in changes:
        yield f"@@ {change.script} @@" if change.kind == CHANGED else f"@@ {change.script} ({change.kind}) @@"
        yield from change.lines


def _notation(module: Module, linear: float, angular: float) -> Notation:
    parameters = parameters_of(module)
    names = with_better_names(module, numbered_names(module, parameters), role_names(module, parameters))
    return Notation(names, parameters, variable_kinds(module, parameters), linear, angular)


def _name_statics(
    old: Names, new: Names, paired: dict[int, int], old_written: Sequence[str], new_written: Sequence[str]
) -> None:
    """Gives paired statics one name, and all others different ones. The names in a source are used where possible."""
    taken = {name.lower() for names in (old, new) for group in (names.pieces, *names.locals.values()) for name in group}

    def claim(name: str) -> str:
        name = unused(name, taken)
        taken.add(name.lower())
        return name

    written = dict(enumerate(new_written))
    wanted = dict(enumerate(old_written)) | {paired[n]: name for n, name in written.items() if n in paired}
    old.statics = [claim(wanted.get(number, name)) for number, name in enumerate(old.statics)]
    new.statics = [
        old.statics[paired[number]] if number in paired else claim(written.get(number, name))
        for number, name in enumerate(new.statics)
    ]


def _paired_variables(old: Module, new: Module, statics: dict[int, int]) -> list[tuple[Owned, Owned]]:
    pairs = [((STATIC, old_number), (STATIC, new_number)) for new_number, old_number in statics.items()]
    for before, after in paired_functions(old, new):
        slots = range(min(before.allocations, after.allocations))
        pairs += [((before.start, slot), (after.start, slot)) for slot in slots]
    return pairs


def _share_kinds(old: dict[Owned, str], new: dict[Owned, str], pairs: list[tuple[Owned, Owned]]) -> None:
    """Makes both sides write a variable's values in one way. Where they disagree, plain numbers are used."""
    for before, after in pairs:
        if old.get(before) != new.get(after):
            old.pop(before, None)
            new.pop(after, None)


def _scripts(unit: DecompiledUnit) -> dict[str, list[str]]:
    """Returns the lines of each script. Data is left out, because nothing runs it."""
    module = unit.module
    own: list[StmtNode] = []
    nodes = {_LOOSE: own}
    for node in unit.tree.statements:
        if isinstance(node, ScriptDef):
            own = nodes[node.name.text] = []
        if _is_code(node):
            own.append(node)
    pieces = [f"piece {name};" for name in sorted(unit.names.pieces, key=str.lower)]
    texts = {HEAD: [f".version {module.cob.version}", *pieces]}
    labels = [label_name(position) for position in sorted(module.labels)] if unit.unstructured else []
    following = [*list(nodes)[1:], "the end of the code"]
    for (name, statements), next_name in zip(nodes.items(), following):
        lines = _with_own_labels(print_lines(tuple(statements))[0], labels).splitlines()
        # A script with no return runs on into the next, so there the order counts.
        if statements and _runs_on(statements[-1]):
            lines[-2] += f" // into {next_name}"
        texts[name] = lines
    return texts


def _is_code(node: StmtNode) -> bool:
    if isinstance(node, Verbatim):
        return node.text[:1] not in ("", ".", "/")
    return not isinstance(node, Declare) or node.keyword == "var"


def _runs_on(node: StmtNode) -> bool:
    last = node.body.statements[-1:] if isinstance(node, ScriptDef) and isinstance(node.body, Block) else ()
    return any(isinstance(statement, KeywordStmt) and statement.keyword == "__fallthrough" for statement in last)


def _with_own_labels(text: str, labels: list[str]) -> str:
    """Numbers the labels of one script from 1. Their usual names are positions, which any earlier edit moves."""
    own = [label for label in labels if f"{label}:" in text]
    for number, label in reversed(list(enumerate(own, 1))):
        text = text.replace(label, f"label_{number}")
    return text


def _edits(old: list[str], new: list[str]) -> Iterator[str]:
    stretches = common_stretches(old, new)
    at = other_at = 0
    for index, (start, other_start, size) in enumerate(stretches):
        yield from ["-" + line for line in old[at:start]]
        yield from ["+" + line for line in new[other_at:other_start]]
        same = [" " + line for line in old[start : start + size]]
        head = _CONTEXT if index > 0 else 0
        tail = _CONTEXT if index < len(stretches) - 1 else 0
        if size > head + tail + 1:
            gap = [GAP] if head and tail else []
            same = same[:head] + gap + same[size - tail :]
        yield from same
        at, other_at = start + size, other_start + size
