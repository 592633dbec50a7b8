"""The project's tasks. They run in the current environment, which `python check.py` sets up."""

import shutil
import sys
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["tests"]

WINDOWS_TESTS = [
    "tests/fs",
    "tests/cli/test_cli.py",
    "tests/cli/test_contexts.py",
    "tests/cli/test_spawn.py",
    "tests/cli/test_streams.py",
    "tests/lsp/test_editors.py",
    "tests/project/test_build.py",
    "tests/test_cases.py",
    "tests/test_docs.py",
    "tests/test_program.py",
]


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
def compiled(session: nox.Session) -> None:
    """Run the tests on a copy whose hot modules mypyc has compiled."""
    copy = Path(session.create_tmp()).resolve() / "project"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(
        Path(__file__).parent, copy, ignore=shutil.ignore_patterns(".*", "*.so", "*.pyd", "node_modules", "__pycache__")
    )
    shutil.rmtree(copy / "build", ignore_errors=True)
    shutil.copy(Path(__file__).with_name(".pre-commit-hooks.yaml"), copy)
    session.chdir(copy)
    session.run(sys.executable, "setup.py", "--quiet", "build_ext", "--inplace")
    session.run(sys.executable, "-c", "import cobkit.bos.parser as module; assert not module.__file__.endswith('.py')")
    python(session, "pytest", "-q", "-n", "auto", "--ignore=tests/test_install.py")


@nox.session
def wine(session: nox.Session) -> None:
    """Test paths, pipes, processes and the tutorial with a Windows Python: nox -s wine -- wine python.exe"""
    if not session.posargs:
        session.error("give the command that starts a Windows Python which has the `dev` dependency group")
    # Rewriting asserts and loading plug-ins take minutes where the processor is emulated.
    options = ["-q", "--assert=plain", "-p", "no:cacheprovider"]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    session.run(*session.posargs, "-m", "pytest", *options, *WINDOWS_TESTS, env=environment, external=True)


@nox.session
def dist(session: nox.Session) -> None:
    """Build and try both wheels, the standalone folder and the VS Code package: nox -s dist -- --help"""
    python(session, "release", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time cobkit beside its peers: nox -s bench -- --help"""
    python(session, "benchmarks.compare", *session.posargs)


@nox.session
def corpus(session: nox.Session) -> None:
    """Compile known pairs of sources and binaries: nox -s corpus -- --help"""
    python(session, "benchmarks.pairs", *session.posargs)


@nox.session
def engine(session: nox.Session) -> None:
    """Compare the simulator with a real engine: nox -s engine -- COMMAND [GAME]"""
    python(session, "conformance", *session.posargs)


@nox.session
def fuzz(session: nox.Session) -> None:
    """Fuzz the parsers, once the `fuzz` dependency group is installed: nox -s fuzz -- --help"""
    python(session, "fuzz", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style and types, and that generated/ is current."""
    python(session, "codegen", "--check")
    python(session, "ruff", "check")
    python(session, "ruff", "format", "--check")
    python(session, "mypy")


@nox.session
def javascript(session: nox.Session) -> None:
    """Lint the viewer's JavaScript, and check its types. This needs Node, which fetches the two tools."""
    npx = shutil.which("npx") or "npx"
    session.run(
        npx, "--yes", "oxlint@1.100.0", "--deny-warnings", "--config=tests/viewer/oxlint.json", "cobkit/viewer/web"
    )
    session.run(npx, "--yes", "--package=typescript@5.9.3", "tsc", "--project", "tests/viewer/tsconfig.json")
