"""These checks find pieces, variables and arguments that are unused, unset, or passed wrongly."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO
from cobkit.base.light_typing import Final
from cobkit.generated import opcodes
from cobkit.ir.call_graph import CallSite, Procedure
from cobkit.ir.def_use import referenced
from cobkit.ir.nodes import Expr
from cobkit.lint.context import LintContext
from cobkit.lint.fixes import remove_declared_name
from cobkit.lint.registry import NAME, Declared, Finding, check
from cobkit.lint.rules.values import operations_in, unset_divisors

_GENERATED = ("func_var_", "local_")
_MOST_LOCALS: Final = 256
_MOST_PARAMETERS: Final = 64


@check("unused-piece")
def unused_pieces(context: LintContext) -> Iterator[Finding]:
    """Finds pieces that are neither animated nor used as values."""
    for number in sorted(context.unused_pieces):
        yield Finding(Declared("piece", number), f"the piece '{NAME}' is never used")


@check("unused-static", "static-never-set")
def idle_statics(context: LintContext) -> Iterator[Finding]:
    """Finds statics that nothing sets, whether they are read or not."""
    unset = [n for n in range(context.script.cob.static_count) if n not in context.set_statics]
    is_any_read = bool(unset) and not context.referenced("static").isdisjoint(unset)
    divisors = unset_divisors(context, operations_in(context)) if is_any_read else {}
    for number in unset:
        place = Declared("static", number)
        if number not in context.referenced("static"):
            yield Finding(place, f"the static '{NAME}' is never used", fix=remove_declared_name, rule="unused-static")
        elif number not in divisors:
            yield Finding(
                place, f"the static '{NAME}' is read but never set, so it is always 0", rule="static-never-set"
            )


@check("unused-local")
def unused_locals(context: LintContext) -> Iterator[Finding]:
    """Finds variables that are neither read nor set."""
    for procedure in context.procedures:
        slots = _variable_slots(context, procedure)
        if not slots:
            continue
        used = referenced([procedure.function], "local")
        if unused := [slot for slot in slots if slot not in used]:
            fix = None if _depends_on_slots(procedure, range(unused[0], slots[-1] + 1)) else remove_declared_name
            for slot in unused:
                yield Finding(
                    Declared("local", slot, procedure.number), f"the variable '{NAME}' is never used", fix=fix
                )


def _depends_on_slots(procedure: Procedure, slots: range) -> bool:
    """Tells whether a script may act in another way once its variables have other slots."""
    if not procedure.function.is_regular or procedure.end in procedure.reached:
        return True
    # Such a variable holds what Lua passed, or what an earlier thread left.
    return any(procedure.unset_reads(("local", slot)) for slot in slots)


@check("uninitialized-local")
def unset_locals(context: LintContext) -> Iterator[Finding]:
    """Finds variables that are read before they are set, on an engine that does not clear them."""
    for procedure in context.procedures:
        # The engine fills the first few locals of a call-in that has any arguments.
        filled = context.semantics.callin_locals if procedure.callin and procedure.callin.parameters else 0
        for slot in _variable_slots(context, procedure):
            if slot >= filled and (early := procedure.unset_reads(("local", slot))):
                name = context.script.source_map.name_of("local", slot, procedure.number)
                is_certain = all(index >= early[0] for index in procedure.stores_of(("local", slot)))
                when = "is read before it is set" if is_certain else "is read here, and some path has not set it"
                message = f"'{name}' {when}; on {context.engine.title} it holds what an earlier thread left"
                yield Finding(procedure.position(early[0]), message, "" if is_certain else INFO)


def _variable_slots(context: LintContext, procedure: Procedure) -> list[int]:
    """Returns the slots of a script's locals, but for those that arrive with a value or are meant to."""
    declared = context.parameter_count(procedure.number)
    if procedure.is_lua or (declared is None and procedure.callin is None and not procedure.callers):
        return []
    given = declared or 0
    if procedure.callin is not None:
        given = max(given, len(procedure.callin.parameters))
    for call in procedure.callers:
        given = max(given, call.arguments)
    return [slot for slot in range(given, min(procedure.slots, _MOST_LOCALS))]  # noqa: C416


@check("arg-count")
def wrong_argument_counts(context: LintContext) -> Iterator[Finding]:
    """Finds calls that pass more arguments than a script takes, or fewer than it reads."""
    for callee in context.procedures:
        declared = context.parameter_count(callee.number)
        room = callee.slots if declared is None else declared
        if all(call.arguments == room for call in callee.callers):
            continue
        needed = _arguments_read(callee, max(call.arguments for call in callee.callers) if declared is None else room)
        for call in callee.callers:
            place = call.caller.position(call.at)
            if call.arguments > room:
                is_read = callee.slots > room and callee.unset_reads(("local", room))
                message = (
                    f"'{callee.name}' takes {room} of these {call.arguments} arguments; the rest land in its variables"
                )
                yield Finding(place, message, "" if is_read else INFO)
            elif call.arguments < needed:
                # Decompilers declare variables as parameters. One that starts at 0 and is then set works as meant.
                is_variable = ("local", needed - 1) in callee.stores and not context.semantics.stale_locals
                message = f"'{callee.name}' reads argument {needed}, and this passes {call.arguments}"
                yield Finding(place, message, INFO if is_variable else "")


def _arguments_read(procedure: Procedure, parameters: int) -> int:
    """Returns the number of the last parameter that a script reads before it sets it."""
    for slot in reversed(range(min(parameters, procedure.slots, _MOST_PARAMETERS))):
        if procedure.unset_reads(("local", slot)):
            return slot + 1
    return 0


@check("start-arg-order")
def reversed_arguments(context: LintContext) -> Iterator[Finding]:
    """Finds starts whose arguments the engine hands over in reverse, unless they seem to be written for that."""
    for caller in context.procedures:
        for call in caller.calls:
            if call.is_start and call.arguments > 1:
                arguments = caller.statements[call.at].arguments
                spelt = [_spelling(argument) for argument in arguments]
                if spelt != spelt[::-1] and _fit(context, call, arguments[::-1]) <= _fit(context, call, arguments):
                    message = (
                        f"{context.engine.title} hands these arguments to '{call.callee.name}' in reverse order, "
                        "so its first parameter gets the last of them"
                    )
                    yield Finding(caller.position(call.at), message)


def _spelling(expression: Expr) -> list[object]:
    pending, parts = [expression], list[object]()
    while pending:
        node = pending.pop()
        parts.append((node.op.word, node.inline))
        pending += node.arguments
    return parts


def _fit(context: LintContext, call: CallSite, arguments: list[Expr]) -> int:
    """Counts the signs that arguments in this order are meant for the parameters.

    One sign is a variable with the name of its parameter. Another is a constant for a parameter that is a divisor.
    """
    callee, symbols = call.callee, context.symbols
    callee.spend(callee.end)
    nodes = [node for statement in callee.statements if statement.has_variables for node in statement.nodes]
    divisors = {node.arguments[-1].variable for node in nodes if node.opcode is opcodes.DIV and node.arguments}
    signs = 0
    for slot, argument in enumerate(arguments):
        if argument.value and ("local", slot) in divisors:
            signs += 1
        elif symbols and argument.variable:
            given = symbols.find(*argument.variable, call.caller.number)
            taken = symbols.find("local", slot, callee.number)
            # Decompilers number the variables of every script alike.
            if (
                given
                and taken
                and given.name.lower() == taken.name.lower()
                and not given.name.lower().startswith(_GENERATED)
            ):
                signs += 1
    return signs
