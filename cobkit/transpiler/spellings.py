"""This module says how Lua spells an opcode. All that it knows of any one opcode comes from the spec."""

from __future__ import annotations

import ast
import re
from functools import cache, reduce
from typing import NamedTuple

from cobkit.base.spec_types import Opcode
from cobkit.generated.lua_spellings import FORMULAS
from cobkit.generated.opcodes import OPCODES
from cobkit.transpiler.lua_text import LuaExpr, as_number, as_truth, call, infix, literal, minus, negation

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.And: "and",
    ast.Or: "or",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "~=",
}
_BITWISE: dict[type[ast.AST], str] = {ast.BitAnd: "bitAnd", ast.BitOr: "bitOr", ast.BitXor: "bitXor"}
_FUNCTIONS = {"quotient": "divide", "remainder": "remainder", "abs": "math.abs", "min": "math.min", "max": "math.max"}


class NoLuaSpelling(Exception):
    """Lua cannot say something that the script says."""


class LuaCall(NamedTuple):
    """This is the function of Lua that does an opcode's work, and the names of the operands that it takes."""

    function: str
    operands: tuple[str, ...]


@cache
def call_for(opcode: Opcode) -> LuaCall:
    """Returns an opcode's own spelling, or that of one with the same meaning, or a call that is named after it."""
    names = _operand_names(opcode)
    alike = [other for other in OPCODES.values() if other.lua and _meaning(other) == _meaning(opcode)]
    model = opcode if opcode.lua else alike[0] if alike and any(_meaning(opcode)) else None
    if model is None:
        return LuaCall(f"Spring.UnitScript.{opcode.name.title().replace('_', '')}", names)
    function, _, listed = model.lua.partition("(")
    operands = re.findall(r"\{(\w+)\}", listed)
    by_place = dict(zip(_operand_names(model), names))
    return LuaCall(function, tuple(name if name in names else by_place.get(name, name) for name in operands))


def _operand_names(opcode: Opcode) -> tuple[str, ...]:
    return (*[kind for kind in opcode.inline if kind != "count"], *[name for name, _ in opcode.pops])


def _meaning(opcode: Opcode) -> tuple[str, ...]:
    does = "" if opcode.does == "effect" else opcode.does
    return opcode.starts, opcode.places, opcode.stops, opcode.waits, opcode.access, opcode.flow, does


def computed(opcode: Opcode, engine: str, operands: list[LuaExpr]) -> LuaExpr:
    """Returns the Lua for an operator, made from its formula in the spec."""
    formulas = FORMULAS[opcode.name]
    values = dict(zip([name for name, _ in opcode.pops], operands))
    return _formula(_parsed(formulas.get(engine) or formulas[""]), values)


@cache
def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def _formula(node: ast.expr, values: dict[str, LuaExpr]) -> LuaExpr:
    parts = [_formula(child, values) for child in _operands_of(node)]
    numbers = [as_number(part) for part in parts]
    match node:
        case ast.Name(id=name):
            return values[name]
        case ast.Constant(value=int(value)):
            return literal(int(value))
        case ast.BoolOp(op=operator):
            return reduce(lambda left, right: _logical(left, _OPERATORS[type(operator)], right), map(as_truth, parts))
        case ast.Compare(ops=[operator]):
            return _comparison(parts[0], _OPERATORS[type(operator)], parts[1])
        case ast.BinOp(op=operator):
            return _arithmetic(numbers[0], operator, numbers[1])
        case ast.UnaryOp(op=ast.Not()):
            return negation(parts[0])
        case ast.UnaryOp(op=ast.USub()):
            return minus(numbers[0])
        case ast.UnaryOp(op=ast.Invert()):
            return infix(literal(-1), "-", numbers[0])
        case ast.IfExp():
            return infix(infix(as_truth(parts[0]), "and", numbers[1]), "or", numbers[2])._replace(is_truth=False)
        case ast.Call(func=ast.Name(id="quotient")) if numbers[1].constant:
            return call("trunc", infix(numbers[0], "/", numbers[1]))
        case ast.Call(func=ast.Name(id="remainder")) if numbers[1].constant:
            return call("math.fmod", *numbers)
        case ast.Call(func=ast.Name(id=name)) if name in _FUNCTIONS:
            return call(_FUNCTIONS[name], *numbers)
    raise NoLuaSpelling(f"the formula '{ast.unparse(node)}' has no spelling in Lua")


def _operands_of(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _logical(left: LuaExpr, operator: str, right: LuaExpr) -> LuaExpr:
    """COB works out both sides, and Lua stops as soon as it knows the answer."""
    if right.has_effect:
        return call("both" if operator == "and" else "either", left, right)._replace(is_truth=True)
    return infix(left, operator, right)


def _comparison(left: LuaExpr, operator: str, right: LuaExpr) -> LuaExpr:
    if operator in ("==", "~="):
        if left.is_truth and right.constant in (0, 1):
            return left if (operator == "==") == bool(right.constant) else negation(left)
        if left.is_truth and right.is_truth:
            return infix(left, operator, right)
    return infix(as_number(left), operator, as_number(right))


def _arithmetic(left: LuaExpr, operator: ast.operator, right: LuaExpr) -> LuaExpr:
    first, second = left.constant, right.constant
    if isinstance(operator, ast.Sub) and left.text == "0":
        return minus(right)
    if type(operator) in _OPERATORS:
        return infix(left, _OPERATORS[type(operator)], right)
    if isinstance(operator, ast.BitOr) and first is not None and second is not None and not first & second:
        return infix(left, "+", right)
    if type(operator) in _BITWISE:
        return call(_BITWISE[type(operator)], left, right)
    power = call("math.pow", literal(2), right)
    if isinstance(operator, ast.LShift):
        return infix(left, "*", power)
    if isinstance(operator, ast.RShift | ast.FloorDiv):
        return call("math.floor", infix(left, "/", power if isinstance(operator, ast.RShift) else right))
    raise NoLuaSpelling(f"the operator {type(operator).__name__} has no spelling in Lua")
