"""This module describes the token under the pointer."""

from __future__ import annotations

from collections.abc import Sequence

from cobkit.base.diagnostics import Span
from cobkit.base.settings import format_scale
from cobkit.base.spec_types import Engine, Flag, Form
from cobkit.bos import ast
from cobkit.bos.clauses import DECLARED_KINDS, is_name, is_number, is_scaled
from cobkit.bos.lexer import JOINT, lex
from cobkit.bos.printer import print_head, print_node
from cobkit.bos.records import Macro
from cobkit.bos.sources import Source
from cobkit.bos.symbols import Symbol
from cobkit.bos.visitor import path_to
from cobkit.cob.constants import constant_value
from cobkit.compiler.readings import read
from cobkit.compiler.scales.decision import ScaleDecision
from cobkit.compiler.target import Target
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.decoder import decode
from cobkit.generated.encoder import WORDS as MNEMONICS
from cobkit.generated.forms import FORMS
from cobkit.lsp import documentation as docs
from cobkit.lsp.fragments import first_clause, valid_length
from cobkit.lsp.occurrences import occurrence_at, text_at
from cobkit.lsp.unit_view import UnitView

_MOST_STATEMENTS = 100


def hover(view: UnitView, source: Source, span: Span, scales: ScaleDecision | None) -> str:
    """Returns Markdown about the token at a span, or "" if there is nothing to say."""
    word, engine = text_at(span), view.engine
    found = occurrence_at(view, span)
    constant = CONSTANTS.get(word)
    about_constant = docs.of_constant(constant, engine) if constant else ""
    if found and found.symbol.kind == "macro":
        return docs.paragraphs(_of_macro(view, source, span, scales), about_constant)
    if found:
        return _of_symbol(view, found.symbol)
    if constant:
        head = f"{word} = {constant.value}" if isinstance(constant, Flag) else docs.port_call(constant)
        return docs.paragraphs(docs.code(head), about_constant)
    if is_scaled(word) or is_number(word):
        return _of_value(view, [word], scales)
    if view.is_assembly(view.place_of(span.path, span.line - 1)):
        return of_mnemonic(word, engine)
    forms = _forms(view, span)
    texts = dict.fromkeys(docs.of_form(form, engine) for form in forms)
    return docs.paragraphs(docs.code("\n".join(docs.spelling(form, engine) for form in forms)), *texts) if forms else ""


def of_mnemonic(word: str, engine: Engine) -> str:
    """Returns Markdown about an instruction of a listing, or "" if the word is none."""
    opcode = decode(MNEMONICS[word.upper()]) if word.upper() in MNEMONICS else None
    return docs.paragraphs(docs.code(docs.instruction(opcode)), docs.of_opcode(opcode, engine)) if opcode else ""


def macro_head(macro: Macro) -> str:
    """Returns a macro's name with its parameters."""
    return macro.name + ("" if macro.parameters is None else f"({', '.join(macro.parameters)})")


def _printed(view: UnitView, tokens: Sequence[str]) -> str:
    """Lays out tokens as the printer does, as far as they are statements or a value."""
    lines: list[str] = []
    rest = [token for token in tokens if token != JOINT]
    while len(lines) < _MOST_STATEMENTS and (clause := first_clause(rest)):
        size = valid_length(rest)
        is_mark = size == 1 and rest[0] != ";"
        lines.append(rest[0] if is_mark else print_head(view.builder.fragment(clause, rest[:size])))
        del rest[:size]
    if rest and (clause := first_clause([*rest, ";"])):
        lines.append(print_head(view.builder.fragment(clause, rest)).removesuffix(";"))
    elif clause := first_clause(assignment := ["x", "=", *rest, ";"]):
        lines.append(print_node(view.builder.fragment(clause, assignment).children()[1]))
    else:
        lines.append(" ".join(rest))
    return "\n".join(lines).strip()


def _of_symbol(view: UnitView, symbol: Symbol) -> str:
    if symbol.kind == "label":
        return docs.code(symbol.name + ":")
    if symbol.kind == "script":
        callin = ENGINE_CALLINS[view.engine.name].get(symbol.name)
        head = docs.code(print_head(view.statement(symbol.clause)))
        return docs.paragraphs(head, docs.of_callin(callin, view.engine) if callin else "")
    keyword = next(keyword for keyword, kind in DECLARED_KINDS.items() if kind == symbol.kind)
    return docs.paragraphs(docs.code(f"{keyword} {symbol.name};"), f"{symbol.kind.capitalize()} {symbol.number}.")


def _of_macro(view: UnitView, source: Source, span: Span, scales: ScaleDecision | None) -> str:
    name = text_at(span)
    place = view.place_of(span.path, span.line - 1)
    defined = {at: macro for _, other, macro, at in view.text.definitions if other == name and macro}
    holding = view.macros_at(place).get(name)
    macro = defined.get(place) or (holding.macro if holding else next(iter(defined.values()), None))
    if macro is None:
        return "This macro is not defined."
    use: list[str] = list(lex(name))
    if macro.parameters is not None:
        use += _arguments(lex(source.lines[span.line - 1][span.column - 1 + span.width :]))
    is_use = holding is not None and place not in defined
    expansion = view.expand(use if is_use else macro.body, place, iter(source.tokens[span.line :]))
    head = docs.code(f"#define {macro_head(macro)} {_printed(view, macro.body)}".rstrip())
    if expansion is None or expansion == [name]:
        return head
    if tuple(expansion) != macro.body:
        head = docs.paragraphs(head, "Expands to", docs.code(_printed(view, expansion)))
    return docs.paragraphs(head, _of_value(view, expansion, scales))


def _arguments(tokens: Sequence[str]) -> Sequence[str]:
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if depth <= 0:
            return tokens[: index + (token == ")")]
    return tokens


def _of_value(view: UnitView, tokens: Sequence[str], decision: ScaleDecision | None) -> str:
    """Says what an expression compiles to, if it needs no variable."""
    numbers = [str(constant_value(token, view.engine)[0]) if token in CONSTANTS else token for token in tokens]
    assignment = ["x", "=", *numbers, ";"]
    clause = first_clause(assignment)
    if decision is None or clause is None or valid_length(assignment) != len(assignment):
        return ""
    reading = read(clause, Target(view.text.dialect.name, view.engine.name), decision.scales)
    if len(reading.form) != 1 or not isinstance(value := reading.form[0], int) or reading.template.problems:
        return ""
    text = f"Compiles to `{value}` (`0x{value & 0xFFFFFFFF:X}`)"
    units = dict.fromkeys(token[0] + "1" + token[-1] for token in tokens if token and is_scaled(token))
    if units:
        text += ", with " + " and ".join(f"`{unit}` = {format_scale(decision.scales.of(unit[0]))}" for unit in units)
    choices = [decision.of(unit[0]) for unit in units]
    if any(choice.problem or (choice.origin == "default" and view.code and view.code.errors) for choice in choices):
        text += ", which is only a guess"
    return text + "."


def _forms(view: UnitView, span: Span) -> list[Form]:
    """Returns the spelling that is written at a span if the parser tells, and else all that start with its word."""
    word = text_at(span).lower()
    for clause in view.clauses_on(view.line_after(view.place_of(span.path, span.line - 1)) - 1):
        for node in reversed(path_to(view.statement(clause), span)):
            if isinstance(node, ast.CallExpr) and is_name(word) and word in lex(node.form.template.lower()):
                return [node.form]
    return docs.forms_of(word, view.engine) or [form for form in FORMS if form.keyword == word and form.meanings]
