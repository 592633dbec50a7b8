"""Reads the scales of `[x]` and `<x>` off binaries that were built before. Sources do not record them."""

# native: source

from __future__ import annotations

import os
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import Any
from cobkit.base.memo import memoize
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.bos.lexer import SCALED_PATTERN, blank_comments
from cobkit.bos.numbers import scaled_value
from cobkit.cob.container import Cob
from cobkit.cob.instructions import wrap
from cobkit.cob.reader import read_cob
from cobkit.generated.profiles import USUAL_SCALES
from cobkit.workspace import Workspace

LINEAR = "["
ANGULAR = "<"
AGREEING_CONSTANTS = 3
"""Needed to believe in a scale that is not a usual one."""
DISSENTING_CONSTANTS = 2
"""Of those, how many must fit no usual one. Small constants fit many scales, so one edit could pass for a scale."""
_UNMISTAKABLE = 16
"""A smaller word may be the same at two scales."""
_WORD_AT = struct.Struct("<i").unpack_from


def load_binary(path: str | None, workspace: Workspace) -> Cob | None:
    """A file that is missing or damaged is no evidence."""
    try:
        return read_cob(workspace.files.read(path), path, keeps_layout=False) if path else None
    except CobkitError:
        return None


@lru_cache(64)
def values_at(scale: float, rounding: str) -> Callable[[str], int]:
    """The word that each literal becomes."""
    return memoize(lambda literal: wrap(scaled_value(literal, scale, rounding)))


def _all_fit(literals: list[str], scale: float, words: set[int]) -> bool:
    """Rounded either way, because decompilers print too few digits."""
    truncated, nearest = values_at(scale, "truncate"), values_at(scale, "nearest")
    return all(truncated(literal) in words or nearest(literal) in words for literal in literals)


def _are_near(one: float, other: float) -> bool:
    return abs(one / other - 1) < 0.01


@memoize
def _tells(literal: str) -> str:
    """Its bracket, unless it is too small to tell scales apart."""
    return literal[0] if abs(float(literal[1:-1])) * min(USUAL_SCALES[literal[0]]) >= 1 else ""


def _telling(literals: Iterable[str], bracket: str) -> list[str]:
    return [literal for literal in literals if _tells(literal) == bracket]


def is_not_zero(constant: Any) -> bool:
    return isinstance(constant, str) and bool(constant.strip("[]<>-0."))


def distances_in(words: Iterable[Any]) -> set[str]:
    """Those that a scale would change."""
    return {word for word in set(words) if is_not_zero(word) and word[0] == LINEAR}


class ScaleEvidence:
    """Compares a unit's code, whose constants are still text, with its existing binary."""

    def __init__(self, code: list[Any], places: list[int], draft: Callable[[], Cob], old: Cob, rounding: str) -> None:
        self._code = code
        self._places = [at for at in places if isinstance(code[at], str)]
        self._draft = draft
        self._old = old
        self._rounding = rounding

    def scale(self, bracket: str) -> float | None:
        """None if the binary is silent."""
        code = self._code
        places = [at for at in self._places if _tells(code[at]) == bracket]
        if not places:
            return None
        literals = [code[at] for at in places]
        if scale := self._unchanged(places, literals, bracket):
            return scale
        literals, words = list(dict.fromkeys(literals)), self._old.words
        return self._evident(literals, bracket, words) or self._voted(literals, bracket, words)

    def _unchanged(self, places: list[int], literals: list[str], bracket: str) -> float | None:
        """The quickest case: at one usual scale, the binary has each constant in its very place."""
        old = self._old.code
        if len(old) != 4 * len(self._code):
            return None
        held = [_WORD_AT(old, 4 * at)[0] for at in places]
        for scale in USUAL_SCALES[bracket] if max(map(abs, held)) >= _UNMISTAKABLE else ():
            value_of = values_at(scale, self._rounding)
            if value_of(literals[0]) == held[0] and list(map(value_of, literals)) == held:
                return scale
        return None

    def _evident(self, literals: list[str], bracket: str, words: tuple[int, ...]) -> float | None:
        """One usual scale explains every constant, wherever it has moved."""
        present = set(words)
        fitting = []
        for scale in USUAL_SCALES[bracket]:
            if len(literals) >= AGREEING_CONSTANTS:
                if _all_fit(literals, scale, present):
                    fitting.append(scale)
            elif all(_all_fit([x], scale, set(words[self._code.index(x) :][:1])) for x in literals):
                fitting.append(scale)
        if len(fitting) > 1 and _are_near(min(fitting), max(fitting)):
            # They differ in the last digit at most, so the one that is exact wins.
            exact = [s for s in fitting if present.issuperset(map(values_at(s, self._rounding), literals))]
            return (exact or fitting)[0]
        return fitting[0] if len(fitting) == 1 else None

    def _voted(self, literals: list[str], bracket: str, words: tuple[int, ...]) -> float | None:
        """After an edit, each constant votes with the values that like statements hold in the binary."""
        new, old = _sites(self._draft(), self._code), _sites(self._old, words)
        telling = set(literals)
        seen: dict[str, set[int]] = {literal: set() for literal in literals}
        pairs: list[tuple[str, int]] = []
        for site in new.keys() & old.keys():
            values = set(old[site])
            for literal in telling.intersection(new[site]):
                seen[literal] = seen[literal] | values if seen[literal] else values
            if len(new[site]) == len(old[site]):
                pairs += [pair for pair in zip(new[site], old[site], strict=True) if pair[0] in telling]

        def voters(scale: float) -> set[float]:
            return {abs(float(x[1:-1])) for x, values in seen.items() if _all_fit([x], scale, values)}

        def votes(scale: float) -> tuple[int, int]:
            value_of = values_at(scale, self._rounding)
            return len(voters(scale)), sum(value_of(x) in seen[x] for x in seen)

        best, second, *_ = sorted(USUAL_SCALES[bracket], key=votes, reverse=True)
        if len(voters(best)) < len({abs(float(literal[1:-1])) for literal in literals}):
            other = max(candidate_scales(pairs), key=votes, default=best)
            # Constants that still fit a usual scale show that the others were edited.
            is_better = voters(other) > voters(best) and len(voters(other) - voters(best)) >= DISSENTING_CONSTANTS
            if len(voters(other)) >= AGREEING_CONSTANTS and is_better:
                return other
        is_tied = votes(best)[0] == votes(second)[0] and not _are_near(best, second)
        return best if voters(best) and not is_tied else None


def _sites(cob: Cob, words: Sequence[Any]) -> dict[tuple[object, ...], list[Any]]:
    """The constants by what they are for: the instruction, its piece and axis, and their place among its operands."""
    from cobkit.base.settings import default_engine
    from cobkit.ir.cfg import bodies_of

    names = [name.lower() for name in cob.piece_names]
    sites: dict[tuple[object, ...], list[Any]] = {}
    for body in bodies_of(cob, default_engine(cob.version).name):
        for position, statement in zip(body.positions, body.statements, strict=True):
            subject = [
                names[n : n + 1] if kind == "piece" else n
                for kind, n in statement.references
                if kind in ("piece", "axis")
            ]
            for node in statement.nodes:
                if node.literal is not None:
                    site = (statement.nodes[-1].opcode.name, repr(subject), node.offset)
                    sites.setdefault(site, []).append(words[position + node.offset + 1])
    return sites


def candidate_scales(pairs: list[tuple[str, int]]) -> Iterator[float]:
    """For the largest constants, the roundest scale that gives the old value."""
    for literal, value in sorted(set(pairs), key=lambda pair: (-abs(pair[1]), pair))[:12]:
        middle = (value + (0.5 if value > 0 else -0.5)) / float(literal[1:-1])
        for digits in range(7) if 1 <= middle < 1 << 32 else ():
            if scaled_value(literal, round(middle, digits), "truncate") == value:
                yield round(middle, digits)
                break


def neighbour_scales(source: str, workspace: Workspace) -> dict[float, str]:
    """The linear scales of the other units in a folder, each with a unit that has it. It stops at two."""
    folder = os.path.dirname(source)
    if folder not in workspace.neighbour_scales:
        found = workspace.neighbour_scales[folder] = {}
        for name in sorted(workspace.files.names_ending(folder, ".bos")):
            if len(found) < 2:
                for scale in _scale_of_pair(os.path.join(folder, name), workspace):
                    found.setdefault(scale, name)
    return workspace.neighbour_scales[folder]


def _scale_of_pair(source: str, workspace: Workspace) -> list[float]:
    path = workspace.binary_of(source)
    try:
        text = unify_line_ends(decode_text(workspace.files.read(source), source)) if path else ""
    except CobkitError:
        return []
    literals = _telling(set(re.findall(SCALED_PATTERN, blank_comments(text)[0])), LINEAR) if LINEAR in text else []
    binary = load_binary(path, workspace) if literals else None
    if binary is None:
        return []
    words = set(binary.words)
    fitting = [scale for scale in USUAL_SCALES[LINEAR] if _all_fit(literals, scale, words)]
    return fitting if len(fitting) == 1 else []
