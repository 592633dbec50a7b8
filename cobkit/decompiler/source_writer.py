"""This module writes a whole file as source: its directives, its declarations and its scripts."""

# native: code

from __future__ import annotations

from cobkit.asm.disassembler import InstructionWriter, label_name
from cobkit.base.light_typing import Final, final
from cobkit.base.settings import DECOMPILED_MARK
from cobkit.base.spec_types import Items
from cobkit.bos.ast import (
    Block,
    CallStmt,
    Declare,
    KeywordStmt,
    Label,
    Name,
    ScriptDef,
    SourceFile,
    StmtNode,
    Verbatim,
)
from cobkit.bos.printer import print_lines, print_statements
from cobkit.cob.container import SHORT_OPCODES, has_short_opcodes
from cobkit.cob.directives import container_directives, data_directives, quote, text_order
from cobkit.decompiler.constants import ConstantWriter
from cobkit.decompiler.names import Names
from cobkit.decompiler.statements import StatementWriter
from cobkit.decompiler.structure import ASSEMBLY, STRUCTURED, Structurer
from cobkit.ir.cfg import stack_depths, successors
from cobkit.ir.kinds import Owned
from cobkit.ir.nodes import Function, Module
from cobkit.ir.validate import refusals

_BLANK: Final = Verbatim("")
_FALLTHROUGH: Final = KeywordStmt("__fallthrough")
_LINE_WIDTH: Final = 100
_STATICS_PER_LINE: Final = 6


class Notation:
    """A Notation holds all that is decided about a file before any of its text is written."""

    def __init__(
        self,
        names: Names,
        parameters: dict[int, Items],
        kinds: dict[Owned, str],
        linear: float,
        angular: float,
        is_tidy: bool = False,
    ) -> None:
        self.names = names
        self.parameters = parameters
        self.kinds = kinds
        self.linear = linear
        self.angular = angular
        self.is_tidy = is_tidy
        """The text may have the macros of cobkit's headers, and keeps a compiler's banner at its top."""


class DecompiledUnit:
    """A DecompiledUnit is the source of a file, as a tree and as text."""

    def __init__(
        self,
        module: Module,
        notation: Notation,
        tree: SourceFile,
        text: str,
        unstructured: tuple[str, ...],
        is_ordinary: bool,
    ) -> None:
        self.module = module
        self.names = notation.names
        self.linear_scale = notation.linear
        self.angular_scale = notation.angular
        self.tree = tree
        """Its blocks are nodes, but most statements in them are finished lines of text."""
        self.text = text
        self._positions: list[int] | None = None
        self.unstructured = unstructured
        """These scripts have a `goto` or an `__asm`."""
        self.is_ordinary = is_ordinary
        """All of its code is what a compiler makes of plain BOS."""

    @property
    def positions(self) -> list[int]:
        """Returns the position of the code behind each line of the text, or -1."""
        if self._positions is None:
            self._positions = print_lines(self.tree.statements)[1]
        return self._positions


def write_source(module: Module, notation: Notation, levels: dict[int, int]) -> DecompiledUnit:
    """Returns the source of a file, without proving it. `levels` asks for some functions plainer, by their starts."""
    writer = _ScriptWriter(module, notation)
    order = text_order(module.cob)
    written = 0
    for function in module.functions:
        for script in function.scripts[:-1]:
            writer.write_empty(script)
        writer.write(function, levels.get(function.start, STRUCTURED))
        written += len(function.scripts)
    for script in order[written:]:
        writer.write_empty(script)

    scripts = tuple(writer.items)
    code = print_statements(scripts)
    declarations = tuple(_head(module, notation, order, code, writer))
    head = print_statements(declarations)
    tree = SourceFile(declarations + scripts)
    unstructured = tuple(writer.unstructured)
    is_ordinary = writer.is_ordinary and not unstructured and written == len(order)
    return DecompiledUnit(module, notation, tree, head + code, unstructured, is_ordinary)


def _head(module: Module, notation: Notation, order: list[int], code: str, writer: _ScriptWriter) -> list[StmtNode]:
    cob, names = module.cob, notation.names
    lines = [f"{DECOMPILED_MARK}. It compiles back to the same bytes."]
    if has_short_opcodes(cob):
        lines.append(f"// {SHORT_OPCODES}.")
    lines += ["", f".version {cob.version}", f".engine {module.engine.name}"]
    if "[" in code:
        lines.append(f".linear_scale {writer.constants.distances.scale_text}")
    if "<" in code:
        lines.append(f".angular_scale {writer.constants.angles.scale_text}")
    lines += container_directives(cob, order)
    lines += [f".piece_name {name} {quote(real)}" for name, real in zip(names.pieces, cob.piece_names) if name != real]
    lines += [f".script_name {n} {quote(real.name)}" for n, real in zip(names.scripts, cob.scripts) if n != real.name]
    lines += writer.banners
    effects = writer.constants.macros
    macros = [f"#define {names.signals[value]} {value}" for value in sorted(names.signals)]
    macros += [f"#define {name} {effects[name]}" for name in sorted(effects) if effects[name]]
    if macros:
        lines += ["", *macros]
    head: list[StmtNode] = [Verbatim(line) for line in lines]
    head += _declarations("piece", names.pieces, _names_per_line(names.pieces))
    # A fixed number keeps each later line in its place, whichever names the statics get.
    statics_per_line = _STATICS_PER_LINE if notation.is_tidy else _names_per_line(names.statics)
    return head + _declarations("static-var", names.statics, statics_per_line)


def _names_per_line(names: list[str]) -> int:
    """Returns a number that makes all lines about equally long."""
    return len(names) // (sum([len(name) + 2 for name in names]) // _LINE_WIDTH + 1) + 1


def _declarations(keyword: str, names: list[str], each: int) -> list[StmtNode]:
    lines: list[StmtNode] = [_BLANK] if names else []
    for at in range(0, len(names), each):
        lines.append(Declare(keyword, tuple([Name(name) for name in names[at : at + each]])))
    return lines


@final
class _ScriptWriter:
    def __init__(self, module: Module, notation: Notation) -> None:
        self._module = module
        self._names = names = notation.names
        self._parameters = notation.parameters
        engine = module.decoder.engine_name
        self.constants = ConstantWriter(engine, names, notation.linear, notation.angular, notation.is_tidy)
        self._statements = StatementWriter(module, names, notation.kinds, self.constants)
        self._listing = InstructionWriter(module.decoder, module.code, module.labels, names.pieces, names.scripts, [])
        self._entered: set[int] = set()
        """Jumps from other functions go to these positions."""
        for function in module.functions:
            if len(function.landings) < len(function.targets):
                far = [at for at in function.targets if not function.start <= at <= function.code_end]
                self._entered.update(module.labels.intersection(far))
        self.items: list[StmtNode] = []
        self.unstructured: list[str] = []
        self.banners: list[str] = []
        self._is_tidy = notation.is_tidy
        self.is_ordinary = True

    def write_empty(self, script: int) -> None:
        self.items += [_BLANK, ScriptDef(Name(self._names.scripts[script]), (), Block((_FALLTHROUGH,)))]

    def write(self, function: Function, level: int) -> None:
        is_last = function is self._module.functions[-1]
        labels: set[int] = set()
        if self._entered:
            labels = {at for at in self._entered if function.index_of(at) >= 0}
            if function.code_end in self._entered and (function.code_end < function.end or is_last):
                labels.add(function.code_end)
        own = self._own_nodes(function, labels, level)
        while True:
            parameters = self._parameter_names(function, own, labels)
            structurer = Structurer(function, own, labels, level, self._statements.trees, self._listing)
            body = structurer.nest(len(parameters))
            if not structurer.gotos:
                break
            needed = {at for at in structurer.gotos if function.start <= at <= function.code_end}
            if needed <= labels:
                break
            labels |= needed

        self.items.append(_BLANK)
        is_unchecked = self._statements.trees.uses_undeclared or bool(refusals(function, self._module.engine))
        if is_unchecked:
            self.items.append(Verbatim(".unchecked"))
        name = self._names.scripts[function.number] if function.scripts else "the code before the first script"
        if function.scripts:
            if self._runs_on(function, body, structurer.is_rough):
                body.append(_FALLTHROUGH)
            position = function.start if parameters or not function.statements else -1
            self.items.append(ScriptDef(Name(name), tuple(parameters), Block(tuple(body)), position))
        else:
            self.items += body
        if structurer.is_rough:
            self.unstructured.append(name)
        if is_unchecked or not function.scripts or not function.is_regular:
            self.is_ordinary = False
        if function.code_end < function.end:
            self._write_data(function, is_last)

    def _write_data(self, function: Function, is_last: bool) -> None:
        cob, following = self._module.cob, self._module.function_at(function.end)
        if self._is_tidy and following is not None and not is_last:
            directive = "banner " + self._names.scripts[following.scripts[0]]
            self.banners += data_directives(cob, function.code_end, function.end, directive)
            return
        self.items.append(_BLANK)
        self.items += [Verbatim(line) for line in data_directives(cob, function.code_end, function.end)]
        if is_last and function.end in self._entered:
            self.items.append(Label(Name(label_name(function.end))))

    def _own_nodes(self, function: Function, labels: set[int], level: int) -> list[StmtNode | None]:
        """Returns the BOS of each statement by itself, or None where it has none."""
        statements, writer = function.statements, self._statements
        names = self._names.locals[function.start]
        own: list[StmtNode | None] = [None] * len(statements)
        slots = 0
        for index in range(len(statements) if names and level != ASSEMBLY else 0):
            statement = statements[index]
            if not statement.op.allocates or not statement.is_tree:
                continue
            if function.is_bare_return(index) and statement.end not in labels:
                own[index] = KeywordStmt("return", statement.position)
            else:
                own[index] = Declare("var", (Name(names[slots]),))
                slots += 1

        writer.enter(function, slots)
        if level == ASSEMBLY:
            return own
        is_script = len(function.scripts) > 0
        for index, statement in enumerate(statements):
            if statement.op.allocates:
                if isinstance(own[index], Declare):
                    writer.trees.declared += 1
            elif is_script or statement.op.flow != "branch":
                own[index] = writer.write(statement)
        return own

    def _parameter_names(self, function: Function, own: list[StmtNode | None], labels: set[int]) -> list[Name]:
        names: list[Name] = []
        for index in range(min(len(own), len(self._parameters[function.start]))):
            node = own[index]
            if not isinstance(node, Declare) or function.statements[index].position in labels:
                break
            names += node.names
        return names

    def _runs_on(self, function: Function, body: list[StmtNode], is_rough: bool) -> bool:
        """Tells whether the compiler would add a return that the file does not have."""
        statements = function.statements
        if not statements or statements[-1].flow != "return" or not statements[-1].is_tree:
            return True
        if is_rough or isinstance(body[-1], Label):
            return function.code_end in function.targets or not isinstance(body[-1], (Verbatim, CallStmt, KeywordStmt))
        if function.code_end not in function.targets:
            return False
        reached = stack_depths(function)[0]
        return bool(self._entered) or any([len(statements) in successors(function, index) for index in reached])
