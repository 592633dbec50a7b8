"""This module finds the branches and loops that compile to exactly a function's jumps. Other jumps become `goto`."""

# native: code

from __future__ import annotations

from bisect import bisect_left, bisect_right

from cobkit.asm.disassembler import InstructionWriter, label_name
from cobkit.base import limits
from cobkit.base.light_typing import Final, final
from cobkit.bos.ast import (
    Block,
    Declare,
    ExprNode,
    For,
    If,
    KeywordStmt,
    Label,
    Name,
    StmtNode,
    Verbatim,
    While,
)
from cobkit.decompiler.trees import TreeWriter
from cobkit.generated import opcodes
from cobkit.ir.cfg import ELSEWHERE, jump_target
from cobkit.ir.nodes import Function, Statement, Variable

# These are ever plainer ways to write a function.
STRUCTURED: Final = 0
FLAT: Final = 1
ASSEMBLY: Final = 2

# The compiler writes `if`, `else` and loops with these two.
_TEST: Final = opcodes.JUMP_IF_FALSE.word
_JUMP: Final = opcodes.JUMP.word
_DEEPEST: Final = limits.BLOCK_DEPTH // 3
_NONE: Final = -1


class _Region:
    """These statements will become one block: the function's body, a branch of an `if`, or the body of a loop."""

    def __init__(self, test: int, end: int, resume: int, loop: _Region | None) -> None:
        self.test = test
        """This is the test that opens it."""
        self.end = end
        """This is the first statement that is not in it."""
        self.resume = resume
        """This is the statement after it, past the jump that closes it if there is one."""
        self.loop = loop
        """This is the innermost loop around it."""
        self.items: list[StmtNode] = []
        self.is_loop = False
        self.else_end = _NONE
        self.then: Block | None = None
        """For an `else`, this is the branch before it."""
        self.step = _NONE
        """For a loop, this statement could be the step of a `for`. It is one if the region ends there."""
        self.init: StmtNode | None = None


@final
class Structurer:
    """A Structurer nests the statements of one function.

    `own` holds what a StatementWriter gave for each statement, which is None where it needs `__asm`. `labels` are
    the positions that get a label.
    """

    def __init__(
        self,
        function: Function,
        own: list[StmtNode | None],
        labels: set[int],
        level: int,
        trees: TreeWriter,
        listing: InstructionWriter,
    ) -> None:
        self._function = function
        self._statements = function.statements
        self._own = own
        self._labels = labels
        self._level = level
        self._trees = trees
        self._listing = listing
        self._assembly: list[StmtNode] = []
        """These lines will be the `__asm` block that is open."""
        self._regions: list[_Region] = []
        self._targets = [ELSEWHERE] * len(own)
        """For a jump, this is the index of the statement that it goes to."""
        for index in function.jumps:
            statement = function.statements[index]
            if statement.target != function.end or function.code_end == function.end:
                self._targets[index] = jump_target(function, statement)
        self._known_sources: dict[int, list[int]] | None = None
        self.gotos: list[int] = []
        """The jumps that stay jumps go to these positions."""
        self.is_rough = False
        """It has written a `goto` or an `__asm`."""

    def nest(self, start: int) -> list[StmtNode]:
        """Returns the function's body. The statements before `start` reserve the parameters."""
        count = len(self._statements)
        body = region = _Region(_NONE, count, count, None)
        self._regions.append(body)
        index = start
        while index < count or region is not body:
            if index >= region.end:
                index = self._close(region)
            elif isinstance(line := self._own[index], Verbatim) and not self._labels:
                region.items.append(line)
                index += 1
                continue
            else:
                self._add_label(index, region)
                index = self._add(index, region)
            region = self._regions[-1]
        self._add_label(count, body)
        return body.items

    def _position(self, index: int) -> int:
        return self._statements[index].position if index < len(self._statements) else self._function.code_end

    def _is_labelled(self, index: int) -> bool:
        return len(self._labels) > 0 and self._position(index) in self._labels

    def _add_label(self, index: int, region: _Region) -> None:
        if self._is_labelled(index):
            region.items.append(Label(Name(label_name(self._position(index)))))

    def _add(self, index: int, region: _Region) -> int:
        """Writes what starts at a statement, and returns the next one to look at."""
        node, statement = self._own[index], self._statements[index]
        if node is None:
            self._add_assembly(index, region)
        elif statement.op.allocates:
            return self._add_variables(index, region)
        elif not statement.op.label_at:
            region.items.append(node)
        elif not (self._level == STRUCTURED and self._structure_jump(index, region)):
            region.items.append(self._trees.tree(statement))
            self._note_rough(index)
        return index + 1

    def _note_rough(self, index: int) -> None:
        self.is_rough = True
        target = self._statements[index].target
        if target is not None and target in self._listing.labels:
            self.gotos.append(target)

    def _add_assembly(self, index: int, region: _Region) -> None:
        """Writes a statement as instructions. The last one of a run puts them all in one `__asm` block."""
        items, statement = region.items, self._statements[index]
        if not self._assembly:
            items.append(Verbatim("__asm", statement.position))
        lines = self._listing.lines(statement.position, statement.end)
        self._assembly += [Verbatim(line, statement.position) for line in lines]
        self._note_rough(index)
        if index + 1 == region.end or self._own[index + 1] is not None or self._is_labelled(index + 1):
            items.append(Block(tuple(self._assembly)))
            self._assembly = []

    def _add_variables(self, index: int, region: _Region) -> int:
        first = self._own[index]
        if isinstance(first, KeywordStmt):
            region.items.append(first)
            return index + 2
        names: list[Name] = []
        end = index
        while end < region.end and (end == index or not self._is_labelled(end)):
            node = self._own[end]
            if not isinstance(node, Declare):
                break
            names += node.names
            end += 1
        region.items.append(Declare("var", tuple(names), self._position(index)))
        return end

    def _is_jump(self, index: int) -> bool:
        return self._statements[index].op.word == _JUMP and self._own[index] is not None

    def _structure_jump(self, index: int, region: _Region) -> bool:
        """Writes a jump as `if`, a loop, `break` or `continue`, if it can be one of these."""
        if self._statements[index].op.word == _TEST:
            return self._open(index, region)
        loop, target = region.loop, self._targets[index]
        if loop is None or target == ELSEWHERE or not self._is_jump(index):
            return False
        if target == loop.step:
            loop.end = target
        elif target != loop.resume and target != loop.test:
            return False
        region.items.append(KeywordStmt("break" if target == loop.resume else "continue", self._position(index)))
        return True

    def _open(self, test: int, outer: _Region) -> bool:
        after = self._targets[test]
        if not test < after <= outer.end or len(self._regions) > _DEEPEST:
            return False
        last = after - 1
        goes_to = self._targets[last] if last > test and self._is_jump(last) else ELSEWHERE
        if goes_to == test:
            region = self._loop(test, last, outer)
        else:
            region = _Region(test, after, after, outer.loop)
            # The last jump is no `else` if a test inside also goes to just after it.
            if after <= goes_to <= outer.end and not self._has_jump_between(test, last, after):
                region.end = last
                region.else_end = goes_to
        self._regions.append(region)
        return True

    def _sources(self) -> dict[int, list[int]]:
        """Returns the jumps to each statement. Only an `else` or a loop needs them."""
        if self._known_sources is None:
            self._known_sources = {}
            for index in self._function.jumps:
                self._known_sources.setdefault(self._targets[index], []).append(index)
        return self._known_sources

    def _has_jump_between(self, first: int, last: int, target: int) -> bool:
        sources = self._sources()[target]
        return bisect_right(sources, first) < bisect_left(sources, last)

    def _loop(self, test: int, closer: int, outer: _Region) -> _Region:
        loop = _Region(test, closer, closer + 1, None)
        loop.loop = loop
        loop.is_loop = True
        step = closer - 1
        restarts = any([test < at < closer for at in self._sources()[test]])
        is_entered = closer in self._sources() or self._is_labelled(closer) or self._is_labelled(step)
        is_simple = isinstance(self._own[step], Verbatim)
        if is_simple and not restarts and not is_entered and not self._function.is_bare_return(step - 1):
            loop.step = step
            if outer.items and test > 0 and outer.items[-1] is self._own[test - 1] and self._counts(test, step):
                outer.items.pop()
                loop.init = self._trees.tree(self._statements[test - 1])
                loop.end = step
        return loop

    def _counts(self, test: int, step: int) -> bool:
        """Tells whether the statement before a loop sets the variable that the loop tests and steps."""
        variable = _assigned(self._statements[test - 1])
        if variable is None or variable != _assigned(self._statements[step]):
            return False
        references = self._statements[step].references
        return references[-1] in references[:-1] and references[-1] in self._statements[test].references

    def _close(self, region: _Region) -> int:
        """Ends the innermost region, and returns the statement after it."""
        self._regions.pop()
        outer = self._regions[-1]
        last = region.resume - 1
        if region.end < region.resume:
            self._add_label(last, region)
        items = tuple(region.items)
        position, condition = self._position(region.test), self._condition(region.test)
        if region.then is not None:
            is_one_if = len(items) == 1 and isinstance(items[0], If)
            outer.items.append(If(condition, region.then, items[0] if is_one_if else Block(items), position))
            return region.resume
        block = Block(items, -1, self._position(last))
        if region.is_loop:
            region.loop = None
            if region.end != region.step:
                outer.items.append(While(condition, block, position))
            else:
                position = region.init.position if region.init else position
                step = self._trees.tree(self._statements[region.step])
                outer.items.append(For(region.init, condition, step, block, position))
        elif region.else_end == _NONE:
            outer.items.append(If(condition, block, None, position))
        else:
            other = _Region(region.test, region.else_end, region.else_end, region.loop)
            other.then = block
            self._regions.append(other)
        return region.resume

    def _condition(self, test: int) -> ExprNode:
        node = self._own[test]
        assert isinstance(node, If)
        return node.condition


def _assigned(statement: Statement) -> Variable | None:
    return statement.pattern.nodes[-1].variable if statement.op.variable_kind else None
