"""Works out the cobkit.toml of a game from its sources and binaries."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from cobkit.base.diagnostics import CobkitError, printable, refusal
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.settings import DEFAULT_DIALECT, Settings, default_engine, format_scale
from cobkit.base.text import encode_text
from cobkit.cob.container import DEFAULT_VERSION
from cobkit.compiler.copies import lookalikes
from cobkit.compiler.scale_inference import load_binary
from cobkit.config import FORMAT
from cobkit.fs.paths import is_within
from cobkit.fs.writing import write_atomically
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.ir.detect_engine import identify_engine
from cobkit.project.build.state import back_up, checksum
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import Pair, Pairing, distance, folder_of
from cobkit.project.statuses import FAULTY, MATCH, STALE
from cobkit.project.verify.driver import Verdict, survey
from cobkit.project.verify.scale_solver import Scaling
from cobkit.workspace import CONFIG_NAME, Workspace

_ENGINE_SAMPLE = 64
_LINE_WIDTH = 110

Table = dict[str, Any]


class Adoption(NamedTuple):
    path: str
    verdicts: list[Verdict]
    held: list[Verdict]
    outside: list[str]
    """Include folders that a cobkit.toml may not name."""
    other_games: list[str]
    """Inside this one. Each needs a file of its own."""
    backup: str | None


def adopt(
    game: str, settings: Settings, workspace: Workspace, run: Runner | None = None, force: bool = False
) -> Adoption:
    """Writes cobkit.toml. With `force`, one that exists is backed up and made anew."""
    run = run or in_turn(workspace)
    workspace = workspace.unconfigured
    files = workspace.files
    home = workspace.home(folder_of(game, workspace))
    if not os.path.isdir(game):
        raise refusal(game, "name the folder of a game; an archive has to be unpacked first")
    existing = files.find(home, CONFIG_NAME)
    path = existing or os.path.join(home, CONFIG_NAME)
    if existing and not force:
        raise refusal(path, "it exists; give --force to work it out anew")
    if not is_within(path, home):
        raise refusal(path, "it is a link to a file outside the game")

    everything = Pairing(home, workspace).pairs
    other_games = {pair: inner for pair in everything if (inner := _other_game(pair, home, workspace))}
    pairs = [pair for pair in everything if pair not in other_games]
    if not pairs:
        hint = f"; the game seems to be {min(other_games.values())}" if other_games else ""
        raise refusal(game, f"there is no .bos or .cob file here{hint}")
    engine = settings.engine or workspace.surroundings(home).engine or _likeliest_engine(pairs, workspace)
    verdicts = survey([(pair, settings._replace(engine=engine)) for pair in pairs], home, run, reads_config=False)
    own = set(pairs)
    writer = _Writer(home, [v for v in verdicts if v.source and Pair(v.source, v.binary) in own], workspace)
    inside = [folder for folder in settings.include_dirs if is_within(folder, home)]
    text = "\n".join(writer.lines(settings._replace(engine=engine, include_dirs=tuple(inside)))) + "\n"

    backup = back_up(path, files.read(path), home) if existing else None
    write_atomically(path, encode_text(text))
    outside = [folder for folder in settings.include_dirs if folder not in inside]
    return Adoption(path, verdicts, list(writer.held), outside, sorted(set(other_games.values())), backup)


def _other_game(pair: Pair, home: str, workspace: Workspace) -> str | None:
    """The folder of a game with its own marker or cobkit.toml, if the pair lies in one below `home`."""
    folder = os.path.dirname(pair.source or pair.binary or "")
    root, engine, _ = workspace.surroundings(folder)
    config = workspace.config_path(folder)
    own = os.path.dirname(config) if config else root if engine else home
    return own if own != home and len(os.path.abspath(own)) > len(os.path.abspath(home)) else None


def _likeliest_engine(pairs: list[Pair], workspace: Workspace) -> str:
    """Most scripts would run on the default engine, so a few that need another decide."""
    paths = [pair.binary for pair in pairs if pair.binary]
    sample = filter(None, [load_binary(path, workspace) for path in paths[:: len(paths) // _ENGINE_SAMPLE + 1]])
    votes = Counter(identify_engine(cob).name for cob in sample)
    default = default_engine(0).name
    others = [name for name, count in votes.most_common() if name != default and 5 * count >= votes.total()]
    return [*others, default][0]


class _Writer:
    def __init__(self, home: str, verdicts: list[Verdict], workspace: Workspace) -> None:
        self._home = home
        self._workspace = workspace
        self._owners: dict[str | None, Verdict] = {}
        for verdict in sorted(verdicts, key=_claim):
            self._owners.setdefault(verdict.binary or verdict.source, verdict)
        self._verdicts = verdicts
        self._built = [v for v in verdicts if self._owners[v.binary or v.source] is v]
        self.held: dict[Verdict, str] = {}
        for verdict in self._built:
            with suppress(CobkitError):
                is_unexplained = verdict.binary and verdict.status in (STALE, FAULTY)
                if is_unexplained and (data := workspace.files.read(verdict.binary or "")):
                    self.held[verdict] = checksum(data)

    def lines(self, chosen: Settings) -> Iterator[str]:
        common = self._common(chosen)
        yield "# How the scripts of this game are built. `cobkit init` worked it out from its sources and binaries."
        yield from ("", f"format = {FORMAT}")
        remarks = {
            "linear_scale": "the value of [1]",
            "angular_scale": "the value of <1>",
            "rounding": "of [x] and <x>",
        }
        for name, value in common.items():
            yield f"{name} = {self._toml(name, value)}" + (f"  # {remarks[name]}" if name in remarks else "")

        groups: dict[tuple[tuple[str, Any], ...], list[str]] = {}
        for verdict, exception in self._exceptions(common, chosen).items():
            if exception:
                groups.setdefault(tuple(exception.items()), []).append(self._name(verdict.source or ""))
        for index, (items, names) in enumerate(sorted(groups.items(), key=lambda group: -len(group[1]))):
            yield ""
            yield from ["# Sources that were built otherwise. A later exception outranks an earlier one."] * (
                index == 0
            )
            yield from ["# Another source builds the same binary."] * (items == (("skip", True),))
            yield "[[exceptions]]"
            yield from (f"{name} = {self._toml(name, value)}" for name, value in items)
            yield from _list_lines("files", [_quoted(name) for name in names])

        if self.held:
            yield ""
            yield "# Binaries that their sources do not explain, by checksum. One may hold the only copy of a fix, so"
            yield "# `cobkit build` leaves it alone until --force. `cobkit diff X.cob X.bos` shows what would change."
            yield "[held]"
        for verdict, known in self.held.items():
            reason = verdict.reason if verdict.status == STALE else verdict.errors[0].message.partition(" in ")[0]
            yield f'{_quoted(self._name(verdict.source or ""))} = "{known}"  # {printable(reason)}'

    def _common(self, chosen: Settings) -> Table:
        """The settings that leave the fewest exceptions."""
        default = _default_scaling(chosen)
        fitting = [verdict.scalings for verdict in self._built if verdict.scalings]
        fitting = fitting or [(_told(verdict, default),) for verdict in self._built]
        votes = Counter(scaling for scalings in fitting for scaling in scalings)
        scaling = max([default, *votes], key=lambda scaling: votes[scaling])
        versions = Counter(
            v.settings.cob_version for v in self._built if v.binary and v.settings.cob_version is not None
        )
        usual = ENGINES[chosen.engine or ""].default_for_version or DEFAULT_VERSION
        version = max(versions, key=versions.__getitem__, default=usual)
        table: Table = {"engine": chosen.engine, "dialect": chosen.dialect}
        table |= {"cob_version": version if chosen.cob_version is None else chosen.cob_version}
        table |= {"linear_scale": scaling.linear_scale, "angular_scale": scaling.angular_scale}
        table |= {"rounding": scaling.rounding, "include": chosen.include_dirs, "define": chosen.defines}
        return {name: value for name, value in table.items() if value not in (None, ())}

    def _exceptions(self, common: Table, chosen: Settings) -> dict[Verdict, Table]:
        """A unit that resembles one of another scale has its own stated, or it would need its binary to build."""
        found = {verdict: self._exception(verdict, common, chosen) for verdict in self._verdicts}
        odd = [v.source or "" for v in self._built if "linear_scale" in found[v]]
        usual = {
            v.source or "": found[v]
            for v in self._built
            if v.binary and "linear_scale" not in found[v] and len({s.linear_scale for s in v.scalings}) <= 1
        }
        for source in lookalikes(list(usual), odd, self._workspace):
            usual[source]["linear_scale"] = common["linear_scale"]
        return found

    def _exception(self, verdict: Verdict, common: Table, chosen: Settings) -> Table:
        if self._owners[verdict.binary or verdict.source] is not verdict:
            return {"skip": True}
        source, own = verdict.source or "", verdict.settings
        usual = Scaling(*[common[name] for name in Scaling._fields])
        nearest = min(verdict.scalings or [_told(verdict, usual)], key=lambda s: sum(a != b for a, b in zip(s, usual)))
        table: Table = {"cob_version": own.cob_version if verdict.binary else None, **nearest._asdict()}
        table = {name: value for name, value in table.items() if value not in (None, common[name])}
        if found := [f for f in own.include_dirs if f not in chosen.include_dirs and is_within(f, self._home)]:
            table["include"] = tuple(found)
        if verdict.binary and verdict.binary != self._workspace.binary_of(source):
            table["output"] = self._name(os.path.dirname(verdict.binary))
        return table

    def _name(self, path: str) -> str:
        return os.path.relpath(path or ".", self._home or ".").replace(os.sep, "/")

    def _toml(self, name: str, value: Any) -> str:
        if isinstance(value, tuple):
            return "[" + ", ".join(_quoted(self._name(item) if name == "include" else item) for item in value) + "]"
        if isinstance(value, float):
            text = format_scale(value)
            return _quoted(text) if "/" in text else text
        return _quoted(value) if isinstance(value, str) else json.dumps(value)


def _claim(verdict: Verdict) -> tuple[bool, bool, int]:
    """Of the sources of one binary, the least builds it."""
    steps = distance(verdict.source or "", verdict.binary or "")
    return verdict.status != MATCH, verdict.status == FAULTY, steps


def _default_scaling(chosen: Settings) -> Scaling:
    dialect = DIALECTS[chosen.dialect] if chosen.dialect else DEFAULT_DIALECT
    return Scaling(*[getattr(chosen, name) or getattr(dialect, name) for name in Scaling._fields])


def _told(verdict: Verdict, otherwise: Scaling) -> Scaling:
    return Scaling(*[getattr(verdict.settings, name) or value for name, value in otherwise._asdict().items()])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _list_lines(name: str, items: list[str]) -> Iterator[str]:
    if len(line := f"{name} = [{', '.join(items)}]") <= _LINE_WIDTH:
        yield line
        return
    yield f"{name} = ["
    line = " "
    for item in items:
        if len(line) + len(item) > _LINE_WIDTH and line.strip():
            yield line
            line = " "
        line += f" {item},"
    yield from (line, "]")
