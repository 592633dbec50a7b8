"""Reads a unit's model, by its suffix."""

from __future__ import annotations

import os

from cobkit.base.diagnostics import refusal
from cobkit.fs.files import Files
from cobkit.game.models.pieces import Model, ModelError, ModelPiece
from cobkit.game.models.s3o import read_s3o
from cobkit.game.models.scenes import read_dae, read_gltf
from cobkit.game.models.threedo import read_3do

__all__ = ["Model", "ModelPiece", "read_model"]

MODEL_BYTES = 64 << 20

_READERS = {".3do": read_3do, ".s3o": read_s3o, ".gltf": read_gltf, ".glb": read_gltf, ".dae": read_dae}


def read_model(path: str, files: Files | None = None, geometry: bool = True) -> Model:
    """Without `geometry` the pieces have no vertices or triangles, which is many times faster."""
    reader = _READERS.get(os.path.splitext(path)[1].lower())
    if reader is None:
        raise refusal(path, f"cannot read this kind of model; the known kinds are {', '.join(_READERS)}")
    try:
        return Model(path, tuple(reader((files or Files()).read(path, MODEL_BYTES), geometry)))
    except ModelError as error:
        raise refusal(path, f"cannot read the model: {error}") from None
