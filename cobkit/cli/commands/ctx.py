"""The `ctx` command."""

from __future__ import annotations

import argparse
import os

from cobkit.base.diagnostics import did_you_mean, refusal
from cobkit.cli import console, options, workers
from cobkit.cli.console import WrongCall
from cobkit.cli.contexts import Contexts, load_contexts, save_contexts

_OPERANDS = {"add": ("NAME", "FOLDER"), "use": ("NAME",), "list": (), "remove": ("NAME",), "clear": ()}


def configure_ctx(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s " + " | ".join(" ".join([action, *words]) for action, words in _OPERANDS.items())
    add = parser.add_argument
    add("action", nargs="?", default="list", choices=list(_OPERANDS), help="clear goes back to the working folder")
    add("words", nargs="*", metavar="NAME FOLDER", help="a name, and for add a game's folder or archive")
    add("--replace", action="store_true", help="let add give a name to another folder")
    options.add_format(parser)
    # kbot writes `ctx add FOLDER --alias NAME --game G --version V`. The files tell the last two.
    for flag in ("--alias", "--game", "--version"):
        add(flag, help=argparse.SUPPRESS)


def run_ctx(arguments: argparse.Namespace) -> int:
    action = arguments.action
    words = [arguments.alias, *arguments.words] if arguments.alias else arguments.words
    if len(words) != len(_OPERANDS[action]):
        raise WrongCall(f"{action} takes {' and '.join(_OPERANDS[action]) or 'nothing more'}")
    folders, active = load_contexts()
    if action == "list":
        _list(Contexts(folders, active), arguments.format)
        return 0
    name = words[0] if words else None
    if name is not None and action == "add":
        _add(folders, name, words[1], arguments.replace)
    elif name is not None and name not in folders:
        raise refusal("", f"there is no context named '{name}'{did_you_mean(name, folders) or '; see cobkit ctx list'}")
    elif action == "remove" and name is not None:
        del folders[name]
        active = None if active == name else active
    else:
        active = name
    save_contexts(Contexts(folders, active))
    if action == "add" and name != active:
        console.say(f"Added {name}; 'cobkit ctx use {name}' turns to it")
    else:
        console.say(f"Using {active}: {folders[active]}" if active else "No context is in use")
    return 0


def _add(folders: dict[str, str], name: str, folder: str, may_replace: bool) -> None:
    if not name:
        raise WrongCall("the name is empty")
    if not workers.workspace().files.is_folder(folder):
        raise refusal(folder, "there is no such folder or archive")
    folder = os.path.abspath(folder)
    if folders.get(name, folder) != folder and not may_replace:
        raise refusal("", f"'{name}' already names {folders[name]}; give --replace to change that")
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
