"""This module finds the words that fit at the cursor."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cobkit.base.spec_types import Engine
from cobkit.bos.clauses import DECLARED_KINDS
from cobkit.bos.printer import print_head
from cobkit.bos.slots import meaning_on
from cobkit.bos.symbols import VALUES, VARIABLES
from cobkit.cob.instructions import AXES
from cobkit.formatter.formatting import SUFFIXES
from cobkit.game.catalog import game_around
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS, ENGINE_PORTS, FLAGS
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import WORDS
from cobkit.generated.opcodes import OPCODES
from cobkit.lsp import documentation as docs
from cobkit.lsp.cursor import Cursor
from cobkit.lsp.fragments import next_symbols
from cobkit.lsp.hover import macro_head
from cobkit.lsp.operands import OperandRole
from cobkit.lsp.unit_view import UnitView
from cobkit.workspace import OWN_HEADERS

_DIRECTIVE = re.compile(r"\s*#\s*(\w*)(\s*[\"<]|\s+)?(.*)")
_DIRECTIVES = ("define", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "undef", "error", "warning")
_KEYWORDS = {form.keyword for form in FORMS}


class Completion(NamedTuple):
    """This is one word to offer. If it has a snippet, that is inserted in its place."""

    label: str
    kind: str
    detail: str = ""
    documentation: str = ""
    snippet: str = ""


def completions_at(cursor: Cursor) -> list[Completion]:
    """Returns what fits at a cursor, the most likely first."""
    first: dict[str, Completion] = {}
    for offer in () if cursor.is_in_comment or cursor.word[:1].isdigit() else _candidates(cursor):
        first.setdefault(offer.label, offer)
    return list(first.values())


def awaits_mnemonic(before: str) -> bool:
    """Tells whether a mnemonic may follow the start of a line of a listing."""
    return bool(re.fullmatch(r"\s*(?:[\w-]+:\s*)?\w*", before))


def mnemonics(engine: Engine) -> list[Completion]:
    """Returns the instructions that an engine has."""
    present = [opcode for opcode in OPCODES.values() if engine.name in opcode.engines]
    return [Completion(o.name, "keyword", docs.instruction(o), docs.of_opcode(o, engine)) for o in present]


def _candidates(cursor: Cursor) -> Iterator[Completion]:
    view = cursor.view
    if not cursor.is_in_macro and (directive := _DIRECTIVE.match(cursor.text)):
        yield from _in_directive(cursor, directive[1].lower(), directive[2], directive[3])
    elif view.is_assembly(cursor.place):
        is_first = awaits_mnemonic(cursor.text.rpartition("{")[2])
        yield from mnemonics(view.engine) if is_first else _symbols(cursor, (*VALUES, "script"))
    elif cursor.text.count('"') % 2 or cursor.text.lstrip().startswith("."):
        return
    else:
        yield from _in_clause(cursor) if cursor.tokens else ()
        # The line before may merely lack its semicolon.
        if not cursor.tokens or (not cursor.lines[-1] and ";" in next_symbols(cursor.tokens)):
            yield from _starters(cursor)


def _starters(cursor: Cursor) -> Iterator[Completion]:
    if cursor.is_in_script or cursor.is_in_macro:
        kinds = VALUES if cursor.is_in_macro else VARIABLES
        yield from _keywords(cursor, [w for w in next_symbols([]) if DECLARED_KINDS.get(w, "local") == "local"])
        yield from (*_symbols(cursor, kinds), *_macros(cursor))
    else:
        yield from _callins(cursor.view)
        yield from _keywords(cursor, [word for word, kind in DECLARED_KINDS.items() if kind != "local"])
        yield from _macros(cursor)


def _in_clause(cursor: Cursor) -> Iterator[Completion]:
    symbols = next_symbols(cursor.tokens)
    operand = cursor.next_operand()
    if "AXIS" in symbols:
        yield from (Completion(axis, "constant") for axis in AXES)
    if operand and operand.declares:
        yield from _model_pieces(cursor.view) if operand.kinds == ("piece",) else ()
    elif operand and operand.purpose == "port":
        yield from _ports(cursor.view.engine, operand)
    elif operand and operand.kinds != VALUES:
        named = list(_symbols(cursor, operand.kinds))
        yield from (*named, *_macros(cursor, {offer.label.lower() for offer in named}))
    else:
        if operand:
            engine = cursor.view.engine
            flags = [flag for flag in FLAGS if flag.kind == operand.purpose and engine.name in flag.engines]
            yield from (Completion(flag.name, "constant", str(flag.value), flag.doc) for flag in flags)
            yield from _symbols(cursor, ("piece",)) if operand.purpose == "piece" else ()
            yield from (*_symbols(cursor, VALUES), *_macros(cursor))
        yield from _keywords(cursor, [word for word in symbols if not operand or word in _KEYWORDS])


def _keywords(cursor: Cursor, words: Sequence[str]) -> Iterator[Completion]:
    engine = cursor.view.engine
    for word in words:
        forms = docs.forms_of(word, engine)
        is_hidden = word.startswith("__") and not cursor.word.startswith("_")
        if word in WORDS and not is_hidden and (forms or word not in _KEYWORDS):
            about = (docs.spelling(forms[0], engine), docs.of_form(forms[0], engine)) if forms else ()
            yield Completion(word, "keyword", *about)


def _symbols(cursor: Cursor, kinds: tuple[str, ...]) -> Iterator[Completion]:
    view = cursor.view
    for symbol in sorted(view.visible(kinds, cursor.clause), key=lambda symbol: kinds.index(symbol.kind)):
        detail = print_head(view.statement(symbol.clause)) if symbol.kind == "script" else symbol.kind
        yield Completion(symbol.name, symbol.kind, detail)


def _macros(cursor: Cursor, standing_for: set[str] | None = None) -> Iterator[Completion]:
    """The names of ports and flags are left out, as they are offered where they belong."""
    for name, (_, _, macro, _) in cursor.view.macros_at(cursor.place).items():
        if macro and name not in CONSTANTS and (standing_for is None or "".join(macro.body).lower() in standing_for):
            yield Completion(name, "macro", f"#define {macro_head(macro)} {' '.join(macro.body[:12])}".rstrip())


def _ports(engine: Engine, operand: OperandRole) -> Iterator[Completion]:
    meaning = meaning_on(operand.form, engine.name) if operand.form else None
    writes = meaning is not None and not OPCODES[meaning.opcode].pushes
    for port in ENGINE_PORTS[engine.name].values():
        access = port.engines[engine.name]
        if port.name and (access == "both" or (access == "set") == writes):
            yield Completion(port.name, "constant", docs.port_call(port), docs.of_constant(port, engine))


def _callins(view: UnitView) -> Iterator[Completion]:
    engine = view.engine
    present = {symbol.name for symbol in view.symbols.symbols if symbol.kind == "script"}
    for name, callin in ENGINE_CALLINS[engine.name].items():
        if name not in present and callin.engines[engine.name] != "never":
            head = docs.callin_head(name, callin)
            yield Completion(name, "script", head, docs.of_callin(callin, engine), head + "\n{\n\t$0\n}")


def _model_pieces(view: UnitView) -> Iterator[Completion]:
    declared = {symbol.name.lower() for symbol in view.symbols.symbols if symbol.kind == "piece"}
    if game := game_around(view.path, view.workspace):
        for model in filter(None, [game.model_of(unit, geometry=False) for unit in game.units_of(view.path)]):
            names = [piece.name for piece in model.pieces if piece.name.lower() not in declared]
            yield from (
                Completion(name, "piece", os.path.basename(model.path)) for name in names if name.isidentifier()
            )


def _in_directive(cursor: Cursor, name: str, separator: str | None, rest: str) -> Iterator[Completion]:
    view = cursor.view
    if separator is None:
        yield from (Completion(directive, "keyword") for directive in _DIRECTIVES)
    elif name == "include" and separator.strip() and not re.search('[">]', rest):
        files = view.workspace.files
        own = os.path.dirname(view.program.locator.span(cursor.place).path)
        inner = rest.replace("\\", "/").rpartition("/")[0]
        near = view.workspace.surroundings(os.path.dirname(view.path)).script_folders
        for folder in filter(
            None, [files.find(f, inner) for f in (own, *view.settings.include_dirs, *near, OWN_HEADERS)]
        ):
            names = sorted(files.names(folder), key=lambda name: (not name.lower().endswith(".h"), name.lower()))
            yield from (Completion(name, "file") for name in names if name.lower().endswith(SUFFIXES))
    elif name.startswith(("if", "elif", "undef")):
        yield from _macros(cursor)
