"""This check looks at the names of the scripts that the engine calls."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache, partial

from cobkit.base import limits
from cobkit.base.diagnostics import INFO, WARNING, Fix
from cobkit.base.engines import without_forks
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.call_graph import CallGraph
from cobkit.lint.context import LintContext, weapon_of
from cobkit.lint.fixes import FixSite
from cobkit.lint.registry import Declared, Finding, check

_ORDINALS = {"primary": "1", "secondary": "2", "tertiary": "3"}
_WEAPON_ROLES = ("aim", "aim_by_port", "aim_from", "muzzle", "fire")


@check("callin-name")
def misnamed_callins(context: LintContext) -> Iterator[Finding]:
    """Finds scripts that nothing calls, and whose names are almost those of call-ins."""
    graph, engine = context.graph, context.engine
    known = _callins_in_lower_case(engine.name)
    for number, name in enumerate(graph.names):
        if name in graph.callins or number in graph.called:
            continue
        place, never = Declared("script", number), f"{engine.title} never calls this"
        lower = name.lower()
        stem = lower.rstrip("0123456789")
        if meant := callin_meant(name, engine.name):
            if meant not in graph.named:
                is_idle = number in graph.entered and graph.entered[number].is_idle
                message = f"{never}; it looks for '{meant}', in exactly that spelling"
                yield Finding(place, message, INFO if is_idle else "", partial(_rename, meant))
        elif stem != lower and stem + "1" in known:
            if most := ENGINE_CALLINS[engine.name][known[stem + "1"]].weapons:
                yield Finding(place, f"{never}; its weapons are numbered 1 to {most}")
        elif other := _other_engine(graph, name):
            yield Finding(place, f"{never}; it is a call-in of {ENGINES[other].title} (--engine {other})", WARNING)


@lru_cache(limits.CACHE_ENTRIES)
def callin_meant(name: str, engine: str) -> str:
    """Returns the right spelling of the call-in that a name resembles, or nothing."""
    known = _callins_in_lower_case(engine)
    return known.get(name.lower()) or known.get(_with_digit(name.lower()), "")


def _rename(name: str, site: FixSite) -> Fix:
    from cobkit.bos import edits

    return Fix(f"Rename it to '{name}'", (edits.replace(site.script.name, name),), is_safe=False)


@cache
def _callins_in_lower_case(engine: str) -> dict[str, str]:
    return {name.lower(): name for name, callin in ENGINE_CALLINS[engine].items() if callin.engines[engine] != "never"}


def _with_digit(name: str) -> str:
    """Turns a name such as `shotprimary` into `shot1`."""
    for word, digit in _ORDINALS.items():
        if name.endswith(word):
            return name.removesuffix(word) + digit
    return name


def _other_engine(graph: CallGraph, name: str) -> str:
    """Returns the engine that calls this for a weapon, unless the file also has this engine's call-in for it."""
    for engine in without_forks(ENGINES):
        callin = ENGINE_CALLINS[engine.name].get(name)
        if callin and callin.role in _WEAPON_ROLES:
            for own_name, own in graph.callins.items():
                if own.role == callin.role and weapon_of(own_name, graph.engine.name) == weapon_of(name, engine.name):
                    return ""
            return engine.name
    return ""
