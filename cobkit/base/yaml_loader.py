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
_MESSAGE_WIDTH = 200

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
        for outer in Draft202012Validator(schema, registry=registry or Registry()).iter_errors(self.data):
            yield self._explain(best_match([outer]))

    def _explain(self, error: ValidationError) -> Diagnostic:
        path, message = list(error.absolute_path), error.message
        schema: Any = error.schema
        instance: Any = error.instance
        if error.validator == "additionalProperties":
            path.append(next(key for key in instance if key not in schema["properties"]))
            message += did_you_mean(str(path[-1]), schema["properties"])
        elif "title" in schema and error.validator != "required":
            message = f"{instance!r:.60} is not {schema['title']}"
        return self.error(path, message if len(message) <= _MESSAGE_WIDTH else "…" + message[-_MESSAGE_WIDTH:])

    def _span(self, mark: Any) -> Span:
        return Span(self.path, mark.line + 1, mark.column + 1, 1, "".join(self._lines[mark.line : mark.line + 1]))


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
