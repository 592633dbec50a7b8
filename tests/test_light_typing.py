"""The light named tuple behaves as that of the standard library does."""

from __future__ import annotations

import copy
import inspect
import pickle
from collections import namedtuple

import pytest

from cobkit.base.light_typing import NamedTuple


class Point(NamedTuple):
    x: int
    index: int = 2


class Size(NamedTuple):
    width: int
    height: int


@pytest.mark.parametrize(
    "look",
    [
        lambda kind: (kind(1), kind(index=3, x=4), kind._make([5, 6]), kind(1).x, kind(1).index, hash(kind(1))),
        lambda kind: (repr(kind("a")), kind(1)._asdict(), kind(1)._replace(index=7), copy.deepcopy(kind([1]))),
        lambda kind: (kind._fields, kind._field_defaults, kind.__match_args__, inspect.signature(kind)),
        lambda kind: hasattr(kind(1), "__dict__"),
    ],
)
def test_it_gives_what_a_named_tuple_gives(look):
    assert look(Point) == look(namedtuple("Point", "x index", defaults=[2]))


def test_classes_of_one_size_stay_apart():
    size = pickle.loads(pickle.dumps(Size(height=2, width=1)))
    assert (type(size), size.width, hasattr(size, "x"), isinstance(size, Point)) == (Size, 1, False, False)
    with pytest.raises(TypeError, match=r"Size.__new__\(\) missing .* 'height'"):
        Size(1)
    with pytest.raises(ValueError, match="'x'"):
        size._replace(x=1)
