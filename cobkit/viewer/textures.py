"""This module makes one picture of a model's textures, with a team's colour in its places, as Spring draws them.

A picture is given as a `data:` address.
"""

from __future__ import annotations

from base64 import b64encode
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from math import ceil, sqrt
from typing import Final

from PIL import Image, ImageChops

from cobkit.base.diagnostics import CobkitError
from cobkit.game.models import MODEL_BYTES
from cobkit.game.tree import GameTree

Cell = tuple[float, float, float, float]
"""These are the left, top, right and bottom edges of a part of the picture, as fractions."""

_TEAM: Final = (60, 125, 255)
_PLAIN: Final = (150, 155, 160)
_FORMATS: Final = ("BMP", "DDS", "JPEG", "PNG", "TIFF", "TGA")
_DAMAGE: Final = (OSError, ValueError, NotImplementedError, Image.DecompressionBombError)
_MOST_PIXELS: Final = 8192 * 8192
_EXACT_PIXELS: Final = 256 * 256
_SIDE: Final = 2048
_CELL: Final = 64
_FOLDER: Final = "unittextures"
_FACE_FOLDER: Final = f"{_FOLDER}/tatex"


class TextureLoader:
    """A loader reads the textures of one model from its game, if it has one."""

    def __init__(self, tree: GameTree | None) -> None:
        self._tree = tree
        self.paths: list[str] = []
        """These files were read."""
        self.missing: list[str] = []
        """These textures are not in the game, or cannot be read."""

    def skin(self, names: tuple[str, ...]) -> str:
        """Returns the picture of a model that has one for all faces, or nothing. Its top row is where v is 0."""
        first, second = [*[self._bytes(f"{_FOLDER}/{name}") or self._bytes(name) for name in names[:2]], b"", b""][:2]
        picture = _skin(first, second)
        if not picture:
            self.missing += names[:1]
        return picture

    def atlas(self, looks: list[str | int]) -> tuple[str, list[Cell]]:
        """Returns a picture with a cell for each texture's name or palette number that the faces of a .3do have."""
        columns = ceil(sqrt(len(looks))) or 1
        side = max(1, min(_CELL, _SIDE // columns))
        picture = Image.new("RGB", (columns * side, columns * side), _PLAIN)
        team_names = set(
            map(str.strip, self._bytes(f"{_FACE_FOLDER}/teamtex.txt").decode("latin-1").lower().split("\n"))
        )
        palette = self._bytes(f"{_FACE_FOLDER}/palette.pal")
        cells = []
        for number, look in enumerate(looks):
            left, top = number % columns * side, number // columns * side
            if isinstance(look, str):
                if face := self._face(look, team_names):
                    picture.paste(face.resize((side, side)), (left, top))
            elif look >= 0 and len(colour := palette[4 * look : 4 * look + 3]) == 3:
                picture.paste(tuple(colour), (left, top, left + side, top + side))
            # Half a pixel is left out at each edge, so that no neighbour shows through.
            edges = left + 0.5, top + 0.5, left + side - 0.5, top + side - 0.5
            x0, y0, x1, y1 = [edge / picture.width for edge in edges]
            cells.append((x0, y0, x1, y1))
        return _data_address(picture), cells

    def _face(self, name: str, team_names: set[str]) -> Image.Image | None:
        stem = name.lower() if name.lower() in team_names else f"{name.lower()}00"
        image = _image(self._bytes(f"{_FACE_FOLDER}/{stem}.tga") or self._bytes(f"{_FACE_FOLDER}/{stem}.bmp"))
        if image is None:
            self.missing.append(name)
            return None
        image = image.convert("RGB")
        if stem not in team_names:
            return image
        # Pure purple stands for the team's colour, and its brightness is kept.
        red, green, blue = image.split()
        is_purple = ImageChops.lighter(ImageChops.difference(red, blue), green).point(lambda part: 0 if part else 255)
        light = red.point(lambda part: min(255, part * 3 // 2)).convert("RGB")
        return Image.composite(ImageChops.multiply(light, Image.new("RGB", image.size, _TEAM)), image, is_purple)

    def _bytes(self, name: str) -> bytes:
        path = self._tree.find(name) if self._tree else None
        if self._tree and path:
            self.paths.append(path)
            with suppress(CobkitError):
                return self._tree.files.read(path, 4 * MODEL_BYTES)
        return b""


@lru_cache(2)
def _skin(first: bytes, second: bytes) -> str:
    """The alpha of the first texture marks the team's colour, and that of the second cuts holes.

    The result is kept, because many models share large textures, and a model is saved more often than they are.
    """
    colours, holes = _upright(first), _upright(second)
    if colours is None:
        return ""
    picture = Image.composite(Image.new("RGB", colours.size, _TEAM), colours.convert("RGB"), colours.getchannel("A"))
    if holes is not None and 0 < sum(holes.getchannel("A").histogram()[:128]) < holes.width * holes.height:
        picture.putalpha(holes.getchannel("A").resize(picture.size))
    return _data_address(picture)


def _upright(data: bytes) -> Image.Image | None:
    image = _image(data)
    if image is None:
        return None
    # Scaling all channels together would blacken the colours wherever alpha is 0.
    if (factor := ceil(max(image.size) / _SIDE)) > 1:
        image = Image.merge("RGBA", [channel.reduce(factor) for channel in image.split()])
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if data.startswith(b"DDS ") else image


def _image(data: bytes) -> Image.Image | None:
    with suppress(*_DAMAGE), Image.open(BytesIO(data), formats=_FORMATS) as image:
        if image.width * image.height <= _MOST_PIXELS:
            return image.convert("RGBA")
    return None


def _data_address(picture: Image.Image) -> str:
    file = BytesIO()
    picture.save(file, "WEBP", lossless=picture.width * picture.height <= _EXACT_PIXELS, quality=88, method=0)
    return "data:image/webp;base64," + b64encode(file.getvalue()).decode()
