"""This module is the `ctx` command, which names game folders and chooses the one in use."""

from __future__ import annotations

import argparse
import os

from cobkit.base.diagnostics import did_you_mean, refusal
from cobkit.cli import console, options, workers
from cobkit.cli.console import WrongCall
from cobkit.cli.contexts import Contexts, load_contexts, save_contexts
from cobkit.fs.paths import same_file

# An operand in brackets may be left out.
_OPERANDS = {
    "add": ("NAME", "FOLDER"),
    "here": ("[NAME]",),
    "use": ("NAME",),
    "path": ("[NAME]",),
    "list": (),
    "remove": ("NAME",),
    "delete": ("NAME",),
    "clear": (),
}


def configure_ctx(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `ctx`."""
    parser.usage = "%(prog)s " + " | ".join(" ".join([action, *words]) for action, words in _OPERANDS.items())
    add = parser.add_argument
    add("action", nargs="?", default="list", choices=list(_OPERANDS), help="clear goes back to the working folder")
    add("words", nargs="*", metavar="NAME FOLDER", help="a name, and for add a game's folder or archive")
    add("--replace", action="store_true", help="let add or here give a name to another folder")
    options.add_format(parser)
    # kbot writes `ctx add FOLDER --alias NAME --game G --version V`. The files tell the last two.
    for flag in ("--alias", "--game", "--version"):
        add(flag, help=argparse.SUPPRESS)


def run_ctx(arguments: argparse.Namespace) -> int:
    """Runs `ctx`, and returns its exit status."""
    action, operands = arguments.action, _OPERANDS[arguments.action]
    words = [arguments.alias, *arguments.words] if arguments.alias else arguments.words
    if not sum(not operand.startswith("[") for operand in operands) <= len(words) <= len(operands):
        raise WrongCall(f"{action} takes {' and '.join(operands) or 'nothing more'}")
    folders, active = load_contexts()
    name = words[0] if words else ""
    if words and action not in ("add", "here") and name not in folders:
        raise refusal("", f"there is no context named '{name}'{did_you_mean(name, folders) or '; see cobkit ctx list'}")
    if action == "list":
        _list(Contexts(folders, active), arguments.format)
        return 0
    if action == "path":
        if not name and not active:
            raise refusal("", "no context is in use; see cobkit ctx list")
        console.out(folders[name or active or ""] + "\n")
        return 0
    if action == "add":
        _add(folders, name, words[1], arguments.replace)
    elif action == "here":
        active = name or _name_for_working_folder(folders)
        _add(folders, active, ".", arguments.replace)
    elif action in ("remove", "delete"):
        del folders[name]
        active = None if active == name else active
    else:
        active = name or None
    save_contexts(Contexts(folders, active))
    if action == "add" and name != active:
        console.say(f"Added {name}; 'cobkit ctx use {name}' switches to it")
    else:
        console.say(f"Using {active}: {folders[active]}" if active else "No context is in use")
    return 0


def _name_for_working_folder(folders: dict[str, str]) -> str:
    known = [name for name, folder in sorted(folders.items()) if same_file(folder, ".")]
    return known[0] if known else os.path.basename(os.getcwd())


def _add(folders: dict[str, str], name: str, folder: str, may_replace: bool) -> None:
    if not name:
        raise WrongCall("the name is empty")
    if not workers.workspace().files.is_folder(folder):
        raise refusal(folder, "there is no such folder or archive")
    folder = os.path.abspath(folder)
    old = folders.get(name, folder)
    if old != folder and not same_file(old, folder) and not may_replace:
        raise refusal("", f"'{name}' already names {old}; choose another name, or give --replace to change that")
    folders[name] = folder


def _list(contexts: Contexts, form: str) -> None:
    rows = sorted(contexts.folders.items())
    if form == "json":
        console.out_json([{"name": name, "path": path, "active": name == contexts.active} for name, path in rows])
        return
    if not rows:
        console.say("There are no contexts; 'cobkit ctx add NAME FOLDER' makes one")
    width = max(map(len, contexts.folders), default=0)
    console.out_lines(f"{'*' if name == contexts.active else ' '} {name:{width}}  {path}" for name, path in rows)
