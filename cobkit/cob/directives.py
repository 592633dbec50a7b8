"""This module reads and writes directives: the lines that start with a dot, which listings and BOS share."""

# native: cob

from __future__ import annotations

import codecs
import re
from collections.abc import Callable

from cobkit.base import limits
from cobkit.base.diagnostics import did_you_mean
from cobkit.base.light_typing import Any
from cobkit.base.settings import parse_scale
from cobkit.base.text import encode_text, plain_spaces
from cobkit.cob.container import Cob
from cobkit.cob.extents import code_order
from cobkit.cob.layout import USUAL_LAYOUT, USUAL_PARTS, Layout
from cobkit.generated.profiles import DIALECTS, ENGINES

STRING_PATTERN = r'"(?:[^"\\\n]|\\.)*"'
_ARGUMENT = rf"{STRING_PATTERN}|;.*|[^\s;]+"
_ESCAPES = [chr(n) if 32 <= n < 127 and chr(n) not in '"\\{}' else f"\\x{n:02x}" for n in range(256)]
_DATA_WIDTH = 64
_MOST_ARGUMENTS = 8 * limits.TABLE_ENTRIES
"""This is enough for a layout that has every name out of turn, with bytes between them."""


def quote(text: str | bytes) -> str:
    """Returns a string in ASCII, with nothing that could end the string, the line or a block."""
    text = text if isinstance(text, str) else text.decode("latin-1")
    return '"' + text.translate(_ESCAPES) + '"'


def as_stored(text: str) -> str:
    """Returns a name as a Cob holds it: the bytes that its source had, read as Latin-1."""
    return text if text.isascii() else encode_text(text).decode("latin-1")


def unquote(token: str) -> str:
    """Returns the text of a string. It reads C's escapes, which are also Go's."""
    if not re.fullmatch(STRING_PATTERN, token):
        raise ValueError(f"expected text in double quotes, found {token}")
    if "\\" not in token:
        return as_stored(token[1:-1])
    if bad := re.search(r"\\(?:[^abfnrtvxuU0-7\\'\"])", token.replace("\\\\", "")):
        raise ValueError(f"'{bad[0]}' is no escape; write a backslash as '\\\\'")
    try:
        text = codecs.decode(encode_text(token[1:-1]), "unicode_escape")
        return text if max(text) <= "\xff" else "".join(c if c <= "\xff" else as_stored(c) for c in text)
    except UnicodeError:
        raise ValueError(f"{token} holds a broken escape") from None


def parse_integer(token: str) -> int:
    """Returns the value of a decimal or 0x number of 32 bits, or raises ValueError."""
    if not re.fullmatch(r"[-+]?(0[xX][0-9a-fA-F]{1,16}|[0-9]{1,20})", token):
        raise ValueError(f"expected a whole number, found '{token}'")
    value = int(token, 16 if "x" in token.lower() else 10)
    if not -(1 << 31) <= value < 1 << 32:
        raise ValueError(f"{token} does not fit in 32 bits")
    return value


def parse_count(token: str) -> int:
    """Returns the value of a number that is not negative, or raises ValueError."""
    if (value := parse_integer(token)) < 0:
        raise ValueError(f"{token} is negative")
    return value


def _name(token: str) -> str:
    name = unquote(token) if token.startswith('"') else as_stored(token)
    if "\0" in name:
        raise ValueError("a name cannot hold a NUL")
    return name


def _bytes(token: str) -> bytes:
    return unquote(token).encode("latin-1")


def _one_of(*choices: str) -> Callable[[str], str]:
    def read(token: str) -> str:
        if token.lower() not in choices:
            raise ValueError(f"expected {' or '.join(choices)}, found '{token}'")
        return token.lower()

    return read


def _part(token: str) -> str | int | bytes:
    return (
        _bytes(token) if token[0] == '"' else parse_count(token) if token[0].isdigit() else _one_of(*USUAL_PARTS)(token)
    )


_ARGUMENTS: dict[str, tuple[Callable[[str], Any], ...]] = {
    "version": (parse_count,),
    "engine": (_one_of(*ENGINES),),
    "dialect": (_one_of(*DIALECTS),),
    "linear_scale": (parse_scale,),
    "angular_scale": (parse_scale,),
    "angle_units": (_one_of("degrees", "raw"),),
    "statics": (parse_count,),
    "piece": (_name,),
    "script": (_name,),
    "sound_name": (_name,),
    "piece_name": (str, _name),
    "script_name": (str, _name),
    "unchecked": (),
    "data": (_bytes,),
    "banner": (_name, _bytes),
    "field5": (parse_count,),
    "field10": (_one_of("names", "sound_names"),),
    "length_error": (parse_integer,),
    "header_word": (parse_count, parse_count),
    "name_pointer": (parse_count, parse_count),
    "entry_point": (parse_count, parse_count),
    "trailer": (_bytes,),
    "layout": (_part,),
    "script_order": (parse_count,),
}
_ANY_NUMBER = ("layout", "script_order")
_NAMED_BY_THE_LINE = ("piece", "script")


def parse_directive(line: str) -> tuple[str, tuple[Any, ...]]:
    """Returns the name and the arguments of a directive, or raises ValueError."""
    name, *rest = plain_spaces(line, r'"(?:[^"\\]|\\.)*"?').strip()[1:].split(None, 1) or [""]
    name, text = name.lower().rstrip(";"), "".join(rest)
    if name not in _ARGUMENTS:
        raise ValueError(f"unknown directive '.{name}'{did_you_mean('.' + name, ['.' + n for n in _ARGUMENTS])}")
    if name in _NAMED_BY_THE_LINE and not text.startswith('"'):
        tokens = [re.sub(r"\s;.*", "", text).rstrip()]
    else:
        tokens = [token for token in re.findall(_ARGUMENT, text) if token[0] != ";"]
    if len(tokens) > _MOST_ARGUMENTS:
        raise ValueError(f"'.{name}' has more than the limit of {_MOST_ARGUMENTS} arguments")
    readers = _ARGUMENTS[name] * (len(tokens) if name in _ANY_NUMBER else 1)
    if len(tokens) != len(readers):
        noun = "argument" if len(readers) == 1 else "arguments"
        raise ValueError(f"'.{name}' takes {len(readers)} {noun}, not {len(tokens)}")
    return name, tuple([read(token) for read, token in zip(readers, tokens)])


def container_directives(cob: Cob, order: list[int]) -> list[str]:
    """Returns what a text must say about its file besides the code. `order` lists the scripts as the text does."""
    lines = [f".sound_name {quote(name)}" for name in cob.sound_names]
    if cob.field5:
        lines.append(f".field5 {cob.field5}")
    if cob.layout is not USUAL_LAYOUT:
        lines += _layout_directives(cob.layout)
    if any(script != place for place, script in enumerate(order)):
        lines.append(".script_order " + " ".join(map(str, order)))
    size = len(cob.code) // 4
    return lines + [f".entry_point {number} {entry}" for number, (_, entry) in enumerate(cob.scripts) if entry > size]


def _layout_directives(layout: Layout) -> list[str]:
    lines = []
    if layout.field10 != "names":
        lines.append(f".field10 {layout.field10}")
    if error := layout.length_error:
        lines.append(f".length_error {error if error < 1 << 31 else hex(error)}")
    lines += [f".header_word {word} {value}" for word, value in layout.header]
    lines += [f".name_pointer {name} {offset}" for name, offset in layout.pointers]
    if layout.parts[:-1] == USUAL_PARTS and isinstance(layout.parts[-1], bytes):
        lines += _in_lines("trailer", layout.parts[-1])
    elif layout.parts != USUAL_PARTS:
        lines.append(".layout " + " ".join([quote(p) if isinstance(p, bytes) else str(p) for p in layout.parts]))
    return lines


def data_directives(cob: Cob, start: int, end: int, directive: str = "data") -> list[str]:
    """Returns the lines that hold the words between two positions as data."""
    return _in_lines(directive, cob.code[4 * start : 4 * end])


def text_order(cob: Cob) -> list[int]:
    """Returns the numbers of the scripts, in the order of their code."""
    return code_order([entry for _, entry in cob.scripts])


def _in_lines(directive: str, data: bytes) -> list[str]:
    return [f".{directive} {quote(data[at : at + _DATA_WIDTH])}" for at in range(0, len(data), _DATA_WIDTH)]
