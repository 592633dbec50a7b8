"""This module offers to write the call-ins that an open script lacks."""

from __future__ import annotations

from cobkit.base.diagnostics import CobkitError, Fix, TextEdit
from cobkit.base.text import unify_line_ends
from cobkit.compiler.unit import link_decided
from cobkit.fs.paths import stem_of
from cobkit.game.catalog import game_around
from cobkit.loader import from_compiled
from cobkit.lsp.buffers import Buffer
from cobkit.lsp.outline import outline
from cobkit.lsp.unit_view import UnitView
from cobkit.scaffold.additions import missing_callins

_END_OF_FILE = "\x1a"


def callin_offers(view: UnitView, buffer: Buffer, line: int) -> list[Fix]:
    """Returns an edit for each missing call-in, if the line, counted from 1, is in no script's body."""
    if view.path != buffer.path or view.code is None or view.code.errors or view.scales is None:
        return []
    if any(entry.span.line < line <= entry.end.line for entry in outline(view, buffer.path)):
        return []
    game = game_around(view.path, view.workspace)
    units = game.units_of(view.path) if game else []
    unit = min(units, key=lambda user: user.name != stem_of(view.path), default=None)
    model = game.model_of(unit) if game and unit else None
    if unit is None or model is None:
        return []
    macros = [definition.name for definition in view.text.definitions]
    try:
        additions = missing_callins(
            from_compiled(link_decided(view.code, view.scales)), buffer.text, macros, unit, model
        )
    except CobkitError:
        return []
    # Added at the end, new pieces and variables change the number of no other.
    lines = unify_line_ends(buffer.text).partition(_END_OF_FILE)[0].split("\n")
    end = len(lines), len(lines[-1]) + 1
    gap = "\n\n" if lines[-1] else "\n"
    return [
        Fix(f"Add {name}, from the model", (TextEdit(buffer.path, *end, *end, gap + text),), is_safe=False)
        for name, text in additions
    ]
