"""What can be chosen about a build."""

from __future__ import annotations

from collections.abc import Collection

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine
from cobkit.base.text import as_texts
from cobkit.generated.profiles import DIALECTS, ENGINES

DEFAULT_DIALECT = next(iter(DIALECTS.values()))

DECOMPILED_MARK = "// Decompiled by cobkit"


class Settings(NamedTuple):
    """None leaves a setting to the evidence at hand. A directive in the source outranks both."""

    engine: str | None = None
    dialect: str | None = None
    cob_version: int | None = None
    linear_scale: float | None = None
    angular_scale: float | None = None
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    """Each NAME or NAME=TEXT."""
    strict: bool = False
    """Warnings become errors."""
    rounding: str | None = None
    """Of `[x]` and `<x>`, in place of the dialect's. A source that states a scale is not affected."""


def normalized(settings: Settings) -> Settings:
    """A program's settings in just the declared types, which the caches and the compiled build insist on."""
    check_name("engine", settings.engine, ENGINES)
    check_name("dialect", settings.dialect, DIALECTS)
    check_name("rounding", settings.rounding, {dialect.rounding for dialect in DIALECTS.values()})
    return settings._replace(
        linear_scale=float(settings.linear_scale) if settings.linear_scale else None,
        angular_scale=float(settings.angular_scale) if settings.angular_scale else None,
        include_dirs=as_texts(settings.include_dirs),
        defines=as_texts(settings.defines),
        strict=bool(settings.strict),
    )


def check_name(kind: str, name: str | None, known: Collection[str]) -> None:
    if name and name not in known:
        raise ValueError(f"there is no {kind} {name!r}; choose from {', '.join(sorted(known))}")


def default_engine(version: int) -> Engine:
    engines = list(ENGINES.values())
    return next((engine for engine in engines if version and engine.default_for_version == version), engines[0])


def parse_scale(text: str) -> float:
    """A positive number, or a fraction such as 65536/360."""
    numerator, slash, denominator = text.partition("/")
    try:
        scale = float(numerator) / (float(denominator) if slash else 1)
    except (ValueError, ZeroDivisionError):
        scale = 0
    if not 0 < scale < 1 << 32:
        raise ValueError(f"'{text}' is not a scale; write a positive number or a fraction, such as 65536 or 65536/360")
    return scale


def format_scale(scale: float) -> str:
    if scale != round(scale, 6) and round(scale * 360) / 360 == scale:
        return f"{round(scale * 360)}/360"
    return repr(float(scale)).removesuffix(".0")
