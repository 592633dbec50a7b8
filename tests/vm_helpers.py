from cobkit.base.settings import Settings
from cobkit.loader import open_unit
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import Subject
from cobkit.sim.report import SourceLocator, findings_of
from cobkit.sim.session import Simulation
from cobkit.workspace import Workspace

HEAD = "piece base, turret, gun; static-var a, b, c, d;\n"


def subject(text, engine, model=None, definition=None):
    """The text starts on line 2. A listing stands alone."""
    name, text = ("unit.coba", text) if ".script" in text else ("unit.bos", HEAD + text)
    settings = Settings(engine=engine, linear_scale=65536, angular_scale=65536 / 360)
    return Subject(open_unit(name, settings, Workspace(), text.encode()), definition, model)


def unit(text, engine, **more):
    seed = more.pop("seed", 0)
    return Simulation(subject(text, engine, **more), seed)


def ran(text, engine, ticks=0, **more):
    """After F has been started at once."""
    simulation = unit(text, engine, **more)
    simulation.call("F")
    simulation.wait(ticks=ticks)
    return simulation


def statics(simulation):
    return simulation.machine.statics


def rules(simulation):
    return [finding.rule for finding in simulation.findings]


def ticks_until(simulation, condition):
    assert simulation.wait_until(condition)
    return simulation.tick


def life(text, engine="spring", **more):
    played = subject(text, engine, **more)
    machine = played.machine()
    Life(machine, played.definition).play()
    return findings_of(machine, SourceLocator(played.unit))
