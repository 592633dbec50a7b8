"""Gives an engine that is `like` another everything that the spec says of that one, but for its own differences."""

from __future__ import annotations

from typing import Any

from codegen.load import Entry

PER_ENGINE_FIELDS = ("engines", "notes", "formulas", "forgets", "presets", "foreign_rules")
"""Each is a list of engines, or a mapping from engines, wherever in an entry it stands."""

_DETECTION = ("markers", "default_for_version")
"""A fork does not inherit these, so it is used only when it is asked for."""


def inherit_engine(fork: dict[str, Any], earlier: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns the fields that an entry of engines.yaml takes from the engine that it is like."""
    parent = next((engine for engine in earlier if engine.get("name") == fork.get("like")), {})
    return {field: value for field, value in parent.items() if field not in (*_DETECTION, "lacks")}


def inherit_profile(engines: list[Entry], fork: dict[str, Any], earlier: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns the fields that an entry of a file with one entry per engine takes from its engine's parents."""
    parents = {engine["name"]: engine.get("like") for engine in engines}
    profiles = {profile.get("engine"): profile for profile in earlier}
    parent = parents.get(fork.get("engine"))
    while parent and parent not in profiles:
        parent = parents[parent]
    return profiles[parent] if parent else {}


def family_of(name: str, engines: list[Entry]) -> str:
    """Returns the engine at the root of a chain of forks."""
    parent = next(engine.get("like") for engine in engines if engine["name"] == name)
    return family_of(parent, engines) if parent else name


def add_forks(files: dict[str, list[Entry]]) -> None:
    """Names each fork wherever its parent is named, and gives it a copy of each profile that it has not."""
    for fork in files["engines"]:
        if "like" not in fork:
            continue
        for entries in files.values():
            for entry in entries:
                if not _lacks(fork, entry):
                    _spread(entry, fork["like"], fork["name"])
        for profiles in (files["semantics"], files["games"]):
            by_engine = {profile["engine"]: profile for profile in profiles}
            if fork["name"] not in by_engine and fork["like"] in by_engine:
                profiles.append(by_engine[fork["like"]].changed(engine=fork["name"]))


def names_of(entry: Entry) -> list[str]:
    """Returns the names by which `lacks` may speak of an entry."""
    return [entry["name"]] if "name" in entry else list(entry.get("names", ()))


def _lacks(fork: Entry, entry: Entry) -> bool:
    if set(names_of(entry)) & set(fork.get("lacks", ())):
        return True
    arrived = entry.get("since", {}).get(fork["family"])
    return bool(arrived and "release" in fork and _numbers(arrived) > _numbers(fork["release"]))


def _numbers(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]


def _spread(fields: dict[str, Any], parent: str, fork: str) -> None:
    for field, value in fields.items():
        if field not in PER_ENGINE_FIELDS:
            if isinstance(value, dict):
                _spread(value, parent, fork)
        elif parent in value and fork not in value:
            fields[field] = {**value, fork: value[parent]} if isinstance(value, dict) else [*value, fork]
