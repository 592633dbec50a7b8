"""This module runs the stages of the decompiler."""

# native: code

from __future__ import annotations

from cobkit.decompiler.literals import roundest_scales
from cobkit.decompiler.names import SIGNAL, numbered_names, with_better_names
from cobkit.decompiler.roles import role_names
from cobkit.decompiler.source_writer import DecompiledUnit, Notation, write_source
from cobkit.ir.kinds import Owned, parameters_of, variable_kinds
from cobkit.ir.nodes import Module
from cobkit.workspace import Workspace


def decompile(
    module: Module,
    verify: bool = True,
    numbered: bool = False,
    path: str = "",
    workspace: Workspace | None = None,
    linear_scale: float | None = None,
    angular_scale: float | None = None,
) -> DecompiledUnit:
    """Returns source that compiles to the same bytes, at the scales that are asked for or else the roundest ones.

    With `verify`, that is proved by compiling it. Without, it is proved only if the file has unusual code.
    Variables and signals are named by their roles, unless they are to stay `numbered`. With `verify` and the `path`
    of the file, the names in the sources around it come first.
    """
    notation = choose_notation(module, numbered, path if verify else "", workspace)
    notation.linear = linear_scale or notation.linear
    notation.angular = angular_scale or notation.angular
    draft = write_source(module, notation, {})
    if draft.is_ordinary and not verify:
        return draft
    from cobkit.decompiler.proof import prove

    return prove(draft, notation)


def choose_notation(
    module: Module, numbered: bool = False, path: str = "", workspace: Workspace | None = None
) -> Notation:
    """Decides the names, the kinds and the scales of a file's text. With a `path`, it reads the sources around it."""
    parameters = parameters_of(module)
    names = numbered_names(module, parameters)
    if not numbered:
        roles = role_names(module, parameters)
        given = _given_names(module, roles, path, workspace or Workspace()) if path else {}
        names = with_better_names(module, names, given, roles)
    linear, angular = roundest_scales(module)
    return Notation(names, parameters, variable_kinds(module, parameters), linear, angular, not numbered)


def _given_names(module: Module, roles: dict[Owned, str], path: str, workspace: Workspace) -> dict[Owned, str]:
    from cobkit.decompiler.authors import author_names

    # A named signal takes a line. Reports give lines of the text with roles alone, so the same signals need names.
    given = author_names(module, path, workspace)
    signals = {subject: given.get(subject, name) for subject, name in roles.items() if subject[0] == SIGNAL}
    are_distinct = len({name.lower() for name in signals.values()}) == len(signals)
    variables = {subject: name for subject, name in given.items() if subject[0] != SIGNAL}
    return variables | signals if are_distinct else variables
