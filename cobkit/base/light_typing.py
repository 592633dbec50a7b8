"""This module offers the names of `typing` that every command needs.

Importing `typing`, and its checks of each field of each named tuple, would take a sixth of a small job.
Type checkers see the real names.
"""

from collections import namedtuple
from functools import cache
from types import FunctionType

__all__ = ["TYPE_CHECKING", "Any", "Final", "Literal", "NamedTuple", "NoReturn", "TypeVar"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Final, Literal, NamedTuple, NoReturn, TypeVar
else:
    Any = Final = Literal = NoReturn = object

    def TypeVar(name):
        return object

    @cache
    def _template(size):
        return namedtuple("Record", [f"_{number}" for number in range(size)], rename=True)

    class _Record(tuple):
        """This has the methods of a named tuple, which `namedtuple` would make again for each class."""

        __slots__ = ()

        def _replace(self, /, **changes):
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"Got unexpected field names: {list(changes)}")
            return changed

        __replace__ = _replace

        @classmethod
        def _make(cls, values):
            return cls(*values)

        def _asdict(self):
            return dict(zip(self._fields, self))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = ", ".join([f"{field}={value!r}" for field, value in zip(self._fields, self)])
            return f"{type(self).__name__}({fields})"

    class _Fields(type):
        """Makes a named tuple of each subclass. Its module must have `from __future__ import annotations`."""

        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = tuple(body["__annotations__"])
            defaults = {field: body.pop(field) for field in fields if field in body}
            # `namedtuple` compiles a constructor each time, so all classes of one size borrow from one template.
            template = _template(len(fields))
            code = template.__new__.__code__.replace(co_varnames=("_cls", *fields), co_qualname=f"{name}.__new__")
            members = {field: getattr(template, borrowed) for field, borrowed in zip(fields, template._fields)}
            members["__new__"] = FunctionType(code, template.__new__.__globals__, "__new__", tuple(defaults.values()))
            members.update(__slots__=(), __match_args__=fields, _fields=fields, _field_defaults=defaults)
            return type(name, (_Record,), members | body)

    class NamedTuple(metaclass=_Fields):
        pass
