"""What has been typed of the clause at the cursor."""

from __future__ import annotations

import re

from cobkit.bos.lexer import COMMENT_OR_STRING, VERBATIM, lex
from cobkit.bos.records import Token
from cobkit.bos.sources import Source
from cobkit.cob.instructions import AXES
from cobkit.generated.grammar import WORDS
from cobkit.lsp.fragments import BLANK, finished, fitting, joined, whole
from cobkit.lsp.operands import Operand, operands_of
from cobkit.lsp.reading import OUTSIDE, Reading

_MOST_LINES_BACK = 50
_LONGEST_WORD = 200
_ENDINGS = (";", "{", "}")
_DEFINITION = re.compile(r"\s*#\s*define\s+[\w-]+(?:\([^)]*\)|(?=\s))", re.IGNORECASE)


def typed_word(before: str, names: set[str]) -> str:
    """The start of a word at the end of a text. A hyphen belongs to it if one of the names goes on that way."""
    match = re.search(r"[\w-]*$", before[-_LONGEST_WORD:], re.ASCII)
    parts = match[0].split("-") if match else [""]
    while len(parts) > 1 and not any(name.startswith("-".join(parts).lower()) for name in names):
        del parts[0]
    return "-".join(parts)


class Cursor:
    def __init__(self, reading: Reading, source: Source, line: int, column: int) -> None:
        self.reading = reading
        self.place = reading.place_of(source.path, line)
        self.text = source.lines[line][:column]
        """Of its line, up to it."""
        self.word = typed_word(self.text, {*WORDS, *AXES, *reading.hyphenated})
        self.is_in_comment = _is_in_comment(source, line, column)
        definition = _DEFINITION.match(self.text)
        self.is_in_macro = bool(definition)
        before = self.text[definition.end() if definition else 0 : len(self.text) - len(self.word)]
        self.lines = [*([] if definition else _unfinished_lines(source, line)), lex(before)]
        """The tokens before the word, as written, back to where a statement surely starts."""
        own = reading.line_after(self.place)
        first = own - (own > 0 and reading.text.places[own - 1] == self.place)
        self.clause = self._clause_before(reading.clause_from(first), reading.clause_from(own), column - len(self.word))
        script = reading.script_at(self.clause)
        self.is_in_script = script != OUTSIDE and (self.clause < reading.scripts[script].last or self._is_unclosed())
        self.tokens = self._clause_so_far()

    def next_operand(self) -> Operand | None:
        """What a name would be here."""
        tokens = [*self.tokens, Token(BLANK)]
        clause = finished(tokens) if self.tokens and fitting(tokens) == len(tokens) else None
        return next((o for o in operands_of(clause, self.reading.engine.name) if o.token == BLANK), None)

    def _is_unclosed(self) -> bool:
        return self.reading.program.tokens_of(self.clause)[-1] != "}"

    def _clause_before(self, first: int, end: int, column: int) -> int:
        """The last one that starts before the word."""
        tokens_of = self.reading.program.tokens_of
        return next((c for c in range(first, end) if tokens_of(c)[0].span.column > column), end) - 1

    def _clause_so_far(self) -> list[str]:
        for start in range(len(self.lines)):
            written = [token for line in self.lines[start:] for token in line]
            expanded = self.reading.expand(written, self.place)
            if expanded is None:
                break
            if (tokens := _last_clause(joined(expanded, self.reading.hyphenated))) is not None:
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
        lines += [tokens] * bool(tokens)
    return lines[::-1]


def _last_clause(tokens: list[str]) -> list[str] | None:
    """None if it is wrong already."""
    while tokens:
        if whole(tokens):
            del tokens[: fitting(tokens)]
        elif (good := fitting(tokens)) < len(tokens):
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
