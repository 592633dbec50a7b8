"""This script freezes the installed cobkit into a folder that needs no Python: `python standalone.py FOLDER`.

Run it with the Python that has cobkit and PyInstaller, from outside the checkout. It makes FOLDER/cobkit.
"""

from __future__ import annotations

import ast
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import cobkit

_ENTRY = "from cobkit.__main__ import start\n\nstart()\n"
# Pillow and the standard library can use these, and cobkit never does.
_UNUSED = ("tkinter", "numpy", "setuptools", "pydoc_data")


def freeze(folder: Path) -> None:
    """Builds a folder, since a single file would unpack itself at each start, which takes six times as long."""
    with tempfile.TemporaryDirectory() as work:
        entry = Path(work, "start.py")
        entry.write_text(_ENTRY, encoding="utf-8")
        command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", "--onedir", "--name=cobkit"]
        command += [f"--distpath={folder}", f"--workpath={work}/build", f"--specpath={work}"]
        # Commands are imported by name, and so are the version of Lua and a part of the language server's library.
        command += ["--collect-submodules=cobkit", "--collect-data=cobkit", "--hidden-import=lupa.lua51"]
        command += ["--collect-submodules=attrs"]
        command += [f"--hidden-import={name}" for name in _imported_modules()]
        command += [f"--exclude-module={name}" for name in _UNUSED]
        subprocess.run([*command, str(entry)], cwd=work, check=True)


def _imported_modules() -> list[str]:
    """Returns what the compiled modules import from outside cobkit. PyInstaller cannot look into machine code."""
    names: set[str] = set()
    for source in Path(cobkit.__file__).parent.rglob("*.py"):
        if any(source.with_suffix(suffix).exists() for suffix in EXTENSION_SUFFIXES):
            for node in ast.walk(ast.parse(source.read_bytes())):
                if isinstance(node, ast.Import):
                    names.update(alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module:
                    names.add(node.module)
    return sorted(name for name in names if name.partition(".")[0] not in ("cobkit", "mypy_extensions"))


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve())
