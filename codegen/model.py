"""The spec as typed objects, which is all that templates see."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from cobkit.base.spec_types import Behaviour, Engine, Flag, Form, Opcode, Port
from cobkit.base.spec_types.callins import CallIn, LuaCallIn
from cobkit.base.spec_types.dialects import Dialect
from cobkit.base.spec_types.games import GameLayout
from cobkit.base.spec_types.roles import Role
from cobkit.base.spec_types.rules import Rule
from cobkit.base.spec_types.semantics import Semantics
from codegen.checks import dispatch_mask, find_mistakes, port_formulas
from codegen.forks import add_forks, family_of, inherit_engine, inherit_profile
from codegen.load import Entry, Files, SpecError, item_names, load_entries
from codegen.meanings import find_unhonoured
from codegen.spellings import Forms, Spelling, SpellingError

Fact = TypeVar("Fact", bound=NamedTuple)

_FILES = (
    *("sources", "opcodes", "ports", "flags", "callins", "lua_callins"),
    *("dialects", "scales", "rules", "roles", "sightings"),
)
_PROFILES = ("games", "semantics")
"""These have one entry for each engine."""


class Source(NamedTuple):
    """A repository that facts come from."""

    name: str
    repository: str
    doc: str


@dataclass
class Described(Generic[Fact]):
    """A fact as the toolchain sees it, with what only the generator and the reference need."""

    fact: Fact
    source: list[str]
    aliases: list[str]
    notes: dict[str, str]
    header: str
    stock: bool


@dataclass
class Encoded(Described[Opcode]):
    """An opcode, with what the decoder, the grammar and the arithmetic are generated from."""

    mask: int = 0
    is_variant: bool = False
    """Masking engines run another opcode for this word."""
    misnomers: dict[str, int] = field(default_factory=dict)
    spellings: list[Spelling] = field(default_factory=list)
    compute: dict[str, str] = field(default_factory=dict)
    """By engine, with the usual arithmetic under the empty name."""

    @property
    def divides(self) -> bool:
        """Whether its arithmetic has a division."""
        return any(word in text for text in self.compute.values() for word in ("quotient", "remainder", "/", "%"))


@dataclass
class Spec:
    """Everything that a template may read."""

    mask: int
    sources: list[Source]
    engines: list[Described[Engine]]
    opcodes: list[Encoded]
    ports: list[Described[Port]]
    flags: list[Described[Flag]]
    callins: list[Described[CallIn]]
    lua_callins: list[LuaCallIn]
    dialects: list[Dialect]
    scales: dict[str, tuple[float, ...]]
    layouts: list[GameLayout]
    semantics: list[Semantics]
    port_formulas: dict[str, dict[str, str]]
    lint_rules: list[Rule]
    roles: list[Role]
    forms: list[Form]
    rules: list[tuple[str, ...]]
    """The grammar symbols of each form."""


def load_spec(folder: Path) -> Spec:
    """Returns the whole spec. Raises SpecError for its mistakes."""
    files = _load_files(folder)
    mask = dispatch_mask(files)
    opcodes = [_opcode(entry, mask) for entry in files["opcodes"]]
    forms = Forms({opcode.fact.name: opcode.fact for opcode in opcodes})
    for opcode, entry in zip(opcodes, files["opcodes"], strict=True):
        for spelling in entry.get("bos", ()):
            options = spelling if isinstance(spelling, dict) else {"text": spelling}
            opcode.spellings.append(_spell(forms, entry, "bos", opcode.fact, **options))
    rules = [rule for entry in files["rules"] for rule in _lint_rules(entry, files["engines"])]
    return Spec(
        mask=mask,
        sources=[_fact(Source, entry) for entry in files["sources"]],
        engines=[
            Described(_fact(Engine, {"foreign_rules": {}, **entry}), *_extras(entry)) for entry in files["engines"]
        ],
        opcodes=opcodes,
        ports=[Described(_fact(Port, {"name": "", **entry}), *_extras(entry)) for entry in files["ports"]],
        flags=[Described(_fact(Flag, entry), *_extras(entry)) for entry in files["flags"]],
        callins=[Described(_fact(CallIn, entry), *_extras(entry)) for entry in files["callins"]],
        lua_callins=[_fact(LuaCallIn, entry) for entry in files["lua_callins"]],
        dialects=_dialects(files["dialects"], forms),
        scales={e["bracket"]: tuple(float(Fraction(scale)) for scale in e["usual"]) for e in files["scales"]},
        semantics=[_fact(Semantics, entry) for entry in files["semantics"]],
        port_formulas={entry["name"]: port_formulas(entry) for entry in files["ports"] if "formula" in entry},
        layouts=[_fact(GameLayout, entry) for entry in files["games"]],
        lint_rules=_with_sightings(rules, files["sightings"]),
        roles=[_fact(Role, entry) for entry in files["roles"]],
        forms=forms.forms,
        rules=forms.rules,
    )


def _load_files(folder: Path) -> Files:
    engines = load_entries(folder, "engines", inherit_engine)
    for index, engine in enumerate(engines):
        if "like" in engine and engine["like"] not in [earlier["name"] for earlier in engines[:index]]:
            raise SpecError(engine.mistake("like", "it must name an earlier engine"))
        engine["family"] = family_of(engine["name"], engines)
    files = {name: load_entries(folder, name) for name in _FILES}
    files |= {name: load_entries(folder, name, partial(inherit_profile, engines)) for name in _PROFILES}
    files["engines"] = engines
    mistakes = list(find_mistakes(files))
    add_forks(files)
    if mistakes := mistakes or list(find_unhonoured(files)):
        raise SpecError("\n".join(mistakes))
    return files


def _fact(kind: type[Fact], fields: dict[str, Any]) -> Fact:
    make: Any = kind
    fact: Fact = make(**{name: _frozen(value) for name, value in fields.items() if name in kind._fields})
    return fact


def _frozen(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(next(iter(item.items())) if isinstance(item, dict) else item for item in value)
    return value


def _extras(entry: Entry) -> tuple[list[str], list[str], dict[str, str], str, bool]:
    return (
        entry.get("source", []),
        entry.get("aliases", []),
        entry.get("notes", {}),
        entry.get("header", ""),
        entry.get("stock", False),
    )


def _opcode(entry: Entry, mask: int) -> Encoded:
    fields = {"inline": [], "pops": [], "pushes": False, **entry}
    usual = {"pops": 0 if "count" in fields["inline"] else len(item_names(entry, "pops")), "pushes": fields["pushes"]}
    details = {name: on if isinstance(on, dict) else {"status": on} for name, on in entry["engines"].items()}
    fields["engines"] = {name: _fact(Behaviour, usual | on) for name, on in details.items()}
    return Encoded(
        _fact(Opcode, fields),
        *_extras(entry),
        mask=entry.get("mask", mask),
        is_variant="overlaps" in entry and bool(entry["word"] & ~entry.get("mask", mask)),
        misnomers=entry.get("misnomers", {}),
        compute={name: on["compute"] for name, on in {"": entry, **details}.items() if "compute" in on},
    )


def _spell(forms: Forms, entry: Entry, where: str, opcode: Opcode, text: str, **options: bool) -> Spelling:
    try:
        return forms.add(opcode, text, **options)
    except SpellingError as error:
        raise SpecError(entry.mistake(where, str(error))) from None


def _dialects(entries: list[Entry], forms: Forms) -> list[Dialect]:
    complete: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if "like" in entry and entry["like"] not in complete:
            raise SpecError(entry.mistake("like", "it must name an earlier dialect"))
        fields = {"levels": {}, "respell": {}, **complete.get(entry.get("like", ""), {}), **entry}
        for scale in ("linear_scale", "angular_scale"):
            fields[scale] = float(Fraction(fields[scale]))
        if "respell" in entry:
            spellings = (
                _spell(forms, entry, "respell", forms.opcodes[name], text, from_stack=True, in_all_dialects=False)
                for text, name in entry["respell"].items()
            )
            fields["respell"] = {spelling.form: spelling.meaning for spelling in spellings}
        for where in ("levels", "lacks"):
            for token in set(entry.get(where, ())) - {form.keyword for form in forms.forms}:
                raise SpecError(entry.mistake(where, f"'{token}' is not an operator"))
        complete[entry["name"]] = fields
    return [_fact(Dialect, fields) for fields in complete.values()]


def _lint_rules(entry: Entry, engines: list[Entry]) -> list[Rule]:
    rule = _fact(Rule, entry)
    if "{engine}" not in rule.name:
        return [rule]
    families: dict[str, tuple[str, ...]] = {}
    for engine in engines:
        if engine["name"] in rule.engines or not rule.engines:
            families[engine["family"]] = (*families.get(engine["family"], ()), engine["name"])
    return [
        rule._replace(name=rule.name.format(engine=family), engines=names, sets=() if index else rule.sets)
        for index, (family, names) in enumerate(families.items())
    ]


def _with_sightings(rules: list[Rule], sightings: list[Entry]) -> list[Rule]:
    by_name = {rule.name: rule for rule in rules}
    for entry in sightings:
        if entry["rule"] not in by_name:
            raise SpecError(entry.mistake("rule", f"'{entry['rule']}' is not a rule"))
        if "seen" in entry:
            text = f"In Spring 106, with the faulty example, {entry['seen']}"
        else:
            text = f"This cannot be seen in Spring 106: {entry['unseen']}"
        by_name[entry["rule"]] = by_name[entry["rule"]]._replace(in_engine=text)
    return list(by_name.values())
