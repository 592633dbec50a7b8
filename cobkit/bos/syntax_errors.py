"""This module finds the words for a syntax error."""

from __future__ import annotations

from cobkit.base import limits
from cobkit.base.diagnostics import did_you_mean
from cobkit.bos.clauses import FOREIGN_ELSE_IFS, is_name
from cobkit.bos.lexer import DASHES, JOINT
from cobkit.bos.parser import Mismatch
from cobkit.bos.terminals import symbol_of
from cobkit.cob.instructions import AXES
from cobkit.generated.forms import FORMS, INFIX
from cobkit.generated.grammar import MARKS, ROWS, WORDS

_TITLES = {"NAME": "a name", "AXIS": "an axis (x-axis, y-axis or z-axis)"}


def explain(tokens: list[str], error: Mismatch) -> tuple[int, str]:
    """Returns the token to point at in a broken clause, and what to say."""
    index = min(error.index, len(tokens) - 1)
    found = tokens[index]
    if not error.expected:
        return index, f"the expression nests deeper than the limit of about {limits.EXPRESSION_DEPTH}"
    if error.index == len(tokens):
        return index, f"the text ends where {_expected(tokens, error)} should follow"
    if found in DASHES:
        return index, "this is a typographic dash; write '-'"
    if found == '"':
        return index, "this string has no closing '\"'"
    if tokens[0].lower() in FOREIGN_ELSE_IFS:
        return 0, "write 'else if'"
    if found == ":" and "?" in tokens[:index]:
        return index, "BOS has no `a ? b : c`; use if and else"
    for at in range(index):
        if tokens[at] == tokens[at + 1] and tokens[at] in ("<", ">"):
            return at, "BOS has no shift; multiply or divide by a power of 2"
    if symbol_of(tokens[0]) == "NAME" or tokens[1:2] == [JOINT]:
        word = _word_at(tokens, 0)
        if index <= word.count("-") * 3 + 1:
            if found in INFIX or found in ("+=", "-="):
                return index, f"expected '=' after '{word}'; BOS has `x = x + 1;` and `++x;`, but no `x++` or `x += 1`"
            return 0, f"unknown statement '{word}'{did_you_mean(word, [s for s in ROWS[0] if s in WORDS])}"
    word = _word_at(tokens, index)
    choices = [symbol for symbol in error.expected if symbol in WORDS]
    if "AXIS" in error.expected:
        choices += AXES
    hint = did_you_mean(word, choices) if is_name(word) else ""
    if found == "=" and "==" in error.expected:
        hint = "; to compare, write '=='"
    return index, f"expected {_expected(tokens, error)}, found '{word}'{hint}"


def _word_at(tokens: list[str], index: int) -> str:
    end = index + 1
    while tokens[end : end + 2] == [JOINT, "-"]:
        end += 3
    return "".join(tokens[index:end])


def _expected(tokens: list[str], error: Mismatch) -> str:
    symbols = set(error.expected)
    if error.index == 0:
        return "a statement"
    if "NUMBER" in symbols and "*" not in symbols:
        return "a value"
    if "*" in symbols or (symbols == {")"} and tokens[error.index - 1] != "("):
        # The tables merge all that can follow a value anywhere; only this statement's own words help.
        seen = tokens[: error.index]
        if seen.count("(") > seen.count(")"):
            return "an operator or ')'"
        own = {word for form in FORMS if form.keyword == tokens[0].lower() for word in form.template.split()}
        symbols = (own & symbols) - {token.lower() for token in seen} or {";"}
    titles = sorted(_TITLES.get(s) or f"'{s}'" for s in symbols if s in _TITLES or s in WORDS or s in MARKS)
    return " or ".join(filter(None, [", ".join(titles[:-1]), *titles[-1:]]))
