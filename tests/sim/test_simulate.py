"""The `simulate` command, its page and its glTF."""

import base64
import json
import os
import re
import struct

import pytest
from helpers import EXAMPLE

TANK = EXAMPLE / "scripts" / "tank.bos"
DIVIDES = "static-var a;\nHalve(x) {\n a = 10 / x;\n}\nCreate() {\n call-script Halve(0);\n}\n"


def records(cli, *arguments):
    return json.loads(cli("simulate", *arguments, "--format", "json").out)


def test_a_fault_has_its_line_and_call_stack(cli, write):
    outcome = cli("simulate", write("a.bos", DIVIDES))
    assert outcome.status == 1
    assert "a.bos:3:2: error: at 0.00 s, division by zero, which crashes the game [div-zero]" in outcome.out
    assert "a.bos:6:2: note: called from Create" in outcome.out
    assert outcome.out.endswith("1 unit: 1 error, 0 warnings, 0 hints\n")


def test_a_binary_is_reported_on_the_lines_of_a_source_that_matches(cli, write):
    cli("compile", write("a.bos", "\n\n" + DIVIDES), "-o", "a.cob")
    assert [(f["path"], f["line"]) for f in records(cli, "a.cob")[0]["findings"]] == [("a.bos", 5)]
    os.utime(write("a.bos", "Create() { }"), (0, os.path.getmtime("a.cob") + 60))
    findings = records(cli, ".")[0]["findings"]
    assert [(f["path"][-5:], f["rule"]) for f in findings] == [("a.cob", "div-zero"), ("a.cob", "stale-cob")]


def test_one_bad_file_does_not_stop_the_others(cli, write):
    write("bad.cob", b"\4\0\0\0junk")
    write("broken.bos", "Create() { nonsense }")
    write("good.bos", "Create() { sleep 1; }")
    found = records(cli, ".")
    assert [(bool(record["findings"]), record["ticks"] > 0) for record in found] == [(True, False)] * 2 + [
        (False, True)
    ]
    assert cli("simulate", ".").status == cli("simulate", "missing.bos").status == 1


def test_a_game_ranks_its_scripts(cli):
    lines = cli("simulate", EXAMPLE).out.splitlines()
    assert "walker.cob" in lines[1]
    assert lines[-1] == "4 units: 0 errors, 0 warnings, 0 hints"
    assert [record["unit"] for record in records(cli, EXAMPLE, "--unit", "Tank")] == ["tank"]


def test_a_packed_game_runs(cli):
    assert cli("pack", EXAMPLE, "-o", "outpost.sdz").status == 0
    assert [(r["engine"], r["findings"]) for r in records(cli, "outpost.sdz")] == [("spring", [])] * 4


def test_a_seed_decides_the_run(cli, write):
    write("a.bos", "Create() { while (1) { sleep rand(1, 900); } }")
    first, same, other = (cli("simulate", "a.bos", "--trace", "--seed", seed).out for seed in (1, 1, 2))
    assert first == same != other


def test_trace_and_call(cli):
    out = cli("simulate", TANK, "--call", "AimWeapon1(<45>, 0)", "--trace").out
    assert re.search(
        r" 0 +AimWeapon1#4 .*tank.bos:\d+: turn turret to y-axis heading speed <90>;  \[16380, 8190\]", out
    )
    assert "AimWeapon1 returned 1\n  turret: turn y 44.989\n  flare: hidden\n" in out


def test_coverage_lists_lines_that_never_ran(cli, write):
    write("a.bos", "static-var a;\nCreate() {\n if (a) {\n  a = 2;\n }\n}\n")
    assert cli("simulate", "a.bos", "--coverage").out.startswith("a.bos:4: never ran\na.bos: ")


def test_strict_fails_on_a_warning(cli, write):
    write("a.bos", "AimPrimary(h, p) { signal 2; set-signal-mask 2; while (1) { sleep 99; } }")
    assert (cli("simulate", "a.bos").status, cli("simulate", "a.bos", "--strict").status) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([TANK, "--call", "Aimweapon1"], "did you mean 'AimWeapon1'"),
        ([TANK, "--call", "Killed(1.5)"], "no whole number"),
        ([TANK, "--ticks", "5"], "goes with --call"),
        ([TANK, "--call", "Killed", "--ticks", "999999"], "at most 3600 s"),
        ([TANK, "--html", "a.out", "--gltf", "A.out"], "name the same file"),
        ([EXAMPLE, "--html", "a.html"], "takes one unit"),
        ([EXAMPLE, "--unit", "nobody"], "no unit 'nobody'"),
    ],
)
def test_wrong_calls(cli, arguments, message):
    outcome = cli("simulate", *arguments)
    assert (outcome.status, message in outcome.err) == (2, True)


def floats(document, data, accessor):
    view = document["bufferViews"][document["accessors"][accessor]["bufferView"]]
    return struct.unpack_from(f"<{view['byteLength'] // 4}f", data, view["byteOffset"])


def test_gltf_holds_the_tree_and_the_run(cli, write):
    for name in ("run.gltf", "run.glb"):
        cli("simulate", TANK, "--call", "AimWeapon1(<90>, 0)", "--gltf", name)
    with open("run.gltf") as text, open("run.glb", "rb") as binary:
        document, packed = json.load(text), binary.read()
    data = base64.b64decode(document["buffers"][0]["uri"].partition(",")[2])
    assert (packed[:4], struct.unpack_from("<I", packed, 8)[0], packed.endswith(data)) == (b"glTF", len(packed), True)
    names = [node["name"] for node in document["nodes"]]
    assert names.index("turret") in document["nodes"][names.index("base")]["children"]
    animation = document["animations"][0]
    target = {"node": names.index("turret"), "path": "rotation"}
    sampler = animation["samplers"][next(c["sampler"] for c in animation["channels"] if c["target"] == target)]
    assert floats(document, data, sampler["input"])[-1] == pytest.approx(1)
    assert floats(document, data, sampler["output"])[-4:] == pytest.approx((0, 0.7071, 0, 0.7071), abs=0.001)


@pytest.mark.parametrize("name", ["tank", "big"])
def test_an_add_on_runs_a_script_of_its_base_with_its_own_definition(cli, write, name):
    definition = (EXAMPLE / "units" / "tank.lua").read_text().replace("tank = {", f"{name} = {{")
    write("add/modinfo.lua", "return {}")
    write(f"add/units/{name}.lua", definition.replace("tank.s3o", "gone.s3o"))
    (record,) = json.loads(cli("simulate", "add", "--base", EXAMPLE, "--format", "json").out)
    assert (record["unit"], [finding["rule"] for finding in record["findings"]]) == (name, ["not-tested"])


def test_options_for_a_source_are_not_passed_over_when_a_binary_runs(cli, write):
    binary = TANK.with_suffix(".cob")
    assert "run unchanged, without -D, --linear-scale" in cli("simulate", binary, "-D", "A", "--linear-scale", "1").err
    assert cli("simulate", TANK, "-D", "A").err == ""
