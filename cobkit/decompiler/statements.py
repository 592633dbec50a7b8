"""This module writes one statement of the IR as a line of BOS, with no tree where it can."""

# native: code

from __future__ import annotations

from cobkit.base.light_typing import Final, final
from cobkit.bos.ast import (
    Block,
    CallStmt,
    If,
    KeywordStmt,
    StmtNode,
    Verbatim,
)
from cobkit.bos.printer import print_head
from cobkit.cob.decoder import COMPUTED, PORT, VARIABLE
from cobkit.decompiler.constants import ConstantWriter
from cobkit.decompiler.names import Names
from cobkit.decompiler.trees import DISCARD, GAP_MARK, SIGNAL_KINDS, Inexpressible, OpenWord, TreeWriter
from cobkit.generated import opcodes
from cobkit.ir.kinds import MEASURES, STATIC, Owned
from cobkit.ir.nodes import IRREGULAR, Function, Module, Statement, StatementPattern

_TEST: Final = opcodes.JUMP_IF_FALSE.word
_JUMP: Final = opcodes.JUMP.word
_NOT_FLAT: Final = COMPUTED | IRREGULAR | VARIABLE | PORT
_MOST_KEYS: Final = 32
"""A statement with more variables is not remembered, as its key would be slow to build."""
_NO_NAMES: Final[list[str]] = []
_GOTO: Final = KeywordStmt("goto")
_NO_BODY: Final = Block(())


class _GappedText:
    def __init__(self, texts: list[str], gaps: list[OpenWord]) -> None:
        self.texts = texts
        """These stand before, between and after the gaps."""
        self.gaps = gaps


@final
class StatementWriter:
    """A StatementWriter writes the statements of one file, function by function."""

    def __init__(self, module: Module, names: Names, kinds: dict[Owned, str], constants: ConstantWriter) -> None:
        self._module = module
        self._names = names
        self._kinds = kinds
        self._constants = constants
        self.trees = TreeWriter(module, names, kinds, constants)
        self._scales = f"{constants.distances.scale_text} {constants.angles.scale_text},"
        self._static_keys = self._variable_keys(STATIC, names.statics)
        self._local_keys = _NO_NAMES

    def enter(self, function: Function, slots: int) -> None:
        """Starts on a function that declares some locals."""
        local_names = self._names.locals[function.start][:slots] if slots else _NO_NAMES
        self._local_keys = self._variable_keys(function.start, local_names) if slots else _NO_NAMES
        self.trees.enter(function, local_names)

    def write(self, statement: Statement) -> StmtNode | None:
        """Returns the BOS for a statement, or None if BOS cannot say it. It is often one line of finished text.

        The two jumps that `if` and loops are made of get only a token: an `If` with no body, or a bare `goto`.
        """
        if not statement.is_tree:
            return None
        op = statement.op
        try:
            if op.word == _JUMP:
                return _GOTO if statement.target in self._module.labels else None
            if not statement.traits & _NOT_FLAT and not op.label_at:
                text = self._flat_text(statement)
                if text:
                    return Verbatim(text, statement.position)
            return self._write_like_before(statement)
        except Inexpressible:
            return None

    def _flat_text(self, statement: Statement) -> str:
        """Half of a game is calls with plain numbers, which need no tree. It returns nothing for an unusual one."""
        op, words, first = statement.op, statement.code, statement.position + 1
        count = (statement.last - statement.position) >> 1
        if op.word == DISCARD or count != (0 if op.count_at else len(op.kinds)):
            return ""
        zeros = 0
        for index in range(count):
            if words[first + 2 * index] == 0:
                zeros |= 1 << index
        spelling = self.trees.choose_spelling(op, statement.last, count, zeros)
        if not spelling.is_simple:
            return ""
        kinds = SIGNAL_KINDS if op.takes_signals else op.kinds
        parts = spelling.parts.copy()
        for index, slot in enumerate(spelling.slots):
            if not slot.kind:
                value = words[first + 2 * slot.index]
                parts[2 * index + 1] = self._constants.write(value, kinds[slot.index], True, False)
            elif slot.kind != "count":
                parts[2 * index + 1] = self.trees.reference_text(slot.kind, words[statement.last + slot.index])
        return "".join(parts)

    def _write_like_before(self, statement: Statement) -> StmtNode:
        """A game repeats its statements, so the text of a pattern is worked out once for each set of names."""
        pattern = statement.pattern
        key = "" if statement.traits & IRREGULAR else self._key(pattern)
        known: _GappedText | If | None = pattern.notes.get(key)
        if known is None:
            self._constants.is_particular = False
            if statement.op.word == _TEST:
                known = self._test(statement)
            elif statement.op.label_at:
                return self.trees.tree(statement)
            else:
                gaps: list[OpenWord] = []
                known = _GappedText(print_head(self.trees.tree(statement, gaps)).split(GAP_MARK), gaps)
            if key and not self._constants.is_particular:
                pattern.notes[key] = known
        if isinstance(known, _GappedText):
            return Verbatim(self._filled(known, statement), statement.position)
        if statement.target not in self._module.labels:
            raise Inexpressible
        return known

    def _test(self, statement: Statement) -> If:
        jump = self.trees.tree(statement)
        assert isinstance(jump, CallStmt)
        return If(jump.call.args[0], _NO_BODY)

    def _filled(self, known: _GappedText, statement: Statement) -> str:
        text = known.texts[0]
        for index, gap in enumerate(known.gaps):
            number = statement.code[statement.position + gap.offset]
            if gap.is_constant:
                filling = self._constants.write(number, gap.kind, gap.is_whole, False)
            else:
                filling = self.trees.reference_text(gap.kind, number)
            text = f"{text}{filling}{known.texts[index + 1]}"
        return text

    def _variable_keys(self, owner: int, names: list[str]) -> list[str]:
        """Returns, for each variable, a text with all that decides how statements with it are written."""
        keys: list[str] = []
        for number, name in enumerate(names):
            kind = self._kinds.get((owner, number))
            keys.append(f"{name}," if kind is None else f"{name} {kind} {self._scales if kind in MEASURES else ''},")
        return keys

    def _key(self, pattern: StatementPattern) -> str:
        """Returns a text that is the same wherever a pattern is written the same, or nothing if that is unknown."""
        if self._constants.hides_constants or len(pattern.variables) > _MOST_KEYS:
            return ""
        key = self._scales if pattern.may_have_measures and not pattern.has_open_numbers else ""
        for node in pattern.variables:
            is_local = node.op.variable_kind == "local"
            keys = self._local_keys if is_local else self._static_keys
            if not 0 <= node.operand < (self.trees.declared if is_local else len(keys)):
                return ""
            key = key + keys[node.operand] if key else keys[node.operand]
        return key or "text"
