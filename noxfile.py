"""The project's tasks. They run in the current environment, which `python check.py` sets up."""

import sys

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["tests"]


def python(session: nox.Session, *arguments: str) -> None:
    session.run(sys.executable, "-m", *arguments)


@nox.session
def generate(session: nox.Session) -> None:
    """Render spec/ into generated/."""
    python(session, "codegen", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    python(session, "pytest", *(session.posargs or ["-q", "-n", "auto"]))


@nox.session
def lint(session: nox.Session) -> None:
    """Check style and types, and that generated/ is current."""
    python(session, "codegen", "--check")
    python(session, "ruff", "check")
    python(session, "ruff", "format", "--check")
    python(session, "mypy")
