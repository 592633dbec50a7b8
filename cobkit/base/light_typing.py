"""This module offers the names of `typing` and `mypy_extensions` that every command needs.

Importing `typing`, and its checks of each field of each named tuple, would take a sixth of a small job.
Type checkers see the real names.
"""

from collections import namedtuple
from functools import cache
from types import FunctionType

__all__ = [
    "TYPE_CHECKING",
    "Any",
    "Final",
    "Literal",
    "NamedTuple",
    "NoReturn",
    "TypeVar",
    "final",
    "i64",
    "mypyc_attr",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Final, Literal, NamedTuple, NoReturn, TypeVar, final

    from mypy_extensions import i64, mypyc_attr
else:
    Any = Final = Literal = NoReturn = object
    i64 = int

    def final(cls):
        return cls

    def mypyc_attr(**_):
        return final

    def TypeVar(name):
        return object

    @cache
    def _template(size):
        """`namedtuple` compiles code for each class, so classes of one size share one. Its fields are _0, _1, ..."""
        return namedtuple("Record", ["_"] * size, rename=True)

    def _replace(self, /, **changes):
        record = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise ValueError(f"{type(self).__name__} has no field {', '.join(changes)}")
        return record

    def _reduce(self):
        """The usual way to pickle takes twice as long, and a worker may send back thousands of findings."""
        return type(self), tuple(self)

    def _repr(self):
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in zip(self._fields, self))})"

    class _Fields(type):
        """Makes a named tuple of each subclass. Its module must have `from __future__ import annotations`."""

        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = tuple(body["__annotations__"])
            defaults = {field: body.pop(field) for field in fields if field in body}
            template = _template(len(fields))
            code = template.__new__.__code__.replace(co_varnames=("_cls", *fields))
            constructor = FunctionType(code, template.__new__.__globals__, None, tuple(defaults.values()))
            constructor.__qualname__ = name
            members = {field: getattr(template, position) for field, position in zip(fields, template._fields)}
            members.update(__slots__=(), __new__=constructor, __repr__=_repr, __replace__=_replace, _replace=_replace)
            members.update(__reduce__=_reduce, __match_args__=fields, _fields=fields, _field_defaults=defaults)
            return type(name, (template,), members | body)

    class NamedTuple(metaclass=_Fields):
        pass
