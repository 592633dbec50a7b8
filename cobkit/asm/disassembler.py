"""From a file to a listing that assembles to the same bytes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cobkit import limits
from cobkit.asm.lines import NAME_PATTERN
from cobkit.cob.checks import refusals
from cobkit.cob.constants import named_port
from cobkit.cob.container import Cob
from cobkit.cob.directives import container_directives, data_directives, quote, text_order
from cobkit.cob.flow import Body, bodies_of, labelled_positions
from cobkit.cob.instructions import AXES, mnemonic
from cobkit.cob.statements import Statement
from cobkit.generated.decoder import decode
from cobkit.generated.opcodes import PUSH_CONST
from cobkit.memo import remembered
from cobkit.settings import default_engine
from cobkit.spec import Engine

_IS_NAME = re.compile(NAME_PATTERN).fullmatch
_INDENT = "    "
_NAMED_KINDS = ("piece", "script", "sound", "label")

Names = dict[tuple[str, int], str]
"""What to write for an operand, by kind and number."""


def label_name(position: int) -> str:
    return f"L{position:04X}"


_Template = tuple[str, list[tuple[str, int]]]
"""Text, with a field for each operand whose name depends on the file."""

_PUSH = f"{_INDENT}{PUSH_CONST.name:15} "


@remembered
def _instruction(words: tuple[int, ...]) -> _Template:
    opcode = decode(words[0])
    fields = []
    operands = []
    for kind, value in zip(opcode.inline if opcode else (), words[1:]):
        if kind in _NAMED_KINDS:
            fields.append((kind, value))
        operands.append(
            "{}" if kind in _NAMED_KINDS else AXES[value] if kind == "axis" and 0 <= value < len(AXES) else str(value)
        )
    return f"{_INDENT}{mnemonic(words[0], opcode):15} {', '.join(operands)}".rstrip(), fields


@remembered
def _template(statement: Statement) -> _Template:
    words = statement.words
    lines = []
    fields = []
    end = 0
    for node in statement.nodes:
        end = node.offset + 1 + len(node.inline)
        if words[node.offset] == PUSH_CONST.word:
            lines.append(f"{_PUSH}{words[end - 1]}")
            continue
        text, own_fields = _instruction(words[node.offset : end])
        lines.append(text)
        fields += own_fields
        if node.opcode.access and len(node.arguments) == len(node.opcode.pops):
            number = node.arguments[0]
            port = named_port(number.literal, statement.engine) if words[number.offset] == PUSH_CONST.word else None
            if port and statement.engine in port.engines:
                lines[statement.nodes.index(number)] = _PUSH + port.name
    if end < len(words):
        lines += [_INDENT + mnemonic(word, None) for word in words[end:]]
    return "\n".join(lines), fields


def statement_text(statement: Statement, names: Names) -> str:
    template, fields = _template(statement)
    if len(fields) == 1:
        return template.replace("{}", names.get(fields[0]) or str(fields[0][1]))
    return template.format(*[names.get(field, field[1]) for field in fields]) if fields else template


def _unambiguous(kind: str, names: Sequence[str]) -> Names:
    counts = Counter([name.lower() for name in names if len(name) <= limits.REPEATED_NAME])
    if kind == "sound":
        return {(kind, n): quote(name) for n, name in enumerate(names) if counts[name.lower()] == 1}
    return {(kind, n): name for n, name in enumerate(names) if counts[name.lower()] == 1 and _IS_NAME(name)}


def _declared(name: str) -> str:
    return name if _IS_NAME(name) else quote(name)


class Listing:
    def __init__(self, cob: Cob, engine: Engine, arrows: bool = False) -> None:
        self._cob = cob
        self._engine = engine
        self._arrows = arrows
        self._bodies = bodies_of(cob, engine.name)
        self._labels = labelled_positions(self._bodies)
        self._names: Names = {
            **_unambiguous("piece", cob.piece_names),
            **_unambiguous("script", cob.script_names),
            **_unambiguous("sound", cob.sound_names),
            **{("label", position): label_name(position) for position in self._labels},
        }

    def whole(self) -> str:
        cob = self._cob
        order = text_order(cob)
        lines = [f".version {cob.version}"]
        if self._engine is not default_engine(cob.version):
            lines.append(f".engine {self._engine.name}")
        lines.append(f".statics {cob.static_count}")
        lines += container_directives(cob, order)
        if self._arrows and cob.sound_names and cob.layout.field10 == "names":
            # A listing with offsets is otherwise read as kbot's.
            lines.append(".field10 names")
        lines += [f".piece {_declared(name)}" for name in cob.piece_names]
        for body in self._bodies:
            lines += ["", *self._body(body, body.scripts, is_last=body is self._bodies[-1])]
        for script in order[sum(len(body.scripts) for body in self._bodies) :]:
            lines += ["", f".script {_declared(cob.scripts[script].name)}"]
        return "\n".join(lines) + "\n"

    def script(self, index: int) -> str:
        bodies = [body for body in self._bodies if index in body.scripts]
        return "\n".join(line for body in bodies for line in self._body(body, [index], is_last=True)) + "\n"

    def _body(self, body: Body, scripts: list[int], is_last: bool) -> Iterator[str]:
        yield from (f".script {_declared(self._cob.scripts[script].name)}" for script in scripts)
        if any(refusals(body, self._engine)):
            yield ".unchecked"
        texts = {statement: statement_text(statement, self._names) for statement in body.distinct}
        lines = [texts[statement] for statement in body.statements]
        if self._arrows:
            from cobkit.asm.arrows import annotate

            yield from annotate(body, lines, {at: f"{label_name(at)}:" for at in self._labels & body.index_at.keys()})
        else:
            for position in self._labels & body.index_at.keys():
                lines[body.index_at[position]] = f"{label_name(position)}:\n{lines[body.index_at[position]]}"
            yield from lines
        if body.code_end < body.end:
            yield from self._label(body.code_end)
            yield from data_directives(self._cob, body)
        if is_last:
            yield from self._label(body.end)

    def _label(self, position: int) -> list[str]:
        return [f"{label_name(position)}:"] if position in self._labels else []
