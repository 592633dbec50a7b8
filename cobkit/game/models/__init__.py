"""This package reads a unit's model, in the format that its suffix names."""

from __future__ import annotations

import os
import re

from cobkit.base.diagnostics import refusal
from cobkit.fs.files import Files
from cobkit.game.defs.fields import Table, table
from cobkit.game.models.pieces import Model, ModelError, ModelPiece
from cobkit.game.models.s3o import read_s3o
from cobkit.game.models.threedo import read_3do
from cobkit.game.tree import GameTree

__all__ = ["MODEL_BYTES", "MODEL_SUFFIXES", "Model", "ModelPiece", "metadata_path", "read_model"]

MODEL_BYTES = 64 << 20
MODEL_SUFFIXES = (".3do", ".s3o", ".gltf", ".glb", ".dae")

_SHAPING_KEYS = rb"(?i)s3ocompat|nodenamesfromids|pieces|include"


def read_model(path: str, files: Files | None = None, geometry: bool = True, tree: GameTree | None = None) -> Model:
    """Reads a model. Without `geometry` its pieces have no vertices or triangles, which is many times faster.

    The Lua file beside a glTF or COLLADA model may include files of the game's `tree`.
    """
    files = files or Files()
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in MODEL_SUFFIXES:
        raise refusal(path, f"cannot read this kind of model; the known kinds are {', '.join(MODEL_SUFFIXES)}")
    data = files.read(path, MODEL_BYTES)
    try:
        if suffix == ".3do":
            return Model(path, tuple(read_3do(data, geometry)), keeps_case=False)
        if suffix == ".s3o":
            return Model(path, tuple(read_s3o(data, geometry)))
        metadata = _metadata(path, tree or GameTree(os.path.dirname(path), files), geometry)
        return Model(path, tuple(_read_scene(suffix, data, geometry, metadata)))
    except ModelError as error:
        raise refusal(path, f"cannot read the model: {error}") from None


def metadata_path(path: str, files: Files) -> str | None:
    """Returns the Lua file that lies beside a model and describes it, if there is one."""
    folder, name = os.path.split(path)
    return files.find(folder, name + ".lua") or files.find(folder, os.path.splitext(name)[0] + ".lua")


def _read_scene(suffix: str, data: bytes, geometry: bool, metadata: Table) -> list[ModelPiece]:
    if suffix != ".dae":
        from cobkit.game.models.gltf import read_gltf

        return read_gltf(data, geometry, metadata)
    from cobkit.game.models.collada import read_dae
    from cobkit.game.models.overrides import apply_overrides

    pieces = read_dae(data, geometry, metadata)
    return apply_overrides(pieces, table(metadata, "pieces")) if table(metadata, "pieces") else pieces


def _metadata(path: str, tree: GameTree, geometry: bool) -> Table:
    """Most of these files only name textures, and then Lua is started only for whoever wants the whole model."""
    beside = metadata_path(path, tree.files)
    name = tree.name_of(beside) if beside else None
    if not beside or not name or not (geometry or re.search(_SHAPING_KEYS, tree.files.read(beside))):
        return {}
    from cobkit.game.defs.tables import evaluate_table

    return evaluate_table(tree, name)
