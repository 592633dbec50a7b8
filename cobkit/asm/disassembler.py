"""This module writes a file as a listing that assembles to the same bytes."""

# native: code

from __future__ import annotations

from collections import Counter

from cobkit.base import limits
from cobkit.base.diagnostics import did_you_mean, refusal
from cobkit.base.light_typing import Final
from cobkit.base.memo import remember
from cobkit.base.settings import default_engine
from cobkit.cob.container import SHORT_OPCODES, has_short_opcodes
from cobkit.cob.decoder import ODD, PORT, Op
from cobkit.cob.directives import container_directives, data_directives, quote, text_order
from cobkit.cob.instructions import AXES, mnemonic
from cobkit.generated.constants import ENGINE_PORTS
from cobkit.ir.nodes import Function, Module, Statement
from cobkit.ir.validate import refusals

_AXES: Final = list(AXES)
_HEX: Final = [f"{byte:02X}" for byte in range(256)]
_LONGEST_NAME: Final = limits.REPEATED_NAME
_NO_PORTS: Final[dict[int, str]] = {}
_CONSTANT_LINES: Final[dict[object, str]] = {}
_SMALL_NUMBERS: Final = [str(number) for number in range(64)]


def disassemble(module: Module, arrows: bool = False, script: str | None = None) -> str:
    """Returns the listing of a whole file, or of one script. With `arrows`, it also shows jumps, offsets and words."""
    if script is None:
        return _disassemble_file(module, arrows)
    names = module.cob.script_names
    if script not in names:
        raise refusal("", f"there is no script '{script}'{did_you_mean(script, names)}")
    return disassemble_script(module, names.index(script), arrows)


def _disassemble_file(module: Module, arrows: bool) -> str:
    cob = module.cob
    order = text_order(cob)
    lines = [f"; {SHORT_OPCODES}."] if has_short_opcodes(cob) else []
    lines.append(f".version {cob.version}")
    if module.engine is not default_engine(cob.version):
        lines.append(f".engine {module.engine.name}")
    lines.append(f".statics {cob.static_count}")
    lines += container_directives(cob, order)
    if arrows and cob.sound_names and cob.layout.field10 == "names":
        # A listing with offsets is otherwise read as kbot's.
        lines.append(".field10 names")
    lines += [".piece " + _declared(name) for name in cob.piece_names]

    out = ["\n".join(lines)]
    writer = _writer_for(module)
    listed = 0
    for function in module.functions:
        out.append("\n")
        _write_function(writer, function, function.scripts, arrows, out)
        listed += len(function.scripts)
    if module.functions:
        writer.write_label(module.functions[-1].end, out)
    for script in order[listed:]:
        out.append("\n\n.script " + _declared(cob.scripts[script].name))
    out.append("\n")
    return "".join(out)


def disassemble_script(module: Module, script: int, arrows: bool = False) -> str:
    """Returns the part of the listing that holds one script."""
    writer = _writer_for(module)
    out: list[str] = []
    for function in module.functions:
        if script in function.scripts:
            _write_function(writer, function, [script], arrows, out)
            writer.write_label(function.end, out)
    return "".join(out)[1:] + "\n"


def label_name(position: int) -> str:
    """Returns the name of the label at a position."""
    # Looking the digits up is five times as fast as formatting them.
    return f"L{_HEX[position >> 8]}{_HEX[position & 255]}" if 0 <= position < 1 << 16 else f"L{position:04X}"


def _label_line(position: int) -> str:
    return f"\n{label_name(position)}:"


class InstructionWriter:
    """An InstructionWriter appends the lines of instructions to a list of texts. Each line starts with a line break.

    It is given the text for each piece, script and sound, by number. For other operands it writes the number.
    """

    def __init__(self, module: Module, pieces: list[str], scripts: list[str], sounds: list[str]) -> None:
        self.module = module
        self._pieces = pieces
        self._scripts = scripts
        self._sounds = sounds

    def write_label(self, position: int, out: list[str]) -> None:
        """Appends the label at a position, if a jump goes there."""
        if position in self.module.labels:
            out.append(_label_line(position))

    def write(self, statement: Statement, out: list[str]) -> None:
        """Appends the instructions of a statement."""
        words, last = statement.code, statement.last
        # Compiled code would make a new object of each integer that it looks up.
        objects: tuple[object, ...] = words
        ports = _port_names(statement) if statement.traits & PORT else _NO_PORTS
        constant = statement.decoder.constant
        at = statement.position
        while at < last:
            if words[at] == constant.word:
                if ports is not _NO_PORTS and at - statement.position in ports:
                    out.append(constant.heading + ports[at - statement.position])
                else:
                    number = objects[at + 1]
                    line = _CONSTANT_LINES.get(number)
                    out.append(
                        remember(_CONSTANT_LINES, number, f"{constant.heading}{number}") if line is None else line
                    )
                at += 2
            else:
                op = statement.decoder.decode(words[at])
                self._write_instruction(op, words, at, out)
                at += op.size
        self._write_instruction(statement.op, words, last, out)
        if statement.traits & ODD:
            # These are left when the code ends before the operands of an instruction.
            out += ["\n    " + mnemonic(word, None) for word in words[last + statement.op.size : statement.end]]

    def lines(self, statement: Statement) -> list[str]:
        """Returns the instructions of a statement as lines without indentation."""
        out: list[str] = []
        self.write(statement, out)
        return "".join(out).split("\n    ")[1:]

    def _write_instruction(self, op: Op, words: tuple[int, ...], at: int, out: list[str]) -> None:
        out.append(op.heading)
        first = at + 1
        for kind in op.inline:
            at += 1
            if at > first:
                out.append(", ")
            out.append(self._operand(kind, words[at]))

    def _operand(self, kind: str, number: int) -> str:
        if kind == "piece":
            names = self._pieces
        elif kind == "axis":
            names = _AXES
        elif kind == "script":
            names = self._scripts
        elif kind == "sound":
            names = self._sounds
        elif kind == "label" and number in self.module.labels:
            return label_name(number)
        else:
            names = _SMALL_NUMBERS
        return names[number] if 0 <= number < len(names) else str(number)


def _port_names(statement: Statement) -> dict[int, str]:
    """Returns the names of the constants that are ports, by their offsets in the statement."""
    pattern = statement.pattern
    names: dict[int, str] | None = pattern.notes.get("port names")
    if names is None:
        names = pattern.notes["port names"] = {}
        known = ENGINE_PORTS[statement.decoder.engine_name]
        for node in pattern.nodes:
            if node.op.access and len(node.arguments) == len(node.op.kinds):
                number = node.arguments[0]
                if number.op.is_constant and number.operand in known:
                    names[number.position] = known[number.operand].name or str(number.operand)
    return names


def _write_function(
    writer: InstructionWriter, function: Function, scripts: list[int], arrows: bool, out: list[str]
) -> None:
    module = writer.module
    for script in scripts:
        name = function.name if script == function.number else module.cob.scripts[script].name
        out.append("\n.script " + _declared(name))
    if refusals(function, module.engine):
        out.append("\n.unchecked")
    if arrows:
        from cobkit.asm.arrows import annotate

        texts = [line for statement in function.statements for line in writer.lines(statement)]
        labels = {s.position: label_name(s.position) + ":" for s in function.statements if s.is_labelled}
        out += ["\n" + line for line in annotate(function, texts, labels)]
    else:
        for statement in function.statements:
            if statement.is_labelled:
                out.append(_label_line(statement.position))
            writer.write(statement, out)
    if function.code_end < function.end:
        writer.write_label(function.code_end, out)
        out += ["\n" + line for line in data_directives(module.cob, function.code_end, function.end)]


def _writer_for(module: Module) -> InstructionWriter:
    cob = module.cob
    pieces, scripts = _operand_texts(cob.piece_names, False), _operand_texts(cob.script_names, False)
    return InstructionWriter(module, pieces, scripts, _operand_texts(cob.sound_names, True))


def _operand_texts(names: tuple[str, ...], is_quoted: bool) -> list[str]:
    """Returns what stands for each name as an operand. That is its number where the name would be unclear."""
    keys = [name.lower() for name in names]
    counts = Counter(keys) if len(set(keys)) < len(keys) else None
    texts = []
    for number, name in enumerate(names):
        is_repeated = counts is not None and counts[keys[number]] > 1
        if is_repeated or len(name) > _LONGEST_NAME or not (is_quoted or _is_name(name)):
            texts.append(str(number))
        else:
            texts.append(quote(name) if is_quoted else name)
    return texts


def _is_name(text: str) -> bool:
    return text.isascii() and (text.isidentifier() or (text[:1] != "-" and text.replace("-", "_").isidentifier()))


def _declared(name: str) -> str:
    return name if _is_name(name) else quote(name)
