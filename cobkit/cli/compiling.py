"""This module compiles one file for `compile`, and guards the binary that the result would replace."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from zlib import crc32

from cobkit.base.diagnostics import ERROR, INFO, SILENCER, CobkitError, Diagnostic, Note, Span, raise_errors
from cobkit.base.settings import Settings
from cobkit.base.text import decode_text
from cobkit.bos.sources import Source
from cobkit.cli import workers
from cobkit.cli.conversion import Input, Product
from cobkit.compiler.constants import ANGULAR, LINEAR
from cobkit.compiler.object_code import CompiledUnit
from cobkit.compiler.scales.evidence import telling_positions
from cobkit.compiler.scales.records import BuildRecord, ExistingBinary, new_record, read_existing, records_around
from cobkit.compiler.unit import DraftUnit, draft_unit, link_decided
from cobkit.fs.paths import same_path
from cobkit.workspace import Workspace


def compile_input(chosen: Settings, force: bool, item: Input) -> Product:
    """Compiles a source. It raises CobkitError if that fails, or if the file at the target must not be replaced."""
    workspace = workers.workspace()
    draft = draft_unit(Source(item.path, decode_text(item.read(), item.path)), chosen, workspace, item.target)
    unit = link_decided(draft.code, draft.decision)
    data = unit.cob.to_bytes()
    product = Product(data, unit.diagnostics, tuple(unit.code.dependencies[1:]))
    target = item.target or _redirected_to(draft.binary)
    is_own_binary = bool(target and draft.binary.path and same_path(target, draft.binary.path))
    may_replace = force or item.is_named
    old = draft.binary if is_own_binary else read_existing(target if may_replace else None, workspace)
    is_replaced = bool(old.data and old.data != data and may_replace)
    if is_replaced:
        product = _reviewed(product, unit, draft, old, chosen, force, item)
    is_worth_recording = is_replaced or (is_own_binary and _has_open_scale(unit, workspace))
    # A device, such as /dev/null, keeps nothing that a record could describe.
    if target and is_worth_recording and (old.data is not None or not os.path.exists(target)):
        product = product._replace(records=_records(unit, target, data, workspace))
    return product._replace(warnings=raise_errors(_graded(product.warnings, unit, workspace), chosen.strict))


def _reviewed(
    product: Product,
    unit: CompiledUnit,
    draft: DraftUnit,
    old: ExistingBinary,
    chosen: Settings,
    force: bool,
    item: Input,
) -> Product:
    from cobkit.project.build.causes import MEANING_ADVICE
    from cobkit.project.replacement import is_overruled, replacement_warnings, review

    assert old.path
    workspace = workers.workspace()
    found = review(unit, draft.decision, old, workspace)
    if found.hold and not is_overruled(found.hold, chosen, force, not item.was_found):
        notes = (Note(Span(), MEANING_ADVICE),) if found.hold.places else ()
        held = Diagnostic(ERROR, "", f"held back: {found.hold.reason}", Span(old.path), notes)
        raise CobkitError(*found.hold.places, held)
    record = records_around(old.path, workspace).find(unit.code, old)
    warnings = tuple(replacement_warnings(product.warnings, found, chosen))
    return product._replace(warnings=warnings, mended=found.mended, needs_backup=not (record and record.is_own))


def _records(unit: CompiledUnit, target: str, data: bytes, workspace: Workspace) -> tuple[tuple[str, BuildRecord], ...]:
    """Returns the record of a result. It never hides from `build` that another source has given a unit's binary."""
    last = records_around(target, workspace).at(target)
    record = new_record(unit.code, unit.scales, target, f"{crc32(data):08x}", workspace)
    is_explained = bool(last and last.is_explained)
    if last and is_explained and last.source != record.source:
        return ()
    return ((target, record._replace(is_own=True, is_explained=is_explained)),)


def _has_open_scale(unit: CompiledUnit, workspace: Workspace) -> bool:
    """Tells whether the next compile might have to infer a scale, or might doubt the one in cobkit.toml."""
    code = unit.code
    if workspace.config_path(os.path.dirname(code.path)):
        return True
    if not code.stated.linear_scale and telling_positions(code, LINEAR):
        return True
    is_default = unit.scales.angular == code.dialect.angular_scale
    return not is_default and not code.stated.angular_scale and bool(telling_positions(code, ANGULAR))


def _redirected_to(binary: ExistingBinary) -> str | None:
    """Returns the unit's binary if standard output goes there. The shell has then emptied it already."""
    with suppress(OSError, ValueError):
        if binary.path and binary.data == b"" and os.path.samestat(os.fstat(sys.stdout.fileno()), os.stat(binary.path)):
            return binary.path
    return None


def _graded(found: tuple[Diagnostic, ...], unit: CompiledUnit, workspace: Workspace) -> list[Diagnostic]:
    """Applies the silencing comments and the `[rules]` table. The code for that is loaded only if there are any."""
    path = unit.code.path
    config = workspace.config(os.path.dirname(path))
    texts = unit.source_map.texts() if found else {}
    if not found or not ((config and config.rules) or any(SILENCER in text for text in texts.values())):
        return list(found)
    from cobkit.lint.suppression import unsuppressed

    return [diagnostic for diagnostic in unsuppressed(found, path, workspace, texts) if diagnostic.severity != INFO]
