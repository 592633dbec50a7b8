"""This module gathers a file's code and tables, for the assembler and the compiler alike."""

# native: source

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Callable

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, Problem, did_you_mean
from cobkit.base.light_typing import Any, final
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob, Script
from cobkit.cob.layout import SOUND_VERSION, USUAL_PARTS, Layout


@final
class Builder:
    """A Builder collects a file. Problems go to `report` with their position, or None for what is being read."""

    def __init__(self, report: Callable[[Problem, int | None], None]) -> None:
        self.report = report
        self.code: list[Any] = []
        """These are words. The compiler leaves its scaled constants here as text until the scales are known."""
        self.scripts: list[Script] = []
        self.pieces: list[str] = []
        self.sounds: list[str] = []
        self.static_count = 0
        self.unchecked: set[int] = set()
        """In these scripts, counted in the text, refusals are warnings. The code before the first is -1."""
        self._script_numbers: dict[str, int] = {}
        self._sound_numbers: dict[str, int] = {}
        self._labels: dict[tuple[int | None, str], int] = {}
        self._references: list[tuple[int, str, str, int, int | None]] = []
        self._field5 = 0
        self._layout = Layout()
        self._header_words: dict[int, int] = {}
        self._pointers: dict[int, int] = {}
        self._trailer = bytearray()
        self._order: tuple[int, ...] = ()
        self._entries: dict[int, int] = {}
        self._banners: dict[str, bytes] = {}

    def error(self, message: str, token: str = "", position: int | None = None) -> None:
        """Reports an error."""
        self.report(Problem(ERROR, "", message, token), position)

    def begin_script(self, name: str, engine: Engine) -> None:
        """Starts a script at the end of the code."""
        number = len(self.scripts)
        if name in self._script_numbers:
            from cobkit.ir.validate import duplicate_message

            self.report(Problem(WARNING, "duplicate-function", duplicate_message(name, engine), name), None)
        self._script_numbers.setdefault(name, number)
        self._script_numbers.setdefault(" " + name.lower(), number)
        if name in self._banners:
            self._add_data(self._banners.pop(name))
        self.scripts.append(Script(name, len(self.code)))

    def _add_data(self, data: bytes) -> None:
        data += bytes(-len(data) % 4)
        self.code += struct.unpack(f"<{len(data) // 4}i", data)

    def add_sound(self, name: str) -> None:
        """Adds an entry to the sound table."""
        self._sound_numbers.setdefault(name, len(self.sounds))
        self._sound_numbers.setdefault("\0" + name.lower(), len(self.sounds))
        self.sounds.append(name)

    def sound_number(self, name: str) -> int:
        """Returns the number of a sound, in any letter case. A sound gets one at its first use."""
        if "\0" + name.lower() not in self._sound_numbers:
            self.add_sound(name)
        return self._sound_numbers.get(name, self._sound_numbers["\0" + name.lower()])

    def label(self, name: str) -> None:
        """Puts a label at the end of the code."""
        key = (len(self.scripts), name.lower())
        if key in self._labels:
            self.error(f"the label '{name}' is already in this script", name)
        self._labels[key] = len(self.code)
        self._labels.setdefault((None, name.lower()), len(self.code))

    def refer(self, position: int, kind: str, name: str, otherwise: int | None = None) -> None:
        """Fills a word with a script or a label once all are known."""
        self._references.append((position, kind, name, len(self.scripts), otherwise))

    def apply(self, directive: str, arguments: tuple[Any, ...]) -> bool:
        """Obeys a directive about the container. Returns False if it is another kind."""
        layout = self._layout
        if directive == "sound_name":
            self.add_sound(arguments[0])
        elif directive == "data":
            self._add_data(arguments[0])
        elif directive == "banner":
            self._banners[arguments[0]] = self._banners.get(arguments[0], b"") + arguments[1]
        elif directive == "field5":
            self._field5 = arguments[0]
        elif directive in ("field10", "length_error"):
            self._layout = layout._replace(**{directive: arguments[0]})
        elif directive == "header_word":
            self._header_words[arguments[0]] = arguments[1]
        elif directive == "name_pointer":
            self._pointers[arguments[0]] = arguments[1]
        elif directive == "trailer":
            self._trailer += arguments[0]
        elif directive == "layout":
            if sorted(part for part in arguments if isinstance(part, str)) != sorted(USUAL_PARTS):
                self.error(f"a layout lists each of these once: {', '.join(USUAL_PARTS)}")
            else:
                self._layout = layout._replace(parts=arguments)
        elif directive == "script_order":
            self._order = arguments
        elif directive == "entry_point":
            self._entries[arguments[0]] = arguments[1]
        else:
            return False
        return True

    def link(self, lua_prefix: str = "") -> None:
        """Fills the words that refer to scripts and labels."""
        for name in self._banners:
            self.error(f"no script '{name}' follows its '.banner'; nothing runs a banner, so you can delete it")
        order = self.table_order()
        for position, kind, name, owner, otherwise in self._references:
            if kind == "label":
                value = self._labels.get((owner, name.lower()), self._labels.get((None, name.lower())))
            else:
                number = self._script_numbers.get(name, self._script_numbers.get(" " + name.lower()))
                value = otherwise if number is None else order[number]
            if value is not None:
                self.code[position] = value
            elif lua_prefix and name.startswith(lua_prefix):
                self.error(
                    f"unknown script '{name}'; a Lua function needs a stub: {name}() {{ return 0; }}", name, position
                )
            else:
                known = (label for _, label in self._labels) if kind == "label" else (s.name for s in self.scripts)
                self.error(f"unknown {kind} '{name}'{did_you_mean(name, known)}", name, position)

    def finish(self, version: int) -> Cob:
        """Returns the file. Call `link` first."""
        order = self.table_order()
        scripts = list(self.scripts)
        for number, script in zip(order, self.scripts):
            scripts[number] = script
        for number, entry in self._entries.items():
            if number < len(scripts):
                scripts[number] = Script(scripts[number].name, entry)
        code = struct.Struct(f"<{len(self.code)}i").pack(*self.code)
        sounds = tuple(self.sounds) if version == SOUND_VERSION else ()
        parts = self._layout.parts
        layout = self._layout._replace(
            parts=(*parts, bytes(self._trailer)) if self._trailer else parts,
            header=tuple(self._header_words.items()),
            pointers=tuple(self._pointers.items()),
        )
        cob = Cob(version, tuple(scripts), tuple(self.pieces), sounds, self.static_count, code, self._field5, layout)
        self._check_size(cob)
        return cob

    def check(self, cob: Cob, engine: Engine, is_deliberate: Callable[[int], bool] = lambda _: False) -> None:
        """Reports what the engine would fault on."""
        from cobkit.ir.lift import lift
        from cobkit.ir.validate import validate

        entries = [script.entry for script in self.scripts]
        for fault in validate(lift(cob, engine)):
            script = bisect_right(entries, fault.position) - 1
            is_refused = fault.is_refused and script not in self.unchecked and not is_deliberate(fault.position)
            self.report(Problem(ERROR if is_refused else WARNING, fault.rule, fault.message), fault.position)

    def release(self) -> None:
        """Lets go of `report`. If that belongs to the builder's owner, both would stay until a collection."""
        self.report = _unheard

    def table_order(self) -> list[int]:
        """Returns the number that each script of the text has in the file."""
        if sorted(self._order) != list(range(len(self._order))) or len(self._order) > len(self.scripts):
            self.error("'.script_order' does not fit the scripts: it gives each its number in the table, from 0")
            self._order = ()
        return [*self._order, *range(len(self._order), len(self.scripts))]

    def _check_size(self, cob: Cob) -> None:
        names = [*self.pieces, *self.sounds, *[script.name for script in self.scripts]]
        spelled = longest = 0
        for name in names:
            spelled += len(name)
            longest = max(longest, len(name))
        is_small = cob.layout.parts == USUAL_PARTS and len(cob.code) + spelled + 9 * len(names) < limits.COB_BYTES // 2
        for what, count, limit in (
            ("words of code", len(self.code), limits.CODE_WORDS),
            ("scripts", len(self.scripts), limits.TABLE_ENTRIES),
            ("pieces", len(self.pieces), limits.TABLE_ENTRIES),
            ("sounds", len(self.sounds), limits.TABLE_ENTRIES),
            ("static variables", self.static_count, limits.STATICS),
            ("bytes in one name", longest, limits.NAME_BYTES),
            ("bytes of names", spelled, limits.COB_BYTES),
            ("bytes in the binary", 0 if is_small else len(cob.to_bytes()), limits.COB_BYTES),
        ):
            if count > limit:
                self.error(f"there are {count} {what}; the limit is {limit}")


def _unheard(problem: Problem, position: int | None) -> None:
    raise AssertionError(problem)


def sound_table_problem(version: int) -> Problem:
    """Returns the error for a sound in a file whose version has no sound table."""
    message = f"sounds and mission commands need a sound table, which version {version} lacks"
    return Problem(ERROR, "", f"{message}; for Kingdoms or Spring, write '.version {SOUND_VERSION}'")
