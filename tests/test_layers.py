"""Imports point one way, names are unique and documented, and the converters need nothing but the standard library."""

import ast
import inspect
import pickle
import subprocess
import sys
import typing

import conventions
import pytest
from helpers import ROOT

import cobkit


@pytest.fixture(scope="module")
def trees():
    return conventions.modules(ROOT)


def test_imports_point_down(trees):
    assert conventions.upward_imports(trees) == []


def test_an_import_inside_a_function_is_seen():
    trees = {"cob.reader": ast.parse("def read():\n    from cobkit.ir import lift"), "ir.lift": ast.parse("")}
    assert conventions.upward_imports(trees) == ["cob.reader imports ir.lift"]


def test_no_modules_import_each_other_in_a_circle(trees):
    assert [circle for name in conventions.LEVELS if (circle := conventions.circle_within(name, trees))] == []


def test_few_modules_lie_loose(trees):
    assert len([name for name in trees if "." not in name and not name.startswith("__")]) <= 6


def test_no_class_name_is_used_twice(trees):
    assert conventions.repeated_classes(trees) == {}


def test_every_public_name_has_a_docstring(trees):
    assert conventions.undocumented(trees) == []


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
    assert repr(span) == "Span(path='a.bos', line=3, column=0, width=0, text='')"
    assert (span._asdict()["line"], cobkit.Span._make(span), cobkit.Span._field_defaults["text"]) == (3, span, "")
    assert list(inspect.signature(cobkit.Script).parameters) == ["name", "entry"]
    with pytest.raises(ValueError, match="lines"):
        span._replace(lines=1)
    with pytest.raises(TypeError, match="entry"):
        cobkit.Script("Create")
