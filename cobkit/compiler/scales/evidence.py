"""This module reads a unit's scales off its binary, even after the source was edited."""

# native: source

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache

from cobkit.base.light_typing import Any, Final, final
from cobkit.base.spec_types import Engine
from cobkit.bos.numbers import scaled_value
from cobkit.cob.container import Cob
from cobkit.cob.words import Words, words_of
from cobkit.compiler.constants import ANGULAR, LINEAR
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.values import SMALLEST_TELLING, ScaledConstant, Scaler, describe, scaler_at
from cobkit.generated.decoder import BY_WORD
from cobkit.generated.profiles import ENGINES, USUAL_SCALES

_SCALED_OPCODES = {
    bracket: {opcode.name for opcode in BY_WORD.values() if any(kind == wanted for _, kind in opcode.pops)}
    for bracket, wanted in ((LINEAR, "distance"), (ANGULAR, "angle"))
}
# A decompiler prints too few digits, so its constants come back only if they are rounded to the nearest.
_ROUNDINGS: Final = ("truncate", "nearest")
_FEWEST_IN_ORDER = 3
"""Fewer distinct values than this could turn up in the right order by chance."""
_MOST_CANDIDATES = 12
_as_bytes: Final = struct.Struct("<i").pack

Sites = dict[tuple[Any, ...], list[Any]]
"""These are constants by their use: the instruction, its axis, their place in it, its piece and its script."""


def bracket_told_by(constant: Any) -> str:
    """Returns the bracket of a constant that is large enough to tell scales apart, or else nothing."""
    return "" if isinstance(constant, int) else describe(constant).tells


def telling_positions(code: ObjectCode, bracket: str) -> list[int]:
    """Returns the positions of the literals whose values would show the scale."""
    return [position for position, constant in zip(code.relocations, code.constants) if constant.tells == bracket]


def are_near(one: float, other: float) -> bool:
    """Tells whether two scales are ways to round one number, as the usual angular scales are."""
    return abs(one / other - 1) < 0.01


@final
class ScaleEvidence:
    """This compares the constants of a source with those of its binary. The code is lifted only if it has to be."""

    def __init__(self, code: ObjectCode, binary: Cob) -> None:
        self._code = code
        self._binary = binary
        self._pairs: list[tuple[list[Any], list[int]]] | None = None

    def scales(self, bracket: str) -> list[float]:
        """Returns the usual scales at which constants of the source are in the binary.

        There is none if the binary does not tell, and more than one if the constants disagree.
        """
        positions = telling_positions(self._code, bracket)
        if not positions:
            return self._scales_of_tiny_constants(bracket)
        if scale := _scale_of_all(self._code, positions, self._binary.code, bracket):
            return [scale]
        sites = [
            (new, old, literals)
            for new, old in self._paired_sites()
            if (literals := {constant for constant in new if bracket_told_by(constant) == bracket})
        ]
        explained = {scale: _explained(sites, scale) for scale in USUAL_SCALES[bracket]}
        best = max(explained, key=lambda scale: len(explained[scale]))
        if not explained[best]:
            return []
        tied = [scale for scale, found in explained.items() if found == explained[best]]
        if bracket == ANGULAR and len(tied) > 1:
            # Small angles are the same at each of these scales, but the ones that were edited may not be.
            roundest = roundest_angular_scales(self.scaled_words(bracket))
            other = next((scale for scale in tied if scale in roundest), best)
            constants = [self._code.words[position] for position in positions]
            if any(_values(constant, best)[0] != _values(constant, other)[0] for constant in constants):
                return [best, other]
        # A new line may happen to give, at another scale, a word that an old line accounts for.
        rivals = [scale for scale, found in explained.items() if not found < explained[best]]
        return [best, *[scale for scale in rivals if not are_near(scale, best)]]

    def unusual_scale(self, bracket: str) -> float | None:
        """Returns a scale at which every constant is in its place. An edit that multiplied them all looks the same."""
        sites = [(new, old) for new, old in self._paired_sites() if len(new) == len(old)]
        pairs = [pair for new, old in sites for pair in zip(new, old) if bracket_told_by(pair[0]) == bracket]
        literals = [pair for pair in pairs if isinstance(pair[0], str)]
        # Any one number fits some scale.
        for scale in candidate_scales(literals) if len(set(literals)) > 1 else []:
            if all(word in _values(literal, scale) for literal, word in pairs):
                return scale
        return None

    def scaled_words(self, bracket: str) -> set[int]:
        """Returns the sizes of the constants by which the binary moves, or turns, its pieces, except tiny ones."""
        names = _SCALED_OPCODES[bracket]
        sites = _binary_sites(self._binary, self._code.engine.name)
        sizes = {abs(word) for site, words in sites.items() if site[0] in names for word in words}
        return {size for size in sizes if size >= SMALLEST_TELLING}

    def _scales_of_tiny_constants(self, bracket: str) -> list[float]:
        """Returns the one scale at which constants that are too small to show an edit are all in their places."""
        tiny = {literal for literal in self._code.literals() if literal[0] == bracket}
        usual = USUAL_SCALES[bracket]
        if all(len({_values(literal, scale)[0] for scale in usual}) == 1 for literal in tiny):
            return []
        sites = [(new, old) for new, old in self._paired_sites() if len(new) == len(old)]
        pairs = [pair for new, old in sites for pair in zip(new, old) if pair[0] in tiny]
        fitting = [scale for scale in usual if all(word in _values(literal, scale) for literal, word in pairs)]
        return fitting if len(fitting) == 1 else []

    def _paired_sites(self) -> list[tuple[list[Any], list[int]]]:
        """Returns the constants of the source beside those that have the same use in the binary."""
        if self._pairs is None:
            code = self._code
            new, old = _sites(code.draft, code.words, code.engine), dict(_binary_sites(self._binary, code.engine.name))
            pairs = [(new.pop(site), old.pop(site)) for site in list(new) if site in old]
            # What is left may have gone to another script, or its piece may have a new name.
            new, old = _merged(new), _merged(old)
            pairs += [(new.pop(site), old.pop(site)) for site in list(new) if site in old]
            new, old = _merged(new), _merged(old)
            pairs += [(new[site], old[site]) for site in new if len(new[site]) == len(old.get(site, ()))]
            self._pairs = pairs
        return self._pairs


def candidate_scales(pairs: Iterable[tuple[str, int]]) -> list[float]:
    """Returns, for each of the largest literals, the roundest scale that gives the word beside it."""
    found = []
    for literal, word in sorted(set(pairs), key=lambda pair: (-abs(pair[1]), pair))[:_MOST_CANDIDATES]:
        middle = (word + (0.5 if word > 0 else -0.5)) / float(literal[1:-1])
        if 1 <= middle < 1 << 32:
            rounded = [float(round(middle, digits)) for digits in range(7)]
            found += [scale for scale in rounded if scaled_value(literal, scale, "truncate") == word][:1]
    return found


def scales_with_all(literals: Iterable[str], binary: Cob, bracket: str) -> tuple[float, ...]:
    """Returns the usual scales at which each literal is somewhere in a binary. This needs no compiling."""
    telling = [constant for constant in map(describe, literals) if constant.tells == bracket]
    if not telling:
        return ()
    words = set(binary.words)
    return tuple([scale for scale in USUAL_SCALES[bracket] if _are_all_among(telling, words, scale)])


def _are_all_among(constants: list[ScaledConstant], words: set[int], scale: float) -> bool:
    first, second = _scalers(scale)
    return all(first.word_of(constant) in words or second.word_of(constant) in words for constant in constants)


def roundest_angular_scales(words: set[int]) -> list[float]:
    """Returns the usual scales at which the most angles are whole degrees. Authors seldom write any others."""
    counts = {
        scale: sum([scaled_value(f"<{round(word / scale)}>", scale, "truncate") == word for word in words])
        for scale in USUAL_SCALES[ANGULAR]
    }
    return [scale for scale, count in counts.items() if count == max(counts.values())]


def _values(literal: Any, scale: float) -> tuple[int, int]:
    constant, (first, second) = describe(literal), _scalers(scale)
    return first.word_of(constant), second.word_of(constant)


@lru_cache(32)
def _scalers(scale: float) -> list[Scaler]:
    """Returns one for each of the roundings."""
    return [scaler_at(scale, scale, rounding) for rounding in _ROUNDINGS]


def _scale_of_all(code: ObjectCode, positions: list[int], binary: bytes, bracket: str) -> float | None:
    """Returns the scale at which no constant has changed. This settles most units, and needs no lifting."""
    constants = [constant for constant in code.constants if constant.tells == bracket]
    words = words_of(binary) if len(binary) == len(code.draft.code) else None
    for rounding in range(len(_ROUNDINGS)):
        for scale in USUAL_SCALES[bracket]:
            scaler = _scalers(scale)[rounding]
            if words and _are_in_place(constants, positions, scaler, words):
                return scale
            if _appear_in_order(constants, scaler, binary) and len({c.written for c in constants}) >= _FEWEST_IN_ORDER:
                return scale
    return None


def _are_in_place(constants: list[ScaledConstant], positions: list[int], scaler: Scaler, words: Words) -> bool:
    return all(words[position] == scaler.word_of(constant) for constant, position in zip(constants, positions))


def _appear_in_order(constants: list[ScaledConstant], scaler: Scaler, binary: bytes) -> bool:
    at = -4
    for constant in constants:
        wanted: bytes = _as_bytes(scaler.word_of(constant))
        at = binary.find(wanted, at + 4)
        while at > 0 and at % 4:
            at = binary.find(wanted, at + 1)
        if at < 0:
            return False
    return True


def _explained(sites: list[tuple[list[Any], list[int], set[Any]]], scale: float) -> set[tuple[int, int]]:
    """Returns the constants of the binary that the source gives at a scale, each as (site, index)."""
    found: set[tuple[int, int]] = set()
    for site, (new, old, literals) in enumerate(sites):
        words = set(old)
        given = {literal: _values(literal, scale) for literal in literals}
        present = {literal for literal, (first, second) in given.items() if first in words or second in words}
        if len(new) == len(old) and present != literals:
            found.update([(site, i) for i, x in enumerate(new) if x in present and old[i] in given[x]])
        elif 2 * len(present) > min(len(literals), len(words - {0})):
            # Lines were added, removed or moved. Unless most values are still there, one could fit by chance.
            values = {value for literal in present for value in given[literal]}
            found.update([(site, index) for index, word in enumerate(old) if word in values])
    return found


@lru_cache(2)
def _binary_sites(binary: Cob, engine: str) -> Sites:
    """Returns the sites of a binary, which must not be changed. An editor asks again after every key."""
    return _sites(binary, binary.words, ENGINES[engine])


def _merged(sites: Sites) -> Sites:
    """Returns the same constants by sites that lack their last part."""
    merged: Sites = {}
    for site, constants in sites.items():
        merged.setdefault(site[:-1], []).extend(constants)
    return merged


def _sites(cob: Cob, words: Sequence[Any], engine: Engine) -> Sites:
    from cobkit.ir.lift import lift

    names = {number: name.lower() for number, name in enumerate(cob.piece_names)}
    sites: Sites = {}
    for function in lift(cob, engine).functions:
        script = function.name.lower()
        for statement in function.statements:
            start = statement.position
            if statement.is_flat:
                offsets = list(range(0, statement.last - start, 2))
            else:
                offsets = [node.position for node in statement.pattern.nodes if node.literal is not None]
            if offsets:
                operands = dict(statement.references)
                name, axis, piece = statement.name, operands.get("axis"), names.get(operands.get("piece", -1))
                for offset in offsets:
                    sites.setdefault((name, axis, offset, piece, script), []).append(words[start + offset + 1])
    return sites
