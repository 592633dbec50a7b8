"""This module lifts the code of a file to the IR."""

# native: cob

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob, script_extents
from cobkit.cob.decoder import ODD, Decoder, decoder_for
from cobkit.cob.instructions import data_start
from cobkit.ir.nodes import TANGLED, UNBALANCED, Function, Module, Statement

_NO_CUTS: Final[set[int]] = set()


def lift(cob: Cob, engine: Engine) -> Module:
    """Returns the code of a file as an engine reads it. Any words at all can be lifted."""
    decoder = decoder_for(engine)
    words = cob.words
    names = cob.script_names
    functions = [
        _lift_function(decoder, words, names[scripts[-1]] if scripts else "", scripts, start, end)
        for start, end, scripts in script_extents(cob)
    ]
    return Module(cob, decoder, words, functions)


def _lift_function(
    decoder: Decoder, words: tuple[int, ...], name: str, scripts: list[int], start: int, end: int
) -> Function:
    function = Function(name, scripts, start, end, end, _split(decoder, words, start, end, _NO_CUTS))
    code_end = data_start(words, start, end) if function.traits & ODD else end
    if code_end < end:
        function = Function(name, scripts, start, code_end, end, _split(decoder, words, start, code_end, _NO_CUTS))
    cuts = {at for at in function.targets if start < at < code_end and function.index_of(at) < 0}
    if cuts:
        function = Function(name, scripts, start, code_end, end, _split(decoder, words, start, code_end, cuts))
    return function


def _split(decoder: Decoder, words: tuple[int, ...], start: int, end: int, cuts: set[int]) -> list[Statement]:
    """Returns the statements between two positions. A new one also starts at each instruction in `cuts`."""
    statements: list[Statement] = []
    has_cuts = bool(cuts)
    at = start
    depth = needs = peak = traits = 0
    while at < end:
        op = decoder.decode(words[at])
        after = at + op.size
        if after > end:
            op = decoder.unknown(op.word)
            after = end
        traits |= op.traits
        is_last = not op.pushes or after == end or (has_cuts and after in cuts)

        count = max(words[at + op.count_at], 0) if op.count_at else op.pops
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
            peak = max(peak, depth - needs)

        if is_last:
            if depth or needs:
                traits |= UNBALANCED | TANGLED if depth else UNBALANCED
            statement = Statement(decoder, words, start, at, after, op, traits)
            statement.needs = needs
            statement.net = depth - needs
            statement.peak = peak
            statements.append(statement)
            start = after
            depth = needs = peak = traits = 0
        at = after
    return statements
