import os

import pytest
from project_games import PATCHED, TANK, compiled, pair, records, with_banner

import cobkit
from cobkit import Settings
from cobkit.project.pairing import Pairing
from cobkit.project.verify.match import OTHER_DIALECTS, match_pair
from cobkit.workspace import Workspace


@pytest.fixture
def verify(cli):
    return lambda *arguments: records(cli("verify", "--format", "json", *arguments))


def test_each_status(cli, write, verify):
    pair(write, "good")
    assert cli("verify").status == 0
    pair(write, "stale", binary=compiled(PATCHED))
    pair(write, "broken", TANK + "Stop() { hide barrel; }", compiled(TANK))
    pair(write, "damaged", binary=b"\4\0\0\0 and no more")
    write("scripts/orphan.cob", compiled(TANK))
    write("scripts/new.bos", TANK)
    found = verify()
    assert {name: record["status"] for name, record in found.items()} == {
        "good": "match",
        "stale": "stale",
        "broken": "error",
        "damaged": "error",
        "orphan": "no-source",
        "new": "no-binary",
    }
    assert found["stale"]["reason"] == "Killed differs"
    assert "line 27: unknown piece 'barrel'" in found["broken"]["reason"]
    result = cli("verify")
    assert result.status == 1
    assert "6 scripts" in result.out
    assert list(verify("scripts/stale.cob")) == ["stale"]


QUIRKS = "F(a) { a = 1 + 2 * a; a = a - a * a + a; a = 2.5 + 3.5; if (a) { return 1; } }"


@pytest.mark.parametrize("dialect", ["standard", "scriptor", "descriptor", "bos2cob", "bar", "bar15"])
@pytest.mark.parametrize(("linear", "angular"), [(163840, 182), (65536, 182.044), (163840, 65536 / 360)])
def test_what_it_reports_reproduces_the_binary(write, verify, dialect, linear, angular):
    data = compiled(TANK + QUIRKS, dialect=dialect, linear_scale=linear, angular_scale=angular)
    pair(write, "tank", TANK + QUIRKS, data)
    record = verify()["tank"]
    assert (record["status"], record["linear_scale"]) == ("match", linear)
    assert compiled(TANK + QUIRKS, **{key: record[key] for key in ("dialect", "linear_scale", "angular_scale")}) == data


def test_rounding_to_nearest_is_named_as_a_dialect(write, verify):
    pair(write, "tank", dialect="descriptor")
    assert verify()["tank"]["dialect"] == "descriptor"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("move a to x-axis [2] now;", "move a to x-axis [3] now;"),
        ("move a to x-axis [2] speed [4];", "move a to x-axis [3] speed [6];"),
        ("move a to x-axis [2] speed [4]; sleep [9];", "move a to x-axis [5] speed [4]; sleep [9];"),
        ("turn a to x-axis <1> speed <2>; sleep <90>;", "turn a to x-axis <1> speed <2>; sleep <89.9>;"),
    ],
)
def test_an_edited_number_is_no_scale(write, verify, old, new):
    pair(write, "tank", f"piece a; F() {{ {new} }}", compiled(f"piece a; F() {{ {old} }}"))
    assert verify()["tank"]["status"] == "stale"


def test_a_lone_fit_at_an_unusual_scale_is_stale_with_the_line_to_add(write, verify):
    pair(write, "tank", linear_scale=81920)
    pair(write, "boat", linear_scale=81920)
    record = verify()["tank"]
    assert record["status"] == "stale"
    assert record["reason"].endswith("add the line '.linear_scale 81920'")
    write("scripts/tank.bos", ".linear_scale 81920\n" + TANK)
    assert verify()["tank"]["status"] == "match"


@pytest.mark.parametrize(("linear", "angular"), [(81920, 182), (66536, 91)])
def test_three_units_at_one_unusual_scale_are_stale_until_init_records_it(cli, write, verify, linear, angular):
    scales = {"linear_scale": linear, "angular_scale": angular}
    pair(write, "small", "piece a; F() { move a to x-axis [0.3] now; turn a to x-axis <7> now; }", **scales)
    pair(write, "tank", **scales)
    pair(write, "boat", PATCHED, **scales)
    assert {record["status"] for record in verify().values()} == {"stale"}
    assert f"one of 3 units that fit [1] = {linear}" in verify()["small"]["reason"]
    assert "stale-cob" in {finding.rule for finding in cobkit.lint_paths("scripts")}
    assert cli("build").status == 1
    assert {record["status"] for record in verify().values()} == {"stale"}
    assert "for boat.bos, small.bos, tank.bos" in cli("init").err
    assert {(record["status"], record["linear_scale"]) for record in verify().values()} == {("match", linear)}


def test_a_match_has_the_positions_of_a_binary_with_a_banner(write):
    pair(write, "tank", binary=with_banner(TANK))
    match = match_pair("scripts/tank.bos", "scripts/tank.cob", Settings(), Workspace())
    cob = cobkit.load("scripts/tank.cob")
    assert (match.status, match.unit.cob) == ("match", cob)
    sleep = next(i for i in cob.instructions() if i.mnemonic == "SLEEP")
    assert match.unit.source_map.span_at(sleep.position).text.strip() == "sleep 100;"


def test_extra_code_is_not_taken_for_data(write, verify):
    pair(write, "tank", binary=compiled(TANK.replace("shots = 0;", "shots = 0; return 0; hide gun;")))
    pair(write, "both", binary=with_banner(PATCHED))
    assert [record["status"] for record in verify().values()] == ["stale", "stale"]


def test_a_spring_script_needs_no_marker(write, verify):
    pair(write, "tank", "piece a; AimWeapon1(h, p) { scale a to 2 now; return get MY_ID; }", engine="spring")
    assert verify()["tank"]["status"] == "match"


def test_sources_and_headers_kept_apart(write, verify):
    write("modinfo.lua", "")
    write("art/headers/Delay.H", "#define DELAY 100")
    text = '#include "delay.h"\n' + TANK.replace("sleep 100", "sleep DELAY")
    for source, binary in [("scripts/bos/old/A.BOS", "scripts/a.cob"), ("src/b.bos", "scripts/units/B.COB")]:
        write(source, text)
        write(binary, compiled(TANK))
    found = verify()
    assert [(r["status"], r["include"]) for r in found.values()] == [("match", [os.path.join("art", "headers")])] * 2
    assert list(verify("scripts/units")) == ["b"]


def test_the_games_own_header_is_tried_in_place_of_cobkits(write, verify):
    write("modinfo.lua", "")
    write("headers/exptype.h", "#define SHATTER 77")
    pair(write, "a", '#include "exptype.h"\nF() { sleep SHATTER; }', compiled("F() { sleep 77; }"))
    assert verify()["a"]["status"] == "match"


def test_two_mods_in_a_folder_keep_their_files_apart(write, verify):
    write("one/scripts/a.bos", TANK)
    write("two/scripts/b.cob", compiled(TANK))
    write("one/scripts/b.bos", PATCHED)
    assert [record["status"] for record in verify("one").values()] == ["no-binary"] * 2
    assert verify()["b"]["status"] == "no-source"


def test_an_included_bos_is_a_header(write, verify):
    write("scripts/part.bos", "Hide() { hide gun; }")
    pair(write, "tank", TANK + '#include "Part.bos"', compiled(TANK + "Hide() { hide gun; }"))
    assert list(verify()) == ["tank"]


def test_a_scale_that_contradicts_the_settings_is_named(write, verify):
    pair(write, "tank", linear_scale=65536)
    write("cobkit.toml", "format = 1\nlinear_scale = 163840")
    assert verify()["tank"]["reason"] == "its linear scale is 65536, not 163840; Create differs"


def test_nothing_to_verify(cli, write):
    assert "no such file" in cli("verify", "absent").err
    assert cli("verify").status == 1


@pytest.mark.parametrize(
    ("farther", "nearest"),
    [
        ([], ["work/a.bos"]),
        (["scripts/old/v1/land/a.bos"], ["work/a.bos"]),
        (["work/a.bos", "scripts/bos/old/a.bos"], ["scripts/bos/A.BOS"]),
        (["work/a.bos"], ["a.bos", "scripts/bos/a.bos"]),
    ],
)
def test_the_nearest_sources_of_a_binary_are_found_anywhere_in_the_game(write, farther, nearest):
    write("modinfo.lua", "")
    binary = write("scripts/a.cob", compiled(TANK))
    for source in [*farther, *nearest]:
        write(source, TANK)
    assert Pairing("", Workspace()).nearest_sources(str(binary)) == list(map(os.path.normpath, nearest))


def test_no_dialect_knows_a_name_that_the_default_one_lacks(write):
    pair(write, "a", TANK.replace("shots = 0", "shots = LOST"), compiled(TANK))
    assert match_pair("scripts/a.bos", "scripts/a.cob", Settings(), Workspace()).code.lacks_names
    for dialect in OTHER_DIALECTS:
        match = match_pair("scripts/a.bos", "scripts/a.cob", Settings(dialect=dialect), Workspace())
        assert [error.message for error in match.errors] == ["unknown name 'LOST'"]
