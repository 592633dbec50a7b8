"""This module tells which build of cobkit runs, and serves people who start it with the mouse."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from cobkit import __version__
from cobkit.cli import console


def version_line() -> str:
    """Returns the version, and whether this build is compiled, and whether it has its own Python."""
    from importlib.machinery import EXTENSION_SUFFIXES

    from cobkit.base import memo

    build = "compiled" if memo.__file__.endswith(tuple(EXTENSION_SUFFIXES)) else "pure"
    python = "standalone, with Python" if getattr(sys, "frozen", False) else "Python"
    return f"cobkit {__version__} ({build} build, {python} {sys.version.split()[0]})"


def are_dropped_sources(words: Sequence[str]) -> bool:
    """Tells whether a command line has only sources, as it has when they are dropped on the program."""
    return bool(words) and all(word.lower().endswith(".bos") and not word.startswith("-") for word in words)


def keep_window_open(words: Sequence[str]) -> None:
    """Waits for a key after a drop or a double click, since Windows closes the window when the program ends."""
    # Whatever is dropped comes as a full path. A command, as in a scheduled task, must not wait.
    if (not words or os.path.isabs(words[0])) and _has_own_window():
        console.say("Press Enter to close.")
        with suppress(KeyboardInterrupt):
            sys.stdin.readline()


def _has_own_window() -> bool:
    """Tells whether a person sees a console of Windows that no shell shares."""
    is_alone = False
    if sys.platform == "win32" and sys.stdin and console.is_terminal(sys.stdin) and console.is_terminal(sys.stderr):
        import ctypes

        # The cobkit.exe that pip makes, and the python.exe of a virtual environment, each start one more process.
        has_launcher = not getattr(sys, "frozen", False) and os.path.basename(sys.argv[0]) != "__main__.py"
        own = 1 + has_launcher + (sys.prefix != sys.base_prefix)
        is_alone = ctypes.windll.kernel32.GetConsoleProcessList(ctypes.byref(ctypes.c_ulong()), 1) <= own
    return is_alone
