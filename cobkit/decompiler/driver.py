"""This module runs the stages of the decompiler."""

# native: code

from __future__ import annotations

from cobkit.decompiler.literals import roundest_scales
from cobkit.decompiler.names import SIGNAL, numbered_names, with_better_names
from cobkit.decompiler.roles import role_names
from cobkit.decompiler.source_writer import DecompiledUnit, Notation, write_source
from cobkit.ir.kinds import Owned, parameters_of, variable_kinds
from cobkit.ir.nodes import Module


def decompile(
    module: Module,
    verify: bool = True,
    numbered: bool = False,
    given: dict[Owned, str] | None = None,
    linear_scale: float | None = None,
    angular_scale: float | None = None,
) -> DecompiledUnit:
    """Returns source that compiles to the same bytes, at the scales that are asked for or else the roundest ones.

    With `verify`, that is proved by compiling it. Without, it is proved only if the file has unusual code.
    Variables and signals get the `given` names, or else those of their roles. With `numbered`, they get none.
    """
    parameters = parameters_of(module)
    names = numbered_names(module, parameters)
    if not numbered:
        roles = role_names(module, parameters)
        # A signal with a name takes a line, and a line must have the same number with or without given names.
        chosen = {key: name for key, name in (given or {}).items() if key[0] != SIGNAL or key in roles}
        names = with_better_names(module, names, chosen, roles)
    linear, angular = roundest_scales(module)
    kinds = variable_kinds(module, parameters)
    notation = Notation(names, parameters, kinds, linear_scale or linear, angular_scale or angular, not numbered)
    draft = write_source(module, notation, {})
    if draft.is_ordinary and not verify:
        return draft
    from cobkit.decompiler.proof import prove

    return prove(draft, notation)
