"""Imports point one way, and the converters need nothing but the standard library."""

import ast
import pickle
import subprocess
import sys
import typing

import pytest
from helpers import ROOT

import cobkit

# Each may import those on its own line and above.
LAYERS = [
    ["base", "generated"],
    ["fs"],
    ["config", "workspace"],
    ["cob"],
    ["ir"],
    ["asm", "bos"],
    ["compiler", "formatter"],
    ["decompiler"],
    ["loader", "editing", "vm"],
    ["game", "project"],
    ["lint", "sim", "lua", "scaffold"],
    ["check", "viewer"],
    ["api", "cli", "lsp", "testing", "__init__", "__main__"],
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imported_on_load(tree):
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cobkit"):
            parts = node.module.split(".")[1:2] or [alias.name for alias in node.names]
            yield from (part for part in parts if part != "__version__")


def test_imports_point_down():
    upward = [
        (path.relative_to(ROOT).as_posix(), name)
        for path in (ROOT / "cobkit").rglob("*.py")
        for name in imported_on_load(ast.parse(path.read_text(encoding="utf-8")))
        if LEVEL[name] > LEVEL[path.relative_to(ROOT / "cobkit").parts[0].removesuffix(".py")]
    ]
    assert upward == []


def test_converters_run_without_site_packages(write):
    source = write("a.bos", "piece base; Create() { hide base; }").absolute()
    for command, read, written in [
        ("compile", "a.bos", "a.cob"),
        ("disassemble", "a.cob", "a.coba"),
        ("assemble", "a.coba", "b.cob"),
        ("decompile", "b.cob", "b.bos"),
    ]:
        paths = [source.with_name(read), "-o", source.with_name(written)]
        subprocess.run([sys.executable, "-S", "-m", "cobkit", command, *paths], cwd=ROOT, check=True)
    assert "hide base;" in source.with_name("b.bos").read_text()


@pytest.mark.parametrize("job", ["compile", "build"])
def test_a_small_job_imports_no_slow_module(write, job):
    source = write("a.bos", "piece base; Create() { hide base; }").absolute()
    command = [sys.executable, "-S", "-X", "importtime", "-m", "cobkit", job, source]
    log = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "cobkit.compiler.linker" in imported
    assert imported.isdisjoint(["typing", "shutil", "pathlib", "multiprocessing", "difflib", "cobkit.ir.cfg"])


def test_a_profiler_outlives_the_command(tmp_path):
    profile = tmp_path / "profile"
    subprocess.run([sys.executable, "-S", "-m", "cProfile", "-o", profile, "-m", "cobkit", "--version"], cwd=ROOT)
    assert b"cobkit" in profile.read_bytes()


def test_records_are_named_tuples():
    span = cobkit.Span("a.bos", line=3)
    assert (span, str(span), span._fields[:2]) == (("a.bos", 3, 0, 0, ""), "a.bos:3", ("path", "line"))
    assert pickle.loads(pickle.dumps(span._replace(column=2))).column == 2
    assert typing.get_type_hints(cobkit.Span)["line"] is int
