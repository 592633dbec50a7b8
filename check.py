"""Runs the tests on a machine that has only Python: `python check.py [NOX ARGUMENTS]`.

The tools go into .venv, so a Python that the system manages stays untouched.
"""

import importlib.util
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = str(HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
STAMP = HOME / "installed-from.toml"


def install() -> None:
    # Debian's Python comes without ensurepip; its pip can still fill a bare environment.
    has_own_pip = importlib.util.find_spec("ensurepip") is not None
    if not has_own_pip and importlib.util.find_spec("pip") is None:
        sys.exit("This Python has no pip. Install it (on Debian and Ubuntu: apt install python3-venv) and try again.")
    venv.create(HOME, with_pip=has_own_pip, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip"] if has_own_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    pip += ["install", "--quiet", "--disable-pip-version-check"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    subprocess.run([*pip, "pip", *project["project"]["dependencies"], *project["dependency-groups"]["dev"]], check=True)


def main() -> int:
    project = (ROOT / "pyproject.toml").read_bytes()
    if not STAMP.exists() or STAMP.read_bytes() != project:
        install()
        STAMP.write_bytes(project)
    return subprocess.run([PYTHON, "-m", "nox", *sys.argv[1:]], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
