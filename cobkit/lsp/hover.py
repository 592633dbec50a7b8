"""What to say about the token under the pointer."""

from __future__ import annotations

from collections.abc import Sequence

from cobkit.base.diagnostics import Span
from cobkit.base.settings import format_scale
from cobkit.base.spec_types import Engine, Flag, Form
from cobkit.bos.lexer import JOINT, lex
from cobkit.bos.printer import clause_text, expression_text
from cobkit.bos.records import Macro, Token
from cobkit.bos.sources import Source
from cobkit.bos.syntax import DECLARED_KINDS, Assign, is_name, is_number, is_scaled
from cobkit.cob.constants import constant_value as builtin_value
from cobkit.cob.instructions import compute, wrap
from cobkit.compiler.lowering import PUSH, lower
from cobkit.compiler.scale_inference import ANGULAR, LINEAR
from cobkit.compiler.target import Target
from cobkit.compiler.unit import constant_value
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.decoder import BY_WORD, decode
from cobkit.generated.encoder import WORDS as MNEMONICS
from cobkit.generated.forms import FORMS
from cobkit.lsp import manual
from cobkit.lsp.findings import judge
from cobkit.lsp.fragments import fitting, whole
from cobkit.lsp.mentions import mention_at, reparse, written
from cobkit.lsp.operands import operands_of
from cobkit.lsp.reading import Reading, Symbol
from cobkit.lsp.session import Session


def hover(session: Session, reading: Reading, source: Source, span: Span) -> str:
    word, engine = written(span), reading.engine
    mention = mention_at(reading, span)
    constant = CONSTANTS.get(word)
    about_constant = manual.of_constant(constant, engine) if constant else ""
    if mention and mention.symbol.kind == "macro":
        return manual.paragraphs(_of_macro(session, reading, source, span), about_constant)
    if mention:
        return _of_symbol(reading, mention.symbol)
    if constant:
        head = f"{word} = {constant.value}" if isinstance(constant, Flag) else manual.port_call(constant)
        return manual.paragraphs(manual.code(head), about_constant)
    if is_scaled(word) or is_number(word):
        return _value_text(session, reading, [word])
    if reading.is_assembly(reading.place_of(span.path, span.line - 1)):
        return of_mnemonic(word, engine)
    forms = _forms(reading, span)
    texts = dict.fromkeys(manual.of_form(form, engine) for form in forms)
    return manual.paragraphs(manual.code("\n".join(manual.spelling(f, engine) for f in forms)), *texts) if forms else ""


def of_mnemonic(word: str, engine: Engine) -> str:
    opcode = decode(MNEMONICS[word.upper()]) if word.upper() in MNEMONICS else None
    return (
        manual.paragraphs(manual.code(manual.instruction(opcode)), manual.of_opcode(opcode, engine)) if opcode else ""
    )


def macro_head(macro: Macro) -> str:
    return macro.name + ("" if macro.parameters is None else f"({', '.join(macro.parameters)})")


def source_text(tokens: Sequence[str]) -> str:
    """As the printer would write them, if they are clauses or a value."""
    lines: list[str] = []
    rest = [token for token in tokens if token != JOINT]
    while len(lines) < 100 and (clause := whole(rest)):
        lines.append(clause_text(clause))
        del rest[: fitting(rest)]
    if rest and (statement := whole([*rest, ";"])):
        return "\n".join([*lines, clause_text(statement).removesuffix(";")])
    value = whole(["x", "=", *rest, ";"])
    return "\n".join([*lines, expression_text(value.value) if isinstance(value, Assign) else " ".join(rest)]).strip()


def _of_symbol(reading: Reading, symbol: Symbol) -> str:
    if symbol.kind == "label":
        return manual.code(symbol.name + ":")
    if symbol.kind == "script":
        head = manual.code(clause_text(reading.program.clauses[reading.declarations[symbol][0]]))
        callin = ENGINE_CALLINS[reading.engine.name].get(symbol.name)
        return manual.paragraphs(head, manual.of_callin(callin, reading.engine) if callin else "")
    keyword = next(keyword for keyword, kind in DECLARED_KINDS.items() if kind == symbol.kind)
    number = [s for s in reading.declarations if (s.kind, s.script) == (symbol.kind, symbol.script)].index(symbol)
    return manual.paragraphs(manual.code(f"{keyword} {symbol.name};"), f"{symbol.kind.capitalize()} {number}.")


def _of_macro(session: Session, reading: Reading, source: Source, span: Span) -> str:
    name = written(span)
    place = reading.place_of(span.path, span.line - 1)
    defined = [(at, macro) for _, other, macro, at in reading.text.definitions if other == name and macro]
    holding = reading.macros_at(place).get(name)
    macro = dict(defined).get(place) or (holding.macro if holding else next((macro for _, macro in defined), None))
    if macro is None:
        return "This macro is not defined."
    use: list[str] = list(lex(name))
    if macro.parameters is not None:
        use += _arguments(lex(source.lines[span.line - 1][span.column - 1 + span.width :]))
    is_use = holding is not None and holding.macro is macro and place not in dict(defined)
    expansion = reading.expand(use if is_use else macro.body, place, iter(source.tokens[span.line :]))
    head = manual.code(f"#define {macro_head(macro)} {source_text(macro.body)}".rstrip())
    if expansion is None or expansion == [name]:
        return head
    expanded = manual.paragraphs("Expands to", manual.code(source_text(expansion)))
    return manual.paragraphs(
        head, expanded * (tuple(expansion) != macro.body), _value_text(session, reading, expansion)
    )


def _arguments(tokens: Sequence[str]) -> Sequence[str]:
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if depth <= 0:
            return tokens[: index + (token == ")")]
    return tokens


def _value_text(session: Session, reading: Reading, tokens: Sequence[str]) -> str:
    judge(session, reading)
    dialect, unit = reading.dialect, reading.compilation
    given, rounding = unit.fixed(reading.settings) if unit else ({}, None)
    usual = session.scales.get(reading.path, {LINEAR: dialect.linear_scale, ANGULAR: dialect.angular_scale})
    scales = {bracket: given.get(bracket) or scale for bracket, scale in usual.items()}
    value = _value(reading, tokens, scales, rounding or dialect.rounding)
    if value is None:
        return ""
    used = dict.fromkeys(token[0] + "1" + token[-1] for token in tokens if token and is_scaled(token))
    basis = " and ".join(f"`{one}` = {format_scale(scales[one[0]])}" for one in used)
    is_guess = basis and reading.path not in session.scales and not all(given.get(one[0]) for one in used)
    proviso = ", unless the unit's .cob tells otherwise once this compiles" if is_guess else ""
    return f"Compiles to `{value}` (`0x{value & 0xFFFFFFFF:X}`){basis and ', with '}{basis}{proviso}."


def _value(reading: Reading, tokens: Sequence[str], scales: dict[str, float], rounding: str) -> int | None:
    """Runs the code of an expression, if it needs no variable."""
    clause = whole(["x", "=", *tokens, ";"])
    if clause is None or fitting(["x", "=", *tokens, ";"]) != len(tokens) + 3:
        return None
    template = lower(clause, Target(reading.dialect.name, reading.engine.name))
    words = template.words[:-2]
    for offset, _, name in template.gaps[:-1]:
        if name not in CONSTANTS:
            return None
        words[offset + 1] = builtin_value(name, reading.engine)[0]
    stack: list[int] = []
    code = iter(words)
    for word in code:
        if word == PUSH:
            constant = next(code)
            stack.append(wrap(constant if isinstance(constant, int) else constant_value(constant, scales, rounding)))
            continue
        opcode = BY_WORD.get(word)
        count = len(opcode.pops) if opcode else 0
        result = compute(opcode, reading.engine.name, *stack[-count:]) if opcode and 0 < count <= len(stack) else None
        if result is None:
            return None
        stack[-count:] = [result]
    return stack[0] if len(stack) == 1 and not template.problems else None


def _forms(reading: Reading, span: Span) -> list[Form]:
    """The one that is written there if the parser tells, else all that have the word."""
    word = written(span).lower()
    line = reading.line_after(reading.place_of(span.path, span.line - 1))
    for clause in reversed(range(max(reading.clause_from(line - 1) - 1, 0), reading.clause_from(line))):
        if is_name(word) and span in [token.span for token in reading.program.tokens_of(clause)]:
            operands = list(operands_of(reparse(reading, clause), reading.engine.name))
            later = [o for o in operands if isinstance(o.token, Token) and o.token.span > span]
            for operand in [*later, *reversed(operands)]:
                if operand.form and word in lex(operand.form.template.lower()):
                    return [operand.form]
    return manual.forms_of(word, reading.engine) or [form for form in FORMS if form.keyword == word and form.meanings]
