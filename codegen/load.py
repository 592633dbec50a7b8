"""Reads the YAML files, checks them against their schemas, and remembers where each entry stood."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from referencing import Registry
from referencing.jsonschema import DRAFT202012

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.yaml_loader import YamlFile


class SpecError(Exception):
    """One or more mistakes, each on a line that starts with its file and line."""


class Entry(dict[str, Any]):
    """One item of a spec file."""

    def __init__(self, document: YamlFile, index: int) -> None:
        super().__init__(document.data[index])
        self._document = document
        self._index = index

    def mistake(self, field: str, message: str) -> str:
        """Returns the message, after the file and the line of a field."""
        return _line(self._document.error([self._index, field], message))

    def changed(self, **fields: object) -> Entry:
        """Returns a copy that has other values for some fields."""
        copy = Entry(self._document, self._index)
        copy.update(self, **fields)
        return copy


Files = dict[str, list[Entry]]
Inherit = Callable[[dict[str, Any], list[dict[str, Any]]], dict[str, Any]]
"""From an entry and those before it, to the fields that it need not repeat."""


def item_names(entry: Entry, field: str) -> list[str]:
    """Returns the names in a list of `{name: kind}` items."""
    return [name for item in entry.get(field, ()) for name in item]


def _line(mistake: Diagnostic) -> str:
    return f"{mistake.span.path}:{mistake.span.line}: {mistake.message}"


def _read(spec: Path, name: str) -> YamlFile:
    try:
        return YamlFile((spec / name).read_text(encoding="utf-8"), f"spec/{name}")
    except CobkitError as error:
        raise SpecError(_line(error.diagnostics[0])) from None


def load_entries(spec: Path, name: str, inherit: Inherit | None = None) -> list[Entry]:
    """Returns the entries of `spec/NAME.yaml`, which are checked with the fields that they inherit."""
    document = _read(spec, f"{name}.yaml")
    entries = document.data
    if inherit and isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
        for index, entry in enumerate(entries):
            entries[index] = inherit(entry, entries[:index]) | entry
    schema, common = (_read(spec, f"schema/{n}.yaml").data for n in (name, "common"))
    registry = Registry().with_resource("common", DRAFT202012.create_resource(common))
    if mistakes := list(document.mistakes(schema, registry)):
        raise SpecError("\n".join(map(_line, mistakes)))
    return [Entry(document, index) for index in range(len(document.data))]
