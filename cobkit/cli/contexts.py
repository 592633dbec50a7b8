"""The user's own settings: named game folders, and the one in use."""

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
    folders: dict[str, str]
    """Absolute paths, by name."""
    active: str | None = None


def load_contexts() -> Contexts:
    path = _contexts_path()
    if not path or not os.path.exists(path):
        return Contexts({})
    try:
        contexts = Contexts(**json.loads(decode_text(Files().read(path), path)))
        if all(os.path.isabs(folder) for folder in contexts.folders.values()) and contexts.active in (
            None,
            *contexts.folders,
        ):
            return contexts
    except (AttributeError, RecursionError, TypeError, ValueError):
        pass
    raise refusal(path, "the list of contexts is damaged; delete this file, and add them again")


def save_contexts(contexts: Contexts) -> None:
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
