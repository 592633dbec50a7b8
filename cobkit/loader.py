"""A unit's script in any of its forms, for the tools that judge or run its code."""

from __future__ import annotations

from functools import cached_property

from cobkit.base.diagnostics import Diagnostic, Problem, Span
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.settings import Settings, default_engine
from cobkit.base.spec_types import Engine
from cobkit.base.text import decode_text
from cobkit.cob.container import Cob
from cobkit.cob.reader import read_cob
from cobkit.generated.profiles import ENGINES
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.asm.assembler import Assembly
    from cobkit.compiler.unit import Compilation
    from cobkit.decompiler.places import Places

SUFFIXES = (".bos", ".cob", ".coba")


class Unit:
    """A binary. Its places are lines of the text that `decompile` gives."""

    def __init__(self, path: str, cob: Cob, engine: Engine, warnings: tuple[Diagnostic, ...] = ()) -> None:
        self.path = path
        self.cob = cob
        self.engine = engine
        self.warnings = warnings
        """From building it."""

    def span_at(self, position: int) -> Span:
        """The text behind the code at a word."""
        return self.diagnose(position, Problem("", "", "")).span

    def diagnose(self, position: int, problem: Problem) -> Diagnostic:
        return Diagnostic(*problem[:3], self._decompiled.span_at(position))

    def declaration(self, kind: str, number: int, script: int = 0) -> tuple[str, Diagnostic]:
        """The name of a piece, static, script or local (of `script`), and a blank diagnostic at its declaration."""
        name, span = self._decompiled.declaration(kind, number, script)
        return name, Diagnostic("", "", "", span)

    def parameter_count(self, script: int) -> int | None:
        """None unless a source tells: code does not tell parameters from variables."""
        return None

    def pieces_named(self) -> set[int] | None:
        """Those that stand as values. None unless a source tells: code has only their numbers."""
        return None

    def texts(self) -> dict[str, str]:
        """What it was built from, by path."""
        return {}

    @cached_property
    def _decompiled(self) -> Places:
        from cobkit.decompiler.places import Places
        from cobkit.decompiler.unit import Decompilation

        return Places(Decompilation(self.cob, self.engine), self.path)


class ListingUnit(Unit):
    def __init__(self, assembly: Assembly) -> None:
        super().__init__(assembly.path, assembly.cob, assembly.engine, assembly.diagnostics)
        self.assembly = assembly

    def diagnose(self, position: int, problem: Problem) -> Diagnostic:
        return Diagnostic(*problem[:3], self.assembly.span_at(position))

    def declaration(self, kind: str, number: int, script: int = 0) -> tuple[str, Diagnostic]:
        name = super().declaration(kind, number, script)[0]
        directive, ordinal = {"static": ("statics", 0), "local": ("script", script)}.get(kind, (kind, number))
        return name, Diagnostic("", "", "", self.assembly.directive_span(directive, ordinal))

    def texts(self) -> dict[str, str]:
        return {self.path: "\n".join(self.assembly.texts)}


class SourceUnit(Unit):
    def __init__(self, compilation: Compilation) -> None:
        super().__init__(compilation.path, compilation.cob, compilation.engine, compilation.diagnostics)
        self.compilation = compilation

    def diagnose(self, position: int, problem: Problem) -> Diagnostic:
        return self.compilation.diagnose(position, problem)

    def declaration(self, kind: str, number: int, script: int = 0) -> tuple[str, Diagnostic]:
        emitter = self.compilation.emitter
        if kind == "script":
            symbol = emitter.scripts[self._in_text[number]]
        else:
            symbols = emitter.locals[self._in_text[script]] if kind == "local" else emitter.scope.declared[kind]
            if number >= len(symbols):
                return f"{kind}_{number}", Diagnostic("", "", "", Span(self.path))
            symbol = symbols[number]
        return symbol.name, self.compilation.program.diagnose(symbol.clause, Problem("", "", "", symbol.name))

    def parameter_count(self, script: int) -> int | None:
        header = self.compilation.program.clauses[self.compilation.emitter.scripts[self._in_text[script]].clause]
        return len(getattr(header, "parameters", ()))

    def pieces_named(self) -> set[int] | None:
        return self.compilation.emitter.scope.piece_values

    def texts(self) -> dict[str, str]:
        return {source.path: source.text for _, source, _ in self.compilation.program.text.inclusions}

    @cached_property
    def _in_text(self) -> dict[int, int]:
        return {number: place for place, number in enumerate(self.compilation.emitter.builder.table_order())}


def open_unit(path: str, settings: Settings, workspace: Workspace, data: bytes | None = None) -> Unit:
    """By its suffix. `data` stands in for the file, and tells its own form if the path has no known suffix."""
    suffix = next((suffix for suffix in SUFFIXES if path.lower().endswith(suffix)), None)
    if data is None and suffix != ".bos":
        data = workspace.files.read(path)
    if data is None or (suffix or _form_of(data)) == ".bos":
        from cobkit.compiler.unit import compile_path

        return SourceUnit(compile_path(path, settings, workspace, data=data))
    settings = workspace.settings_for(path, settings)
    if (suffix or _form_of(data)) == ".coba":
        from cobkit.asm.assembler import Assembly

        return ListingUnit(Assembly(decode_text(data, path), path, settings))
    cob = read_cob(data, path)
    return Unit(path, cob, ENGINES[settings.engine] if settings.engine else default_engine(cob.version))


def _form_of(data: bytes) -> str:
    if data[1:4] == b"\0\0\0":
        return ".cob"
    return ".coba" if b"\n.script " in b"\n" + data.replace(b"\0", b"") else ".bos"
