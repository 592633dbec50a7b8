"""The record of one reading of a file. It stands alone because a compiled named tuple would slow the start."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple
from cobkit.bos.sources import Source


class Inclusion(NamedTuple):
    """This is one reading of a file. A place is a number: the `first` of an inclusion plus a line of its file."""

    first: int
    source: Source
    included_at: int
