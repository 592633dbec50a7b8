"""This module keeps the threads of a Lua unit script, and says which goes on next, as the engine's framework does."""

# native: vm

from __future__ import annotations

from cobkit.vm import limits
from cobkit.vm.threads import ENDED, KILLED, RUNNING, SLEEPING, WAITING, Call, Thread
from cobkit.vm.unit import UnitState


class LuaScheduler:
    """Of the threads that wait for one animation, the last to pause goes on first. The sandbox orders the sleepers."""

    def __init__(self, unit: UnitState) -> None:
        self._unit = unit
        self._sleepers: dict[int, list[Thread]] = {}
        """The key is the frame."""
        self._waiters: dict[int, list[Thread]] = {}
        """The key is the channel."""
        self._arrived: list[Thread] = []
        self._parked: set[int] = set()
        self.killed: list[int] = []
        """The sandbox may forget the threads with these numbers."""
        self.most_threads = 0

    def start(self, number: int, script: int, call: Call, parent: Thread | None) -> Thread:
        """Notes a new thread, which is running. It may raise Halt."""
        unit = self._unit
        thread = unit.threads[number] = Thread(number, script, unit.script_table[script].entry, call, unit.tick)
        if parent is None:
            call.thread = thread
        else:
            thread.mask, thread.origin = parent.mask, parent.at
        self.most_threads = max(self.most_threads, len(unit.threads))
        if unit.recording is not None:
            unit.recording.start(thread, parent)
        if len(unit.threads) > limits.THREADS:
            message = f"more than {limits.THREADS} threads are alive ({unit.census_text()})"
            unit.crash(parent or thread, "thread-pileup", message)
        unit.charge_heavy()
        return thread

    def sleep(self, thread: Thread, frame: int) -> None:
        """Pauses a thread until a frame."""
        thread.state, thread.until = SLEEPING, frame
        self._sleepers.setdefault(frame, []).append(thread)

    def wait(self, thread: Thread, channel: int) -> None:
        """Pauses a thread until a channel's animation has ended. One that a spin has ended before does not count."""
        self._note_arrivals()
        thread.state, thread.until = WAITING, channel
        self._waiters.setdefault(channel, []).append(thread)

    def park(self, thread: Thread) -> None:
        """Pauses a thread until the script resumes it by hand. No signal ends it."""
        thread.state, thread.until = SLEEPING, self._unit.world.frame + 1
        self._parked.add(thread.number)

    def unpark(self, thread: Thread) -> None:
        """Notes that the script has resumed a thread by hand, which no longer waits for anything else."""
        if thread.state == WAITING:
            queue = self._waiters.get(thread.until, [])
            queue[:] = [other for other in queue if other is not thread]
        self._parked.discard(thread.number)
        thread.state = RUNNING

    def signal(self, sender: Thread, mask: int) -> None:
        """Ends the paused threads that a mask matches. A negative mask stands for one that is no number."""
        self._unit.charge(len(self._unit.threads))
        for thread in list(self._unit.threads.values()):
            matches = thread.mask == mask if min(thread.mask, mask) < 0 else thread.mask & mask != 0
            if matches and self.is_queued(thread):
                self.killed.append(thread.number)
                self.end(thread, KILLED, None, sender)

    def end(self, thread: Thread, status: str, result: int | None = None, killer: Thread | None = None) -> None:
        """Ends a thread, and the call that it was started for."""
        thread.state = ENDED
        del self._unit.threads[thread.number]
        self._parked.discard(thread.number)
        if self._unit.recording is not None:
            self._unit.recording.end(thread, status, killer)
        if thread.call.thread is thread:
            thread.call.killer = killer
            thread.call.end(status, result)

    def is_queued(self, thread: Thread) -> bool:
        """Tells whether a thread sleeps or waits."""
        return thread.state in (SLEEPING, WAITING) and thread.number not in self._parked

    def take_waiters(self) -> list[Thread]:
        """Returns the threads whose animations have ended, in the order in which they go on. Some may have ended."""
        self._note_arrivals()
        threads, self._arrived = self._arrived, []
        return threads

    def _note_arrivals(self) -> None:
        arrived = self._unit.motion.arrived
        for channel in arrived:
            self._arrived += self._waiters.pop(channel, [])[::-1]
        arrived.clear()

    def has_waiters(self) -> bool:
        """Tells whether a thread may be waiting for an animation."""
        return bool(self._waiters or self._arrived)

    def next_sleeper(self) -> Thread | None:
        """Returns a thread that is due in the present frame and still sleeps, if there is one."""
        frame = self._unit.world.frame
        due = self._sleepers.get(frame)
        while due:
            thread = due[-1]
            if thread.state == SLEEPING and thread.until == frame and self.is_queued(thread):
                return thread
            due.pop()
        self._sleepers.pop(frame, None)
        return None
