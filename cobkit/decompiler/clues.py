"""This module notes what the code does with each variable and signal, in the words of `spec/roles.yaml`."""

# native: code

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Items
from cobkit.cob.constants import named_port
from cobkit.decompiler.names import SIGNAL
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.ir.kinds import STATIC, Owned, owned
from cobkit.ir.nodes import Expr, Function, Module, Statement

_NOT: Final = opcodes.LOGICAL_NOT.word
_EQUAL: Final = opcodes.EQUAL.word
_NOT_EQUAL: Final = opcodes.NOT_EQUAL.word
_ADD: Final = opcodes.ADD.word
_SUB: Final = opcodes.SUB.word


class Usage:
    """A Usage holds the clues to one variable or signal."""

    def __init__(self) -> None:
        self.clues: set[tuple[str, str]] = set()
        """Each is a use and its place."""
        self.copies: list[tuple[Owned, str]] = []
        """It is set to the values of these statics, each in a place."""
        self.functions: list[Function] = []
        """These use it. For a signal, these set it as their mask."""

    def add_function(self, function: Function) -> None:
        """Notes a function. They come in the order of the code."""
        if not self.functions or self.functions[-1] is not function:
            self.functions.append(function)


def find_usages(module: Module, parameters: dict[int, Items]) -> dict[Owned, Usage]:
    """Returns the clues to each variable and signal that the code uses."""
    finder = _ClueFinder(module)
    for function in module.functions:
        finder.read(function, parameters[function.start])
    return finder.usages


class _ClueFinder:
    def __init__(self, module: Module) -> None:
        self.usages: dict[Owned, Usage] = {}
        self._engine = module.decoder.engine_name
        self._callins = ENGINE_CALLINS[self._engine]
        self._parameters: Items = ()
        self._place = ""

    def read(self, function: Function, parameters: Items) -> None:
        callin = self._callins.get(function.name)
        self._parameters = parameters
        self._place = (callin.role if callin else "") or function.name[:1].upper() + function.name[1:]
        for statement in function.statements:
            if statement.op.takes_signals and statement.is_tree:
                self._read_signals(statement, function)
            elif statement.has_variables and statement.is_tree:
                self._read_variables(statement, function)

    def _usage(self, subject: Owned) -> Usage:
        usage = self.usages.get(subject)
        if usage is None:
            usage = self.usages[subject] = Usage()
        return usage

    def _note(self, usage: Usage, use: str) -> None:
        usage.clues.add((use, self._place))

    def _variable_usage(self, function: Function, node: Expr) -> Usage:
        usage = self._usage(owned(function, node))
        usage.add_function(function)
        return usage

    def _read_signals(self, statement: Statement, function: Function) -> None:
        for node in statement.nodes:
            # A number with several bits is several signals, and has no one name.
            if node.op.is_constant and node.operand > 0 and node.operand & (node.operand - 1) == 0:
                usage = self._usage((SIGNAL, node.operand))
                if statement.opcode.does == "signal":
                    self._note(usage, "sent")
                else:
                    self._note(usage, "set as mask")
                    usage.add_function(function)

    def _read_variables(self, statement: Statement, function: Function) -> None:
        root = statement.nodes[-1]
        for node in statement.nodes:
            arguments = node.arguments
            for place, argument in enumerate(arguments):
                if not argument.op.variable_kind or self._parameter(argument):
                    continue
                usage = self._variable_usage(function, argument)
                self._note(usage, "read")
                if (node.op.word == _EQUAL or node.op.word == _NOT_EQUAL) and _are_variables(arguments):
                    self._note(usage, "compared")
                if statement.flow == "branch":
                    self._note(usage, "tested")
                elif node is root:
                    is_answer = self._parameter(root) != "" and self._parameters[root.operand][1] == "piece"
                    self._note(usage, "answered" if is_answer else "passed to " + root.op.name)
                    if root.op.has_measures and len(arguments) == len(root.op.kinds):
                        self._note(usage, f"passed to {root.op.name} as {root.opcode.pops[place][0]}")
        if root.op.variable_kind and root.arguments and not self._parameter(root):
            self._read_store(statement, self._variable_usage(function, root))

    def _read_store(self, statement: Statement, usage: Usage) -> None:
        root = statement.nodes[-1]
        value = root.arguments[0]
        self._note(usage, "set")
        if value.op.is_constant:
            number = value.operand
            self._note(usage, "set to 0" if number == 0 else "set to 1" if number == 1 else "set to another number")
            return
        self._note(usage, "computed")
        if value.op.variable_kind == "static":
            usage.copies.append(((STATIC, value.operand), self._place))
        if value.arguments and value.arguments[0].variable == root.variable:
            if value.op.word == _NOT:
                self._note(usage, "toggled")
            elif (value.op.word == _ADD or value.op.word == _SUB) and value.arguments[-1].literal == 1:
                self._note(usage, "stepped")
        for node in statement.nodes:
            source = self._source(node) if node is not root else ""
            if source:
                self._note(usage, "computed from " + source)
                if node is value:
                    self._note(usage, "set from " + source)

    def _parameter(self, node: Expr) -> str:
        """Returns the name of the call-in's parameter that an instruction loads or stores, or nothing."""
        if node.op.variable_kind == "local" and 0 <= node.operand < len(self._parameters):
            return self._parameters[node.operand][0]
        return ""

    def _source(self, node: Expr) -> str:
        """Returns the name of the port or the parameter that an instruction reads, or nothing."""
        if node.op.access and node.arguments:
            port = named_port(node.arguments[0].literal, self._engine)
            return port.name if port else ""
        if node.op.variable_kind == "local" and 0 <= node.operand < len(self._parameters):
            return self._parameter(node) or "argument"
        return ""


def _are_variables(sides: list[Expr]) -> bool:
    return sides[0].op.variable_kind != "" and sides[1].op.variable_kind != ""
