"""The test of the design: opcodes, a port and engines are added by editing YAML alone."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from editing import assert_editors_know
from helpers import EXAMPLE, ROOT

OPCODES = """
- name: GLOW
  word: 0x100B0000
  inline: [piece]
  pops: [{level: number}]
  bos: ["glow-up {piece} level {level}"]
  engines: {spring: runs}
  doc: Makes a piece shine.
  source: [REC]

- name: LARGER
  word: 0x100B1000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} @> {b}"]
  precedence: 45
  compute: "max(a, b)"
  engines: {spring: runs}
  doc: The larger of two values.
  source: [REC]

- name: GLIDE
  word: 0x100B2000
  inline: [axis, piece]
  pops: [{target: distance}, {speed: distance}]
  bos: ["glide {piece} to {axis} {target} speed {speed}"]
  starts: move
  engines: {spring: runs}
  doc: A move with its operands in another order.
  source: [REC]

- name: JUMP_IF_TRUE
  word: 0x100B3000
  inline: [label]
  pops: [{condition: number}]
  bos: ["__when {condition} goto {label}"]
  flow: branch
  jumps_if: nonzero
  engines: {spring: runs}
  doc: Jumps unless the value is 0.
  source: [REC]
"""
PORT = """
- number: 500
  name: MANA
  engines: {spring: both}
  doc: The magic left.
  source: [REC]
"""
ENGINES = """
- name: fork
  like: spring
  title: The Fork
  release: "2025.04.11"
  lacks: [GLOW]
  source: [REC]
  doc: An older Recoil whose clock runs twice as fast.

- name: novel
  title: Novel
  mask: 0xFFFFFFFF
  duplicate_binds: first
  source: [REC]
  doc: An engine that is like no other.
"""
SEMANTICS = """
- {engine: fork, clock_step: 66}
- {engine: novel, scheduler: queues, motion: stepped, random: uniform, tick_rate: 30, clock_step: 33,
   aim_answer: nonzero, source: [REC]}
"""
GAMES = """
- {engine: novel, script_keys: [unitname], model_formats: [.3do, .s3o], weapon_slots: 3, packs: [.novel], runs_lua: true,
   source: [REC]}
"""
MOVING = """
piece lamp;
static-var skipped, reached, woke;
Create()
{
    glide lamp to y-axis [2] speed [4];
    __when 1 goto taken;
    skipped = 1;
taken:
    __when 0 goto passed;
    reached = 1;
passed:
    sleep 1000;
    woke = 1;
}
"""
RUN_MOVING = """
import json, sys
from cobkit import Settings
from cobkit.testing import spawn
unit = spawn("moving.bos", Settings(engine=sys.argv[1], linear_scale=65536))
unit.wait(ticks=6)
height = round(unit.piece("lamp").move.y, 3)
unit.wait_until(lambda: unit.static("woke"))
print(json.dumps([height, unit.static("skipped"), unit.static("reached"), unit.tick]))
"""
RUN_COMMANDS = """
import json, sys
from cobkit.cli.main import main
statuses = {command: main(command.split()) for command in json.load(sys.stdin)}
open("statuses.json", "w").write(json.dumps(statuses))
"""
STATEMENTS = ["glow-up lamp level 3;", "sleep 1 + 2 @> 3;", "set MANA to 1;"]
SOURCE = "piece lamp;\nCreate()\n{\n" + "\n".join(STATEMENTS) + "\n}\n"


def copy_project(folder):
    for name in ("cobkit", "codegen", "spec", "generated"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.so", "*.pyd"))
    return folder


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def run(folder, *arguments, stdin=b""):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=folder, input=stdin, capture_output=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("extended"))
    append(folder / "spec/opcodes.yaml", OPCODES)
    append(folder / "spec/ports.yaml", PORT)
    for name, text in (("engines", ENGINES), ("semantics", SEMANTICS), ("games", GAMES)):
        append(folder / f"spec/{name}.yaml", text)
    # The new engine has the opcodes, ports and call-ins of TA.
    for path in (folder / "spec" / name for name in ("opcodes.yaml", "ports.yaml", "callins.yaml")):
        text = re.sub(r"engines: \{ta: (\w+)", r"engines: {novel: \1, ta: \1", path.read_text(encoding="utf-8"))
        path.write_text(text.replace("engines:\n    ta:", "engines:\n    novel: runs\n    ta:"), encoding="utf-8")
    assert run(folder, "codegen", "--check").returncode == 1
    assert run(folder, "codegen").returncode == 0
    (folder / "lamp.bos").write_text(SOURCE)
    assert run(folder, "cobkit", "compile", "lamp.bos", "-o", "lamp.cob", "--engine", "spring").returncode == 0
    return folder


def test_they_disassemble_and_assemble(project):
    listing = run(project, "cobkit", "disassemble", "lamp.cob").stdout
    assert b" ".join(listing.split()).endswith(
        b"PUSH_CONST 3 GLOW lamp PUSH_CONST 1 PUSH_CONST 2 PUSH_CONST 3 LARGER ADD SLEEP "
        b"PUSH_CONST MANA PUSH_CONST 1 SET_VALUE PUSH_CONST 0 RETURN"
    )
    assert run(project, "cobkit", "assemble", stdin=listing).stdout == (project / "lamp.cob").read_bytes()
    refused = run(project, "cobkit", "assemble", stdin=listing.replace(b".engine spring", b"").replace(b"MANA", b"1"))
    assert (refused.returncode, refused.stderr.count(b"TA has no")) == (1, 2)


def test_they_decompile(project):
    text = run(project, "cobkit", "decompile", "lamp.cob").stdout.decode()
    assert "glow-up lamp level 3;\n\tsleep 1 + (2 @> 3);\n\tset MANA to 1;" in text


@pytest.mark.parametrize("statement", STATEMENTS)
def test_an_engine_that_lacks_them_refuses(project, statement):
    result = run(project, "cobkit", "compile", stdin=f"piece lamp; F() {{ {statement} }}".encode())
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"TA has no" in result.stderr


def test_they_are_in_the_reference(project):
    assert "`glow-up {piece} level {level}`" in (project / "generated/docs/opcodes.md").read_text(encoding="utf-8")
    assert "The larger of two values." in (project / "generated/docs/opcodes.md").read_text(encoding="utf-8")
    assert "`MANA`" in (project / "generated/docs/ports.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("engine", "rules"), [("spring", []), ("ta", ["ta-unknown-opcode"] * 2)])
def test_they_are_linted(project, engine, rules):
    findings = json.loads(run(project, "cobkit", "lint", "lamp.cob", "--engine", engine, "--format", "json").stdout)
    assert [finding["rule"] for finding in findings if finding["severity"] == "error"] == rules


def test_editors_know_them(project):
    assert_editors_know(project, "GLOW", "glow-up base level 3;", "Makes a piece shine.")


@pytest.mark.parametrize(("engine", "wakes"), [("spring", 31), ("fork", 16)])
def test_a_motion_and_a_branch_run_as_the_spec_says(project, engine, wakes):
    (project / "moving.bos").write_text(MOVING)
    (project / "run_moving.py").write_text(RUN_MOVING)
    assert json.loads(run(project, "run_moving", engine).stdout) == [0.8, 0, 1, wakes]


def test_a_new_branch_survives_both_round_trips(project):
    (project / "branch.bos").write_text(MOVING)
    assert run(project, "cobkit", "compile", "branch.bos", "-o", "branch.cob", "--engine", "spring").returncode == 0
    assert run(project, "cobkit", "roundtrip", "branch.cob", "--engine", "spring").returncode == 0


@pytest.mark.parametrize(
    ("statement", "is_there"),
    [
        ("batch-lua F();", False),
        ("sleep get PIECE_PITCH(lamp);", False),
        ("glow-up lamp level 3;", False),
        ("sleep get SQRT(9) @> get MANA;", True),
    ],
)
def test_a_fork_lacks_what_it_lists_and_what_came_after_its_release(project, statement, is_there):
    result = run(project, "cobkit", "compile", "--engine", "fork", stdin=f"piece lamp; F() {{ {statement} }}".encode())
    assert (result.returncode == 0, b"The Fork has no" in result.stderr) == (is_there, not is_there)


def test_a_fork_reports_under_the_rules_of_its_family(project):
    findings = json.loads(run(project, "cobkit", "lint", "lamp.cob", "--engine", "fork", "--format", "json").stdout)
    assert [finding["rule"] for finding in findings if finding["severity"] == "error"] == ["spring-unknown-opcode"]


@pytest.mark.parametrize(("engine", "archive"), [("fork", "out.sdz"), ("novel", "out.novel")])
def test_a_new_engine_works_in_every_command(project, engine, archive):
    game = shutil.copytree(EXAMPLE, project / engine)
    (game / "cobkit.toml").unlink()
    (game / "scripts/plain.bos").write_text("piece base; Create() { turn base to y-axis <9> speed <90>; sleep 99; }")
    (game / "plain.yaml").write_text(
        f"version: 1\nscript: scripts/plain.bos\nengine: {engine}\nscenarios:\n"
        "  - {name: It turns, steps: [{wait: 1s, expect: {pieces: {base: {turn: {y: 9}}}}}]}\n"
    )
    script = f"{engine}/scripts/plain"
    commands = [
        f"compile {script}.bos -o {script}.cob",
        f"disassemble {script}.cob -o {engine}.coba",
        f"assemble {engine}.coba -o {engine}.cob",
        f"decompile {engine}.cob -o {engine}.bos",
        f"roundtrip {script}.cob",
        f"verify {script}.bos",
        f"diff {script}.bos {script}.cob",
        f"lint {script}.bos",
        f"simulate {script}.bos",
        f"build {script}.bos",
        f"init {engine}",
        f"pack {engine} -o {archive}",
    ]
    commands = [f"{command} --engine {engine}" for command in commands] + [f"test {engine}/plain.yaml"]
    (project / "run_commands.py").write_text(RUN_COMMANDS)
    result = run(project, "run_commands", stdin=json.dumps(commands).encode())
    assert result.returncode == 0, result.stderr.decode()
    assert json.loads((project / "statuses.json").read_text()) == dict.fromkeys(commands, 0), result.stderr.decode()
    assert f".engine {engine}" in (project / f"{engine}.coba").read_text()
    assert f'engine = "{engine}"' in (game / "cobkit.toml").read_text()


def test_they_convert_to_lua(project):
    statements = ["glide lamp to x-axis [2] speed [4];", "sleep rand(1, 200) @> 100;", "set MANA to 1;"]
    (project / "gliding.bos").write_text(f"piece lamp; Create() {{ {' '.join(statements)} }}")
    result = run(project, "cobkit", "lua", "gliding.bos", "lamp.bos", "-o", "lua", "--engine", "spring")
    assert b"2 scripts: 2 same" in result.stdout
    gliding = (project / "lua/gliding.lua").read_text()
    assert "Move(lamp, x_axis, -5, 10)\n\tSleep(math.max(math.random(1, 200), 100))\n\tSetUnitValue(MANA, 1)" in gliding
    assert "Spring.UnitScript.Glow(lamp, 3)" in (project / "lua/lamp.lua").read_text()
