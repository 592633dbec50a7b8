"""This module has the settings of a build."""

from __future__ import annotations

from collections.abc import Collection

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine
from cobkit.base.text import as_texts
from cobkit.generated.profiles import DIALECTS, ENGINES

DEFAULT_DIALECT = next(iter(DIALECTS.values()))

DECOMPILED_MARK = "// Decompiled by cobkit"


class Settings(NamedTuple):
    """Settings choose how to build. None leaves one to be worked out, and a directive in the source always wins."""

    engine: str | None = None
    dialect: str | None = None
    cob_version: int | None = None
    linear_scale: float | None = None
    angular_scale: float | None = None
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    """Each is NAME or NAME=TEXT."""
    strict: bool = False
    """Warnings become errors."""
    rounding: str | None = None
    """This rounds `[x]` and `<x>` in place of the dialect. A source that states a scale is not affected."""
    built_with: tuple[str, ...] | None = None
    """Only these dialects, which built the game, get warnings about their differences. None means the usual ones."""


def normalized(settings: Settings) -> Settings:
    """Returns a program's settings in exactly the declared types, which the caches and the compiled build need."""
    check_name("engine", settings.engine, ENGINES)
    check_name("dialect", settings.dialect, DIALECTS)
    check_name("rounding", settings.rounding, {dialect.rounding for dialect in DIALECTS.values()})
    built_with = None if settings.built_with is None else as_texts(settings.built_with)
    for name in built_with or ():
        check_name("dialect", name, DIALECTS)
    return settings._replace(
        built_with=built_with,
        linear_scale=float(settings.linear_scale) if settings.linear_scale else None,
        angular_scale=float(settings.angular_scale) if settings.angular_scale else None,
        include_dirs=as_texts(settings.include_dirs),
        defines=as_texts(settings.defines),
        strict=bool(settings.strict),
    )


def check_name(kind: str, name: str | None, known: Collection[str]) -> None:
    """Raises ValueError if a name is given and is not one of those known."""
    if name and name not in known:
        raise ValueError(f"there is no {kind} {name!r}; choose from {', '.join(sorted(known))}")


def default_engine(version: int) -> Engine:
    """Returns the engine that a file of this version is taken to be for, when nothing else tells."""
    engines = list(ENGINES.values())
    return next((engine for engine in engines if version and engine.default_for_version == version), engines[0])


def parse_scale(text: str) -> float:
    """Reads a positive number, or a fraction such as 65536/360."""
    numerator, slash, denominator = text.partition("/")
    try:
        scale = float(numerator) / (float(denominator) if slash else 1)
    except (ValueError, ZeroDivisionError):
        scale = 0
    if not 0 < scale < 1 << 32:
        raise ValueError(f"'{text}' is not a scale; write a positive number or a fraction, such as 65536 or 65536/360")
    return scale


def format_scale(scale: float) -> str:
    """Writes a scale so that `parse_scale` gives it back."""
    if scale != round(scale, 6) and round(scale * 360) / 360 == scale:
        return f"{round(scale * 360)}/360"
    return repr(float(scale)).removesuffix(".0")
