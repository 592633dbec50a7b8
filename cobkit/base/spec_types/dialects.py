"""This module has the types of the facts in `spec/dialects.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Meaning


class Dialect(NamedTuple):
    """A dialect is how one compiler turns BOS into code. `spec/schema/dialects.yaml` explains the fields."""

    name: str
    title: str
    linear_scale: float
    angular_scale: float
    rounding: str
    fractions: str
    octal: bool
    bare_return: dict[int, str]
    final_return: dict[int, str]
    adds_return: str
    levels: dict[str, int]
    respell: dict[int, Meaning]
    """Its keys are the numbers of forms."""
    doc: str
    first_line: str = ""
    substitutes: bool = False
    groups_like: str = ""
    own_headers_first: bool = False
    lacks: tuple[str, ...] = ()
    folds: str = ""
    decompiled: bool = False
    faults: tuple[str, ...] = ()
    compare_with: tuple[str, ...] = ()
    caution: str = ""
    is_current: bool = False
