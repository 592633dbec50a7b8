"""Finds the branches and loops that compile to exactly a body's jumps. Other jumps become `goto`."""

# native: code

from __future__ import annotations

from collections.abc import Callable

from cobkit.base import limits
from cobkit.bos.syntax import Action, Assign, Clause, Declare, If, Label, Loop, Phrase, Verbatim, Word
from cobkit.decompiler.old_listing import label_name
from cobkit.generated import opcodes
from cobkit.generated.forms import FORMS, SPELLINGS
from cobkit.ir.cfg import Body
from cobkit.ir.statements import Statement

OPEN, CLOSE, ELSE = Word("{"), Word("}"), Word("else")
_BREAK, _CONTINUE, _RETURN, _ASM = Word("break"), Word("continue"), Word("return"), Verbatim("__asm")
_GOTO, _UNLESS = (FORMS[SPELLINGS[opcode.name][0]] for opcode in (opcodes.JUMP, opcodes.JUMP_IF_FALSE))
_BARE_RETURN = (opcodes.RETURN.word,)
_ALLOCATION = (opcodes.STACK_ALLOC.word,)

STRUCTURED, FLAT, ASSEMBLY = range(3)
"""Ever plainer ways to write a body."""


class _Block:
    __slots__ = ("end", "head", "is_braced", "loop", "other_end", "resume", "step", "top")

    def __init__(self, end: int, resume: int, loop: _Block | None) -> None:
        self.end = end
        """The index of the first statement that is not in it."""
        self.resume = resume
        """Past the jump that closes it, if there is one."""
        self.loop = loop
        self.other_end = -1
        """Of its `else`."""
        self.is_braced = True
        self.top = -1
        self.step = -1
        """The statement that could be a loop's step."""
        self.head = -1
        """The index of a loop's clause."""


class Structure:
    """`clauses` holds each statement's own clause, or None where it must be listed by `listed`."""

    def __init__(
        self,
        body: Body,
        clauses: list[Clause | None],
        listed: Callable[[Statement], list[Clause]],
        labels: set[int],
        can_label: set[int],
        level: int,
    ) -> None:
        self._body = body
        self._statements = body.statements
        self._own = clauses
        self._listed = listed
        self._labels = labels
        self._can_label = can_label
        self._level = level
        self._count = len(body.statements)
        self.clauses: list[Clause] = []
        self.positions: list[int] = []
        """Of the code behind each clause."""
        self.gotos: set[int] = set()
        """The positions that need a label."""
        self.is_rough = False
        """It has a `goto` or an `__asm`."""
        self._blocks = [_Block(self._count, self._count, None)]
        self._targets = {
            index: self._count if statement.target == body.code_end else body.index_at.get(statement.target, -1)
            for index, statement in enumerate(body.statements)
            if statement.target is not None
        }
        self._sources: dict[int, list[int]] = {}
        for index, target in self._targets.items():
            self._sources.setdefault(target, []).append(index)

    def write(self, start: int) -> None:
        """From a statement on; those before it are the parameters."""
        own, blocks, positions = self._own, self._blocks, self._body.positions
        special = {*self._targets, *[i for i, clause in enumerate(own) if not isinstance(clause, (Action, Assign))]}
        special.update(self._body.index_at[at] for at in self._labels if at in self._body.index_at)
        stops = iter(sorted(special))
        stop = -1
        index = start
        while True:
            block = blocks[-1]
            if index >= block.end:
                if len(blocks) == 1:
                    break
                index = self._close(block)
                continue
            while stop < index:
                stop = next(stops, self._count)
            if stop > index:
                end = min(stop, block.end)
                self.clauses += own[index:end]  # type: ignore[arg-type]
                self.positions += positions[index:end]
                index = end
            else:
                self._label(index)
                index = self._special(index, block)
        self._label(self._count)

    def _add(self, index: int, *clauses: Clause) -> None:
        self.clauses += clauses
        self.positions += [self._position(index)] * len(clauses)

    def _position(self, index: int) -> int:
        return self._body.positions[index] if index < self._count else self._body.code_end

    def _is_labelled(self, index: int) -> bool:
        return self._position(index) in self._labels

    def _label(self, index: int) -> None:
        if self._labels and self._is_labelled(index):
            self._add(index, Label(label_name(self._position(index))))

    def _special(self, index: int, block: _Block) -> int:
        """Writes what starts at a statement, and gives the next one to look at."""
        clause, statement = self._own[index], self._statements[index]
        if isinstance(clause, Declare):
            return self._variables(index, clause, block)
        if isinstance(clause, If) and self._level == STRUCTURED and self._open(index, clause, block):
            return index + 1
        if self._is_jump(index) and self._level == STRUCTURED and (word := self._exit_word(index, block.loop)):
            self._add(index, word)
        elif statement.target in self._can_label and (isinstance(clause, If) or self._is_jump(index)):
            assert statement.target is not None
            label = label_name(statement.target)
            self._add(
                index,
                Action(
                    Phrase(_UNLESS, [clause.condition, label]) if isinstance(clause, If) else Phrase(_GOTO, [label])
                ),
            )
            self._note_rough(statement)
        elif isinstance(clause, (Action, Assign)):
            self._add(index, clause)
        else:
            continues = self.is_rough and self.clauses[-1:] == [CLOSE] and self.clauses[-2] is self._last_listed
            if continues:
                del self.clauses[-1], self.positions[-1]
            self._add(index, *([] if continues else [_ASM, OPEN]), *self._listed(statement), CLOSE)
            self._last_listed = self.clauses[-2]
            self._note_rough(statement)
        return index + 1

    _last_listed: Clause | None = None

    def _note_rough(self, statement: Statement) -> None:
        self.is_rough = True
        if statement.target is not None and statement.target in self._can_label:
            self.gotos.add(statement.target)

    def _variables(self, index: int, first: Declare, block: _Block) -> int:
        if self.is_bare_return(index) and index + 1 < block.end:
            self._add(index, _RETURN)
            return index + 2
        names = list(first.names)
        end = index + 1
        while end < block.end and isinstance(more := self._own[end], Declare):
            if self._is_labelled(end) or self.is_bare_return(end):
                break
            names += more.names
            end += 1
        self._add(index, Declare("var", names))
        return end

    def is_bare_return(self, index: int) -> bool:
        return is_bare_return(self._body, index, self._labels)

    def _is_jump(self, index: int) -> bool:
        shape = self._statements[index].shape
        return shape.is_tree and shape.nodes[-1].opcode is opcodes.JUMP and self._level != ASSEMBLY

    def _open(self, index: int, test: If, block: _Block) -> bool:
        after = self._targets[index]
        if not index < after <= block.end or len(self._blocks) > limits.BLOCK_DEPTH // 3:
            return False
        closer = after - 1
        goes_to = self._targets[closer] if closer > index and self._is_jump(closer) else -1
        if goes_to == index:
            self._open_loop(index, test, closer)
            return True
        inner = _Block(after, after, block.loop)
        if after <= goes_to <= block.end and not any(index < at < closer for at in self._sources[after][-3:]):
            inner.end, inner.other_end = closer, goes_to
        self._add(index, test, OPEN)
        self._blocks.append(inner)
        return True

    def _open_loop(self, index: int, test: If, closer: int) -> None:
        loop = _Block(closer, closer + 1, None)
        loop.loop, loop.top = loop, index
        step = self._own[closer - 1]
        restarts = [at for at in self._sources[index] if index < at < closer]
        is_last = closer not in self._sources and not self._is_labelled(closer)
        if isinstance(step, (Assign, Action)) and is_last and not restarts and not self._is_labelled(closer - 1):
            loop.step = closer - 1
        clause = Loop("while", test.condition)
        if loop.step >= 0 and self._counts(index, loop.step):
            clause = Loop("for", test.condition, self.clauses.pop(), step)
            self.positions.pop()
            loop.end = loop.step
        loop.head = len(self.clauses)
        self._add(index, clause, OPEN)
        self._blocks.append(loop)

    def _counts(self, test: int, step: int) -> bool:
        """The statement before the loop sets the variable that it tests and steps."""
        first, last = self.clauses[-1] if self.clauses else None, self._own[step]
        if not (isinstance(first, Assign) and isinstance(last, Assign) and first.name == last.name):
            return False
        *read, variable = self._statements[step].references
        return variable in read and variable in self._statements[test].references

    def _exit_word(self, index: int, loop: _Block | None) -> Word | None:
        target = self._targets[index]
        if loop is None or target < 0:
            return None
        if target == loop.step:
            head = self.clauses[loop.head]
            assert isinstance(head, Loop)
            self.clauses[loop.head] = Loop("for", head.condition, head.first, self._own[target])
            loop.end = target
            return _CONTINUE
        return _BREAK if target == loop.resume else _CONTINUE if target == loop.top else None

    def _close(self, block: _Block) -> int:
        self._blocks.pop()
        if block.end < block.resume:
            self._label(block.resume - 1)
        if block.is_braced:
            self._add(max(block.resume - 1, 0), CLOSE)
        if block.other_end >= 0:
            other = _Block(block.other_end, block.other_end, block.loop)
            other.is_braced = not self._is_one_if(block.resume, block.other_end)
            self._add(block.end, ELSE, *[OPEN] * other.is_braced)
            self._blocks.append(other)
        return block.resume

    def _is_one_if(self, start: int, end: int) -> bool:
        if start == end or not isinstance(self._own[start], If) or self._is_labelled(start):
            return False
        after = self._targets[start]
        if not start < after <= end or len(self._blocks) >= limits.BLOCK_DEPTH // 3:
            return False
        goes_to = self._targets[after - 1] if after - 1 > start and self._is_jump(after - 1) else -1
        has_else = goes_to == end and not any(start < at < after - 1 for at in self._sources[after][-3:])
        return goes_to != start and (after == end or has_else)


def is_allocation(statement: Statement) -> bool:
    return statement.words == _ALLOCATION


def is_bare_return(body: Body, index: int, labels: set[int]) -> bool:
    """Scriptor's `return;` reserves a slot, and returns what is in it."""
    following = body.statements[index + 1 : index + 2]
    if not following or following[0].words != _BARE_RETURN or not is_allocation(body.statements[index]):
        return False
    return body.positions[index + 1] not in body.targets and body.positions[index + 1] not in labels
