"""This module joins a unit, a scheduler and the interpreter."""

# native: vm

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob
from cobkit.generated.semantics import SEMANTICS
from cobkit.ir.lift import lift
from cobkit.vm.faults import Halt
from cobkit.vm.interpreter import Interpreter
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.predecode import StepTable
from cobkit.vm.queue_scheduler import QueueScheduler
from cobkit.vm.scheduler import Scheduler
from cobkit.vm.slot_scheduler import SlotScheduler
from cobkit.vm.threads import Call, Thread
from cobkit.vm.unit import UnitState

if TYPE_CHECKING:
    from cobkit.game.models import Model


class Machine(UnitState):
    """One unit's COB script at work. Call-ins come between ticks.

    `twin` is a machine with the same file, engine and model, whose decoded code and piece tree this one shares.
    """

    def __init__(
        self,
        cob: Cob,
        engine: Engine,
        model: Model | None = None,
        seed: int = 0,
        record: bool = False,
        twin: Machine | None = None,
    ) -> None:
        pieces = PieceTree(cob.piece_names, model, SEMANTICS[engine.name]) if twin is None else twin.pieces
        super().__init__(engine, cob.scripts, pieces, seed, record)
        self.cob = cob
        self.world.sound_count = len(cob.sound_names)
        self._table: StepTable = StepTable(cob, engine, pieces.unbound) if twin is None else twin._table
        self.scheduler: Scheduler = SlotScheduler(self) if self.semantics.scheduler == "slots" else QueueScheduler(self)
        self._interpreter = Interpreter(self, self.scheduler, self._table, cob.static_count)
        self.statics = self._interpreter.statics
        self.static_writers = self._interpreter.static_writers

    @property
    def instructions(self) -> int:
        return self._interpreter.instructions

    @property
    def costs(self) -> dict[int, int]:
        return self._interpreter.costs()

    @property
    def most_threads(self) -> int:
        return self.scheduler.most_threads

    def ticks_to_wake(self, thread: Thread) -> int:
        return self.scheduler.ticks_to_wake(thread)

    def call_with(self, name: str, arguments: tuple[int, ...], on_end: Callable[[Call], None] | None) -> Call:
        call = Call(name, arguments, self.tick, on_end)
        if not self.is_halted:
            try:
                self.scheduler.call_in(call, self._interpreter)
            except Halt:
                return call
        return call

    def advance(self, ticks: int) -> None:
        if self.is_halted:
            return
        try:
            for _ in range(ticks):
                self.tick += 1
                self.scheduler.run_tick(self._interpreter)
                self.end_tick()
        except Halt:
            return

    def observe(self, observer: Callable[[Thread, int], None] | None) -> None:
        functions = [] if observer is None else lift(self.cob, self.engine).functions
        starts = {statement.position for function in functions for statement in function.statements}
        self._interpreter.observe(observer, starts)
