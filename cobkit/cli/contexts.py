"""This module keeps the user's contexts, which are names for game folders."""

from __future__ import annotations

import json
import os

from cobkit.base.diagnostics import refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.text import decode_text
from cobkit.fs.files import Files
from cobkit.fs.writing import write_atomically

FOLDER_VARIABLE = "COBKIT_CONFIG_DIR"


class Contexts(NamedTuple):
    """These are the absolute paths of the user's games by name, and the name of the one in use."""

    folders: dict[str, str]
    active: str | None = None


def load_contexts() -> Contexts:
    """Reads the contexts. A damaged file is refused, so that it is never written over."""
    path = _contexts_path()
    if not path or not os.path.exists(path):
        return Contexts({})
    try:
        contexts = Contexts(**json.loads(decode_text(Files().read(path), path)))
        are_absolute = all(os.path.isabs(folder) for folder in contexts.folders.values())
        if are_absolute and contexts.active in (None, *contexts.folders):
            return contexts
    except (AttributeError, RecursionError, TypeError, ValueError):
        pass
    raise refusal(path, "the list of contexts is damaged; delete this file, and add them again")


def save_contexts(contexts: Contexts) -> None:
    """Writes the contexts."""
    path = _contexts_path()
    if not path:
        raise refusal("", f"install the platformdirs package, or name a folder in {FOLDER_VARIABLE}")
    write_atomically(path, (json.dumps(contexts._asdict(), indent=2) + "\n").encode())


def _contexts_path() -> str | None:
    folder = os.environ.get(FOLDER_VARIABLE)
    if not folder:
        try:
            from platformdirs import user_config_dir
        except ImportError:  # The converters run with the standard library alone.
            return None
        folder = user_config_dir("cobkit", appauthor=False)
    return os.path.join(folder, "contexts.json")
