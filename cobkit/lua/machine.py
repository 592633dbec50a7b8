"""This module runs one unit's Lua script in the sandbox, and applies what it does to the unit."""

# native: vm

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Final, NoReturn

from cobkit.base.diagnostics import ERROR, INFO, WARNING, did_you_mean, refusal
from cobkit.base.rules import CHECK_NOT_RUN
from cobkit.cob.container import Script
from cobkit.game.defs.sandbox import LuaCrash, LuaError
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.models import Model
from cobkit.generated.semantics import SEMANTICS
from cobkit.lua import callin_checks, callins, commands
from cobkit.lua import limits as lua_limits
from cobkit.lua.answers import DEFINITION_ID, UnitAnswers, constant_tables
from cobkit.lua.callins import Argument, Binding
from cobkit.lua.commands import LUA_ERROR, record, whole
from cobkit.lua.process import open_sandbox
from cobkit.lua.scheduler import LuaScheduler
from cobkit.lua.script import LuaScript
from cobkit.vm import limits
from cobkit.vm.animation import CHANNELS, SCALE, is_turn
from cobkit.vm.faults import BacktraceEntry, Halt
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.recording import LUA
from cobkit.vm.threads import FAILED, KILLED, MISSING, RETURNED, RUNNING, Call, CallFrame, Thread
from cobkit.vm.unit import UnitState

UNKNOWN_CALL: Final = "unknown-call"

_NOT_TESTED: Final = "not-tested"
_CERTAIN_RULES: Final = ("missing-piece", "run-limit", "stack-overflow", "unknown-port", *callin_checks.RULES)
_FILE: Final = "the file"
"""This names the code outside all functions, which runs when the unit is made."""
_EVENT_SIZE: Final = 6
_MOST_PIECES: Final = 1000
_MOST_UNKNOWNS: Final = 25


class LuaMachine(UnitState):
    """One unit's Lua script at work. It is called by the names and in the units of COB, and answers in them.

    A line counts as an instruction. `statics` has the script's globals and the locals that its functions share,
    and is kept only in a recorded run.
    """

    def __init__(
        self, script: LuaScript, definition: UnitDefinition | None, pieces: PieceTree, seed: int, is_recorded: bool
    ) -> None:
        super().__init__(script.engine, (Script(_FILE, 0),), pieces, seed, is_recorded)
        self._script = script
        self._map = script.source_map
        self._scheduler = LuaScheduler(self)
        self._answers = UnitAnswers(self, definition)
        try:
            self._sandbox = open_sandbox()
        except LuaError as error:
            raise refusal(script.path, str(error), CHECK_NOT_RUN) from None
        self._costs: dict[int, int] = {}
        self._observer: Callable[[Thread, int], None] | None = None
        self.bindings: dict[str, Binding] = {}
        """By the name of a call-in of COB, this is the Lua function that serves it."""
        self._removed: set[str] = set()
        """The engine no longer calls these call-ins, because they have failed."""
        self._wind = [0, 0]
        self._is_wind_due = False
        self._depth = 0
        # These gather the parts of what takes several events.
        self._next_call = Call(_FILE, (), 0, None)
        self._frames: list[CallFrame] = []
        self._arguments: list[int] = []
        self._locals: dict[int, int] = {}
        self._cannot_pause = ""
        self._latest = Thread(0, 0, 0, self._next_call, 0)
        self._unknowns = 0
        self.doubt = ""
        """This names the latest thing from which the script may have got a value that the game would not give."""
        self.asked_pieces: list[str] = []
        """The script named these pieces while it loaded, and the unit lacks them."""
        self.callin_entries: dict[str, int] = {}
        """These are the functions in the table `script`, with their positions."""
        self._functions: dict[str, int] = {}
        self._is_loading = True
        self._load(definition)

    @property
    def instructions(self) -> int:
        return sum(self._costs.values())

    @property
    def costs(self) -> dict[int, int]:
        return self._costs

    @property
    def most_threads(self) -> int:
        return self._scheduler.most_threads

    def ticks_to_wake(self, thread: Thread) -> int:
        return thread.until - self.world.frame

    def observe(self, observer: Callable[[Thread, int], None] | None) -> None:
        self._observer = observer

    def call(self, name: str, *arguments: int, on_end: Callable[[Call], None] | None = None) -> Call:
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
                self._call(Call(self.named("wind")[0], (self._wind[0],), self.tick, None))
            for _ in range(ticks):
                self.tick += 1
                if self.motion.count() > 0:
                    self.charge(self.motion.count())
                    self.motion.step()
                    self._wake_waiters()
                self.world.frame += 1
                self._wake(self._scheduler.take_sleepers())
                self._wake_waiters()
                if self.recording is not None:
                    self.recording.sample()
        except Halt:
            return

    def report_at(
        self,
        severity: str,
        rule: str,
        message: str,
        position: int,
        backtrace: tuple[BacktraceEntry, ...] = (),
        tick: int | None = None,
    ) -> None:
        """Makes a note of a fault that may come from something unknown."""
        if self.doubt and severity != INFO and rule not in _CERTAIN_RULES:
            severity, rule, message = (
                INFO,
                _NOT_TESTED,
                f"{message}; the game may differ, since {self.doubt} is unknown",
            )
        super().report_at(severity, rule, message, position, backtrace, tick)

    # Steps

    def _load(self, definition: UnitDefinition | None) -> None:
        facts = {
            "id": self.world.own_id,
            "definition_id": DEFINITION_ID,
            "name": definition.name if definition else "",
            "weapon_count": len(definition.weapons) if definition else 0,
            "has_model": self.pieces.has_model,
            "piece_count": len(self.pieces.names),
            "most_lines": limits.TICK_INSTRUCTIONS,
            "keeps_variables": self.recording is not None,
            "gadget": self._script.gadget,
            **constant_tables(self.engine),
        }
        call = self._next_call
        try:
            self._step("load", ["", facts])
        except Halt:
            self.is_halted = True
        self._is_loading = False
        # The engine leaves a unit without any script if the file fails.
        if call.status != RETURNED or (self.asked_pieces and self.pieces.has_model):
            self.is_halted = True
        self.bindings = callins.bind(self.callins, self.callin_entries, definition)
        named = {name: self.callin_entries[binding.function] for name, binding in self.bindings.items()}
        own = {name: entry for name, entry in self._functions.items() if name not in named}
        # Of several names for one position, the last is used in findings.
        table = [*self._map.functions(), *[Script(name, entry) for name, entry in (*named.items(), *own.items())]]
        self.script_table = (*self.script_table, *table)
        last = {script.name: number for number, script in enumerate(self.script_table)}
        self.scripts = {name: last[name] for name in (_FILE, *named, *own) if name in named or name not in self.callins}
        if not self.is_halted:
            callin_checks.check_callins(self, self.callin_entries, definition)

    def _call(self, call: Call) -> None:
        name, binding = call.name, self.bindings.get(call.name)
        arguments: list[Argument] = list(call.arguments)
        if binding is None:
            binding = Binding(name, name)
            is_thread = name in callins.THREADS or name not in self.callin_entries
        else:
            callin, is_thread = self.callins[name], binding.callin in callins.THREADS
            if binding.callin == callins.WIND:
                # COB gets the wind in two calls, and its heading last.
                self._is_wind_due = callin.role == "rate"
                self._wind[int(self._is_wind_due)] = call.arguments[0] if call.arguments else 0
                if self._is_wind_due:
                    call.end(RETURNED, 0)
                    return
                arguments = callins.wind_arguments(self._wind[0], self._wind[1])
            elif binding.callin == callins.SHIELD:
                arguments = []
            else:
                arguments = callins.lua_arguments(callin, call.arguments, self.world, self._answers.most_health)
        if binding.function not in self._functions or binding.callin in self._removed:
            call.end(MISSING, None)
            return
        self._next_call = call
        self._step("call", [binding.function, is_thread, *binding.first, *arguments])

    def _wake_waiters(self) -> None:
        while self.motion.arrived:
            for channel in self._scheduler.awaited_arrivals():
                self._wake(self._scheduler.take_waiters(channel))

    def _wake(self, threads: list[Thread]) -> None:
        for thread in threads:
            if self._scheduler.is_queued(thread):
                thread.state = RUNNING
                self._latest = thread
                self._step("resume", [thread.number])

    def _step(self, name: str, arguments: list[Any]) -> None:
        self.charge_heavy()
        killed, self._scheduler.killed = self._scheduler.killed, []
        step = (name, self.world.frame, self._observer is not None, killed or None, *arguments)
        self._depth += 1
        try:
            results = self._sandbox.run(step, self._answer, lua_limits.UNIT_SECONDS - self._sandbox.seconds)
        except LuaCrash:
            self._stop(f"it takes longer than the limit of {lua_limits.UNIT_SECONDS:g} s, or crashes Lua")
        finally:
            self._depth -= 1
        if self.is_halted:
            raise Halt
        if not results[0]:
            self._stop(results[1])
        self._apply(results, 1)

    def _stop(self, reason: str) -> NoReturn:
        thread = self._latest
        if thread.call is not self._next_call and self._next_call.thread is None:
            thread = Thread(0, 0, 0, self._next_call, self.tick)
            thread.script = self._number_of(thread.call.name)
            thread.at = self.script_table[thread.script].entry
        self.crash(thread, "run-limit", f"the run stops in this thread: {reason}")

    # Questions

    def _answer(self, topic: str, *parts: Any) -> Any:
        if topic != "unit":
            self.charge_heavy(10)
            return self._script.answer(topic, *parts)
        question, a, b, c = parts[:4]
        self._apply(parts, 4)
        self.charge_heavy()
        thread = self._latest
        if question == "get":
            value = self.ports.get(thread, whole(a), whole(b), whole(c))
            record(self, thread, "GET", [whole(a), whole(b), whole(c)], value)
            return value
        if question == "set":
            self._set(thread, whole(a), whole(b))
        elif question == "file":
            return self._script.open(a)
        elif question == "piece":
            return self._piece(thread, a)
        elif question == "line":
            self._pass_line(thread)
        elif question == "freeze":
            message = f"more than {limits.TICK_INSTRUCTIONS:,} lines run without a pause, which freezes the game"
            self.crash(thread, "loop-never-yields", message)
        else:
            return self._answers.answer(question, a, b, c)
        return None

    def _set(self, thread: Thread, port: int, value: int) -> None:
        record(self, thread, "SET_VALUE", [port, value])
        name = self.ports.set(thread, port, value)
        if name and not self._is_loading:
            if self._depth >= limits.NESTED_CALLINS:
                self.crash(thread, "stack-overflow", f"this runs {name} again and again, until Lua gives up")
            self._call(Call(name, (), self.tick, None))

    def _piece(self, thread: Thread, name: str) -> int | None:
        names = self.pieces.names
        if name in names:
            # Of two pieces with one name, Lua gets the last.
            return len(names) - names[::-1].index(name)
        if self.pieces.has_model:
            hint = did_you_mean(name, names)
            outcome = ", so the unit gets no script at all" if self._is_loading else ""
            message = f"the model has no piece '{name}'{outcome}{hint}"
            self.report(ERROR, "missing-piece", message, thread)
        else:
            self.doubt = "the unit's model"
        if not self._is_loading or len(self.asked_pieces) >= _MOST_PIECES:
            return None
        # The file goes on with a stand-in, so that one run finds all that is missing.
        self.asked_pieces.append(name)
        return 1

    def _pass_line(self, thread: Thread) -> None:
        thread.stack = [self._locals.get(number, 0) for number in range(max(self._locals, default=-1) + 1)]
        thread.top = len(thread.stack)
        self._locals = {}
        if self._observer is not None:
            self._observer(thread, thread.at)

    # Events

    def _apply(self, values: Sequence[Any], first: int) -> None:
        """Applies a number of lines that have run, and then the events that follow it."""
        lines: int = values[first]
        if lines > 0:
            self._costs[self.tick] = self._costs.get(self.tick, 0) + lines
        for index in range(first + 1, len(values), _EVENT_SIZE):
            kind, number, position, a, b, c = values[index : index + _EVENT_SIZE]
            thread = self.threads.get(number)
            if kind == "start":
                self._start(thread, position, a, b)
            elif kind == "frame":
                self._frames.append(CallFrame(self._script_at(a), position, 0, 0))
            elif kind == "close":
                if a in self.threads:
                    if thread is not None:
                        thread.at = position
                    self._scheduler.end(self.threads[a], KILLED, None, thread)
            elif kind == "variable":
                self._note_variable(a, whole(b))
            elif kind == "function":
                self._functions[a] = b
                if c:
                    self.callin_entries[a] = b
            elif thread is not None or kind == "error":
                self._latest = thread = thread or self._latest
                thread.at = position
                self.executed.add(position)
                if kind != "at" and kind != "line":
                    self._apply_event(thread, kind, a, b, c)
        self.charge(lines)

    def _apply_event(self, thread: Thread, kind: str, a: Any, b: Any, c: Any) -> None:
        scheduler = self._scheduler
        if self._is_loading and (kind in commands.ANIMATIONS or kind in commands.PIECE_COMMANDS):
            message = f"{kind} does nothing while the file is loaded; call it in script.Create"
            self.report(WARNING, LUA_ERROR, message, thread)
        elif kind in commands.ANIMATIONS:
            commands.animate(self, thread, kind, a, float(b), float(c))
        elif kind == "sleep":
            record(self, thread, "SLEEP", [whole(a)])
            scheduler.sleep(thread, whole(float(a) + 0.0001) if a < 1 << 30 else 1 << 30)
        elif kind == "wait for":
            record(
                self, thread, "WAIT_TURN" if is_turn(a) else "WAIT_SCALE" if a % CHANNELS == SCALE else "WAIT_MOVE", []
            )
        elif kind == "wait":
            scheduler.wait(thread, a)
        elif kind == "park":
            scheduler.park(thread)
        elif kind == "unpark":
            scheduler.unpark(thread)
        elif kind == "returned":
            self._return(thread, a, float(b))
        elif kind == "Signal":
            record(self, thread, "SIGNAL", [whole(a)])
            scheduler.signal(thread, whole(a))
        elif kind == "SetSignalMask":
            record(self, thread, "SET_SIGNAL_MASK", [whole(a)])
            thread.mask = whole(a)
        elif kind in commands.PIECE_COMMANDS:
            commands.command(self, thread, kind, whole(a), whole(b), c or "")
        elif kind == "sound":
            commands.effect(self, thread, "PLAY_SOUND", -1, a, [])
        elif kind == "argument":
            self._arguments.append(whole(a))
        elif kind == "gadget":
            self.effect(thread, LUA, -1, self.engine.lua_prefix + a, self._arguments)
            self._arguments = []
        elif kind == "local":
            self._locals[self._map.number_of("local", a)] = whole(b)
        else:
            self._apply_trouble(thread, kind, a, bool(b))

    def _apply_trouble(self, thread: Thread, kind: str, text: Any, is_set: bool) -> None:
        if kind == "unknown":
            self.doubt = text if is_set else self.doubt
            self._unknowns += 1
            if self._unknowns <= _MOST_UNKNOWNS:
                message = f"{text} is unknown to cobkit; here it does nothing and gives nothing"
                self.report_at(INFO, UNKNOWN_CALL, message, thread.at)
        elif kind == "doubt":
            self.doubt = text
        elif kind == "no thread":
            self._cannot_pause = text
        elif kind == "error":
            self._fail(thread, text, is_set)
        else:
            self._remove(thread)
            self._scheduler.end(thread, FAILED)

    def _start(self, parent: Thread | None, position: int, number: int, entry: int) -> None:
        call = self._next_call
        if call.thread is None:
            self._latest = self._scheduler.start(number, self._number_of(call.name), call, None)
        else:
            assert parent is not None
            parent.at = position
            record(self, parent, "START_SCRIPT", [])
            self._latest = self._scheduler.start(number, self._script_at(entry), parent.call, parent)
        self.executed.add(entry)

    def entry_of(self, name: str) -> int:
        return self.script_table[self._number_of(name)].entry

    def _number_of(self, name: str) -> int:
        """A function that is no call-in may have the name of one, and then is not in `scripts`."""
        return self.scripts[name] if name in self.scripts else self._script_at(self._functions[name])

    def _script_at(self, entry: int) -> int:
        table = self.script_table
        for number in range(len(table) - 1, -1, -1):
            if table[number].entry == entry:
                return number
        names = [script.name for script in self._map.functions() if script.entry == entry]
        name = names[0] if names else f"the function on line {self._map.line_at(entry)[1]}"
        self.script_table = (*table, Script(name, entry))
        return len(table)

    def _return(self, thread: Thread, kind: str, value: float) -> None:
        call = thread.call
        if call.thread is thread and call.name in self.bindings:
            callin = self.callins[call.name]
            wanted = callins.wanted_type(callin)
            if wanted and kind != wanted:
                self._remove(thread)
                message = f"{self.bindings[call.name].function} returns {kind}, and not a {wanted}"
                self.report(ERROR, "bad-answer", f"{message}, so the engine never calls it again", thread)
            value = float(callins.cob_result(callin, call.arguments, kind, value))
            if callin.answer:
                call.answer = whole(value)
        thread.result = whole(value)
        self._scheduler.end(thread, RETURNED, thread.result)

    def _remove(self, thread: Thread) -> None:
        binding = self.bindings.get(thread.call.name)
        if thread.call.thread is thread and binding is not None and binding.callin not in callins.THREADS:
            self._removed.add(binding.callin)

    def _fail(self, thread: Thread, message: str, is_certain: bool) -> None:
        if self._cannot_pause and message.endswith("is not in a thread"):
            message = f"{self._cannot_pause} needs a thread, and this code is in none; run it with StartThread"
            is_certain = True
        self._cannot_pause = ""
        thread.frames, self._frames = self._frames[::-1], []
        if not self.pieces.has_model or not (self.asked_pieces or message.startswith("piece not found")):
            doubt, self.doubt = self.doubt, "" if is_certain else self.doubt
            self.report(ERROR, LUA_ERROR, message, thread)
            self.doubt = doubt
        thread.frames = []

    def _note_variable(self, name: str, value: int) -> None:
        number = self._map.number_of("static", name)
        while len(self.statics) <= number:
            self.statics.append(0)
            self.static_writers.append(None)
        self.statics[number] = value


def new_machine(
    script: LuaScript, definition: UnitDefinition | None, model: Model | None, seed: int = 0, record: bool = False
) -> LuaMachine:
    """Returns a machine in which the file has been loaded, and no call-in has run."""
    semantics = SEMANTICS[script.engine.name]
    if model is not None:
        names = [piece.name if model.keeps_case else piece.name.lower() for piece in model.pieces]
    else:
        if script.loose_pieces is None:
            first = LuaMachine(script, definition, PieceTree((), None, semantics), seed, False)
            script.loose_pieces = list(dict.fromkeys(first.asked_pieces))
        names = script.loose_pieces
    return LuaMachine(script, definition, PieceTree(tuple(names), model, semantics), seed, record)
