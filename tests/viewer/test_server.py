"""The server of `cobkit view`: its guards, and its answers."""

import json
import os
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from helpers import ROOT

from cobkit.viewer import PAGE_MARK


def send(address, route="", body=None, path=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port)
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    connection.request("GET" if body is None else "POST", parts.path + route if path is None else path, data, headers)
    response = connection.getresponse()
    answer = response.status, response.read()
    connection.close()
    return answer


def run(server, *actions, tick=0, route="run", unit=0):
    listed = [{"tick": at, "kind": kind, "values": values} for at, kind, *values in actions]
    status, body = send(server.address, route, {"unit": unit, "tick": tick, "actions": listed})
    assert status == 200, body
    return json.loads(body)


def test_the_command_prints_its_address_first(game):
    command = [sys.executable, "-m", "cobkit", "view", game.resolve(), "--no-browser", "--unit", "Tank"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            status, body = send(address)
            assert (status, PAGE_MARK in body) == (200, True)
            assert json.loads(send(address, "units", {})[1])["first"] == 2
        finally:
            process.send_signal(signal.SIGTERM)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["game", "--unit=tnk"], 2, "did you mean 'tank'"),
        (["game", "--port=70000"], 2, "up to 65535"),
        (["none.bos"], 1, "cannot read"),
        (["game/weapons"], 1, "no .cob or .bos"),
    ],
)
def test_a_wrong_call_starts_no_server(cli, game, arguments, status, message):
    outcome = cli("view", "--no-browser", *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_a_port_in_use_is_named(cli, game, serve):
    outcome = cli("view", game, "--no-browser", "--port", serve(game).server_address[1])
    assert (outcome.status, "cannot listen on port" in outcome.err) == (2, True)


def test_only_the_page_itself_is_answered(game, serve):
    server = serve(game)
    address, port = server.address, server.server_address[1]
    assert (server.server_address[0], len(server.secret) >= 32, server.secret != serve(game).secret) == (
        "127.0.0.1",
        True,
        True,
    )
    for route, body in (("", None), ("units", {})):
        assert send(address, route, body)[0] == 200
        assert send(address, route, body, Host=f"localhost:{port}", Origin=f"http://localhost:{port}")[0] == 200
        for headers in (
            {"Host": f"other.test:{port}"},
            {"Host": "127.0.0.1"},
            {"Origin": "http://other.test"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
        ):
            assert send(address, route, body, **headers)[0] == 403, headers
        for path in ("/", "//", f"/{server.secret[:-1]}/", f"/{server.secret}x/", "/%C3%A9/"):
            status, text = send(address, body=body, path=path + route)
            assert (status, server.secret.encode() in text) == (403, False)
    for route in ("scripts/tank.bos", "../game/scripts/tank.bos", "run"):
        assert send(address, route)[0] == 404
    assert send(address, "_current", {"unit": 0})[0] == 404


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        pytest.param(b"[" * 100_000, id="deep"),
        {"unit": "scripts/tank.bos", "tick": 0, "actions": []},
        {"unit": 4, "tick": 0, "actions": []},
        {"unit": -1, "tick": 0, "actions": []},
        {"unit": 0, "tick": 0, "actions": [{"tick": 1, "kind": "aim", "values": [0, "a", 0]}]},
        {"unit": 0, "tick": 0, "actions": [{"tick": 1, "kind": "call", "values": []}]},
        {"unit": 0, "tick": 0, "actions": [{"tick": 1, "kind": "hit", "values": [[]]}]},
    ],
)
def test_a_malformed_request_is_refused(game, serve, body):
    assert send(serve(game).address, "run", body)[0] == 400


def test_a_large_request_is_not_read(game, serve):
    assert send(serve(game).address, "run", b"", **{"Content-Length": "2000000"})[0] == 400


def test_nothing_outside_the_game_is_served(game, serve, write):
    write("outside.h", "// a private text\nbroken (")
    write("outside.tga", (game / "unittextures/paints.tga").read_bytes())
    model, script = game / "objects3d/tank.s3o", game / "scripts/tank.bos"
    server = serve(script)
    assert run(server)["scene"]["picture"]
    model.write_bytes(model.read_bytes().replace(b"paints.tga\0plain.tga", b"../../outside.tga\0\0\0"))
    assert run(server)["scene"]["picture"] == ""
    script.write_text('#include "../../outside.h"\n')
    answer = run(server)
    assert "outside the game" in answer["errors"][0]["message"]
    assert "private" not in json.dumps(answer)


@pytest.mark.skipif(os.name == "nt", reason="links need rights on Windows")
def test_no_scenario_is_written_through_a_link(game, serve, tmp_path):
    (game / "tests").rename(tmp_path / "elsewhere")
    (game / "tests").symlink_to(tmp_path / "elsewhere")
    assert send(serve(game).address, "save", {"unit": 0, "tick": 0, "actions": []})[0] == 409
    assert len(list((tmp_path / "elsewhere").iterdir())) == 2


def test_a_saved_scenario_holds_the_pose_and_replaces_nothing(game, serve, cli):
    script = game / "scripts/walker.bos"
    server = serve(script)
    actions = [
        (60, "move"),
        (62, "aim", 30, 0, 30),
        (90, "set", "health", "30"),
        (95, "call", "FireWeapon1"),
        (99, "hit", 50),
        (500, "stop"),
    ]
    paths = [run(server, *actions, tick=111, route="save")["path"] for _ in range(2)]
    assert [os.path.basename(path) for path in paths] == ["walker.yaml", "walker-2.yaml"]
    assert cli("test", *paths).status == 0
    script.write_text(script.read_text().replace("<150>", "<50>"))
    assert cli("test", paths[0]).status == 1


def test_an_action_that_fails_says_why_and_the_rest_go_on(game, serve):
    actions = [
        (60, "dance"),
        (60, "set", "HEALTH", "much"),
        (61, "aim", 1, 0, 1),
        (62, "off"),
        (70, "kill", 50, 3),
        (80, "on"),
    ]
    remarks = run(serve(game / "scripts/radar.bos"), *actions)["remarks"]
    assert [remark[:22] for remark in remarks] == [
        "there is no order 'dan",
        "there is no whole numb",
        "the unit has no weapon",
        "",
        "",
        "the unit is dead by no",
    ]


def test_a_game_runs_the_source_and_a_named_binary_runs_itself(game, serve):
    script = game / "scripts/tank.bos"
    script.write_text(script.read_text() + "Added() { }\n")
    assert "Added" in run(serve(game), unit=2)["run"]["scripts"]
    assert "Added" not in run(serve(game / "scripts/tank.cob"))["run"]["scripts"]
    script.write_text("broken (")
    answer = run(serve(game), unit=2)
    assert (answer["errors"][0]["line"], "AimWeapon1" in answer["run"]["scripts"]) == (1, True)


def test_a_header_that_was_missing_is_noticed(game, serve):
    header = game / "scripts/damage.h"
    header.rename("away.h")
    server = serve(game / "scripts/tank.bos")
    version = run(server)["version"]
    os.rename("away.h", header)
    assert json.loads(send(server.address, "watch", {"unit": 0, "version": version})[1]) == {"hasChanged": True}
    assert run(server)["errors"] == []


def test_a_script_that_freezes_the_game_gives_a_finding(serve, write):
    answer = run(serve(write("a.bos", "static-var n; Create() { while (1) { n = n + 1; } }")), (5, "hit", 1))
    assert [finding["rule"] for finding in answer["run"]["findings"]][:1] == ["loop-never-yields"]
    assert (answer["run"]["cutAt"], answer["remarks"]) == (0, ["the game has crashed by now"])


def test_a_silenced_finding_is_left_out(game, serve):
    script = game / "scripts/a.bos"
    server = serve(script)
    for comment, rules in (("", ["div-zero"]), ("// cobkit-ignore div-zero", [])):
        script.write_text(f"static-var n; Create() {{ n = 1 / n; }} {comment}\n")
        assert [finding["rule"] for finding in run(server)["run"]["findings"]] == rules


def test_each_command_belongs_to_the_channel_that_it_moves(serve, write):
    text = "piece a, b;\nCreate() {\nturn a to x-axis <1> now;\nmove b to y-axis [1] now;\nturn a to x-axis <2> now;\n}"
    commands = run(serve(write("t.bos", text)))["run"]["commands"]
    assert [[step for step, _ in steps] for steps in commands.values()] == [[0, 2], [1]]
