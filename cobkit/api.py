"""This module has one typed call for each operation. All raise CobkitError when the input is at fault."""

from __future__ import annotations

import gc
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from cobkit.base.diagnostics import Diagnostic
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.settings import Settings, normalized
from cobkit.base.text import StrPath, as_texts
from cobkit.cob.container import Cob, frozen
from cobkit.cob.reader import read_cob
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.decompiler.roundtrip import RoundTrip
    from cobkit.editing.document import Document
    from cobkit.ir.nodes import Module
    from cobkit.project.verify.driver import Verdict

_DEFAULTS = Settings()


class Built(NamedTuple):
    """This is a binary that was compiled or assembled, with the warnings that it gave."""

    cob: Cob
    warnings: tuple[Diagnostic, ...]

    @property
    def data(self) -> bytes:
        """Returns the bytes of the .cob file."""
        return self.cob.to_bytes()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Converters leave almost no cycles, and the search for them would take up to half of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load(file: StrPath | bytes) -> Cob:
    """Reads a .cob file, given by its path or its bytes."""
    if isinstance(file, bytes):
        return read_cob(file)
    path = os.fspath(file)
    return read_cob(Workspace().files.read(path), path)


def parse(path: StrPath, settings: Settings = _DEFAULTS) -> Document:
    """Reads a source, a header or a binary as a syntax tree that can be edited and written back."""
    from cobkit.editing.document import open_document

    return open_document(os.fspath(path), normalized(settings), Workspace())


@_collector_paused()
def compile_file(path: StrPath, settings: Settings = _DEFAULTS) -> Built:
    """Compiles a .bos file. Settings left open are taken from its game and from the unit's existing .cob."""
    from cobkit.compiler.unit import compile_file as compile_unit

    unit = compile_unit(os.fspath(path), normalized(settings), Workspace())
    return Built(unit.cob, unit.diagnostics)


@_collector_paused()
def compile_text(text: str, settings: Settings = _DEFAULTS, path: StrPath = "<text>") -> Built:
    """Compiles BOS. `path` names it in messages, and includes are looked for from its folder."""
    from cobkit.bos.sources import Source
    from cobkit.compiler.unit import compile_alone

    unit = compile_alone(Source(os.fspath(path), text), normalized(settings), Workspace())
    return Built(unit.cob, unit.diagnostics)


@_collector_paused()
def assemble(text: str, settings: Settings = _DEFAULTS, path: StrPath = "<text>") -> Built:
    """Assembles a listing, cobkit's or kbot's. `path` names it in messages."""
    from cobkit.asm import assembler

    unit = assembler.assemble(text, os.fspath(path), normalized(settings))
    return Built(unit.cob, unit.diagnostics)


@_collector_paused()
def disassemble(cob: Cob, engine: str | None = None, *, arrows: bool = False, script: str | None = None) -> str:
    """Returns a listing that assembles to the same bytes, or the code of one script."""
    from cobkit.asm import driver

    return driver.disassemble(frozen(cob), engine, bool(arrows), script)


@_collector_paused()
def decompile(
    cob: Cob, engine: str | None = None, *, verify: bool = True, numbered: bool = False, path: StrPath = ""
) -> str:
    """Returns BOS that compiles to the same bytes. Unless `verify` is off, that is proved first.

    `numbered` keeps names such as `global_0`. With the file's `path`, names also come from the sources around it.
    """
    from cobkit.decompiler import driver

    return driver.decompile(_lifted(cob, engine), bool(verify), bool(numbered), os.fspath(path)).text


@_collector_paused()
def roundtrip(cob: Cob, engine: str | None = None) -> RoundTrip:
    """Takes a file through a listing and through source, and tells whether each gave its bytes back."""
    from cobkit.decompiler.roundtrip import round_trip

    return round_trip(_lifted(cob, engine))


def _lifted(cob: Cob, engine: str | None) -> Module:
    from cobkit.ir.detect_engine import lift_detected

    return lift_detected(frozen(cob), engine)


def lint_paths(
    paths: StrPath | Iterable[StrPath], settings: Settings = _DEFAULTS, rules: Collection[str] | None = None
) -> list[Diagnostic]:
    """Returns the findings in files, folders, archives or games, the most severe first.

    A faulty file is a finding too. It raises ValueError for a rule that is unknown, or that lint cannot find there.
    """
    from cobkit.base.rules import rules_named
    from cobkit.lint import checker, driver, findable

    named, workspace = as_texts(paths), Workspace()
    names = None if rules is None else as_texts(rules)
    selection = checker.Selection() if names is None else checker.Selection(findable.with_obstacles(rules_named(names)))
    if reason := findable.why_not_findable(names or (), named, workspace, findable.BEYOND_LINT, "use 'cobkit check'"):
        raise ValueError(reason)
    return driver.lint_paths(named, normalized(settings), workspace, selection)[0]


def verify_paths(paths: StrPath | Iterable[StrPath], settings: Settings = _DEFAULTS) -> list[Verdict]:
    """Says for each script whether its source and its binary agree."""
    from cobkit.project.verify.driver import verify

    return verify(as_texts(paths), normalized(settings), Workspace())


def format_source(text: str) -> str:
    """Returns BOS in the one style of `cobkit fmt`."""
    from cobkit.formatter.formatting import format_text

    return format_text(text)
