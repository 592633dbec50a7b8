"""The test of the design: an opcode, an operator and a port are added by editing YAML alone."""

import json
import shutil
import subprocess
import sys

import pytest
from editing import assert_editors_know
from helpers import ROOT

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
"""
PORT = """
- number: 500
  name: MANA
  engines: {spring: both}
  doc: The magic left.
  source: [REC]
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
