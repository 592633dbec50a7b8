"""Renders every template. `templates/X.jinja` becomes `generated/X`."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from codegen.model import Spec
from codegen.schemas import checks_of
from codegen.tables import build_tables

_TEMPLATES = Path(__file__).parent / "templates"
_GRAMMAR = "bos.lark.jinja"
_CONFIG_SCHEMA = "cobkit.schema.json.jinja"


def _python(value: Any, field: str = "") -> str:
    """Source text for a value, without the fields that have their defaults."""
    if hasattr(value, "_fields"):
        defaults = value._field_defaults
        required = [_python(item, name) for name, item in value._asdict().items() if name not in defaults]
        given = [
            f"{name}={_python(getattr(value, name))}" for name in defaults if getattr(value, name) != defaults[name]
        ]
        return f"{type(value).__name__}({', '.join(required + given)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_python(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_python, value)) + ("," if len(value) == 1 else "") + ")"
    return _hex(value) if field in ("word", "mask") else repr(value)


def _hex(word: int) -> str:
    return f"0x{word:08X}"


def _alternatives(texts: list[str]) -> str:
    return "|".join(re.escape(text) for text in sorted(texts, key=lambda text: (-len(text), text)))


def render(spec: Spec) -> dict[str, str]:
    """The text of each generated file, by its path below `generated/`."""
    jinja = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update(
        python=_python,
        hex=_hex,
        tuple=tuple,
        alternatives=_alternatives,
        cell=lambda text: str(text).replace("|", "\\|"),
    )
    jinja.tests.update(hyphenated=lambda text: "-" in text, long=lambda text: len(text) > 1)

    def fill(name: str, **more: object) -> str:
        notice = f"Generated from spec/ by codegen/templates/{name}. Do not edit."
        return jinja.get_template(name).render(spec=spec, notice=notice, **more)

    derived = {"tables": build_tables(fill(_GRAMMAR)), "config_checks": checks_of(json.loads(fill(_CONFIG_SCHEMA)))}
    return {name.removesuffix(".jinja"): fill(name, **derived) for name in jinja.list_templates(["jinja"])}
