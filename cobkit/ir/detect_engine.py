"""This module finds out which engine a file is for, when nothing around it says."""

# native: code

from __future__ import annotations

from cobkit.base.engines import without_forks
from cobkit.base.light_typing import Final
from cobkit.base.settings import check_name, default_engine
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob, has_short_opcodes
from cobkit.cob.decoder import ODD, PORT, UNPORTABLE
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Module

# Old compilers offer these to every engine, so they tell nothing.
_STOCK_PORTS: Final = {port.number for port in PORTS if port.stock}


def lift_detected(cob: Cob, chosen: str | None = None) -> Module:
    """Lifts a file for the chosen engine.

    Without one, it takes the default for the file's version, unless another engine runs more of the file's opcodes,
    call-ins and ports.
    """
    check_name("engine", chosen, ENGINES)
    return lift(cob, ENGINES[chosen]) if chosen else _lift_for_best_engine(cob)


def _lift_for_best_engine(cob: Cob) -> Module:
    default = default_engine(cob.version)
    names = cob.script_names
    candidates = [engine for engine in without_forks(ENGINES) if engine.default_for_version in (0, cob.version)]
    if has_short_opcodes(cob):
        # Its words tell nothing, but its compiler writes only for an engine that has Lua.
        candidates = [engine for engine in candidates if engine.lua_prefix] or candidates
    served = [_served(names, engine) for engine in candidates]
    # With the likeliest engine, the code need not be lifted again.
    module = lift(cob, _best(candidates, [(0, count, 0) for count in served], default))
    owners, ports = _evidence(module)
    scores = [
        (
            -len([engines for engines in owners.values() if engine.name not in engines]),
            count,
            len([port for port in ports if port in ENGINE_PORTS[engine.name]]),
        )
        for engine, count in zip(candidates, served)
    ]
    best = _best(candidates, scores, default)
    return module if best is module.engine else lift(cob, best)


def identify_engine(cob: Cob) -> Engine:
    """Returns the engine that a file's code points to."""
    return lift_detected(cob).engine


def engine_of(cob: Cob, chosen: str | None) -> Engine:
    """Returns the chosen engine, or else the one that the file's code points to."""
    check_name("engine", chosen, ENGINES)
    return ENGINES[chosen] if chosen else identify_engine(cob)


def _best(candidates: list[Engine], scores: list[tuple[int, int, int]], default: Engine) -> Engine:
    top = max(scores)
    best = [engine for engine, score in zip(candidates, scores) if score == top]
    return default if default in best else best[0]


def _served(names: tuple[str, ...], engine: Engine) -> int:
    """Returns how many of the scripts an engine has a use for."""
    callins = ENGINE_CALLINS[engine.name]
    # Only call-ins with a role count: a helper may well be named Go or Landed.
    count = len({name for name in names if name in callins and callins[name].role})
    prefix = engine.lua_prefix
    return count + 1 if prefix and any([name.startswith(prefix) for name in names]) else count


def _evidence(module: Module) -> tuple[dict[str, list[str]], set[int]]:
    """Returns the engines of each opcode in a file that not all have, and the ports that it names."""
    owners: dict[str, list[str]] = {}
    ports: set[int] = set()
    for function in module.functions:
        for statement in function.statements:
            if not statement.traits & (PORT | UNPORTABLE):
                continue
            for node in statement.pattern.nodes:
                op = node.op
                if op.access and node.arguments and node.arguments[0].op.is_constant:
                    ports.add(node.arguments[0].operand)
                # An opcode with a substitute is another that old compilers offer to every engine.
                if op.traits & UNPORTABLE and not op.traits & ODD and not op.opcode.substitute:
                    owners[op.name] = list(op.opcode.engines)
    return owners, ports - _STOCK_PORTS
