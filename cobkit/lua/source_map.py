"""This module leads from a position in a Lua script to its line. Each file that runs gets a range of positions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Span, refusal
from cobkit.base.rules import CHECK_NOT_RUN, COMPILE_ERROR
from cobkit.base.source_map import Declaration, Place, SourceMap
from cobkit.base.text import decode_text, encode_text, unify_line_ends
from cobkit.cob.container import Script, numbered_name
from cobkit.game.defs.sandbox import LuaCrash, LuaError
from cobkit.lua import limits
from cobkit.lua.bytecode import lines_in_functions
from cobkit.lua.converted import is_runtime
from cobkit.lua.process import open_sandbox

_FUNCTION = re.compile(r"\s*(?:local\s+)?(?:function\s+([\w.:]+)|([\w.]+)\s*=\s*function\b)", re.ASCII)
_SYNTAX_ERROR = re.compile(r"0:(\d+): (.*)", re.DOTALL)


class _File(NamedTuple):
    path: str
    code: bytes
    lines: list[str]
    functions: list[Script]


class LuaSourceMap(SourceMap):
    """The map grows as runs include files and meet variables. A position keeps its meaning in all runs of a script."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._files: list[_File] = []
        self._bases: dict[str, int] = {}
        self._starts: dict[str, list[int]] = {}
        self._statics: dict[str, int] = {}
        self.local_names: dict[int, list[str]] = {}
        """By function, these are the locals that it had when it was last observed."""

    def add_file(self, path: str, code: bytes) -> int:
        """Returns the first position of a file, to which its lines are added."""
        if path not in self._bases:
            lines = _lines_of(code, path)
            if len(lines) >= limits.FILE_LINES or len(self._files) >= limits.FILES:
                raise refusal(path, f"a script may have {limits.FILES} files of {limits.FILE_LINES - 1} lines at most")
            base = self._bases[path] = len(self._files) * limits.FILE_LINES
            found = [(_FUNCTION.match(line), at) for at, line in enumerate(lines, base + 1) if "function" in line]
            functions = [Script((match[1] or match[2]).removeprefix("script."), at) for match, at in found if match]
            self._files.append(_File(path, code, lines, functions))
            self.__dict__.pop("_positions_by_line", None)
        return self._bases[path]

    def functions(self) -> list[Script]:
        """Returns the functions that begin a line and have a name."""
        return [function for file in self._files for function in file.functions]

    def code_between(self, first: int, last: int) -> str:
        """Returns the lines from one position to another in the same file, without their comments."""
        number, line = divmod(first, limits.FILE_LINES)
        lines = self._files[number].lines[line - 1 : line + last - first] if 0 <= number < len(self._files) else []
        return "\n".join(text.partition("--")[0] for text in lines)

    def static_number(self, name: str) -> int:
        """Returns the number of a variable of the whole script, which gets one if it has none."""
        return self._statics.setdefault(name, len(self._statics))

    def statement_starts(self) -> Sequence[int]:
        for file in self._files:
            if file.path not in self._starts:
                self._starts[file.path] = []
                with suppress(CobkitError):
                    # The include of converted scripts is not the user's to test.
                    lines = () if is_runtime(file.path) else lines_in_functions(compiled(file.code, file.path))
                    self._starts[file.path] = [self._bases[file.path] + line for line in sorted(lines)]
        return [position for file in self._files for position in self._starts[file.path]]

    def positions_in_use(self, executed: set[int]) -> list[int]:
        """Returns the lines with code, without those of included files in which nothing has run."""
        used = {0, *[position // limits.FILE_LINES for position in executed]}
        return [position for position in self.statement_starts() if position // limits.FILE_LINES in used]

    def locate(self, position: int, token: str = "") -> Place:
        number, line = divmod(position, limits.FILE_LINES)
        if not 0 <= number < len(self._files):
            return Place(Span(self.path))
        return Place(_span_of(self._files[number].path, self._files[number].lines, line))

    def declaration(self, kind: str, number: int, script: int = 0) -> Declaration:
        names = list(self._statics) if kind == "static" else self.local_names.get(script, [])
        return Declaration(names[number] if number < len(names) else numbered_name(kind, number), Span(self.path))

    def texts(self) -> dict[str, str]:
        return {file.path: "\n".join(file.lines) for file in self._files}


def compiled(code: bytes, path: str) -> bytes:
    """Returns the bytecode of a file, none of which runs. It raises CobkitError at the line of a syntax error."""
    try:
        is_lua, result = open_sandbox().run(("compile", code), lambda *_: None, limits.UNIT_SECONDS)
    except LuaError as error:
        raise refusal(path, str(error), CHECK_NOT_RUN) from None
    except LuaCrash:
        raise refusal(path, "Lua crashes on this file, or takes too long to read it", COMPILE_ERROR) from None
    if is_lua:
        return encode_text(result)
    match = _SYNTAX_ERROR.fullmatch(result)
    span = _span_of(path, _lines_of(code, path), int(match[1]) if match else 0)
    raise CobkitError(Diagnostic(ERROR, COMPILE_ERROR, match[2] if match else result, span))


def _lines_of(code: bytes, path: str) -> list[str]:
    return unify_line_ends(decode_text(code, path)).split("\n")


def _span_of(path: str, lines: list[str], line: int) -> Span:
    if not 0 < line <= len(lines):
        return Span(path)
    text = lines[line - 1]
    return Span(path, line, len(text) - len(text.lstrip()) + 1, len(text.strip()), text)
