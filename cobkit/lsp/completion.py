"""What fits at the cursor."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cobkit.base.spec_types import Engine
from cobkit.bos.printer import clause_text
from cobkit.bos.syntax import DECLARED_KINDS
from cobkit.cob.instructions import AXES
from cobkit.formatter.formatting import SUFFIXES
from cobkit.game.catalog import game_around
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS, ENGINE_PORTS, FLAGS
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import WORDS
from cobkit.generated.opcodes import OPCODES
from cobkit.lsp import manual
from cobkit.lsp.cursor import Cursor
from cobkit.lsp.fragments import followers
from cobkit.lsp.hover import macro_head
from cobkit.lsp.operands import VALUES, VARIABLES, Operand, meaning_on
from cobkit.lsp.reading import Reading
from cobkit.workspace import OWN_HEADERS

_DIRECTIVE = re.compile(r"\s*#\s*(\w*)(\s*[\"<]|\s+)?(.*)")
_DIRECTIVES = ("define", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "undef", "error", "warning")
_KEYWORDS = {form.keyword for form in FORMS}


class Offer(NamedTuple):
    label: str
    kind: str
    detail: str = ""
    documentation: str = ""
    snippet: str = ""


def offers(cursor: Cursor) -> list[Offer]:
    """The likeliest first."""
    first: dict[str, Offer] = {}
    for offer in () if cursor.is_in_comment or cursor.word[:1].isdigit() else _offers(cursor):
        first.setdefault(offer.label, offer)
    return list(first.values())


def awaits_mnemonic(before: str) -> bool:
    return bool(re.fullmatch(r"\s*(?:[\w-]+:\s*)?\w*", before))


def mnemonics(engine: Engine) -> list[Offer]:
    present = [opcode for opcode in OPCODES.values() if engine.name in opcode.engines]
    return [Offer(o.name, "keyword", manual.instruction(o), manual.of_opcode(o, engine)) for o in present]


def _offers(cursor: Cursor) -> Iterator[Offer]:
    reading = cursor.reading
    if not cursor.is_in_macro and (directive := _DIRECTIVE.match(cursor.text)):
        yield from _in_directive(cursor, directive[1].lower(), directive[2], directive[3])
    elif reading.is_assembly(cursor.place):
        is_first = awaits_mnemonic(cursor.text.rpartition("{")[2])
        yield from mnemonics(reading.engine) if is_first else _symbols(cursor, (*VALUES, "script"))
    elif cursor.text.count('"') % 2 or cursor.text.lstrip().startswith("."):
        return
    else:
        yield from _in_clause(cursor) if cursor.tokens else ()
        # The line before may merely lack its semicolon.
        if not cursor.tokens or (not cursor.lines[-1] and ";" in followers(cursor.tokens)):
            yield from _starters(cursor)


def _starters(cursor: Cursor) -> Iterator[Offer]:
    if cursor.is_in_script or cursor.is_in_macro:
        kinds = VALUES if cursor.is_in_macro else VARIABLES
        yield from _keywords(cursor, [w for w in followers([]) if DECLARED_KINDS.get(w, "local") == "local"])
        yield from (*_symbols(cursor, kinds), *_macros(cursor))
    else:
        yield from _callins(cursor.reading)
        yield from _keywords(cursor, [word for word, kind in DECLARED_KINDS.items() if kind != "local"])
        yield from _macros(cursor)


def _in_clause(cursor: Cursor) -> Iterator[Offer]:
    symbols = followers(cursor.tokens)
    operand = cursor.next_operand()
    if "AXIS" in symbols:
        yield from (Offer(axis, "constant") for axis in AXES)
    if operand and operand.declares:
        yield from _model_pieces(cursor.reading) if operand.kinds == ("piece",) else ()
    elif operand and operand.purpose == "port":
        yield from _ports(cursor.reading.engine, operand)
    elif operand and operand.kinds != VALUES:
        named = list(_symbols(cursor, operand.kinds))
        yield from (*named, *_macros(cursor, {offer.label.lower() for offer in named}))
    else:
        if operand:
            engine = cursor.reading.engine
            flags = [flag for flag in FLAGS if flag.kind == operand.purpose and engine.name in flag.engines]
            yield from (Offer(flag.name, "constant", str(flag.value), flag.doc) for flag in flags)
            yield from _symbols(cursor, ("piece",)) if operand.purpose == "piece" else ()
            yield from (*_symbols(cursor, VALUES), *_macros(cursor))
        yield from _keywords(cursor, [word for word in symbols if not operand or word in _KEYWORDS])


def _keywords(cursor: Cursor, words: Sequence[str]) -> Iterator[Offer]:
    engine = cursor.reading.engine
    for word in words:
        forms = manual.forms_of(word, engine)
        is_hidden = word.startswith("__") and not cursor.word.startswith("_")
        if word in WORDS and not is_hidden and (forms or word not in _KEYWORDS):
            about = (manual.spelling(forms[0], engine), manual.of_form(forms[0], engine)) if forms else ()
            yield Offer(word, "keyword", *about)


def _symbols(cursor: Cursor, kinds: Sequence[str]) -> Iterator[Offer]:
    reading = cursor.reading
    for symbol in sorted(reading.visible(kinds, cursor.clause), key=lambda symbol: kinds.index(symbol.kind)):
        declaration = reading.program.clauses[reading.declarations[symbol][0]]
        yield Offer(symbol.name, symbol.kind, clause_text(declaration) if symbol.kind == "script" else symbol.kind)


def _macros(cursor: Cursor, standing_for: set[str] | None = None) -> Iterator[Offer]:
    """The names of ports and flags are left out, as they are offered where they belong."""
    for name, (_, _, macro, _) in cursor.reading.macros_at(cursor.place).items():
        if macro and name not in CONSTANTS and (standing_for is None or "".join(macro.body).lower() in standing_for):
            yield Offer(name, "macro", f"#define {macro_head(macro)} {' '.join(macro.body[:12])}".rstrip())


def _ports(engine: Engine, operand: Operand) -> Iterator[Offer]:
    meaning = meaning_on(operand.form, engine.name) if operand.form else None
    writes = meaning is not None and not OPCODES[meaning.opcode].pushes
    for port in ENGINE_PORTS[engine.name].values():
        access = port.engines[engine.name]
        if port.name and (access == "both" or (access == "set") == writes):
            yield Offer(port.name, "constant", manual.port_call(port), manual.of_constant(port, engine))


def _callins(reading: Reading) -> Iterator[Offer]:
    engine = reading.engine
    present = {script.header.name for script in reading.scripts}
    for name, callin in ENGINE_CALLINS[engine.name].items():
        if name not in present and callin.engines[engine.name] != "never":
            head = manual.callin_head(name, callin)
            yield Offer(name, "script", head, manual.of_callin(callin, engine), head + "\n{\n\t$0\n}")


def _model_pieces(reading: Reading) -> Iterator[Offer]:
    declared = {symbol.name.lower() for symbol in reading.declarations if symbol.kind == "piece"}
    if game := game_around(reading.path, reading.workspace):
        for model in filter(None, [game.model_of(unit, geometry=False) for unit in game.units_of(reading.path)]):
            names = [piece.name for piece in model.pieces if piece.name.lower() not in declared]
            yield from (Offer(name, "piece", os.path.basename(model.path)) for name in names if name.isidentifier())


def _in_directive(cursor: Cursor, name: str, separator: str | None, rest: str) -> Iterator[Offer]:
    reading = cursor.reading
    if separator is None:
        yield from (Offer(directive, "keyword") for directive in _DIRECTIVES)
    elif name == "include" and separator.strip() and not re.search('[">]', rest):
        files = reading.workspace.files
        own = os.path.dirname(reading.program.locator.span(cursor.place).path)
        inner = rest.replace("\\", "/").rpartition("/")[0]
        near = reading.workspace.surroundings(os.path.dirname(reading.path)).script_folders
        for folder in filter(
            None, [files.find(f, inner) for f in (own, *reading.settings.include_dirs, *near, OWN_HEADERS)]
        ):
            names = sorted(files.names(folder), key=lambda name: (not name.lower().endswith(".h"), name.lower()))
            yield from (Offer(name, "file") for name in names if name.lower().endswith(SUFFIXES))
    elif name.startswith(("if", "elif", "undef")):
        yield from _macros(cursor)
