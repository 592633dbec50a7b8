from sim_helpers import loaded

from cobkit.sim.session import Simulation


def unit(text, engine, seed=0, **more):
    return Simulation(loaded(text, engine, **more), seed)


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
