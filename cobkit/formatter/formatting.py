"""This module formats a text or a file's bytes, and proves that only white space changed."""

from __future__ import annotations

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, refusal
from cobkit.bos.lexer import COMMENT_OR_STRING
from cobkit.bos.sources import CONFLICT, Source
from cobkit.formatter.layout import lay_out
from cobkit.formatter.lines import CODE, classify
from cobkit.formatter.spacing import SPACES
from cobkit.fs.rewriting import BYTE_ORDER_MARK, rewrite_text

SUFFIXES = (".bos", ".h")


def format_text(text: str, path: str = "") -> str:
    """Returns the formatted text. It raises CobkitError if the compiler would read that differently."""
    if text.startswith(BYTE_ORDER_MARK):
        return BYTE_ORDER_MARK + format_text(text.lstrip(BYTE_ORDER_MARK), path)
    source = Source(path, text)
    if len(source.lines) > limits.FORMATTED_LINES:
        raise refusal(path, f"the file is longer than the limit of {limits.FORMATTED_LINES} lines for formatting")
    if source.conflict_line:
        raise CobkitError(Diagnostic(ERROR, "", CONFLICT, source.span(source.conflict_line - 1)))
    result = lay_out(text, source)
    if result != text and _content(Source(path, result)) != _content(source):
        raise refusal(path, "formatting would change more than white space, so the file is left as it is")
    return result


def format_bytes(data: bytes, path: str = "") -> bytes:
    """Returns a file's bytes formatted, in the encoding that they have."""
    return rewrite_text(data, path, lambda text: format_text(text, path))


def _content(source: Source) -> list[object]:
    """Returns what must stay: tokens, lines that are read as text, comments, stray characters and the dialect."""
    read: list[str] = []
    for (kind, _), line, tokens in zip(classify(source), source.lines, source.tokens):
        if kind != CODE:
            read += [f"\n{kind} {line.strip()}"] if tokens else []
        elif tokens[:1] == ("(",) and read and read[-1] not in (";", "{", "}", ":"):
            # A macro takes arguments only if their parenthesis is on its line.
            read += ("\n", *tokens)
        else:
            read += tokens
    comments = [found.rstrip(" \t") for found in COMMENT_OR_STRING.findall(source.text)]
    visible = "".join(source.lines)
    for space in SPACES:
        visible = visible.replace(space, "")
    return [read, comments, visible, source.announced_dialect()]
