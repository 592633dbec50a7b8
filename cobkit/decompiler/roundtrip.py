"""This module takes a file to text and back, as a listing and as source."""

from __future__ import annotations

from itertools import zip_longest

from cobkit.asm.assembler import assemble
from cobkit.asm.driver import disassemble
from cobkit.base.diagnostics import ERROR, CobkitError
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.cob.container import Cob
from cobkit.cob.instructions import Instruction
from cobkit.decompiler.driver import decompile
from cobkit.ir.nodes import Module
from cobkit.ir.validate import refusals


class RoundTrip(NamedTuple):
    """A RoundTrip tells how each kind of text differed from the file. A difference is empty if the bytes came back."""

    listing_difference: str
    source_difference: str
    unstructured: tuple[str, ...] = ()
    """The source of these scripts needs `goto` or `__asm`."""

    @property
    def is_exact(self) -> bool:
        """Tells whether both kinds of text gave the bytes back."""
        return not self.listing_difference and not self.source_difference


def round_trip(module: Module) -> RoundTrip:
    """Takes a file through a listing and through source."""
    try:
        listing = disassemble(module.cob, module.engine.name)
        # For a copy of code that the engine does not refuse, the check would only give warnings.
        is_checked = any(refusals(function, module.engine) for function in module.functions)
        by_listing = first_difference(module.cob, assemble(listing, "<listing>", Settings(), is_checked).cob)
    except CobkitError as error:
        by_listing = _first_error(error)
    try:
        return RoundTrip(by_listing, "", decompile(module).unstructured)
    except CobkitError as error:
        return RoundTrip(by_listing, _first_error(error))


def first_difference(original: Cob, copy: Cob) -> str:
    """Says where two files first differ, or returns nothing if they have the same bytes."""
    if original == copy or original.to_bytes() == copy.to_bytes():
        return ""
    for was, now in zip_longest(original.instructions(), copy.instructions()):
        if was != now:
            return f"at word 0x{(was or now).position:X}, {_describe(was)} became {_describe(now)}"
    return next(f"the field {name} differs" for name, was, now in zip(Cob._fields, original, copy) if was != now)


def _describe(instruction: Instruction | None) -> str:
    return f"{instruction.mnemonic} {', '.join(map(str, instruction.operands))}".strip() if instruction else "nothing"


def _first_error(error: CobkitError) -> str:
    return next(diagnostic.message for diagnostic in error.diagnostics if diagnostic.severity == ERROR)
