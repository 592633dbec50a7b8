"""This is the compiler's first stage. It turns a source into object code, and decides no scale."""

# native: source

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem, Span
from cobkit.base.light_typing import Any
from cobkit.base.settings import Settings, default_engine
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import HeaderClause
from cobkit.bos.preprocessor import preprocess
from cobkit.bos.program import Program, parse_program
from cobkit.bos.sources import Source
from cobkit.bos.symbols import Symbol
from cobkit.cob.container import DEFAULT_VERSION, Cob, Script
from cobkit.compiler.control import emit_program
from cobkit.compiler.emitter import Emitter
from cobkit.compiler.object_code import ClauseMap, ObjectCode, Symbols, in_reading_order
from cobkit.compiler.target import AxisMap, Target, parse_axis_map
from cobkit.compiler.values import describe
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.workspace import Workspace

_ANGLE_UNITS = {"degrees": 65536 / 360, "raw": 1.0}


def translate(source: Source, settings: Settings, workspace: Workspace, version: int = DEFAULT_VERSION) -> ObjectCode:
    """Translates a source, with errors or not. It raises CobkitError only past a limit.

    `version` is that of the binary, where neither the source nor the settings give one.
    """
    if settings.cob_version is not None:
        version = settings.cob_version
    return _generate(parse_program(preprocess(source, settings, version, workspace)), source, settings, version)


def translate_again(code: ObjectCode, settings: Settings, workspace: Workspace) -> ObjectCode:
    """Translates a source with settings that differ only in their dialect. Most sources need not be parsed again."""
    program, source = code.program, code.program.text.inclusions[0].source
    is_own_choice = bool(code.stated.dialect or source.announced_dialect())
    # The dialect also says which headers come first, and how bad a stray character is.
    if program.diagnostics or settings.include_dirs or is_own_choice or not settings.dialect:
        return translate(source, settings, workspace, code.given_version)
    return _generate(program.in_dialect(DIALECTS[settings.dialect]), source, settings, code.given_version)


def _generate(program: Program, source: Source, settings: Settings, given_version: int) -> ObjectCode:
    directives = {name: arguments[0] for name, arguments in program.text.stated.items() if arguments}
    dialect = program.text.dialect
    stated = _stated_settings(directives, dialect)
    version = given_version if stated.cob_version is None else stated.cob_version
    engine = ENGINES[stated.engine or settings.engine or default_engine(version).name]

    diagnostics = [*program.diagnostics, *_file_diagnostics(source, dialect)]
    emitter = Emitter(program, Target(dialect.name, engine.name, _axis_map(program, diagnostics)), version)
    if dialect.decompiled:
        emitter.builder.apply("field10", ("sound_names",))
    emit_program(emitter)
    emitter.builder.link(engine.lua_prefix)

    words = tuple(emitter.code)
    draft = _draft(emitter)
    symbols = _symbols(emitter)
    return ObjectCode(
        path=source.path,
        dialect=dialect,
        engine=engine,
        stated=stated,
        words=words,
        relocations=emitter.relocations,
        constants=[describe(words[position]) for position in emitter.relocations],
        given_version=given_version,
        draft=draft,
        symbols=symbols,
        source_map=ClauseMap(source.path, program, emitter.reporter.origins, symbols, len(words)),
        diagnostics=in_reading_order([*diagnostics, *emitter.reporter.diagnostics]),
        program=program,
        doubts=tuple(emitter.doubts),
        built_with=settings.built_with,
        lacks_names=bool(emitter.scope.missed),
        needs_check=_needs_check(emitter, symbols),
        unchecked=_unchecked(emitter),
    )


def _stated_settings(directives: dict[str, Any], dialect: Dialect) -> Settings:
    linear = directives.get("linear_scale")
    angular = directives.get("angular_scale", _ANGLE_UNITS.get(directives.get("angle_units", "")))
    # Decompiled text has just enough digits for its dialect's rounding.
    rounding = dialect.rounding if dialect.decompiled or linear or "angular_scale" in directives else None
    if dialect.decompiled:
        linear, angular = linear or dialect.linear_scale, angular or dialect.angular_scale
    return Settings(
        engine=directives.get("engine"),
        dialect=directives.get("dialect"),
        cob_version=directives.get("version", directives.get("version_macro")),
        linear_scale=linear,
        angular_scale=angular,
        rounding=rounding,
    )


def _file_diagnostics(source: Source, dialect: Dialect) -> list[Diagnostic]:
    if not source.size:
        cause = "only zero bytes, as after a crash or a power cut" if set(source.text) == {"\0"} else "no code"
        message = f"the file has {cause}, so there is nothing to compile"
        return [Diagnostic(ERROR, "empty-source", message, Span(source.path, 1))]
    return [Diagnostic(WARNING, "legacy-text", dialect.caution, source.span(0, 0, 2))] if dialect.caution else []


def _axis_map(program: Program, diagnostics: list[Diagnostic]) -> AxisMap | None:
    text = program.text
    try:
        return parse_axis_map("".join(text.macros["GLTF"].body)) if "GLTF" in text.macros else None
    except ValueError as error:
        place = next(definition.place for definition in reversed(text.definitions) if definition.name == "GLTF")
        diagnostics.append(program.locator.at_place(place, Problem(ERROR, "", str(error))))
        return None


def _draft(emitter: Emitter) -> Cob:
    stored, builder = emitter.stored_names, emitter.builder
    if stored:
        builder.pieces = [stored.get(("piece", name.lower()), name) for name in builder.pieces]
        builder.scripts = [Script(stored.get(("script", name.lower()), name), entry) for name, entry in builder.scripts]
    for position in emitter.relocations:
        builder.code[position] = 0
    return builder.finish(emitter.version)


def _symbols(emitter: Emitter) -> Symbols:
    order = emitter.builder.table_order()
    by_kind: dict[str, list[Symbol]] = {"piece": [], "static": [], "sound": [], "script": []}
    local_variables: list[list[Symbol]] = [[] for _ in order]
    for symbol in emitter.scope.table.symbols:
        (local_variables[order[symbol.script]] if symbol.kind == "local" else by_kind[symbol.kind]).append(symbol)
    scripts = sorted(by_kind["script"], key=lambda script: order[script.number])
    headers = [emitter.program.clauses[script.clause] for script in scripts]
    return Symbols(
        tuple(by_kind["piece"]),
        tuple(by_kind["static"]),
        tuple(by_kind["sound"]),
        tuple(scripts),
        tuple([tuple(symbols) for symbols in local_variables]),
        tuple([len(header.parameters) if isinstance(header, HeaderClause) else 0 for header in headers]),
        frozenset(emitter.scope.piece_values),
    )


def _needs_check(emitter: Emitter, symbols: Symbols) -> bool:
    """Ordinary BOS keeps the stack in order and its operands in range, so most units can skip the analysis."""
    most_slots = max(map(len, symbols.locals), default=0) + emitter.longest // 2
    return emitter.needs_check or emitter.scope.has_unchecked_numbers or 0 < emitter.engine.stack_limit <= most_slots


def _unchecked(emitter: Emitter) -> tuple[range, ...]:
    bounds = [0, *[script.entry for script in emitter.builder.scripts], len(emitter.code) + 1]
    return tuple([range(bounds[script + 1], bounds[script + 2]) for script in emitter.builder.unchecked])
