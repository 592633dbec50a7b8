"""What only a source shows: numbers and generated names where the author's own names belong."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import Diagnostic, Problem, Quota
from cobkit.bos.syntax import Action, Assign, Chain, Clause, If, Loop, is_number
from cobkit.compiler.scope import PREFIXES
from cobkit.compiler.translation import Translation
from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL

_MASKS = (SIGNAL.name, SET_SIGNAL_MASK.name)


def check(unit: Translation) -> Iterator[Diagnostic]:
    program, scope = unit.program, unit.emitter.scope
    generated = [symbol for symbol in scope.declared["static"] if symbol.name.startswith(PREFIXES["static"] + "_")]
    for symbol in generated[:1]:
        message = f"'{symbol.name}' is a decompiler's name; give the statics names that say what they hold"
        yield program.diagnose(symbol.clause, Problem("", "unnamed-global", message, symbol.name))

    distinct = set(program.clauses)
    pieces = {symbol.name.lower() for symbol in scope.declared["piece"]}
    holders = {c.name.lower() for c in distinct if isinstance(c, Assign) and str(c.value).lower() in pieces}
    suspects: dict[Clause, Problem] = {}
    for clause in distinct:
        if isinstance(clause, Action) and len(clause.phrase.slots) == 1:
            operand, meanings = clause.phrase.slots[0], clause.phrase.form.meanings
            if (
                meanings
                and meanings[0].opcode in _MASKS
                and isinstance(operand, str)
                and is_number(operand)
                and operand != "0"
            ):
                suspects[clause] = Problem("", "raw-signal", f"give the signal {operand} a name with #define", operand)
        elif holders and isinstance(clause, If | Loop) and isinstance(test := clause.condition, Chain):
            for left, operator, right in zip(test.operands, test.operators, test.operands[1:]):
                if (
                    operator in ("==", "!=")
                    and str(left).lower() in holders
                    and isinstance(right, str)
                    and right.isdigit()
                ):
                    message = f"'{left}' holds a piece, and {right} means another once the pieces are reordered"
                    suspects[clause] = Problem("", "piece-as-number", message, right)
    quota = Quota()
    for index, clause in enumerate(program.clauses) if suspects else ():
        suspect = suspects.get(clause)
        if not suspect or program.locator.is_swapped_in(suspect.token, program.line_of(index)):
            continue
        if message := quota.admit(suspect.severity, suspect.rule, suspect.message):
            found = program.diagnose(index, suspect._replace(message=message))
            # A number that came out of a macro has a name.
            if found.span.text.startswith(suspect.token, found.span.column - 1):
                yield found
