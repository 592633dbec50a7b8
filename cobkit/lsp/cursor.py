"""This module finds what has been typed of the statement at the cursor."""

from __future__ import annotations

import re

from cobkit.bos.blocks import NONE
from cobkit.bos.lexer import COMMENT_OR_STRING, VERBATIM, lex
from cobkit.bos.records import Token
from cobkit.bos.sources import Source
from cobkit.cob.instructions import AXES
from cobkit.generated.grammar import WORDS
from cobkit.lsp.fragments import BLANK, completed_clause, first_clause, join_hyphens, valid_length
from cobkit.lsp.operands import OperandRole, operands_of
from cobkit.lsp.unit_view import UnitView

_MOST_LINES_BACK = 50
_LONGEST_WORD = 200
_ENDINGS = (";", "{", "}")
_DEFINITION = re.compile(r"\s*#\s*define\s+[\w-]+(?:\([^)]*\)|(?=\s))", re.IGNORECASE)


def typed_word(before: str, names: set[str]) -> str:
    """Returns the word that a text ends in. A hyphen belongs to it if one of the names goes on that way."""
    match = re.search(r"[\w-]*$", before[-_LONGEST_WORD:], re.ASCII)
    parts = match[0].split("-") if match else [""]
    while len(parts) > 1 and not any(name.startswith("-".join(parts).lower()) for name in names):
        del parts[0]
    return "-".join(parts)


class Cursor:
    """This is a position in a file. Its `tokens` are those of the statement before it, with macros expanded."""

    def __init__(self, view: UnitView, source: Source, line: int, column: int) -> None:
        self.view = view
        self.place = view.place_of(source.path, line)
        self.text = source.lines[line][:column]
        """This is its line, up to it."""
        self.word = typed_word(self.text, {*WORDS, *AXES, *view.hyphenated})
        self.is_in_comment = _is_in_comment(source, line, column)
        definition = _DEFINITION.match(self.text)
        self.is_in_macro = bool(definition)
        before = self.text[definition.end() if definition else 0 : len(self.text) - len(self.word)]
        self.lines = [*([] if definition else _unfinished_lines(source, line)), lex(before)]
        """These are the tokens before the word as they are written, back to where a statement surely starts."""
        own = view.line_after(self.place)
        first = own - (own > 0 and view.text.places[own - 1] == self.place)
        self.clause = self._clause_before(view.clause_from(first), view.clause_from(own), column - len(self.word))
        self.is_in_script = self._is_in_script()
        self.tokens = self._clause_so_far()

    def next_operand(self) -> OperandRole | None:
        """Returns what a name would be here, or None if none fits."""
        tokens = [*self.tokens, Token(BLANK)]
        fits = self.tokens and valid_length(tokens) == len(tokens)
        return next((role for role in self.operands(tokens) if role.text == BLANK), None) if fits else None

    def operands(self, tokens: list[str]) -> list[OperandRole]:
        """Returns the operands of the shortest statement that starts with some tokens."""
        clause = completed_clause(tokens) if tokens else None
        return list(operands_of(self.view.builder.fragment(clause, tokens), self.view.engine.name)) if clause else []

    def _is_in_script(self) -> bool:
        program = self.view.program
        script = program.blocks.script_at(self.clause)
        if script == NONE:
            return False
        is_last = self.clause == program.blocks.last[program.blocks.scripts[script]]
        return not is_last or program.tokens_of(self.clause)[-1] != "}"

    def _clause_before(self, first: int, end: int, column: int) -> int:
        """Returns the last clause that starts before the word."""
        tokens_of = self.view.program.tokens_of
        return next((c for c in range(first, end) if tokens_of(c)[0].span.column > column), end) - 1

    def _clause_so_far(self) -> list[str]:
        for start in range(len(self.lines)):
            written = [token for line in self.lines[start:] for token in line]
            expanded = self.view.expand(written, self.place)
            if expanded is None:
                break
            if (tokens := _last_clause(join_hyphens(expanded, self.view.hyphenated))) is not None:
                return tokens
        # In the arguments or the body of a macro, or after a mistake, a value is the best guess.
        return ["x", "="]


def _unfinished_lines(source: Source, line: int) -> list[tuple[str, ...]]:
    lines: list[tuple[str, ...]] = []
    for number in reversed(range(max(line - _MOST_LINES_BACK, 0), line)):
        tokens = source.tokens[number]
        is_continued = number > 0 and source.lines[number - 1].rstrip().endswith("\\")
        if tokens and (tokens[-1] in _ENDINGS or "#" in tokens or tokens[0] == VERBATIM or is_continued):
            break
        if tokens:
            lines.append(tokens)
    return lines[::-1]


def _last_clause(tokens: list[str]) -> list[str] | None:
    """Returns the tokens of the last, unfinished clause, or None if it is wrong already."""
    while tokens:
        if first_clause(tokens):
            del tokens[: valid_length(tokens)]
        elif (good := valid_length(tokens)) < len(tokens):
            ending = next((index for index in range(good, len(tokens)) if tokens[index] in _ENDINGS), None)
            if ending is None:
                return None
            del tokens[: ending + 1]
        else:
            break
    return tokens


def _is_in_comment(source: Source, line: int, column: int) -> bool:
    lines = source.text.split("\n", line + 1)
    before = "\n".join([*lines[:line], lines[line][:column]])
    # A character typed here would belong to the comment.
    return any(m.end() > len(before) for m in COMMENT_OR_STRING.finditer(before + "x"))
