"""These checks look at divisions and ports."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.base.spec_types import Engine
from cobkit.cob.instructions import compute
from cobkit.generated import opcodes
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.ir.const_eval import evaluate
from cobkit.ir.nodes import Statement
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

_DIVISIONS = {
    opcode.word
    for opcode in map(opcodes.OPCODES.__getitem__, ARITHMETIC)
    if len(opcode.pops) == 2 and compute(opcode, "", 1, 0) is None
}


@check("div-zero")
def divisions_by_zero(context: LintContext) -> Iterator[Finding]:
    """Finds divisions by the constant 0, or by a static that nothing sets."""
    graph = context.graph
    statics = [("static", number) for number in range(graph.cob.static_count)]
    zeros: dict[object, int] = {static: 0 for static in statics if static not in graph.written}
    for procedure in graph.procedures:
        if _DIVISIONS.isdisjoint(graph.module.words[procedure.function.start : procedure.function.end]):
            continue
        for index, statement in enumerate(procedure.statements):
            if not _DIVISIONS.isdisjoint(statement.words) and index in procedure.reached:
                yield from _divisions(statement, context.engine, zeros)


def _divisions(statement: Statement, engine: Engine, zeros: dict[object, int]) -> Iterator[Finding]:
    values = evaluate(statement, zeros) if zeros else {}
    for node in statement.nodes:
        if node.opcode.word not in _DIVISIONS or len(node.arguments) != 2:
            continue
        divisor = node.arguments[1]
        if divisor.value == 0 or values.get(divisor) == 0:
            behaviour = node.opcode.engines.get(engine.name)
            result = behaviour.by_zero if behaviour else None
            outcome = "crashes the game" if result is None else f"logs an error and gives {result}"
            if divisor.value == 0:
                yield Finding(statement.position, f"this divides by zero, which {outcome}")
            else:
                yield Finding(
                    statement.position, f"this divides by a static that is never set, which {outcome}", WARNING
                )


@check("unknown-port", "port-access")
def misused_ports(context: LintContext) -> Iterator[Finding]:
    """Finds reads and writes of ports that the engine does not serve."""
    # Mission scripts give the same numbers other meanings.
    if context.graph.playing("mission") and not context.script.cob.piece_names:
        return
    for procedure in context.procedures:
        for index, statement in enumerate(procedure.statements):
            if statement.accesses_ports and index in procedure.reached:
                for node in statement.nodes:
                    number = node.arguments[0].value if node.op.access and node.arguments else None
                    if number is not None and (
                        finding := _port(statement.position, number, node.op.access, context.engine)
                    ):
                        yield finding


def _port(position: int, number: int, access: str, engine: Engine) -> Finding | None:
    port = ENGINE_PORTS[engine.name].get(number)
    outcome = "it reads 0" if access == "get" else "the write is ignored"
    if port is None:
        name = next((f" ({other.name})" for other in PORTS if other.number == number and other.name), "")
        return Finding(position, f"{engine.title} has no port {number}{name}, so {outcome}", rule="unknown-port")
    if port.engines[engine.name] == "patched" and access == "get":
        return Finding(
            position, f"{engine.title} has {port.name} only with the community's patch", INFO, rule="unknown-port"
        )
    if port.engines[engine.name] not in (access, "both"):
        verb = "read" if access == "get" else "write"
        message = f"a script cannot {verb} {port.name or number} on {engine.title}, so {outcome}"
        return Finding(position, message, rule="port-access")
    return None
