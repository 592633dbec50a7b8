"""Reads the YAML files, checks them against their schemas, and remembers where each entry stood."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.jsonschema import DRAFT202012


class SpecError(Exception):
    """One or more mistakes, each on a line that starts with its file and line."""


class _StrictLoader(yaml.SafeLoader):
    """Without YAML 1.1's guesses (`NO` as false, `010` as 8) and its silence on repeated keys."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' stands twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


_StrictLoader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"(true|false)$"), "tf")
_StrictLoader.add_implicit_resolver(
    "tag:yaml.org,2002:int", re.compile(r"(0|-?[1-9]\d*|0x[\dA-Fa-f]+)$"), "-0123456789"
)


class Entry(dict[str, Any]):
    """One item of a spec file."""

    def __init__(self, fields: dict[str, Any], file: str, node: yaml.Node) -> None:
        super().__init__(fields)
        self.file = file
        self.node = node

    def mistake(self, field: str, message: str) -> str:
        return _mistake(self.file, self.node, [field], message)


def _mistake(file: str, node: yaml.Node, path: list[Any], message: str) -> str:
    line = node.start_mark.line
    for step in path:
        if isinstance(node, yaml.SequenceNode):
            node = node.value[step]
            line = node.start_mark.line
        elif found := [pair for pair in node.value if pair[0].value == str(step)]:
            key, node = found[0]
            line = key.start_mark.line
    return f"{file}:{line + 1}: {message}"


def _read(path: Path, label: str) -> tuple[Any, yaml.Node]:
    loader = _StrictLoader(path.read_text(encoding="utf-8"))
    try:
        node = loader.get_single_node()
        if node is None:
            raise SpecError(f"{label}:1: the file is empty")
        return loader.construct_document(node), node
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SpecError(f"{label}:{line}: {error.problem}") from None


def load_entries(spec: Path, name: str) -> list[Entry]:
    """The validated entries of `spec/NAME.yaml`."""
    label = f"spec/{name}.yaml"
    data, root = _read(spec / f"{name}.yaml", label)
    schema, common = (_read(spec / "schema" / f"{n}.yaml", f"spec/schema/{n}.yaml")[0] for n in (name, "common"))
    registry = Registry().with_resource("common", DRAFT202012.create_resource(common))
    mistakes = []
    for outer in Draft202012Validator(schema, registry=registry).iter_errors(data):
        error = best_match([outer])
        path = list(error.absolute_path)
        if error.validator == "additionalProperties":
            path += [key for key in error.instance if key not in error.schema["properties"]][:1]
        mistakes.append(_mistake(label, root, path, error.message))
    if mistakes:
        raise SpecError("\n".join(mistakes))
    return [Entry(fields, label, node) for fields, node in zip(data, root.value, strict=True)]
