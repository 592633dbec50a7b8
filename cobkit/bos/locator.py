"""This module finds where a token stood. Reading keeps no columns, so the line is read again when one is asked for."""

# native: source

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from cobkit.base.diagnostics import Diagnostic, Note, Problem, Span
from cobkit.base.light_typing import Final, final
from cobkit.bos.lexer import TOKEN, VERBATIM, token_extents
from cobkit.bos.macros import Expander, MacroError
from cobkit.bos.preprocessed import Inclusion, PreprocessedText
from cobkit.bos.preprocessor import NOWHERE
from cobkit.bos.records import Definition, Expansion, Macro, Token

_MOST_NOTES: Final = 8


@final
class Locator:
    """This finds the places of a unit's tokens."""

    def __init__(self, text: PreprocessedText) -> None:
        self._text = text
        self._located: dict[int, list[Token]] = {}
        self._bodies: dict[int, list[Token]] = {}
        self._firsts = [inclusion.first for inclusion in text.inclusions]
        self._histories: dict[str, list[Definition]] | None = None

    def tokens(self, line: int) -> list[Token]:
        """Returns the tokens of one of the preprocessor's lines, with their places."""
        if line not in self._located:
            self._located[line] = self._locate(line)
        return self._located[line]

    def following(self, line: int, start: int, count: int) -> Iterator[Token]:
        """Yields up to `count` tokens from one on, across lines."""
        while count > 0 and line < len(self._text.lines):
            tokens = self.tokens(line)[start : start + count]
            yield from tokens
            line, start, count = line + 1, max(0, start - len(self._text.lines[line].tokens)), count - len(tokens)

    def is_as_written(self, line: int) -> bool:
        """Tells whether one of the preprocessor's lines is a whole line of a file, which no macro has changed."""
        place = self._text.places[line]
        first, source, _ = self.inclusion(place)
        return source.lexed[place - first] is self._text.lines[line]

    def place_of(self, line: int, start: int, count: int) -> tuple[Span, tuple[Note, ...]]:
        """Returns the span of some tokens, as far as they stand on the line of the first, and the notes of that one."""
        if self.is_as_written(line) and start < self._text.lines[line].size:
            # The other tokens of such a line need no places.
            place = self._text.places[line]
            first, source, _ = self.inclusion(place)
            extents = token_extents(source.lexed[place - first].text)
            column, end = extents[start][0], extents[min(start + count, len(extents)) - 1][1]
            return source.span(place - first, column, end - column), self.includers(place)
        tokens = list(self.following(line, start, count))
        span = tokens[0].span
        end = max([token.span.column + token.span.width for token in tokens if token.span[:2] == span[:2]])
        return span._replace(width=end - span.column), tokens[0].notes

    def origin(self, token: Token) -> Span:
        """Returns where a token is written. For one from a macro's body, that is in the #define."""
        if token.expansion is None or token.expansion.definition.place == NOWHERE:
            return token.span
        _, _, macro, place = token.expansion.definition
        assert macro
        if place not in self._bodies:
            first, source, _ = self.inclusion(place)
            self._bodies[place] = []
            for number, tokens in enumerate(self.written(place), place - first):
                self._bodies[place] += tokens
                if not source.lines[number].rstrip().endswith("\\"):
                    break
        written = self._bodies[place][token.ordinal - len(macro.body) :]
        return written[0].span if written[0] == token else token.span

    def at_place(self, place: int, problem: Problem, start: int = 0) -> Diagnostic:
        """Returns a diagnostic for a problem with a whole line. Its token is looked for from column `start` on."""
        span = self.span(place)
        column = span.text.find(problem.token, start) if problem.token else -1
        if column >= 0:
            span = span._replace(column=column + 1, width=len(problem.token))
        return Diagnostic(problem.severity, problem.rule, problem.message, span, self.includers(place))

    def span(self, place: int) -> Span:
        """Returns the span of the code at a place."""
        if place == NOWHERE:
            return Span(self._text.path)
        inclusion = self.inclusion(place)
        return inclusion.source.span(place - inclusion.first)

    def includers(self, place: int) -> tuple[Note, ...]:
        """Returns a note for each #include that leads to a place."""
        notes: list[Note] = []
        while place != NOWHERE and (place := self.inclusion(place).included_at) != NOWHERE:
            notes.append(Note(self.span(place), "included from here"))
        return tuple(dict.fromkeys(notes))[:_MOST_NOTES] if notes else ()

    def definition(self, name: str, line: int) -> Definition | None:
        """Returns the last #define or #undef of a macro before one of the preprocessor's lines."""
        if self._histories is None:
            self._histories = {}
            for definition in self._text.definitions:
                self._histories.setdefault(definition.name, []).append(definition)
        history = self._histories.get(name, [])
        latest = bisect_right(history, line, key=lambda definition: definition.after)
        return history[latest - 1] if latest else None

    def inclusion(self, place: int) -> Inclusion:
        """Returns the reading of a file that a place belongs to."""
        return self._text.inclusions[bisect_right(self._firsts, place) - 1]

    def written(self, place: int) -> Iterator[list[Token]]:
        """Yields the tokens of each line of a file from a place on, before macros are expanded."""
        first, source, _ = self.inclusion(place)
        notes = self.includers(place)
        for number in range(place - first, len(source.lines)):
            tokens = []
            for match in TOKEN.finditer(source.lines[number]):
                token = Token(match[0])
                token.span, token.notes = source.span(number, match.start(), len(token)), notes
                tokens.append(token)
            yield tokens

    def _locate(self, line: int) -> list[Token]:
        place, expected = self._text.places[line], self._text.lines[line].tokens
        written = self.written(place)
        tokens = next(written)
        if "#" in tokens:
            tokens = tokens[: tokens.index(Token("#"))]
        try:
            located = tokens if tuple(tokens) == expected else _Tracer(self, line).expand(tokens, written)
        except MacroError:
            located = []
        if expected[0] != VERBATIM and tuple(located) == expected:
            return [token for token in located if isinstance(token, Token)]
        whole = Token()
        whole.span, whole.notes = self.span(place), self.includers(place)
        return [whole.like(text) for text in expected]


@final
class _Tracer:
    """This gives the tokens of a macro's body the place of its use, and a note on its definition."""

    def __init__(self, locator: Locator, line: int) -> None:
        self._locator = locator
        self._line = line

    def expand(self, tokens: Sequence[str], more: Iterator[Sequence[str]]) -> list[str]:
        return Expander(self._find, self._body).expand(tokens, more)

    def _find(self, name: str) -> Macro | None:
        definition = self._locator.definition(name, self._line)
        return definition.macro if definition else None

    def _body(self, macro: Macro, use: str, closer: str) -> Sequence[str]:
        definition = self._locator.definition(macro.name, self._line)
        assert definition
        assert isinstance(use, Token)
        assert isinstance(closer, Token)
        note = Note(self._locator.span(definition.place), f"from the macro '{macro.name}', defined here")
        notes = (note, *use.notes[-_MOST_NOTES:])
        expansion = Expansion(definition, use, closer)
        body = list(map(Token, macro.body))
        for ordinal, token in enumerate(body):
            token.span, token.notes, token.expansion, token.ordinal = use.span, notes, expansion, ordinal
        return body
