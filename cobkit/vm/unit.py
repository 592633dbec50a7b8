"""This module has all of a running unit that does not depend on the language of its script."""

# native: vm

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache

from cobkit.base.spec_types import Engine
from cobkit.cob.container import Script
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.vm.animation import Motion
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.ports import Ports
from cobkit.vm.recording import Recording
from cobkit.vm.rng import RNGS, Rng
from cobkit.vm.run_state import RunState
from cobkit.vm.smooth_motion import SmoothMotion
from cobkit.vm.stepped_motion import SteppedMotion
from cobkit.vm.threads import Call, Thread
from cobkit.vm.world import World


@cache
def _callins_of_role(engine: str, role: str) -> list[str]:
    return [name for name, callin in ENGINE_CALLINS[engine].items() if callin.role == role]


class UnitState(RunState):
    """A unit's pieces, animations, ports and recording. A subclass adds the interpreter of a language.

    For each tick, that adds 1 to `tick`, runs the threads that are due, and calls `end_tick`.
    """

    def __init__(
        self, engine: Engine, script_table: tuple[Script, ...], pieces: PieceTree, seed: int = 0, record: bool = False
    ) -> None:
        super().__init__(engine, script_table)
        semantics = self.semantics
        self.callins = ENGINE_CALLINS[engine.name]
        self.pieces = pieces
        self.rng: Rng = RNGS[semantics.random](seed)
        self.motion: Motion
        if semantics.motion == "stepped":
            self.motion = SteppedMotion(pieces.shown, semantics.tick_rate)
        else:
            self.motion = SmoothMotion(pieces, semantics)
        self.world = World(self, pieces, self.motion)
        self.ports = Ports(self, self.world)
        self.recording = Recording(self, self.motion) if record else None
        self.statics: list[int] = []
        self.static_writers: list[int | None] = []
        """By static variable, this is the position of the last assignment."""
        self.executed: set[int] = set()
        """These are the positions that have run. Of a statement that ran, the first position is always here."""
        self.on_effect: Callable[[str, int, tuple[int, ...], Thread], None] | None = None
        """It gets the kind of each effect, its piece or -1, its values and its thread, with or without a recording."""

    @property
    @abstractmethod
    def instructions(self) -> int:
        """The number of instructions that have run."""

    @property
    @abstractmethod
    def costs(self) -> dict[int, int]:
        """The number of instructions by tick, for the ticks in which any ran."""

    @property
    @abstractmethod
    def most_threads(self) -> int:
        """The largest number of threads that were alive at once."""

    @abstractmethod
    def ticks_to_wake(self, thread: Thread) -> int:
        """Returns in how many ticks a sleeping thread runs again."""

    @abstractmethod
    def observe(self, observer: Callable[[Thread, int], None] | None) -> None:
        """Has `observer(thread, position)` called before each statement. None ends that, and all of its cost.

        The thread, `statics`, `motion` and `instructions` are up to date at that time.
        """

    def call(self, name: str, *arguments: int, on_end: Callable[[Call], None] | None = None) -> Call:
        """Runs a call-in as the engine does. Any other script starts at once."""
        return self.call_with(name, arguments, on_end)

    @abstractmethod
    def call_with(self, name: str, arguments: tuple[int, ...], on_end: Callable[[Call], None] | None) -> Call:
        """Does the work of `call`. Compiled code reaches this form several times as fast."""

    @abstractmethod
    def advance(self, ticks: int) -> None:
        """Lets that many ticks pass, or fewer if the run halts."""

    def piece_value(self, piece: int) -> int:
        """Returns the number that stands for a piece in the script's variables."""
        return piece

    def named(self, role: str) -> list[str]:
        """Returns the call-ins of a role that the script has."""
        return [name for name in _callins_of_role(self.engine.name, role) if name in self.scripts]

    def effect(self, thread: Thread, kind: str, piece: int, name: str, values: Sequence[int]) -> None:
        """Notes an effect on the world around the unit. `name` is that of a sound or a Lua function."""
        if self.recording is not None:
            names = self.pieces.names
            self.recording.add_effect(thread, kind, names[piece] if 0 <= piece < len(names) else None, name, values)
        if self.on_effect is not None:
            self.on_effect(kind, piece, tuple(values), thread)

    def end_tick(self) -> None:
        """Advances the animations, and records the pose. It may raise Halt."""
        self.world.frame += 1
        count = self.motion.count()
        if count > 0:
            self.charge(count)
            self.motion.step()
        if self.recording is not None:
            self.recording.sample()
