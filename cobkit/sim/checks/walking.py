"""This module checks that a unit's legs go on while it aims."""

# native: sim

from __future__ import annotations

from cobkit.base.diagnostics import WARNING
from cobkit.base.light_typing import Final
from cobkit.sim.checks.resting import LEGS
from cobkit.sim.unit_driver import UnitDriver
from cobkit.sim.weapons import AimTarget, WeaponDriver
from cobkit.vm.animation import CHANNELS, is_turn
from cobkit.vm.faults import BacktraceEntry
from cobkit.vm.threads import ENDED, Thread

_WALK_SECONDS: Final = 4
"""An animation that StartMoving began is taken for a walk if it lasts this long."""


def check_walk(driver: UnitDriver, weapons: list[WeaponDriver], target: AimTarget) -> None:
    """Follows a fight on the move. If the legs have stopped, it tries whether an Aim script is what ends them."""
    machine = driver.machine
    if driver.traits.can_fly or not any([thread.state == ENDED and thread.mask != 0 for thread in _walks(driver)]):
        return
    for weapon in weapons:
        driver.cease()
        driver.stop()
        driver.wait(1)
        driver.move()
        driver.wait(_WALK_SECONDS)
        running = [thread for thread in _walks(driver) if thread.state != ENDED]
        weapon.attack(target)
        weapon.aim_now()
        driver.run(1)
        ended = [thread for thread in running if thread.state == ENDED]
        driver.wait(_WALK_SECONDS)
        for thread in ended:
            # A script may change to another walk, which leaves the arms free.
            if thread in _walks(driver) and weapon.aim is not None and not _is_walking(driver):
                script, aim = machine.script_table[thread.started_as].name, weapon.aim.name
                message = (
                    f"the legs stop while the unit moves: a signal of {aim} ends {script}, whose mask is "
                    f"{thread.mask}; give the two signals that share no bit, such as 2 and 4"
                )
                note = BacktraceEntry(machine.entry_of(aim), f"{aim} begins here")
                machine.report_at(WARNING, "aim-ends-walk", message, machine.entry_of(script), (note,))
                return


def _walks(driver: UnitDriver) -> list[Thread]:
    """Returns the threads of StartMoving that were the last to turn several pieces."""
    pieces: dict[Thread, set[int]] = {}
    for channel, (thread, _) in driver.machine.motion.causes.items():
        if is_turn(channel) and driver.callins.role_of(thread) == "move":
            pieces.setdefault(thread, set()).add(channel // CHANNELS)
    return [thread for thread, turned in pieces.items() if len(turned) >= LEGS]


def _is_walking(driver: UnitDriver) -> bool:
    values = driver.machine.motion.values
    before = list(values)
    driver.wait(0.3)
    turned = [channel for channel in driver.machine.motion.causes if values[channel] != before[channel]]
    return len({channel // CHANNELS for channel in turned if is_turn(channel)}) > LEGS
