"""The hits and near misses of each rule. Each file in rules/ has those of one module of checks.

    [rule]                      the cases below are linted with this rule alone
    spring: SOURCE              one case, for an engine; `spring/scriptor` also names a dialect, and `spring/binary`
                                lints the compiled file, without looking at places
    spring: SOURCE | FIELDS     the same in a game, where the unit `tank` has these fields in Lua. `spring/unbuilt`
                                leaves out its binary
    => SOURCE                   what the fixes of the case above make of it

A mark stands before each finding that is expected: @E, @W or @I for its severity, and then perhaps some words of its
message in quotes. A case without a mark is a near miss. Unless a case declares pieces, it has `base, turret, flare`.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
from cobkit.generated.rules import RULES
from helpers import build

from cobkit import Settings
from cobkit.bos.edits import apply_edits
from cobkit.lint.checker import Selection, lint_unit
from cobkit.lint.driver import lint_game
from cobkit.lint.registry import DEFINITION_CHECKS
from cobkit.loader import load_script
from cobkit.workspace import Workspace

MARK = re.compile(r'@([EWI])(?:"([^"]*)")?')
SEVERITIES = {"E": "error", "W": "warning", "I": "info"}
MODEL = '{"scenes": [{"nodes": [0]}], "nodes": [{"name": "base", "children": [1, 2, 3, 4]}, {"name": "turret"}, {"name": "flare"}, {"name": "twin"}, {"name": "twin"}]}'
WEAPONS = """
local function armed(...)
    local unit = { weapons = {}, weapondefs = {} }
    for slot, weapon in ipairs({...}) do unit.weapons[slot], unit.weapondefs["w" .. slot] = { def = "w" .. slot }, weapon end
    return unit.weapons, unit.weapondefs
end
local gun, shield, bomb = { damage = { default = 5 } }, { weapontype = "Shield" }, { weapontype = "AircraftBomb" }
local dummy = { damage = { default = 0 } }
"""


class Case(NamedTuple):
    name: str
    rule: str
    setting: str
    marked: str
    fields: str | None
    fixed: str | None = None


def read_cases(path):
    cases, rule = [], ""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("["):
            rule = line.strip("[]")
        elif line.startswith("=> "):
            cases[-1] = cases[-1]._replace(fixed=line[3:])
        elif line and not line.startswith("#"):
            setting, _, rest = line.partition(": ")
            source, bar, fields = (rest + " ").partition(" | ")
            cases.append(Case(f"{path.stem}:{number}", rule, setting, source.rstrip(), fields if bar else None))
    return cases


CASES = [case for path in sorted(Path(__file__).with_name("rules").glob("*.txt")) for case in read_cases(path)]


def load(case, folder):
    """Writes a case into a folder, and returns its text, its script and its workspace."""
    engine, _, variant = case.setting.partition("/")
    source = MARK.sub("", case.marked).replace("\\n", "\n")
    text = ("" if source.startswith("piece") else "piece base, turret, flare;") + "\n" + source
    dialect = variant if variant not in ("", "binary", "unbuilt") else None
    files = {"scripts/tank.bos": text.encode()}
    if variant == "binary" or (case.fields is not None and variant != "unbuilt"):
        files["scripts/tank.cob"] = build(text, engine=engine, dialect=dialect).data
    if case.fields is not None:
        fields, _, weapons = MARK.sub("", case.fields).partition("armed")
        arming = f"tank.weapons, tank.weapondefs = armed{weapons}" if weapons else ""
        definition = (
            f'{WEAPONS} local tank = {{ objectname = "tank.gltf", {fields} }} {arming} return {{ tank = tank }}'
        )
        files |= {
            "modinfo.lua": b"return {}",
            "objects3d/tank.gltf": MODEL.encode(),
            "units/tank.lua": definition.encode(),
        }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    workspace = Workspace()
    path = str(folder / "scripts" / ("tank.cob" if variant == "binary" else "tank.bos"))
    return text, load_script(path, Settings(engine=engine, dialect=dialect, linear_scale=65536), workspace), workspace


def marks(marked):
    """Returns the offset that each mark has once all are taken out, with its severity and its words."""
    found, removed = [], 0
    for mark in MARK.finditer(marked):
        found.append((mark.start() - removed, SEVERITIES[mark[1]], mark[2] or ""))
        removed += len(mark[0])
    return found


def check(case, text, script, workspace):
    def offset(finding):
        if not finding.span.path.endswith(".bos"):
            return -1
        lines = text.split("\n")[1 : finding.span.line - 1]
        return sum(len(line) + 1 for line in lines) + finding.span.column - 1

    selection = Selection(frozenset([case.rule]))
    if case.rule in DEFINITION_CHECKS:
        found = lint_game(str(Path(script.path).parent.parent), workspace, selection)
    else:
        found = lint_unit(script, workspace, selection)
    found.sort(key=lambda finding: (offset(finding), finding.span[1:3], finding.message))
    expected = [(-1, *mark[1:]) for mark in marks(case.fields or "")] + marks(case.marked.replace("\\n", "\n"))
    if case.setting.endswith("/binary"):
        expected = [(-1, *mark[1:]) for mark in expected]
    assert [(offset(finding), finding.severity) for finding in found] == [mark[:2] for mark in expected]
    for finding, (_, _, words) in zip(found, expected):
        assert words in finding.message
    fixes = {finding.fix for finding in found if finding.fix}
    if case.fixed is not None:
        fixed = apply_edits(text, [edit for fix in fixes for edit in fix.edits])
        assert " ".join(fixed.partition("\n")[2].split()) == case.fixed
    assert all(fix.is_safe != bool(RULES[case.rule].unsafe_fix) for fix in fixes)


@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_case(case, tmp_path):
    check(case, *load(case, tmp_path))
