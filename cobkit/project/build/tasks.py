"""What a build asks of one unit, and what comes of it."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


class BuildTask(NamedTuple):
    source: str
    binary: str
    settings: str
    """All that apply, as JSON. Include folders are named as the cache names them."""
    config: str = ""
    """The cobkit.toml that covers the source."""
    held: str = ""
    """The checksum that it records for a binary which the source did not explain."""
    rival: str = ""
    """Another source with as good a claim to the binary."""


class Record(NamedTuple):
    """How the last build left a unit."""

    order: BuildTask
    status: str
    inputs: dict[str, str]
    """Checksums by name: of the source and its headers."""
    binary: str
    """Its checksum."""
    explained: str = ""
    """The checksum of the last binary that the source was seen to give."""
    dialect: str = ""
    """In which it did."""
    is_patched: bool = False
    """The binary changed while the source did not."""
    message: str = ""


class BuildResult(NamedTuple):
    source: str
    binary: str
    status: str
    """built, match, held or error; in a check, stale or no-binary in place of built and held."""
    message: str = ""
    """Diagnostics, as they are printed."""
    lost: tuple[str, ...] = ()
    """For a binary that was held back just now, how building would change it."""
    backup: str | None = None
    is_fresh: bool = True
    """False if nothing has changed since the last build, so that the unit was not looked at."""
