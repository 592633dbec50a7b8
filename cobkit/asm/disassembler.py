"""This module writes a file as a listing that assembles to the same bytes."""

# native: cob

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import cache

from cobkit.asm.outline import Outline, Section
from cobkit.base import limits
from cobkit.base.light_typing import Final, final, i64
from cobkit.base.settings import default_engine
from cobkit.cob.container import SHORT_OPCODES, Cob, has_short_opcodes
from cobkit.cob.decoder import Decoder
from cobkit.cob.directives import container_directives, data_directives, quote, text_order
from cobkit.cob.instructions import AXES, decode_all, mnemonic
from cobkit.cob.words import Words, unpack_words
from cobkit.generated.constants import ENGINE_PORTS

_AXES: Final = list(AXES)
_HEX: Final = [f"{byte:02X}" for byte in range(256)]
_LONGEST_NAME: Final = limits.REPEATED_NAME
_NOWHERE: Final = 1 << 40
"""This ends a list of positions, as no position comes after it."""
_NO_PORTS: Final = [_NOWHERE]

_default_engine: Final = cache(default_engine)

# Numbers are put together from groups of three digits, which is much faster than formatting them.
_NUMBERS: Final = [str(number) for number in range(1000)]
_GROUPS: Final = [text.zfill(3) for text in _NUMBERS]


def write_listing(cob: Cob, outline: Outline, arrows: bool = False) -> str:
    """Returns the listing of a whole file. With `arrows`, it also shows jumps, offsets and words."""
    order = text_order(cob)
    lines = [f"; {SHORT_OPCODES}."] if has_short_opcodes(cob) else []
    lines.append(f".version {cob.version}")
    if outline.decoder.engine is not _default_engine(cob.version):
        lines.append(f".engine {outline.decoder.engine_name}")
    lines.append(f".statics {cob.static_count}")
    lines += container_directives(cob, order)
    if arrows and cob.sound_names and cob.layout.field10 == "names":
        # A listing with offsets is otherwise read as kbot's.
        lines.append(".field10 names")

    out = ["\n".join(lines)]
    for name in cob.piece_names:
        out.append("\n.piece ")
        out.append(_declared(name))
    writer = _writer_for(cob, outline)
    listed = 0
    for section in outline.sections:
        out.append("\n")
        _write_section(writer, cob, section, section.scripts, arrows, out)
        listed += len(section.scripts)
    if outline.sections:
        writer.write_label(outline.sections[-1].end, out)
    for script in order[listed:]:
        out.append("\n\n.script " + _declared(cob.scripts[script].name))
    out.append("\n")
    return "".join(out)


def write_script(cob: Cob, outline: Outline, script: int, arrows: bool = False) -> str:
    """Returns the part of the listing that holds one script."""
    writer = _writer_for(cob, outline)
    out: list[str] = []
    for section in outline.sections:
        if script in section.scripts:
            _write_section(writer, cob, section, [script], arrows, out)
            writer.write_label(section.end, out)
    return "".join(out)[1:] + "\n"


def label_name(position: int) -> str:
    """Returns the name of the label at a position."""
    # Looking the digits up is five times as fast as formatting them.
    return f"L{_HEX[position >> 8]}{_HEX[position & 255]}" if 0 <= position < 1 << 16 else f"L{position:04X}"


@final
class InstructionWriter:
    """An InstructionWriter appends the lines of instructions to a list of texts. Each line starts with a line break.

    It is given the text for each piece, script and sound, by number. For other operands it writes the number.
    """

    def __init__(
        self, decoder: Decoder, words: Words, labels: set[int], pieces: list[str], scripts: list[str], sounds: list[str]
    ) -> None:
        self.labels = labels
        self._decoder = decoder
        self._words = words
        self._ordered_labels: list[int] = []
        self._constant_lines = _lines_with_numbers(decoder.constant.heading)
        self._pieces = pieces
        self._scripts = scripts
        self._sounds = sounds

    def write_label(self, position: int, out: list[str]) -> None:
        """Appends the label at a position, if a jump goes there."""
        if position in self.labels:
            out.append(_label_line(position))

    def write(self, start: i64, end: i64, has_ports: bool, out: list[str]) -> None:
        """Appends the instructions between two positions, and the labels before them."""
        if not self._ordered_labels:
            self._ordered_labels = [*sorted(self.labels), _NOWHERE]
        decoder, words, labels = self._decoder, self._words, self._ordered_labels
        constant: i64 = decoder.constant.word
        ports = self._find_ports(start, end) if has_ports else _NO_PORTS
        label_index, port_index = bisect_left(labels, start), 0
        next_label: i64 = labels[label_index]
        next_port: i64 = ports[0]
        at = start
        while at < end:
            if at == next_label:
                out.append(_label_line(at))
                label_index += 1
                next_label = labels[label_index]
            word = words[at]
            if word == constant and at + 1 < end:
                if at == next_port:
                    self._write_port(words[at + 1], out)
                    port_index += 1
                    next_port = ports[port_index]
                else:
                    self._write_constant(words[at + 1], out)
                at += 2
                continue
            op = decoder.decode(word)
            if at + op.size > end:
                # The code ends before the operands of this instruction.
                out += ["\n    " + mnemonic(words[rest], None) for rest in range(at, end)]
                return
            out.append(op.heading)
            at += 1
            first = at
            for kind in op.inline:
                if at > first:
                    out.append(", ")
                out.append(self._operand(kind, words[at]))
                at += 1

    def lines(self, start: int, end: int) -> list[str]:
        """Returns the instructions between two positions as lines, without indentation or labels."""
        out: list[str] = []
        self.write(start, end, True, out)
        return [line[4:] for line in "".join(out).split("\n") if line.startswith(" ")]

    def _write_constant(self, value: i64, out: list[str]) -> None:
        if 0 <= value < 1000:
            out.append(self._constant_lines[value])
        elif 0 <= value < 1_000_000:
            out.append(self._constant_lines[value // 1000])
            out.append(_GROUPS[value % 1000])
        else:
            out.append(self._decoder.constant.heading)
            if -1_000_000 < value <= -1000:
                out.append("-")
                out.append(_NUMBERS[-value // 1000])
                out.append(_GROUPS[-value % 1000])
            else:
                out.append(str(value))

    def _write_port(self, number: int, out: list[str]) -> None:
        port = ENGINE_PORTS[self._decoder.engine_name].get(number)
        out.append(self._decoder.constant.heading)
        out.append(port.name if port and port.name else str(number))

    def _find_ports(self, start: i64, end: i64) -> list[int]:
        """Returns, in order, the positions of the constants that say which port an instruction accesses."""
        decoder, words, labels = self._decoder, self._words, self._ordered_labels
        found: list[int] = []
        # Up to `depth`, these are the instructions whose values are pending, as offsets from the statement's start.
        pending: list[int] = []
        depth = 0
        label_index = bisect_left(labels, start)
        at = start
        while at < end:
            op = decoder.decode(words[at])
            if at + op.size > end:
                break
            if at == labels[label_index]:
                label_index += 1
                depth = 0
            count = min(max(words[at + op.count_at], 0) if op.count_at else op.pops, depth)
            if op.access and 0 < count == len(op.kinds):
                first = start + pending[depth - count]
                if words[first] == decoder.constant.word:
                    found.append(first)
            if op.pushes:
                depth -= count
                if depth == len(pending):
                    pending.append(0)
                pending[depth] = at - start
                depth += 1
            else:
                depth = 0
                start = at + op.size
            at += op.size
        found.sort()
        found.append(_NOWHERE)
        return found

    def _operand(self, kind: str, number: int) -> str:
        if kind == "piece":
            names = self._pieces
        elif kind == "axis":
            names = _AXES
        elif kind == "script":
            names = self._scripts
        elif kind == "sound":
            names = self._sounds
        elif kind == "label" and number in self.labels:
            return label_name(number)
        else:
            names = _NUMBERS
        return names[number] if 0 <= number < len(names) else str(number)


@cache
def _lines_with_numbers(heading: str) -> list[str]:
    return [heading + text for text in _NUMBERS]


def _label_line(position: int) -> str:
    return f"\n{label_name(position)}:"


def _write_section(
    writer: InstructionWriter, cob: Cob, section: Section, scripts: list[int], arrows: bool, out: list[str]
) -> None:
    for script in scripts:
        out.append("\n.script ")
        out.append(_declared(cob.scripts[script].name))
    if section.is_unchecked:
        out.append("\n.unchecked")
    start, code_end = section.start, section.code_end
    if arrows:
        from cobkit.asm.arrows import annotate

        instructions = list(decode_all(unpack_words(cob.code[4 * start : 4 * code_end]), start))
        labels = {i.position: label_name(i.position) + ":" for i in instructions if i.position in writer.labels}
        out += ["\n" + line for line in annotate(instructions, writer.lines(start, code_end), labels)]
    else:
        writer.write(start, code_end, section.has_ports, out)
    if code_end < section.end:
        writer.write_label(code_end, out)
        out += ["\n" + line for line in data_directives(cob, code_end, section.end)]


def _writer_for(cob: Cob, outline: Outline) -> InstructionWriter:
    pieces, scripts = _operand_texts(cob.piece_names, False), _operand_texts(cob.script_names, False)
    sounds = _operand_texts(cob.sound_names, True) if cob.sound_names else []
    return InstructionWriter(outline.decoder, outline.words, outline.labels, pieces, scripts, sounds)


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
