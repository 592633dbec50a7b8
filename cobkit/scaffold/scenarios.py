"""This module writes the scenarios of a new script. They state what the plan says, and not what a run gave."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from cobkit.scaffold.aiming import ARM
from cobkit.scaffold.callins import is_shared, name_of
from cobkit.scaffold.driver import NewScript
from cobkit.scaffold.mounts import Mount
from cobkit.scaffold.unit_scripts import spin_of, spin_role, wreck_levels

Step = dict[str, Any]
Story = tuple[str, list[Step]]

_TARGET = {"heading": 60, "pitch": 20}
_PLAIN = re.compile(r"(?!(true|false|yes|no|on|off|null)$)[a-z][\w-]*|[0-9.]+s|<[0-9]+>", re.ASCII | re.IGNORECASE)
"""YAML reads this as text even without quotes."""


def scenarios_text(new: NewScript, header: list[str]) -> str:
    """Returns a scenario file. Its first lines, which name the script, are given."""
    lines = [*header, "", "scenarios:"]
    for name, steps in _Stories(new).all():
        lines += [f"  - name: {name}", "    steps:"]
        for step in steps:
            keys = [f"{key}: {_flow(value)}" for key, value in step.items()]
            lines += [f"      - {keys[0]}", *[f"        {key}" for key in keys[1:]]]
        lines.append("")
    return "\n".join(lines)


class _Stories:
    def __init__(self, new: NewScript) -> None:
        self._plan, self._writer, self._aims = new.written
        self._pieces = [name.lower() for name in new.script.cob.piece_names]

    def all(self) -> Iterator[Story]:
        for weapon, mount in self._plan.weapons:
            yield from self._weapon(weapon.slot, mount)
        yield from self._building()
        yield from self._spinning()
        smoke = {"kind": "emit-sfx", "piece": self._plan.body.word}
        healthy: Step = {"wait": "3s", "expect": {"effects": [{**smoke, "count": 0}]}}
        hurt = {"set": {"HEALTH": 30}, "within": "3s", "expect": {"effects": [smoke]}}
        yield "it smokes only when it is hurt", [healthy, hurt]
        killed = self._writer.find("killed")
        for limit, level in wreck_levels(self._plan.unit):
            step = self._call("killed", severity=limit or 100)
            result = {"answered" if killed and killed.answer else "returned": {step["call"]: level}}
            outcome = f"wreck {level}" if limit else "nothing"
            yield f"an overkill of {limit or 100}% leaves {outcome}", [step | {"within": "1s", "expect": result}]

    def _weapon(self, slot: int, mount: Mount) -> Iterator[Story]:
        by_port = self._writer.semantics.aim_answer == "port"
        role = "aim_by_port" if by_port else "aim"
        if self._writer.find(role, slot) is None:
            return
        aim = self._call(role, slot)
        ready: Step = {"status": {aim["call"]: "returned"}} if by_port else {"returned": {aim["call"]: 1}}
        if self._aims.joints[slot]:
            home: Step = {"within": f"{self._aims.rest_seconds(slot) + 4}s", "expect": self._pose(slot, False)}
            steps: list[Step] = [aim | {"within": "3s", "expect": ready}, {"expect": self._pose(slot, True)}, home]
            yield f"weapon {slot} is ready once it points at its target, and later turns home", steps
        else:
            yield f"weapon {slot} is always ready", [aim | {"within": "1s", "expect": ready}]
        shot = "shot" if [("shot", slot)] in self._writer.roles.values() else "fire"
        query, steps = self._call("muzzle", slot), []
        for muzzle in mount.muzzles[:2]:
            steps += [self._call(shot, slot) | {"wait": "0.5s"}] if steps else []
            # A name such as `a+b` would be read as a sum.
            value = muzzle.word if muzzle.word.isidentifier() else self._pieces.index(muzzle.word)
            steps.append(query | {"expect": {"answered": {query["call"]: value}}})
        yield f"weapon {slot} fires from its {'muzzles in turn' if len(steps) > 1 else 'muzzle'}", steps

    def _building(self) -> Iterator[Story]:
        if self._plan.arm:
            start, stop = ("activate", "deactivate") if self._plan.pad else ("build", "build_end")
            ready = {"ports": {"INBUILDSTANCE": 1}} | (self._pose(ARM, True) if self._aims.joints[ARM] else {})
            begin = self._call(start) | {"within": "3s", "expect": ready}
            end = self._call(stop) | {"within": "1s", "expect": {"ports": {"INBUILDSTANCE": 0}}}
            yield "it gets ready to build, and stops again", [begin, end]

    def _spinning(self) -> Iterator[Story]:
        plan = self._plan
        rolls = "move" if self._writer.find("move") else "speed_tier"
        for name, parts, role in (
            ("wheels roll", plan.wheels, rolls),
            ("rotors spin", plan.rotors, spin_role(plan.unit)),
        ):
            if parts:
                axis, speed = spin_of(parts[0], plan)
                # The piece is looked at in every tick, so it cannot pass by this angle unseen.
                pose = {"turn": {"xyz"[axis]: 90 if speed > 0 else -90}, "tolerance": 20}
                start = {} if role == "create" else self._call(role, tier=1)
                yield f"its {name}", [start | {"within": "2s", "expect": {"pieces": {parts[0].word: pose}}}]

    def _call(self, role: str, slot: int = 0, **values: int) -> Step:
        callin = self._writer.find(role, slot)
        assert callin is not None
        step: Step = {"call": name_of(callin, slot)}
        given = {name: f"<{angle}>" for name, angle in _TARGET.items()} | values | {"slot": slot - 1}
        if is_shared(callin) or any(name in given for name, _ in callin.parameters):
            step["args"] = [given.get(name, 0) for name, _ in callin.parameters]
        return step

    def _pose(self, slot: int, is_aimed: bool) -> Step:
        pieces: dict[str, Any] = {}
        for joint in self._aims.joints[slot]:
            turn = pieces.setdefault(joint.part.word, {"turn": {}})["turn"]
            turn["xyz"[joint.axis]] = joint.degrees_at(_TARGET[joint.angle]) if is_aimed else 0
        return {"pieces": pieces}


def _flow(value: object) -> str:
    """Returns a value as YAML in one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value)
