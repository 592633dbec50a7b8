"""cobkit.toml: how the scripts of a game are built."""

from __future__ import annotations

import os
import re
import tomllib
from fnmatch import fnmatchcase

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Span, raise_errors, refusal
from cobkit.base.light_typing import Any
from cobkit.base.settings import Settings, parse_scale
from cobkit.base.text import decode_text, plain_spaces, unify_line_ends
from cobkit.fs.files import Files
from cobkit.fs.paths import is_within, path_parts, with_suffix
from cobkit.generated.config_check import Keys, mistakes

FORMAT = 1
CONFIG_BYTES = 1 << 20

Table = dict[str, Any]


class Config:
    """Raises CobkitError, with the line, if the file is wrong."""

    def __init__(self, path: str, files: Files) -> None:
        self.path = path
        self.folder = os.path.dirname(path)
        self._files = files
        if not is_within(path, self.folder):
            raise refusal(path, "it is a link to a file outside the game")
        if not files.is_file(path):
            raise refusal(path, "it is not a file")
        self._text = unify_line_ends(decode_text(files.read(path, CONFIG_BYTES), path)).partition("\x1a")[0]
        self.common = self._parse()
        self._check()
        self._prefix = len(os.path.join(os.path.abspath(self.folder), ""))
        self._exceptions: list[Table] = self.common.get("exceptions", [])
        self._held = {_key(name): checksum for name, checksum in self.common.get("held", {}).items()}
        self._named: dict[str, list[int]] = {}
        self._patterns: list[tuple[str, int]] = []
        self._resolve_folders(self.common, ())
        for number, exception in enumerate(self._exceptions):
            self._resolve_folders(exception, ("exceptions", number))
            for name in map(_key, exception["files"]):
                if "*" in name:
                    self._patterns.append((re.sub(r"[?[]", r"[\g<0>]", name), number))
                else:
                    self._named.setdefault(name, []).append(number)

    def entry(self, path: str) -> Table:
        """All that the file says of a source, or of the unit's other forms."""
        entry = self.common
        for exception in self._exceptions_of(path):
            lists = {
                "include": [*exception.get("include", ()), *entry.get("include", ())],
                "define": _overlaid(entry.get("define", ()), exception.get("define", ())),
            }
            entry = entry | exception | lists
        return entry

    def settings_for(self, path: str, chosen: Settings) -> Settings:
        """What was chosen outranks the file."""
        entry = self.entry(path)
        stated = {name: entry[name] for name in Settings._fields if name in entry and getattr(chosen, name) is None}
        stated |= {name: parse_scale(str(value)) for name, value in stated.items() if name.endswith("_scale")}
        if chosen.dialect:
            stated.pop("rounding", None)
        return chosen._replace(
            **stated,
            include_dirs=tuple(dict.fromkeys([*chosen.include_dirs, *entry.get("include", ())])),
            defines=_overlaid(entry.get("define", ()), chosen.defines),
        )

    def has_only_usual_scale(self, source: str) -> bool:
        """Other sources have a linear scale of their own, and this one has not."""
        are_mixed = any("linear_scale" in exception for exception in self._exceptions)
        return are_mixed and not any("linear_scale" in exception for exception in self._exceptions_of(source))

    def held(self, source: str) -> str:
        """The checksum of a binary that the source did not explain, or nothing."""
        checksum: str = self._held.get(self._name(source), "")
        return checksum

    def _exceptions_of(self, path: str) -> list[Table]:
        name = self._name(path)
        parts = name.split("/")
        numbers = [n for depth in range(len(parts) + 1) for n in self._named.get("/".join(parts[:depth]), ())]
        numbers += [number for pattern, number in self._patterns if fnmatchcase(name, pattern)]
        return [self._exceptions[number] for number in sorted(set(numbers))]

    def _name(self, path: str) -> str:
        return _key(with_suffix(os.path.abspath(path)[self._prefix :], ".bos"))

    def _parse(self) -> Table:
        # The parser takes quadratic time over a long dotted key.
        if deep := re.search(r"""(\.[ \t]*([\w-]+|"[^"\n]{0,99}"|'[^'\n]{0,99}')[ \t]*){32}""", self._text):
            raise CobkitError(self._mistake(self._text.count("\n", 0, deep.start()), "this key has too many parts"))
        try:
            return tomllib.loads(plain_spaces(self._text, r'"[^"\n]*"'))
        except (ValueError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            line = int(found[1]) - 1 if (found := re.match(r"line (\d+)", place)) else self._text.rstrip().count("\n")
            hint = "; write paths with /" if "\\" in self._text.split("\n")[line] else ""
            raise CobkitError(self._mistake(line, f"this is not TOML: {cause}{hint}")) from None

    def _check(self) -> None:
        version = self.common.get("format")
        if isinstance(version, int) and version > FORMAT:
            message = f"is {version}, and this cobkit reads up to {FORMAT}; upgrade cobkit"
            raise CobkitError(self._mistake_at(("format",), message))
        found = zip(range(20), mistakes(self.common))
        raise_errors([self._mistake_at(keys, message) for _, (keys, message) in found])

    def _resolve_folders(self, table: Table, keys: Keys) -> None:
        """The schema keeps their text inside the game; a link could still lead out."""

        def resolve(name: str, *inner: str | int) -> str:
            path = self._files.find(self.folder, name)
            path = os.path.join(self.folder, *path_parts(name)) if path is None else path
            if not is_within(path, self.folder):
                raise CobkitError(self._mistake_at((*keys, *inner), f"names '{name}', which leads out of the game"))
            return path

        if "include" in table:
            table["include"] = [resolve(name, "include", index) for index, name in enumerate(table["include"])]
        if "output" in table:
            table["output"] = resolve(table["output"], "output")

    def _mistake_at(self, keys: Keys, message: str) -> Diagnostic:
        """The parser keeps no positions, so each key in turn is sought in the text."""
        at = 0
        value: Any = self.common
        for outer, key in zip(("", *keys), keys):
            value = value[key]
            if isinstance(key, str):
                name = re.escape(key).replace("\\\\", "\\\\{1,2}")
                pattern, skipped = rf"""(?m)^(?:[^#\n]*[{{,])?[ \t[]*["']?{name}["']?[ \t]*[=\].]""", 0
            elif isinstance(value, dict):
                pattern, skipped = rf"(?m)^[ \t]*\[\[[ \t]*{outer}", key
            else:
                pattern, skipped = rf"""["']{re.escape(value)}["']""" if isinstance(value, str) else "(?!)", 0
            starts = [match.start() for match in re.compile(pattern).finditer(self._text, at)]
            at = starts[skipped] if skipped < len(starts) else at
        names = [key for key in keys if isinstance(key, str)]
        subject = f"{'an item of ' * isinstance(keys[-1], int)}'{names[-1]}'" if keys else "the file"
        return self._mistake(self._text.count("\n", 0, at), f"{subject} {message}")

    def _mistake(self, line: int, message: str) -> Diagnostic:
        text = self._text.split("\n")[line]
        span = Span(self.path, line + 1, len(text) - len(text.lstrip()) + 1, len(text.strip()), text)
        return Diagnostic(ERROR, "", message, span)


def _key(name: str) -> str:
    return "/".join(path_parts(name.lower()))


def _overlaid(defines: Any, later: Any) -> tuple[str, ...]:
    return tuple({define.partition("=")[0]: define for define in (*defines, *later)}.values())
