"""These checks look at arithmetic and ports."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Engine
from cobkit.cob.instructions import compute
from cobkit.generated import opcodes
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.ir.const_eval import Case, evaluate
from cobkit.ir.def_use import nodes_of, reads
from cobkit.ir.nodes import Expr, Statement
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

_PRODUCTS: Final = [opcodes.MUL.word]
_DIVISIONS: Final = [
    opcode.word
    for opcode in map(opcodes.OPCODES.__getitem__, ARITHMETIC)
    if len(opcode.pops) == 2 and compute(opcode, "", 1, 0) is None
]


@check("div-zero")
def divisions_by_zero(context: LintContext) -> Iterator[Finding]:
    """Finds divisions by the constant 0, and the first division by each static that nothing sets."""
    for statement, division in _operations(context, _DIVISIONS):
        if division.arguments[1].value == 0:
            yield Finding(statement.position, f"this divides by zero, which {_outcome(division, context.engine)}")
    for static, (statement, division) in unset_divisors(context).items():
        name = context.script.source_map.name_of("static", static)
        message = f"'{name}' is never set, so this divides by zero, which {_outcome(division, context.engine)}"
        yield Finding(statement.position, message, WARNING)


def unset_divisors(context: LintContext) -> dict[int, tuple[Statement, Expr]]:
    """Returns the statics that nothing sets and that make a divisor 0, each with the first such division."""
    statements = [statement for statement, _ in _operations(context, _DIVISIONS) if statement.has_variables]
    found: dict[int, tuple[Statement, Expr]] = {}
    for statement in dict.fromkeys(statements):
        zeros: Case = {v: 0 for v in reads(statement) if v[0] == "static" and v[1] not in context.set_statics}
        if not zeros:
            continue
        values = evaluate(statement, zeros)
        static = 0
        for node in nodes_of(statement):
            if node.variable in zeros:
                static = node.operand
            elif (
                _is_one_of(node, _DIVISIONS) and node.arguments[1].value is None and values.get(node.arguments[1]) == 0
            ):
                # The divisor is computed last, so the nearest static before the division is in it.
                found.setdefault(static, (statement, node))
    return found


def _outcome(division: Expr, engine: Engine) -> str:
    behaviour = division.opcode.engines.get(engine.name)
    result = behaviour.by_zero if behaviour else None
    return "crashes the game" if result is None else f"logs an error and gives {result}"


@check("constant-overflow")
def overflowing_products(context: LintContext) -> Iterator[Finding]:
    """Finds products of constants that do not fit in 32 bits."""
    for statement, product in _operations(context, _PRODUCTS):
        left, right = product.arguments[0].value, product.arguments[1].value
        if left is not None and right is not None and left * right != product.value:
            message = f"this computes {left} * {right}, which does not fit in 32 bits and becomes {product.value}"
            yield Finding(statement.position, message)


def _operations(context: LintContext, words: list[int]) -> list[tuple[Statement, Expr]]:
    """Returns each reachable use of some operators that have two operands."""
    found = []
    for procedure in context.procedures:
        for index in procedure.computing:
            statement = procedure.statements[index]
            # Few statements have any, and looking at the words spares the trees of the others.
            if any(_has_word(statement, word) for word in words):
                found += [(statement, node) for node in nodes_of(statement) if _is_one_of(node, words)]
    return found


def _has_word(statement: Statement, word: int) -> bool:
    return any(statement.code[at] == word for at in range(statement.position, statement.last + 1))


def _is_one_of(node: Expr, words: list[int]) -> bool:
    return len(node.arguments) == 2 and node.opcode.word in words


@check("unknown-port", "port-access")
def misused_ports(context: LintContext) -> Iterator[Finding]:
    """Finds reads and writes of ports that the engine does not serve."""
    # Mission scripts give the same numbers other meanings.
    if context.graph.playing("mission") and not context.script.cob.piece_names:
        return
    for procedure in context.procedures:
        for index, statement in enumerate(procedure.statements):
            if statement.accesses_ports and index in procedure.reached:
                for node in statement.pattern.nodes:
                    number = node.arguments[0].value if node.op.access and node.arguments else None
                    if number is not None and (
                        finding := _port(statement.position, number, node.op.access, context.engine)
                    ):
                        yield finding


def _port(position: int, number: int, access: str, engine: Engine) -> Finding | None:
    port = ENGINE_PORTS[engine.name].get(number)
    outcome = "it reads 0" if access == "get" else "the write is ignored"
    if port is None:
        return Finding(
            position,
            f"{engine.title} has no port {number}{_elsewhere(number, engine)}, so {outcome}",
            rule="unknown-port",
        )
    if port.engines[engine.name] == "patched" and access == "get":
        return Finding(
            position, f"{engine.title} has {port.name} only with the community's patch", INFO, rule="unknown-port"
        )
    if port.engines[engine.name] not in (access, "both"):
        verb = "read" if access == "get" else "write"
        message = f"a script cannot {verb} {port.name or number} on {engine.title}, so {outcome}"
        return Finding(position, message, rule="port-access")
    return None


def _elsewhere(number: int, engine: Engine) -> str:
    """Returns the name that a port has in a later release of this engine, or else in another engine."""
    ports = [port for port in PORTS if port.number == number and port.name]
    for port in ports:
        if release := (port.since or {}).get(engine.like):
            return f" ({port.name}, which came with release {release})"
    return f" ({ports[0].name})" if ports else ""
