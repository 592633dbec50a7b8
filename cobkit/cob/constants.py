"""This module gives the built-in names of ports and flags, as each engine sees them."""

# native: cob

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Problem
from cobkit.base.engines import without_forks
from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Engine, Flag, Opcode, Port
from cobkit.generated.constants import CONSTANTS, ENGINE_PORTS, PORTS

_STOCK_PORTS: Final = {port.number: port for port in PORTS if port.stock}


def constant_value(name: str, engine: Engine) -> tuple[int, Problem | None]:
    """Returns the value of a name in CONSTANTS, and what is wrong with using it on an engine."""
    constant = CONSTANTS[name]
    if isinstance(constant, Flag):
        return constant.value, None
    if engine.name in constant.engines:
        return constant.number, None
    message = f"{engine.title} has no port {name}; {owners_of(constant, engine)}"
    return constant.number, Problem(WARNING if constant.stock else ERROR, "unknown-port", message, name)


def owners_of(feature: Opcode | Port, engine: Engine) -> str:
    """Says, for a message, which engines have an opcode or a port that this engine lacks."""
    owners = " and ".join([f"{owner.title} (--engine {owner.name})" for owner in without_forks(feature.engines)])
    release = (feature.since or {}).get(engine.like)
    return f"it is for {owners}, from release {release} on" if release else f"it is for {owners}"


def named_port(number: int | None, engine: str) -> Port | None:
    """Returns the port whose name compiles to this number for the engine."""
    port = None if number is None else ENGINE_PORTS[engine].get(number) or _STOCK_PORTS.get(number)
    return port if port and port.name else None
