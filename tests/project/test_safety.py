"""Under default settings, no build gives a wrong binary and no command loses a file."""

import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path
from zlib import crc32

import pytest
from helpers import ROOT
from project_games import PATCHED, TANK, binaries, compiled, edit, pair, records

RADAR = "piece m;\nActivate()\n{\n\tmove m to y-axis [4] speed [3];\n}\n"
GROUPED = "F(a, b)\n{\n\tsleep 100;\n\treturn a - a * b + b;\n}\n"


@pytest.fixture
def mixed(write):
    """A game in which radar alone has the linear scale 65536."""
    write("modinfo.lua", "")
    pair(write, "radar", RADAR, linear_scale=65536)
    pair(write, "tank")
    pair(write, "boat", PATCHED)


def backups():
    return [path.read_bytes() for path in Path().rglob("*") if "backups" in path.parts and path.is_file()]


def test_the_first_build_writes_the_file_and_reading_commands_do_not(mixed, cli):
    for command in (["verify"], ["build", "--check"], ["diff", "scripts", "."], ["lint", "."]):
        cli(*command)
    assert not list(Path().glob("*cobkit*"))
    assert "Wrote cobkit.toml" in cli("build", "scripts/tank.bos").err
    assert 'linear_scale = 65536\nfiles = ["scripts/radar.bos"]' in Path("cobkit.toml").read_text()
    assert "Wrote" not in cli("build").err


def test_the_flags_of_a_first_build_do_not_reach_the_other_units(mixed, cli, write):
    write("scripts/new.bos", RADAR.replace("m", "n").replace("nove", "move"))
    assert cli("build", "scripts/new.bos", "--linear-scale", "81920", "-D", "sleep=hide").status == 0
    before = binaries()
    assert cli("build").status == 0
    assert binaries() == before


def test_a_file_named_outside_any_game_gets_no_cobkit_toml(cli, write):
    assert cli("build", write("a.bos", RADAR)).status == 0
    assert not Path("cobkit.toml").exists()


def test_init_replaces_the_file_of_a_first_build_only_while_nobody_has_edited_it(mixed, cli):
    cli("build")
    text = Path("cobkit.toml").read_text()
    assert cli("init").status == 0
    Path("cobkit.toml").write_text(text + '\n[rules]\nunused-static = "off"\n')
    assert cli("init").status == 1
    assert cli("init", "--force").status == 0
    assert '[rules]\n"unused-static" = "off"' in Path("cobkit.toml").read_text()


@pytest.mark.parametrize("command", [["build"], ["compile", "scripts/radar.bos", "-o", "scripts/radar.cob"]])
def test_the_scale_that_cobkit_built_with_outranks_what_the_binary_seems_to_tell(cli, write, command):
    write("cobkit.toml", "format = 1")
    source = write("scripts/radar.bos", RADAR)
    assert cli(*command).status == 0
    longer = RADAR.replace("[4]", "[10]").replace("[3]", "[7.5]")
    write(source, longer)
    assert cli("verify").status == 1
    assert cli("diff", "scripts/radar.cob", source).status == 1
    assert cli(*command).status == 0
    assert binaries()["scripts/radar.cob"] == compiled(longer)


def test_a_binary_that_the_shell_has_emptied_keeps_its_scale(cli, write):
    cli("compile", write("a.bos", RADAR), "--linear-scale", "65536", "-o", "a.cob")
    with open("a.cob", "wb") as output:
        command = [sys.executable, "-m", "cobkit", "compile", "--strict", "a.bos"]
        subprocess.run(command, stdout=output, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    assert Path("a.cob").read_bytes() == compiled(RADAR, linear_scale=65536)
    assert sorted(os.listdir()) == ["a.bos", "a.cob"]


@pytest.mark.parametrize("has_records", [False, True])
@pytest.mark.parametrize("has_config", [False, True])
@pytest.mark.parametrize("suffixes", [[".bos"], [".bos", ".cob"]], ids=["source", "pair"])
@pytest.mark.parametrize("action", [shutil.copy, shutil.move])
def test_a_scale_follows_its_source_or_the_build_is_refused(mixed, cli, action, suffixes, has_config, has_records):
    if has_config:
        cli("build")
    if not has_records:
        shutil.rmtree(".cobkit", ignore_errors=True)
    os.mkdir("scripts/sea")
    for suffix in suffixes:
        action(f"scripts/radar{suffix}", f"scripts/sea/sonar{suffix}")
    edit("scripts/sea/sonar.bos", "}", "\tsleep 5;\n}")
    result = cli("build", "scripts/sea/sonar.bos")
    if result.status:
        assert "'.linear_scale 65536'" in result.err
        edit("scripts/sea/sonar.bos", "piece", ".linear_scale 65536\npiece")
        assert cli("build", "scripts/sea/sonar.bos").status == 0
    assert binaries()["scripts/sea/sonar.cob"] == compiled(RADAR.replace("}", "sleep 5; }"), linear_scale=65536)


def test_init_anew_does_not_give_a_renamed_source_the_usual_scale(mixed, cli):
    cli("build")
    shutil.rmtree(".cobkit")
    os.remove("scripts/radar.cob")
    os.rename("scripts/radar.bos", "scripts/owl.bos")
    assert "The scale of owl.bos is not known" in cli("init", "--force").err
    assert "cannot tell the linear scale" in cli("build").err


@pytest.mark.parametrize("factor", [0.5, 1.2, 2, 3])
def test_the_only_unit_at_its_scale_is_not_given_the_games_after_an_edit(mixed, cli, write, factor):
    write("scripts/radar.bos", RADAR.replace("[4]", f"[{4 * factor}]").replace("[3]", f"[{3 * factor}]"))
    before = binaries()
    cli("build")
    assert "'.linear_scale 65536'" in cli("build", "--force", "scripts/radar.bos").err
    assert binaries() == before


@pytest.mark.parametrize("suffixes", [[".bos"], [".bos", ".cob"]], ids=["source", "pair"])
def test_a_unit_that_takes_a_name_with_an_exception_does_not_take_its_scale(mixed, cli, suffixes):
    cli("build")
    for suffix in suffixes:
        shutil.copy(f"scripts/tank{suffix}", f"scripts/radar{suffix}")
    before = binaries()
    result = cli("build")
    assert (result.status, "'.linear_scale 163840'" in result.err, binaries()) == (1, True, before)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["compile", "a.lua"], "a Lua file"),
        (["decompile", "a.3do"], "a model"),
        (["diff", "a.lua", "a.3do"], "only .bos"),
    ],
)
def test_another_kind_of_game_file_gets_no_errors_about_bos(cli, write, command, words):
    write("a.lua", "local base = piece 'base'")
    write("a.3do", b"\1\0\0\0 a model")
    result = cli(*command)
    assert (result.status, words in result.err, len(result.err.splitlines())) == (1, True, 1)


def test_the_default_in_a_new_cobkit_toml_is_no_evidence_for_a_lone_unit(cli, write):
    pair(write, "radar", RADAR.replace("[4]", "[2]").replace("[3]", "[1.5]"), compiled(RADAR, linear_scale=65536))
    before = binaries()
    assert "cannot tell the linear scale" in cli("build", "scripts/radar.bos").err
    assert binaries() == before


def test_a_pair_that_comes_into_a_folder_with_an_exception_keeps_its_scale(cli, write):
    write("cobkit.toml", 'format = 1\n[[exceptions]]\nlinear_scale = 65536\nfiles = ["scripts/sea"]')
    pair(write, "sea/tank")
    assert "its linear scale is 163840" in cli("build").err
    assert binaries()["scripts/sea/tank.cob"] == compiled(TANK)


def test_a_scale_from_a_flag_is_not_undone_by_the_next_build(mixed, cli, write):
    cli("build")
    source = write("scripts/guest.bos", "piece g; F() { move g to x-axis [9] now; }")
    cli("compile", source, "--linear-scale", "65536", "-o", "scripts/guest.cob")
    before = binaries()
    assert "its linear scale is 65536" in cli("build", "--force").err
    assert binaries() == before


def test_a_new_scale_at_the_top_of_the_file_needs_no_record(mixed, cli):
    cli("init")
    edit("cobkit.toml", "linear_scale = 163840", "linear_scale = 81920")
    assert "every distance changes" in cli("build").err
    assert binaries()["scripts/tank.cob"] == compiled(TANK, linear_scale=81920)


def test_init_takes_no_scale_from_a_source_without_distances(cli, write):
    write("modinfo.lua", "")
    pair(write, "wall", "F() { sleep 1 + 2; }", dialect="bar")
    pair(write, "lift", RADAR.replace("[4]", "[5]"), compiled(RADAR, linear_scale=65536))
    pair(write, "ramp", RADAR.replace("[4]", "[5]").replace("[3]", "[6]"), compiled(RADAR, linear_scale=65536))
    cli("init")
    assert "linear_scale = 65536  # the value" in Path("cobkit.toml").read_text()
    assert "ramp.bos:4:29: error: cannot tell the linear scale" in cli("build", "--force").err
    assert binaries()["scripts/ramp.cob"] == compiled(RADAR, linear_scale=65536)
    assert binaries()["scripts/lift.cob"] == compiled(RADAR.replace("[4]", "[5]"), linear_scale=65536)


def test_a_scale_that_init_cannot_tell_is_not_guessed_later(mixed, cli, write):
    pair(write, "lift", RADAR.replace("[4]", "[8]").replace("[3]", "[6]"), compiled(RADAR, linear_scale=65536))
    assert "The scale of lift.bos is not known" in cli("init").err
    before = binaries()
    assert "cannot tell the linear scale" in cli("build", "--force", "scripts/lift.bos").err
    assert binaries() == before


@pytest.mark.parametrize("command", [["build"], ["compile", "scripts/a.bos", "-o", "scripts/a.cob"]])
def test_an_expression_that_nobody_edited_keeps_its_meaning(cli, write, command):
    pair(write, "a", GROUPED, dialect="scriptor")
    cli("init")
    edit("scripts/a.bos", "sleep 100", "sleep 777")
    before = binaries()
    result = cli(*command)
    assert (result.status, binaries()) == (1, before)
    assert "a.bos:4" in result.err
    assert cli("build", "--force").status == 1
    assert cli("compile", "scripts/a.bos", "-o", "elsewhere.cob").status == 0
    cli("lint", "scripts", "--fix", "--select", "dialect-difference")
    assert cli(*command).status == 0
    assert binaries()["scripts/a.cob"] == compiled(GROUPED.replace("100", "777"), dialect="scriptor")


def test_force_on_a_named_source_takes_the_new_meaning_and_keeps_a_backup(cli, write):
    pair(write, "a", GROUPED, dialect="scriptor")
    assert cli("compile", "scripts/a.bos", "-o", "scripts/a.cob", "--force").status == 0
    assert (binaries()["scripts/a.cob"], backups()) == (compiled(GROUPED), [compiled(GROUPED, dialect="scriptor")])


def test_harmless_faults_are_mended_and_counted_in_one_line(cli, write):
    text = "piece p; F(a) { turn p to x-axis <10.004> now; sleep 100; if (a) { return 1; } } G() { sleep 1; }"
    for name in "ab":
        pair(write, name, text, dialect="descriptor")
    write("cobkit.toml", 'format = 1\nangular_scale = 182\nrounding = "truncate"')
    result = cli("build")
    assert result.status == 0
    assert "missing return in 2 units, rounding by 1 in 2 units" in result.err


@pytest.mark.parametrize("command", [["compile", "scripts/a.bos"], ["assemble", "a.coba"]])
def test_a_held_binary_is_not_replaced_through_an_output(cli, write, command):
    pair(write, "a", binary=compiled(PATCHED))
    cli("disassemble", write("plain.cob", compiled(TANK)), "-o", "a.coba")
    cli("init", "scripts")
    assert cli(*command, "-o", "scripts/a.cob").status == 1
    assert binaries()["scripts/a.cob"] == compiled(PATCHED)
    assert "the old one is" in cli(*command, "-o", "scripts/a.cob", "--force").err
    assert backups() == [compiled(PATCHED)]


@pytest.mark.parametrize(("command", "target"), [("disassemble", "a.coba"), ("decompile", "a.bos")])
def test_a_text_that_is_replaced_has_a_named_backup(cli, write, command, target):
    write(target, "work by hand")
    result = cli(command, write("a.cob", compiled(TANK)), "-o", target, "--force")
    assert Path(result.err.split()[-1]).read_text() == "work by hand"


@pytest.mark.parametrize("text", ["", "\0" * 50, "piece base;\n#define A 1\n"])
@pytest.mark.parametrize("command", [["build"], ["compile", "scripts/a.bos", "-o", "scripts/a.cob"]])
def test_a_source_without_scripts_replaces_no_binary(cli, write, text, command):
    pair(write, "a")
    cli("build")
    write("scripts/a.bos", text)
    assert cli(*command).status == 1
    assert binaries()["scripts/a.cob"] == compiled(TANK)


def test_what_init_held_is_accepted_until_it_changes(cli, write):
    pair(write, "fixed", binary=compiled(PATCHED))
    pair(write, "broken", "oops", compiled(TANK))
    cli("init")
    edit("scripts/fixed.bos", "sleep 100;", "sleep  100; // a comment")
    assert [cli(*command).status for command in (["build"], ["build"], ["build", "--check"])] == [0, 0, 0]
    assert "(held)" in cli("verify").out
    edit("scripts/fixed.bos", "100", "777")
    assert [cli(*command).status for command in (["build"], ["build"], ["build", "--check"])] == [1, 1, 1]
    edit("scripts/fixed.bos", "777", "100")
    write("scripts/broken.bos", "still oops")
    assert records(cli("build", "--format", "json"))["broken"]["status"] == "error"


def test_the_first_build_fails_on_the_holds_that_it_writes(cli, write):
    pair(write, "fixed", binary=compiled(PATCHED))
    assert [cli("build").status, cli("build").status] == [1, 0]


def test_a_hold_of_the_first_release_still_holds(cli, write):
    pair(write, "fixed", binary=compiled(PATCHED))
    write("cobkit.toml", f'format = 1\n[held]\n"scripts/fixed.bos" = "{crc32(compiled(PATCHED)):08x}"  # Killed')
    assert "'cobkit init --force' accepts it" in cli("build").err
    assert [cli(*command).status for command in (["build"], ["init", "--force"], ["build"])] == [1, 0, 0]
    assert binaries()["scripts/fixed.cob"] == compiled(PATCHED)


@pytest.mark.parametrize("config", [None, 'format = 1\n[[exceptions]]\nskip = true\nfiles = ["scripts/a.bos"]'])
def test_a_renamed_pair_keeps_its_hold_or_its_skip(cli, write, config):
    write("modinfo.lua", "")
    pair(write, "a", binary=compiled(PATCHED))
    write("cobkit.toml", config) if config else cli("init")
    for suffix in ("bos", "cob"):
        os.rename(f"scripts/a.{suffix}", f"scripts/b.{suffix}")
    assert "unused-setting" in cli("build").err
    assert binaries() == {"scripts/b.cob": compiled(PATCHED)}
    assert cli("build", "--strict").status == 1


@pytest.mark.parametrize("entry", ['"scripts/gone.bos"', '"scripts/a"', '"scripts/*.txt"', '"scripts/a.cob"'])
@pytest.mark.parametrize("command", ["build", "verify"])
def test_an_entry_that_matches_nothing_is_named(cli, write, entry, command):
    pair(write, "a")
    write("cobkit.toml", f"format = 1\n[[exceptions]]\nrounding = 'even'\nfiles = [{entry}]")
    for _ in range(2):
        assert f"cobkit.toml:4:1: warning: '{entry[1:-1]}' matches no source" in cli(command).err


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("tank", r"scripts\tank.bos"),
        ("radar", r"scripts\radar.bos"),
        (unicodedata.normalize("NFD", "räd"), "scripts/räd.bos"),
    ],
)
def test_an_entry_matches_however_its_name_is_written(cli, write, name, entry):
    pair(write, name, binary=compiled(PATCHED))
    write("cobkit.toml", f'format = 1\n[[exceptions]]\nskip = true\nfiles = ["{entry}"]')
    result = cli("build")
    assert (result.status, "cobkit.toml skips it" in result.err, "warning" in result.err) == (0, True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a locale that is not UTF-8")
def test_an_entry_matches_in_any_locale(write):
    write("räd.bos", RADAR)
    write("cobkit.toml", 'format = 1\n[[exceptions]]\nlinear_scale = 65536\nfiles = ["räd.bos"]')
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-m", "cobkit", "build"], env=os.environ | plain, capture_output=True)
    assert (b"warning" in done.stderr, Path("räd.cob").read_bytes()) == (False, compiled(RADAR, linear_scale=65536))


def test_a_source_is_a_header_only_while_it_is_included_and_that_is_said(cli, write):
    write("scout.bos", "Create() { sleep 2; }")
    write("tank.bos", '#include "scout.bos"\nF() { sleep 1; }')
    for command in ("build", "build", "verify"):
        assert "Left out scout.bos: it is a header, which tank.bos includes" in cli(command).err
    edit("tank.bos", "#include", "// #include")
    cli("build")
    assert set(binaries()) == {"scout.cob", "tank.cob"}


def test_strict_finds_a_warning_in_a_unit_that_is_built_already(cli, write):
    write("a.bos", "piece p; F() { move p to x-axis [0.0000001] now; }")
    assert cli("build").status == 0
    assert [cli("build", "--strict", *more).status for more in ([], [], ["--check"])] == [1, 1, 1]
    write("cobkit.toml", 'format = 1\n[rules]\nrounds-to-zero = "off"')
    assert [cli(*command, "--strict").status for command in (["build"], ["compile", "a.bos"])] == [0, 0]


@pytest.mark.parametrize("flags", [["-D", "two words"], ["-D", "A=1\n2"], ["--dialect", "kbot"]])
def test_init_writes_no_file_that_build_would_reject(cli, write, flags):
    pair(write, "a")
    assert cli("init", *flags).status == 1
    assert not list(Path().rglob("cobkit.toml"))


def test_a_game_that_uses_todays_bar_compiler_keeps_it(cli, write):
    text = "F(a) { sleep 1 + 2 * 3; if (a) { return; } }"
    write("modinfo.lua", "")
    pair(write, "new", text, dialect="bar15")
    pair(write, "plain", "F() { sleep 5; }")
    pair(write, "old", text, dialect="bar")
    assert [record["dialect"] for record in records(cli("verify", "--format", "json")).values()] == [
        "bar15",
        "bar",
        "standard",
    ]
    cli("init")
    assert cli("build", "--check").status == 0
    write("scripts/plain.bos", text)
    assert cli("build").status == 0
    assert binaries()["scripts/plain.cob"] == compiled(text, dialect="bar15")


def test_only_a_compiler_that_built_the_game_is_warned_about(cli, write):
    pair(write, "a")
    cli("init")
    write("scripts/b.bos", GROUPED)
    assert "warning" not in cli("build").err
    pair(write, "c", GROUPED, dialect="scriptor")
    cli("init", "--force")
    write("scripts/d.bos", GROUPED)
    assert "warning: Scriptor" in cli("build").err


@pytest.mark.parametrize("folder", ["scripts", "attic"])
def test_a_pair_at_another_scale_counts_anywhere_in_the_game(cli, write, folder):
    write("modinfo.lua", "")
    pair(write, "tank")
    pair(write, "boat", PATCHED)
    write(f"{folder}/radar.bos", RADAR)
    write(f"{folder}/radar.cob", compiled(RADAR, linear_scale=65536))
    write("scripts/new.bos", "piece lid; F() { move lid to x-axis [9] now; }")
    result = cli("compile", "scripts/new.bos", "-o", "new.cob")
    assert (result.status, "163840 in boat.bos, but 65536 in radar.bos" in result.err) == (1, True)
