"""This module defines and expands macros as C does."""

# native: source

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from cobkit.base import limits
from cobkit.base.light_typing import final
from cobkit.bos.clauses import is_name
from cobkit.bos.lexer import JOINT, TOKEN
from cobkit.bos.records import ExpansionEnd, Macro, Token

MACRO_HEAD = re.compile(r"\W*?([A-Za-z_]\w*(?:-\w+)*)(?:\(([\w\s,.]*)\))?", re.ASCII)
_REST = "__VA_ARGS__"
_TOKEN_SIZE = 32
"""So many characters count as one more token."""


class MacroError(Exception):
    """A directive or the use of a macro is wrong. After a fatal one, the unit is not read further."""

    def __init__(self, message: str, token: str = "", is_fatal: bool = False) -> None:
        super().__init__(message)
        self.token = token
        self.is_fatal = is_fatal


def parse_definition(text: str) -> Macro:
    """Returns the macro that the text after `#define` gives."""
    match = MACRO_HEAD.match(text)
    if not match:
        raise MacroError("#define needs a name")
    parameters = None
    body = text[match.end(1) :]
    if match[2] is not None:
        names = tuple(name.strip().replace("...", _REST) for name in match[2].split(",")) if match[2].strip() else ()
        if all(name.isidentifier() for name in names):
            parameters, body = names, text[match.end() :]
    tokens = tuple(TOKEN.findall(body))
    if "##" in tokens[:1] + tokens[-1:]:
        raise MacroError("'##' needs a token on each side")
    is_literal = parameters is None and not any(
        token == "##" or is_name(token) or len(token) > _TOKEN_SIZE for token in tokens
    )
    return Macro(match[1], parameters, tokens, is_literal)


@final
class Expander:
    """This expands macros. `body` may give other tokens for a macro's own, from the first and last token of its use."""

    def __init__(
        self, find: Callable[[str], Macro | None], body: Callable[[Macro, str, str], Sequence[str]] | None = None
    ) -> None:
        self._find = find
        self._body = body
        self._budget = limits.EXPANDED_TOKENS

    def expand(self, tokens: Sequence[str], more: Iterator[Sequence[str]]) -> list[str]:
        """Returns tokens with their macros expanded. `more` yields the next lines, in case arguments go on there."""
        return self._expand(tokens, more, set(), 0)

    def _body_of(self, macro: Macro, use: str, closer: str) -> Sequence[str]:
        return self._body(macro, use, closer) if self._body else macro.body

    def _expand(self, tokens: Sequence[str], more: Iterator[Sequence[str]], active: set[str], depth: int) -> list[str]:
        find = self._find
        done: list[str] = []
        pending = list(tokens)
        pending.reverse()
        while pending:
            token = pending.pop()
            if type(token) is ExpansionEnd:
                active.discard(token)
                continue
            if pending and pending[-1] == JOINT:
                token = self._hyphenated(token, pending)
            macro = find(token)
            if macro is None:
                done.append(token)
                continue
            if macro.is_literal:
                self._spend(len(macro.body), token)
                done += self._body_of(macro, token, token)
                continue
            if token in active or getattr(token, "is_final", False):
                done.append(_final(token))
                continue
            arguments: list[list[str]] = []
            closer = token
            if macro.parameters is not None:
                if not _opens_arguments(pending):
                    done.append(token)
                    continue
                arguments, closer = _arguments(macro, token, pending, more, active)
            replacement = self._substitute(macro, token, self._body_of(macro, token, closer), arguments, active, depth)
            active.add(macro.name)
            pending.append(ExpansionEnd(macro.name))
            pending += reversed(replacement)
        return done

    def _hyphenated(self, first: str, pending: list[str]) -> str:
        """Joins `SIG-AIM` if that is the name of a macro."""
        parts = [first]
        while len(parts) < 8 and pending[-3 * len(parts) :][1:3] == ["-", JOINT] and len(pending) >= 3 * len(parts):
            parts.append(pending[-3 * len(parts)])
        while len(parts) > 1 and not self._find("-".join(parts)):
            parts.pop()
        del pending[len(pending) - 3 * (len(parts) - 1) :]
        return _like(first, "-".join(parts)) if len(parts) > 1 else first

    def _substitute(
        self, macro: Macro, use: str, body: Sequence[str], arguments: list[list[str]], active: set[str], depth: int
    ) -> list[str]:
        if depth > limits.MACRO_DEPTH:
            raise MacroError(f"macro calls nest deeper than the limit of {limits.MACRO_DEPTH}", use, is_fatal=True)
        given = dict(zip(macro.parameters or (), arguments, strict=True))
        expanded: dict[str, list[str]] = {}
        result: list[str] = []
        last: Sequence[str] = ()
        for index, token in enumerate(body):
            before = body[index - 1] if index else None
            after = body[index + 1] if index + 1 < len(body) else None
            if token == "##" or (token == "#" and after in given):
                continue
            part: Sequence[str] = given.get(token, [token])
            if token in given and before == "#":
                self._spend(sum(map(len, part)), use)
                part = [_like(token, _stringize(part))]
            elif token in given and "##" not in (before, after):
                if token not in expanded:
                    self._spend(len(part), use)
                    expanded[token] = self._expand(part, iter(()), active, depth + 1)
                part = expanded[token]
                if isinstance(token, Token):
                    part = [item.in_place_of(token) if isinstance(item, Token) else item for item in part]
            if before == "##" and last:
                left = result.pop()
                joined = left + "".join(part[:1])
                self._spend(len(joined) // 8, use)
                part = [*[_like(left, text) for text in TOKEN.findall(joined)], *part[1:]]
            self._spend(len(part) + 1 + sum(map(len, part)) // _TOKEN_SIZE, use)
            result += part
            last = part
        return result

    def _spend(self, tokens: int, use: str) -> None:
        self._budget -= tokens
        if self._budget < 0:
            raise MacroError(f"macros expand to more than the limit of {limits.EXPANDED_TOKENS} tokens", use, True)


def _like(model: str, text: str) -> str:
    return model.like(text) if isinstance(model, Token) else text


def _final(name: str) -> str:
    token = name.like(name) if isinstance(name, Token) else Token(name)
    token.is_final = True
    return token


def _opens_arguments(pending: list[str]) -> bool:
    return next((token for token in reversed(pending) if type(token) is not ExpansionEnd), None) == "("


def _arguments(
    macro: Macro, use: str, pending: list[str], more: Iterator[Sequence[str]], active: set[str]
) -> tuple[list[list[str]], str]:
    """Takes the arguments of a macro off `pending`, and returns them with their closing parenthesis."""
    parameters = macro.parameters or ()
    takes_rest = parameters[-1:] == (_REST,)
    arguments: list[list[str]] = [[]]
    depth = 0
    while True:
        while not pending:
            line = next(more, None)
            if line is None:
                raise MacroError(f"the arguments of the macro '{macro.name}' have no ')'", use)
            pending += reversed(line)
        token = pending.pop()
        if type(token) is ExpansionEnd:
            active.discard(token)
            continue
        depth += (token == "(") - (token == ")")
        if depth == 0:
            break
        if token == "," and depth == 1 and not (takes_rest and len(arguments) == len(parameters)):
            arguments.append([])
        elif depth > 1 or token != "(":
            arguments[-1].append(token)
    if not parameters and arguments == [[]]:
        return [], token
    if takes_rest and len(arguments) == len(parameters) - 1:
        arguments.append([])
    if len(arguments) != len(parameters):
        wanted = f"{len(parameters)} argument{'s' * (len(parameters) != 1)}"
        raise MacroError(f"the macro '{macro.name}' takes {wanted}, not {len(arguments)}", use)
    return arguments, token


def _stringize(tokens: Sequence[str]) -> str:
    written = [token for token in tokens if token]
    parts = [
        " " * (before[-1].isalnum() and token[0].isalnum()) + token for before, token in zip([" ", *written], written)
    ]
    return '"' + "".join(parts).replace('"', "") + '"'
