"""This module lifts the code of a file to the IR."""

# native: cob

from __future__ import annotations

from cobkit.base.light_typing import Final, i64
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob
from cobkit.cob.decoder import ODD, decoder_for
from cobkit.cob.extents import data_start, script_extents
from cobkit.ir.nodes import TANGLED, UNBALANCED, Code, Function, Module, Statement

_NO_CUTS: Final[set[int]] = set()


def lift(cob: Cob, engine: Engine) -> Module:
    """Returns the code of a file as an engine reads it. Any words at all can be lifted."""
    code = Code(cob, decoder_for(engine))
    table = cob.scripts
    functions = [
        _lift_function(code, table[scripts[-1]].name if scripts else "", scripts, start, end)
        for start, end, scripts in script_extents([entry for _, entry in table], len(code.words))
    ]
    return Module(cob, code, functions)


def _lift_function(code: Code, name: str, scripts: list[int], start: int, end: int) -> Function:
    function = Function(name, scripts, start, end, end, _split(code, start, end, _NO_CUTS))
    code_end = data_start(code.decoder, code.words, start, end) if function.traits & ODD else end
    if code_end < end:
        function = Function(name, scripts, start, code_end, end, _split(code, start, code_end, _NO_CUTS))
    if len(function.landings) == len(function.targets):
        return function
    cuts = {at for at in function.targets if start < at < code_end and at not in function.landings}
    if cuts:
        function = Function(name, scripts, start, code_end, end, _split(code, start, code_end, cuts))
    return function


def _split(code: Code, start: i64, end: i64, cuts: set[int]) -> list[Statement]:
    """Returns the statements between two positions. A new one also starts at each instruction in `cuts`."""
    statements: list[Statement] = []
    decoder, words = code.decoder, code.words
    has_cuts = len(cuts) > 0
    constant: i64 = decoder.constant.word
    at = start
    depth: i64 = 0
    needs: i64 = 0
    peak: i64 = 0
    traits: i64 = 0
    while at < end:
        word = words[at]
        if word == constant and at + 2 < end and not has_cuts:
            depth += 1
            at += 2
            continue
        op = decoder.decode(word)
        after = at + op.size
        if after > end:
            op = decoder.unknown(word)
            after = end
        traits |= op.traits
        is_last = not op.pushes or after == end or (has_cuts and after in cuts)

        if depth - needs > peak:
            peak = depth - needs
        count: i64 = max(words[at + op.count_at], 0) if op.count_at else op.pops
        if count > depth:
            # A RETURN without a value is harmless: the thread ends anyway.
            if op.flow != "return":
                needs += count - depth
            if not is_last:
                traits |= TANGLED
            count = depth
        depth -= count
        if op.pushes:
            depth += 1

        if is_last:
            if depth or needs:
                traits |= UNBALANCED | TANGLED if depth else UNBALANCED
            statement = Statement(code, start, at, after, op, traits)
            if depth or needs:
                statement.needs = needs
                statement.net = depth - needs
            statement.peak = peak if peak > depth - needs else depth - needs
            statements.append(statement)
            start = after
            depth = needs = peak = traits = 0
        at = after
    return statements
