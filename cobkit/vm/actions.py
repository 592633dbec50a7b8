"""This module does the instructions that neither compute nor jump."""

# native: vm

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING
from cobkit.base.light_typing import Final, final
from cobkit.generated.constants import FLAGS
from cobkit.vm import predecode
from cobkit.vm.predecode import Step
from cobkit.vm.recording import FLASH, LUA
from cobkit.vm.scheduler import Scheduler, ThreadRunner
from cobkit.vm.threads import FAILED, RETURNED, Call, Thread
from cobkit.vm.unit import UnitState

_NO_DEBRIS: Final = next(flag.value for flag in FLAGS if flag.name == "BITMAPONLY")


@final
class Actions:
    """Passes each instruction on to the part of the unit that it is for."""

    def __init__(self, unit: UnitState, scheduler: Scheduler, code_size: int) -> None:
        self._unit = unit
        self._motion = unit.motion
        self._scheduler = scheduler
        self._code_size = code_size
        flashing = unit.named("fire") if unit.semantics.show_in_fire_flashes else []
        self._flashing_scripts = {unit.scripts[name] for name in flashing}

    def act(self, step: Step, thread: Thread, values: list[int], runner: ThreadRunner) -> int:
        """Does an action with the values that it took from the stack, and returns what it gives."""
        unit, kind = self._unit, step.kind
        if kind == predecode.BAD_OPERAND:
            self.report_bad_operand(thread, step.text, step.operand)
            return 0
        if step.operation.effect:
            unit.effect(thread, step.operation.effect, step.operand, step.text, values)
        recording = unit.recording
        is_recorded = recording is not None and recording.add_event(thread, step.operation.name, values)
        if kind <= predecode.STOP_SPIN:
            self.animate(step, thread, values, 0)
        elif kind < predecode.FIRST_QUESTION:
            self._command(step, thread, values, runner)
        else:
            answer = self._answer(kind, thread, values)
            if recording is not None and is_recorded:
                recording.events[-1] = recording.events[-1]._replace(result=answer)
            return answer
        return 0

    def control(self, step: Step, thread: Thread) -> None:
        """Does a step that may change which code runs next. The thread's registers must be up to date."""
        unit, kind = self._unit, step.kind
        if kind == predecode.RETURN:
            thread.result = thread.pop_one()
            self._scheduler.leave(thread)
        elif kind == predecode.END:
            self._scheduler.end(thread, RETURNED)
        elif kind == predecode.UNKNOWN_WORD:
            message = f"{unit.engine.title} has no instruction 0x{step.operand:08X}, so the thread ends here"
            unit.report(ERROR, f"{unit.engine.family}-unknown-opcode", message, thread)
            self._scheduler.end(thread, FAILED)
        elif kind in (predecode.LEAVE_CODE, predecode.ENTER_TABLES):
            self._leave_code(thread, kind == predecode.ENTER_TABLES)
        elif kind != predecode.SKIP:
            unit.charge_heavy()
            unit.charge(step.count)
            if kind == predecode.CALL:
                self._scheduler.call(thread, step.operand, step.count)
            elif kind == predecode.START:
                self._scheduler.start(thread, step.operand, step.count)
            else:
                self._call_lua(thread, step.text, thread.pop(step.count))

    def report_bad_operand(self, thread: Thread, kind: str, number: int) -> None:
        """Reports an operand that names nothing, and ends the thread if its state is then unknown."""
        unit = self._unit
        title = unit.engine.title
        if kind == "piece" and number in unit.pieces.unbound:
            message = f"the model has no piece '{unit.pieces.names[number]}'; {title} logs an error and skips this"
            unit.report(WARNING, "missing-piece", message, thread)
        elif kind in unit.semantics.checks:
            unit.report(ERROR, "bad-operand", f"there is no {kind} {number}, so {title} skips this", thread)
        else:
            message = f"there is no {kind} {number}; {title} does not check, and uses stray memory"
            unit.report(ERROR, "bad-operand", message, thread)
            if kind not in ("piece", "axis"):
                self._scheduler.end(thread, FAILED)

    def _leave_code(self, thread: Thread, is_in_tables: bool) -> None:
        thread.at = min(max(thread.at, 0), self._code_size - 1)
        message = "the thread runs outside the file's code"
        if not is_in_tables:
            self._unit.crash(thread, "runs-outside-code", f"{message}, which can crash the game")
        self._unit.report(ERROR, "runs-outside-code", f"{message}, and ends at a word that is no instruction", thread)
        self._scheduler.end(thread, FAILED)

    def animate(self, step: Step, thread: Thread, values: list[int], first: int) -> None:
        """Does a step that moves a piece. Its values begin at the index `first`."""
        motion, kind, channel = self._motion, step.kind, step.operand
        if kind == predecode.TURN_NOW:
            motion.turn_now(channel, thread, float(values[first]))
        elif kind == predecode.MOVE_NOW:
            motion.move_now(channel, thread, float(values[first]))
        elif kind == predecode.STOP_SPIN:
            motion.stop_spin(channel, thread, float(values[first]))
        else:
            speed_at = step.operation.speed_at
            speed, other = float(values[first + speed_at]), float(values[first + 1 - speed_at])
            if kind == predecode.TURN:
                motion.turn(channel, thread, speed, other)
            elif kind == predecode.MOVE:
                motion.move(channel, thread, speed, other)
            else:
                motion.spin(channel, thread, other, speed)

    def _command(self, step: Step, thread: Thread, values: list[int], runner: ThreadRunner) -> None:
        unit, kind = self._unit, step.kind
        if kind == predecode.SLEEP:
            self._scheduler.sleep(thread, values[0])
        elif kind == predecode.WAIT:
            self._scheduler.wait(thread, step.operand)
        elif kind == predecode.SIGNAL:
            self._scheduler.signal(thread, values[0])
        elif kind == predecode.SET_MASK:
            thread.mask = values[0]
        elif kind == predecode.SHOW and thread.script in self._flashing_scripts:
            unit.effect(thread, FLASH, step.operand, "", ())
        elif kind in (predecode.SHOW, predecode.HIDE):
            self._motion.show(step.operand, thread, kind == predecode.SHOW)
        elif kind == predecode.SET:
            callin = unit.ports.set(thread, values[0], values[1])
            if callin:
                self._scheduler.call_in(Call(callin, (), unit.tick, None), runner, thread)
        elif kind == predecode.EXPLODE:
            for _ in range(0 if values[0] & _NO_DEBRIS else unit.semantics.explosion_draws):
                unit.rng.below(2)
        elif kind == predecode.DISCARD:
            most = step.operation.behaviour.most_arguments
            if most is not None and len(values) > most:
                rule = f"{unit.engine.family}-{step.operation.name.lower().replace('_', '-')}"
                unit.report(ERROR, rule, f"more than {most} arguments overrun a buffer of the game", thread)
        elif kind == predecode.CALL_LUA:
            self._call_lua(thread, step.text, values)
        elif kind == predecode.ATTACH:
            unit.world.attach(values[0], values[1])
        elif kind == predecode.DROP:
            unit.world.drop(values[0])

    def _answer(self, kind: int, thread: Thread, values: list[int]) -> int:
        unit = self._unit
        if kind == predecode.GET:
            count = len(values)
            return unit.ports.get(thread, values[0], values[1] if count > 1 else 0, values[2] if count > 2 else 0)
        if kind == predecode.IS_CARRYING:
            return int(values[0] in unit.world.cargo)
        try:
            return unit.rng.between(values[0], values[1])
        except ZeroDivisionError:
            unit.crash(thread, "div-zero", f"rand({values[0]}, {values[1]}) divides by zero, which crashes the game")

    def _call_lua(self, thread: Thread, name: str, arguments: list[int]) -> None:
        self._unit.ports.fail_lua_call(thread, arguments)
        self._unit.effect(thread, LUA, -1, name, arguments)
