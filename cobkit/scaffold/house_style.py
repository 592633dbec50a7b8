"""This module learns from a game how its scripts are written, and where their sources lie."""

from __future__ import annotations

import os
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.base.spec_types import Engine
from cobkit.base.text import decode_text
from cobkit.compiler.constants import ANGULAR, LINEAR
from cobkit.compiler.scales.relatives import game_scales
from cobkit.formatter.formatting import format_text
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.game.catalog import Game
from cobkit.generated.callins import CALLINS
from cobkit.generated.profiles import USUAL_SCALES
from cobkit.workspace import SOURCE_FOLDERS, Workspace

_SAMPLE = 24
"""This many of a game's sources are read."""
_WORDED = [name for callin in CALLINS if callin.role == "aim" and not callin.weapons for name in callin.names]
_NUMBERED = [name for callin in CALLINS if callin.role == "aim" and callin.weapons for name in callin.spellings()]


class HouseStyle(NamedTuple):
    """This is how a new script is to be written."""

    engine: Engine
    linear_scale: float
    indent: str = "\t"
    line_end: str = "\n"
    numbers_weapons: bool = True
    """Where the engine knows both, it says `AimWeapon1` and not `AimPrimary`."""
    angular_scale: float = USUAL_SCALES[ANGULAR][0]

    def laid_out(self, text: str) -> str:
        """Returns text that is formatted and indented. Its lines end in LF."""
        return re.sub(r"(?m)^\t+", lambda tabs: self.indent * len(tabs[0]), format_text(text))


def style_of_game(game: Game, source: str, workspace: Workspace) -> HouseStyle:
    """Returns the style of most of a game's scripts, for a new one at the path `source` in it."""
    stated = workspace.settings_for(source, Settings())
    claims = [] if stated.linear_scale else game_scales(source, LINEAR, workspace)
    scale = stated.linear_scale or (claims[0].scale if claims else USUAL_SCALES[LINEAR][0])
    style = style_of_texts(workspace.shared(_sample, game.root), game.engine, scale)
    return style._replace(angular_scale=stated.angular_scale or style.angular_scale)


def style_of_texts(texts: list[str], engine: Engine, linear_scale: float) -> HouseStyle:
    """Returns the style that most of some sources have."""
    indents = Counter(found[1] for text in texts if (found := re.search(r"(?m)^\{\s*?\n(\t| {2,8})\w", text)))
    crlf = sum("\r\n" in text for text in texts)
    worded, numbered = [sum(any(name in text for name in names) for text in texts) for names in (_WORDED, _NUMBERED)]
    indent = max(indents, key=indents.__getitem__, default="\t")
    return HouseStyle(engine, linear_scale, indent, "\r\n" if 2 * crlf > len(texts) else "\n", numbered >= worded)


def source_folder(game: Game, workspace: Workspace) -> str:
    """Returns the `scripts` folder, or a folder in it such as `bos` if that has more sources."""
    files = workspace.files
    scripts = files.find(game.root, SCRIPTS_FOLDER) or os.path.join(game.root, SCRIPTS_FOLDER)
    folders = [scripts, *filter(None, [files.find(scripts, name) for name in SOURCE_FOLDERS])]
    return max(folders, key=lambda folder: len(list(files.names_ending(folder, (".bos",)))))


def _sample(root: str, workspace: Workspace) -> list[str]:
    scripts = workspace.files.find(root, SCRIPTS_FOLDER)
    paths = list(workspace.files.walk(scripts, ".bos")) if scripts else []
    texts = []
    for path in paths[:: len(paths) // _SAMPLE + 1]:
        with suppress(CobkitError):
            texts.append(decode_text(workspace.files.read(path), path))
    return texts
