"""Which engine a file is for, when nothing around it says."""

from __future__ import annotations

from cobkit.base.settings import check_name, default_engine
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob
from cobkit.generated.availability import MISSING_WORDS
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.generated.opcodes import OPCODES
from cobkit.generated.profiles import ENGINES
from cobkit.ir.cfg import bodies_of

# Old compilers offer these to every engine, so they tell nothing.
_STOCK_PORTS = {port.number for port in PORTS if port.stock}
_STOCK_WORDS = {opcode.word for opcode in OPCODES.values() if opcode.substitute}


def identify_engine(cob: Cob) -> Engine:
    """The default for its version, unless another engine runs more of its call-ins, opcodes and ports."""
    default = default_engine(cob.version)
    names = set(cob.script_names)
    candidates = [engine for engine in ENGINES.values() if engine.default_for_version in (0, cob.version)]
    served = {engine.name: _served(names, engine) for engine in candidates}
    # Code is split for one engine. With the likeliest, it need not be split again.
    likeliest = max(candidates, key=lambda engine: (served[engine.name], engine is default))
    words: set[int] = set()
    ports: set[int | None] = set()
    statements = {statement for body in bodies_of(cob, likeliest.name) for statement in body.distinct}
    for shape in {statement.shape for statement in statements}:
        words.update([shape.skeleton[node.offset] for node in shape.nodes])
    for statement in [statement for statement in statements if statement.shape.accesses_ports]:
        ports.update([node.arguments[0].literal for node in statement.nodes if node.opcode.access and node.arguments])

    def fit(engine: Engine) -> tuple[int, int, int, bool]:
        missing = len(words & MISSING_WORDS[engine.name] - _STOCK_WORDS)
        known_ports = len((ports & ENGINE_PORTS[engine.name].keys()) - _STOCK_PORTS)
        return -missing, served[engine.name], known_ports, engine is default

    return max(candidates, key=fit)


def _served(names: set[str], engine: Engine) -> int:
    callins = ENGINE_CALLINS[engine.name]
    # Only call-ins with a role count: a helper may well be named Go or Landed.
    count = sum(bool(callins[name].role) for name in names & callins.keys())
    return count + (bool(engine.lua_prefix) and any(name.startswith(engine.lua_prefix) for name in names))


def engine_of(cob: Cob, chosen: str | None) -> Engine:
    """Returns the chosen engine, or else the one that the file's code points to."""
    check_name("engine", chosen, ENGINES)
    return ENGINES[chosen] if chosen else identify_engine(cob)
