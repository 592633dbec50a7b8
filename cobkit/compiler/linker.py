"""This is the compiler's second stage. It gives the scaled constants their values, and checks the result."""

# native: source

from __future__ import annotations

import struct
from collections.abc import Iterator

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem, Quota, raise_errors
from cobkit.base.light_typing import Final
from cobkit.base.settings import format_scale
from cobkit.cob.container import Cob
from cobkit.cob.words import wrap
from cobkit.compiler.constants import Constant, Scales
from cobkit.compiler.differences import RULE, warned_differences
from cobkit.compiler.object_code import CompiledUnit, ObjectCode, in_reading_order
from cobkit.compiler.values import scaler_at

_store_word: Final = struct.Struct("<i").pack_into


def link(code: ObjectCode, scales: Scales, strict: bool = False) -> CompiledUnit:
    """Makes the binary. It raises CobkitError if the unit has an error, or with `strict` a warning."""
    if code.errors:
        raise_errors(code.diagnostics)
    cob, diagnostics = _linked(code, scales)
    return CompiledUnit(cob, code.source_map, code.symbols, raise_errors(diagnostics, strict), code, scales)


def link_as(code: ObjectCode, scales: Scales, binary: Cob, padding: dict[int, int]) -> CompiledUnit:
    """Describes a binary that is known to have this code. It never raises, since that binary exists already.

    `padding` counts the binary's extra words, such as a compiler's banner, by the position that they stand before.
    """
    source_map = code.source_map.padded(padding) if padding else code.source_map
    return CompiledUnit(binary, source_map, code.symbols, _linked(code, scales)[1], code, scales)


def relocate(code: ObjectCode, scales: Scales) -> tuple[Cob, list[tuple[int, Problem]]]:
    """Returns the binary without any check, and the problems of its constants by their positions."""
    problems: list[tuple[int, Problem]] = []
    if not code.relocations:
        return code.draft, problems
    linked = bytearray(code.draft.code)
    scaler = scaler_at(*scales)
    for position, constant in zip(code.relocations, code.constants):
        value = scaler.value_of(constant)
        word = wrap(value)
        if word != value or (value == 0 and constant.size != 0):
            problems.append((position, _odd_constant(constant.written, scales)))
        if word:
            _store_word(linked, 4 * position, word)
    return code.draft._replace(code=bytes(linked)), problems


def _linked(code: ObjectCode, scales: Scales) -> tuple[Cob, tuple[Diagnostic, ...]]:
    cob, problems = relocate(code, scales)
    if code.needs_check:
        problems += _engine_faults(code, cob)
    differences = warned_differences(code, scales)
    if not problems and not differences:
        return cob, code.diagnostics
    quota = Quota()
    found = list(code.diagnostics)
    for position, problem in problems:
        if message := quota.admit(problem.severity, problem.rule, problem.message):
            found.append(code.source_map.diagnose(position, problem._replace(message=message)))
    for difference in differences:
        if message := quota.admit(WARNING, RULE, difference.message):
            found.append(difference._replace(message=message).diagnostic(code))
    return cob, in_reading_order(found)


def _odd_constant(constant: Constant, scales: Scales) -> Problem:
    token = constant if isinstance(constant, str) else ""
    if value := scales.value_of(constant):
        message = f"{token or 'this'} does not fit in 32 bits, and becomes {wrap(value)}"
        return Problem(WARNING, "constant-overflow", message, token)
    message = f"{token} becomes 0 at a scale of {format_scale(scales.of(token[0]))}"
    return Problem(WARNING, "rounds-to-zero", message, token)


def _engine_faults(code: ObjectCode, cob: Cob) -> Iterator[tuple[int, Problem]]:
    from cobkit.ir.lift import lift
    from cobkit.ir.validate import validate

    for fault in validate(lift(cob, code.engine)):
        is_refused = fault.is_refused and not any(fault.position in stretch for stretch in code.unchecked)
        yield fault.position, Problem(ERROR if is_refused else WARNING, fault.rule, fault.message)
