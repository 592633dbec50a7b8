"""This module obeys the `#` directives of a unit, and gives its lines of tokens."""

# native: source

from __future__ import annotations

import os
import re
from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Problem, Quota, did_you_mean
from cobkit.base.light_typing import Any, NoReturn, final
from cobkit.base.memo import memoize
from cobkit.base.settings import DEFAULT_DIALECT, Settings
from cobkit.bos.clauses import FOREIGN_ELSE_IFS
from cobkit.bos.lexer import TOKEN, VERBATIM, Line, Tokens, has_odd_characters, line_with
from cobkit.bos.macro_table import MacroRun, MacroTable
from cobkit.bos.macros import MACRO_HEAD, Expander, MacroError, parse_definition
from cobkit.bos.preprocessed import Inclusion, PreprocessedText
from cobkit.bos.records import Macro
from cobkit.bos.sources import CONFLICT, LineCursor, Source, read_header
from cobkit.cob.container import DEFAULT_VERSION, SOUND_VERSION
from cobkit.cob.directives import parse_directive
from cobkit.fs.paths import dirname
from cobkit.generated.profiles import DIALECTS
from cobkit.workspace import OWN_HEADERS, IncludeError, Workspace

ASM = "__asm"
VERSION_MACROS = {"TA": DEFAULT_VERSION, "TAK": SOUND_VERSION}
NOWHERE = -1
"""This is the place of what the command line defines."""

_DIRECTIVE = re.compile(r'(?:[^"#]|"[^"]*"|"(?![^"]*"))*?#\s*(\w*)(.*)', re.ASCII | re.DOTALL)
_FILE_NAME = re.compile(r'\s*(?:"([^"]*)"|<([^>]*)>)')
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_OTHER_DIRECTIVES = ("define", "undef", "include", "error", "warning", "pragma", "line")


@final
class _Branch:
    """This is an #if that has not yet met its #endif. It is live if the lines around it are in use."""

    def __init__(self, place: int, is_live: bool) -> None:
        self.place = place
        self.is_live = is_live
        self.is_open = False
        self.is_decided = not is_live
        self.has_else = False


class _Abandoned(Exception):
    pass


@memoize
def _split_directive(line: str) -> tuple[str, str, Macro | None]:
    match = _DIRECTIVE.match(line)
    name, text = (match[1].lower(), match[2]) if match else ("", "")
    return name, text, parse_definition(text) if name == "define" else None


def preprocess(main: Source, settings: Settings, version: int, workspace: Workspace) -> PreprocessedText:
    """Obeys the directives of a unit. `version` is that of the binary, unless the source gives another one."""
    return _Preprocessor(main, settings, version, workspace).run()


@final
class _Preprocessor:
    def __init__(self, main: Source, settings: Settings, version: int, workspace: Workspace) -> None:
        self._main = main
        self._settings = settings
        self._workspace = workspace
        self._version = version
        self._places: list[int] = []
        self._lines: list[Line] = []
        self._inclusions: list[Inclusion] = []
        self._table = MacroTable(("#", ASM, VERBATIM))
        self._macros = self._table.macros
        self._expander = Expander(self._macros.get)
        self._stated: dict[str, tuple[Any, ...]] = {}
        self._problems: list[tuple[int, int, Problem]] = []
        self._odd_text: list[tuple[int, int, Problem]] = []
        self._is_complete = True
        self._quota = Quota()
        self._dialect = DIALECTS[settings.dialect] if settings.dialect else DEFAULT_DIALECT
        stock = settings.include_dirs if self._dialect.own_headers_first else ()
        self._stock_folders = {dirname(os.path.join(folder, "")) for folder in stock}
        self._folder = dirname(main.path)
        self._overridable: set[str] = set()
        self._once: set[str] = set()
        self._next_place = self._tokens = self._header_bytes = self._errors = 0

    def run(self) -> PreprocessedText:
        try:
            for define in self._settings.defines:
                self._predefine(define)
            self._read(self._main, NOWHERE, 0)
        except _Abandoned:
            self._is_complete = False
        named = self._stated["dialect"][0] if "dialect" in self._stated else self._main.announced_dialect()
        dialect = DIALECTS[named] if named else self._dialect
        for place, column, problem in self._odd_text:
            severity = WARNING if "skips_odd_text" in dialect.faults else problem.severity
            if message := self._quota.admit(severity, problem.rule, problem.message):
                self._problems.append((place, column, problem._replace(severity=severity, message=message)))
        return PreprocessedText(
            self._main.path,
            self._lines,
            self._places,
            self._inclusions,
            self._table,
            self._stated,
            dialect,
            self._version,
            self._problems,
            self._is_complete,
            self._quota,
        )

    def _predefine(self, define: str) -> None:
        name, equals, text = define.partition("=")
        try:
            # An empty GLTF is the usual axis swap; other macros are 1, as in C.
            macro = parse_definition(f"{name} {text if equals else '' if name == 'GLTF' else 1}")
            self._define(MacroRun().add(macro), NOWHERE)
        except MacroError as error:
            self._report(NOWHERE, ERROR, f"-D {define}: {error}")

    def _read(self, source: Source, included_at: int, depth: int) -> None:
        first = self._next_place
        self._next_place += len(source.lexed)
        self._tokens += source.size
        if depth:
            self._check_size(source, included_at)
        self._inclusions.append(Inclusion(first, source, included_at))
        if source.conflict_line:
            self._abandon(first + source.conflict_line - 1, CONFLICT)
        if source.unclosed_comment:
            message = "this comment never ends, so it hides the rest of the file"
            self._report(first + source.unclosed_comment - 1, WARNING, message, "/*", "unclosed-comment")
        places, lines, table = self._places, self._lines, self._table
        # The author's macros win over those of cobkit's own headers, whichever comes first.
        is_default = source.path.startswith(OWN_HEADERS)
        branches: list[_Branch] = []
        is_open = True
        switches: list[int] = []
        cursor = LineCursor(source, first)
        for number, line in enumerate(source.lexed):
            if not line.size or number <= cursor.line:
                continue
            place = first + number
            swapped = table.swapped(line) if line.initials & table.initials else line
            if swapped is not None:
                if is_open:
                    places.append(place)
                    lines.append(swapped)
                continue
            cursor.line, tokens = number, line.tokens
            run = _run_at(source, number) if tokens[0] == "#" else None
            if run is not None:
                if is_open:
                    self._define(run, place, is_default)
                cursor.line += run.last_line
                continue
            try:
                hash_at = tokens.index("#") if "#" in tokens else len(tokens)
                text = cursor.text()
                if is_open and hash_at:
                    switches += self._code(place, tokens[:hash_at], cursor)
                if hash_at < len(tokens):
                    self._directive(place, cursor.continued(text), is_open, branches, source, depth)
            except MacroError as error:
                self._report(place, ERROR, str(error), error.token)
                if error.is_fatal:
                    raise _Abandoned from None
            if is_open != (not branches or branches[-1].is_open):
                switches.append(place + 1 if is_open else place)
                is_open = not is_open
            elif not is_open and branches[-1].is_live and tokens[:2] == ("#", "elif"):
                switches += [place, place + 1]
        if source.has_odd_characters:
            self._find_strays(source, first, switches)
        for branch in branches:
            self._report(branch.place, WARNING, "this conditional has no #endif", rule="unbalanced-if")

    def _find_strays(self, source: Source, first: int, switches: list[int]) -> None:
        """The lines stop being BOS in use at the first of the `switches`, start again at the second, and so on."""
        from cobkit.bos.odd_text import stray_characters

        for number, line in enumerate(source.lines):
            is_code = bisect_right(switches, first + number) % 2 == 0 and VERBATIM not in source.lexed[number].tokens
            if is_code and has_odd_characters(line):
                self._odd_text += [(first + number, column, problem) for column, problem in stray_characters(line)]

    def _note_odd(self, place: int, problem: Problem | None) -> None:
        if problem is not None:
            self._odd_text.append((place, 0, problem))

    def _check_end(self, place: int, name: str, rest: str) -> None:
        if rest.strip():
            from cobkit.bos.odd_text import ignored_text

            self._note_odd(place, ignored_text(name, rest))

    def _check_size(self, header: Source, place: int) -> None:
        self._header_bytes += len(header.text)
        for count, limit, what in (
            (self._next_place, limits.SOURCE_LINES, "lines"),
            (self._tokens, limits.SOURCE_TOKENS, "tokens"),
            (self._header_bytes, limits.HEADER_BYTES, "bytes of headers"),
            (len(self._inclusions), limits.INCLUDES, "includes"),
        ):
            if count > limit:
                self._abandon(place, f"with its includes, the unit is longer than the limit of {limit} {what}")

    def _code(self, place: int, tokens: Tokens, cursor: LineCursor) -> list[int]:
        """Adds a line of code. For an `__asm` block, it returns the first place of that and the one after it."""
        if tokens[0] == VERBATIM:
            self._state(tokens[1])
        elif ASM in tokens:
            return [place, self._assembly(place, cursor) + 1]
        else:
            tokens = tuple(self._expander.expand(tokens, cursor.following_tokens()))
        self._add_line(place, tokens)
        return []

    def _add_line(self, place: int, tokens: Tokens) -> None:
        if tokens:
            self._places.append(place)
            self._lines.append(line_with(tokens))

    def _state(self, line: str) -> None:
        try:
            name, arguments = parse_directive(line)
        except ValueError as error:
            raise MacroError(str(error)) from None
        self._stated[name] = arguments
        if name == "version":
            self._version = arguments[0]

    def _assembly(self, place: int, cursor: LineCursor) -> int:
        """Adds the lines of an `__asm` block as they are, inside a pair of braces, and returns its last place."""
        before, _, text = cursor.text().partition(ASM)
        self._add_line(place, tuple(self._expander.expand(TOKEN.findall(before), iter(()))))
        start = place
        is_inside = False
        while True:
            if not is_inside and text.strip():
                if not text.lstrip().startswith("{"):
                    raise MacroError(f"expected '{{' after {ASM}")
                is_inside, text = True, text.lstrip()[1:]
                self._add_line(place, ("{",))
            line, closer, after = text.partition("}")
            if line.strip():
                self._add_line(place, (VERBATIM, line))
            if closer:
                self._add_line(place, tuple(self._expander.expand(TOKEN.findall(closer + after), iter(()))))
                return place
            if not cursor.advance():
                self._abandon(start, f"this {ASM} block has no '}}'")
            place, text = cursor.first + cursor.line, cursor.text()

    def _directive(
        self, place: int, line: str, is_open: bool, branches: list[_Branch], source: Source, depth: int
    ) -> None:
        try:
            name, text, macro = _split_directive(line)
        except MacroError:
            if is_open:
                raise
            return
        if name in _CONDITIONALS:
            self._branch(place, name, text, is_open, branches)
        elif not is_open:
            if branches[-1].is_live and name not in _OTHER_DIRECTIVES:
                from cobkit.bos.odd_text import skipped_directive

                self._note_odd(place, skipped_directive(name, _CONDITIONALS))
        elif macro:
            self._define(MacroRun().add(macro), place)
        elif name == "include":
            self._include(place, text, source, depth)
        elif name == "undef":
            self._table.undefine(self._name(place, name, text), place, len(self._lines))
        elif name in ("error", "warning"):
            self._report(place, ERROR if name == "error" else WARNING, f"#{name} {text.strip()}")
        elif name == "pragma" and text.strip() == "once":
            self._once.add(source.path)
        elif name not in _OTHER_DIRECTIVES and (name or text.strip()):
            hint = did_you_mean("elif" if name in FOREIGN_ELSE_IFS else name, _CONDITIONALS + _OTHER_DIRECTIVES)
            raise MacroError(f"unknown directive '#{name}'{hint}", name)

    def _define(self, run: MacroRun, place: int, is_default: bool = False) -> None:
        known = self._macros.keys() & run.macros.keys()
        if is_default:
            run = run.without(known) if known else run
            self._overridable.update(run.macros)
        elif known:
            for name, macro in run.macros.items():
                if name in known and self._macros[name] != macro and name not in self._overridable:
                    message = f"the macro '{name}' is redefined; the new text is used from here"
                    self._report(place + run.lines[name], WARNING, message, name, "macro-redefined")
        self._table.define(run, place, len(self._lines))
        versions = [name for name in VERSION_MACROS if name in run.macros]
        for name in sorted(versions, key=run.lines.__getitem__) if versions else versions:
            self._version = VERSION_MACROS[name]
            self._stated["version_macro"] = (self._version,)

    def _include(self, place: int, text: str, includer: Source, depth: int) -> None:
        match = _FILE_NAME.match(text)
        if match:
            self._check_end(place, "include", text[match.end() :])
        else:
            match = re.match(r'"([^"]*)"', "".join(self._expander.expand(TOKEN.findall(text), iter(()))))
        if not match:
            self._is_complete = False
            raise MacroError('#include needs a file name in straight double quotes: #include "name.h"')
        if depth >= limits.INCLUDE_DEPTH:
            self._abandon(
                place, f"includes nest deeper than the limit of {limits.INCLUDE_DEPTH}; does a file include itself?"
            )
        name = match[match.lastindex or 1]
        folder = dirname(includer.path)
        try:
            path = self._workspace.find_include(
                name,
                self._folder if folder in self._stock_folders else folder,
                self._folder,
                self._settings.include_dirs,
            )
            header = read_header(path, self._workspace)
        except IncludeError as error:
            self._is_complete = False
            raise MacroError(str(error), f'"{name}"') from None
        except CobkitError as error:
            self._is_complete = False
            raise MacroError(f"{name}: {error.diagnostics[0].message}", f'"{name}"') from None
        if path not in self._once:
            self._read(header, place, depth + 1)

    def _branch(self, place: int, name: str, text: str, is_open: bool, branches: list[_Branch]) -> None:
        if name.startswith("if"):
            branches.append(_Branch(place, is_open))
        elif not branches:
            self._report(place, WARNING, f"this #{name} has no #if", rule="unbalanced-if")
            return
        branch = branches[-1]
        if branch.is_live and name in ("else", "endif"):
            self._check_end(place, name, text)
        if name == "endif":
            branches.pop()
            return
        if branch.is_live and branch.has_else:
            from cobkit.bos.odd_text import after_else

            self._note_odd(place, after_else(name))
        # After `#else if`, which has its own error, one more #else is what the author would write.
        branch.has_else |= name == "else" and not text.lstrip().lower().startswith("if")
        branch.is_open = False
        if not branch.is_decided:
            branch.is_open = branch.is_decided = self._is_true(place, name, text)

    def _is_true(self, place: int, name: str, text: str) -> bool:
        if name == "else":
            return True
        if name.endswith("def"):
            return self._is_defined(self._name(place, name, text)) == (name == "ifdef")
        from cobkit.bos.conditions import evaluate

        def answer(match: re.Match[str]) -> str:
            return f" {int(self._is_defined(match[1] or match[2]))} "

        text = re.sub(r"\bdefined\b\s*(?:\(\s*([\w-]+)\s*\)|(\w+))", answer, text)
        tokens = self._expander.expand(TOKEN.findall(text), iter(()))
        return evaluate(["1" if token == "TRUE" else token for token in tokens]) != 0

    def _is_defined(self, name: str) -> bool:
        """Scriptor's own macros count here only, so that they take no name from the author."""
        own_version = SOUND_VERSION if self._version == SOUND_VERSION else DEFAULT_VERSION
        return name in self._macros or name in ("TRUE", "FALSE") or VERSION_MACROS.get(name) == own_version

    def _name(self, place: int, directive: str, text: str) -> str:
        match = MACRO_HEAD.match(text)
        if not match:
            raise MacroError(f"#{directive} needs a name")
        # What stands before the name is skipped too, so `#ifdef !A` would be read as `#ifdef A`.
        self._check_end(place, directive, text.replace(match[1], " ", 1).replace("(", " ").replace(")", " "))
        return match[1]

    def _report(self, place: int, severity: str, message: str, token: str = "", rule: str = "") -> None:
        if message := self._quota.admit(severity, rule, message):
            self._problems.append((place, 0, Problem(severity, rule, message, token)))
        self._errors += severity == ERROR
        if self._errors > limits.ERRORS:
            raise _Abandoned

    def _abandon(self, place: int, message: str) -> NoReturn:
        self._report(place, ERROR, message)
        raise _Abandoned


def _run_at(source: Source, start: int) -> MacroRun | None:
    """Returns the run that starts at a line, if one does. It has no line that is faulty or goes on in the next."""
    if start not in source.runs:
        run = MacroRun()
        for line in range(start, len(source.lexed)):
            text, tokens = source.lexed[line].text, source.lexed[line].tokens
            if tokens:
                try:
                    macro = _split_directive(text)[2] if tokens[0] == "#" else None
                except MacroError:
                    break
                if macro is None or macro.name in run.macros or "\\" in text:
                    break
                run.add(macro, line - start)
        source.runs[start] = run if run.macros else None
    return source.runs[start]
