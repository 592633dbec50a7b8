"""Compiles decompiled text back, and writes more plainly whichever scripts do not come out the same."""

from __future__ import annotations

from bisect import bisect_right

from cobkit.base.diagnostics import ERROR, CobkitError, refusal
from cobkit.base.settings import Settings
from cobkit.base.spec_types import Engine
from cobkit.bos.sources import Source
from cobkit.cob.container import Cob
from cobkit.compiler.unit import Compilation
from cobkit.decompiler.places import Places
from cobkit.decompiler.structure import ASSEMBLY, STRUCTURED
from cobkit.decompiler.unit import Decompilation
from cobkit.workspace import Workspace

_ATTEMPTS = 8


def proven_text(cob: Cob, engine: Engine) -> Decompilation:
    levels: dict[int, int] = {}
    reason = ""
    for attempt in range(_ATTEMPTS + 1):
        draft = Decompilation(cob, engine, levels)
        try:
            copy = Compilation(Source("<decompiled>", draft.text), Settings(), Workspace(), alone=True).cob
        except CobkitError as error:
            errors = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == ERROR]
            places = Places(draft, "")
            wrong, reason = [places.position_on(diagnostic.span.line) for diagnostic in errors], errors[0].message
        else:
            if copy == cob or copy.to_bytes() == cob.to_bytes():
                return draft
            wrong, reason = _wrong_positions(cob, copy, draft), "it compiles to other bytes"
        starts = [body.start for body in draft.bodies]
        blamed = {starts[bisect_right(starts, position) - 1] for position in wrong if position >= 0}
        if all(levels.get(start) == ASSEMBLY for start in blamed) or attempt == _ATTEMPTS - 1:
            if levels == dict.fromkeys(starts, ASSEMBLY):
                break
            levels = dict.fromkeys(starts, ASSEMBLY)
        else:
            levels |= {start: min(levels.get(start, STRUCTURED) + 1, ASSEMBLY) for start in blamed}
    raise refusal("", f"cobkit could not prove its own source for this file: {reason}")


def _wrong_positions(cob: Cob, copy: Cob, draft: Decompilation) -> list[int]:
    """A body of another length moves all later jumps, so lengths are judged first."""
    if len(copy.scripts) != len(cob.scripts):
        return []
    starts = [copy.scripts[body.scripts[-1]].entry if body.scripts else 0 for body in draft.bodies]
    extents = list(zip(draft.bodies, starts, [*starts[1:], len(copy.code) // 4]))
    resized = [body.start for body, start, end in extents if end - start != body.end - body.start]
    return resized or [
        b.start for b, start, end in extents if copy.code[4 * start : 4 * end] != cob.code[4 * b.start : 4 * b.end]
    ]
