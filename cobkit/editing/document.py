"""This module holds a script file with its syntax tree, and the edits that wait to be written to it."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TypeVar

from cobkit.base.diagnostics import CobkitError, Note, Span, TextEdit, raise_errors, refusal
from cobkit.base.file_kinds import refuse_other_kind
from cobkit.base.settings import DEFAULT_DIALECT, Settings, default_engine
from cobkit.base.text import StrPath, decode_text
from cobkit.bos import ast, edits
from cobkit.bos.ast import Node
from cobkit.bos.edits import cannot_edit
from cobkit.bos.preprocessor import preprocess
from cobkit.bos.program import Program, parse_program
from cobkit.bos.sources import Source
from cobkit.bos.tree_builder import build_tree
from cobkit.cob.container import DEFAULT_VERSION
from cobkit.cob.reader import read_cob
from cobkit.compiler.constants import Scales
from cobkit.compiler.linker import link
from cobkit.compiler.translation import translate
from cobkit.decompiler.driver import decompile
from cobkit.editing.replacement import as_statements, as_text, fitted
from cobkit.fs.files import Files
from cobkit.fs.outputs import is_other_work, write_with_backup
from cobkit.fs.rewriting import rewrite_text
from cobkit.fs.writing import write_atomically
from cobkit.ir.detect_engine import lift_detected
from cobkit.workspace import Workspace

Wanted = TypeVar("Wanted", bound=Node)

_DISTANCE = re.compile(r"\[[^\]]*\]")


def open_document(path: str, chosen: Settings, workspace: Workspace) -> Document:
    """Reads a source, a header or a binary. Raises CobkitError if it cannot be read or has a syntax error."""
    refuse_other_kind(path)
    data = workspace.files.read(path)
    if path.lower().endswith(".cob"):
        return _BinaryDocument(path, data, workspace.settings_for(path, chosen), workspace)
    text = decode_text(data, path)
    return Document(path, data, text, workspace.settings_for(path, chosen, text), workspace)


class Document:
    """This is a parsed file. Its tree never changes: edits are collected, and `save` makes them all at once."""

    def __init__(self, path: str, data: bytes, text: str, settings: Settings, workspace: Workspace) -> None:
        self.path = path
        self._data = self._on_disk = data
        self._text = text
        self._settings = settings
        self._workspace = workspace
        self._edits: list[TextEdit] = []
        self._removals: dict[Node, tuple[set[Node], list[TextEdit]]] = {}
        self._program = self._parse(text)
        stated = self._program.text.stated.get("engine", (settings.engine,))[0]
        engine = stated or default_engine(self._program.text.version).name
        self.tree = build_tree(self._program, self._program.text.dialect, engine)
        """This is the whole unit, with the code of its headers."""

    @property
    def text(self) -> str:
        """This is the file's text with the edits made. For a binary, it is the decompiled text."""
        return edits.apply_edits(self._text, self._edits)

    def find_all(self, kind: type[Wanted]) -> list[Wanted]:
        """Returns the nodes of one class that are written in this file, and not in its headers."""
        return [node for node in self.tree.find_all(kind) if node.path == self.path]

    def parent_of(self, node: Node) -> Node | None:
        """Returns the node directly around one, or None for the root."""
        return self._parents.get(node)

    def text_of(self, node: Node) -> str:
        """Returns a node as it is written, with its macros and comments. Where that is not possible, it is printed."""
        return as_text(node)

    def replace(self, node: Node, new: str | Node) -> None:
        """Puts text or another node in a node's place, with parentheses or braces if the place needs them."""
        text = fitted(as_text(new), node, self._own_parent(node), self._program.text.macros)
        self._add(node, edits.replace(node, text))

    def remove(self, node: Node) -> None:
        """Takes out a statement, a script, or a name of a declaration. A declaration goes with its last name."""
        parent = self._own_parent(node)
        if not isinstance(parent, ast.Declare):
            self._add(node, edits.remove(node, parent))
            return
        # Which commas go depends on all the names that do, so the earlier edits are made again.
        names, old = self._removals.get(parent, (set(), []))
        names = names | {node}
        new = edits.remove_names(names, parent, self._own_parent(parent))
        self._edits = [edit for edit in self._edits if edit not in old] + new
        self._removals[parent] = names, new

    def insert_before(self, statement: Node, new: str | Node) -> None:
        """Adds statements before one. A body that has no braces gets them."""
        text = as_statements(new)
        if self._is_in_block(statement):
            self._add(statement, edits.insert_before(statement, text))
        else:
            self._add(statement, *edits.surround(statement, "{ " + text + " ", " }"))

    def insert_after(self, statement: Node, new: str | Node) -> None:
        """Adds statements after one. A body that has no braces gets them."""
        text = as_statements(new)
        if self._is_in_block(statement):
            self._add(statement, edits.insert_after(statement, text))
        else:
            self._add(statement, *edits.surround(statement, "{ ", " " + text + " }"))

    def to_bytes(self) -> bytes:
        """Returns the file with the edits made. Raises EditError if they overlap, or if the result is not valid."""
        if not self._edits:
            return self._data
        text = self.text
        try:
            return self._encode(text)
        except CobkitError as error:
            reason = cannot_edit(Span(self.path), "the edited text has errors, so nothing is written")
            raise edits.EditError(*reason.diagnostics, *error.diagnostics) from None

    def save(self, path: StrPath | None = None) -> bool:
        """Writes the file, or a copy of it at `path`, and tells whether anything was written.

        A file that another program has changed since it was read is not replaced. What a copy replaces is backed up.
        """
        data = self.to_bytes()
        target = self.path if path is None else os.fspath(path)
        if target != self.path:
            if is_other_work(target, os.path.splitext(self.path)[1].lower()):
                raise refusal(target, f"this is another kind of file than {self.path}, and saving converts nothing")
            write_with_backup(target, data, self._workspace.home(os.path.dirname(target)))
            return True
        if data == self._on_disk:
            return False
        if Files().read(self.path) != self._on_disk:
            raise refusal(self.path, "the file has changed since it was parsed, so it is not replaced")
        write_atomically(self.path, data)
        self._on_disk = data
        return True

    def _encode(self, text: str) -> bytes:
        self._parse(text)
        return rewrite_text(self._data, self.path, lambda _: text)

    def _parse(self, text: str) -> Program:
        version = self._settings.cob_version or DEFAULT_VERSION
        program = parse_program(preprocess(Source(self.path, text), self._settings, version, self._workspace))
        raise_errors([*program.diagnostics, *program.nesting_errors()])
        return program

    @cached_property
    def _parents(self) -> dict[Node, Node]:
        return {child: node for node in self.tree.walk() for child in node.children()}

    def _own_parent(self, node: Node) -> Node:
        if node not in self._parents:
            raise cannot_edit(node.span, f"this node is not inside the tree of {self.path}")
        if node.origin and node.path != self.path:
            reason = "it is written in a header, which other units may share; parse that header and edit it there"
            raise cannot_edit(node.span, reason, (Note(Span(self.path), "this file includes it"),))
        return self._parents[node]

    def _is_in_block(self, statement: Node) -> bool:
        parent = self._own_parent(statement)
        if not isinstance(statement, ast.StmtNode) or (isinstance(parent, ast.For) and statement is not parent.body):
            raise cannot_edit(statement.span, "statements can only be added next to a statement")
        return isinstance(parent, ast.SourceFile) or (isinstance(parent, ast.Block) and parent.origin is not None)

    def _add(self, node: Node, *found: TextEdit) -> None:
        self._edits += found


class _BinaryDocument(Document):
    """Its text is the decompiled source, and writing it back compiles that."""

    def __init__(self, path: str, data: bytes, settings: Settings, workspace: Workspace) -> None:
        module = lift_detected(read_cob(data, path), settings.engine)
        unit = decompile(module, linear_scale=settings.linear_scale, angular_scale=settings.angular_scale)
        self._scales = Scales(unit.linear_scale, unit.angular_scale, DEFAULT_DIALECT.rounding)
        self._knows_distances = settings.linear_scale is not None
        super().__init__(path, data, unit.text, Settings(), workspace)

    def _encode(self, text: str) -> bytes:
        return link(translate(Source(self.path, text), Settings(), self._workspace), self._scales).cob.to_bytes()

    def _add(self, node: Node, *found: TextEdit) -> None:
        if not self._knows_distances:
            # A distance that is only moved keeps its value, whatever the scale is.
            old = {number.text for number in node.find_all(ast.Number)}
            if any(distance not in old for edit in found for distance in _DISTANCE.findall(edit.text)):
                reason = "a binary does not say what [1] is worth; give Settings(linear_scale=163840) or 65536"
                raise cannot_edit(node.span, reason)
        super()._add(node, *found)
