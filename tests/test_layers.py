"""Imports point one way, and the converters need nothing but the standard library."""

import ast
import subprocess
import sys

from helpers import ROOT

# Each may import those on its own line and above.
LAYERS = [
    ["light_typing", "limits", "memo", "spec", "generated"],
    ["diagnostics", "files", "settings", "workspace", "archives", "config", "rewriting"],
    ["cob"],
    ["asm", "bos"],
    ["compiler", "formatter"],
    ["decompiler"],
    ["roundtrips", "units", "api"],
    ["game", "project"],
    ["lint", "vm"],
    ["game_api", "cli", "lsp", "testing", "__init__", "__main__"],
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
