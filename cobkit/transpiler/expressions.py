"""This module writes the expressions and the commands of one function."""

from __future__ import annotations

import re

from cobkit.base.spec_types import Flag, Opcode, Port
from cobkit.bos import ast
from cobkit.bos.records import Definition
from cobkit.bos.symbols import VARIABLES, Symbol
from cobkit.generated.constants import CONSTANTS, ENGINE_PORTS
from cobkit.generated.lua_spellings import FORMULAS
from cobkit.generated.opcodes import DIV
from cobkit.transpiler.leeway import Leeways
from cobkit.transpiler.lua_text import LuaExpr, as_number, as_truth, call, infix, literal, minus, quoted
from cobkit.transpiler.measures import EXACT, Leeway, in_degrees, in_elmos
from cobkit.transpiler.runtime import DEGREE, EFFECT_FLAGS, NAMED_PORTS, flag_field
from cobkit.transpiler.scope import Holding, Operands, UnitScope, scale_of, unconvertible, unwrapped
from cobkit.transpiler.spellings import NoLuaSpelling, call_for, computed

_MIRRORED = {"distance": "x-axis", "angle": "z-axis"}
"""Lua counts these the other way round."""

_TO_NUMBER = {"angle": "fromRadians", "piece": "pieceNumber"}

_SMALLEST_MEASURE = 16
"""A number in brackets that is worth less is a factor, and no real angle or distance."""

_SMALLEST_SCALED = 10 * DEGREE
"""A formula in Lua's unit may be one step off, which is next to nothing for a constant of this size."""

_LIKELY_FACTOR = 1000
"""Most variables that a constant is multiplied by are percentages, and a division by zero gives this."""

_OF_DIGITS = re.compile(r"[\w.]+\([-+*/\d, ]*\)")
"""A person would write the result of such a call."""

_DEBRIS_FLAGS = [flag for flag in EFFECT_FLAGS.values() if flag.kind == "explode" and flag.value.bit_count() == 1]
_SFX_TYPES = {flag.value: flag for flag in EFFECT_FLAGS.values() if flag.kind == "sfx" and not flag.base}


class ExpressionWriter:
    """This writes expressions for a function of one file. `locals` has the Lua names of the function's variables."""

    def __init__(self, scope: UnitScope, leeways: Leeways, has_true_degrees: bool) -> None:
        self._scope = scope
        self._leeways = leeways
        self._has_true_degrees = has_true_degrees
        self._ports = ENGINE_PORTS[scope.engine.name]
        self.locals: dict[Symbol, str] = {}

    def variable(self, symbol: Symbol) -> str:
        """Returns the Lua name of a variable."""
        if symbol.kind == "local":
            return self.locals[symbol]
        return self._scope.statics[symbol.number]

    def held_as(self, node: ast.ExprNode, holding: Holding) -> LuaExpr:
        """Returns a value in the form that a variable holds."""
        return self.truth(node) if holding == "truth" else self.operand(node, holding)

    def stored_in(self, variable: Symbol, node: ast.ExprNode) -> LuaExpr:
        """Returns a value in the form that this variable holds."""
        name = unwrapped(node)
        if variable in self._scope.counters and isinstance(name, ast.Name) and name.symbol:
            # Old decompilers wrote the name of a piece for any small number.
            node = ast.Number(str(name.symbol.number)) if name.symbol.kind == "piece" else node
        return self.held_as(node, self._scope.holdings.get(variable, "number"))

    def truth(self, node: ast.ExprNode) -> LuaExpr:
        """Returns whether a value is not 0."""
        return as_truth(self._value(node))

    def is_one(self, node: ast.ExprNode) -> LuaExpr:
        """Returns whether a value is exactly 1."""
        value = self._value(node)
        return value if value.is_truth else infix(value, "==", literal(1))

    def number(self, node: ast.ExprNode) -> LuaExpr:
        """Returns a value as COB's whole number."""
        return as_number(self._value(node))

    def operand(self, node: ast.ExprNode, kind: str, leeway: Leeway = EXACT) -> LuaExpr:
        """Returns a value in the form that Lua takes for a kind of operand."""
        if kind in _MIRRORED:
            return self._measure(node, kind, leeway)
        if kind == "piece":
            return self._piece(node)
        if kind in ("explode", "sfx"):
            return self._effect_type(node, kind)
        if isinstance(node, ast.Axis):
            return LuaExpr(node.text.lower().replace("-", "_"))
        if kind == "sound" and isinstance(node, ast.Name | ast.String):
            return quoted(node.text.strip('"'))
        return self.number(node)

    def command(self, node: ast.CallExpr) -> LuaExpr:
        """Returns the call of Lua that does what a command or a built-in function does."""
        operands = self._scope.operands_of(node)
        opcode, named, listed = operands
        if opcode.name in FORMULAS:
            return self._computed(node, opcode, [named[name][0] for name, _ in opcode.pops])
        if opcode.access:
            return self._port_access(operands)
        spelling = call_for(opcode)
        if opcode.waits == "time" and (quotient := self._quotient(next(iter(named.values()))[0])):
            # The include drops the fraction, and knows what a division by zero gives.
            return call(spelling.function, infix(self.number(quotient.left), "/", self.number(quotient.right)))
        axis = named["axis"][0] if "axis" in named else None
        arguments = []
        for name in spelling.operands:
            if name in named:
                operand, kind = named[name]
                argument = self.operand(operand, kind, self._leeways.of(operands, name))
                is_mirrored = isinstance(axis, ast.Axis) and axis.text.lower() == _MIRRORED.get(kind)
                is_signed = name == ("speed" if opcode.starts == "spin" else "target")
                arguments.append(minus(argument) if is_mirrored and is_signed else argument)
            else:
                arguments.append(literal(0))
        while arguments and spelling.operands[len(arguments) - 1] not in named and not _is_speed(opcode, arguments):
            arguments.pop()
        function = spelling.function
        if opcode.does == "rand":
            low, high = [argument.constant for argument in arguments]
            function = function if low is not None and high is not None and low <= high else "randomBetween"
        return call(function, *arguments, *map(self.number, listed))._replace(has_effect=True)

    def _port_access(self, operands: Operands) -> LuaExpr:
        (port_node, _), *others = sorted(operands.named.values(), key=lambda operand: operand[1] != "port")
        number = self._scope.value_of(port_node)
        port = None if number is None else self._ports.get(number)
        nodes = [node for node, _ in others]
        is_read = operands.opcode.access == "get"
        if port and port.per_thread:
            first = min(other.number for other in self._ports.values() if other.per_thread)
            cell = f"gadgetResults()[{port.number - first}]"
            return LuaExpr(cell if is_read else f"{cell} = {self.number(nodes[0]).text}")
        if port and port.lua and is_read:
            given = [*map(self.number, nodes), *[literal(0)] * len(port.arguments)]
            return call(port.lua, *given[: len(port.arguments)])
        takes_piece = bool(is_read and port and port.arguments and port.arguments[0][1] == "piece")
        while is_read and nodes[takes_piece:] and self._scope.value_of(nodes[-1]) == 0:
            nodes.pop()
        arguments = [self.number(node) for node in nodes[takes_piece:]]
        if takes_piece:
            # Unlike all other functions, this one counts the model's pieces from 0.
            arguments.insert(0, infix(self._piece(nodes[0] if nodes else ast.Number("0")), "-", literal(1)))
        name = self._port_name(port, port_node) if port else self.number(port_node)
        result = call(call_for(operands.opcode).function, name, *arguments)
        return result._replace(has_effect=result.has_effect or bool(arguments and not (port and port.stock)))

    def _port_name(self, port: Port, node: ast.ExprNode) -> LuaExpr:
        if port.number in NAMED_PORTS:
            return LuaExpr(f"COB.{port.name}")
        written = self.number(node)
        return self._named(port.name, written, None) if port.name and written.text == str(port.number) else written

    def _value(self, node: ast.ExprNode) -> LuaExpr:
        value = self._scope.value_of(node)
        return self._by_macro(node, self._plain(node, value))._replace(constant=value)

    def _plain(self, node: ast.ExprNode, value: int | None) -> LuaExpr:
        if value is not None and scale_of(node):
            if abs(value) < _SMALLEST_MEASURE:
                return literal(value)
            if scale_of(node) == "[":
                return call("fromElmos", in_elmos(value))
            return call("fromDegrees", in_degrees(value, False))
        match node:
            case ast.Group():
                return self._value(node.inner)
            case ast.Name(symbol=Symbol(kind="piece")):
                return call("pieceNumber", self._piece(node))
            case ast.Name(symbol=Symbol() as symbol) if symbol.kind in VARIABLES:
                holding = self._scope.holdings.get(symbol, "number")
                held = LuaExpr(self.variable(symbol), is_truth=holding == "truth")
                return call(_TO_NUMBER[holding], held) if holding in _TO_NUMBER else held
            case ast.Binary(operator="==" | "!=") if self._is_piece(node.left) and self._is_piece(node.right):
                return infix(self._piece(node.left), node.operator.replace("!", "~"), self._piece(node.right))
            case ast.Name(text=text) if text in EFFECT_FLAGS:
                return _flag(EFFECT_FLAGS[text])
            case ast.Binary() | ast.Unary():
                result = self._computed(node, *self._scope.operator_of(node))
                if self._may_overflow(node):
                    return call("int32", result)
                return literal(value) if value is not None and _OF_DIGITS.fullmatch(result.text) else result
            case ast.CallExpr():
                return self.command(node)
        if value is None:
            raise unconvertible(node, "this is no value that Lua could have")
        return literal(value)

    def _computed(self, node: ast.Node, opcode: Opcode, operands: list[ast.ExprNode]) -> LuaExpr:
        try:
            return computed(opcode, self._scope.engine.name, [self._value(operand) for operand in operands])
        except NoLuaSpelling as error:
            raise unconvertible(node, str(error)) from None

    def _measure(self, node: ast.ExprNode, kind: str, leeway: Leeway = EXACT) -> LuaExpr:
        value, inner = self._scope.value_of(node), unwrapped(node)
        named = node if self._macro_of(node) else inner
        macro = self._macro_of(named)
        is_formula = isinstance(named, ast.Binary) and not macro and self._scope.macros_in(named)
        if value is not None and not is_formula:
            return self._by_macro(named, self._measured(value, kind, EXACT if macro else leeway))
        if isinstance(inner, ast.Name) and inner.symbol and self._scope.holdings.get(inner.symbol) == kind:
            return LuaExpr(self.variable(inner.symbol))
        if isinstance(inner, ast.Unary) and inner.operator == "-":
            return minus(self._measure(inner.operand, kind, leeway))
        if isinstance(inner, ast.Binary) and inner.operator in ("+", "-"):
            if self._scope.value_of(inner.left) == 0:
                right = self._measure(inner.right, kind, leeway)
                return right if inner.operator == "+" else minus(right)
            # Distances lose their fractions, and those of two would add up.
            if kind == "angle":
                return infix(self._measure(inner.left, kind), inner.operator, self._measure(inner.right, kind))
        scaled = self._scaled(inner, kind, leeway) if leeway.is_speed or leeway.may_round else None
        return scaled or call("toRadians" if kind == "angle" else "toElmos", self.number(node))

    def _scaled(self, node: ast.ExprNode, kind: str, leeway: Leeway) -> LuaExpr | None:
        """Writes a formula like `<40> * pace / 100` in Lua's unit. The include lets a speed be divided by zero."""
        quotient, factor = self._quotient(node), Leeway(True, leeway.may_round)
        if quotient and (leeway.is_speed or self._scope.value_of(quotient.right)):
            dividend = self._product(quotient.left, kind, factor)
            return dividend and infix(dividend, "/", self.number(quotient.right))
        return self._product(node, kind, factor)

    def _product(self, node: ast.ExprNode, kind: str, leeway: Leeway) -> LuaExpr | None:
        value, inner = self._scope.value_of(node), unwrapped(node)
        if value is not None and scale_of(node) and abs(value) >= (DEGREE if leeway.may_round else _SMALLEST_SCALED):
            return self._measure(node, kind, leeway)
        if not isinstance(inner, ast.Binary) or inner.operator != "*":
            return None
        if self._may_overflow(inner):
            if kind != "distance" or not scale_of(inner.left):
                return None
            return call("wrapElmos", infix(self._measure(inner.left, kind), "*", self.number(inner.right)))
        if left := self._product(inner.left, kind, leeway):
            return infix(left, "*", self.number(inner.right))
        right = self._product(inner.right, kind, leeway)
        return right and infix(self.number(inner.left), "*", right)

    def _may_overflow(self, node: ast.Binary | ast.Unary) -> bool:
        """Tells whether this is a product that passes 32 bits with a likely factor, as `[30] * percent` can."""
        if not isinstance(node, ast.Binary) or node.operator != "*":
            return False
        sizes = [self._scope.value_of(factor) for factor in (node.left, node.right)]
        likely = 1 << 31 if self._scope.style.is_strict else _LIKELY_FACTOR
        left, right = [likely if size is None else abs(size) for size in sizes]
        return left * right >= 1 << 31

    def _quotient(self, node: ast.ExprNode) -> ast.Binary | None:
        """Returns a division that is left for the game to work out."""
        inner = unwrapped(node)
        is_open = self._scope.value_of(node) is None
        return inner if is_open and isinstance(inner, ast.Binary) and self._scope.operator_of(inner)[0] is DIV else None

    def _measured(self, value: int, kind: str, leeway: Leeway) -> LuaExpr:
        if kind == "distance" or not value:
            return in_elmos(value, leeway)
        is_true = self._has_true_degrees
        degrees = call("math.rad" if is_true else "rad", in_degrees(abs(value), is_true, leeway))
        return minus(degrees) if value < 0 else degrees

    def _is_piece(self, node: ast.ExprNode) -> bool:
        node = unwrapped(node)
        symbol = node.symbol if isinstance(node, ast.Name) else None
        return symbol is not None and "piece" in (symbol.kind, self._scope.holdings.get(symbol))

    def _piece(self, node: ast.ExprNode) -> LuaExpr:
        inner = unwrapped(node)
        if isinstance(inner, ast.Name) and inner.symbol and self._scope.holdings.get(inner.symbol) == "piece":
            return LuaExpr(self.variable(inner.symbol))
        number, pieces = self._scope.value_of(node), self._scope.pieces
        if number is None or not 0 <= number < len(pieces):
            return call("pieceAt", self.number(node))
        return self._by_macro(node, LuaExpr(pieces[number]))

    def _effect_type(self, node: ast.ExprNode, kind: str) -> LuaExpr:
        value = self._scope.value_of(node)
        if value is None or (kind == "sfx" and value not in _SFX_TYPES):
            return self.number(node)
        if kind == "sfx":
            return self._by_macro(node, _flag(_SFX_TYPES[value]))
        flags = [flag for flag in _DEBRIS_FLAGS if value & flag.value]
        rest = value - sum(flag.value for flag in flags)
        terms = [_flag(flag).text for flag in flags] + ([str(rest)] if rest or not flags else [])
        return self._by_macro(node, LuaExpr(" + ".join(terms)))

    def _macro_of(self, node: ast.ExprNode) -> Definition | None:
        """Returns the macro without parameters that stands for a constant. In `<SPEED>` it stands for the angle."""
        scope = self._scope
        macros = [] if scope.value_of(node) is None else scope.macros_in(node)
        macros = [macro for macro in macros if macro.macro and macro.macro.parameters is None]
        if macros and (isinstance(node, ast.Number | ast.Name) or scale_of(node)):
            # The unit's own macro comes first, so that a header's Lua is the same for all units.
            own = [macro for macro in macros if scope.place_of(macro)[0] == scope.main]
            whole = [macro for macro in own or macros if macro.macro and len(macro.macro.body) == 1]
            if whole:
                return whole[-1]
        return next((macro for macro in macros if macro.name == node.macro), None)

    def _by_macro(self, node: ast.ExprNode, plain: LuaExpr) -> LuaExpr:
        """Returns the name of the macro that a constant came from, or else the plain value."""
        macro = self._macro_of(node)
        if macro is None:
            return plain
        builtin = CONSTANTS.get(macro.name)
        if isinstance(builtin, Flag) and builtin.value == self._scope.value_of(node):
            return _flag(builtin) if macro.name in EFFECT_FLAGS else plain
        return self._named(macro.name, plain, macro)

    def _named(self, wanted: str, plain: LuaExpr, definition: Definition | None) -> LuaExpr:
        constant = self._scope.constant_for(wanted, plain.text, definition)
        return plain if constant is None else LuaExpr(constant.name, is_truth=plain.is_truth)


def _flag(flag: Flag) -> LuaExpr:
    return LuaExpr(f"SFX.{flag_field(flag)}")


def _is_speed(opcode: Opcode, arguments: list[LuaExpr]) -> bool:
    """A move or a turn with no speed would happen at once."""
    return bool(opcode.starts) and call_for(opcode).operands[len(arguments) - 1] == "speed"
