"""This module reads cobkit.toml, which says how the scripts of a game are built and checked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from cobkit import __version__
from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, raise_errors, refusal
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.settings import Settings, parse_scale
from cobkit.base.text import decode_text, encode_text, plain_spaces, unify_line_ends
from cobkit.fs.cache import load_entry, save_entry
from cobkit.fs.files import Files
from cobkit.fs.paths import is_within, path_parts, stem_of, with_suffix
from cobkit.generated.config_check import Keys, mistakes

FORMAT = 1
CONFIG_BYTES = 1 << 20
UNKNOWN_SCALE = "unknown"
"""An exception has this in place of a scale where `init` could not tell it."""

_MOST_MISTAKES = 20
# TOML reads the start of a name in "scripts\tank.bos" as an escape. No real name has these characters.
_ESCAPED_SLASHES = str.maketrans({"\t": "/t", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r"})

Table = dict[str, Any]


class HeldBinary(NamedTuple):
    """This is a line of the `[held]` table."""

    checksum: str
    fingerprint: str
    """This is the checksum of the source when it was held. Files of cobkit 0.1 have none."""


class UnusedEntry(NamedTuple):
    """An exception names this file or pattern, and nothing in the game matches it."""

    name: str
    exception: Table
    span: Span

    def scale(self, key: str) -> float | None:
        """Returns the scale that the exception states under a key."""
        return scale_in(self.exception, key)


def read_config(path: str, files: Files) -> Config:
    """Reads a cobkit.toml. It raises CobkitError, with the line, if the file is wrong."""
    if not is_within(path, os.path.dirname(path)):
        raise refusal(path, "it is a link to a file outside the game")
    if not files.is_file(path):
        raise refusal(path, "it is not a file")
    return parse_config(decode_text(files.read(path, CONFIG_BYTES), path), path, files)


def parse_config(text: str, path: str, files: Files) -> Config:
    """Reads the text of the cobkit.toml that is, or will be, at a path."""
    document = _ConfigText(path, unify_line_ends(text).partition("\x1a")[0])
    # Importing and running the TOML parser would take a seventh of a check of one unit.
    name = ascii(["config", __version__, os.path.abspath(path)])
    kept_text, kept_table = (files.may_cache and load_entry(name)) or (None, {})
    if kept_text == text:
        document.table = kept_table
    table = document.table
    version = table.get("format")
    if isinstance(version, int) and version > FORMAT:
        message = f"is {version}, and this cobkit reads up to {FORMAT}; upgrade cobkit"
        raise CobkitError(document.mistake(("format",), message))
    raise_errors([document.mistake(*found) for _, found in zip(range(_MOST_MISTAKES), mistakes(table))])
    if files.may_cache and kept_text != text:
        save_entry(name, (text, table))
    exceptions = [
        _with_folders(exception, ("exceptions", number), document, files)
        for number, exception in enumerate(table.get("exceptions", ()))
    ]
    return Config(document, _with_folders(table, (), document, files), exceptions, files)


class Config:
    """This is a checked cobkit.toml. Its `include` and `output` folders are paths that can be opened."""

    def __init__(self, document: _ConfigText, common: Table, exceptions: list[Table], files: Files) -> None:
        self.path = document.path
        self.folder = os.path.dirname(self.path)
        self.common = common
        """These are the keys at the top of the file."""
        self.exceptions = exceptions
        self.rules: dict[str, str] = common.get("rules", {})
        self.compilers: tuple[str, ...] | None = tuple(common["built_with"]) if "built_with" in common else None
        """These dialects, besides the default one, built the game. It is None if the file does not say."""
        self.base = tuple([os.path.join(self.folder, _slashed(name)) for name in common.get("base", ())])
        self.pack_exclude = tuple(map(_slashed, common.get("pack", {}).get("exclude", ())))
        self._document = document
        self._files = files
        self._prefix = len(os.path.join(os.path.abspath(self.folder), ""))
        self._held = {
            _key(name): HeldBinary(checksums[:8], checksums[9:]) for name, checksums in common.get("held", {}).items()
        }
        self._named: dict[str, list[int]] = {}
        self._patterns: list[tuple[str, int]] = []
        for number, exception in enumerate(exceptions):
            for name in map(_key, exception["files"]):
                if "*" in name:
                    self._patterns.append((_pattern(name), number))
                else:
                    self._named.setdefault(name, []).append(number)

    def entry(self, path: str) -> Table:
        """Returns all that the file says about a source, or about the unit's other forms."""
        entry = self.common
        for exception in self._exceptions_of(path):
            lists = {
                "include": [*exception.get("include", ()), *entry.get("include", ())],
                "define": _overlaid(entry.get("define", ()), exception.get("define", ())),
            }
            entry = entry | exception | lists
        return entry

    def settings_for(self, path: str, chosen: Settings) -> Settings:
        """Returns the chosen settings, with the file's wherever none was chosen."""
        entry = self.entry(path)
        stated = {name: entry[name] for name in Settings._fields if name in entry and getattr(chosen, name) is None}
        stated |= {name: scale_in(entry, name) for name in stated if name.endswith("_scale")}
        if "built_with" in stated:
            stated["built_with"] = self.compilers
        if chosen.dialect:
            stated.pop("rounding", None)
        return chosen._replace(
            **stated,
            include_dirs=tuple(dict.fromkeys([*chosen.include_dirs, *entry.get("include", ())])),
            defines=_overlaid(entry.get("define", ()), chosen.defines),
        )

    def scale(self, key: str, source: str | None = None) -> float | None:
        """Returns the scale that the file states for a source, or without one the scale at its top."""
        return scale_in(self.entry(source) if source else self.common, key)

    def scales(self, key: str) -> list[float]:
        """Returns every scale that the file states under a key."""
        return [scale for table in (self.common, *self.exceptions) if (scale := scale_in(table, key))]

    def has_exception(self, source: str, key: str) -> bool:
        """Tells whether an exception, and not just the top of the file, gives a source this key."""
        return any(key in exception for exception in self._exceptions_of(source))

    def is_named(self, source: str) -> bool:
        """Tells whether an exception names this very source, and not only its folder or a pattern."""
        return self._name(source) in self._named

    def hold(self, path: str, checksum: str) -> HeldBinary | None:
        """Returns the line that holds a unit's binary. The line follows a pair that was renamed or moved."""
        own = self._held.get(self._name(path))
        if own and own.checksum == checksum:
            return own
        for name, held in self._held.items():
            if held.checksum == checksum and (stem_of(name) == _key(stem_of(path)) or not self._exists(name)):
                return held
        return None

    @cached_property
    def unused_entries(self) -> list[UnusedEntry]:
        """These are the names in the exceptions' `files` that match no source and no folder."""
        return [
            UnusedEntry(name, exception, self._document.span_at(("exceptions", number, "files", index)))
            for number, exception in enumerate(self.exceptions)
            for index, name in enumerate(exception["files"])
            if not self._exists(_key(name))
        ]

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        """These name each part of the file that has no effect, because what it names is not there."""
        advice = "correct it if the file was renamed, or else delete it"
        found = [(entry.span, f"'{_slashed(entry.name)}' matches no source; {advice}") for entry in self.unused_entries]
        for name in self.common.get("held", ()):
            if not self._exists(_key(name)):
                found.append((self._document.span_at(("held", name)), f"there is no '{_slashed(name)}'; {advice}"))
        found += self._missing_folders()
        return [Diagnostic(WARNING, "unused-setting", message, span) for span, message in found]

    def _missing_folders(self) -> Iterator[tuple[Span, str]]:
        tables: dict[Keys, Table] = {("exceptions", number): table for number, table in enumerate(self.exceptions)}
        for keys, table in ({(): self.common} | tables).items():
            for index, folder in enumerate(table.get("include", ())):
                if not self._files.is_folder(folder or "."):
                    yield self._document.span_at((*keys, "include", index)), f"there is no folder '{folder}'"

    def _exists(self, key: str) -> bool:
        if "*" in key:
            return any(fnmatchcase(name, _pattern(key)) for name in self._sources)
        path = self._files.find(self.folder, key)
        if path is not None:
            return key.endswith(".bos") or self._files.is_folder(path or ".")
        # The disk may spell a name in another encoding.
        return not key.isascii() and any(f"{name}/".startswith(f"{key}/") for name in self._sources)

    @cached_property
    def _sources(self) -> list[str]:
        return [self._name(path) for path in self._files.walk(self.folder, ".bos")]

    def _exceptions_of(self, path: str) -> list[Table]:
        name = self._name(path)
        parts = name.split("/")
        numbers = [n for depth in range(len(parts) + 1) for n in self._named.get("/".join(parts[:depth]), ())]
        numbers += [number for pattern, number in self._patterns if fnmatchcase(name, pattern)]
        return [self.exceptions[number] for number in sorted(set(numbers))]

    def _name(self, path: str) -> str:
        return _key(with_suffix(os.path.abspath(path)[self._prefix :], ".bos"))


def scale_in(table: Table, key: str) -> float | None:
    """Returns the scale that a table states under a key, if it states one."""
    value = table.get(key, UNKNOWN_SCALE)
    return None if value == UNKNOWN_SCALE else parse_scale(str(value))


class _ConfigText:
    """This is the text of the file. The TOML parser keeps no positions, so this finds the line of a key."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._text = text

    @cached_property
    def table(self) -> Table:
        import tomllib

        text = self._text
        # The parser takes quadratic time over a long dotted key.
        if deep := re.search(r"""(\.[ \t]*([\w-]+|"[^"\n]{0,99}"|'[^'\n]{0,99}')[ \t]*){32}""", text):
            span = self._span_of_line(text.count("\n", 0, deep.start()))
            raise CobkitError(Diagnostic(ERROR, "", "this key has too many parts", span))
        try:
            return tomllib.loads(plain_spaces(text, r'"[^"\n]*"'))
        except (ValueError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            line = int(found[1]) - 1 if (found := re.match(r"line (\d+)", place)) else text.rstrip().count("\n")
            span = self._span_of_line(line)
            hint = "; write paths with /" if "\\" in span.text else ""
            raise CobkitError(Diagnostic(ERROR, "", f"this is not TOML: {cause}{hint}", span)) from None

    def mistake(self, keys: Keys, message: str) -> Diagnostic:
        names = [key for key in keys if isinstance(key, str)]
        if not keys:
            subject = "the file"
        elif isinstance(keys[-1], int):
            subject = f"an item of '{names[-1]}'"
        else:
            subject = f"'{names[-1]}'"
        return Diagnostic(ERROR, "", f"{subject} {message}", self.span_at(keys))

    def span_at(self, keys: Keys) -> Span:
        at = 0
        value: Any = self.table
        for outer, key in zip(("", *keys), keys):
            value = value[key]
            skipped = 0
            if isinstance(key, str):
                name = re.escape(key).replace("\\\\", "\\\\{1,2}")
                pattern = rf"""(?m)^(?:[^#\n]*[{{,])?[ \t[]*["']?{name}["']?[ \t]*[=\].]"""
            elif isinstance(value, dict):
                pattern, skipped = rf"(?m)^[ \t]*\[\[[ \t]*{outer}", key
            elif isinstance(value, str):
                pattern = rf"""["']{re.escape(value)}["']"""
            else:
                continue
            starts = [match.start() for match in re.compile(pattern).finditer(self._text, at)]
            if skipped < len(starts):
                at = starts[skipped]
        return self._span_of_line(self._text.count("\n", 0, at))

    def _span_of_line(self, line: int) -> Span:
        text = self._text.split("\n")[line]
        return Span(self.path, line + 1, len(text) - len(text.lstrip()) + 1, len(text.strip()), text)


def _with_folders(table: Table, keys: Keys, document: _ConfigText, files: Files) -> Table:
    """Returns a table with paths for its folders. The schema keeps their text in the game, but a link may lead out."""
    home = os.path.dirname(document.path)

    def resolve(name: str, *inner: str | int) -> str:
        name = _slashed(name)
        path = files.find(home, name)
        if path is None:
            on_disk = os.fsdecode(encode_text(name))
            path = files.find(home, on_disk) or os.path.join(home, *path_parts(on_disk))
        if not is_within(path, home):
            raise CobkitError(document.mistake((*keys, *inner), f"names '{name}', which leads out of the game"))
        return path

    resolved = dict(table)
    if "include" in table:
        resolved["include"] = [resolve(name, "include", index) for index, name in enumerate(table["include"])]
    if "output" in table:
        resolved["output"] = resolve(table["output"], "output")
    return resolved


def _slashed(name: str) -> str:
    return name.translate(_ESCAPED_SLASHES).replace("\\", "/")


def _key(name: str) -> str:
    """Returns one spelling for a name, whatever its slashes, its letter case and the locale that read it."""
    if not name.isascii():
        from unicodedata import normalize

        name = normalize("NFC", encode_text(name).decode("utf-8", "surrogateescape"))
    return "/".join(path_parts(_slashed(name).lower()))


def _pattern(key: str) -> str:
    """Returns a pattern in which only `*` is special."""
    return re.sub(r"[?[]", r"[\g<0>]", key)


def _overlaid(defines: Any, later: Any) -> tuple[str, ...]:
    return tuple({define.partition("=")[0]: define for define in (*defines, *later)}.values())
