"""Each rule's faulty example has its finding, and the corrected one does not."""

import json
from pathlib import Path

import pytest
from cobkit.generated.rules import RULES
from helpers import build

PIECES = "piece base, turret;\n"
GAME = {
    "modinfo.lua": 'return { name = "example" }',
    "units/tank.lua": 'return { tank = { objectname = "tank.gltf", corpse = "dead" } }',
    "objects3d/tank.gltf": '{"scenes": [{"nodes": [0]}], "nodes": [{"name": "base", "children": [1]}, {"name": "turret"}]}',
}
LOWER_THAN_THE_RULE = {"malformed-cob": "warning"}


def set_up(write, rule, text):
    is_in_game = "game" in rule.sets or rule.name == "killed-no-wreck-level" or "units/tank.lua" in dict(rule.given)
    files = {**GAME, "scripts/tank.bos": "Create() { hide base; }"} if is_in_game else {}
    files |= {**dict(rule.given), rule.file: text}
    for path, content in files.items():
        whole = PIECES + content if path in ("scripts/tank.bos", "scripts/tank.cob") else content
        write(path, build(whole).data if path.endswith(".cob") else whole)
    if is_in_game and "scripts/tank.cob" not in files:
        write("scripts/tank.cob", build(Path("scripts/tank.bos").read_text(), engine="spring").data)
    return "--format", "json", "--engine", rule.engines[0] if rule.engines else "spring", *rule.options.split()


def findings(cli, write, rule, text, *options):
    arguments = set_up(write, rule, text)
    if rule.found_by[0] == "simulator":
        found = [
            f for unit in json.loads(cli("simulate", "scripts/tank.bos", *arguments).out) for f in unit["findings"]
        ]
    elif rule.found_by[0] == "check":
        found = json.loads(cli("check", "--only", "test", *arguments).out)
    else:
        found = json.loads(cli("lint", *arguments, *options).out)
    return {finding["rule"]: finding["severity"] for finding in reversed(found)}


# The examples that are Lua unit scripts run in tests/lua/.
OF_BOS = {name: rule for name, rule in RULES.items() if rule.file != "scripts/tank.lua"}


@pytest.mark.parametrize("rule", OF_BOS.values(), ids=OF_BOS)
def test_examples(cli, write, rule):
    expected = LOWER_THAN_THE_RULE.get(rule.name, rule.severity)
    assert findings(cli, write, rule, rule.faulty).get(rule.name) == expected
    if rule.found_by[0] not in ("simulator", "check") and rule.name != "check-not-run":
        assert findings(cli, write, rule, rule.faulty, "--select", rule.name) == {rule.name: expected}
    corrected = findings(cli, write, rule, rule.corrected)
    assert rule.name not in corrected
    assert "error" not in corrected.values()
    assert rule.faulty.splitlines()[0] in cli("lint", "--explain", rule.name).out
