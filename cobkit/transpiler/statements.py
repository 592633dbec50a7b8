"""This module writes the statements of one function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cobkit.bos import ast
from cobkit.bos.symbols import Symbol
from cobkit.generated.opcodes import BATCH_LUA, POP_STACK
from cobkit.transpiler.comments import without_blank_ends
from cobkit.transpiler.expressions import ExpressionWriter
from cobkit.transpiler.holdings import variables_of
from cobkit.transpiler.lua_text import LuaExpr, LuaNames, call, literal, quoted
from cobkit.transpiler.scope import Operands, UnitScope, is_fallthrough, unconvertible
from cobkit.transpiler.spellings import call_for

LINE_MARK = "\0"
"""Until a file is finished, this and the number of its line in the source follow each statement."""

_NO_JUMPS = "Lua 5.1 has no goto; write this with 'if' and 'while'"


class Ending(NamedTuple):
    """This says how a function gives its result."""

    result: Callable[[ast.ExprNode | None], str]
    """It gives the Lua for a `return` with this value, or an empty text if there is nothing to return."""
    answers: dict[ast.StmtNode, str]
    """These assignments of the answer become returns of this text."""


class BodyWriter:
    """This writes the body of a function, with its comments and blank lines."""

    def __init__(
        self, scope: UnitScope, script: ast.ScriptDef, values: ExpressionWriter, names: LuaNames, ending: Ending
    ) -> None:
        self._scope = scope
        self._script = script
        self._values = values
        self._names = names
        self._ending = ending
        self._comments = scope.comments(script.path)
        self._line = first_line(script)
        self._breaks: list[str] = []
        """For each loop around the statement, this is the variable that carries a `break` out of a `repeat`."""
        self.declaring: set[ast.StmtNode] = set()
        """These assignments also declare their variables."""
        self.flashes = False
        """Here `show` draws a muzzle flash."""

    def body(self) -> list[str]:
        """Returns the lines of the function's body."""
        lines = self._block(self._script.body, is_last=True)
        if can_finish(self._script.body) and not self._ending.answers:
            lines += self._return(None, is_last=True)
        return lines

    def _block(self, body: ast.StmtNode, is_last: bool = False) -> list[str]:
        statements = reachable(body)
        lines: list[str] = []
        for statement in statements:
            lines += self._comments_up_to(first_line(statement), statement)
            is_simple = not isinstance(statement, ast.If | ast.While | ast.For)
            beside = self._comments.beside(self._line) if self._is_own(statement) else []
            written = self._statement(statement, is_last and statement is statements[-1])
            if len(beside) == 1 and written and (is_simple or len(written) > 1):
                written[0] += f" {beside.pop()}"
            # `x = gun` and then `return x` is simply `return gun`.
            target, _, value = lines[-1].partition(LINE_MARK)[0].partition(" = ") if lines else ("", "", "")
            if written == [f"return {target}"] and target in self._values.locals.values():
                lines.pop()
                written = [f"return {value}"]
            if written and self._is_own(statement):
                written[0] += f"{LINE_MARK}{first_line(statement)}"
            lines += beside + written
            if statement in self._ending.answers:
                break
        lines += self._comments_up_to(last_line(body), body)
        tidy = [line for index, line in enumerate(lines) if line or lines[index - 1]]
        return without_blank_ends(tidy)

    def _is_own(self, node: ast.Node) -> bool:
        return node.path == self._script.path

    def _comments_up_to(self, line: int, node: ast.Node) -> list[str]:
        if not self._is_own(node) or line <= self._line:
            return []
        first, self._line = self._line, line
        return self._comments.between(first, line)

    def _statement(self, node: ast.StmtNode, is_last: bool) -> list[str]:
        values = self._values
        match node:
            case ast.Assign() if node in self._ending.answers:
                return [f"return {self._ending.answers[node]}"]
            case ast.Assign(target=ast.Name(symbol=Symbol() as symbol)):
                value = values.stored_in(symbol, node.value)
                if symbol.kind == "local" and symbol not in values.locals:
                    return [f"local _ = {value.text}"] if value.has_effect else []
                return [f"{'local ' if node in self.declaring else ''}{values.variable(symbol)} = {value.text}"]
            case ast.Increment(target=ast.Name(symbol=Symbol() as symbol)):
                return [f"{values.variable(symbol)} = {values.variable(symbol)} {node.operator[0]} 1"]
            case ast.CallStmt():
                return self._call(node.call, is_last)
            case ast.If(otherwise=None) if values.truth(node.condition).text == "true" and can_finish(node.then):
                # Old tools wrote `if (TRUE)` around each frame of an animation.
                return self._block(node.then)
            case ast.If():
                return [*self._branches("if", node, is_last), "end"]
            case ast.While():
                return self._loop(node.condition, node.body, None)
            case ast.For():
                start = self._statement(node.init, False) if node.init else []
                return start + self._loop(node.condition, node.body, node.step)
            case ast.KeywordStmt(keyword="return"):
                return self._return(None, is_last)
            case ast.KeywordStmt(keyword="break") if self._breaks[-1]:
                return [f"{self._breaks[-1]} = true", "break"]
            case ast.KeywordStmt(keyword="break" | "continue"):
                return ["break"]
            case ast.KeywordStmt() if is_fallthrough(node):
                return self._fall_through()
            case ast.Verbatim(text=text) if not text.startswith("."):
                raise unconvertible(node, "an __asm block has no spelling in Lua")
        return []

    def _branches(self, keyword: str, node: ast.If, is_last: bool) -> list[str]:
        lines = []
        while True:
            lines += [f"{keyword} {self._values.truth(node.condition).text} then"]
            lines += indented(self._block(node.then, is_last))
            others = reachable(node.otherwise) if node.otherwise else []
            if len(others) != 1 or not isinstance(others[0], ast.If):
                break
            keyword, node = "elseif", others[0]
        otherwise = indented(self._block(node.otherwise, is_last)) if node.otherwise else []
        return lines + (["else", *otherwise] if otherwise else [])

    def _loop(self, condition: ast.ExprNode | None, body: ast.StmtNode, step: ast.StmtNode | None) -> list[str]:
        """Lua has no `continue`. It becomes a `break` out of a `repeat` that runs once."""
        jumps = loop_jumps(body)
        flag = self._names.take("isDone") if jumps == {"break", "continue"} else ""
        head = f"while {self._values.truth(condition).text if condition else 'true'} do"
        self._breaks.append(flag)
        lines = self._block(body)
        self._breaks.pop()
        if "continue" in jumps:
            lines = ["repeat", *indented(lines), "until true"]
        if flag:
            lines = [f"local {flag} = false", *lines, f"if {flag} then break end"]
        if step and ("continue" in jumps or not is_exit(reachable(body)[-1:])):
            lines += self._statement(step, False)
        return [head, *indented(lines), "end"]

    def _return(self, value: ast.ExprNode | None, is_last: bool) -> list[str]:
        result = self._ending.result(value)
        return [f"return {result}"] if result else [] if is_last else ["return"]

    def _fall_through(self) -> list[str]:
        number = self._script.name.symbol.number + 1 if self._script.name.symbol else 0
        is_never_run = self._scope.is_skipped(number - 1) and not self._scope.is_callin(number - 1)
        if number >= len(self._scope.scripts) or is_never_run:
            return self._return(None, is_last=True)
        variables = [LuaExpr(self._values.variable(variable)) for variable in variables_of(self._script)]
        text = call(self._scope.scripts[number], *self._arguments(number, variables)).text
        # The function of a query returns its answer, which is no result for a script of another kind.
        if self._scope.is_query(number) and not self._scope.is_query(number - 1):
            return [text, *self._return(None, is_last=True)]
        return [f"return {text}"]

    def _call(self, node: ast.CallExpr, is_last: bool) -> list[str]:
        operands = self._scope.operands_of(node)
        opcode = operands.opcode
        if opcode.flow in ("jump", "branch"):
            raise unconvertible(node, _NO_JUMPS)
        if opcode is POP_STACK and not node.args and self._has_empty_stack():
            return []
        if opcode.pops and not node.args and opcode.does != "effect":
            raise unconvertible(node, f"'{node.keyword}' works on COB's stack, which Lua does not have")
        if opcode.flow == "return":
            return self._return(node.args[0] if node.args else None, is_last)
        if "script" in operands.named:
            return [command.text] if (command := self._script_call(operands)) else []
        if opcode.engines[self._scope.engine.name].status == "ignored":
            return []
        text = self._values.command(node).text
        if opcode.does == "show" and self.flashes:
            return ["ShowFlare" + text[text.index("(") :]]
        return [text if text.endswith(")") or not opcode.pushes else f"local _ = {text}"]

    def _has_empty_stack(self) -> bool:
        """Some compilers drop a result of `play-sound` that Spring never gives. On an empty stack that does nothing."""
        scope = self._scope
        calls = [scope.operands_of(node) for node in scope.tree.find_all(ast.CallExpr) if node.form.meanings]
        called = [named["script"][0] for opcode, named, _ in calls if opcode.flow == "call" and "script" in named]
        is_called = any(isinstance(name, ast.Name) and name.symbol is self._script.name.symbol for name in called)
        return not is_called and not variables_of(self._script)

    def _script_call(self, operands: Operands) -> LuaExpr | None:
        opcode, engine = operands.opcode, self._scope.engine
        script = operands.named["script"][0]
        arguments = [self._values.number(argument) for argument in operands.listed]
        symbol = script.symbol if isinstance(script, ast.Name) else None
        text = script.text if isinstance(script, ast.Name) else ""
        name = self._scope.unit.cob.script_names[symbol.number] if symbol else text
        if opcode.does == "call_lua" or (opcode.flow == "call" and name.startswith(engine.lua_prefix)):
            return call(call_for(BATCH_LUA).function, quoted(name.removeprefix(engine.lua_prefix)), *arguments)
        if symbol is None:
            raise unconvertible(script, "there is no script of this name")
        if self._scope.is_skipped(symbol.number) and self._scope.is_callin(symbol.number):
            return None
        if opcode.flow == "call":
            return call(self._scope.scripts[symbol.number], *self._arguments(symbol.number, arguments))
        if self._scope.semantics.start_reverses:
            arguments.reverse()
        body = LuaExpr(self._scope.scripts[symbol.number])
        return call(call_for(opcode).function, body, *self._arguments(symbol.number, arguments))

    def _arguments(self, script: int, given: list[LuaExpr]) -> list[LuaExpr]:
        """A parameter that gets no argument is 0 in COB, and would be nil in Lua."""
        return given + [literal(0)] * (self._scope.parameter_counts[script] - len(given))


def indented(lines: list[str]) -> list[str]:
    """Returns lines one level further in."""
    return [f"\t{line}" if line else "" for line in lines]


def first_line(node: ast.Node) -> int:
    """Returns the line that a node starts on."""
    return _line_at(node, 0)


def last_line(node: ast.Node) -> int:
    """Returns the line that a node ends on."""
    return _line_at(node, 1)


def _line_at(node: ast.Node, end: int) -> int:
    if node.origin is None:
        return 0
    program = node.origin.program
    place = program.text.places[(node.origin.first, node.origin.last)[end][0]]
    return place - program.locator.inclusion(place).first + 1


def reachable(body: ast.StmtNode) -> list[ast.StmtNode]:
    """Returns the statements of a body up to the first that leaves it. Lua allows nothing after that one."""
    found: list[ast.StmtNode] = []
    pending = [body]
    while pending and not is_exit(found[-1:]):
        statement = pending.pop()
        if isinstance(statement, ast.Block):
            pending += reversed(statement.statements)
        elif not (isinstance(statement, ast.KeywordStmt) and not statement.keyword):
            found.append(statement)
    return found


def is_exit(statements: Sequence[ast.StmtNode]) -> bool:
    """Tells whether one of the statements leaves the block that it is in."""
    return any(isinstance(node, ast.KeywordStmt) or is_return(node) for node in statements)


def is_return(node: ast.StmtNode) -> bool:
    """Tells whether a statement is a `return`, with or without a value."""
    word = node.call if isinstance(node, ast.CallStmt) else node
    return isinstance(word, ast.CallExpr | ast.KeywordStmt) and word.keyword == "return"


def can_finish(body: ast.StmtNode) -> bool:
    """Tells whether a body may run to its end."""
    last = reachable(body)[-1:]
    if last and isinstance(last[0], ast.If) and last[0].otherwise:
        return can_finish(last[0].then) or can_finish(last[0].otherwise)
    return not is_exit(last)


def loop_jumps(body: ast.StmtNode) -> set[str]:
    """Returns which of `break` and `continue` a loop's own body has."""
    found: set[str] = set()
    for node in reachable(body):
        if isinstance(node, ast.KeywordStmt) and node.keyword in ("break", "continue"):
            found.add(node.keyword)
        elif isinstance(node, ast.If):
            found |= loop_jumps(node.then) | (loop_jumps(node.otherwise) if node.otherwise else set())
    return found
