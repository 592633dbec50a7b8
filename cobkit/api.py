"""One typed call for each operation. All raise CobkitError when the input is at fault."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from cobkit.base.diagnostics import Diagnostic, did_you_mean, refusal
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.settings import Settings, normalized
from cobkit.base.text import StrPath, as_texts
from cobkit.cob.container import Cob, frozen
from cobkit.cob.reader import read_cob
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.decompiler.roundtrip import RoundTrip
    from cobkit.project.verify.driver import Verdict

_DEFAULTS = Settings()


class Built(NamedTuple):
    cob: Cob
    warnings: tuple[Diagnostic, ...]

    @property
    def data(self) -> bytes:
        """The bytes of the .cob file."""
        return self.cob.to_bytes()


def load(file: StrPath | bytes) -> Cob:
    """Reads a .cob file, given by its path or its bytes."""
    if isinstance(file, bytes):
        return read_cob(file)
    path = os.fspath(file)
    return read_cob(Workspace().files.read(path), path)


def compile_file(path: StrPath, settings: Settings = _DEFAULTS) -> Built:
    """Compiles a .bos file. Settings left open are taken from its game and from the unit's existing .cob."""
    from cobkit.compiler.unit import compile_path

    unit = compile_path(os.fspath(path), normalized(settings), Workspace())
    return Built(unit.cob, unit.diagnostics)


def compile_text(text: str, settings: Settings = _DEFAULTS, path: StrPath = "<text>") -> Built:
    """Compiles BOS. `path` names it in messages, and includes are sought from its folder."""
    from cobkit.bos.sources import Source
    from cobkit.compiler.unit import Compilation

    unit = Compilation(Source(os.fspath(path), text), normalized(settings), Workspace(), alone=True)
    return Built(unit.cob, unit.diagnostics)


def assemble(text: str, settings: Settings = _DEFAULTS, path: StrPath = "<text>") -> Built:
    """Assembles a listing, cobkit's or kbot's. `path` names it in messages."""
    from cobkit.asm.assembler import Assembly

    assembly = Assembly(text, os.fspath(path), normalized(settings))
    return Built(assembly.cob, assembly.diagnostics)


def disassemble(cob: Cob, engine: str | None = None, *, arrows: bool = False, script: str | None = None) -> str:
    """A listing that assembles to the same bytes, or the code of one script."""
    from cobkit.asm.disassembler import Listing
    from cobkit.ir.detect_engine import engine_of

    cob = frozen(cob)
    listing = Listing(cob, engine_of(cob, engine), bool(arrows))
    if script is None:
        return listing.whole()
    if script not in cob.script_names:
        raise refusal("", f"there is no script '{script}'{did_you_mean(script, cob.script_names)}")
    return listing.script(cob.script_names.index(script))


def decompile(cob: Cob, engine: str | None = None, *, verify: bool = True) -> str:
    """BOS that compiles to the same bytes. Unless `verify` is off, that is proven before it is returned."""
    from cobkit.decompiler.proof import proven_text
    from cobkit.decompiler.unit import Decompilation
    from cobkit.ir.detect_engine import engine_of

    cob = frozen(cob)
    target = engine_of(cob, engine)
    return (proven_text(cob, target) if verify else Decompilation(cob, target)).text


def roundtrip(cob: Cob, engine: str | None = None) -> RoundTrip:
    """Takes a file through a listing and through source, and tells whether each gave its bytes back."""
    from cobkit.decompiler.roundtrip import round_trip
    from cobkit.ir.detect_engine import engine_of

    cob = frozen(cob)
    return round_trip(cob, engine_of(cob, engine))


def lint_paths(
    paths: StrPath | Iterable[StrPath], settings: Settings = _DEFAULTS, rules: Collection[str] | None = None
) -> list[Diagnostic]:
    """The findings in files, folders, archives or games, the gravest first. A faulty file is a finding too."""
    from cobkit.lint import checker, driver

    selection = checker.Selection() if rules is None else checker.Selection(frozenset(rules))
    return driver.lint_paths(as_texts(paths), normalized(settings), Workspace(), selection)[0]


def verify_paths(paths: StrPath | Iterable[StrPath], settings: Settings = _DEFAULTS) -> list[Verdict]:
    """For each script, whether its source and its binary agree."""
    from cobkit.project.verify.driver import verify

    return verify(as_texts(paths), normalized(settings), Workspace())


def format_source(text: str) -> str:
    """BOS in the one style of `cobkit fmt`."""
    from cobkit.formatter.formatting import format_text

    return format_text(text)
