"""This module finds the variables that can hold what a person would keep in them: true or false, or radians.

A choice here never changes what a script does, since each use converts the value to what it needs.
"""

from __future__ import annotations

from collections import defaultdict

from cobkit.bos import ast
from cobkit.bos.symbols import VARIABLES, Symbol
from cobkit.transpiler.scope import Holding, UnitScope, is_fallthrough, unwrapped

_LOGICAL = ("&&", "||", "and", "or", "!", "not")
_COMPARING = ("==", "!=", "<", "<=", ">", ">=")


def variables_of(script: ast.ScriptDef) -> list[Symbol]:
    """Returns a script's parameters and then its variables. Arguments fill them in this order."""
    declared = [name for node in script.body.find_all(ast.Declare) if node.keyword == "var" for name in node.names]
    return list(dict.fromkeys(name.symbol for name in (*script.parameters, *declared) if name.symbol))


class VariableUses:
    """This has, for each variable of a unit, what it is read as and what is stored in it."""

    def __init__(self, scope: UnitScope) -> None:
        self._scope = scope
        self.reads: defaultdict[Symbol, set[str]] = defaultdict(set)
        """Each is `truth`, `angle`, `copy`, `count` or `number`."""
        self.stores: defaultdict[Symbol, list[ast.ExprNode]] = defaultdict(list)
        self.most_arguments: dict[int, int] = {}
        """By the number of a script that the unit calls or starts, this is the most that it is given."""
        self._copies: defaultdict[Symbol, set[Symbol]] = defaultdict(set)
        self._is_query = False
        pending: list[tuple[ast.Node, str]] = [(scope.tree, "number")]
        while pending:
            pending += self._visit(*pending.pop())

    def holdings_for(self, variables: set[Symbol]) -> dict[Symbol, Holding]:
        """Returns those of the variables that only get pieces, and those that are only tested and get 0 and 1."""
        tested = {variable for variable in variables if set() < self.reads[variable] <= {"truth", "copy"}}
        while unfit := {variable for variable in tested if not self._fits_truth(variable, tested)}:
            tested -= unfit
        holdings: dict[Symbol, Holding] = dict.fromkeys(tested, "truth")
        for variable in variables - tested - self.counters():
            stored = [_symbol_of(node) for node in self.stores[variable]]
            if stored and all(symbol and symbol.kind == "piece" for symbol in stored):
                holdings[variable] = "piece"
        return holdings

    def counters(self) -> set[Symbol]:
        """Returns the variables that are only tested, counted, and compared with plain numbers."""
        return {variable for variable, uses in self.reads.items() if set() < uses <= {"truth", "count"}}

    def _fits_truth(self, variable: Symbol, tested: set[Symbol]) -> bool:
        gets_truth = all(_symbol_of(node) in tested or self._gives_truth(node) for node in self.stores[variable])
        return gets_truth and self._copies[variable] <= tested

    def is_angle(self, variable: Symbol) -> bool:
        """Tells whether a parameter only says where to turn, and never changes."""
        return self.reads[variable] <= {"angle"} and not self.stores[variable]

    def _gives_truth(self, node: ast.ExprNode) -> bool:
        node = unwrapped(node)
        is_test = isinstance(node, ast.Binary | ast.Unary) and node.operator in _LOGICAL + _COMPARING
        return is_test or self._scope.value_of(node) in (0, 1)

    def _visit(self, node: ast.Node, use: str) -> list[tuple[ast.Node, str]]:
        match node:
            case ast.Name(symbol=Symbol() as symbol) if symbol.kind in VARIABLES:
                self.reads[symbol].add(use)
            case ast.Declare():
                return []
            case ast.ScriptDef(name=ast.Name(symbol=Symbol() as symbol)):
                self._is_query = self._scope.is_query(symbol.number)
                if any(map(is_fallthrough, node.body.children())):
                    # The next script goes on with the same variables.
                    count = max(self.most_arguments.get(symbol.number + 1, 0), len(variables_of(node)))
                    self.most_arguments[symbol.number + 1] = count
                    for variable in variables_of(node):
                        self.reads[variable].add("number")
                return [(node.body, "number")]
            case ast.Assign(target=ast.Name(symbol=Symbol() as symbol)):
                self.stores[symbol].append(node.value)
                if source := _symbol_of(node.value):
                    self._copies[source].add(symbol)
                return [(node.value, "copy" if source else "number")]
            case ast.Increment(target=ast.Name(symbol=Symbol() as symbol)):
                self.stores[symbol].append(ast.Binary(node.target, "+", ast.Number("1")))
                return [(node.target, "count")]
            case ast.If() | ast.While() | ast.For():
                return [(child, "truth" if child is node.condition else "number") for child in node.children()]
            case ast.Group():
                return [(node.inner, use)]
            case ast.Binary() | ast.Unary():
                return [(child, self._use_in(node, use)) for child in node.children()]
            case ast.CallExpr() if node.form.meanings:
                return self._visit_call(node)
        return [(child, "number") for child in node.children()]

    def _use_in(self, node: ast.Binary | ast.Unary, use: str) -> str:
        if node.operator in _LOGICAL:
            return "truth"
        if isinstance(node, ast.Binary) and node.operator in ("==", "!="):
            right = node.right
            is_word = isinstance(right, ast.Name) and right.symbol is None
            if is_word and self._scope.value_of(right) in (0, 1):
                return "truth"
        if isinstance(node, ast.Binary) and node.operator in _COMPARING and isinstance(node.right, ast.Number):
            return "count"
        return "angle" if use == "angle" and node.operator in ("+", "-") else "number"

    def _visit_call(self, call: ast.CallExpr) -> list[tuple[ast.Node, str]]:
        opcode, named, listed = self._scope.operands_of(call)
        if opcode.flow == "return" and self._is_query:
            return []
        script = named["script"][0] if "script" in named else None
        if isinstance(script, ast.Name) and script.symbol:
            number = script.symbol.number
            self.most_arguments[number] = max(self.most_arguments.get(number, 0), len(listed))
        target = named["target"][0] if "turn" in (opcode.starts, opcode.places) and "target" in named else None
        return [(argument, "angle" if argument is target else "number") for argument in call.args]


def _symbol_of(node: ast.ExprNode) -> Symbol | None:
    node = unwrapped(node)
    return node.symbol if isinstance(node, ast.Name) else None
