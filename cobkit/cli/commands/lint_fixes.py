"""This is `lint --fix` and `lint --diff`."""

from __future__ import annotations

import argparse
import os

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span
from cobkit.base.settings import Settings
from cobkit.cli import console, workers
from cobkit.compiler.scales.records import read_existing
from cobkit.fs.paths import same_path
from cobkit.fs.writing import write_atomically
from cobkit.lint.checker import Selection
from cobkit.lint.driver import scripts_in
from cobkit.lint.fixer import Fixer


def fix_files(paths: list[str], settings: Settings, selection: Selection, arguments: argparse.Namespace) -> bool:
    """Makes or shows the fixes, and tells whether a file could not be written, or for `--diff` looked at."""
    workspace = workers.workspace()
    fixer = Fixer(settings, workspace, selection, arguments.unsafe_fixes)
    sources = []
    held = []
    left_out = []
    for path in paths:
        if workspace.files.is_folder(path):
            pairs = scripts_in(path, workspace)
            sources += [pair.source for pair in pairs if pair.source]
            held += [source for source, binary in pairs if source and binary and _is_held(source, binary)]
        elif not workspace.files.is_file(path):
            left_out.append(Diagnostic(ERROR, "", "there is no such file or folder", Span(path)))
        elif path.lower().endswith(".bos"):
            sources.append(path)
        else:
            left_out.append(Diagnostic(WARNING, "", "only a .bos source has fixes", Span(path)))
    fixer.fix(sources, [source for source in held if not any(same_path(source, path) for path in paths)])
    # After --fix, the report that follows has these errors in full.
    if arguments.diff:
        message = "it does not compile, so it has no fixes; 'cobkit lint' shows why"
        left_out += [Diagnostic(ERROR, "", message, Span(source)) for source in sources if not fixer.compiles(source)]
    left_out = [note for note in left_out if arguments.diff or note.severity != ERROR]
    console.report([*left_out, *fixer.notes])
    failures = 0
    for _, draft in sorted(fixer.drafts.items()):
        try:
            if arguments.diff:
                console.out_lines(draft.diff())
            else:
                write_atomically(draft.path, draft.data)
        except CobkitError as error:
            console.report(error.diagnostics)
            failures += 1
    console.say(f"{'Would fix' if arguments.diff else 'Fixed'} {console.count(len(fixer.drafts) - failures, 'file')}")
    return failures > 0 or any(note.severity == ERROR for note in left_out)


def _is_held(source: str, binary: str) -> bool:
    workspace = workers.workspace()
    config = workspace.config(os.path.dirname(source))
    return bool(config and config.hold(source, read_existing(binary, workspace).checksum))
