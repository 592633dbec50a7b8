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
IN_A_GAME = {name for name, rule in RULES.items() if "game" in rule.sets} | {"killed-no-wreck-level"}


def findings(cli, write, rule, text, *options):
    files = {**GAME, "scripts/tank.bos": "Create() { hide base; }"} if rule.name in IN_A_GAME else {}
    files |= {**dict(rule.given), rule.file: text}
    for path, content in files.items():
        whole = PIECES + content if path in ("scripts/tank.bos", "scripts/tank.cob") else content
        write(path, build(whole).data if path.endswith(".cob") else whole)
    if rule.name in IN_A_GAME and "scripts/tank.cob" not in files:
        write("scripts/tank.cob", build(Path("scripts/tank.bos").read_text(), engine="spring").data)
    engine = rule.engines[0] if rule.engines else "spring"
    found = json.loads(cli("lint", "--format", "json", "--engine", engine, *rule.options.split(), *options).out)
    return {finding["rule"]: finding["severity"] for finding in reversed(found)}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_examples(cli, write, rule):
    expected = "warning" if rule.name == "malformed-cob" else rule.severity
    assert findings(cli, write, rule, rule.faulty).get(rule.name) == expected
    assert findings(cli, write, rule, rule.faulty, "--select", rule.name) == {rule.name: expected}
    corrected = findings(cli, write, rule, rule.corrected)
    assert rule.name not in corrected
    assert "error" not in corrected.values()
    assert rule.faulty.splitlines()[0] in cli("lint", "--explain", rule.name).out
