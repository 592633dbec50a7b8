"""This module takes names for a binary from sources: its own, even if that is stale, or others of its game."""

# native: code

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict

from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import Final
from cobkit.base.settings import DECOMPILED_MARK, Settings
from cobkit.bos.sources import read_source
from cobkit.cob.decoder import VARIABLE
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.translation import translate
from cobkit.decompiler.names import SIGNAL
from cobkit.fs.paths import stem_of
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.ir.alignment import common_stretches
from cobkit.ir.kinds import STATIC, Owned, owned
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Function, Module
from cobkit.workspace import Workspace

_IS_NUMBERED = re.compile(r"(static_?var|func_?var|global|local|static|var|arg|param)_*\d+_*", re.IGNORECASE).fullmatch
"""Decompilers write these, so they are nobody's choice."""
_SIGNAL_NAME = re.compile(r"signal(?:-mask)?[\s(]+([A-Za-z_]\w*)[\s)]*;", re.IGNORECASE)
_LARGEST_KEPT: Final = 16
"""A larger number may be a distance or an angle, whose value depends on the scale."""
_AGREEMENT: Final = 2 / 3


class Use:
    """A Use is a statement that has variables or a signal."""

    def __init__(self, position: int, shape: tuple[int, ...], numbers: tuple[int, ...], subjects: list[Owned]) -> None:
        self.position = position
        self.shape = shape
        """These are its opcodes."""
        self.numbers = numbers
        """These are its small constants."""
        self.subjects = subjects


class AuthoredUnit:
    """An AuthoredUnit holds what a source calls the things in its code."""

    def __init__(
        self, uses: dict[str, list[Use]], names: dict[Owned, str], starts: dict[str, int], is_decompiled: bool
    ) -> None:
        self.uses = uses
        """These are under the name of each script."""
        self.names = names
        self.starts = starts
        self.is_decompiled = is_decompiled


def author_names(module: Module, path: str, workspace: Workspace) -> dict[Owned, str]:
    """Returns the names that authors gave to the variables and signals of the binary at a path.

    They come from the source of the same name, or else from scripts of other sources that do the same things.
    """
    top = workspace.surroundings(os.path.dirname(path)).script_folders[-1]
    sources = workspace.shared(GameSources, top)
    own = sources.own_source(path)
    return _from_own_source(module, own) if own else _from_like_scripts(module, sources)


class GameSources:
    """GameSources holds the sources in and below a game's `scripts`, or in one other folder. It reads each once."""

    def __init__(self, folder: str, workspace: Workspace) -> None:
        self._workspace = workspace
        if os.path.basename(os.path.abspath(folder)).lower() == SCRIPTS_FOLDER:
            self._paths = list(workspace.files.walk(folder, ".bos"))
        else:
            self._paths = [os.path.join(folder, name) for name in sorted(workspace.files.names_ending(folder, ".bos"))]
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            self._by_stem[stem_of(path)].append(path)
        self._units: dict[str, AuthoredUnit | None] = {}
        self._likes: dict[object, list[list[str]]] | None = None

    def own_source(self, binary: str) -> AuthoredUnit | None:
        """Returns the source with the name of a binary, by choice the one beside it."""
        paths = self._by_stem.get(stem_of(binary), [])
        beside = [path for path in paths if os.path.dirname(path) == os.path.dirname(binary)]
        return self._unit((beside or paths)[0]) if paths else None

    def names_in_likes(self, likeness: object) -> list[list[str]]:
        """Returns the names that each source gives to the subjects of its script with a likeness."""
        if self._likes is None:
            self._likes = self._by_likeness()
        return self._likes.get(likeness, [])

    def _by_likeness(self) -> dict[object, list[list[str]]]:
        found: dict[object, list[list[str]]] = defaultdict(list)
        for unit in map(self._unit, self._paths):
            if unit is None or unit.is_decompiled:
                continue
            for script, uses in unit.uses.items():
                likeness, subjects = _likeness(script, uses)
                found[likeness].append([unit.names.get(subject, "") for subject in subjects])
        return found

    def _unit(self, path: str) -> AuthoredUnit | None:
        if path not in self._units:
            try:
                source = read_source(path, self._workspace)
                code = translate(source, self._workspace.settings_for(path, Settings(), source.text), self._workspace)
                self._units[path] = _authored(code, source.text.startswith(DECOMPILED_MARK))
            except CobkitError:
                # Names are only a help. It is for `build` and `lint` to report a source that cannot be read.
                self._units[path] = None
        return self._units[path]


def _authored(code: ObjectCode, is_decompiled: bool) -> AuthoredUnit | None:
    module = lift(code.draft, code.engine)
    functions = [function for function in module.functions if function.scripts]
    uses = {function.name: _uses(function) for function in functions}
    names = {(STATIC, number): symbol.name for number, symbol in enumerate(code.symbols.statics)}
    for function in functions:
        for slot, symbol in enumerate(code.symbols.locals[function.number]):
            names[function.start, slot] = symbol.name
        for use in uses[function.name]:
            if use.subjects[0][0] == SIGNAL and use.subjects[0] not in names:
                if found := _SIGNAL_NAME.search(code.source_map.line_span(use.position).text):
                    names[use.subjects[0]] = found[1]
    chosen = {subject: name for subject, name in names.items() if not _IS_NUMBERED(name)}
    return AuthoredUnit(uses, chosen, {f.name: f.start for f in functions}, is_decompiled) if functions else None


def _uses(function: Function) -> list[Use]:
    uses: list[Use] = []
    for statement in function.statements:
        if statement.op.takes_signals and statement.is_flat:
            signal = (SIGNAL, statement.pattern.nodes[0].operand)
            uses.append(Use(statement.position, (statement.op.word,), (), [signal]))
        elif statement.traits & VARIABLE:
            pattern = statement.pattern
            shape: tuple[int, ...] | None = pattern.notes.get("opcodes")
            if shape is None:
                shape = pattern.notes["opcodes"] = tuple([node.op.word for node in pattern.nodes])
            constants = [statement.operand_of(node) for node in pattern.nodes if node.op.is_constant]
            numbers = tuple([number if -_LARGEST_KEPT <= number <= _LARGEST_KEPT else 0 for number in constants])
            uses.append(Use(statement.position, shape, numbers, [owned(function, node) for node in pattern.variables]))
    return uses


def _from_own_source(module: Module, source: AuthoredUnit) -> dict[Owned, str]:
    """Pairs the statements of both, whatever their numbers, and lets the pairs vote."""
    votes: dict[Owned, dict[Owned, int]] = {}
    for function in module.functions:
        mine, theirs = _uses(function), source.uses.get(function.name, [])
        # Create sets variables in the order of their declarations, so it would pair them wrongly if that changed.
        weight = 1 if _is_create(function, module) else 4
        for at, other_at, size in common_stretches([use.shape for use in mine], [use.shape for use in theirs]):
            for use, other in zip(mine[at : at + size], theirs[other_at : other_at + size]):
                for subject, counterpart in zip(use.subjects, other.subjects):
                    counts = votes.setdefault(subject, {})
                    counts[counterpart] = counts.get(counterpart, 0) + weight
    pairs = {subject: max(counts, key=counts.__getitem__) for subject, counts in votes.items() if _is_clear(counts)}

    # Where all that are used kept their numbers, so did those that are not.
    owners = {f.start: source.starts[f.name] for f in module.functions if f.name in source.starts} | {STATIC: STATIC}
    sizes = {function.start: function.allocations for function in module.functions} | {STATIC: module.cob.static_count}
    moved = {owner for (owner, number), (_, other) in pairs.items() if number != other}
    for owner in owners.keys() - moved:
        for number in range(sizes[owner]):
            if (owner, number) not in votes and (owners[owner], sizes[owner]) not in source.names:
                pairs[owner, number] = (owners[owner], number)
    claims = Counter(pairs.values())
    return {mine: source.names[other] for mine, other in pairs.items() if claims[other] == 1 and other in source.names}


def _from_like_scripts(module: Module, sources: GameSources) -> dict[Owned, str]:
    """Takes a name where like scripts hold most of the uses of something, and their authors agree."""
    votes: dict[Owned, Counter[str]] = defaultdict(Counter)
    covered: Counter[Owned] = Counter()
    total: Counter[Owned] = Counter()
    for function in module.functions:
        uses = [] if _is_create(function, module) else _uses(function)
        counts = Counter([subject for use in uses for subject in use.subjects])
        total += counts
        likeness, subjects = _likeness(function.name, uses)
        likes = sources.names_in_likes(likeness) if uses else []
        for subject, names in zip(subjects, zip(*likes)):
            if any(names):
                votes[subject].update(filter(None, names))
                covered[subject] += counts[subject]
    return {
        subject: counts.most_common(1)[0][0]
        for subject, counts in votes.items()
        if _is_clear(counts) and covered[subject] >= _AGREEMENT * total[subject]
    }


def _likeness(script: str, uses: list[Use]) -> tuple[object, list[Owned]]:
    """Returns a key that is equal for scripts which do the same with their subjects, and the subjects in order."""
    order: dict[Owned, int] = {}
    key = [(use.shape, use.numbers, *[order.setdefault(s, len(order)) for s in use.subjects]) for use in uses]
    return (script, *key), list(order)


def _is_create(function: Function, module: Module) -> bool:
    callin = ENGINE_CALLINS[module.engine.name].get(function.name)
    return callin is not None and callin.role == "create"


def _is_clear(votes: dict[Owned, int] | dict[str, int]) -> bool:
    return max(votes.values()) >= _AGREEMENT * sum(votes.values())
