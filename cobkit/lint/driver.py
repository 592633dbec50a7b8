"""This module lints files, folders and games.

In a folder the binary is judged, since that is what runs. Its findings go on its source if that matches.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from cobkit.base.diagnostics import ERROR, INFO, WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.base.rules import CHECK_NOT_RUN, RULE_SETS
from cobkit.base.settings import DEFAULT_DIALECT, Settings
from cobkit.fs.paths import lies_in, path_key
from cobkit.game.catalog import game_around
from cobkit.lint.checker import Selection, check_definitions, graded, selected
from cobkit.lint.pairs import compilers_are_known, lint_file, lint_pair
from cobkit.lint.suppression import unsuppressed
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import Pair, Pairing, folder_of
from cobkit.workspace import Workspace

SEVERITY_RANKS = {ERROR: 0, WARNING: 1, INFO: 2}


def lint_paths(
    paths: Sequence[str], settings: Settings, workspace: Workspace, selection: Selection, run: Runner | None = None
) -> tuple[list[Diagnostic], list[str]]:
    """Returns the findings, the most severe first and each once, and the files that were judged."""
    settings, selection = settings._replace(strict=False), selection._replace(with_fixes=False)
    run = run or in_turn(workspace)
    found: list[Diagnostic] = []
    judged: list[str] = []
    files = [path for path in dict.fromkeys(paths) if not workspace.files.is_folder(path)]
    for folder in [path for path in dict.fromkeys(paths) if path not in files]:
        try:
            pairs = scripts_in(folder, workspace)
            found += lint_game(folder, workspace, selection)
            found += lint_pairs(
                pairs, workspace.home(folder_of(folder, workspace)), settings, workspace, selection, run
            )
            judged += [pair.source or pair.binary or "" for pair in pairs]
        except CobkitError as error:
            found += [diagnostic._replace(rule=CHECK_NOT_RUN) for diagnostic in error.diagnostics]
    for findings in run(partial(_lint_named, settings, selection), files):
        found += findings
    return in_order(found), list(dict.fromkeys([*judged, *files]))


def lint_pairs(
    pairs: list[Pair], home: str, settings: Settings, workspace: Workspace, selection: Selection, run: Runner
) -> list[Diagnostic]:
    """Returns the findings in some scripts of the game at `home`."""
    whole = [pair for pair in pairs if pair.source and pair.binary]
    outcomes = run(partial(lint_pair, settings, selection, home), whole)
    if not compilers_are_known(home, settings, workspace):
        # A source without a binary is compared only with the compilers that built its neighbours.
        dialects = {dialect for _, dialect in outcomes} - {None, DEFAULT_DIALECT.name}
        settings = settings._replace(built_with=tuple(sorted(dialects)))
    halves = [pair.source or pair.binary for pair in pairs if not (pair.source and pair.binary)]
    lists = [findings for findings, _ in outcomes] + run(partial(_lint_named, settings, selection), halves)
    return [finding for findings in lists for finding in findings]


def lint_game(folder: str, workspace: Workspace, selection: Selection) -> list[Diagnostic]:
    """Returns the findings about a whole game that belong to no script. A part of a game has none."""
    if RULE_SETS["game"].isdisjoint(selection.rules):
        return []
    game, config = game_around(folder, workspace), workspace.config(folder_of(folder, workspace))
    found = list(config.warnings) if config and lies_in(config.path, folder) else []
    if game and lies_in(game.root or ".", folder):
        found += [*check_definitions(game, game.units), *game.unknown, *game.tree.damage]
        is_bare = bool(game.units) and not any(unit.script_path for unit in game.units)
        if is_bare and game.is_partial and not game.unknown and not game.tree.damage:
            message = "none of its units has a script here; if it builds on another game, name that with --base"
            found.append(Diagnostic(WARNING, "missing-base", message, Span(folder)))
    return unsuppressed(selected(found, selection), folder, workspace)


def scripts_in(folder: str, workspace: Workspace) -> list[Pair]:
    """Returns the scripts that have a half in a folder. A listing stands as a binary without a source."""
    home = workspace.home(folder_of(folder, workspace))
    pairs = [pair for pair in pairs_that_run(home, workspace) if pair.lies_in(folder)]
    game = game_around(folder, workspace)
    loose = {path_key(pair.binary) for pair in pairs if pair.binary}
    packed = game.tree.below("", ".cob").values() if game and game.tree.archives else ()
    pairs += [Pair(None, path) for path in packed if lies_in(path, folder) and path_key(path) not in loose]
    pairs += [Pair(None, path) for path in workspace.files.walk(folder, ".coba")]
    if not pairs and not (game and game.units):
        raise refusal(folder, "there is no .bos, .cob or .coba file here")
    return pairs


def lua_scripts_in(paths: Sequence[str], workspace: Workspace, selection: Selection) -> set[str]:
    """Returns the Lua unit scripts in some folders, which lint does not read. Only the rules on games look for them."""
    found: set[str] = set()
    if not RULE_SETS["game"].isdisjoint(selection.rules):
        for folder in filter(workspace.files.is_folder, paths):
            with suppress(CobkitError):
                game = game_around(folder, workspace)
                scripts = [unit.script_path for unit in game.units if unit.uses_lua_script] if game else []
                found.update(script for script in scripts if script and lies_in(script, folder))
    return found


def pairs_that_run(home: str, workspace: Workspace) -> list[Pair]:
    """Returns the pairs of a game. The binary of a source that is left out stands alone, as the game still runs it."""
    pairing = workspace.shared(Pairing, home)
    taken = {path_key(pair.binary) for pair in pairing.pairs if pair.binary}
    binaries = [workspace.binary_of(entry.path) or pairing.far_binary(entry.path) for entry in pairing.left_out]
    alone = [binary for binary in dict.fromkeys(binaries) if binary and path_key(binary) not in taken]
    return [*pairing.pairs, *[Pair(None, binary) for binary in alone]]


def in_order(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sorts findings, and keeps one of those that several units have in a header that they share."""
    distinct: dict[object, Diagnostic] = {}
    for d in found:
        distinct.setdefault(
            (d.rule, os.path.normpath(d.span.path), d.span[1:3], d.message, d.span.line or d.subject), d
        )
    return sorted(distinct.values(), key=_reading_order)


def _reading_order(finding: Diagnostic) -> tuple[int, str, int, int, str, str]:
    span = finding.span
    return SEVERITY_RANKS[finding.severity], span.path.lower(), span.line, span.column, finding.rule, finding.message


def _lint_named(settings: Settings, selection: Selection, workspace: Workspace, path: str) -> list[Diagnostic]:
    found = lint_file(path, settings, workspace, selection)
    return found if workspace.files.is_file(path) else [graded(d)._replace(rule=CHECK_NOT_RUN) for d in found]
