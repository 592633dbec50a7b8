"""This module notes what the code does with each variable and signal, in the words of `spec/roles.yaml`."""

# native: code

from __future__ import annotations

from functools import cache

from cobkit.base.light_typing import Final, final
from cobkit.base.memo import remember
from cobkit.base.spec_types import Items
from cobkit.cob.constants import named_port
from cobkit.cob.decoder import VARIABLE
from cobkit.decompiler.names import SIGNAL
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.roles import ROLES
from cobkit.ir.kinds import STATIC, Owned
from cobkit.ir.nodes import Expr, Function, Module, StatementPattern

_NOT: Final = opcodes.LOGICAL_NOT.word
_EQUAL: Final = opcodes.EQUAL.word
_NOT_EQUAL: Final = opcodes.NOT_EQUAL.word
_ADD: Final = opcodes.ADD.word
_SUB: Final = opcodes.SUB.word
_LOCAL: Final = 0
"""In a remark, this stands for the function that has the statement."""

CLUE_BITS: Final = {
    text: 1 << number
    for number, text in enumerate(dict.fromkeys([text for role in ROLES for text in role.clues + role.unless]))
}
"""Each clue that a role asks about, such as `set in fire or shot`, is one bit."""


def _bits_by_use() -> dict[tuple[str, str], int]:
    found: dict[tuple[str, str], int] = {}
    for text, bit in CLUE_BITS.items():
        use, _, places = text.partition(" in ")
        for place in places.split(" or "):
            found[use, place] = found.get((use, place), 0) | bit
    return found


_BITS: Final = _bits_by_use()
"""These are under a use and its place. An empty place stands for any."""
_PLACES: Final = {place for _, place in _BITS}


def clues_of(use: str, place: str) -> int:
    """Returns the bits of the clues that a use in a place gives."""
    return _BITS.get((use, place), 0) | _BITS.get((use, ""), 0)


class Usage:
    """A Usage holds the clues to one variable or signal."""

    def __init__(self) -> None:
        self.clues = 0
        self.copies: list[tuple[Owned, str]] = []
        """It is set to the values of these statics, each in a place."""
        self.functions: list[Function] = []
        """These use it. For a signal, these set it as their mask."""


class _Remark:
    """A remark is what a statement tells about a variable or a signal in it."""

    def __init__(self, owner: int, number: int, is_user: bool) -> None:
        self.owner = owner
        self.number = number
        self.is_user = is_user
        """The statement's function is one of the usage's."""
        self.clues = 0
        self.copied: Owned | None = None


def find_usages(module: Module, parameters: dict[int, Items]) -> dict[Owned, Usage]:
    """Returns the clues to each variable and signal that the code uses."""
    engine = module.decoder.engine_name
    usages: dict[Owned, Usage] = {}
    for function in module.functions:
        reader: _ClueReader | None = None
        for statement in function.statements:
            if (statement.traits & VARIABLE or statement.op.takes_signals) and statement.is_tree:
                reader = reader or _reader_for(engine, function.name, parameters[function.start])
                for remark in reader.read(statement.pattern):
                    _add_remark(usages, remark, function, reader.place)
    return usages


def _add_remark(usages: dict[Owned, Usage], remark: _Remark, function: Function, place: str) -> None:
    subject = (function.start if remark.owner == _LOCAL else remark.owner, remark.number)
    usage = usages.get(subject)
    if usage is None:
        usage = usages[subject] = Usage()
    usage.clues |= remark.clues
    if remark.copied is not None:
        usage.copies.append((remark.copied, place))
    if remark.is_user and not (usage.functions and usage.functions[-1] is function):
        usage.functions.append(function)


_LAST_READERS: Final[dict[str, _ClueReader]] = {}
"""These are by the name of a script, which nearly always has the same engine and parameters as last time."""


def _reader_for(engine: str, script: str, parameters: Items) -> _ClueReader:
    last = _LAST_READERS.get(script)
    if last is not None and last.engine == engine and last.parameters == parameters:
        return last
    callin = ENGINE_CALLINS[engine].get(script)
    place = (callin.role if callin else "") or script[:1].upper() + script[1:]
    return remember(_LAST_READERS, script, _shared_reader(engine, place if place in _PLACES else "", parameters))


@cache
def _shared_reader(engine: str, place: str, parameters: Items) -> _ClueReader:
    return _ClueReader(engine, place, parameters)


@final
class _ClueReader:
    """A reader serves all scripts that are the same place to the roles, and have the same parameters."""

    def __init__(self, engine: str, place: str, parameters: Items) -> None:
        self.place = place
        self.engine = engine
        self.parameters = parameters

    def read(self, pattern: StatementPattern) -> list[_Remark]:
        remarks: list[_Remark] | None = pattern.notes.get(self)
        if remarks is None:
            nodes = pattern.nodes
            remarks = self._read_signals(nodes) if nodes[-1].op.takes_signals else self._read_variables(pattern)
            pattern.notes[self] = remarks
        return remarks

    def _note(self, remark: _Remark, use: str) -> None:
        remark.clues |= clues_of(use, self.place)

    def _read_signals(self, nodes: list[Expr]) -> list[_Remark]:
        is_sent = nodes[-1].opcode.does == "signal"
        remarks: list[_Remark] = []
        for node in nodes:
            # A number with several bits is several signals, and has no one name.
            if node.op.is_constant and node.operand > 0 and node.operand & (node.operand - 1) == 0:
                remarks.append(_Remark(SIGNAL, node.operand, not is_sent))
                self._note(remarks[-1], "sent" if is_sent else "set as mask")
        return remarks

    def _read_variables(self, pattern: StatementPattern) -> list[_Remark]:
        nodes = pattern.nodes
        root = nodes[-1]
        remarks: list[_Remark] = []
        for node in nodes:
            arguments = node.arguments
            for place, argument in enumerate(arguments):
                if not argument.op.variable_kind or self._parameter(argument):
                    continue
                remark = _variable_remark(argument)
                remarks.append(remark)
                self._note(remark, "read")
                if (node.op.word == _EQUAL or node.op.word == _NOT_EQUAL) and _are_variables(arguments):
                    self._note(remark, "compared")
                if pattern.flow == "branch":
                    self._note(remark, "tested")
                elif node is root:
                    is_answer = self._parameter(root) != "" and self.parameters[root.operand][1] == "piece"
                    self._note(remark, "answered" if is_answer else "passed to " + root.op.name)
                    if root.op.has_measures and len(arguments) == len(root.op.kinds):
                        self._note(remark, f"passed to {root.op.name} as {root.opcode.pops[place][0]}")
        if root.op.variable_kind and root.arguments and not self._parameter(root):
            remarks.append(_variable_remark(root))
            self._read_store(nodes, remarks[-1])
        return remarks

    def _read_store(self, nodes: list[Expr], remark: _Remark) -> None:
        root = nodes[-1]
        value = root.arguments[0]
        self._note(remark, "set")
        if value.op.is_constant:
            number = value.operand
            self._note(remark, "set to 0" if number == 0 else "set to 1" if number == 1 else "set to another number")
            return
        self._note(remark, "computed")
        if value.op.variable_kind == "static":
            remark.copied = (STATIC, value.operand)
        if value.arguments and value.arguments[0].variable == root.variable:
            if value.op.word == _NOT:
                self._note(remark, "toggled")
            elif (value.op.word == _ADD or value.op.word == _SUB) and value.arguments[-1].literal == 1:
                self._note(remark, "stepped")
        for node in nodes:
            source = self._source(node) if node is not root else ""
            if source:
                self._note(remark, "computed from " + source)
                if node is value:
                    self._note(remark, "set from " + source)

    def _parameter(self, node: Expr) -> str:
        """Returns the name of the call-in's parameter that an instruction loads or stores, or nothing."""
        if node.op.variable_kind == "local" and 0 <= node.operand < len(self.parameters):
            return self.parameters[node.operand][0]
        return ""

    def _source(self, node: Expr) -> str:
        """Returns the name of the port or the parameter that an instruction reads, or nothing."""
        if node.op.access and node.arguments:
            port = named_port(node.arguments[0].literal, self.engine)
            return port.name if port else ""
        if node.op.variable_kind == "local" and 0 <= node.operand < len(self.parameters):
            return self._parameter(node) or "argument"
        return ""


def _variable_remark(node: Expr) -> _Remark:
    return _Remark(_LOCAL if node.op.variable_kind == "local" else STATIC, node.operand, True)


def _are_variables(sides: list[Expr]) -> bool:
    return sides[0].op.variable_kind != "" and sides[1].op.variable_kind != ""
