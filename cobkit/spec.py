"""The types of the facts in `spec/`. `cobkit.generated` holds their values.

The fields are explained beside their schemas, in `spec/schema/`.
"""

from __future__ import annotations

from cobkit.light_typing import NamedTuple

Items = tuple[tuple[str, str], ...]
"""Named values as (name, kind)."""

LEFT_OUT = -1
"""In place of a slot: the spelling leaves this stack item out, and 0 is pushed."""


class Behaviour(NamedTuple):
    """What an opcode does on one engine."""

    status: str
    pops: int
    pushes: bool
    note: str = ""
    by_zero: int | None = None
    most_arguments: int | None = None


class Opcode(NamedTuple):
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
    starts: str = ""
    waits: str = ""
    access: str = ""

    def __hash__(self) -> int:
        return self.word


class Meaning(NamedTuple):
    """How the slots of a spelling become the operands of one opcode."""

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


class Flag(NamedTuple):
    name: str
    kind: str
    value: int
    engines: tuple[str, ...]
    doc: str
    base: bool = False


class CallIn(NamedTuple):
    names: tuple[str, ...]
    engines: dict[str, str]
    doc: str
    weapons: int = 0
    role: str = ""
    parameters: Items = ()
    answer: str = ""
    presets: dict[str, int] | None = None
    replaces: str = ""

    def answer_index(self) -> int | None:
        return [name for name, _ in self.parameters].index(self.answer) if self.answer else None

    def preset(self, index: int, engine: str) -> int:
        """What a parameter of a query holds unless the engine has something to tell in it."""
        name, kind = self.parameters[index]
        return (self.presets or {}).get(engine, 0) if name == self.answer or kind == "piece" else 0

    def spellings(self) -> tuple[str, ...]:
        """Its script names, in the order of the weapons that they serve."""
        return tuple(self.names[0].format(n=n + 1) for n in range(self.weapons)) or self.names


class Engine(NamedTuple):
    name: str
    title: str
    mask: int
    duplicate_binds: str
    foreign_rules: dict[str, str]
    doc: str
    default_for_version: int = 0
    markers: tuple[str, ...] = ()
    stack_limit: int = 0
    threads: int = 0
    lua_prefix: str = ""

    def bound_scripts(self, names: tuple[str, ...]) -> dict[str, int]:
        """The number of the script that it finds under each name."""
        numbered = list(enumerate(names))
        return {name: n for n, name in (numbered if self.duplicate_binds == "last" else reversed(numbered))}


class Layout(NamedTuple):
    engine: str
    script_keys: tuple[str, ...]
    model_formats: tuple[str, ...]
    weapon_slots: int
    packs: tuple[str, ...]
    weapon_gaps: int = 0
    weapon_sections: bool = False
    hints: tuple[str, ...] = ()
    archives: tuple[str, ...] = ()
    hpi_version: int = 0
    newest_file_wins: bool = False
    runs_lua: bool = False
    lua_script_gadget: str = ""
    own_content: tuple[str, ...] = ()


class Semantics(NamedTuple):
    engine: str
    scheduler: str
    motion: str
    random: str
    tick_rate: int
    aim_answer: str
    clock_step: int = 0
    callin_mask: int = 0
    callin_locals: int = 0
    stale_locals: bool = False
    start_reverses: bool = False
    skips_empty_scripts: bool = False
    checks: tuple[str, ...] = ()
    show_in_fire_flashes: bool = False
    explosion_draws: int = 0
    logs_unknown_ports: bool = False
    flag_bits: int = -1
    xz_borrows: bool = False
    unit_zero_is_self: bool = False
    least_vertices: int = 0
    binds_by_index: bool = False
    signed_angles: bool = False
    reaim_ticks: int = 0
    top_speed: int = 0


class Dialect(NamedTuple):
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
    """By the number of the form."""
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


class Rule(NamedTuple):
    name: str
    severity: str
    summary: str
    why: str
    faulty: str
    corrected: str
    engines: tuple[str, ...] = ()
    """Empty for all."""
    sets: tuple[str, ...] = ()
    fix: str = ""
    file: str = "scripts/tank.bos"
    options: str = ""
    given: Items = ()
