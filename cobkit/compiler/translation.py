"""This is the compiler's first stage. It turns a source into object code, and decides no scale."""

# native: source

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem, Span
from cobkit.base.light_typing import Any
from cobkit.base.settings import DEFAULT_DIALECT, Settings, default_engine
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.preprocessor import Preprocessor
from cobkit.bos.program import Program
from cobkit.bos.sources import Source
from cobkit.cob.container import DEFAULT_VERSION, Script
from cobkit.compiler.control import Control
from cobkit.compiler.emitter import Emitter
from cobkit.compiler.object_code import ClauseMap, ObjectCode, Symbols, in_reading_order
from cobkit.compiler.target import AxisMap, Target, parse_axis_map
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.workspace import Workspace

_ANGLE_UNITS = {"degrees": 65536 / 360, "raw": 1.0}


def translate(source: Source, settings: Settings, workspace: Workspace, version: int = DEFAULT_VERSION) -> ObjectCode:
    """Translates a source, with errors or not. It raises CobkitError only past a limit.

    `version` is that of the binary, where neither the source nor the settings give one.
    """
    return Translation(source, settings, workspace, version).object_code()


def _stated_settings(stated: dict[str, Any], dialect: Dialect) -> Settings:
    linear = stated.get("linear_scale")
    angular = stated.get("angular_scale", _ANGLE_UNITS.get(stated.get("angle_units", "")))
    # Decompiled text has just enough digits for its dialect's rounding.
    rounding = dialect.rounding if dialect.decompiled or linear or "angular_scale" in stated else None
    if dialect.decompiled:
        linear, angular = linear or dialect.linear_scale, angular or dialect.angular_scale
    return Settings(
        engine=stated.get("engine"),
        dialect=stated.get("dialect"),
        cob_version=stated.get("version", stated.get("version_macro")),
        linear_scale=linear,
        angular_scale=angular,
        rounding=rounding,
    )


def _symbols(emitter: Emitter) -> Symbols:
    order = emitter.builder.table_order()
    in_text = sorted(range(len(order)), key=order.__getitem__)
    declared = emitter.scope.declared
    return Symbols(
        tuple(declared["piece"]),
        tuple(declared["static"]),
        tuple(declared["sound"]),
        tuple([emitter.scripts[index] for index in in_text]),
        tuple([tuple(emitter.locals[index]) for index in in_text]),
        tuple([emitter.parameter_counts[index] for index in in_text]),
        frozenset(emitter.scope.piece_values),
    )


def _needs_check(emitter: Emitter) -> bool:
    """Ordinary BOS keeps the stack in order and its operands in range, so most units can skip the analysis."""
    most_slots = max(map(len, emitter.locals), default=0) + emitter.longest // 2
    return emitter.needs_check or emitter.scope.has_unchecked_numbers or 0 < emitter.engine.stack_limit <= most_slots


def _unchecked(emitter: Emitter) -> tuple[range, ...]:
    bounds = [0, *[script.entry for script in emitter.builder.scripts], len(emitter.code) + 1]
    return tuple([range(bounds[script + 1], bounds[script + 2]) for script in emitter.builder.unchecked])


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

    def object_code(self) -> ObjectCode:
        emitter, program = self.emitter, self.program
        words = tuple(emitter.code)
        relocations = tuple([position for position, word in enumerate(words) if type(word) is not int])
        blanked = list(words)
        for position in relocations:
            blanked[position] = 0
        draft = emitter.builder.finish(emitter.version, blanked)
        symbols = _symbols(emitter)
        return ObjectCode(
            self.path,
            self.dialect,
            self.engine,
            _stated_settings(self.stated, self.dialect),
            words,
            relocations,
            draft,
            symbols,
            ClauseMap(self.path, program, emitter.reporter.origins, symbols, len(words)),
            in_reading_order([*program.diagnostics, *emitter.diagnostics]),
            program,
            _needs_check(emitter),
            _unchecked(emitter),
        )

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
