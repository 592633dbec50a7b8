"""This module lints files, folders and games.

In a folder the binary is judged, since that is what runs. Its findings go on its source if that matches.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.rules import CHECK_NOT_RUN, RULE_SETS
from cobkit.base.settings import DEFAULT_DIALECT, Settings
from cobkit.fs.paths import lies_in, path_key
from cobkit.generated.layouts import LAYOUTS
from cobkit.lint.checker import Selection, check_definitions, graded, lint_as_it_is, selected
from cobkit.lint.ordering import in_order
from cobkit.lint.suppression import unsuppressed
from cobkit.project.jobs import Beside, Runner, in_turn
from cobkit.project.pairing import Pair, Pairing, compilers_are_known, folder_of
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.game.catalog import Game

_MOST_MATCHED_AHEAD = 200
"""Each keeps a compiled source in memory."""
_MOST_UNBUILT_AHEAD = 16


def lint_paths(
    paths: Sequence[str],
    settings: Settings,
    workspace: Workspace,
    selection: Selection,
    run: Runner | None = None,
    beside: Beside | None = None,
) -> tuple[list[Diagnostic], list[str]]:
    """Returns the findings, the most severe first and each once, and the files that were judged."""
    settings, selection = settings._replace(strict=False), selection._replace(with_fixes=False)
    run = run or in_turn(workspace)
    found: list[Diagnostic] = []
    judged: list[str] = []
    files = [path for path in dict.fromkeys(paths) if not workspace.files.is_folder(path)]
    for folder in [path for path in dict.fromkeys(paths) if path not in files]:
        try:
            if beside and not RULE_SETS["game"].isdisjoint(selection.rules):
                load_game(folder, partial(workspace.shared, scripts_in, folder), settings, workspace, beside)
            pairs = workspace.shared(scripts_in, folder)
            found += lint_game(folder, workspace, selection)
            found += lint_pairs(
                pairs, workspace.home(folder_of(folder, workspace)), settings, workspace, selection, run
            )
            judged += [pair.source or pair.binary or "" for pair in pairs]
        except CobkitError as error:
            found += [diagnostic._replace(rule=CHECK_NOT_RUN) for diagnostic in error.diagnostics]
    for findings in run(partial(lint_named, settings, selection), files):
        found += findings
    return in_order(found), list(dict.fromkeys([*judged, *files]))


def lint_pairs(
    pairs: list[Pair], home: str, settings: Settings, workspace: Workspace, selection: Selection, run: Runner
) -> list[Diagnostic]:
    """Returns the findings in some scripts of the game at `home`."""
    built = [pair for pair in pairs if pair.binary and pair.source] + [pair for pair in pairs if not pair.source]
    outcomes = run(partial(_lint_built, settings, selection, home), built)
    # A source without a binary has to wait, as it is compared only with the compilers that built its neighbours.
    settings = settings_for_halves([dialect for _, dialect in outcomes], home, settings, workspace)
    unbuilt = run(partial(lint_named, settings, selection), [pair.source for pair in pairs if not pair.binary])
    return [finding for findings in [*[findings for findings, _ in outcomes], *unbuilt] for finding in findings]


def _lint_built(
    settings: Settings, selection: Selection, home: str, workspace: Workspace, pair: Pair
) -> tuple[list[Diagnostic], str | None]:
    if pair.source is None:
        return lint_named(settings, selection, workspace, pair.binary or ""), None
    from cobkit.lint.pairs import lint_pair

    return lint_pair(settings, selection, home, workspace, pair)


def load_game(
    folder: str, find_pairs: Callable[[], list[Pair]], settings: Settings, workspace: Workspace, beside: Beside
) -> None:
    """Has another process load the definitions, which one core must do alone. Meanwhile, this one starts to compile."""

    def chores() -> Iterator[None]:
        pairs = [pair for pair in find_pairs() if pair.source]
        # The scale of a new source takes a look at the whole game. That is kept, and all workers inherit it.
        for pair in [pair for pair in pairs if not pair.binary][:_MOST_UNBUILT_AHEAD]:
            from cobkit.project.verify.match import match_pair

            _ = match_pair(pair.source or "", None, settings, workspace).decision
            yield
        for pair in [pair for pair in pairs if pair.binary][:_MOST_MATCHED_AHEAD]:
            from cobkit.lint.pairs import match_ahead

            match_ahead(settings, workspace.home(folder_of(folder, workspace)), workspace, pair)
            # A game inside this one has definitions of its own, which would hold up the start of the pool.
            if (own := _game_around(pair.binary or "", workspace)) and own is not game:
                own.units_of(pair.binary or "")
            yield

    game = _game_around(folder, workspace)
    if game and not game.is_loaded and (definitions := beside(lambda: game.definitions, chores())):
        game.definitions = definitions


def settings_for_halves(
    dialects: Iterable[str | None], home: str, settings: Settings, workspace: Workspace
) -> Settings:
    """Returns the settings for a source without a binary, given the dialects in which its neighbours match theirs."""
    if compilers_are_known(home, settings, workspace):
        return settings
    return settings._replace(built_with=tuple(sorted({name for name in dialects if name} - {DEFAULT_DIALECT.name})))


def lint_file(
    path: str, settings: Settings, workspace: Workspace, selection: Selection, data: bytes | None = None
) -> list[Diagnostic]:
    """Judges one file. `data` stands in for it. What keeps it from being read is reported, selected or not."""
    if data is not None or not path.lower().endswith(".bos"):
        return lint_as_it_is(path, settings, workspace, selection, data)
    from cobkit.lint.pairs import lint_source

    return lint_source(path, settings, workspace, selection)


def lint_named(settings: Settings, selection: Selection, workspace: Workspace, path: str) -> list[Diagnostic]:
    """Judges one file, as a job for a runner. A file that does not exist is a check that could not run."""
    found = lint_file(path, settings, workspace, selection)
    if found and found[0].severity == ERROR and not workspace.files.is_file(path):
        return [graded(d)._replace(rule=CHECK_NOT_RUN) for d in found]
    return found


def lint_game(folder: str, workspace: Workspace, selection: Selection) -> list[Diagnostic]:
    """Returns the findings about a whole game that belong to no script. A part of a game has none."""
    if RULE_SETS["game"].isdisjoint(selection.rules):
        return []
    game, config = _game_around(folder, workspace), workspace.config(folder_of(folder, workspace))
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
    pairs = pairs_that_run(home, workspace, None if lies_in(home or ".", folder) else folder)
    engine = workspace.surroundings(folder).engine
    if (not engine or LAYOUTS[engine].archives) and (game := _game_around(folder, workspace)) and game.tree.archives:
        loose = {path_key(pair.binary) for pair in pairs if pair.binary}
        packed = game.tree.below("", ".cob").values()
        pairs += [Pair(None, path) for path in packed if lies_in(path, folder) and path_key(path) not in loose]
    pairs += [Pair(None, path) for path in workspace.files.walk(folder, ".coba")]
    if not pairs and not ((game := _game_around(folder, workspace)) and game.units):
        raise refusal(folder, "there is no .bos, .cob or .coba file here")
    return pairs


def lua_scripts_in(paths: Sequence[str], workspace: Workspace, selection: Selection) -> set[str]:
    """Returns the Lua unit scripts in some folders, which lint does not read. Only the rules on games look for them."""
    found: set[str] = set()
    if not RULE_SETS["game"].isdisjoint(selection.rules):
        for folder in filter(workspace.files.is_folder, paths):
            with suppress(CobkitError):
                game = _game_around(folder, workspace)
                scripts = [unit.script_path for unit in game.units if unit.uses_lua_script] if game else []
                found.update(script for script in scripts if script and lies_in(script, folder))
    return found


def pairs_that_run(home: str, workspace: Workspace, folder: str | None = None) -> list[Pair]:
    """Returns the pairs of a game, or those that have a half in a folder of it.

    The binary of a source that is left out stands alone, as the game still runs it.
    """
    pairing = workspace.shared(Pairing, home)
    pairs = pairing.pairs if folder is None else pairing.pairs_in(folder)
    alone = [binary for binary in pairing.left_out_binaries() if folder is None or lies_in(binary, folder)]
    taken = {path_key(pair.binary) for pair in pairs if pair.binary} if alone else set()
    return [*pairs, *[Pair(None, binary) for binary in alone if path_key(binary) not in taken]]


def _game_around(path: str, workspace: Workspace) -> Game | None:
    """Many runs ask nothing about the game, and start sooner without its modules."""
    from cobkit.game.catalog import game_around

    return game_around(path, workspace)
