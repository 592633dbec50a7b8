"""Divisions and ports."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator, Mapping

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.base.memo import memoize
from cobkit.cob.instructions import compute
from cobkit.generated import opcodes
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.shapes import Shape
from cobkit.ir.statements import Statement
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph
from cobkit.lint.values import constants, evaluate

_DIVISIONS = {
    opcode.word
    for opcode in map(opcodes.OPCODES.__getitem__, ARITHMETIC)
    if len(opcode.pops) == 2 and compute(opcode, "", 1, 0) is None
}


def check(graph: Graph) -> Iterator[Finding]:
    if not graph.wants("div-zero", "unknown-port", "port-access"):
        return
    engine = graph.engine.name
    zeros: dict[object, int] = {
        variable: 0 for n in range(graph.cob.static_count) if (variable := ("static", n)) not in graph.written
    }
    # Mission scripts give the same numbers other meanings.
    is_mission = bool(graph.playing("mission")) and not graph.cob.piece_names
    faults: dict[Statement, list[tuple[str, str, str]]] = {}
    for statement in graph.distinct:
        shape = statement.shape
        found = list(_divisions(statement.unplaced or statement, engine, zeros)) if _divides(shape) else []
        found += _ports(statement.unplaced or statement) if shape.accesses_ports and not is_mission else []
        if found:
            faults[statement] = found
    for routine in graph.routines if faults else []:
        for index, statement in enumerate(routine.statements):
            if statement in faults and index in routine.reached:
                for rule, message, severity in faults[statement]:
                    yield Finding(rule, routine.position(index), message, severity)


@memoize
def _divides(shape: Shape) -> bool:
    return any(node.opcode.word in _DIVISIONS for node in shape.nodes)


def _divisions(statement: Statement, engine: str, zeros: Mapping[object, int]) -> Iterator[tuple[str, str, str]]:
    unset = evaluate(statement, engine, zeros) if zeros else {}
    for node in statement.nodes:
        if node.opcode.word in _DIVISIONS and len(node.arguments) == 2:
            on_engine = node.opcode.engines.get(engine)
            result = on_engine.by_zero if on_engine else None
            outcome = "crashes the game" if result is None else f"logs an error and gives {result}"
            if constants(statement).get(node.arguments[1]) == 0:
                yield "div-zero", f"this divides by zero, which {outcome}", ""
            elif unset.get(node.arguments[1]) == 0:
                yield "div-zero", f"this divides by a static that is never set, which {outcome}", WARNING


@memoize
def _ports(statement: Statement) -> list[tuple[str, str, str]]:
    found = []
    engine = statement.shape.engine
    title = ENGINES[engine].title
    for node in statement.nodes:
        access = node.opcode.access
        number = constants(statement).get(node.arguments[0]) if access and node.arguments else None
        if number is None:
            continue
        port = ENGINE_PORTS[engine].get(number)
        outcome = "it reads 0" if access == "get" else "the write is ignored"
        if port is None:
            elsewhere = next((f" ({port.name})" for port in PORTS if port.number == number and port.name), "")
            found.append(("unknown-port", f"{title} has no port {number}{elsewhere}, so {outcome}", ""))
        elif port.engines[engine] == "patched" and access == "get":
            found.append(("unknown-port", f"{title} has {port.name} only with the community's patch", INFO))
        elif port.engines[engine] not in (access, "both"):
            verb = "read" if access == "get" else "write"
            found.append(("port-access", f"a script cannot {verb} {port.name or number} on {title}, so {outcome}", ""))
    return found
