"""This module asks git which files have changed."""

from __future__ import annotations

import os
import subprocess

from cobkit.base.diagnostics import refusal
from cobkit.base.rules import CHECK_NOT_RUN


def changed_since(revision: str, folder: str) -> list[str]:
    """Returns the files of a folder's repository that differ from a revision. New and deleted files count."""
    top = os.path.join(folder, _git(folder, "rev-parse", "--show-cdup").strip())
    listed = _git(top, "diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", "--end-of-options", revision, "--")
    listed += _git(top, "ls-files", "--others", "--exclude-standard", "-z")
    return [os.path.normpath(os.path.join(top, name)) for name in listed.split("\0") if name]


def _git(folder: str, *arguments: str) -> str:
    # A repository's own settings could name a program for git to run as its monitor.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        result = subprocess.run(command, cwd=folder or ".", capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except OSError as error:
        raise refusal(folder or ".", f"--changed needs git and a folder: {error.strerror}", CHECK_NOT_RUN) from None
    if result.returncode:
        reason = os.fsdecode(result.stderr).strip().partition("\n")[0]
        raise refusal(folder or ".", f"git cannot tell what has changed: {reason}", CHECK_NOT_RUN)
    return os.fsdecode(result.stdout)
