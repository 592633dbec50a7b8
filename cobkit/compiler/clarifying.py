"""This module edits a source so that two dialects read it alike, and it keeps the meaning that it has now."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from cobkit.base.diagnostics import Diagnostic, Fix, TextEdit
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos import ast, edits
from cobkit.bos.lexer import TOKEN
from cobkit.bos.origins import Address, Origin
from cobkit.bos.parser import Mismatch, parse_clause
from cobkit.bos.printer import print_node
from cobkit.bos.tree_builder import TreeBuilder
from cobkit.cob.container import Cob
from cobkit.compiler.differences import DialectDifference, warned_differences
from cobkit.compiler.object_code import CompiledUnit
from cobkit.compiler.readings import ClauseReading, read
from cobkit.compiler.rebuilding import changed_meanings

_MOST_NODES = 200
"""A larger expression is generated, and is not edited."""
_MOST_FIXES = 500


def difference_fixes(unit: CompiledUnit, binary: Cob | None = None) -> dict[Diagnostic, Fix]:
    """Returns the fix of each dialect-difference warning that has one. Its edits may be in a header or a macro.

    A fix keeps what `binary` runs, where that is another dialect's reading. Else it keeps the unit's own reading.
    """
    code = unit.code
    changed = changed_meanings(code, unit.scales, binary) if binary else []
    running = {(difference.doubt.clause, difference.doubt.statement): difference for difference in changed}
    clarifier = _Clarifier(unit)
    fixes = {}
    for difference in [*changed, *warned_differences(code, unit.scales)][:_MOST_FIXES]:
        runs = running.get((difference.doubt.clause, difference.doubt.statement))
        with suppress(edits.EditError):
            if difference.quirk == "value":
                fix = clarifier.value_fix(runs or difference, keeps_own=runs is None)
            else:
                fix = clarifier.return_fix(difference)
            if fix:
                fixes[difference.diagnostic(code)] = fix
    return fixes


class _Clarifier:
    def __init__(self, unit: CompiledUnit) -> None:
        self._code = unit.code
        self._scales = unit.scales
        self._builders: dict[str, TreeBuilder] = {}

    def return_fix(self, difference: DialectDifference) -> Fix | None:
        """Writes out a return that cobkit adds."""
        code = self._code
        if difference.quirk not in ("final_return", "empty_script") or code.dialect is not DEFAULT_DIALECT:
            return None
        blocks = code.program.blocks
        header = blocks.scripts[blocks.script_at(difference.doubt.clause)]
        opener, closer = (self._statement(index, code.dialect) for index in (header + 1, difference.doubt.clause))
        if not (isinstance(opener, ast.Block) and opener.origin and closer.origin):
            return None
        statement = "return 0;" if code.dialect.final_return.get(code.draft.version, "zero") == "zero" else "return;"
        body = ast.Block((), origin=Origin(code.program, opener.origin.first, closer.origin.last))
        return Fix(f"Add '{statement}'", (edits.append(body, statement),))

    def value_fix(self, difference: DialectDifference, keeps_own: bool) -> Fix | None:
        """Edits each expression of the clause that the two dialects disagree on."""
        own, other = self._code.dialect, difference.dialect
        kept, rival = (own, other) if keeps_own else (other, own)
        trees = [_expressions(self._statement(difference.doubt.clause, dialect)) for dialect in (kept, rival)]
        found: list[TextEdit] = []
        for expression, rival_expression in zip(*trees):
            made = self._clarify(expression, rival_expression, difference, kept, rival)
            if made is None:
                return None
            found += made
        return Fix(f"Write it as {kept.title} reads it", tuple(found)) if found else None

    def _clarify(
        self,
        expression: ast.Node,
        rival_expression: ast.Node,
        difference: DialectDifference,
        kept: Dialect,
        rival: Dialect,
    ) -> list[TextEdit] | None:
        if len(expression.walk()) > _MOST_NODES:
            return None

        def reading(text: str, dialect: Dialect) -> ClauseReading | None:
            try:
                clause = parse_clause(("x", "=", *TOKEN.findall(text), ";"), 0)[0]
            except Mismatch:
                return None
            return read(clause, difference.doubt.target._replace(dialect=dialect.name), self._scales)

        wanted = reading(_text_with(expression, []), kept)

        def is_clear(text: str) -> bool:
            readings = [reading(text, dialect) for dialect in (kept, rival)]
            return all(wanted and found and found.has_values_of(wanted) for found in readings)

        for nodes in _parentheses_to_try(expression, rival_expression):
            if is_clear(_text_with(expression, nodes)):
                with suppress(edits.EditError):
                    return _merged([edit for node in nodes for edit in edits.parenthesize(node)])
        # Parentheses cannot change a number. Writing the value out would lose the name of a macro.
        text = wanted.text.removeprefix("x = ") if wanted else ""
        has_macros = any(node.origin and node.origin.macros_around() for node in expression.walk())
        return [edits.replace(expression, text)] if text and not has_macros and is_clear(text) else None

    def _statement(self, clause: int, dialect: Dialect) -> ast.StmtNode:
        if dialect.name not in self._builders:
            self._builders[dialect.name] = TreeBuilder(self._code.program, dialect, self._code.engine.name)
        return self._builders[dialect.name].statement(clause)


def _expressions(statement: ast.Node) -> list[ast.Node]:
    """Returns the whole expressions of a statement, each of which is grouped on its own."""
    found: list[ast.Node] = []
    for child in statement.call.args if isinstance(statement, ast.CallStmt) else statement.children():
        if isinstance(child, ast.StmtNode):
            found += _expressions(child)
        elif not isinstance(child, ast.Axis | ast.String):
            found.append(child)
    return found


def _parentheses_to_try(expression: ast.Node, rival: ast.Node) -> Iterator[list[ast.Node]]:
    """Yields sets of nodes, the smallest first."""
    shared = {_ends(node) for node in rival.walk()}
    operations: list[ast.Node] = [
        node for node in expression.walk() if isinstance(node, ast.Binary | ast.Unary | ast.CallExpr)
    ]
    enclosed = {_ends(node.inner) for node in expression.find_all(ast.Group)} | {_ends(expression)}
    bare = [node for node in operations if _ends(node) not in enclosed]
    disputed = [node for node in bare if _ends(node) not in shared]
    yield []
    yield from ([node] for node in disputed)
    yield disputed
    yield from ([node] for node in bare if node not in disputed)
    yield bare


def _merged(insertions: list[TextEdit]) -> list[TextEdit]:
    """Joins those at one place, so that `))` is not taken for one edit that two units both ask for."""
    texts: dict[TextEdit, str] = {}
    for edit in insertions:
        place = edit._replace(text="")
        texts[place] = texts.get(place, "") + edit.text
    return [place._replace(text=text) for place, text in texts.items()]


def _ends(node: ast.Node) -> tuple[Address, Address]:
    assert node.origin
    return node.origin.first, node.origin.last


def _text_with(expression: ast.Node, enclosed: list[ast.Node]) -> str:
    """Prints an expression with parentheses around some of its nodes."""

    def rebuilt(node: ast.ExprNode) -> ast.ExprNode:
        copy = node
        if isinstance(node, ast.Binary):
            copy = ast.Binary(rebuilt(node.left), node.operator, rebuilt(node.right))
        elif isinstance(node, ast.Unary):
            copy = ast.Unary(node.operator, rebuilt(node.operand))
        elif isinstance(node, ast.Group):
            copy = ast.Group(rebuilt(node.inner), node.bracket)
        elif isinstance(node, ast.CallExpr):
            copy = ast.CallExpr(node.form, tuple(map(rebuilt, node.args)))
        return ast.Group(copy) if node in enclosed else copy

    assert isinstance(expression, ast.ExprNode)
    return print_node(rebuilt(expression))
