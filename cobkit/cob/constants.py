"""The built-in names of ports and flags, as each engine sees them."""

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Problem
from cobkit.base.spec_types import Engine, Flag, Port
from cobkit.generated.constants import CONSTANTS, ENGINE_PORTS, PORTS
from cobkit.generated.profiles import ENGINES

_STOCK_PORTS = {port.number: port for port in PORTS if port.stock}


def constant_value(name: str, engine: Engine) -> tuple[int, Problem | None]:
    """The value of a name in CONSTANTS, and what is wrong with using it on an engine."""
    constant = CONSTANTS[name]
    if isinstance(constant, Flag):
        return constant.value, None
    if engine.name in constant.engines:
        return constant.number, None
    owners = " and ".join(f"{ENGINES[owner].title} (--engine {owner})" for owner in constant.engines)
    message = f"{engine.title} has no port {name}; it is for {owners}"
    return constant.number, Problem(WARNING if constant.stock else ERROR, "unknown-port", message, name)


def named_port(number: int | None, engine: str) -> Port | None:
    """The port whose name compiles to this number for the engine."""
    port = None if number is None else ENGINE_PORTS[engine].get(number) or _STOCK_PORTS.get(number)
    return port if port and port.name else None
