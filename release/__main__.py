"""This builds the files of a release into dist/, and runs the tutorial with each, outside the checkout."""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
PARTS = ("pure", "compiled", "standalone", "extension")

_EXE = ".exe" if os.name == "nt" else ""


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> None:
    """Runs a command, and stops the release if it fails."""
    subprocess.run(command, cwd=cwd, env={**os.environ, **(env or {})}, check=True)


def build_wheel(work: Path, is_pure: bool) -> Path:
    """Builds a wheel from a source archive, so that nothing left in the checkout can get into it."""
    out = work / ("pure-wheel" if is_pure else "compiled-wheel")
    run(sys.executable, "-m", "build", "--outdir", out, env={"COBKIT_PURE": "1" if is_pure else ""})
    return Path(shutil.copy(next(out.glob("*.whl")), DIST))


def install(wheel: Path, home: Path, *more: str) -> Path:
    """Installs a wheel in a new environment, and returns the folder of its programs. No C compiler is used."""
    venv.create(home)
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", str(programs / f"python{_EXE}")]
    run(*pip, "install", "--quiet", "--only-binary=:all:", wheel, *more)
    return programs


def try_program(program: Path, build: str) -> None:
    """Checks that a program is the build that it should be, and runs the tutorial and the program's tests with it."""
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    if build not in version:
        sys.exit(f"{program} should be {build}, and says: {version}")
    tests = ["tests/test_program.py", "tests/test_docs.py", "-k", "test_program or tutorial"]
    run(sys.executable, "-m", "pytest", "-q", f"--program={program}", *tests)


def build_standalone(wheel: Path, work: Path) -> None:
    """Builds the folder that needs no Python, tries it, and packs it."""
    programs = install(wheel, work / "freezer", "pyinstaller>=6", "py7zr>=1")
    run(programs / f"python{_EXE}", ROOT / "release" / "standalone.py", work / "standalone", cwd=work)
    try_program(work / "standalone" / "cobkit" / f"cobkit{_EXE}", "standalone")
    name = f"cobkit-{wheel.name.split('-')[1]}-{platform.system()}-{platform.machine()}".lower()
    # A zip file would lose the links and the right to run.
    shutil.make_archive(str(DIST / name), "zip" if os.name == "nt" else "gztar", work / "standalone")


def build_extension() -> None:
    """Tests and packs the extension for VS Code. This needs Node."""
    npm, folder = shutil.which("npm") or "npm", ROOT / "editors" / "vscode"
    run(npm, "install", "--no-audit", "--no-fund", cwd=folder)
    run(npm, "test", cwd=folder)
    run(npm, "run", "package", "--", "--out", DIST, cwd=folder)


def main() -> None:
    """Builds the parts that the command line names."""
    parser = argparse.ArgumentParser(prog="nox -s dist --", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="by default, all parts")
    parser.add_argument("--wheel", type=Path, help="make the standalone folder from this wheel")
    arguments = parser.parse_args()
    DIST.mkdir(exist_ok=True)
    wheel = arguments.wheel.resolve() if arguments.wheel else None
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        built = None
        for part in ("pure", "compiled"):
            if part in arguments.only:
                built = build_wheel(work, is_pure=part == "pure")
                try_program(install(built, work / part) / f"cobkit{_EXE}", part)
        if "standalone" in arguments.only:
            build_standalone(wheel or built or build_wheel(work, is_pure=False), work)
    if "extension" in arguments.only:
        build_extension()


if __name__ == "__main__":
    main()
