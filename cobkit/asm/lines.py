"""This module reads one line of a listing."""

# native: code

from __future__ import annotations

import re

from cobkit.base.diagnostics import ERROR, WARNING, Problem, did_you_mean
from cobkit.base.light_typing import Any, Final
from cobkit.base.memo import remember
from cobkit.cob.directives import STRING_PATTERN, parse_directive, parse_integer
from cobkit.cob.instructions import AXES
from cobkit.cob.words import ALL_BITS, wrap
from cobkit.generated.decoder import decode, masked
from cobkit.generated.encoder import MISNOMERS, WORDS

NAME_PATTERN = r"[A-Za-z_][A-Za-z0-9_-]*"

_TOKEN: Final = re.compile(rf"(?=\S)(?:{STRING_PATTERN}|;.*|//.*|[^\s\0-\x20\ufeff\udca0,;]+)")
_LABEL: Final = re.compile(rf"[\s\udca0]*({NAME_PATTERN}):")
_AXIS_NUMBERS: Final = {name: number for number, axis in enumerate(AXES) for name in (axis, axis[0])}


class ListingLine:
    """A ListingLine is what one line says. Lines that read the same share it, so it must not be changed."""

    def __init__(
        self,
        words: tuple[int, ...] = (),
        names: tuple[tuple[int, str, str], ...] = (),
        label: str = "",
        directive: tuple[str, tuple[Any, ...]] | None = None,
        problem: Problem | None = None,
        is_raw: bool = False,
    ) -> None:
        self.words = words
        self.names = names
        """These words are still to be filled, each given as (offset, kind, name)."""
        self.label = label
        self.directive = directive
        self.problem = problem
        self.is_raw = is_raw
        """It gives its word in hex, so its author knows what the word is."""
        self.is_plain = not label and directive is None and problem is None
        """It has nothing but its words and their names."""


BLANK: Final = ListingLine()
_KNOWN: Final[dict[str, ListingLine]] = {}


class _BadToken(ValueError):
    def __init__(self, message: str, token: str) -> None:
        super().__init__(message)
        self.token = token


def parse_line(text: str) -> ListingLine:
    """Returns what a line says. A mistake in it becomes its problem."""
    line = _KNOWN.get(text)
    return remember(_KNOWN, text, _parse_labelled(text)) if line is None else line


def parse_lines(texts: list[str], most_errors: int) -> tuple[list[ListingLine], int]:
    """Returns the lines and their errors. It stops after some errors, since each costs a search for a hint."""
    lines: list[ListingLine] = []
    errors = 0
    for text in texts:
        line = _KNOWN.get(text)
        if line is None or errors or not line.is_plain:
            line = parse_line(text) if errors < most_errors or text.startswith(".script ") else BLANK
            if line.problem is not None and line.problem.severity == ERROR:
                errors += 1
        lines.append(line)
    return lines, errors


def _parse_labelled(text: str) -> ListingLine:
    found = _LABEL.match(text) if ":" in text else None
    label = found[1] if found else ""
    try:
        return _parse(text[found.end() :] if found else text, label)
    except ValueError as mistake:
        return ListingLine(label=label, problem=Problem(ERROR, "", str(mistake), getattr(mistake, "token", "")))


def _parse(text: str, label: str) -> ListingLine:
    tokens = _TOKEN.findall(text)
    if tokens and tokens[-1].startswith((";", "//")):
        tokens.pop()
    if not tokens:
        return ListingLine(label=label)
    head = tokens[0]
    if head[0] == ".":
        return ListingLine(label=label, directive=parse_directive(text[text.index(".") :]))
    name = head.upper()
    is_raw = name not in WORDS and name not in MISNOMERS
    word = _raw_word(head) if is_raw else WORDS.get(name) or MISNOMERS[name]
    opcode = decode(word)
    kinds = opcode.inline if opcode else ()
    if len(tokens) == 1 and name.startswith(("UNKNOWN_", "0X")):
        kinds = ()
    if len(tokens) - 1 != len(kinds):
        noun = "operands" if len(kinds) > 1 else "operand"
        wanted = f"{len(kinds)} {noun} ({', '.join(kinds)})" if kinds else "no operand"
        raise _BadToken(f"{head} takes {wanted}, not {len(tokens) - 1}", tokens[min(len(kinds) + 1, len(tokens) - 1)])

    words = [wrap(word)]
    names = []
    for kind, token in zip(kinds, tokens[1:]):
        if token[0] in "+-0123456789":
            words.append(_integer(token))
        elif kind == "axis" and token.lower() in _AXIS_NUMBERS:
            words.append(_AXIS_NUMBERS[token.lower()])
        elif kind in ("axis", "count"):
            raise _BadToken(f"expected {', '.join(AXES) + ' or ' if kind == 'axis' else ''}a number", token)
        else:
            names.append((len(words), kind, token))
            words.append(0)
    problem = None
    if opcode and name in MISNOMERS:
        problem = Problem(
            WARNING, "misleading-mnemonic", f"{name} is an old name for {opcode.name}: {opcode.doc}", head
        )
    return ListingLine(tuple(words), tuple(names), label, None, problem, is_raw)


def _integer(token: str) -> int:
    try:
        return int(token) if token.isdigit() and token.isascii() and len(token) < 10 else wrap(parse_integer(token))
    except ValueError as error:
        raise _BadToken(str(error), token) from None


def _raw_word(token: str) -> int:
    """Returns the word of NAME@0x…, UNKNOWN_0x…, UNKNOWN_0x…@0x… or 0x…"""
    name, at, stored = token.upper().partition("@")
    if name.startswith(("UNKNOWN_0X", "0X")):
        return _integer(stored if at else name.removeprefix("UNKNOWN_"))
    if not at or name not in WORDS:
        raise _BadToken(f"unknown instruction '{token}'{did_you_mean(name, WORDS)}", token)
    word = _integer(stored)
    if WORDS[name] not in [opcode.word for opcode in (decode(word), masked(word)) if opcode]:
        raise _BadToken(f"no engine runs 0x{word & ALL_BITS:08X} as {name}", token)
    return word
