"""These checks look at arithmetic and ports."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Engine
from cobkit.cob.decoder import Op
from cobkit.cob.instructions import compute
from cobkit.generated import opcodes
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.ir.const_eval import Case, evaluate
from cobkit.ir.def_use import nodes_of, reads
from cobkit.ir.nodes import Expr, Statement
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

_PRODUCT: Final[int] = opcodes.MUL.word
_DIVISIONS: Final = {
    opcode.word
    for opcode in map(opcodes.OPCODES.__getitem__, ARITHMETIC)
    if len(opcode.pops) == 2 and compute(opcode, "", 1, 0) is None
}


@check("div-zero", "constant-overflow")
def faulty_arithmetic(context: LintContext) -> Iterator[Finding]:
    """Finds divisions by 0, the first division by each static that nothing sets, and products that overflow."""
    operations = operations_in(context)
    for statement, node in operations:
        left, right = node.arguments[0].value, node.arguments[1].value
        if node.opcode.word != _PRODUCT and right == 0:
            message = f"this divides by zero, which {_outcome(node, context.engine)}"
            yield Finding(statement.position, message, rule="div-zero")
        elif node.opcode.word == _PRODUCT and left is not None and right is not None and left * right != node.value:
            message = f"this computes {left} * {right}, which does not fit in 32 bits and becomes {node.value}"
            yield Finding(statement.position, message, rule="constant-overflow")
    for static, (statement, division) in unset_divisors(context, operations).items():
        name = context.script.source_map.name_of("static", static)
        message = f"'{name}' is never set, so this divides by zero, which {_outcome(division, context.engine)}"
        yield Finding(statement.position, message, WARNING, rule="div-zero")


def unset_divisors(context: LintContext, operations: list[tuple[Statement, Expr]]) -> dict[int, tuple[Statement, Expr]]:
    """Returns the statics that nothing sets and that make a divisor 0, each with the first such division."""
    statements = [statement for statement, node in operations if statement.has_variables and _is_division(node)]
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
            elif _is_division(node) and node.arguments[1].value is None and values.get(node.arguments[1]) == 0:
                # The divisor is computed last, so the nearest static before the division is in it.
                found.setdefault(static, (statement, node))
    return found


def _outcome(division: Expr, engine: Engine) -> str:
    behaviour = division.opcode.engines.get(engine.name)
    result = behaviour.by_zero if behaviour else None
    return "crashes the game" if result is None else f"logs an error and gives {result}"


def operations_in(context: LintContext) -> list[tuple[Statement, Expr]]:
    """Returns each reachable product and division."""
    found: list[tuple[Statement, Expr]] = []
    for procedure in context.procedures:
        for index in procedure.computing:
            statement = procedure.statements[index]
            # Few statements have any, and looking at the instructions spares the trees of the others.
            if _has_operation(statement):
                found += [(statement, n) for n in nodes_of(statement) if len(n.arguments) == 2 and _is_wanted(n.op)]
    return found


def _has_operation(statement: Statement) -> bool:
    at = statement.position
    while at <= statement.last:
        op = statement.op_at(at)
        if _is_wanted(op):
            return True
        at += op.size
    return False


def _is_wanted(op: Op) -> bool:
    return op.pops == 2 and op.pushes and (op.opcode.word == _PRODUCT or op.opcode.word in _DIVISIONS)


def _is_division(node: Expr) -> bool:
    return len(node.arguments) == 2 and node.opcode.word in _DIVISIONS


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
