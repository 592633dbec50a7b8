"""This module examines a game and writes its cobkit.toml, for `init` and for the first build."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings, default_engine
from cobkit.base.text import decode_text, encode_text
from cobkit.compiler.scales.records import read_existing
from cobkit.config import parse_config, read_config
from cobkit.fs.outputs import write_with_backup
from cobkit.fs.paths import is_within
from cobkit.generated.profiles import DIALECTS
from cobkit.project.init.settings import GameSettings, choose_settings
from cobkit.project.init.writer import config_text, is_untouched
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import Pair, Pairing, folder_of
from cobkit.project.statuses import MATCH
from cobkit.project.verify.driver import Examination, examine
from cobkit.workspace import CONFIG_NAME, Workspace

_ENGINE_SAMPLE = 64


class InitResult(NamedTuple):
    """This is what was found in a game, and what its cobkit.toml now says."""

    path: str
    examinations: list[Examination]
    settings: GameSettings
    other_games: list[str]
    """These lie inside this one, and each needs a file of its own."""
    outside: tuple[str, ...] = ()
    """These include folders lie outside the game, so the file cannot name them."""
    backup: str | None = None


def init(
    game: str, chosen: Settings, workspace: Workspace, run: Runner | None = None, force: bool = False
) -> InitResult:
    """Writes cobkit.toml. Without `force`, it replaces only a file that a build wrote and that nobody has edited."""
    workspace = workspace.unconfigured
    home = workspace.home(folder_of(game, workspace))
    if not os.path.isdir(game):
        raise refusal(game, "name the folder of a game; an archive has to be unpacked first")
    path = workspace.files.find(home, CONFIG_NAME)
    old = None
    if path and not is_within(path, home):
        raise refusal(path, "it is a link to a file outside the game")
    if path and not force and not is_untouched(decode_text(workspace.files.read(path), path)):
        raise refusal(path, "it exists; give --force to work it out anew")
    with suppress(CobkitError):
        old = read_config(path, workspace.files) if path else None

    pairs, other_games = _own_pairs(home, workspace)
    if not pairs:
        hint = f"; the game seems to be {other_games[0]}" if other_games else ""
        raise refusal(game, f"there is no .bos or .cob file here{hint}")
    chosen = chosen._replace(engine=chosen.engine or _engine(home, pairs, workspace) or default_engine(0).name)
    found, dialect = _examine([(pair, chosen) for pair in pairs], home, run or in_turn(workspace))
    outside = tuple([folder for folder in chosen.include_dirs if not is_within(folder, home)])
    inside = tuple([folder for folder in chosen.include_dirs if folder not in outside])
    recorded = chosen._replace(include_dirs=inside)
    settings = choose_settings(_paired(found, pairs), recorded, dialect, home, workspace, old)
    path = path or os.path.join(home, CONFIG_NAME)
    backup = _write(path, config_text(settings, home), workspace)
    return InitResult(path, found, settings, other_games, outside, backup)


def init_for_build(
    home: str,
    chosen: Settings,
    is_built: Callable[[Pair], bool],
    is_meant: Callable[[Pair], bool],
    workspace: Workspace,
    run: Runner,
) -> InitResult | None:
    """Writes the cobkit.toml of a game that has none, unless the game has no source of its own.

    The flags of the build count only for the pairs that it builds. The binaries that it is meant to replace are not
    held. An unusual scale is never adopted, because an edit to a header looks the same.
    """
    pairs, other_games = _own_pairs(home, workspace)
    if not any(pair.source for pair in pairs):
        return None
    engine = chosen.engine or _engine(home, pairs, workspace)
    plain = Settings(engine=engine, include_dirs=chosen.include_dirs)
    flagged = chosen._replace(engine=engine, strict=False)
    found, dialect = _examine([(pair, flagged if is_built(pair) else plain) for pair in pairs], home, run)
    own = [one if one.verdict.status == MATCH else one._replace(fits=()) for one in _paired(found, pairs)]
    settings = choose_settings(own, Settings(engine=engine), dialect, home, workspace, ignored_dirs=chosen.include_dirs)
    held = [one for one in settings.held if not is_meant(Pair(one.verdict.source, one.verdict.binary))]
    settings = settings._replace(held=held)
    path = os.path.join(home, CONFIG_NAME)
    _write(path, config_text(settings, home, by_build=True), workspace)
    return InitResult(path, found, settings, other_games)


def _write(path: str, text: str, workspace: Workspace) -> str | None:
    """Writes the file only once it is known to be one that cobkit can read."""
    try:
        parse_config(text, path, workspace.files)
    except CobkitError as error:
        first = error.diagnostics[0]
        raise refusal(path, f"it was not written, because of `{first.span.text.strip()}`: {first.message}") from None
    return write_with_backup(path, encode_text(text))


def _examine(units: list[tuple[Pair, Settings]], home: str, run: Runner) -> tuple[list[Examination], str | None]:
    """Examines the pairs, and returns the dialect of a compiler that the game still uses, if there is one."""
    found = examine(units, home, run, reads_config=False)
    matched = {Pair(*one.verdict[:2]): one for one in found if one.verdict.status == MATCH}
    dialects = [DIALECTS[one.verdict.settings.dialect or ""] for one in matched.values()]
    current = [dialect.name for dialect in dialects if dialect.is_current]
    if not current:
        return found, None
    # Most units give the same code in several dialects, so each is tried in this one.
    again = [(pair, flags._replace(dialect=current[0])) for pair, flags in units if pair in matched]
    tried = examine(again, home, run, reads_config=False)
    better = {Pair(*one.verdict[:2]): one for one in tried if one.verdict.status == MATCH}
    strangers = [pair for pair, dialect in zip(matched, dialects) if pair not in better and not dialect.folds]
    if len(strangers) > len(current):
        return found, None
    return [better.get(Pair(*one.verdict[:2]), one) for one in found], current[0]


def _paired(found: list[Examination], pairs: list[Pair]) -> list[Examination]:
    """Returns the examinations of the sources, without those of further copies of their binaries."""
    own = set(pairs)
    return [one for one in found if one.verdict.source and Pair(*one.verdict[:2]) in own]


def _own_pairs(home: str, workspace: Workspace) -> tuple[list[Pair], list[str]]:
    """Returns the pairs of a game, and the folders below it that have their own marker or cobkit.toml."""
    pairs, other_games = [], set()
    for pair in workspace.shared(Pairing, home).pairs:
        folder = os.path.dirname(pair.source or pair.binary or "")
        around, config = workspace.surroundings(folder), workspace.config_path(folder)
        own = os.path.dirname(config) if config else around.root if around.engine else home
        if len(os.path.abspath(own)) > len(os.path.abspath(home)):
            other_games.add(own)
        else:
            pairs.append(pair)
    return pairs, sorted(other_games)


def _engine(home: str, pairs: list[Pair], workspace: Workspace) -> str | None:
    """Returns the engine, unless nothing points to one. Most scripts run on any, so a few that do not decide."""
    if marked := workspace.surroundings(home).engine:
        return marked
    paths = [pair.binary for pair in pairs if pair.binary]
    if not paths:
        return None
    from cobkit.ir.detect_engine import identify_engine

    sample = [read_existing(path, workspace).cob for path in paths[:: len(paths) // _ENGINE_SAMPLE + 1]]
    votes = Counter(identify_engine(cob).name for cob in sample if cob)
    default = default_engine(0).name
    return next((name for name, count in votes.most_common() if name != default and 5 * count >= votes.total()), None)
