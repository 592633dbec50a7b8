"""Reads the YAML files, checks them against their schemas, and remembers where each entry stood."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from referencing import Registry
from referencing.jsonschema import DRAFT202012

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.yaml_loader import Document


class SpecError(Exception):
    """One or more mistakes, each on a line that starts with its file and line."""


class Entry(dict[str, Any]):
    """One item of a spec file."""

    def __init__(self, document: Document, index: int) -> None:
        super().__init__(document.data[index])
        self._document = document
        self._index = index

    def mistake(self, field: str, message: str) -> str:
        return _line(self._document.error([self._index, field], message))


def _line(mistake: Diagnostic) -> str:
    return f"{mistake.span.path}:{mistake.span.line}: {mistake.message}"


def _read(spec: Path, name: str) -> Document:
    try:
        return Document((spec / name).read_text(encoding="utf-8"), f"spec/{name}")
    except CobkitError as error:
        raise SpecError(_line(error.diagnostics[0])) from None


def load_entries(spec: Path, name: str) -> list[Entry]:
    """The validated entries of `spec/NAME.yaml`."""
    document = _read(spec, f"{name}.yaml")
    schema, common = (_read(spec, f"schema/{n}.yaml").data for n in (name, "common"))
    registry = Registry().with_resource("common", DRAFT202012.create_resource(common))
    if mistakes := list(document.mistakes(schema, registry)):
        raise SpecError("\n".join(map(_line, mistakes)))
    return [Entry(document, index) for index in range(len(document.data))]
