"""This module is the `roundtrip` command."""

from __future__ import annotations

import argparse
from functools import partial

from cobkit import api
from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.file_kinds import refuse_other_kind
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.cob.reader import read_cob
from cobkit.decompiler.roundtrip import RoundTrip


def configure_roundtrip(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `roundtrip`."""
    options.add_paths(parser, ".cob files, folders or archives; by default, the context or the working folder")
    options.add_engine(parser)
    options.add_format(parser)
    parser.add_argument("-d", "--detailed", action="store_true", help="list every file, and the first difference")


def run_roundtrip(arguments: argparse.Namespace) -> int:
    """Takes each binary through a listing and through source, and reports those that do not come back."""
    named, mistakes = options.find_files(arguments.paths, ".cob")
    paths = []
    for path in named:
        try:
            _require_binary(path)
            paths.append(path)
        except CobkitError as error:
            mistakes = [*mistakes, *error.diagnostics]
    results = workers.run_all(partial(_check, options.settings_of(arguments)), paths, arguments.jobs)
    console.report(mistakes)
    if arguments.format == "json":
        console.out_json([_record(path, result) for path, result in zip(paths, results)])
    elif paths:
        _print(dict(zip(paths, results)), arguments.detailed)
    return int(bool(mistakes) or not all(result.is_exact for result in results))


def _require_binary(path: str) -> None:
    refuse_other_kind(path)
    if path.lower().endswith((".bos", ".coba")):
        raise refusal(path, "this command reads .cob files; compile or assemble this one first")


def _check(settings: Settings, path: str) -> RoundTrip:
    workspace = workers.workspace()
    try:
        cob = read_cob(workspace.files.read(path), path)
    except CobkitError as error:
        console.report(error.diagnostics)
        return RoundTrip(error.diagnostics[0].message, error.diagnostics[0].message)
    return api.roundtrip(cob, workspace.settings_for(path, settings).engine)


def _record(path: str, result: RoundTrip) -> dict[str, object]:
    return {
        "path": path,
        "listing": not result.listing_difference,
        "source": not result.source_difference,
        "structured": result.is_exact and not result.unstructured,
        "difference": result.listing_difference or result.source_difference or None,
    }


def _print(results: dict[str, RoundTrip], is_detailed: bool) -> None:
    for path, result in results.items():
        for way, difference in (("listing", result.listing_difference), ("source", result.source_difference)):
            if difference:
                console.say(f"{path}: FAILED by {way}: {difference}" if is_detailed else f"{path}: FAILED by {way}")
        if is_detailed and result.is_exact:
            rough = f", with goto or __asm in {', '.join(result.unstructured)}" if result.unstructured else ""
            console.say(f"{path}: identical{rough}")
    by_listing = sum(not result.listing_difference for result in results.values())
    by_source = [result for result in results.values() if not result.source_difference]
    console.say(
        f"{console.count(len(results), 'file')}: {by_listing} identical by listing, {len(by_source)} by source "
        f"({sum(not result.unstructured for result in by_source)} with no goto or __asm)"
    )
