"""This module turns a compiled source into the text of a Lua unit script and of the headers that it includes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TypeVar

from cobkit.base.diagnostics import refusal
from cobkit.bos import ast
from cobkit.compiler.object_code import CompiledUnit
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.transpiler.callins import adapters_for, is_foreign_query, lua_callins
from cobkit.transpiler.expressions import ExpressionWriter
from cobkit.transpiler.functions import FunctionWriter, zero_of
from cobkit.transpiler.holdings import VariableUses, variables_of
from cobkit.transpiler.leeway import Leeways
from cobkit.transpiler.lua_text import names_in, quoted
from cobkit.transpiler.measures import prefers_true_degrees
from cobkit.transpiler.runtime import COMMANDS, INCLUDE_FOLDER, import_lines
from cobkit.transpiler.scope import LuaStyle, NamedConstant, UnitScope, scale_of
from cobkit.transpiler.statements import LINE_MARK, first_line

_MOST_UPVALUES = 60
_MOST_LOCALS = 150
"""Lua allows 200 in a file, and the framework's header and the commands take about 45."""

_FRAMEWORK_LOCALS = frozenset((*COMMANDS, "GetUnitValue", "SetUnitValue", "x_axis", "y_axis", "z_axis", "unitID"))
_NAMES_IN_A_LINE = 4

_MARKS = re.compile(rf"{LINE_MARK}(\d+)")

Paragraph = list[str]
Item = TypeVar("Item")


class LuaTranslation(NamedTuple):
    """This is a unit in Lua. Which names its headers get is decided when all units are known."""

    opening: str
    """This has the first comments, and includes what all scripts share."""
    rest: str
    headers: dict[str, str]
    """By the path of a header that has scripts, this is its Lua."""
    lines: dict[str, dict[int, int]]
    """By a file and a line of the source, this is the line in that header's Lua, or in the unit's whole script."""

    def text(self, header_names: list[str]) -> str:
        """Returns the unit's script, with a name for each of its headers."""
        paths = [f"{INCLUDE_FOLDER}/{name}.lua" for name in header_names]
        includes = [f"include {quoted(path).text}\n" for path in paths]
        return f"{self.opening}{''.join(includes)}\n{self.rest}"


def translate_to_lua(unit: CompiledUnit, style: LuaStyle) -> LuaTranslation:
    """Returns the Lua of a unit. It raises CobkitError for code that Lua cannot say."""
    try:
        return _FileWriter(UnitScope(unit, style)).unit()
    except RecursionError:
        raise refusal(unit.code.path, "the code is nested too deeply for Lua") from None


class _FileWriter:
    """This decides which file has each function and constant, and which names can be local."""

    def __init__(self, scope: UnitScope) -> None:
        self._scope = scope
        self._uses = VariableUses(scope)
        self._callins = lua_callins(scope.unit.cob.script_names, scope.engine)
        self._scripts = [node for node in scope.tree.statements if isinstance(node, ast.ScriptDef)]
        self._declarations = scope.tree.find_all(ast.Declare)
        self._functions: dict[str, list[Paragraph]] = {scope.main: []}
        self._globals: set[str] = set()

    def unit(self) -> LuaTranslation:
        scope = self._scope
        opening = scope.comments(scope.main).opening()
        self._write_functions()
        constants = self._place_constants()
        # Headers take their comments first, so that their text does not depend on the unit.
        headers = {}
        for path in list(self._functions)[1:]:
            first_comments = scope.comments(path).opening()
            headers[path] = _joined([first_comments, self._constants(constants[path], path), *self._functions[path]])
        declared = [*self._pieces(), self._constants(constants[scope.main], scope.main), self._statics()]
        pool = scope.comments(scope.main)
        notes = pool.rest(min(map(first_line, self._own_scripts()), default=None))
        functions = self._functions[scope.main]
        adapters = adapters_for(scope, self._callins)
        rest = _joined([notes, *declared, *functions, *adapters, pool.rest()])
        opening_text = _joined([opening, import_lines("Scale" in names_in(chain.from_iterable(functions)))])
        # Between the opening and the rest are the includes and a blank line.
        lines = {scope.main: _marked_lines(rest, opening_text.count("\n") + len(headers) + 1)}
        lines |= {path: _marked_lines(text, 0) for path, text in headers.items()}
        headers = {path: _MARKS.sub("", text) for path, text in headers.items()}
        return LuaTranslation(opening_text, _MARKS.sub("", rest), headers, lines)

    def _own_scripts(self) -> list[ast.ScriptDef]:
        return [script for script in self._scripts if script.path == self._scope.main]

    def _write_functions(self) -> None:
        scope, uses = self._scope, self._uses
        statics = [name.symbol for node in self._declarations if node.keyword == "static-var" for name in node.names]
        numbered = {script.name.symbol.number: script for script in self._scripts if script.name.symbol}
        scope.parameter_counts = {number: self._parameter_count(number, script) for number, script in numbered.items()}
        own = [variables_of(script)[scope.parameter_counts[number] :] for number, script in numbered.items()]
        scope.holdings |= uses.holdings_for({*filter(None, statics), *chain.from_iterable(own)})
        scope.counters = uses.counters()
        leeways = Leeways(scope)
        true_degrees: dict[str, bool] = {}
        for number, script in numbered.items():
            name, path = scope.unit.cob.script_names[number], script.path
            is_unused = number not in uses.most_arguments and is_foreign_query(name, scope.engine)
            if is_unused or name.startswith(scope.engine.lua_prefix):
                continue
            if path not in true_degrees:
                true_degrees[path] = prefers_true_degrees(self._angles_in(path))
            above = scope.comments(path).above(first_line(script))
            values = ExpressionWriter(scope, leeways, true_degrees[path])
            writer = FunctionWriter(scope, uses, script, self._callins.get(number), values)
            self._functions.setdefault(path, []).append(above + writer.lines())

    def _parameter_count(self, number: int, script: ast.ScriptDef) -> int:
        """Old scripts declare their variables as parameters. One that is assigned and never passed is a variable."""
        scope, variables = self._scope, variables_of(script)
        passed = self._uses.most_arguments.get(number, 0)
        spec = ENGINE_CALLINS[scope.engine.name].get(scope.unit.cob.script_names[number])
        if spec is not None:
            return min(len(variables), max(passed, len(spec.parameters)))
        count = max(len(script.parameters), min(passed, len(variables)))
        while number in self._uses.most_arguments and count > passed:
            variable = variables[count - 1]
            if self._uses.reads[variable] and not self._uses.stores[variable]:
                break
            count -= 1
        return count

    def _angles_in(self, path: str) -> Iterator[int]:
        for script in self._scripts:
            for command in script.find_all(ast.CallExpr) if script.path == path else ():
                yield from (abs(self._scope.value_of(node) or 0) for node in command.args if scale_of(node) == "<")

    def _place_constants(self) -> dict[str, list[NamedConstant]]:
        """Returns the constants that each file defines, and notes the names that must be global."""
        scope = self._scope
        constants = list(scope.constants.values())
        of_unit = {*scope.pieces, *scope.statics, *[item.name for item in constants if item.path == scope.main]}
        placed = {}
        # The unit's own file comes last, since it also defines what the headers take from it.
        for path in reversed(self._functions):
            is_main = path == scope.main
            wanted = names_in(line for function in self._functions[path] for line in function)
            wanted |= self._globals if is_main else set()
            for constant in reversed(constants):
                if constant.name in wanted and (is_main or constant.name not in of_unit):
                    wanted |= names_in([constant.text])
            self._globals |= set() if is_main else wanted & of_unit
            placed[path] = [item for item in constants if item.name in wanted and (is_main or item.name not in of_unit)]
        self._keep_to_limits([scope.pieces, [constant.name for constant in constants], scope.statics])
        return placed

    def _keep_to_limits(self, groups: list[list[str]]) -> None:
        """Makes one group of names after another global, until Lua can load the files."""
        mentions = [names_in(function) for functions in self._functions.values() for function in functions]
        everything = {name for group in groups for name in group}
        for group in groups:
            local = everything - self._globals
            most = max((len(names & (local | _FRAMEWORK_LOCALS)) for names in mentions), default=0)
            if most > _MOST_UPVALUES or len(local) > _MOST_LOCALS:
                self._globals.update(group)

    def _declared(self, keyword: str) -> Iterator[tuple[list[ast.Name], list[str]]]:
        """Yields the names of each declaration of a kind, and the comments that go with it."""
        seen = set()
        for node in self._declarations:
            if node.keyword == keyword:
                names = [name for name in node.names if name.symbol and name.symbol not in seen]
                seen.update([name.symbol for name in names])
                pool, line = self._scope.comments(node.path), first_line(node)
                yield names, pool.above(line) + pool.beside(line) if node.path == self._scope.main else []

    def _pieces(self) -> list[Paragraph]:
        """The order gives each piece its number, so one global piece makes them all global."""
        scope = self._scope
        keyword = "local " if self._globals.isdisjoint(scope.pieces) else ""
        lines = [line for _, comments in self._declared("piece") for line in comments]
        for chunk in _chunks(list(range(len(scope.pieces))), _NAMES_IN_A_LINE):
            names = ", ".join(quoted(scope.unit.cob.piece_names[number].lower()).text for number in chunk)
            lines.append(f"{keyword}{', '.join(scope.pieces[number] for number in chunk)} = piece({names})")
        return [lines]

    def _statics(self) -> Paragraph:
        lines = []
        for names, comments in self._declared("static-var"):
            lines += comments
            for symbol in filter(None, [name.symbol for name in names]):
                lines.append(self._assignment(self._scope.statics[symbol.number], zero_of(self._scope, symbol)))
        return lines

    def _constants(self, constants: list[NamedConstant], path: str) -> Paragraph:
        lines = []
        known = {constant.name for constant in constants}
        # One that is made of others comes after them. All others keep the order of their #define lines.
        plain = [constant for constant in constants if known.isdisjoint(names_in([constant.text]))]
        plain.sort(key=lambda constant: (constant.path == path, constant.line))
        for constant in dict.fromkeys(plain + constants):
            is_own = constant.path == path or (path == self._scope.main and constant.path in self._functions)
            pool = self._scope.comments(constant.path if is_own else path)
            beside = pool.beside(constant.line) if is_own else []
            lines += (pool.above(constant.line) if is_own else []) + beside[:-1]
            lines.append(" ".join([self._assignment(constant.name, constant.text), *beside[-1:]]))
        return lines

    def _assignment(self, name: str, value: str) -> str:
        return f"{'' if name in self._globals else 'local '}{name} = {value}"


def _marked_lines(text: str, offset: int) -> dict[int, int]:
    marks = [(_MARKS.search(line), number) for number, line in enumerate(text.split("\n"), offset + 1)]
    return {int(mark[1]): number for mark, number in reversed(marks) if mark}


def _chunks(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _joined(paragraphs: list[Paragraph]) -> str:
    return "\n".join("\n".join(lines) + "\n" for lines in paragraphs if lines)
