"""This module builds the syntax tree from the parser's flat clauses."""

from __future__ import annotations

from collections.abc import Sequence

from cobkit.base.spec_types import Form
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos import ast, clauses
from cobkit.bos.ast import ExprNode, StmtNode
from cobkit.bos.blocks import NONE, SKIPPED
from cobkit.bos.clauses import DECLARED_KINDS, Bracketed, Chain, Clause, FormCall, WordClause
from cobkit.bos.grouping import Operation, group
from cobkit.bos.origins import Address, Origin
from cobkit.bos.preprocessor import ASM
from cobkit.bos.program import Program
from cobkit.bos.slots import OperandSlot, slots_of
from cobkit.bos.symbols import VARIABLES, SymbolTable, collect_symbols, is_constant_for

_VALUE = OperandSlot("value", "number", False)


def build_tree(program: Program, dialect: Dialect, engine: str) -> ast.SourceFile:
    """Returns the tree of a unit, with operators grouped as the dialect does. Broken statements are left out."""
    return TreeBuilder(program, dialect, engine).file()


class TreeBuilder:
    """This makes nodes of a unit's clauses, all at once or one at a time.

    Clauses keep no places. So it moves through their tokens as it goes, by the length of each part's text.
    """

    def __init__(self, program: Program, dialect: Dialect, engine: str) -> None:
        self.symbols: SymbolTable = collect_symbols(program.clauses, program.blocks)
        self._program = program
        self._dialect = dialect
        self._engine = engine
        self._slots: dict[int, list[OperandSlot]] = {}
        self._clause = 0
        self._script = NONE
        self._tokens: Sequence[str] = ()
        self._addresses: list[Address] = []
        self._next = 0

    def file(self) -> ast.SourceFile:
        """Returns the whole tree."""
        last = self._program.blocks.last
        # Working from the end, each body is finished before the clause that owns it, with no recursion.
        done: list[tuple[int, StmtNode]] = []
        branches: dict[int, StmtNode] = {}
        for index in reversed(range(len(last))):
            clause = self._program.clauses[index]
            word = clause.text if isinstance(clause, WordClause) else ""
            if last[index] == SKIPPED or word == "}":
                continue
            inner: list[StmtNode] = []
            while done and done[-1][0] <= last[index]:
                inner.append(done.pop()[1])
            if word == "else":
                branches[index] = _as_body(inner)
                continue
            otherwise = branches.pop(last[index] + 1, None) if isinstance(clause, clauses.IfClause) else None
            end = last[index] if otherwise is None else last[last[index] + 1]
            done.append((index, self._statement(index, clause, inner, otherwise, end)))
            if (
                word == "{"
                and inner
                and isinstance(inner[0], ast.Verbatim)
                and not inner[0].text.lstrip().startswith(".")
            ):
                done.append((index, ast.Verbatim(ASM)))
        return ast.SourceFile(tuple([node for _, node in reversed(done)]))

    def statement(self, index: int, clause: Clause | None = None) -> StmtNode:
        """Returns the node of one clause, with an empty body. A given `clause` is the sound start of a broken one."""
        return self._statement(index, clause or self._program.clauses[index], [], None, index)

    def fragment(self, clause: Clause, tokens: Sequence[str]) -> StmtNode:
        """Returns the node of a clause that was parsed from other tokens than the unit's. It has no origin."""
        self._clause, self._script, self._next = 0, NONE, 0
        self._tokens, self._addresses = [token for token in tokens if token], []
        return self._node(clause, [], None, None)

    def _statement(
        self, index: int, clause: Clause, inner: list[StmtNode], otherwise: StmtNode | None, end: int
    ) -> StmtNode:
        program = self._program
        self._clause, self._script, self._next = index, program.blocks.script_at(index), 0
        self._addresses = self._addresses_of(index)
        self._tokens = [program.text.lines[line].tokens[at] for line, at in self._addresses]
        closer = self._addresses if end == index else self._addresses_of(min(end, len(program.clauses) - 1))
        return self._node(clause, inner, otherwise, Origin(program, self._addresses[0], closer[-1]))

    def _node(
        self, clause: Clause, inner: list[StmtNode], otherwise: StmtNode | None, origin: Origin | None
    ) -> StmtNode:
        match clause:
            case clauses.CallClause() | clauses.AssignClause():
                return self._simple(clause, origin)
            case WordClause(text="{"):
                return ast.Block(tuple(inner), origin=origin)
            case WordClause():
                return ast.KeywordStmt(clause.text.removesuffix(";"), origin=origin)
            case clauses.IfClause():
                self._pass("if(")
                return ast.If(self._expression(clause.condition, _VALUE), _as_body(inner), otherwise, origin=origin)
            case clauses.LoopClause():
                return self._loop(clause, _as_body(inner), origin)
            case clauses.HeaderClause():
                name = self._declared(clause.name, "script")
                parameters = tuple([self._declared(name, "local") for name in clause.parameters])
                return ast.ScriptDef(name, parameters, _as_body(inner), origin=origin)
            case clauses.DeclareClause():
                self._pass(clause.keyword)
                names = tuple([self._declared(name, DECLARED_KINDS[clause.keyword]) for name in clause.names])
                return ast.Declare(clause.keyword, names, origin=origin)
            case clauses.LabelClause():
                return ast.Label(self._declared(clause.name, "label"), origin=origin)
        assert isinstance(clause, clauses.VerbatimClause)
        return ast.Verbatim(clause.text.strip(), origin=origin)

    def _loop(self, clause: clauses.LoopClause, body: StmtNode, origin: Origin | None) -> StmtNode:
        self._pass(clause.keyword + "(")
        if clause.keyword == "while":
            assert clause.condition is not None
            return ast.While(self._expression(clause.condition, _VALUE), body, origin=origin)
        init = self._simple(clause.first) if clause.first else None
        self._pass(";")
        condition = self._expression(clause.condition, _VALUE) if clause.condition else None
        self._pass(";")
        return ast.For(init, condition, self._simple(clause.step) if clause.step else None, body, origin=origin)

    def _simple(self, clause: Clause, origin: Origin | None = None) -> StmtNode:
        start = self._here()
        if isinstance(clause, clauses.CallClause):
            call = self._call(clause.call)
            return ast.CallStmt(call, origin=origin or call.origin)
        assert isinstance(clause, clauses.AssignClause)
        self._pass(clause.step)
        target = self._name(clause.name, VARIABLES)
        if clause.step:
            return ast.Increment(target, clause.step, origin=origin or self._since(start))
        self._pass("=")
        value = self._expression(clause.value, _VALUE)
        return ast.Assign(target, value, origin=origin or self._since(start))

    def _expression(self, expr: object, slot: OperandSlot) -> ExprNode:
        start = self._here()
        if isinstance(expr, str):
            return self._atom(expr, slot)
        if isinstance(expr, Chain):
            return self._operations(group(expr.operands, expr.operators, self._dialect), slot)
        if isinstance(expr, FormCall) and expr.form.role == "prefix":
            self._pass(expr.form.keyword)
            return ast.Unary(expr.form.keyword, self._expression(expr.slots[0], _VALUE), self._since(start))
        if isinstance(expr, FormCall):
            return self._call(expr)
        assert isinstance(expr, Bracketed)
        opener = self._tokens[start]
        if opener == "-" and isinstance(expr.inner, Chain):
            # The parser reads `-x` as `(0 - x)`.
            self._pass(opener)
            return ast.Unary("-", self._expression(expr.inner.operands[1], slot), self._since(start))
        self._pass(opener + "(" if expr.bracket == clauses.UNIT_VALUE else opener)
        inner = self._expression(expr.inner, slot)
        self._pass(")")
        return ast.Group(inner, expr.bracket, self._since(start))

    def _operations(self, root: object, slot: OperandSlot) -> ExprNode:
        """A chain may be of any length, so this keeps a stack of its own."""
        waiting: list[tuple[Operation, int, OperandSlot, ExprNode | None]] = []
        item = root
        while True:
            while isinstance(item, Operation):
                waiting.append((item, self._here(), slot, None))
                if len(item.operands) == 1:
                    self._pass(item.form.keyword)
                    slot = self._slots_of(item.form)[0]
                item = item.operands[0]
            node = self._expression(item, slot)
            while waiting:
                operation, start, slot, left = waiting.pop()
                form = operation.form
                if left is not None:
                    node = ast.Binary(left, form.keyword, node, self._since(start))
                elif form.role == "prefix":
                    node = ast.Unary(form.keyword, node, self._since(start))
                elif form.role != "infix":
                    node = ast.CallExpr(form, (node,), self._since(start))
                else:
                    self._pass(form.keyword)
                    waiting.append((operation, start, slot, node))
                    item = operation.operands[1]
                    break
            else:
                return node

    def _call(self, call: FormCall) -> ast.CallExpr:
        start = self._here()
        *texts, ending = call.form.template.replace(" ", "").split("{}")
        args = []
        for text, slot, content in zip(texts, self._slots_of(call.form), call.slots):
            self._pass(text)
            for number, expr in enumerate(content if isinstance(content, tuple) else [content]):
                self._pass("," if number else "")
                args.append(self._expression(expr, slot))
        self._pass(ending)
        return ast.CallExpr(call.form, tuple(args), self._since(start))

    def _atom(self, text: str, slot: OperandSlot) -> ExprNode:
        if slot.kind == "axis":
            return ast.Axis(text, self._take(text))
        if text[0] == '"':
            return ast.String(text, self._take(text))
        if not clauses.is_name(text):
            return ast.Number(text, self._take(text))
        if slot.is_inline and slot.kind != "value":
            return self._name(text, (slot.kind,))
        symbol = self.symbols.find_value(text, self._script, is_constant_for(text, slot.kind), self._clause)
        return ast.Name(text, symbol, self._take(text))

    def _name(self, text: str, kinds: tuple[str, ...]) -> ast.Name:
        return ast.Name(text, self.symbols.find(text, kinds, self._script, self._clause), self._take(text))

    def _declared(self, text: str, kind: str) -> ast.Name:
        """This searches for the name, since a broken declaration may have anything between its names."""
        starts = (text, text.partition("-")[0])
        while self._next < len(self._tokens) - 1 and self._tokens[self._next] not in starts:
            self._next += 1
        return self._name(text, (kind,))

    def _slots_of(self, form: Form) -> list[OperandSlot]:
        if form.number not in self._slots:
            self._slots[form.number] = slots_of(form, self._engine)
        return self._slots[form.number]

    def _addresses_of(self, clause: int) -> list[Address]:
        lines = self._program.text.lines
        line = self._program.line_of(clause)
        start, end = self._program.range_of(clause)
        addresses: list[Address] = []
        while end > 0:
            size = len(lines[line].tokens)
            addresses += [(line, index) for index in range(start, min(end, size)) if lines[line].tokens[index]]
            line, start, end = line + 1, 0, end - size
        return addresses

    def _here(self) -> int:
        return min(self._next, len(self._tokens) - 1)

    def _pass(self, text: str) -> None:
        """Moves past the tokens that spell a text."""
        length = len(text)
        while length > 0 and self._next < len(self._tokens):
            length -= len(self._tokens[self._next])
            self._next += 1

    def _take(self, text: str) -> Origin | None:
        start = self._here()
        self._pass(text)
        return self._since(start)

    def _since(self, start: int) -> Origin | None:
        if not self._addresses:
            return None
        return Origin(self._program, self._addresses[start], self._addresses[max(start, self._next - 1)])


def _as_body(statements: list[StmtNode]) -> StmtNode:
    """A label or a directive before a body with no braces makes more than one statement of it."""
    if len(statements) > 1:
        return ast.Block(tuple(statements))
    return statements[0] if statements else ast.KeywordStmt("")
