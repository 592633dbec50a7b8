import json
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


@pytest.mark.parametrize("says_goodbye", [True, False])
def test_the_server_ends_quietly(says_goodbye):
    document = {"uri": "untitled:a", "languageId": "bos", "version": 1, "text": "sleep 1;"}
    refused = {"textDocument": {"uri": "untitled:a"}, "position": {"line": 0, "character": 1}, "newName": "b"}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 2, "method": "textDocument/rename", "params": refused},
        *[{"id": 3, "method": "shutdown"}, {"method": "exit"}] * says_goodbye,
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    stream = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    command = [sys.executable, "-m", "cobkit", "lsp", "--stdio"]
    ended = subprocess.run(command, cwd=ROOT, input=stream, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert b"can be renamed" in ended.stdout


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
