import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import ROOT, with_slashes
from hypothesis import HealthCheck, settings

from cobkit.cli.main import main

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """Keeps the tests out of the user's cache folder."""
    os.environ["COBKIT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


def pytest_addoption(parser):
    parser.addoption("--update-cases", action="store_true", help="rewrite the expected output in tests/cases")
    parser.addoption("--program", help="run commands with this installed cobkit, and not with the checkout's")


class Outcome(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Makes files below a fresh working folder."""
    folder = tmp_path / "work" / "here"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("COBKIT_CONFIG_DIR", str(tmp_path / "config"))

    def make(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return make


@pytest.fixture
def program(request, monkeypatch):
    """Gives the command line that starts cobkit as a process."""
    if given := request.config.getoption("--program"):
        return [given]
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return [sys.executable, "-m", "cobkit"]


@pytest.fixture
def cli(write, capsysbinary, monkeypatch, request):
    """Runs a command in the folder of `write`. Without `--program`, it runs in this process."""

    def run(*arguments, stdin=b""):
        if given := request.config.getoption("--program"):
            done = subprocess.run([given, *map(str, arguments)], input=stdin, capture_output=True)
            return Outcome(done.returncode, done.stdout, with_slashes(done.stderr.decode()))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main([str(argument) for argument in arguments])
        captured = capsysbinary.readouterr()
        return Outcome(status, captured.out, with_slashes(captured.err.decode()))

    return run
