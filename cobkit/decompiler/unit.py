"""Decompiles a whole file: its directives, declarations and scripts."""

# native: code

from __future__ import annotations

import re

from cobkit.base import limits
from cobkit.base.settings import DECOMPILED_MARK, format_scale
from cobkit.base.spec_types import Engine
from cobkit.bos.printer import lay_out
from cobkit.bos.syntax import Action, Assign, Clause, Declare, Header, Label, Verbatim, Word
from cobkit.cob.container import Cob
from cobkit.cob.directives import container_directives, data_directives, quote, text_order
from cobkit.compiler.control import FALLTHROUGH
from cobkit.decompiler import old_names as names
from cobkit.decompiler.old_kinds import MEASURES, PLAIN, usage_of
from cobkit.decompiler.old_listing import label_name, names_on, template_of
from cobkit.decompiler.old_phrases import Name, Style, axis_name, clause_writer
from cobkit.decompiler.old_scaled import roundest_scale
from cobkit.decompiler.old_structure import ASSEMBLY, CLOSE, OPEN, STRUCTURED, Structure, is_allocation, is_bare_return
from cobkit.generated.constants import CONSTANTS
from cobkit.ir.cfg import Body, bodies_of, labelled_positions
from cobkit.ir.lift import lift
from cobkit.ir.statements import Statement
from cobkit.ir.validate import refusals

_BLANK, _UNCHECKED, _FALLTHROUGH = Verbatim(""), Verbatim(".unchecked"), Word(FALLTHROUGH)
_IS_PLAIN_STRING = re.compile(rf"[ !#-~]{{0,{limits.REPEATED_NAME}}}").fullmatch
_LINE_WIDTH = 100
_LISTED_BY_NAME = ("piece", "script")


class Decompilation:
    """`levels` asks for a plainer way to write some bodies, by their starts. `scales` fixes some, by kind."""

    def __init__(
        self,
        cob: Cob,
        engine: Engine,
        levels: dict[int, int] | None = None,
        scales: dict[str, float | None] | None = None,
    ) -> None:
        self.cob = cob
        self._engine = engine
        self._functions = {function.start: function for function in lift(cob, engine).functions}
        self._levels = levels or {}
        self.bodies = bodies = bodies_of(cob, engine.name)
        self.pieces = tuple(names.identifiers(cob.piece_names, "piece"))
        self.scripts = names.identifiers(cob.script_names, "script")
        self._taken = {name.lower() for name in self.pieces}
        self.statics = [names.unused(names.numbered("static", n), self._taken) for n in range(cob.static_count)]
        self.locals: dict[int, list[str]] = {}
        """By the start of each body."""
        self.unstructured: tuple[str, ...] = ()
        self.clauses: list[Clause] = []
        self.positions: list[int] = []
        """Of the code behind each clause; -1 if there is none."""

        self._parameters = names.parameters_of(cob, bodies, engine.name)
        self._kinds = names.variable_kinds(bodies, self._parameters, engine.name, len(self.pieces))
        self.style = self._choose_style(scales or {})
        self._clause_of = clause_writer(self.style)
        self._names = self._file_names()
        self._known: dict[Statement, Clause | None] = {}
        self.headers: dict[int, int] = {}
        """The clause that heads each script."""
        self._can_label = labelled_positions(bodies)
        self._entered = {at for b in bodies for at in b.targets if not b.start <= at <= b.code_end} & self._can_label

        order = text_order(cob)
        for body in bodies:
            for script in body.scripts[:-1]:
                self._write_empty(script)
            self._write_body(body)
        for script in order[sum(len(body.scripts) for body in bodies) :]:
            self._write_empty(script)
        self.parts = lay_out(self.clauses)
        code = "".join(self.parts)
        self.head = "".join(lay_out(self._preamble(order, code)))[1:]
        self.text = self.head + code + "\n"

    def _choose_style(self, given: dict[str, float | None]) -> Style:
        engine = self._engine.name
        distinct = {statement for body in self.bodies for statement in body.distinct}
        measures = {measure for statement in distinct for measure in usage_of(statement).measures}
        scales = {
            kind: given.get(kind) or roundest_scale({abs(v) for k, v in measures if k == kind}, kind)
            for kind in MEASURES
        }
        hidden = {name for name in self.pieces if name in CONSTANTS}
        hidden |= {name for name in ("TRUE", "FALSE") if name.lower() in self._taken}
        return Style(engine, scales["distance"], scales["angle"], frozenset(hidden))

    def _file_names(self) -> dict[tuple[str, int], Name]:
        sounds = self.cob.sound_names
        first = {name.lower(): n for n, name in reversed(list(enumerate(sounds)))}
        return {
            **{("axis", n): axis_name(n) for n in range(3)},
            **{("piece", n): (name, PLAIN) for n, name in enumerate(self.pieces)},
            **{("script", n): (name, PLAIN) for n, name in enumerate(self.scripts)},
            **{("static", n): (x, self._kinds.get((-1, ("static", n)), PLAIN)) for n, x in enumerate(self.statics)},
            **{
                ("sound", n): (f'"{name}"' if _IS_PLAIN_STRING(name) and first[name.lower()] == n else str(n), PLAIN)
                for n, name in enumerate(sounds)
            },
        }

    def _preamble(self, order: list[int], code: str) -> list[Clause]:
        cob = self.cob
        lines = [f"{DECOMPILED_MARK}. It compiles back to the same bytes.", "", f".version {cob.version}"]
        lines.append(f".engine {self._engine.name}")
        lines += [f".linear_scale {format_scale(self.style.distance)}"] * ("[" in code)
        lines += [f".angular_scale {format_scale(self.style.angle)}"] * ("<" in code)
        lines += container_directives(cob, order)
        for kind, chosen, stored in (
            ("piece", self.pieces, cob.piece_names),
            ("script", self.scripts, cob.script_names),
        ):
            lines += [f".{kind}_name {name} {quote(text)}" for name, text in zip(chosen, stored) if name != text]
        clauses: list[Clause] = [Verbatim(line) for line in lines]
        for keyword, declared in (("piece", list(self.pieces)), ("static-var", self.statics)):
            lines_needed = sum([len(name) + 2 for name in declared]) // _LINE_WIDTH + 1
            each = len(declared) // lines_needed + 1
            clauses += [_BLANK] * bool(declared)
            clauses += [Declare(keyword, declared[at : at + each]) for at in range(0, len(declared), each)]
        return clauses

    def _add(self, position: int, *clauses: Clause) -> None:
        self.clauses += clauses
        self.positions += [position] * len(clauses)

    def _write_empty(self, script: int) -> None:
        self.headers[script] = len(self.clauses) + 1
        self._add(-1, _BLANK, Header(self.scripts[script], []), OPEN, _FALLTHROUGH, CLOSE)

    def _write_body(self, body: Body) -> None:
        level = self._levels.get(body.start, STRUCTURED)
        labels = {at for at in self._entered if at in body.index_at} if self._entered else set()
        if body.code_end in self._entered and (body.code_end < body.end or body is self.bodies[-1]):
            labels.add(body.code_end)
        while True:
            own, is_unchecked = self._own_clauses(body, labels, level)
            structure = Structure(body, own, self._listed, labels, self._can_label, level)
            count = self._parameter_count(body, own, labels)
            structure.write(count)
            inside = {at for at in structure.gotos if body.start <= at <= body.code_end}
            if inside <= labels:
                break
            labels |= inside

        self._add(
            -1, _BLANK, *[_UNCHECKED] * (is_unchecked or bool(refusals(self._functions[body.start], self._engine)))
        )
        if body.scripts:
            self.headers[body.scripts[-1]] = len(self.clauses)
            self._add(body.start, Header(self.scripts[body.scripts[-1]], self.locals[body.start][:count]), OPEN)
        self.clauses += structure.clauses
        self.positions += structure.positions
        if body.scripts:
            self._add(-1, *[_FALLTHROUGH] * self._runs_on(body, structure), CLOSE)
        if structure.is_rough:
            self.unstructured += (
                self.scripts[body.scripts[-1]] if body.scripts else "the code before the first script",
            )
        if body.code_end < body.end:
            self._add(-1, _BLANK, *map(Verbatim, data_directives(self.cob, body.code_end, body.end)))
            if body is self.bodies[-1] and body.end in self._entered:
                self._add(-1, Label(label_name(body.end)))

    def _own_clauses(self, body: Body, labels: set[int], level: int) -> tuple[list[Clause | None], bool]:
        """The clause of each statement by itself, and whether one uses a name that is not declared."""
        slots = self.locals[body.start] = []
        if level == ASSEMBLY:
            return [None] * len(body.statements), False
        declared: dict[int, Clause] = {}
        for index in [i for i, s in enumerate(body.statements) if s.shape.allocates] if body.scripts else []:
            if is_allocation(body.statements[index]):
                is_return = is_bare_return(body, index, labels)
                slots += [] if is_return else [self._local_name(body, len(slots))]
                declared[index] = Declare("var", slots[-1:])
        table, known = self._names, self._known
        for slot, name in enumerate(slots):
            table["local", slot] = name, self._kinds.get((body.start, ("local", slot)), PLAIN)
        is_unchecked = not body.references <= table.keys()
        for statement in body.distinct:
            if statement.shape.has_variables or statement not in known:
                found = list(map(table.get, statement.references))
                if is_unchecked:
                    found = [name or _undeclared(*reference) for name, reference in zip(found, statement.references)]
                holds_piece = statement.shape.has_variables and any([name and name[1] == "piece" for name in found])
                pieces = self.pieces if holds_piece or usage_of(statement).names_pieces else ()
                known[statement] = self._clause_of((statement.unplaced or statement, pieces, *found))
        for slot in range(len(slots)):
            del table["local", slot]
        own = list(map(known.__getitem__, body.statements))
        for index, clause in declared.items():
            own[index] = clause
        if not body.scripts:
            own = [clause if isinstance(clause, Action | Assign) else None for clause in own]
        elif declared:
            self._list_early_uses(body, own, list(declared))
        return own, is_unchecked

    def _list_early_uses(self, body: Body, own: list[Clause | None], declarations: list[int]) -> None:
        """A variable has no name until its `var`."""
        for index in range(len(declarations), declarations[-1]) if declarations[0] == 0 else range(declarations[-1]):
            for kind, slot in body.statements[index].references:
                if kind == "local" and 0 <= slot < len(declarations) and declarations[slot] > index:
                    own[index] = None

    def _local_name(self, body: Body, slot: int) -> str:
        parameters = self._parameters[body.start]
        is_parameter = slot < len(parameters) and body.statements[slot].shape.allocates
        return names.unused((is_parameter and parameters[slot][0]) or names.numbered("local", slot), self._taken)

    def _parameter_count(self, body: Body, own: list[Clause | None], labels: set[int]) -> int:
        most = min(len(self._parameters[body.start]), len(self.locals[body.start]))
        return next(
            (
                index
                for index in range(most)
                if not isinstance(own[index], Declare)
                or body.positions[index] in labels
                or is_bare_return(body, index, labels)
            ),
            most,
        )

    def _listed(self, statement: Statement) -> list[Clause]:
        operands = names_on(self._engine.name)
        for kind, number in statement.references:
            if kind in _LISTED_BY_NAME and (name := self._names.get((kind, number))):
                operands[f"{kind} {number}"] = name[0]
        if statement.target is not None and statement.target in self._can_label:
            operands[f"label {statement.target}"] = label_name(statement.target)
        return [Verbatim(line.strip()) for line in (template_of(statement) % operands).split("\n")]

    def _runs_on(self, body: Body, structure: Structure) -> bool:
        """The compiler would add a return that the file does not have."""
        if not body.statements or body.statements[-1].flow != "return" or not body.statements[-1].shape.is_tree:
            return True
        if structure.is_rough or any([isinstance(clause, Label) for clause in structure.clauses[-1:]]):
            return (
                body.code_end in body.targets
                or not isinstance(structure.clauses[-1], Action | Word)
                or structure.clauses[-1] is CLOSE
            )
        if body.code_end not in body.targets:
            return False
        return bool(self._entered) or any(body.code_end in body.exits(index) for index in body.stack_depths()[0])


def _undeclared(kind: str, number: int) -> Name:
    if kind == "axis" or not 0 <= number < 10**9:
        return None
    return str(number) if kind == "sound" else names.numbered(kind, number), PLAIN
