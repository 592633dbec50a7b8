"""This module compares what a scenario expects with a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from cobkit.base.diagnostics import CobkitError, did_you_mean
from cobkit.base.rules import ids_meant
from cobkit.base.yaml_loader import YamlFile
from cobkit.generated.rules import RULES
from cobkit.sim.session import BadValue, Simulation, Value
from cobkit.vm.animation import MOVE, ONE, SCALE, TURN, VISIBLE, channel_of
from cobkit.vm.recording import EFFECTS
from cobkit.vm.threads import KILLED, PENDING, RETURNED, Call

Path = tuple[str | int, ...]

_LAST_SET = "it was last set here"
_TOLERANCES = {"move": 0.01, "turn": 0.5, "scale": 0.001}
"""Half a degree covers the two usual values of <1>."""


class Shortfall(NamedTuple):
    """A shortfall says how an expectation does not hold."""

    what: str
    expected: str
    actual: str
    position: int | None = None
    """This is where the instruction is that caused the actual value."""
    remark: str = ""


Check = Callable[[], Shortfall | None]


@contextmanager
def errors_at(document: YamlFile, path: Path) -> Iterator[None]:
    """Puts a wrong name or value on its line."""
    try:
        yield
    except BadValue as error:
        raise CobkitError(document.error(path, str(error))) from None


def value_of(written: Any) -> Value:
    """Returns a value as a script would write it. YAML reads `[2]` as a list, and `true` as a boolean."""
    return f"[{written[0]:f}]" if isinstance(written, list) else int(written) if type(written) is bool else written


class Expectations:
    """These are the checks of one `expect`. The first `effects_from` effects came too early to count."""

    def __init__(self, simulation: Simulation, document: YamlFile, path: Path, effects_from: int) -> None:
        self._simulation = simulation
        self._machine = simulation.machine
        self._effects_from = effects_from
        self._checks: list[tuple[Path, Check]] = []
        expect = document.at(path)
        for key, wanted in expect.items():
            items = (
                {"": wanted} if key == "threads" else dict(enumerate(wanted)) if isinstance(wanted, list) else wanted
            )
            for name, item in items.items():
                place = (*path, key, name)
                with errors_at(document, place):
                    self._checks += [((*place, *more), check) for more, check in getattr(self, f"_{key}")(name, item)]

    def mismatches(self) -> list[tuple[Path, Shortfall]]:
        """Returns the expectations that do not hold now, each with its place in the file."""
        self._machine.add_work(len(self._checks))
        return [(path, mismatch) for path, check in self._checks if (mismatch := check())]

    def _pieces(self, name: Value, pose: dict[str, Any]) -> Iterator[tuple[Path, Check]]:
        piece = self._simulation.piece_number(str(name))
        for kind, first in (("move", MOVE), ("turn", TURN)):
            for axis, written in pose.get(kind, {}).items():
                wanted = self._measure(kind, value_of(written))
                channel = channel_of(first, piece, "xyz".index(axis))
                yield (kind, axis), self._near(f"{name} {kind} {axis}", channel, wanted, kind, pose.get("tolerance"))
        if "scale" in pose:
            channel = channel_of(SCALE, piece)
            yield ("scale",), self._near(f"{name} scale", channel, pose["scale"], "scale", pose.get("tolerance"))
        if "visible" in pose:
            yield ("visible",), lambda: self._visibility(str(name), channel_of(VISIBLE, piece), pose["visible"])

    def _measure(self, kind: str, written: Value | float) -> float:
        if not isinstance(written, str):
            return written
        if written[0] != ("<" if kind == "turn" else "["):
            raise BadValue(f"{written} is not the measure of a {kind}")
        return self._simulation.value(written) * (360 if kind == "turn" else 1) / ONE

    def _near(self, what: str, channel: int, wanted: float, kind: str, tolerance: float | None) -> Check:
        def check() -> Shortfall | None:
            actual, unit = self._machine.motion.values[channel] / ONE, ""
            if kind == "turn":
                actual, unit = (actual * 360 - wanted + 180) % 360 - 180 + wanted, "°"
            if abs(actual - wanted) <= (_TOLERANCES[kind] if tolerance is None else tolerance):
                return None
            return self._pose_mismatch(what, f"{round(wanted, 3):g}{unit}", f"{round(actual, 3):g}{unit}", channel)

        return check

    def _visibility(self, name: str, channel: int, wanted: bool) -> Shortfall | None:
        words = ("hidden", "visible")
        is_met = self._machine.motion.values[channel] == wanted
        return None if is_met else self._pose_mismatch(name, words[wanted], words[not wanted], channel)

    def _pose_mismatch(self, what: str, expected: str, actual: str, channel: int) -> Shortfall:
        motion = self._machine.motion
        if channel not in motion.causes:
            return Shortfall(what, expected, f"{actual}, which no command has changed")
        remark = "this command is still under way" if motion.is_busy(channel) else "this was the last command for it"
        return Shortfall(what, expected, actual, motion.causes[channel][1], remark)

    def _call(self, name: Value) -> Call:
        self._simulation.check_script(str(name))
        if name not in self._simulation.calls:
            raise BadValue(f"no step has called {name} yet")
        return self._simulation.calls[str(name)]

    def _call_mismatch(self, call: Call, what: str, expected: object, actual: object) -> Shortfall:
        thread, recording = call.thread, self._machine.recording
        if thread is None:
            return Shortfall(what, str(expected), str(actual))
        if call.status == KILLED and recording and thread.number in recording.threads:
            position = recording.threads[thread.number].signal_position
            return Shortfall(what, str(expected), str(actual), position, "this signal killed it")
        remark = {RETURNED: "it returned here", PENDING: "it is paused here"}.get(call.status, "it ended here")
        return Shortfall(what, str(expected), str(actual), thread.at, remark)

    def _returned(self, name: Value, written: Any) -> Iterator[tuple[Path, Check]]:
        script, wanted = self._call(name).name, self._simulation.value(value_of(written))

        def check() -> Shortfall | None:
            call = self._simulation.calls[script]
            actual = call.result if call.status == RETURNED else f"none ({call.status})"
            return None if actual == wanted else self._call_mismatch(call, f"the result of {name}", wanted, actual)

        yield (), check

    def _answered(self, name: Value, written: Any) -> Iterator[tuple[Path, Check]]:
        call, wanted = self._call(name), self._simulation.value(value_of(written))
        if call.answer is None:
            raise BadValue(f"{self._machine.engine.title} reads no answer from {name}; try `returned`")
        callin = self._machine.callins[call.name]
        pieces = dict(enumerate(self._machine.pieces.names)) if (callin.answer, "piece") in callin.parameters else {}

        def check() -> Shortfall | None:
            latest = self._simulation.calls[call.name]
            expected, actual = (pieces.get(number or 0, number) for number in (wanted, latest.answer))
            what = f"the answer of {name}"
            return None if latest.answer == wanted else self._call_mismatch(latest, what, expected, actual)

        yield (), check

    def _status(self, name: Value, wanted: str) -> Iterator[tuple[Path, Check]]:
        script = self._call(name).name

        def check() -> Shortfall | None:
            call = self._simulation.calls[script]
            return None if call.status == wanted else self._call_mismatch(call, script, wanted, call.status)

        yield (), check

    def _ports(self, name: Value, written: Any) -> Iterator[tuple[Path, Check]]:
        number, wanted = self._simulation.port_number(name), self._simulation.value(value_of(written))

        def check() -> Shortfall | None:
            actual, writer = self._machine.ports.value(number), self._machine.ports.writers.get(number)
            return None if actual == wanted else Shortfall(f"port {name}", str(wanted), str(actual), writer, _LAST_SET)

        yield (), check

    def _statics(self, name: Value, written: Any) -> Iterator[tuple[Path, Check]]:
        number, wanted = self._simulation.static_number(str(name)), self._simulation.variable_value(value_of(written))

        def check() -> Shortfall | None:
            actual, writer = self._machine.statics[number], self._machine.static_writers[number]
            return None if actual == wanted else Shortfall(str(name), str(wanted), str(actual), writer, _LAST_SET)

        yield (), check

    def _threads(self, _: Value, wanted: Any) -> Iterator[tuple[Path, Check]]:
        yield (), lambda: self._thread_mismatch(None, wanted)

    def _running(self, name: Value, wanted: Any) -> Iterator[tuple[Path, Check]]:
        self._simulation.check_script(str(name))
        yield (), lambda: self._thread_mismatch(str(name), wanted)

    def _thread_mismatch(self, name: str | None, wanted: Any) -> Shortfall | None:
        machine = self._machine
        machine.add_work(len(machine.threads))
        scripts = machine.script_table
        threads = [t for t in machine.counted_threads() if name in (None, scripts[t.started_as].name)]
        if _fits(len(threads), wanted):
            return None
        what = f"threads of {name}" if name else "threads"
        if not threads:
            return Shortfall(what, _count_text(wanted), "0")
        actual = f"{len(threads)} ({machine.census_text()})" if name is None else str(len(threads))
        newest = threads[-1]
        position, remark = (newest.origin, "was started") if newest.origin >= 0 else (newest.at, "is paused")
        return Shortfall(what, _count_text(wanted), actual, position, f"the newest {remark} here")

    def _effects(self, _: Value, wanted: dict[str, Any]) -> Iterator[tuple[Path, Check]]:
        simulation = self._simulation
        if wanted["kind"] not in EFFECTS:
            raise BadValue(f"there is no effect '{wanted['kind']}'; the kinds are {', '.join(EFFECTS)}")
        piece = self._machine.pieces.names[simulation.piece_number(wanted["piece"])] if "piece" in wanted else None
        values = (simulation.value(value_of(wanted["value"])),) if "value" in wanted else ()
        count = wanted.get("count", {"at_least": 1})
        what = " ".join(str(wanted[key]) for key in ("kind", "name", "value", "piece") if key in wanted)

        def check() -> Shortfall | None:
            self._machine.add_work(len(simulation.effects) - self._effects_from)
            alike = [effect for effect in simulation.effects[self._effects_from :] if effect.kind == wanted["kind"]]
            found = [
                effect
                for effect in alike
                if piece in (None, effect.piece)
                and effect.values[: len(values)] == values
                and effect.name.lower() == wanted.get("name", effect.name).lower()
            ]
            if _fits(len(found), count):
                return None
            position = (found or alike)[-1].position if alike else None
            remark = "the last came from here" if found else "this gave another"
            return Shortfall(f"effects {what}", _count_text(count), str(len(found)), position, remark)

        yield (), check

    def _findings(self, _: Value, rule: str) -> Iterator[tuple[Path, Check]]:
        wanted = _rules_meant(rule)

        def check() -> Shortfall | None:
            rules = sorted({fault.rule for fault in self._simulation.reviewed_faults()})
            return None if wanted.intersection(rules) else Shortfall("findings", rule, ", ".join(rules) or "none")

        yield (), check

    def _no_findings(self, _: Value, rule: str) -> Iterator[tuple[Path, Check]]:
        unwanted = _rules_meant(rule)

        def check() -> Shortfall | None:
            for fault in self._simulation.reviewed_faults():
                if fault.rule in unwanted:
                    return Shortfall("findings", f"no {rule}", fault.rule, fault.position, fault.message)
            return None

        yield (), check


def _rules_meant(name: str) -> frozenset[str]:
    if rules := ids_meant(name):
        return rules
    raise BadValue(f"there is no rule '{name}'{did_you_mean(name, RULES)}")


def _fits(count: int, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return bool(wanted.get("at_least", 0) <= count <= wanted.get("at_most", count))
    return bool(count == wanted)


def _count_text(wanted: Any) -> str:
    if isinstance(wanted, dict):
        return " and ".join(f"{key.replace('_', ' ')} {count}" for key, count in wanted.items())
    return str(wanted)
