"""This module puts the page together as one file, which loads nothing else."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

from cobkit.game.catalog import game_around
from cobkit.sim.driver import PlayedUnit, findings_of
from cobkit.sim.profile.driver import UnitProfile
from cobkit.viewer.run_record import profile_record, run_record
from cobkit.viewer.scene import scene_record
from cobkit.viewer.textures import TextureLoader
from cobkit.viewer.tracer import StepTracer
from cobkit.workspace import Workspace


def recorded_page(played: PlayedUnit, tracer: StepTracer, profile: UnitProfile, workspace: Workspace) -> bytes:
    """Returns the page with a run in it."""
    unit = played.unit
    game = game_around(unit.script.path, workspace)
    return _page(
        {
            "run": played_record(played, tracer, workspace),
            "scene": scene_record(unit.model, played.machine.pieces.joints, TextureLoader(game.tree if game else None)),
            "profile": profile_record(profile, unit.script.path),
        }
    )


def live_page() -> bytes:
    """Returns the page that asks its server for runs."""
    return _page(None)


def played_record(played: PlayedUnit, tracer: StepTracer, workspace: Workspace) -> dict[str, Any]:
    """Returns the run of a whole life or of one call. What only the search found has no moment in it."""
    findings = [
        (finding, None if replay.is_from_search else replay.fault)
        for replay, finding in zip(played.replays, findings_of(played))
    ]
    return run_record(played.unit, tracer, findings, played.stages, workspace)


def compact_json(value: object) -> str:
    """Returns JSON with no `<` in it, so that nothing which a script or a model names can end an element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _page(recording: dict[str, Any] | None) -> bytes:
    folder = files("cobkit.viewer.web")
    # A module that comes from a data: address has no folder, so it finds the others through an import map.
    modules = {
        f"viewer/{file.name}": "data:text/javascript;base64,"
        + b64encode(file.read_bytes().replace(b' from "./', b' from "viewer/')).decode()
        for file in sorted(folder.iterdir(), key=lambda file: file.name)
        if file.name.endswith(".js") and file.name != "types.js"
    }
    parts = {
        "RUN": compact_json(recording),
        "MODULES": compact_json({"imports": modules}),
        "STYLE": folder.joinpath("style.css").read_text("utf-8"),
    }
    # No text in the page can hold a hash of itself, so this serves as a nonce, and the file stays repeatable.
    parts["NONCE"] = sha256("".join(parts.values()).encode()).hexdigest()[:32]
    return re.sub(r"@(\w+)@", lambda match: parts[match[1]], folder.joinpath("page.html").read_text("utf-8")).encode()
