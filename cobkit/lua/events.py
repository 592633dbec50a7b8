"""This module applies the events that threads.lua collects to a unit and its threads."""

# native: vm

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Final

from cobkit.base.diagnostics import ERROR, INFO, WARNING
from cobkit.generated.opcodes import WAIT_FOR_MOVE, WAIT_FOR_TURN, WAIT_SCALE
from cobkit.lua import callins, commands
from cobkit.lua.commands import LUA_ERROR, record, whole
from cobkit.lua.scheduler import LuaScheduler
from cobkit.lua.unit import FILE, LuaUnit
from cobkit.vm.animation import CHANNELS, SCALE, is_turn
from cobkit.vm.recording import LUA
from cobkit.vm.threads import FAILED, KILLED, RETURNED, Call, CallFrame, Thread

_EVENT_SIZE: Final = 6
_MOST_UNKNOWNS: Final = 25


class EventReader:
    """An event is its kind, the number of the running thread, a position and three values."""

    def __init__(self, unit: LuaUnit, scheduler: LuaScheduler, on_wake: Callable[[Thread, int], None]) -> None:
        """`on_wake` gets a thread whose sleep ends, and the frame, which may lie ahead."""
        self._unit = unit
        self._scheduler = scheduler
        self._on_wake = on_wake
        self.costs: dict[int, int] = {}
        """By tick, this many lines have run."""
        self.next_call = Call(FILE, (), 0, None)
        """If this has no thread yet, it gets the next one that starts."""
        self.latest = Thread(0, 0, 0, self.next_call, 0)
        """This thread ran last."""
        self._unknowns = 0
        # These gather the parts of what takes several events.
        self.locals: dict[str, int] = {}
        self._frames: list[CallFrame] = []
        self._arguments: list[int] = []

    def apply(self, values: Sequence[Any], first: int) -> None:
        """Applies events. Before them stands the number of lines that ran since the last wake. It may raise Halt."""
        unit = self._unit
        for index in range(first + 1, len(values), _EVENT_SIZE):
            kind, number, position, a, b, c = values[index : index + _EVENT_SIZE]
            thread = unit.threads.get(number)
            if thread is not None:
                self.latest, thread.at = thread, position
                unit.executed.add(position)
            if kind == "at":
                continue
            if kind == "wake":
                self._count_lines(c)
                self._on_wake(unit.threads[a], b)
            elif kind == "start":
                self._start(thread, a, b)
            elif kind == "variable":
                unit.note_variable(a, whole(b))
            elif kind == "function":
                unit.functions[a] = b
                if c:
                    unit.callin_entries[a] = b
            elif kind == "close" and a in unit.threads:
                self._scheduler.end(unit.threads[a], KILLED, None, thread)
            elif thread is not None and not self._apply_command(thread, kind, a, b, c):
                self._apply_thread_event(thread, kind, a, b)
        self._count_lines(values[first])

    def _count_lines(self, lines: int) -> None:
        if lines > 0:
            tick = self._unit.tick
            self.costs[tick] = self.costs.get(tick, 0) + lines
            self._unit.charge(lines)

    def _apply_command(self, thread: Thread, kind: str, a: Any, b: Any, c: Any) -> bool:
        """Returns whether the event is a command to the unit."""
        unit = self._unit
        if unit.is_loading and (kind in commands.ANIMATIONS or kind in commands.PIECE_COMMANDS):
            message = f"{kind} does nothing while the file is loaded; call it in script.Create"
            unit.report(WARNING, LUA_ERROR, message, thread)
        elif kind in commands.ANIMATIONS:
            commands.animate(unit, thread, kind, a, float(b), float(c))
        elif kind in commands.PIECE_COMMANDS:
            commands.command(unit, thread, kind, whole(a), whole(b), c or "")
        elif kind == "set":
            unit.charge_heavy()
            commands.set_port(unit, thread, whole(a), whole(b))
        elif kind == "sound":
            commands.effect(unit, thread, "PLAY_SOUND", -1, a, [])
        elif kind == "argument":
            self._arguments.append(whole(a))
        elif kind == "effect":
            commands.effect(unit, thread, a, b, "", self._arguments)
            self._arguments = []
        elif kind == "gadget":
            unit.effect(thread, LUA, -1, unit.engine.lua_prefix + a, self._arguments)
            self._arguments = []
        elif kind == "doubt":
            unit.doubt = a
        elif kind == "unknown":
            self._note_unknown(thread, a, bool(b))
        else:
            return False
        return True

    def _apply_thread_event(self, thread: Thread, kind: str, a: Any, b: Any) -> None:
        unit, scheduler = self._unit, self._scheduler
        if kind == "sleep":
            record(unit, thread, "SLEEP", [a])
            scheduler.sleep(thread, b)
        elif kind == "wait for":
            opcode = WAIT_FOR_TURN if is_turn(a) else WAIT_SCALE if a % CHANNELS == SCALE else WAIT_FOR_MOVE
            record(unit, thread, opcode.name, [])
        elif kind == "wait":
            scheduler.wait(thread, a)
        elif kind == "park":
            scheduler.park(thread)
        elif kind == "unpark":
            scheduler.unpark(thread)
        elif kind == "returned":
            self._return(thread, a, float(b))
        elif kind == "Signal":
            record(unit, thread, "SIGNAL", [whole(a)])
            scheduler.signal(thread, whole(a))
        elif kind == "SetSignalMask":
            record(unit, thread, "SET_SIGNAL_MASK", [whole(a)])
            thread.mask = whole(a)
        elif kind == "local":
            self.locals[a] = whole(b)
        elif kind == "frame":
            self._frames.append(CallFrame(unit.script_at(a), b, 0, 0))
        elif kind == "error":
            self._report_error(thread, a, bool(b))
        elif kind == "failed":
            self._remove_callin(thread)
            scheduler.end(thread, FAILED)

    def _start(self, parent: Thread | None, number: int, entry: int) -> None:
        unit, call = self._unit, self.next_call
        if call.thread is None or parent is None:
            self.latest = self._scheduler.start(number, unit.script_named(call.name), call, None)
        else:
            record(unit, parent, "START_SCRIPT", [])
            self.latest = self._scheduler.start(number, unit.script_at(entry), parent.call, parent)
        unit.executed.add(entry)

    def _return(self, thread: Thread, kind: str, value: float) -> None:
        unit, call = self._unit, thread.call
        if call.thread is thread and call.name in unit.bindings:
            callin = unit.callins[call.name]
            wanted = callins.wanted_type(callin)
            if wanted and kind != wanted:
                self._remove_callin(thread)
                message = f"script.{unit.bindings[call.name].function} returns {kind} in place of a {wanted}"
                unit.report(ERROR, "bad-answer", f"{message}, so the engine never calls it again", thread)
            if callin.result == "ready" and kind == "nil":
                self._check_for_return(thread)
            value = float(callins.cob_result(callin, call.arguments, kind, value))
            if callin.answer:
                call.answer = whole(value)
        thread.result = whole(value)
        self._scheduler.end(thread, RETURNED, thread.result)

    def _check_for_return(self, thread: Thread) -> None:
        unit = self._unit
        binding = unit.bindings[thread.call.name]
        code = unit.source_map.code_between(unit.callin_entries[binding.function], thread.at)
        # A function that moves nothing may be meant to keep its weapon quiet.
        if "return" not in code and "Turn" in code:
            message = f"script.{binding.function} ends without 'return true', so the weapon never fires"
            unit.report(ERROR, "aim-never-ready", message, thread)

    def _remove_callin(self, thread: Thread) -> None:
        binding = self._unit.bindings.get(thread.call.name)
        if thread.call.thread is thread and binding is not None and binding.callin not in callins.THREADS:
            self._unit.removed.add(binding.callin)

    def _note_unknown(self, thread: Thread, name: str, may_matter: bool) -> None:
        if may_matter:
            self._unit.doubt = name
        self._unknowns += 1
        if self._unknowns <= _MOST_UNKNOWNS:
            message = f"{name} is unknown to cobkit; here it does nothing and gives nothing"
            self._unit.report_at(INFO, "unknown-call", message, thread.at)

    def _report_error(self, thread: Thread, message: str, is_certain: bool) -> None:
        unit, frames = self._unit, self._frames
        self._frames = []
        # A missing piece has been reported as such, and what follows from it would only distract.
        if unit.pieces.has_model and (unit.absent_pieces or message.startswith("piece not found")):
            return
        script, doubt = thread.script, unit.doubt
        if frames:
            thread.script, thread.frames = frames[0].script, frames[:0:-1]
        unit.doubt = "" if is_certain else doubt
        unit.report(ERROR, LUA_ERROR, message, thread)
        thread.script, thread.frames, unit.doubt = script, [], doubt
