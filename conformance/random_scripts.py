"""This module writes random scripts in which threads start, signal, sleep, wait and animate.

Each thread reports its progress with `lua_Probe`, so the order in which threads run is compared too. Few pieces,
round numbers and a few lengths of sleep make ties and clashes common.
"""

from __future__ import annotations

from random import Random

from conformance.cases import Cue

TICKS = 90

_PIECES = ("base", "arm", "hand")
_WORKERS = 4
_SLEEPS = (0, 1, 32, 33, 34, 66, 66, 99, 100, 100, 200, 330)
_ANGLES = (0, 0, 8192, -8192, 16380, 32768, -32768, 49152, 65481, 70000, -90000)
_TURN_SPEEDS = (0, 16384, 32760, 49152, 61440, 98304, 245760, -81920)
_DISTANCES = (0, 0, 65536, -65536, 163840, 393216, -98304)
_MOVE_SPEEDS = (0, 196608, 327680, 655360, 1966080, -491520)
_CHANGES = (0, 0, 1000, 4096, 20000, -500)
_OPERATORS = ("+", "-", "*", "/", "%", "&", "|", "^", "<", "<=", "==", "!=", "&&", "||", "XOR")


def random_script(seed: int) -> tuple[str, tuple[Cue, ...]]:
    """Returns the source and the cues of one case."""
    writer = _Writer(Random(seed))
    lines = [f"piece {', '.join(_PIECES)};", "static-var s, t;", "lua_Probe() { return 0; }"]
    # A worker starts and calls only those before it, so that the number of threads stays small.
    for number in range(_WORKERS):
        lines += writer.script(f"Work{number}(a, b)", number)
    lines += writer.script("Activate()", 1, has_parameters=False, may_switch=False)
    lines += writer.script("Create()", _WORKERS, has_parameters=False)
    return "\n".join(lines) + "\n", writer.cues()


class _Writer:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._marks = 0
        self._callees = 0
        self._may_switch = False

    def script(self, head: str, callees: int, has_parameters: bool = True, may_switch: bool = True) -> list[str]:
        self._callees, self._may_switch = callees, may_switch
        body = ["var i;" if has_parameters else "var a, b, i;", self._probe()]
        body += self._statements(self._random.randint(2, 6))
        if self._random.random() < 0.5:
            self._callees = min(callees, 1)
            body += [f"while (i < {self._random.randint(2, 6)}) {{", *self._statements(3), self._sleep(), "++i; }"]
        return [head, "{", *body, self._probe(), f"return {self._random.randint(0, 2)};", "}"]

    def cues(self) -> tuple[Cue, ...]:
        random = self._random
        ticks = sorted(random.choice((0, random.randrange(8), random.randrange(60))) for _ in range(5))
        return tuple(Cue(tick, f"Work{random.randrange(_WORKERS)}", (tick, random.randint(-3, 3))) for tick in ticks)

    def _statements(self, count: int) -> list[str]:
        kinds = [self._turn, self._move, self._spin, self._now, self._wait, self._sleep, self._signal, self._compute]
        kinds += [self._turn, self._sleep, self._launch, self._launch]
        return [self._random.choice(kinds)() for _ in range(count)]

    def _probe(self) -> str:
        self._marks += 1
        return f"call-script lua_Probe({self._marks}, a, s);"

    def _channel(self) -> tuple[str, str]:
        return self._random.choice(_PIECES[1:]), self._random.choice("xyzz") + "-axis"

    def _number(self, usual: tuple[int, ...]) -> int:
        return self._random.choice(usual) if self._random.random() < 0.8 else self._random.randint(-99999, 99999)

    def _turn(self) -> str:
        piece, axis = self._channel()
        text = f"turn {piece} to {axis} {self._number(_ANGLES)} speed {self._number(_TURN_SPEEDS)};"
        return text + self._maybe(f" wait-for-turn {piece} around {axis}; {self._probe()}")

    def _move(self) -> str:
        piece, axis = self._channel()
        text = f"move {piece} to {axis} {self._number(_DISTANCES)} speed {self._number(_MOVE_SPEEDS)};"
        return text + self._maybe(f" wait-for-move {piece} along {axis}; {self._probe()}")

    def _spin(self) -> str:
        piece, axis = self._channel()
        if self._random.random() < 0.4:
            return f"stop-spin {piece} around {axis} decelerate {self._number(_CHANGES)};"
        return f"spin {piece} around {axis} speed {self._number(_TURN_SPEEDS)} accelerate {self._number(_CHANGES)};"

    def _now(self) -> str:
        piece, axis = self._channel()
        verb, usual = self._random.choice((("turn", _ANGLES), ("move", _DISTANCES)))
        return f"{verb} {piece} to {axis} {self._number(usual)} now;"

    def _wait(self) -> str:
        verb = self._random.choice(("wait-for-turn {} around {};", "wait-for-move {} along {};"))
        return f"{verb.format(*self._channel())} {self._probe()}"

    def _sleep(self) -> str:
        return f"sleep {self._random.choice(_SLEEPS)}; {self._probe()}"

    def _signal(self) -> str:
        mask = self._random.choice((1, 2, 3, 4))
        return self._random.choice(("signal {0};", "set-signal-mask {0};", "signal {0}; set-signal-mask {0};")).format(
            mask
        )

    def _compute(self) -> str:
        left, right = (self._random.choice(("a", "b", "s", "t", "7", "-3")) for _ in range(2))
        text = f"{self._random.choice('ast')} = ({left} {self._random.choice(_OPERATORS)} {right}) % 1000 + 1;"
        return text + self._maybe(f" if (s > t) {{ {self._now()} }} else {{ ++s; }}")

    def _launch(self) -> str:
        if self._may_switch and self._random.random() < 0.15:
            return f"set ACTIVATION to {self._random.randint(0, 1)};"
        if not self._callees:
            return self._signal()
        verb = self._random.choice(("start-script", "start-script", "call-script"))
        return f"{verb} Work{self._random.randrange(self._callees)}(s, {self._random.randint(0, 9)});"

    def _maybe(self, text: str) -> str:
        return text if self._random.random() < 0.6 else ""
