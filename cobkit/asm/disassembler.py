"""From a file to a listing that assembles to the same bytes."""

# native: code

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from cobkit.asm.lines import NAME_PATTERN
from cobkit.base import limits
from cobkit.base.memo import memoize
from cobkit.base.settings import default_engine
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob
from cobkit.cob.directives import container_directives, data_directives, quote, text_order
from cobkit.cob.instructions import AXES, mnemonic
from cobkit.generated.constants import ENGINE_PORTS
from cobkit.generated.opcodes import PUSH_CONST
from cobkit.ir.cfg import Body, bodies_of, labelled_positions
from cobkit.ir.lift import lift
from cobkit.ir.shapes import Shape
from cobkit.ir.statements import Statement
from cobkit.ir.validate import refusals

_IS_NAME = re.compile(NAME_PATTERN).fullmatch
_INDENT = "    "
_NAMED_KINDS = ("piece", "script", "sound", "label", "axis")


class Names(dict[str, str]):
    """What to write for an operand, by its kind and number, such as `piece 3`. By default, the number."""

    def __missing__(self, operand: str) -> str:
        return operand.partition(" ")[2]


@cache
def _fixed_names(engine: str) -> dict[str, str]:
    ports = {f"port {number}": port.name for number, port in ENGINE_PORTS[engine].items() if port.name}
    return ports | {f"axis {number}": name for number, name in enumerate(AXES)}


def names_on(engine: str) -> Names:
    """Those that every file has."""
    names = Names()
    names.update(_fixed_names(engine))
    return names


@memoize
def label_name(position: int) -> str:
    return f"L{position:04X}"


@memoize
def _pattern(shape: Shape) -> str:
    """For `format`, with the words of a statement."""
    words = shape.skeleton
    accesses = [node for node in shape.nodes if node.opcode.access and len(node.arguments) == len(node.opcode.pops)]
    ports = {node.arguments[0] for node in accesses if words[node.arguments[0].offset] == PUSH_CONST.word}
    lines = []
    end = 0
    for node in shape.nodes:
        end = node.offset + 1 + len(node.inline)
        operands = [
            f"%(port {{{at}}})s" if node in ports else f"%({kind} {{{at}}})s" if kind in _NAMED_KINDS else f"{{{at}}}"
            for at, kind in enumerate(node.opcode.inline, node.offset + 1)
        ]
        lines.append(f"{_INDENT}{mnemonic(words[node.offset], node.opcode):15} {', '.join(operands)}".rstrip())
    return "\n".join(lines + [_INDENT + mnemonic(word, None) for word in words[end:]])


@memoize
def template_of(statement: Statement) -> str:
    """For `%`, with Names."""
    return _pattern(statement.shape).format(*statement.words)


def _unambiguous(kind: str, names: Sequence[str]) -> dict[str, str]:
    counts = Counter([name.lower() for name in names if len(name) <= limits.REPEATED_NAME])
    if kind == "sound":
        return {f"{kind} {n}": quote(name) for n, name in enumerate(names) if counts[name.lower()] == 1}
    return {f"{kind} {n}": name for n, name in enumerate(names) if counts[name.lower()] == 1 and _IS_NAME(name)}


def _declared(name: str) -> str:
    return name if _IS_NAME(name) else quote(name)


class Listing:
    def __init__(self, cob: Cob, engine: Engine, arrows: bool = False) -> None:
        self._cob = cob
        self._engine = engine
        self._functions = {function.start: function for function in lift(cob, engine).functions}
        self._arrows = arrows
        self._bodies = bodies_of(cob, engine.name)
        self._labels = labelled_positions(self._bodies)
        self._names = names_on(engine.name)
        for kind, names in (("piece", cob.piece_names), ("script", cob.script_names), ("sound", cob.sound_names)):
            self._names.update(_unambiguous(kind, names) if names else {})
        self._names.update({f"label {position}": label_name(position) for position in self._labels})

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

    def _body(self, body: Body, scripts: list[int], is_last: bool) -> list[str]:
        lines = [f".script {_declared(self._cob.scripts[script].name)}" for script in scripts]
        if refusals(self._functions[body.start], self._engine):
            lines.append(".unchecked")
        templates = list(map(template_of, body.statements))
        labelled = body.index_at.keys() & self._labels
        if self._arrows:
            from cobkit.asm.arrows import annotate

            texts = [template % self._names for template in templates]
            lines += annotate(body, texts, {at: f"{label_name(at)}:" for at in labelled})
        elif templates:
            for position in labelled:
                templates[body.index_at[position]] = f"{label_name(position)}:\n{templates[body.index_at[position]]}"
            lines.append("\n".join(templates) % self._names)
        if body.code_end < body.end:
            lines += [*self._label(body.code_end), *data_directives(self._cob, body.code_end, body.end)]
        return lines + self._label(body.end) if is_last else lines

    def _label(self, position: int) -> list[str]:
        return [f"{label_name(position)}:"] if position in self._labels else []
