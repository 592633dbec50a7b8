"""This module runs the stages of the decompiler."""

# native: code

from __future__ import annotations

from cobkit.decompiler.literals import roundest_scales
from cobkit.decompiler.names import numbered_names
from cobkit.decompiler.source_writer import DecompiledUnit, Notation, write_source
from cobkit.ir.kinds import parameters_of, variable_kinds
from cobkit.ir.nodes import Module


def decompile(
    module: Module, verify: bool = True, linear_scale: float | None = None, angular_scale: float | None = None
) -> DecompiledUnit:
    """Returns source that compiles to the same bytes, at the given scales or else the roundest ones.

    With `verify`, that is proved by compiling it. Without, it is proved only if the file has unusual code.
    """
    parameters = parameters_of(module)
    linear, angular = roundest_scales(module)
    names = numbered_names(module, parameters)
    kinds = variable_kinds(module, parameters)
    notation = Notation(names, parameters, kinds, linear_scale or linear, angular_scale or angular)
    draft = write_source(module, notation, {})
    if draft.is_ordinary and not verify:
        return draft
    from cobkit.decompiler.proof import prove

    return prove(draft, notation)
