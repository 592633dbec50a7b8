"""This module compiles decompiled text back, and writes more plainly the scripts that do not come out the same."""

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, CobkitError, refusal
from cobkit.base.settings import DEFAULT_DIALECT, Settings
from cobkit.bos.sources import Source
from cobkit.cob.container import Cob
from cobkit.compiler.constants import Scales
from cobkit.compiler.linker import link
from cobkit.compiler.translation import translate
from cobkit.decompiler.source_writer import DecompiledUnit, Notation, write_source
from cobkit.decompiler.structure import ASSEMBLY, STRUCTURED
from cobkit.ir.nodes import Module
from cobkit.workspace import Workspace

_ATTEMPTS = 8
_WORKSPACE = Workspace()
"""Decompiled text includes nothing, so no file is ever looked for in it."""


def prove(draft: DecompiledUnit, notation: Notation) -> DecompiledUnit:
    """Returns the draft, or a plainer source, once it has given the file's bytes. Raises CobkitError if none does."""
    module = draft.module
    all_assembly = {function.start: ASSEMBLY for function in module.functions}
    levels: dict[int, int] = {}
    attempts = 0
    while True:
        reason, positions = _check(draft)
        if not reason:
            return draft
        if levels == all_assembly:
            raise refusal("", f"cobkit could not prove its own source for this file: {reason}")
        attempts += 1
        blamed = {function.start for at in positions if (function := module.function_at(at))}
        if attempts == _ATTEMPTS or all(levels.get(start) == ASSEMBLY for start in blamed):
            levels = all_assembly
        else:
            levels |= {start: min(levels.get(start, STRUCTURED) + 1, ASSEMBLY) for start in blamed}
        draft = write_source(module, notation, levels)


def _check(draft: DecompiledUnit) -> tuple[str, list[int]]:
    """Returns why the text does not give the file, and the positions to blame. The reason is empty if it does."""
    cob = draft.module.cob
    try:
        code = translate(Source("<decompiled>", draft.text), Settings(), _WORKSPACE)
        copy = link(code, Scales(draft.linear_scale, draft.angular_scale, DEFAULT_DIALECT.rounding)).cob
    except CobkitError as error:
        errors = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == ERROR]
        return errors[0].message, [max(draft.positions[: found.span.line], default=-1) for found in errors]
    if copy == cob or copy.to_bytes() == cob.to_bytes():
        return "", []
    return "it compiles to other bytes", _changed_functions(draft.module, copy)


def _changed_functions(module: Module, copy: Cob) -> list[int]:
    """A function of another length moves all later jumps, so lengths are judged first."""
    if len(copy.scripts) != len(module.cob.scripts):
        return []
    words = copy.words
    starts = [copy.scripts[function.number].entry if function.scripts else 0 for function in module.functions]
    extents = list(zip(module.functions, starts, [*starts[1:], len(words)]))
    resized = [function.start for function, start, end in extents if end - start != function.end - function.start]
    return resized or [f.start for f, start, end in extents if words[start:end] != module.words[f.start : f.end]]
