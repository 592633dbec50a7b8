"""This module runs one unit's Lua script: it has the sandbox do each step, and answers its questions."""

# native: vm

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, NoReturn

from cobkit.base.diagnostics import ERROR, WARNING, did_you_mean, refusal
from cobkit.base.rules import CHECK_NOT_RUN, COMPILE_ERROR
from cobkit.game.defs.sandbox import LuaCrash, LuaError
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.models import Model
from cobkit.generated.formulas import PORT_FORMULAS
from cobkit.generated.semantics import SEMANTICS
from cobkit.lua import callins
from cobkit.lua import limits as lua_limits
from cobkit.lua.answers import DEFINITION_ID, UnitAnswers, engine_facts
from cobkit.lua.callin_checks import check_callins
from cobkit.lua.callins import Argument, Binding
from cobkit.lua.commands import record, set_port, whole
from cobkit.lua.events import EventReader
from cobkit.lua.process import open_sandbox
from cobkit.lua.scheduler import LuaScheduler
from cobkit.lua.script import LuaScript, OpenedFile
from cobkit.lua.unit import NOT_TESTED, LuaUnit
from cobkit.vm import limits
from cobkit.vm.faults import Halt
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.threads import MISSING, RETURNED, RUNNING, Call, Thread

_MOST_PIECES: Final = 1000
_FILE_WORK: Final = 100
_MOST_PARAMETERS: Final = 16


class LuaMachine(LuaUnit):
    """One unit's Lua script at work. It is called by the names and in the units of COB, and answers in them.

    A line counts as an instruction.
    """

    def __init__(
        self, script: LuaScript, definition: UnitDefinition | None, pieces: PieceTree, seed: int, is_recorded: bool
    ) -> None:
        super().__init__(script, pieces, seed, is_recorded)
        self._script = script
        self._scheduler = LuaScheduler(self)
        self._events = EventReader(self, self._scheduler, self._on_wake)
        self._answers = UnitAnswers(self, definition)
        try:
            self._sandbox = open_sandbox()
        except LuaError as error:
            raise refusal(script.path, str(error), CHECK_NOT_RUN) from None
        self._observer: Callable[[Thread, int], None] | None = None
        self.on_pose: Callable[[], None] | None = None
        """It is called in each tick when the pose is the one that the game draws, before the next frame's sleepers."""
        self.is_called_late = False
        """Call-ins come at the end of a frame, after its animations, and not before them."""
        self._wind_heading = 0
        self._wind_rate = 0
        self._is_wind_due = False
        self._nesting = 0
        self._state: tuple[dict[int, int], int, list[int]] = ({}, 0, [])
        self.steps = 0
        """The sandbox has run this many call-ins and wake-ups."""

    @property
    def instructions(self) -> int:
        return sum(self._events.costs.values())

    @property
    def costs(self) -> dict[int, int]:
        return self._events.costs

    @property
    def most_threads(self) -> int:
        return self._scheduler.most_threads

    def ticks_to_wake(self, thread: Thread) -> int:
        return thread.until - self.world.frame

    def observe(self, observer: Callable[[Thread, int], None] | None) -> None:
        self._observer = observer

    def load(self, definition: UnitDefinition | None, has_twin: bool = False) -> None:
        """Runs the file, which defines the call-ins. If it fails, the unit has no script, and the run is halted.

        If it `has_twin`, an earlier machine has followed these lines, and this one does not.
        """
        facts = {
            "id": self.world.own_id,
            "definition_id": DEFINITION_ID,
            "name": definition.name if definition else "",
            "weapon_count": len(definition.weapons) if definition else 0,
            "has_model": self.pieces.has_model,
            "pieces": list(self.pieces.names),
            "most_lines": limits.TICK_INSTRUCTIONS,
            "keeps_variables": self.recording is not None,
            "hides_version": self.semantics.hides_version,
            "is_traced": self._script.is_traced,
            "has_twin": has_twin,
            "gadget": self._script.gadget,
            **engine_facts(self.engine.name),
        }
        call = self._events.next_call
        try:
            self._count_step()
            self._step(b"load", [facts])
        except Halt:
            self.is_halted = True
        self.is_loading = False
        if self.recording is not None:
            self.recording.events.clear()
            self.recording.threads.clear()
        self.bind_functions(definition)
        if call.status == RETURNED and not (self.absent_pieces and self.pieces.has_model):
            # A converted script keeps the functions that COB never called either.
            others = {} if self.is_converted() else self.functions
            check_callins(self, self.callin_entries, others, "\n".join(self.source_map.texts().values()), definition)
            return
        self.is_halted = True
        if not any([fault.severity == ERROR for fault in self.faults.values()]):
            self.doubt = ""
            self.report_at(WARNING, NOT_TESTED, "nothing was tested, because the file did not run to its end", 0)

    def call_with(self, name: str, arguments: tuple[int, ...], on_end: Callable[[Call], None] | None) -> Call:
        call = Call(name, arguments, self.tick, on_end)
        if not self.is_halted:
            try:
                self._call(call)
                self._wake_waiters()
            except Halt:
                return call
        return call

    def advance(self, ticks: int) -> None:
        """In each of the engine's frames the sleepers come first, then the call-ins, the animations and the waiters."""
        if self.is_halted:
            return
        try:
            if self._is_wind_due and ticks > 0:
                self._call(Call(self.named("wind")[0], (self._wind_heading,), self.tick, None))
            end = self.tick + ticks
            while self.tick < end:
                self._begin_frame()
                self._wake_sleepers(end)
                self._wake_waiters()
                self._end_frame()
        except Halt:
            return

    # Steps

    def _call(self, call: Call) -> None:
        name = call.name
        binding = self.bindings.get(name, Binding(name, name))
        if binding.function not in self.functions or binding.callin in self.removed:
            call.end(MISSING, None)
            return
        arguments = self._arguments_for(call, binding)
        if arguments is None:
            call.end(RETURNED, 0)
            return
        is_thread = binding.callin in callins.THREADS or binding.function not in self.callin_entries
        self._events.next_call = call
        self._count_step()
        self._step(b"call", [binding.function, is_thread, *binding.first, *arguments])

    def _arguments_for(self, call: Call, binding: Binding) -> list[Argument] | None:
        """COB gets the wind in two calls and Lua in one, so for the first of them this returns None."""
        if call.name not in self.bindings:
            # In COB a parameter that gets no argument is 0.
            return [*call.arguments, *[0] * (_MOST_PARAMETERS if self.is_converted() else 0)]
        callin = self.callins[call.name]
        if binding.callin == callins.SHIELD:
            return []
        if binding.callin != callins.WIND:
            return callins.lua_arguments(callin, call.arguments, self.world, self._answers.most_health)
        value = call.arguments[0] if call.arguments else 0
        self._is_wind_due = callin.role == "rate"
        if self._is_wind_due:
            self._wind_rate = value
            return None
        self._wind_heading = value
        return callins.wind_arguments(value, self._wind_rate)

    def _begin_frame(self) -> None:
        """Unless they come late, the call-ins of a tick are those of the frame before, which is animated first."""
        self.tick += 1
        if not self.is_called_late:
            self._animate()
        self.world.frame += 1

    def _end_frame(self) -> None:
        if self.is_called_late:
            self._animate()

    def _animate(self) -> None:
        if self.motion.count() > 0:
            self.charge(self.motion.count())
            self.motion.step()
            self._wake_waiters()
        if self.recording is not None:
            self.recording.sample()
        if self.on_pose is not None:
            self.on_pose()

    def _wake_sleepers(self, last_tick: int) -> None:
        """A trip to the sandbox is slow, so that goes on into later frames for as long as threads only sleep."""
        while (thread := self._scheduler.next_sleeper()) is not None:
            self._events.latest = thread
            ahead = 0 if self._scheduler.has_waiters() else last_tick - self.tick
            self._step(b"wake", [self.world.frame + ahead])

    def _on_wake(self, thread: Thread, frame: int) -> None:
        while self.world.frame < frame:
            self._wake_waiters()
            self._end_frame()
            self._begin_frame()
        self._note_run(thread)

    def _note_run(self, thread: Thread) -> None:
        thread.state = RUNNING
        self._events.latest = thread
        self._count_step()

    def _count_step(self) -> None:
        self.charge_heavy()
        self.steps += 1

    def _wake_waiters(self) -> None:
        while threads := self._scheduler.take_waiters():
            for thread in threads:
                if self._scheduler.is_queued(thread):
                    self._note_run(thread)
                    self._step(b"resume", [thread.number])

    def _step(self, name: bytes, arguments: list[Any]) -> None:
        killed, self._scheduler.killed = self._scheduler.killed, []
        ports = self._ports_to_keep() if self._has_changed() else None
        step = (name, self.world.frame, self._observer is not None, ports, killed or None, *arguments)
        try:
            results = self._sandbox.run(step, self._answer, lua_limits.UNIT_SECONDS - self._sandbox.seconds)
        except LuaCrash:
            self._stop(f"it takes longer than the limit of {lua_limits.UNIT_SECONDS:g} s, or crashes Lua")
        if not results[0]:
            self._stop(results[1])
        self._events.apply(results, 1)

    def _has_changed(self) -> bool:
        """Tells whether the answers that the sandbox keeps may have changed since the last time that this was asked."""
        values, heading, cargo = self._state
        if values == self.ports.values and heading == self.world.heading and cargo == list(self.world.cargo):
            return False
        self._state = dict(self.ports.values), self.world.heading, list(self.world.cargo)
        return True

    def _ports_to_keep(self) -> dict[int, int]:
        return {number: value for number, value in self.ports.values.items() if self._may_keep(number)}

    def _stop(self, reason: str) -> NoReturn:
        """The events of the step are lost, so the place is where the thread was last seen."""
        thread, call = self._events.latest, self._events.next_call
        if call.thread is None:
            thread = Thread(0, self.script_named(call.name), self.entry_of(call.name), call, self.tick)
        self.crash(thread, "run-limit", f"the run stops after this line: {reason}")

    # Questions

    def _answer(self, topic: str, *parts: Any) -> Any:
        if topic != "unit":
            self.charge(_FILE_WORK)
            return self._script.answer(topic, *parts)
        question, a, b, c = parts[:4]
        self._events.apply(parts, 4)
        thread = self._events.latest
        if question == "line":
            self._pass_line(thread, a)
            return None
        self.charge_heavy()
        # The sandbox forgets its answers when the script itself changes something.
        self._has_changed()
        if question == "get":
            value = self.ports.get(thread, whole(a), whole(b), whole(c))
            record(self, thread, "GET", [whole(a), whole(b), whole(c)], value)
            return value, self._may_keep(whole(a))
        if question == "set":
            self._set(thread, whole(a), whole(b))
            return None
        if question == "is called late":
            return self.is_called_late
        if question == "file":
            return self._open(a)
        if question == "missing piece":
            return self._missing_piece(thread, a)
        if question == "freeze":
            message = f"more than {limits.TICK_INSTRUCTIONS:,} lines run without a pause, which freezes the game"
            self.crash(thread, "loop-never-yields", message)
        return self._answers.answer(question, a, b, c)

    def _may_keep(self, number: int) -> bool:
        """Tells whether the sandbox may read a port without asking again, until `_has_changed`."""
        port = self.ports.known.get(number)
        if port is None or port.per_thread or (self.recording is not None and self._script.is_traced):
            return False
        return number in self.ports.values or port.name not in PORT_FORMULAS

    def _open(self, name: str) -> OpenedFile | None:
        self.charge(_FILE_WORK)
        opened = self._script.open(name)
        if opened is None:
            return None
        first = opened[0]
        self.note_file(name)
        # A file that only its encoding keeps from the engine runs all the same, so that its other faults are found.
        if first in self._script.unreadable:
            message = f"the engine cannot load this file, because it is {self._script.unreadable[first]}"
            self.report_at(ERROR, COMPILE_ERROR, f"{message}; save it as UTF-8 without a BOM", first + 1)
        return opened

    def _set(self, thread: Thread, port: int, value: int) -> None:
        name = set_port(self, thread, port, value)
        if name in self.bindings:
            if self._nesting >= limits.NESTED_CALLINS:
                self.crash(thread, "stack-overflow", f"this runs {name} again and again, until Lua gives up")
            self._nesting += 1
            self._call(Call(name, (), self.tick, None))
            self._nesting -= 1

    def _missing_piece(self, thread: Thread, name: str) -> int | None:
        if self.pieces.has_model:
            self._report_piece(thread, name)
        elif not self.is_loading:
            self.doubt = "the unit's model"
        if not self.is_loading or len(self.absent_pieces) >= _MOST_PIECES:
            return None
        # The file goes on with a stand-in, so that one run finds all that is missing.
        self.absent_pieces.append(name)
        return 1

    def _report_piece(self, thread: Thread, name: str) -> None:
        self.charge(_FILE_WORK)
        earlier = self.faults.get(("missing-piece", thread.at))
        if earlier is None and len(self.faults) < limits.FAULTS:
            outcome = "so the unit gets no script at all" if self.is_loading else "which ends this thread"
            message = f"the model has no piece '{name}', {outcome}{did_you_mean(name, self.pieces.names)}"
            self.report(ERROR, "missing-piece", message, thread)
        elif earlier is not None and self.is_loading and len(self.absent_pieces) < limits.FAULTS:
            message = earlier.message.replace("', so the unit", f"' or '{name}', so the unit", 1)
            self.faults["missing-piece", thread.at] = earlier._replace(message=message)

    def _pass_line(self, thread: Thread, entry: int) -> None:
        named, self._events.locals = self._events.locals, {}
        thread.script, thread.stack, thread.top = self.script_at(entry), list(named.values()), len(named)
        self.source_map.local_names[thread.script] = list(named)
        if self._observer is not None:
            self._observer(thread, thread.at)


def new_machine(
    script: LuaScript,
    definition: UnitDefinition | None,
    model: Model | None,
    seed: int = 0,
    record: bool = False,
    has_twin: bool = False,
) -> LuaMachine:
    """Returns a machine in which the file has been loaded, and no call-in has run."""
    semantics = SEMANTICS[script.engine.name]
    if model is not None:
        names = [piece.name if model.keeps_case else piece.name.lower() for piece in model.pieces]
    else:
        if script.loose_pieces is None:
            first = LuaMachine(script, definition, PieceTree((), None, semantics), seed, False)
            first.load(definition)
            script.loose_pieces = list(dict.fromkeys(first.absent_pieces))
        names = script.loose_pieces
    machine = LuaMachine(script, definition, PieceTree(tuple(names), model, semantics), seed, record)
    machine.load(definition, has_twin)
    return machine
