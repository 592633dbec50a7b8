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
    if os.name == "nt" and (not words or are_dropped_sources(words)):
        if sys.stdin and console.is_terminal(sys.stdin) and console.is_terminal(sys.stderr):
            console.say("Press Enter to close.")
            with suppress(KeyboardInterrupt):
                sys.stdin.readline()
