"""This module checks a unit that has been left in peace: no threads have piled up, and what it stopped stands still."""

# native: sim

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, INFO, WARNING
from cobkit.base.light_typing import Final
from cobkit.sim.unit_driver import UnitDriver
from cobkit.sim.weapons import WeaponDriver
from cobkit.vm.animation import CHANNELS, VISIBLE
from cobkit.vm.faults import BacktraceEntry
from cobkit.vm.threads import Thread

ROUNDS: Final = 3
"""Whatever can happen again must happen this often, so that threads that pile up show."""

_PEACE_SECONDS: Final = 4
_LINGERING_SECONDS: Final = 90
"""A thread that outlives this much peace is taken never to end."""
_CROWD: Final = 8
LEGS: Final = 2
"""An animation of fewer pieces is not taken for a walk."""
_STOPPING_SECONDS: Final = 12
_ENDED_BY: Final = {"activate": "deactivate", "move": "stop", "build": "build_end"}


class RestCheck:
    """The check must be told of each start and stop, so that it knows which commands belong to moving."""

    def __init__(self, driver: UnitDriver) -> None:
        self._driver = driver
        self._machine = driver.machine
        self._idle_channels: set[int] | None = None
        self._before_move: set[int] = set()
        self._walk: set[int] = set()
        """These are the positions of commands that first ran while the unit moved."""

    def note_start(self) -> None:
        """Takes note that the unit is about to move."""
        causes, motion = self._machine.motion.causes, self._machine.motion
        if self._idle_channels is None:
            self._idle_channels = {channel for channel in causes if motion.goal(channel) or motion.is_busy(channel)}
        self._before_move = {position for _, position in causes.values()}

    def note_stop(self) -> None:
        """Takes note that the unit is about to stop."""
        idle = self._idle_channels or set()
        for channel, (_, position) in self._machine.motion.causes.items():
            if channel not in idle and position not in self._before_move and channel % CHANNELS != VISIBLE:
                self._walk.add(position)

    def run(self) -> None:
        """Lets the unit rest, for longer if threads linger, and reports what does not end."""
        driver, machine = self._driver, self._machine
        driver.wait(_PEACE_SECONDS)
        before = self._crowds()
        for _ in range(_LINGERING_SECONDS // 2):
            if machine.is_halted or not any([_is_pile(threads) for threads in self._crowds().values()]):
                break
            driver.wait(2)
        if not driver.traits.can_fly:
            self._check_legs()
        self._check_spins()
        for script, threads in self._crowds().items():
            earlier = before.get(script, [])
            is_growing = len(threads) > len(earlier) >= _CROWD and threads[0] is earlier[0]
            if not machine.is_halted and (is_growing or _is_repeated(threads)) and threads[0] in earlier:
                self._report_pile(script, threads, is_growing)

    def _check_legs(self) -> None:
        machine, motion = self._machine, self._machine.motion
        walking: list[int] = []
        for _ in range(_STOPPING_SECONDS // 2):
            walking = self._walking_channels()
            if len({channel // CHANNELS for channel in walking}) < LEGS:
                return
        thread, position = motion.causes[walking[0]]
        script = machine.script_table[thread.started_as].name
        message = f"'{machine.pieces.names[walking[0] // CHANNELS]}' is still animated long after the unit has stopped"
        backtrace = (BacktraceEntry(position, f"in the thread of {script}"), *machine.backtrace(thread)[1:])
        if not machine.is_halted:
            machine.report_at(WARNING, "walks-after-stop", f"{message}; end that in StopMoving", position, backtrace)

    def _check_spins(self) -> None:
        driver, machine = self._driver, self._machine
        for channel in [channel for channel in machine.motion.causes if machine.motion.is_spinning(channel)]:
            thread, position = machine.motion.causes[channel]
            role = driver.callins.role_of(thread)
            enders = driver.callins.names(_ENDED_BY.get(role, "none"))
            if not enders or not machine.motion.is_spinning(channel) or (role == "activate" and driver.is_on):
                continue
            speed = machine.motion.speed(channel)
            for _ in range(_STOPPING_SECONDS):
                is_slowing = machine.motion.speed(channel) < speed
                if is_slowing or machine.motion.causes[channel][1] != position or machine.is_halted:
                    break
                driver.wait(1)
            else:
                name = machine.pieces.names[channel // CHANNELS]
                message = f"'{name}' still spins long after {enders[0]}; {thread.call.name} began it, so end it there"
                machine.report_at(WARNING, "spins-after-stop", message, position)
                return

    def _walking_channels(self) -> list[int]:
        """Watches for two seconds, and returns the channels that commands of the walk have changed in them."""
        motion = self._machine.motion
        found: list[int] = []
        for step in range(10 if self._walk else 0):
            if step == 5 and not found:
                break
            before = list(motion.values)
            self._driver.wait(0.2)
            for channel, (_, position) in motion.causes.items():
                if position in self._walk and motion.values[channel] != before[channel]:
                    if not motion.is_spinning(channel):
                        found.append(channel)
        return found

    def _crowds(self) -> dict[int, list[Thread]]:
        crowds: dict[int, list[Thread]] = {}
        for thread in self._machine.threads.values():
            crowds.setdefault(thread.started_as, []).append(thread)
        return crowds

    def _report_pile(self, script: int, threads: list[Thread], is_growing: bool) -> None:
        machine, last = self._machine, threads[-1]
        cause = "more keep starting" if is_growing else f"each {last.call.name} leaves one more"
        message = f"{len(threads)} threads of {machine.script_table[script].name} have not ended, and {cause}"
        position = last.origin if last.origin >= 0 else last.at
        # Without a definition, it is not known whether the engine repeats a call-in such as Activate.
        is_certain = self._driver.traits.is_known or last.origin >= 0 or len(threads) >= _CROWD
        severity = ERROR if is_certain else WARNING
        if last.origin < 0 and any([_is_aim_of(weapon, last) for weapon in self._driver.weapons]):
            severity, message = INFO, f"{len(threads)} threads of {last.call.name} still wait after the fight"
        machine.report_at(severity, "thread-pileup", message, position, machine.backtrace(last), last.born)


def _is_aim_of(weapon: WeaponDriver, thread: Thread) -> bool:
    """The aims of a weapon that works do end while it fights, so those left over cost little."""
    return weapon.has_been_ready and weapon.aim is not None and weapon.aim.name == thread.call.name


def _is_repeated(threads: list[Thread]) -> bool:
    """Tells whether several runs of one call-in have each left a thread."""
    names = [call.name for call in {thread.call for thread in threads}]
    return any([names.count(name) >= ROUNDS for name in set(names)])


def _is_pile(threads: list[Thread]) -> bool:
    return len(threads) >= _CROWD or (len(threads) >= ROUNDS and _is_repeated(threads))
