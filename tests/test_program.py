"""Each part of cobkit works in a process of its own. `--program` tries an installed or standalone one.

The tutorial, in test_docs.py, starts the viewer.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

import py7zr
import pytest
from helpers import EXAMPLE

import cobkit


@pytest.fixture
def run(program, write):
    shutil.copytree(EXAMPLE, "my game")
    return lambda *words, **options: subprocess.run([*program, *words], capture_output=True, timeout=600, **options)


def test_the_version_names_the_build(run):
    line = run("--version").stdout.decode()
    assert re.fullmatch(
        rf"cobkit {cobkit.__version__} \((pure|compiled) build, (standalone, with )?Python 3\.\S+\)\n", line
    )


def test_a_dropped_source_is_built(run):
    source = Path("my game/scripts/tank.bos")
    source.write_text(source.read_text() + "\nExtra() { sleep 1; }\n")
    assert run(str(source.absolute()), cwd=Path.cwd().parent).returncode == 0
    assert "Extra" in cobkit.load("my game/scripts/tank.cob").script_names


def test_spawned_workers_do_their_files(run, write, monkeypatch):
    monkeypatch.setenv("COBKIT_SPAWN", "1")
    for number in range(8):
        write(f"in/{number}.bos", f'#include "sfxtype.h"\nF() {{ sleep {number}; }}')
    done = run("compile", "in", "-o", "out", "-j", "2")
    assert (done.returncode, done.stderr.decode().splitlines()) == (0, ["Compiled 8 files into out"])
    assert [cobkit.load(f"out/{number}.cob").words[1] for number in range(8)] == list(range(8))


def test_lua_reads_the_definitions(run):
    definition = Path("my game/units/tank.lua")
    definition.write_text(definition.read_text().replace("tank.s3o", "radar.3do"))
    findings = json.loads(run("lint", "my game", "--format", "json").stdout)
    assert "missing-piece" in [finding["rule"] for finding in findings]


def test_a_lua_unit_script_runs(run, write):
    write("a.lua", 'local base = piece "base"\nfunction script.Create() Sleep(100) error("it woke") end')
    assert re.search(rb"a.lua:2:\d+: error: .*it woke", run("simulate", "a.lua").stdout)


def test_a_page_has_its_texture(run):
    assert run("simulate", "my game/scripts/tank.bos", "--html", "run.html").returncode == 0
    assert b"data:image/" in Path("run.html").read_bytes()


def test_the_libraries_for_xml_and_7zip_are_there(run, write):
    scene = '<visual_scene id="s"><node name="hull"/></visual_scene>'
    write("a.dae", f"<COLLADA><library_visual_scenes>{scene}</library_visual_scenes></COLLADA>")
    assert b"hull" in run("model", "a.dae").stdout
    with py7zr.SevenZipFile("a.sd7", "w") as archive:
        archive.write("a.dae")
    done = run("model", "a.sd7/a.dae")
    # Only the standalone folder is sure to have py7zr.
    is_excused = b"pip install py7zr" in done.stderr and b"standalone" not in run("--version").stdout
    assert b"hull" in done.stdout or is_excused, done


def test_a_whole_game_is_checked(run):
    done = run("check", "my game", "--strict")
    assert done.returncode == 0, done


def test_the_language_server_answers(program, write):
    def send(**message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def receive(key):
        while True:
            headers = b"".join(iter(lambda: server.stdout.readline().strip(), b""))
            message = json.loads(server.stdout.read(int(re.search(rb"Content-Length: (\d+)", headers)[1])))
            if key in message:
                return message[key]

    document = {"uri": write("a.bos", "").absolute().as_uri(), "languageId": "bos", "version": 1}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*program, "lsp"], **pipes) as server:
        send(id=1, method="initialize", params={"processId": None, "rootUri": None, "capabilities": {}})
        assert "capabilities" in receive("result")
        send(method="initialized", params={})
        send(method="textDocument/didOpen", params={"textDocument": {**document, "text": "F() { hide gun; }"}})
        assert "unknown piece 'gun'" in receive("params")["diagnostics"][0]["message"]
        send(id=2, method="shutdown")
        receive("id")
        send(method="exit")
    assert server.returncode == 0
