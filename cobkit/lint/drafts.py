"""This module holds edited files in memory, so that they can be compiled before any is written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial

from cobkit.base import limits
from cobkit.base.diagnostics import TextEdit
from cobkit.base.light_typing import NamedTuple
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.bos.edits import apply_edits
from cobkit.formatter.changes import Change, diff_lines
from cobkit.formatter.lines import lines_of
from cobkit.fs.files import Files
from cobkit.fs.paths import path_key
from cobkit.fs.rewriting import rewrite_text

_CHANGED = -1


class Draft(NamedTuple):
    """A draft is a file with some edits made."""

    path: str
    original: bytes
    data: bytes
    old_lines: tuple[int, ...]
    """For each line, this has its index in the original, or -1 if an edit touched it."""

    def edited(self, edits: list[TextEdit]) -> Draft:
        """Returns the draft with more edits made. They must not overlap."""
        old_lines = list(self.old_lines)
        for edit in sorted(edits, reverse=True, key=lambda edit: edit[1:5]):
            takes_whole_lines = edit.column == edit.end_column == 1 and edit.text[-1:] in ("", "\n")
            partial_lines = 0 if takes_whole_lines else 1
            old_lines[edit.line - 1 : edit.end_line - 1 + partial_lines] = [_CHANGED] * (
                edit.text.count("\n") + partial_lines
            )
        data = rewrite_text(self.data, self.path, partial(apply_edits, edits=edits))
        return Draft(self.path, self.original, data, tuple(old_lines))

    def diff(self) -> Iterator[str]:
        """Yields the lines of a unified diff. A general diff would lose its way in a script whose lines repeat."""
        old, new = _lines(self.original, self.path), _lines(self.data, self.path)
        kept = [(was, now) for now, was in enumerate(self.old_lines[: len(new)]) if was != _CHANGED]
        changes = []
        old_start = new_start = 0
        for was, now in [*kept, (len(old), len(new))]:
            if (was, now) != (old_start, new_start):
                changes.append(Change(range(old_start, was), range(new_start, now)))
            old_start, new_start = was + 1, now + 1
        return diff_lines(old, new, changes, self.path)


def first_draft(path: str, data: bytes) -> Draft:
    """Returns the draft of a file that has no edits yet."""
    return Draft(path, data, data, tuple(range(len(_lines(data, path)))))


class DraftFiles(Files):
    """This is a view of the disk in which drafts, by their `path_key`, stand in for their files."""

    def __init__(self, drafts: Mapping[str, Draft]) -> None:
        super().__init__()
        self._drafts = drafts

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        """Returns the bytes of a draft, or else those of the file."""
        draft = self._drafts.get(path_key(path))
        return draft.data if draft else super().read(path, limit)


def _lines(data: bytes, path: str) -> list[str]:
    return lines_of(unify_line_ends(decode_text(data, path)))
