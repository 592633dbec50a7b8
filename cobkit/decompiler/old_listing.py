"""From a file to a listing that assembles to the same bytes."""

# native: code

from __future__ import annotations

import re
from functools import cache

from cobkit.asm.lines import NAME_PATTERN
from cobkit.base.memo import memoize
from cobkit.cob.instructions import AXES, mnemonic
from cobkit.generated.constants import ENGINE_PORTS
from cobkit.generated.opcodes import PUSH_CONST
from cobkit.ir.shapes import Shape
from cobkit.ir.statements import Statement

_IS_NAME = re.compile(NAME_PATTERN).fullmatch
_INDENT = "    "
_NAMED_KINDS = ("piece", "script", "sound", "label", "axis")


class OldNames(dict[str, str]):
    """What to write for an operand, by its kind and number, such as `piece 3`. By default, the number."""

    def __missing__(self, operand: str) -> str:
        return operand.partition(" ")[2]


@cache
def _fixed_names(engine: str) -> dict[str, str]:
    ports = {f"port {number}": port.name for number, port in ENGINE_PORTS[engine].items() if port.name}
    return ports | {f"axis {number}": name for number, name in enumerate(AXES)}


def names_on(engine: str) -> OldNames:
    """Those that every file has."""
    names = OldNames()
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
    """For `%`, with OldNames."""
    return _pattern(statement.shape).format(*statement.words)
