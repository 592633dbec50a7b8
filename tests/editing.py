"""Drives `cobkit lsp` over the real protocol, as an editor would."""

import asyncio
import json
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest_lsp
from helpers import ROOT
from lsprotocol import types

CARET = "‸"
_PATIENCE = 20
"""Seconds."""


def units(text):
    return len(text.encode("utf-16-le")) // 2


def lines_of(text):
    return re.split(r"\r\n|\r|\n", text)


class Editor:
    def __init__(self, client):
        self.client = client
        self.texts = {}
        self._version = 0

    def put(self, file, text):
        """Opens or changes a file, given by path or URI. Returns the parameters of a request at the CARET."""
        uri = file if isinstance(file, str) else file.as_uri()
        before = lines_of(text.partition(CARET)[0])
        text = text.replace(CARET, "")
        self._version += 1
        if uri in self.texts:
            document = types.VersionedTextDocumentIdentifier(self._version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "bos", self._version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri] = text
        position = types.Position(len(before) - 1, units(before[-1]))
        return {"text_document": types.TextDocumentIdentifier(uri), "position": position}

    def close(self, uri):
        del self.texts[uri]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))

    async def diagnostics(self, file, count, severity=types.DiagnosticSeverity.Error):
        """Waits until the latest diagnostics of a file hold that many of a severity, and returns those."""
        uri = file if isinstance(file, str) else file.as_uri()
        for _ in range(_PATIENCE * 100):
            found = [d for d in self.client.diagnostics.get(uri, ()) if d.severity == severity]
            if uri in self.client.diagnostics and len(found) == count:
                return found
            await asyncio.sleep(0.01)
        raise AssertionError(f"expected {count}, found {self.client.diagnostics.get(uri)}")

    async def offers(self, file, text):
        found = await self.client.text_document_completion_async(types.CompletionParams(**self.put(file, text)))
        return {item.label: item for item in found.items}

    async def hover(self, file, text):
        found = await self.client.text_document_hover_async(types.HoverParams(**self.put(file, text)))
        return found and found.contents.value

    def covered(self, uri, where):
        """The text in a range of one line of an open file."""
        line = lines_of(self.texts[uri])[where.start.line].encode("utf-16-le")
        return line[2 * where.start.character : 2 * where.end.character].decode("utf-16-le")


def apply_edits(text, edits):
    starts = [0, *[match.end() for match in re.finditer(r"\r\n|\r|\n", text)]]

    def offset(position):
        rest = text[starts[position.line] :].encode("utf-16-le")
        return starts[position.line] + len(rest[: 2 * position.character].decode("utf-16-le"))

    for start, end, new in sorted([(offset(e.range.start), offset(e.range.end), e.new_text) for e in edits])[::-1]:
        text = text[:start] + new + text[end:]
    return text


@asynccontextmanager
async def running(root=ROOT, capabilities=None):
    """An editor with a server that runs from the checkout at `root`."""
    client = pytest_lsp.make_test_lsp_client()
    await client.start_io(sys.executable, "-m", "cobkit", "lsp", cwd=root)
    capabilities = capabilities or pytest_lsp.client_capabilities("visual-studio-code")
    if capabilities.workspace:
        capabilities.workspace.did_change_watched_files = None
    await client.initialize_session(types.InitializeParams(capabilities))
    try:
        yield Editor(client)
    finally:
        await asyncio.wait_for(client.shutdown_session(), _PATIENCE)
        await client.stop()


def assert_editors_know(root, mnemonic, statement, doc, engine="spring"):
    """An opcode of the checkout at `root` is coloured, has a snippet, is completed, and is documented on hover.

    `statement` uses it, and may name the piece `base`.
    """
    keyword = re.match(r"[\w-]+", statement)[0]
    folder = Path(root, "generated", "editors")
    source, listing, snippets = (
        json.loads((folder / "vscode" / f"{name}.json").read_text(encoding="utf-8"))
        for name in ("bos.tmLanguage", "coba.tmLanguage", "bos.snippets")
    )
    for patterns, word, scope in [
        (source["repository"]["code"]["patterns"], keyword, "keyword.other.command.bos"),
        (listing["patterns"], mnemonic, "keyword.other.mnemonic.coba"),
    ]:
        scopes = [p.get("name") for p in patterns if re.fullmatch(p["match"].replace(r"\h", "[0-9a-f]"), word)]
        assert scopes[:1] == [scope]
    assert (keyword, doc) in [(snippet["prefix"], snippet.get("description")) for snippet in snippets.values()]
    assert keyword in " ".join(ElementTree.parse(folder / "notepad++" / "bos.udl.xml").getroot().itertext()).split()
    assert keyword in re.findall(r"[\w-]+", (folder / "vim" / "bos.vim").read_text(encoding="utf-8"))

    async def ask():
        start = f".engine {engine}\npiece base;\nCreate()\n{{\n\t"
        async with running(root) as editor:
            offers = await editor.offers("untitled:a", start + keyword[:2] + CARET)
            return offers, await editor.hover("untitled:a", f"{start}{CARET}{statement}\n}}\n")

    offers, hover = asyncio.run(ask())
    assert doc in offers[keyword].documentation.value
    assert doc in hover
