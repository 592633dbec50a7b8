"""This module loads a unit's script in any of its three forms, for the tools that judge or run its code."""

from __future__ import annotations

from cobkit.base.diagnostics import Diagnostic, refusal
from cobkit.base.file_kinds import refuse_other_kind
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.settings import Settings, default_engine
from cobkit.base.source_map import SourceMap
from cobkit.base.spec_types import Engine
from cobkit.base.text import decode_text
from cobkit.cob.container import SHORT_OPCODES, Cob, has_short_opcodes
from cobkit.cob.reader import read_cob
from cobkit.decompiler.text_map import DecompiledMap
from cobkit.generated.profiles import ENGINES
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Module
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.compiler.object_code import CompiledUnit, Symbols

SUFFIXES = (".bos", ".cob", ".coba")


class LoadedScript(NamedTuple):
    """A loaded script is a binary with a map to its text. For a plain binary, that is the decompiled text."""

    path: str
    cob: Cob
    engine: Engine
    source_map: SourceMap
    diagnostics: tuple[Diagnostic, ...] = ()
    """These are the warnings from building it."""
    compiled: CompiledUnit | None = None
    """It is None unless the script is a BOS source."""

    @property
    def symbols(self) -> Symbols | None:
        """Only a BOS source tells these. Code has just numbers, and does not tell parameters from variables."""
        return self.compiled.symbols if self.compiled else None

    def lifted(self) -> Module:
        """Returns the IR of its code. A plain binary shares that with its source map."""
        if isinstance(self.source_map, DecompiledMap):
            return self.source_map.module
        return lift(self.cob, self.engine)


def load_script(path: str, settings: Settings, workspace: Workspace, data: bytes | None = None) -> LoadedScript:
    """Loads a file by its suffix. `data` stands in for the file, and tells the form if the suffix is unknown."""
    refuse_other_kind(path)
    suffix = path[path.rfind(".") :].lower() if path.lower().endswith(SUFFIXES) else None
    if data is None and suffix != ".bos":
        data = workspace.files.read(path)
    if data is None or (suffix or _form_of(data)) == ".bos":
        from cobkit.compiler.unit import compile_file

        return from_compiled(compile_file(path, settings, workspace, data))
    settings = workspace.settings_for(path, settings)
    if (suffix or _form_of(data)) == ".coba":
        return from_listing(decode_text(data, path), path, settings)
    cob = read_cob(data, path)
    if has_short_opcodes(cob):
        raise refusal(path, SHORT_OPCODES, "malformed-cob")
    return from_cob(path, cob, ENGINES[settings.engine] if settings.engine else default_engine(cob.version))


def from_compiled(unit: CompiledUnit) -> LoadedScript:
    """Wraps a compiled source."""
    return LoadedScript(unit.code.path, unit.cob, unit.code.engine, unit.source_map, unit.diagnostics, unit)


def from_listing(text: str, path: str, settings: Settings) -> LoadedScript:
    """Assembles a listing. It raises CobkitError if the listing is wrong."""
    from cobkit.asm.assembler import assemble

    unit = assemble(text, path, settings)
    return LoadedScript(path, unit.cob, unit.engine, unit.source_map, unit.diagnostics)


def from_cob(path: str, cob: Cob, engine: Engine) -> LoadedScript:
    """Wraps a binary, which is decompiled only when a place or a name is asked for."""
    return LoadedScript(path, cob, engine, DecompiledMap(path, cob, engine))


def _form_of(data: bytes) -> str:
    if data[1:4] == b"\0\0\0":
        return ".cob"
    return ".coba" if b"\n.script " in b"\n" + data.replace(b"\0", b"") else ".bos"
