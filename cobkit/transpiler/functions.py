"""This module writes one script as a function of Lua: its head, its variables and its result."""

from __future__ import annotations

from collections import Counter

from cobkit.bos import ast
from cobkit.bos.symbols import Symbol
from cobkit.transpiler.callins import BoundCallIn
from cobkit.transpiler.expressions import ExpressionWriter
from cobkit.transpiler.holdings import VariableUses, variables_of
from cobkit.transpiler.lua_text import LuaExpr, LuaNames, as_truth, call, infix, literal
from cobkit.transpiler.scope import UnitScope, is_fallthrough
from cobkit.transpiler.statements import BodyWriter, Ending, indented, is_return, reachable
from cobkit.vm.animation import ONE

MOST_LOCALS = 150
"""Lua allows 200 in a function, and needs some for itself. The others go into a table."""


class FunctionWriter:
    """This writes a script. A call-in that the unit never calls itself takes Lua's arguments directly."""

    def __init__(
        self,
        scope: UnitScope,
        uses: VariableUses,
        script: ast.ScriptDef,
        callin: BoundCallIn | None,
        values: ExpressionWriter,
    ) -> None:
        assert script.name.symbol is not None
        self._scope = scope
        self._uses = uses
        self._script = script
        self._number = script.name.symbol.number
        self._callin = callin
        self._is_direct = callin is not None and self._number not in uses.most_arguments
        self._variables = variables_of(script)
        self._names = LuaNames(scope.names)
        self._values = values
        index = callin.spec.answer_index() if callin else None
        self._answer = self._variables[index] if index is not None and index < len(self._variables) else None
        self._initial: dict[Symbol, str] = {}
        """These variables are declared at the start, with these values."""

    def lines(self) -> list[str]:
        """Returns the function, and after it the call-in that leads to it, if it needs one."""
        callin, name = self._callin, self._scope.scripts[self._number]
        count = 0 if self._is_direct else self._scope.parameter_counts[self._number]
        answers = self._hold_answer() if self._is_direct else {}
        for variable in self._variables:
            is_answer = variable is self._answer and not answers
            if self._uses.reads[variable] or is_answer or variable.number < count:
                self._values.locals[variable] = self._names.take(variable.name)
        first_lines: list[str] = []
        if callin and self._is_direct:
            name, parameters = f"script.{callin.name}", self._take_arguments(callin, first_lines)
        else:
            parameters = [self._values.locals[variable] for variable in self._variables[:count]]
        own = [v for v, lua in self._values.locals.items() if lua not in parameters and v not in self._initial]
        ending = Ending(self._result, {node: self._answer_text(node.value) for node in answers})
        writer = BodyWriter(self._scope, self._script, self._values, self._names, ending)
        writer.flashes = bool(callin and callin.spec.role == "fire" and self._scope.semantics.show_in_fire_flashes)
        first_lines += self._declare(own, writer)
        body = first_lines + writer.body()
        head = f"function {name}({', '.join(parameters)})"
        lines = [head, *indented(body), "end"]
        return lines + (self._adapter(callin, count) if callin and not self._is_direct else [])

    def _hold_answer(self) -> list[ast.Assign]:
        """An answer that is never read can be kept as Lua wants it. Returns its assignment if it can be a `return`."""
        answer = self._answer
        if answer is None or self._uses.reads[answer] or self._callin is None:
            return []
        if self._callin.spec.result in ("piece", "boolean"):
            self._scope.holdings[answer] = "piece" if self._callin.spec.result == "piece" else "truth"
        last = _final_assignments(self._script.body, answer)
        return last if len(last) == len(self._uses.stores[answer]) else []

    def _take_arguments(self, callin: BoundCallIn, first_lines: list[str]) -> list[str]:
        """Returns Lua's parameters, and notes how the script's own follow from them."""
        names = {name: self._names.take(name) for name in callin.signature}
        parameters = list(names.values())
        for variable, (name, kind) in zip(self._variables, callin.spec.parameters):
            lua = self._values.locals.get(variable)
            if variable is self._answer:
                if lua:
                    self._initial[variable] = self._preset(callin, variable)
            elif names:
                if lua:
                    self._initial[variable] = callin.derived(name, names)
                if lua and callin.spec.role in ("rock", "hit") and self._uses.is_angle(variable):
                    self._scope.holdings[variable] = "angle"
                    self._initial[variable] = self._initial[variable].replace("round", "toRadians")
            else:
                parameters.append(lua or self._names.take(variable.name))
                if kind == "angle" and self._uses.is_angle(variable):
                    self._scope.holdings[variable] = "angle"
                elif kind == "angle" and lua:
                    first_lines.append(f"{lua} = fromRadians({lua})")
        is_needed = bool(self._initial.keys() - {self._answer}) or callin.spec.role == "killed"
        return parameters if is_needed or not names else []

    def _preset(self, callin: BoundCallIn, answer: Symbol) -> str:
        preset = literal(callin.spec.preset(answer.number, self._scope.engine.name))
        holding = self._scope.holdings.get(answer)
        if holding == "piece":
            return "nil" if preset.text == "-1" else call("pieceAt", preset).text
        return as_truth(preset).text if holding == "truth" else preset.text

    def _declare(self, own: list[Symbol], writer: BodyWriter) -> list[str]:
        lines = []
        if spilled := own[MOST_LOCALS:]:
            table = self._names.take("more")
            lines.append(f"local {table} = {{}}")
            for variable in spilled:
                self._values.locals[variable] = f"{table}.{self._values.locals[variable]}"
                lines.append(f"{self._values.locals[variable]} = {zero_of(self._scope, variable)}")
        mentions = _mentions_in([self._script.body]) if own or self._initial else Counter()
        zeros = [variable for variable, text in self._initial.items() if text == "0" and variable is not self._answer]
        for variable in [*zeros, *own[:MOST_LOCALS]]:
            if first := _declaring_assignment(self._script.body, variable, mentions[variable]):
                writer.declaring.add(first)
                self._initial.pop(variable, None)
            else:
                self._initial[variable] = zero_of(self._scope, variable)
        for variable, text in self._initial.items():
            lines.append(f"local {self._values.locals[variable]}{'' if text == 'nil' else f' = {text}'}")
        return lines

    def _adapter(self, callin: BoundCallIn, count: int) -> list[str]:
        name, spec = self._scope.scripts[self._number], callin.spec
        if not count:
            return [f"script.{callin.name} = {name}"]
        free = LuaNames(self._scope.names)
        names = {name: free.take(name) for name in callin.signature}
        parameters, arguments = list(names.values()), []
        for index, (parameter, kind) in enumerate(spec.parameters[:count]):
            if parameter == spec.answer:
                arguments.append(str(spec.preset(index, self._scope.engine.name)))
            elif names:
                arguments.append(callin.derived(parameter, names))
            else:
                parameters.append(free.take(parameter))
                arguments.append(f"fromRadians({parameters[-1]})" if kind == "angle" else parameters[-1])
        passed = ", ".join(arguments + ["0"] * (count - len(arguments)))
        returns = "return " if spec.result else ""
        return ["", f"function script.{callin.name}({', '.join(parameters)})", f"\t{returns}{name}({passed})", "end"]

    def _result(self, node: ast.ExprNode | None) -> str:
        spec = self._callin.spec if self._callin else None
        if spec and spec.answer:
            return self._answer_text(None)
        node = node or ast.Number("0")
        value = self._scope.value_of(node)
        if spec and spec.result == "ready":
            if value is not None:
                return as_truth(literal(int(value == 1))).text
            return self._values.is_one(node).text
        if spec and spec.result:
            return self._values.number(node).text
        number = self._values.number(node)
        if spec:
            # Lua would take the result of HitByWeapon for the damage.
            return f"nil, {number.text}" if number.has_effect else ""
        return "" if value == 0 else number.text

    def _answer_text(self, value: ast.ExprNode | None) -> str:
        """Returns Lua's answer for a value, or else for what the variable of the answer holds."""
        answer, result = self._answer, self._callin.spec.result if self._callin else ""
        if answer is None or (value is None and answer not in self._values.locals):
            return ""
        if answer in self._scope.holdings:
            held = self._values.held_as(value, self._scope.holdings[answer]) if value else None
            return held.text if held else self._values.locals[answer]
        number = self._values.number(value) if value else LuaExpr(self._values.locals[answer])
        if result == "piece":
            return call("pieceAt", number).text
        return as_truth(number).text if result == "boolean" else infix(number, "/", literal(ONE)).text


def zero_of(scope: UnitScope, variable: Symbol) -> str:
    """Returns the value that a variable starts with."""
    holding = scope.holdings.get(variable)
    return "false" if holding == "truth" else scope.pieces[0] if holding == "piece" else "0"


def _final_assignments(body: ast.StmtNode, variable: Symbol) -> list[ast.Assign]:
    """Returns the assignments of a variable that every way through a body ends with, or none if some way does not."""
    statements = [node for node in reachable(body) if not is_return(node)]
    last = statements[-1] if statements else None
    if any(is_return(node) for other in statements[:-1] for node in other.find_all(ast.StmtNode)):
        return []
    if isinstance(last, ast.Assign) and last.target.symbol is variable:
        return [last]
    if isinstance(last, ast.If) and last.otherwise:
        then, otherwise = _final_assignments(last.then, variable), _final_assignments(last.otherwise, variable)
        return then + otherwise if then and otherwise else []
    return []


def _mentions_in(nodes: list[ast.StmtNode]) -> Counter[Symbol | None]:
    names = Counter(name.symbol for node in nodes for name in node.find_all(ast.Name))
    names.subtract(name.symbol for node in nodes for line in node.find_all(ast.Declare) for name in line.names)
    return names


def _declaring_assignment(body: ast.StmtNode, variable: Symbol, mentions: int) -> ast.Assign | None:
    """Returns the assignment that comes before all other mentions of a variable, in a block that has them all."""
    statements = reachable(body)
    if any(map(is_fallthrough, statements)):
        return None
    for index, node in enumerate(statements):
        inside = _mentions_in([node])[variable]
        if not inside:
            continue
        if isinstance(node, ast.Assign) and node.target.symbol is variable and inside == 1:
            return node if _mentions_in(statements[index:])[variable] == mentions else None
        inner = [child for child in node.children() if isinstance(child, ast.StmtNode)]
        inner = inner[-1:] if isinstance(node, ast.For) else inner
        whole = [child for child in inner if _mentions_in([child])[variable] == mentions]
        return _declaring_assignment(whole[0], variable, mentions) if whole else None
    return None
