"""Turns a JSON schema into plain tests, so that checking a file against it needs no library."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from jsonschema import Draft202012Validator

from codegen.load import SpecError

_TYPES = {
    "object": (["dict"], "a table"),
    "array": (["list"], "a list"),
    "string": (["str"], "text in quotes"),
    "integer": (["int"], "a whole number"),
    "number": (["int", "float"], "a number"),
    "boolean": (["bool"], "true or false"),
}
_TESTS = {
    "enum": "value in {!r}",
    "pattern": "(type(value) is not str or re.search({!r}, value))",
    "exclusiveMinimum": "(type(value) is str or value > {!r})",
    "exclusiveMaximum": "(type(value) is str or value < {!r})",
}
_OTHER_KEYWORDS = {"type", "properties", "additionalProperties", "required", "items"}
_REMARKS = {"$schema", "$comment", "$defs", "title", "description"}


@dataclass
class Check:
    """Those of the values inside are given by their numbers."""

    tests: list[str]
    expected: str
    required: list[str]
    fields: dict[str, int] = field(default_factory=dict)
    others: int | None = None
    items: int | None = None


def checks_of(root: dict[str, Any]) -> list[Check]:
    """The first is for the whole. A `title` says what a value must be."""
    Draft202012Validator.check_schema(root)
    checks: list[Check] = []
    numbers: dict[int, int] = {}

    def add(schema: dict[str, Any]) -> int:
        if "$ref" in schema:
            _refuse(schema.keys() - _REMARKS - {"$ref"})
            return add(root["$defs"][schema["$ref"].removeprefix("#/$defs/")])
        if id(schema) not in numbers:
            numbers[id(schema)] = len(checks)
            checks.append(check := _own_check(schema))
            check.fields = {name: add(inner) for name, inner in schema.get("properties", {}).items()}
            check.others = add(others) if (others := schema.get("additionalProperties")) else None
            check.items = add(schema["items"]) if "items" in schema else None
        return numbers[id(schema)]

    add(root)
    return checks


def _own_check(schema: dict[str, Any]) -> Check:
    _refuse(schema.keys() - _TESTS.keys() - _OTHER_KEYWORDS - _REMARKS)
    if "properties" in schema and schema.get("additionalProperties") is not False:
        _refuse({"properties without additionalProperties: false"})
    stated = schema.get("type", [])
    types = [_TYPES[name] for name in ([stated] if isinstance(stated, str) else stated)]
    tests = [f"type(value) in [{', '.join(name for names, _ in types for name in names)}]"] if types else []
    tests += [test.format(schema[keyword]) for keyword, test in _TESTS.items() if keyword in schema]
    choices = [f'"{choice}"' if isinstance(choice, str) else str(choice) for choice in schema.get("enum", ())]
    expected = schema.get("title") or " or ".join(choices or [words for _, words in types])
    return Check(tests, expected, schema.get("required", []))


def _refuse(keywords: set[str]) -> None:
    if keywords:
        raise SpecError(f"cobkit.schema.json: no check can be generated for {', '.join(sorted(keywords))}")
