"""This module offers the names of `typing` and `mypy_extensions` that every command needs.

Importing `typing`, and its checks of each field of each named tuple, would take a sixth of a small job.
Type checkers see the real names.
"""

from collections import namedtuple

__all__ = ["TYPE_CHECKING", "Any", "Final", "Literal", "NamedTuple", "NoReturn", "TypeVar", "final", "i64"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Final, Literal, NamedTuple, NoReturn, TypeVar, final

    from mypy_extensions import i64
else:
    Any = Final = Literal = NoReturn = object
    i64 = int

    def final(cls):
        return cls

    def TypeVar(name):
        return object

    class _Fields(type):
        """Makes a `namedtuple` of each subclass. Its module must have `from __future__ import annotations`."""

        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            record = namedtuple(name, fields, defaults=[body.pop(field) for field in fields if field in body])
            for key, value in body.items():
                setattr(record, key, value)
            return record

    class NamedTuple(metaclass=_Fields):
        pass
