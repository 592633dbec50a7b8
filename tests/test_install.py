"""An installed cobkit works away from its checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

from helpers import EXAMPLE, ROOT


def test_a_wheel_built_from_the_sdist_without_a_c_compiler(tmp_path):
    project = tmp_path / "project"
    skipped = shutil.ignore_patterns(".*", "build", "node_modules", "__pycache__", "*.egg-info", "*.so")
    shutil.copytree(ROOT, project, ignore=skipped)
    environment = {**os.environ, "CC": "false"}
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, project]
    subprocess.run(build, env=environment, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = set(wheel.namelist())
    own = {p.relative_to(project).as_posix() for p in (project / "cobkit").rglob("*.*") if p.suffix != ".pyc"}
    assert own | {"cobkit/generated/include/exptype.h"} <= names

    command = [sys.executable, "-S", "-m", "cobkit", "compile", EXAMPLE / "scripts", "-o", tmp_path / "out"]
    subprocess.run(command, cwd=tmp_path / "site", check=True)
    shipped = {path.name: path.read_bytes() for path in (EXAMPLE / "scripts").glob("*.cob")}
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == shipped
