"""This module keeps what all the functions of a unit share: its names, its constants, and what its numbers mean."""

from __future__ import annotations

from typing import Literal, NamedTuple

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import LEFT_OUT, Form, Meaning, Opcode
from cobkit.bos import ast
from cobkit.bos.numbers import plain_value
from cobkit.bos.preprocessor import NOWHERE
from cobkit.bos.records import Definition
from cobkit.bos.slots import meaning_on
from cobkit.bos.symbols import Symbol
from cobkit.bos.tree_builder import build_tree
from cobkit.cob.instructions import wrap
from cobkit.compiler.differences import differences
from cobkit.compiler.object_code import CompiledUnit
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.forms import FORMS, INFIX
from cobkit.generated.opcodes import OPCODES, SUB
from cobkit.generated.semantics import SEMANTICS
from cobkit.transpiler.comments import CommentPool
from cobkit.transpiler.lua_text import LuaNames

Holding = Literal["number", "truth", "angle", "piece"]
"""A variable holds COB's whole number, true or false, radians, or one of Lua's pieces."""

_FALLTHROUGH = "__fallthrough"
MISSING_RETURNS = ("final_return", "empty_script")

_PREFIX = {form.keyword: form for form in FORMS if form.role == "prefix"}


class NamedConstant(NamedTuple):
    """This is a constant of the Lua. One from a macro has the place of its #define."""

    name: str
    text: str
    path: str = ""
    line: int = 0


class LuaStyle(NamedTuple):
    """This says what the Lua of a unit must provide for."""

    may_extract: bool
    """Many units have a helper named `Go`, which the engine calls only in one that extracts metal."""
    is_strict: bool
    """No number is rounded, and each product wraps at 32 bits. That is harder to read."""


class Operands(NamedTuple):
    """These are the operands of a call, by the names that the spec gives them."""

    opcode: Opcode
    named: dict[str, tuple[ast.ExprNode, str]]
    """Each has its node and its kind. One that the spelling leaves out is missing."""
    listed: tuple[ast.ExprNode, ...]


def unconvertible(node: ast.Node, message: str) -> CobkitError:
    """Returns the error for code that Lua cannot say."""
    return CobkitError(Diagnostic(ERROR, "", message, node.span))


class UnitScope:
    """This has the tree of a unit and the Lua names of all that it declares."""

    def __init__(self, unit: CompiledUnit, style: LuaStyle) -> None:
        code = unit.code
        self.unit = unit
        self.style = style
        self.engine = code.engine
        self.tree = _with_fallthroughs(build_tree(code.program, code.dialect, code.engine.name), unit)
        self.main = code.program.text.inclusions[0].source.path
        self.names = LuaNames()
        self.scripts = [self.names.take(name) for name in unit.cob.script_names]
        self.pieces = [self.names.take(symbol.name) for symbol in unit.symbols.pieces]
        self.statics = [self.names.take(symbol.name) for symbol in unit.symbols.statics]
        self.semantics = SEMANTICS[code.engine.name]
        self.parameter_counts: dict[int, int] = {}
        """By the number of a script, its plain function takes this many arguments."""
        self.holdings: dict[Symbol, Holding] = {}
        self.counters: set[Symbol] = set()
        """These variables are only tested, counted and compared with numbers, so they never stand for a piece."""
        self.constants: dict[str, NamedConstant] = {}
        self._sources = {inclusion.source.path: inclusion.source for inclusion in code.program.text.inclusions}
        self._comments: dict[str, CommentPool] = {}
        self._values: dict[ast.Node, int | None] = {}

    def comments(self, path: str) -> CommentPool:
        """Returns the comments of one of the unit's files."""
        if path not in self._comments:
            self._comments[path] = CommentPool(self._sources[path])
        return self._comments[path]

    def macros_in(self, node: ast.ExprNode) -> list[Definition]:
        """Returns the macros that a node's text comes from, the innermost first."""
        if node.origin is None:
            return []
        program, line = node.origin.program, node.origin.first[0]
        place = program.text.places[line]
        first, source, _ = program.locator.inclusion(place)
        if source.lexed[place - first].tokens == program.text.lines[line].tokens:
            return []
        return [use.definition for use in node.origin.macros_around()]

    def place_of(self, definition: Definition | None) -> tuple[str, int]:
        """Returns the file and the line of a #define. They are empty for a macro that no file defines."""
        if definition is None or definition.place == NOWHERE:
            return "", 0
        inclusion = self.unit.code.program.locator.inclusion(definition.place)
        return inclusion.source.path, definition.place - inclusion.first + 1

    def constant_for(self, wanted: str, text: str, definition: Definition | None) -> NamedConstant | None:
        """Returns the constant of a name, or None if the name stands for something else already."""
        if wanted not in self.constants:
            self.constants[wanted] = NamedConstant(self.names.take(wanted), text, *self.place_of(definition))
        return self.constants[wanted] if self.constants[wanted].text == text else None

    def is_skipped(self, script: int) -> bool:
        """Tells whether a script has no code at all, so that the engine leaves out each call and start of it."""
        cob = self.unit.cob
        end = cob.scripts[script + 1].entry if script + 1 < len(cob.scripts) else len(cob.words)
        return self.semantics.skips_empty_scripts and cob.scripts[script].entry == end

    def is_callin(self, script: int) -> bool:
        """Tells whether the engine knows a script by its name."""
        return self.unit.cob.script_names[script] in ENGINE_CALLINS[self.engine.name]

    def is_query(self, script: int) -> bool:
        """Tells whether the engine reads an answer from a script's parameters."""
        callin = ENGINE_CALLINS[self.engine.name].get(self.unit.cob.script_names[script])
        return callin is not None and bool(callin.answer)

    def operator_of(self, node: ast.Binary | ast.Unary) -> tuple[Opcode, list[ast.ExprNode]]:
        """Returns the opcode of an operator, and its operands."""
        if isinstance(node, ast.Binary):
            return OPCODES[self._meaning(INFIX[node.operator], node).opcode], [node.left, node.right]
        if node.operator == "-":
            return SUB, [ast.Number("0"), node.operand]
        return OPCODES[self._meaning(_PREFIX[node.operator], node).opcode], [node.operand]

    def operands_of(self, call: ast.CallExpr) -> Operands:
        """Returns the opcode of a call, and its operands."""
        meaning = self._meaning(call.form, call)
        opcode = OPCODES[meaning.opcode]
        named, listed = {}, call.args[:0]
        for kind, slot in zip(opcode.inline, meaning.inline):
            if slot != LEFT_OUT and kind != "count":
                named[kind] = call.args[slot], kind
        for (name, _), (slot, kind) in zip(opcode.pops, meaning.stack):
            if slot != LEFT_OUT and kind == "list":
                listed = call.args[slot:]
            elif slot != LEFT_OUT:
                named[name] = call.args[slot], kind
        return Operands(opcode, named, listed)

    def value_of(self, node: ast.ExprNode) -> int | None:
        """Returns what an expression is worth in COB, or None if that is known only in the game."""
        if node not in self._values:
            value = self._evaluate(node)
            self._values[node] = None if value is None else wrap(value)
        return self._values[node]

    def _evaluate(self, node: ast.ExprNode) -> int | None:
        match node:
            case ast.Number(text=text):
                return self.unit.scales.value_of(text) if text[0] in "[<" else plain_value(text, self.unit.code.dialect)
            case ast.Name(symbol=None, text=text):
                constant = CONSTANTS.get(text) or CONSTANTS.get(text.upper())
                return getattr(constant, "value" if hasattr(constant, "kind") else "number", None)
            case ast.Name(symbol=Symbol(kind="piece", number=number)):
                return number
            case ast.Group(bracket="[" | "<" as bracket) if (digits := bracketed_number(node)) is not None:
                text = digits.text if "." in digits.text else str(self.value_of(digits))
                return self.unit.scales.value_of(f"{bracket}{text}{']' if bracket == '[' else '>'}")
            case ast.Group():
                return self.value_of(node.inner)
            case ast.Binary() | ast.Unary():
                opcode, operands = self.operator_of(node)
                values = [self.value_of(operand) for operand in operands]
                formulas = ARITHMETIC[opcode.name]
                try:
                    return None if None in values else int((formulas.get(self.engine.name) or formulas[""])(*values))
                except ZeroDivisionError:
                    return opcode.engines[self.engine.name].by_zero
        return None

    def _meaning(self, form: Form, node: ast.Node) -> Meaning:
        meaning = self.unit.code.dialect.respell.get(form.number) or meaning_on(form, self.engine.name)
        if meaning is None and form.meanings and OPCODES[form.meanings[0].opcode].substitute:
            meaning = form.meanings[0]._replace(opcode=OPCODES[form.meanings[0].opcode].substitute)
        if meaning is None or self.engine.name not in OPCODES[meaning.opcode].engines:
            raise unconvertible(node, f"{self.engine.title} has no '{form.keyword}', so Lua has none either")
        return meaning


def _with_fallthroughs(tree: ast.SourceFile, unit: CompiledUnit) -> ast.SourceFile:
    """Marks the scripts that an old compiler gave no last return, so that they run on into the next."""
    if unit.code.dialect is DEFAULT_DIALECT:
        return tree
    blocks = unit.code.program.blocks
    found = differences(unit.code, unit.scales, [DEFAULT_DIALECT])
    open_ended = {blocks.script_at(each.doubt.clause) for each in found if each.quirk in MISSING_RETURNS}
    statements = list(tree.statements)
    for index, node in enumerate(statements):
        if isinstance(node, ast.ScriptDef) and node.name.symbol and node.name.symbol.number in open_ended:
            body = ast.Block((node.body, ast.KeywordStmt(_FALLTHROUGH)))
            statements[index] = ast.ScriptDef(node.name, node.parameters, body, origin=node.origin)
    return ast.SourceFile(tuple(statements))


def is_fallthrough(node: ast.Node) -> bool:
    """Tells whether a statement says that its script runs on into the next."""
    return isinstance(node, ast.KeywordStmt) and node.keyword == _FALLTHROUGH


def unwrapped(node: ast.ExprNode) -> ast.ExprNode:
    """Returns an expression without the brackets that change nothing."""
    while isinstance(node, ast.Group) and (node.bracket not in "[<" or bracketed_number(node) is None):
        node = node.inner
    return node


def bracketed_number(group: ast.Group) -> ast.Number | None:
    """Returns the plain number in a group, or None if it has anything else."""
    inner = group.inner
    while isinstance(inner, ast.Group) and inner.bracket == "(":
        inner = inner.inner
    return inner if isinstance(inner, ast.Number) and inner.text[0] not in "[<" else None


def scale_of(node: ast.ExprNode) -> str:
    """Returns `[` for a distance in brackets, `<` for an angle, and an empty text for all else."""
    node = unwrapped(node)
    opener = node.bracket if isinstance(node, ast.Group) else node.text[0] if isinstance(node, ast.Number) else ""
    return opener if opener in ("[", "<") else ""
