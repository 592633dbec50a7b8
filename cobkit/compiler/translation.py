"""The front half of compiling: settles a unit's settings and turns its source into code, errors or not."""

# native: source

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem, Span
from cobkit.base.light_typing import Any
from cobkit.base.settings import DEFAULT_DIALECT, Settings, default_engine
from cobkit.bos.preprocessor import Preprocessor
from cobkit.bos.program import Program
from cobkit.bos.sources import Source
from cobkit.cob.container import DEFAULT_VERSION, Script
from cobkit.compiler.control import Control
from cobkit.compiler.emitter import Emitter
from cobkit.compiler.target import AxisMap, Target, parse_axis_map
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.workspace import Workspace


class Translation:
    """Scaled constants are still text in its code. It raises CobkitError only past a limit; see `found`."""

    def __init__(
        self, source: Source, settings: Settings, workspace: Workspace, version: int = DEFAULT_VERSION
    ) -> None:
        self.path = source.path
        version = _first(settings.cob_version, version)
        text = Preprocessor(source, settings, version, workspace)
        self.program = program = Program(text, source.path)
        self.stated = stated = {name: arguments[0] for name, arguments in text.stated.items() if arguments}
        """What its directives say, by their names."""
        version = _first(stated.get("version"), stated.get("version_macro"), version)
        self.dialect = DIALECTS[
            stated.get("dialect") or source.announced_dialect() or settings.dialect or DEFAULT_DIALECT.name
        ]
        self.engine = ENGINES[stated.get("engine") or settings.engine or default_engine(version).name]
        self.emitter = emitter = Emitter(program, Target(self.dialect.name, self.engine.name, self._axes()), version)
        if self.dialect.caution:
            program.diagnostics.append(Diagnostic(WARNING, "legacy-text", self.dialect.caution, source.span(0, 0, 2)))
        if self.dialect.decompiled:
            emitter.builder.apply("field10", ("sound_names",))
        Control(emitter).run()
        emitter.builder.link(self.engine.lua_prefix)
        self._restore_names()

    @property
    def dependencies(self) -> list[str]:
        """The source, and each file that it included."""
        return list(dict.fromkeys(inclusion.source.path for inclusion in self.program.text.inclusions))

    def diagnose(self, position: int, problem: Problem) -> Diagnostic:
        """Places a problem with the code at a word on the source behind it."""
        return self.program.diagnose(self.emitter.reporter.clause_at(position), problem)

    def span_at(self, position: int) -> Span:
        return self.diagnose(position, Problem("", "", "")).span

    def found(self) -> list[Diagnostic]:
        """In reading order within each file."""
        found = [*self.program.diagnostics, *self.emitter.diagnostics]
        files = {path: rank for rank, path in enumerate(dict.fromkeys(d.span.path for d in found))}
        return sorted(found, key=lambda diagnostic: (files[diagnostic.span.path], diagnostic.span[1:3]))

    def _axes(self) -> AxisMap | None:
        text = self.program.text
        try:
            return parse_axis_map("".join(text.macros["GLTF"].body)) if "GLTF" in text.macros else None
        except ValueError as error:
            place = next(place for _, name, _, place in reversed(text.definitions) if name == "GLTF")
            self.program.diagnostics.append(self.program.locator.at_place(place, Problem(ERROR, "", str(error))))
            return None

    def _restore_names(self) -> None:
        stored, builder = self.emitter.stored_names, self.emitter.builder
        if stored:
            builder.pieces = [stored.get(("piece", name.lower()), name) for name in builder.pieces]
            builder.scripts = [Script(stored.get(("script", n.lower()), n), entry) for n, entry in builder.scripts]


def _first(*choices: Any) -> Any:
    return next(choice for choice in choices if choice is not None)
