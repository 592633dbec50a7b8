from cobkit.generated.profiles import ENGINES

from cobkit.lua.script import load_lua
from cobkit.sim.driver import RunOptions, findings_of, play
from cobkit.sim.load import LoadedUnit
from cobkit.sim.session import Simulation
from cobkit.workspace import Workspace
from conformance.cases import chain_model

HEAD = 'local base, turret, gun = piece("base", "turret", "gun")\n'
MODEL = chain_model(("base", "turret", "gun"))


def loaded(text, engine="spring", model=MODEL, head=HEAD, **includes):
    """The text starts on line 2."""
    files = {f"scripts/{name}.lua": code.encode() for name, code in includes.items()}
    script = load_lua("unit.lua", ENGINES[engine], Workspace(), {"unit.lua": (head + text).encode(), **files})
    return LoadedUnit(script, model=model)


def created(text, **more):
    simulation = Simulation(loaded(text, **more))
    simulation.create()
    return simulation


def life(text, **more):
    return findings_of(play(loaded(text, **more), RunOptions(searches=0)))


def brief(findings):
    return [(finding.severity, finding.rule, finding.span.line) for finding in findings]
