"""This package has the types of the facts in `spec/`. `cobkit.generated` holds their values.

The fields are explained beside their schemas, in `spec/schema/`.
"""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple

Items = tuple[tuple[str, str], ...]
"""Named values as (name, kind)."""

LEFT_OUT = -1
"""In place of a slot: the spelling leaves this stack item out, and 0 is pushed."""


class Behaviour(NamedTuple):
    """This says what an opcode does on one engine."""

    status: str
    pops: int
    pushes: bool
    note: str = ""
    by_zero: int | None = None
    most_arguments: int | None = None


class Opcode(NamedTuple):
    """One instruction: its encoding, its operands, its meaning, and the engines that have it."""

    name: str
    word: int
    inline: tuple[str, ...]
    pops: Items
    pushes: bool
    engines: dict[str, Behaviour]
    doc: str
    precedence: int = 0
    associative: bool = False
    signed: str = ""
    substitute: str = ""
    flow: str = ""
    jumps_if: str = ""
    starts: str = ""
    places: str = ""
    stops: str = ""
    waits: str = ""
    access: str = ""
    does: str = ""
    lua: str = ""
    since: dict[str, str] | None = None

    def __hash__(self) -> int:
        return self.word


class Meaning(NamedTuple):
    """This says how the slots of a spelling become the operands of one opcode."""

    opcode: str
    stack: tuple[tuple[int, str], ...]
    """What to push, in order, as (slot, kind)."""
    inline: tuple[int, ...]
    """The slot behind each inline word."""
    unread: tuple[int, ...] = ()
    """Slots that the opcode has no use for."""


class Form(NamedTuple):
    """One way to write something in BOS; several opcodes may share it."""

    number: int
    role: str
    """statement, value, prefix or infix."""
    keyword: str
    template: str
    """For `str.format`, with a field for each slot."""
    slots: tuple[str, ...]
    """The grammar symbol of each slot."""
    meanings: tuple[Meaning, ...]


class Port(NamedTuple):
    """A value of the unit or its world that `get` and `set` reach."""

    number: int
    name: str
    engines: dict[str, str]
    doc: str
    arguments: Items = ()
    value: str = "number"
    stock: bool = False
    initial: int = 0
    is_flag: bool = False
    switches: tuple[str, ...] = ()
    per_thread: bool = False
    forgets: tuple[str, ...] = ()
    is_guarded: bool = False
    turns_unit: bool = False
    lua: str = ""
    is_unnamed_in_lua: bool = False
    since: dict[str, str] | None = None


class Flag(NamedTuple):
    """A named constant, such as a bit of `explode`."""

    name: str
    kind: str
    value: int
    engines: tuple[str, ...]
    doc: str
    base: bool = False
    lua: tuple[str, ...] = ()


class Engine(NamedTuple):
    """A program that runs scripts."""

    name: str
    family: str
    """Its own name, or for a fork that of the first engine that it descends from. Rule ids start with it."""
    title: str
    mask: int
    duplicate_binds: str
    foreign_rules: dict[str, str]
    doc: str
    like: str = ""
    release: str = ""
    default_for_version: int = 0
    markers: tuple[str, ...] = ()
    stack_limit: int = 0
    threads: int = 0
    lua_prefix: str = ""

    def bound_scripts(self, names: tuple[str, ...]) -> dict[str, int]:
        """Returns the number of the script that it finds under each name."""
        numbered = list(enumerate(names))
        return {name: n for n, name in (numbered if self.duplicate_binds == "last" else reversed(numbered))}
