"""This module runs the compiler's stages on one unit: it translates, decides the scales, and links."""

from __future__ import annotations

from cobkit.base.file_kinds import refuse_other_kind
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.base.text import decode_text
from cobkit.bos.sources import Source, read_source
from cobkit.compiler.linker import link
from cobkit.compiler.object_code import CompiledUnit, ObjectCode, in_reading_order
from cobkit.compiler.scales.decision import ScaleDecision, decide_scales, stated_scales
from cobkit.compiler.scales.records import ExistingBinary, read_existing
from cobkit.compiler.translation import translate
from cobkit.workspace import Workspace


class DraftUnit(NamedTuple):
    """A draft is a translated source with its scales decided. It may have errors, and is not yet linked."""

    code: ObjectCode
    decision: ScaleDecision
    binary: ExistingBinary


def draft_unit(source: Source, chosen: Settings, workspace: Workspace, output: str | None = None) -> DraftUnit:
    """Translates a source as a unit of its game. It raises CobkitError only past a limit, or for cobkit.toml.

    `chosen` has the flags alone. The file at `output` counts as the unit's binary if none lies near the source.
    """
    binary = read_existing(workspace.binary_of(source.path), workspace)
    if output and not binary.cob:
        written = read_existing(output, workspace)
        if written.cob or binary.path is None:
            binary = written
    settings = workspace.settings_for(source.path, chosen, source.text)
    code = translate(source, settings, workspace, binary.version)
    return DraftUnit(code, decide_scales(code, chosen, settings, binary, workspace), binary)


def link_decided(code: ObjectCode, decision: ScaleDecision, strict: bool = False) -> CompiledUnit:
    """Links code at the decided scales. It raises CobkitError if the source is wrong or a scale was refused."""
    if decision.diagnostics and not code.errors:
        code = code._replace(diagnostics=in_reading_order([*code.diagnostics, *decision.diagnostics]))
    return link(code, decision.scales, strict)


def compile_file(path: str, chosen: Settings, workspace: Workspace, data: bytes | None = None) -> CompiledUnit:
    """Compiles a source as a unit of its game. `data` stands in for the file."""
    refuse_other_kind(path)
    source = read_source(path, workspace) if data is None else Source(path, decode_text(data, path))
    draft = draft_unit(source, chosen, workspace)
    return link_decided(draft.code, draft.decision, chosen.strict)


def compile_alone(source: Source, settings: Settings, workspace: Workspace) -> CompiledUnit:
    """Compiles a source from the settings alone, with no look at cobkit.toml or at any binary."""
    code = translate(source, settings, workspace)
    return link(code, stated_scales(code, settings), settings.strict)
