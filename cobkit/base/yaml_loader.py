"""This module reads YAML files, checks them against a schema, and knows the line of each value."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import getitem
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import ValidationError, best_match
from referencing import Registry

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Span, did_you_mean
from cobkit.base.text import plain_spaces, unify_line_ends

NODES = 50_000
"""One file may have this many values. What an alias stands for counts each time."""
DEPTH = 50
_TOO_BIG = f"the file stands for more than {NODES:,} values, or they nest more than {DEPTH} deep"
_VALUE_WIDTH = 60
_TYPES = {
    "object": "a set of 'key: value' pairs",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}
_COMPLAINTS = {
    "const": "{value} is not {limit}",
    "minimum": "{value} is too small; the least is {limit}",
    "maximum": "{value} is too large; the most is {limit}",
    "minItems": "this list is too short; it needs at least {limit}",
    "maxItems": "this list is too long; it takes at most {limit}",
    "minLength": "this text is too short",
    "minProperties": "this has too few keys; it needs at least {limit}",
    "uniqueItems": "this list has an item twice",
    "pattern": "{value} does not have the form {limit}",
}
"""These go by the keyword of the schema that a value fails."""

Path = Iterable[str | int]
"""A path is the keys and indexes that lead to a value."""


class StrictLoader(yaml.SafeLoader):
    """This loader makes none of YAML 1.1's guesses (`NO` as false, `010` as 8), and refuses repeated keys."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012
    # No tags but those of JSON's types, and keys are text.
    yaml_constructors = {  # noqa: RUF012
        tag: constructor
        for tag, constructor in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":bool", ":int", ":float", ":str", ":seq", ":map"))
    }
    _depth = _nodes = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Reads one value, within the limits of size and depth."""
        self._depth += 1
        self._nodes += 1
        if self._depth > DEPTH or self._nodes > NODES:
            raise yaml.MarkedYAMLError(problem=_TOO_BIG, problem_mark=parent.start_mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Builds a mapping whose keys are plain and different."""
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be a word or a number", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' stands twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


StrictLoader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"(true|false)$"), "tf")
StrictLoader.add_implicit_resolver(
    "tag:yaml.org,2002:int", re.compile(r"(0|-?[1-9]\d{0,18}|0x[\dA-Fa-f]{1,16})$"), "-0123456789"
)


class FractionLoader(StrictLoader):
    """This loader also reads `1.5` as a number."""


FractionLoader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"-?\d{1,18}\.\d+$"), "-0123456789")


class YamlFile:
    """This is the data of a YAML file with its places. Text that is not YAML raises CobkitError."""

    def __init__(self, text: str, path: str, loader_type: type[StrictLoader] = StrictLoader) -> None:
        self.path = path
        text = plain_spaces(unify_line_ends(text).rstrip("\x1a"))
        self._lines = text.split("\n")
        try:
            # Bytes of other code pages, in a comment say, are no reason to refuse the file.
            loader = loader_type(yaml.reader.Reader.NON_PRINTABLE.sub("\ufffd", text))
            root = loader.get_single_node()
            if root is None:
                raise yaml.MarkedYAMLError(problem="the file is empty")
            _check_size(root)
            self._root: yaml.Node = root
            self.data: Any = loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            span = self._span(error.problem_mark) if error.problem_mark else Span(path, 1)
            raise CobkitError(Diagnostic(ERROR, "", str(error.problem), span)) from None
        except (ValueError, LookupError):
            raise CobkitError(Diagnostic(ERROR, "", "a value does not fit its !!tag", Span(path, 1))) from None

    def at(self, path: Path) -> Any:
        """Returns the value at a path."""
        return reduce(getitem, path, self.data)

    def span(self, path: Path) -> Span:
        """Returns the span of the key or the item at a path, or else of the nearest one around it."""
        node = marked = self._root
        for step in path:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                node = marked = node.value[step]
            elif isinstance(node, yaml.MappingNode):
                marked, node = next((pair for pair in node.value if pair[0].value == str(step)), (marked, node))
        return self._span(marked.start_mark)

    def error(self, path: Path, message: str) -> Diagnostic:
        """Returns an error about the value at a path."""
        return Diagnostic(ERROR, "", message, self.span(path))

    def mistakes(self, schema: Any, registry: Registry[Any] | None = None) -> Iterator[Diagnostic]:
        """Yields an error for each value that does not fit a schema."""
        seen = set()
        for outer in Draft202012Validator(schema, registry=registry or Registry()).iter_errors(self.data):
            for mistake in self._explain(best_match([outer])):
                if mistake not in seen:
                    seen.add(mistake)
                    yield mistake

    def _explain(self, error: ValidationError) -> Iterator[Diagnostic]:
        path = list(error.absolute_path)
        schema: Any = error.schema
        instance: Any = error.instance
        if error.validator == "additionalProperties":
            known = schema["properties"]
            for key in instance:
                if key not in known:
                    hint = did_you_mean(str(key), known) or f"; the keys are {', '.join(known)}"
                    yield self.error([*path, key], f"there is no key {_shown(key)} here{hint}")
        else:
            for message in _in_plain_words(error):
                yield self.error(path, message)

    def _span(self, mark: Any) -> Span:
        return Span(self.path, mark.line + 1, mark.column + 1, 1, "".join(self._lines[mark.line : mark.line + 1]))


def _in_plain_words(error: ValidationError) -> list[str]:
    """The validator's own messages use the terms of JSON Schema, and spell values as Python does."""
    schema: Any = error.schema
    instance: Any = error.instance
    limit: Any = error.validator_value
    keyword, value = str(error.validator), _shown(instance)
    if keyword == "required":
        return [f"the key '{key}' is missing" for key in limit if key not in instance]
    if keyword == "dependentRequired":
        pairs = [(key, other) for key in limit if key in instance for other in limit[key] if other not in instance]
        return [f"'{key}' needs '{other}' beside it" for key, other in pairs]
    if "title" in schema:
        return [f"{value} is not {schema['title']}"]
    if keyword == "enum":
        return [f"{value} is not one of {', '.join(map(_shown, limit))}"]
    if keyword == "type":
        wanted = " or ".join(_TYPES.get(name, name) for name in ([limit] if isinstance(limit, str) else limit))
        return [f"nothing stands here; write {wanted}" if instance == "" else f"{value} is not {wanted}"]
    if keyword.startswith("min") and instance in ("", [], {}):
        return ["this must not be empty"]
    return [_COMPLAINTS.get(keyword, "{value} is not allowed here").format(value=value, limit=limit)]


def _shown(value: Any) -> str:
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= _VALUE_WIDTH else text[:_VALUE_WIDTH] + "…"


def _check_size(root: yaml.Node) -> None:
    """Aliases can make a small file stand for a huge or endless one."""
    pending, count = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        if isinstance(node, yaml.CollectionNode):
            items = [item for pair in node.value for item in pair] if isinstance(node, yaml.MappingNode) else node.value
            pending += [(item, depth + 1) for item in items]
            count += len(items)
        if count > NODES or depth > DEPTH:
            raise yaml.MarkedYAMLError(problem=_TOO_BIG, problem_mark=node.start_mark)
