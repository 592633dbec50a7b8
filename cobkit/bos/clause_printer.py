"""From clauses to text, laid out as the community writes it: tabs, and each brace on its own line."""

# native: code

from __future__ import annotations

from collections.abc import Iterable

from cobkit.base.light_typing import Any
from cobkit.base.memo import memoize
from cobkit.bos import syntax
from cobkit.bos.syntax import Chain, Clause, Group, Phrase

_DEEPEST_INDENT = 40
_CLOSERS = {"(": ")", "[": "]", "<": ">"}


def expression_text(expr: Any) -> str:
    """Of an Expr, or of a list of arguments. It adds no parentheses: the tree holds those that are needed."""
    if isinstance(expr, str):
        return expr
    if isinstance(expr, Phrase):
        return expr.form.template.format(*map(expression_text, expr.slots))
    if isinstance(expr, Chain):
        first, *others = map(expression_text, expr.operands)
        return first + "".join([f" {operator.upper()} {text}" for operator, text in zip(expr.operators, others)])
    if isinstance(expr, Group):
        opener = expr.bracket if expr.bracket in _CLOSERS else expr.bracket + "("
        return opener + expression_text(expr.inner) + _CLOSERS[opener[-1]]
    return ", ".join(map(expression_text, expr))


@memoize
def clause_text(clause: Clause) -> str:
    if isinstance(clause, syntax.Action):
        return expression_text(clause.phrase) + ";"
    if isinstance(clause, syntax.Assign):
        return f"{clause.step}{clause.name};" if clause.step else f"{clause.name} = {expression_text(clause.value)};"
    if isinstance(clause, syntax.If):
        return f"if ({expression_text(clause.condition)})"
    if isinstance(clause, syntax.Loop):
        condition = expression_text(clause.condition or "")
        if clause.keyword == "while":
            return f"while ({condition})"
        first, step = (clause_text(part)[:-1] if part else "" for part in (clause.first, clause.step))
        return f"for ({first}; {condition}; {step})"
    if isinstance(clause, syntax.Header):
        return f"{clause.name}({', '.join(clause.parameters)})"
    if isinstance(clause, syntax.Declare):
        return f"{clause.keyword} {', '.join(clause.names)};"
    if isinstance(clause, syntax.Label):
        return clause.name + ":"
    if isinstance(clause, syntax.Word):
        return clause.text if clause.text in ("{", "}", "else", ";") else clause.text + ";"
    assert isinstance(clause, syntax.Verbatim)
    return clause.text


def lay_out(clauses: Iterable[Clause]) -> list[str]:
    """The text of each clause, led by the white space that sets it off from the one before."""
    parts = []
    depth = 0
    indent = "\n"
    previous = ""
    for text in map(clause_text, clauses):
        if text == "}":
            depth -= 1
            indent = "\n" + "\t" * min(depth, _DEEPEST_INDENT)
        parts.append(" " + text if previous == "else" and text != "{" else indent + text)
        if text == "{":
            depth += 1
            indent = "\n" + "\t" * min(depth, _DEEPEST_INDENT)
        previous = text
    return parts
