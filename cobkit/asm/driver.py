"""This module runs the stages of the disassembler. It loads the IR only for a file that needs it."""

from __future__ import annotations

from cobkit.asm.disassembler import write_listing, write_script
from cobkit.asm.outline import Outline, Section, quick_outline
from cobkit.base.diagnostics import did_you_mean, refusal
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.cob.container import Cob
from cobkit.cob.decoder import decoder_for
from cobkit.generated.profiles import ENGINES

if TYPE_CHECKING:
    from cobkit.ir.nodes import Module


def disassemble(cob: Cob, engine: str | None, arrows: bool = False, script: str | None = None) -> str:
    """Returns the listing of a whole file, or of one script. With `arrows`, it also shows jumps, offsets and words."""
    outline = quick_outline(cob, decoder_for(ENGINES[engine])) if engine and engine in ENGINES else None
    if outline is None:
        from cobkit.ir.detect_engine import lift_detected

        outline = outline_of(lift_detected(cob, engine))
    if script is None:
        return write_listing(cob, outline, arrows)
    names = cob.script_names
    if script not in names:
        raise refusal("", f"there is no script '{script}'{did_you_mean(script, names)}")
    return write_script(cob, outline, names.index(script), arrows)


def outline_of(module: Module) -> Outline:
    """Returns the outline of any file."""
    from cobkit.ir.validate import refusals

    sections = []
    for function in module.functions:
        section = Section(function.scripts, function.start, function.code_end, function.end, function.traits)
        section.is_unchecked = bool(refusals(function, module.engine))
        sections.append(section)
    return Outline(module.decoder, module.code, sections, module.labels)
