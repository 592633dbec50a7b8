"""This module finds what a listing must know of the code before it writes the first line."""

# native: cob

from __future__ import annotations

from cobkit.base.light_typing import i64
from cobkit.cob.container import Cob
from cobkit.cob.decoder import FOREIGN, ODD, PORT, Decoder
from cobkit.cob.extents import data_start, script_extents
from cobkit.cob.words import Words, words_of


class Section:
    """A Section is the outline of one function of the IR, whose attributes mean the same."""

    def __init__(self, scripts: list[int], start: int, code_end: int, end: int, traits: int) -> None:
        self.scripts = scripts
        self.start = start
        self.code_end = code_end
        self.end = end
        self.has_ports = traits & PORT != 0
        self.is_unchecked = False
        """The assembler would refuse its code."""


class Outline:
    """An Outline has the sections of a file, and the positions that get a label."""

    def __init__(self, decoder: Decoder, words: Words, sections: list[Section], labels: set[int]) -> None:
        self.decoder = decoder
        self.words = words
        self.sections = sections
        self.labels = labels


def quick_outline(cob: Cob, decoder: Decoder) -> Outline | None:
    """Returns the outline of an ordinary file, several times as fast as the IR can tell it. Other files get None.

    In an ordinary file the engine refuses nothing, and each jump goes to a statement of its own function or its end.
    """
    if decoder.engine.stack_limit:
        return None
    words = words_of(cob.code)
    outline = Outline(decoder, words, [], set())
    may_be_label = [False] * (len(words) + 1)
    for start, end, scripts in script_extents([entry for _, entry in cob.scripts], len(words)):
        if not _add_section(outline, scripts, start, end, may_be_label):
            return None
    return outline


def _add_section(outline: Outline, scripts: list[int], start: i64, end: i64, may_be_label: list[bool]) -> bool:
    decoder, words = outline.decoder, outline.words
    constant: i64 = decoder.constant.word
    targets: list[int] = []
    traits = 0
    at = start
    may_be_label[start] = True
    while at < end:
        word = words[at]
        if word == constant:
            at += 2
            continue
        op = decoder.decode(word)
        if op.traits & (FOREIGN | ODD):
            break
        traits |= op.traits
        if op.label_at and at + op.size <= end:
            targets.append(words[at + op.label_at])
        at += op.size
        if not op.pushes and at <= end:
            may_be_label[at] = True
    if at > end or (at < end and at != data_start(decoder, words, start, end)):
        return False
    for target in targets:
        if target != end and not (start <= target <= at and may_be_label[target]):
            return False
        outline.labels.add(target)
    outline.sections.append(Section(scripts, start, at, end, traits))
    return True
