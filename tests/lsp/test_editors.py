import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from editing import assert_editors_know
from helpers import EXAMPLE, ROOT

import cobkit
from cobkit.base.diagnostics import Diagnostic, Span

EXTENSION = ROOT / "editors" / "vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))


def test_an_opcode_reaches_every_editor():
    assert_editors_know(ROOT, "STOP_SPIN", "stop-spin base around y-axis;", cobkit.OPCODES["STOP_SPIN"].doc)


def converse(*messages, options=(), stdout=subprocess.PIPE):
    """Sends messages to a new server, and returns its exit status and all that it sent, by id or method."""
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    stream = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    command = [sys.executable, "-m", "cobkit", "lsp", "--stdio", *options]
    ended = subprocess.run(command, cwd=ROOT, input=stream, stdout=stdout, stderr=subprocess.PIPE, timeout=240)
    assert ended.stderr == b""
    sent = map(json.loads, re.split(rb"Content-Length.*?\r\n\r\n", ended.stdout or b"", flags=re.DOTALL)[1:])
    return ended.returncode, {message.get("id", message.get("method")): message for message in sent}


def opening(text):
    document = {"uri": "untitled:a", "languageId": "bos", "version": 1, "text": text}
    return {"method": "textDocument/didOpen", "params": {"textDocument": document}}


def request(name, column=0, **params):
    params |= {"textDocument": {"uri": "untitled:a"}, "position": {"line": 0, "character": column}}
    return {"id": name, "method": f"textDocument/{name}", "params": params}


INITIALIZE = {"id": "start", "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN, EXIT = {"id": "end", "method": "shutdown"}, {"method": "exit"}


@pytest.mark.parametrize(("ending", "status"), [([SHUTDOWN, EXIT], 0), ([], 0), ([EXIT], 1)])
def test_the_server_ends_quietly(ending, status):
    found, sent = converse(INITIALIZE, opening("sleep 1;"), request("rename", 1, newName="b"), *ending)
    assert found == status
    assert "can be renamed" in sent["rename"]["error"]["message"]


def test_the_server_ends_when_the_editor_has_gone():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert converse(INITIALIZE, SHUTDOWN, stdout=pipe) == (1, {})


def test_requests_out_of_order_get_errors():
    early, late = [opening("piece a;"), request("hover")], [SHUTDOWN, request("definition"), EXIT]
    _, sent = converse(*early, INITIALIZE, INITIALIZE | {"id": "again"}, request("documentSymbol"), *late)
    assert [sent[name]["error"]["code"] for name in ("hover", "again", "definition")] == [-32002, -32600, -32600]
    assert sent["documentSymbol"]["result"] is None


def test_a_client_gets_only_what_it_can_take():
    everywhere = {"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 0}}
    _, sent = converse(
        INITIALIZE,
        opening("Hit(a) { sleep get HEALTH; } static-var idle;"),
        *[request("hover", 10), request("signatureHelp", 15), request("completion", 19), request("documentSymbol")],
        request("codeAction", range=everywhere, context={"diagnostics": []}),
    )
    assert re.match(r"sleep \w+\n\n\w", sent["hover"]["result"]["contents"])
    (signature,) = sent["signatureHelp"]["result"]["signatures"]
    assert (signature["activeParameter"], signature["parameters"]) == (0, [{"label": signature["label"].split()[1]}])
    assert {(item["kind"], type(item["documentation"])) for item in sent["completion"]["result"]["items"]} == {
        (12, str)
    }
    symbols = [(symbol["name"], symbol.get("containerName")) for symbol in sent["documentSymbol"]["result"]]
    assert symbols == [("Hit", None), ("a", "Hit"), ("idle", None)]
    assert sent["codeAction"]["result"] == []


def test_a_missing_include_folder_is_named_and_the_server_goes_on(tmp_path):
    messages = [INITIALIZE, {"method": "initialized", "params": {}}, SHUTDOWN, EXIT]
    status, sent = converse(*messages, options=["-I", tmp_path / "gone"])
    assert status == 0
    assert "gone: there is no such folder" in sent["window/showMessage"]["params"]["message"]


def test_the_extension_gives_include_folders_to_each_command_that_takes_them(cli):
    script = (EXTENSION / "extension.js").read_text(encoding="utf-8")
    listed = json.loads(re.search(r"READS_SOURCES = (.*);", script)[1])
    assert {"build", "lint", "verify", "test", "lsp"} <= set(listed)
    assert [command for command in listed if "-I DIR" not in cli(command, "--help").out] == []


def test_the_key_for_notepad_works_after_an_edit(cli, write):
    manual = (ROOT / "docs" / "editors.md").read_text(encoding="utf-8")
    command = re.search(r'cmd /k cobkit (.*) "\$\(FULL_CURRENT_PATH\)"', manual)[1].split()
    for delay in (1, 2, 3):
        source = write("game/scripts/a.bos", f"Create() {{ sleep {delay}; }}").absolute()
        cli(*command, source)
        assert cobkit.load(source.with_suffix(".cob")).words[1] == delay


def test_the_extension_names_files_that_exist():
    parts = MANIFEST["contributes"]
    generated = {f"./dist/{path.name}" for path in (ROOT / "generated" / "editors" / "vscode").iterdir()}
    assert {part["path"] for part in parts["grammars"] + parts["snippets"]} == generated
    assert all((EXTENSION / language["configuration"]).is_file() for language in parts["languages"])
    assert MANIFEST["version"] == cobkit.__version__


def test_the_problem_matcher_reads_diagnostics():
    pattern = MANIFEST["contributes"]["problemMatchers"][0]["pattern"]
    span = Span("C:\\My Game\\a.bos", 3, 7, 1, "hide a:1: error: b")
    matches = [
        re.match(pattern["regexp"], line) for line in str(Diagnostic("warning", "a-b", "[1] is x", span)).split("\n")
    ]
    fields = ["file", "line", "column", "severity", "message", "code"]
    assert [[match[pattern[field]] for field in fields] for match in matches if match] == [
        [span.path, "3", "7", "warning", "[1] is x", "a-b"]
    ]


@pytest.mark.skipif(not (EXTENSION / "node_modules").is_dir(), reason="needs `npm install` in editors/vscode")
def test_the_extension_passes_its_own_tests():
    subprocess.run([shutil.which("npm"), "test"], cwd=EXTENSION, check=True)


NEOVIM_SESSION = """
vim.cmd("edit tank.bos")
local seen = { colour = vim.fn.synIDattr(vim.fn.synID(3, 1, 1), "name") }
vim.wait(60000, function() return next(vim.lsp.buf_get_clients(0)) ~= nil end)
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "F() { /* é😀 */ hide turet; }" })
local last = vim.fn.line("$")
vim.wait(60000, function() return #vim.diagnostic.get(0, { lnum = last - 1 }) > 0 end)
local problem = vim.diagnostic.get(0, { lnum = last - 1 })[1]
seen.marked = vim.fn.getline(last):sub(problem.col + 1, problem.end_col)
vim.api.nvim_win_set_cursor(0, { last, problem.col })
local function ask(method, params)
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000))
  return answer.result
end
seen.offered = ask("completion", vim.lsp.util.make_position_params()).items[2].label
vim.lsp.util.apply_text_edits(ask("formatting", vim.lsp.util.make_formatting_params()), vim.fn.bufnr(), "utf-16")
seen.formatted = vim.fn.getline(vim.fn.line("$") - 3, "$")
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_with_the_lines_of_the_manual(tmp_path, monkeypatch):
    scripts = shutil.copytree(EXAMPLE, tmp_path / "game") / "scripts"
    shutil.copytree(ROOT / "generated" / "editors" / "vim", tmp_path / "nvim" / "syntax")
    setup = re.search(r"```lua\n(.*?)```", (ROOT / "docs" / "editors.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    command = f'{{ [[{sys.executable}]], "-m", "cobkit", "lsp" }}'
    (tmp_path / "nvim" / "init.lua").write_text(setup.replace('{ "cobkit", "lsp" }', command), encoding="utf-8")
    (scripts / "session.lua").write_text(NEOVIM_SESSION, encoding="utf-8")
    for kind in ("CONFIG", "DATA", "CACHE", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    subprocess.run(["nvim", "--headless", "-n", "-S", "session.lua", "-c", "qa!"], cwd=scripts, check=True, timeout=200)
    assert json.loads((scripts / "seen.json").read_text(encoding="utf-8")) == {
        "colour": "bosType",
        "marked": "turet",
        "offered": "turret",
        "formatted": ["F()", "{ /* é😀 */", "\thide turet;", "}"],
    }
