"""`init` and `build`."""

import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from helpers import EXAMPLE, ROOT, with_slashes
from project_games import PATCHED, TANK, binaries, compiled, edit, holds_word, pair, records, with_banner

EDITED = TANK.replace("sleep 100", "sleep 777")
USER = '#include "delay.h"\n' + TANK.replace("sleep 100", "sleep DELAY")
needs_links = pytest.mark.skipif(os.name == "nt", reason="needs links")


@pytest.fixture
def game(write):
    write("modinfo.lua", "")
    write("scripts/delay.h", "#define DELAY 100")
    pair(write, "plain")
    pair(write, "user", USER, compiled(TANK))
    pair(write, "small", linear_scale=65536)
    pair(write, "old", binary=with_banner(TANK, dialect="descriptor"))
    pair(write, "quirky", TANK + "F(a) { a = a - a * a + a; }", dialect="scriptor")


@pytest.fixture
def build(cli):
    """The status of each unit that was looked at."""

    def run(*arguments):
        found = records(cli("build", "--format", "json", *arguments))
        return {name: record["status"] for name, record in found.items() if record["compiled"]}

    return run


def start(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, *arguments], env=environment, stderr=subprocess.PIPE, text=True, **options)


def test_adopting_a_game_changes_no_binary(game, cli, build):
    before = binaries()
    assert cli("init").status == 0
    assert set(build().values()) == {"match"}
    assert binaries() == before
    assert build() == {}
    assert "dialect" not in Path("cobkit.toml").read_text()


def test_builds_depend_on_nothing_but_the_file(game, cli):
    cli("init")
    shutil.rmtree(".cobkit", ignore_errors=True)
    for name in binaries():
        os.remove(name)
    assert cli("build").status == 0
    built = binaries()
    assert built["scripts/small.cob"] == compiled(TANK, linear_scale=65536)
    assert built["scripts/old.cob"] == compiled(TANK, dialect="descriptor")
    assert built["scripts/quirky.cob"] == compiled(TANK + "F(a) { a = a - a * a + a; }")


def test_init_replaces_its_file_only_by_force(game, cli, write):
    write("cobkit.toml", "not = toml at all")
    assert cli("init").status == 1
    assert cli("init", "--force").status == 0
    assert [path.read_text() for path in Path(".cobkit").rglob("*.toml")] == ["not = toml at all"]


def test_init_records_found_headers_far_binaries_and_the_better_of_two_sources(cli, write, build):
    write("modinfo.lua", "")
    write("art/delay.h", "#define DELAY 100")
    write("src/é [1].bos", USER)
    write("scripts/units/é [1].cob", compiled(TANK))
    pair(write, "twice", PATCHED, compiled(TANK))
    write("scripts/bos/twice.bos", TANK)
    cli("init")
    write("art/delay.h", "#define DELAY 777")
    edit("scripts/bos/twice.bos", "sleep 100", "sleep 777")
    assert build() == {"é [1]": "built", "twice": "built"}
    assert binaries() == dict.fromkeys(["scripts/units/é [1].cob", "scripts/twice.cob"], compiled(EDITED))


def test_init_keeps_outside_folders_out_of_the_file(cli, write):
    write("stock/delay.h", "#define DELAY 100")
    write("game/scripts/a.bos", USER)
    result = cli("init", "game", "-I", "stock")
    assert "stock lies outside the game" in result.err
    assert "stock" not in Path("game/cobkit.toml").read_text()


def test_a_header_rebuilds_exactly_its_users(game, cli, build, write):
    cli("init")
    build()
    write("scripts/delay.h", "#define DELAY 777")
    assert build() == {"user": "built"}
    assert binaries()["scripts/user.cob"] == compiled(EDITED)


def test_an_edit_that_keeps_size_and_time_is_seen(game, cli, build):
    cli("init")
    build()
    status = os.stat("scripts/plain.bos")
    edit("scripts/plain.bos", "sleep 100", "sleep 777")
    os.utime("scripts/plain.bos", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert build() == {"plain": "built"}


def test_a_comment_leaves_another_compilers_binary_alone(game, cli, build):
    cli("init")
    build()
    for name in ("quirky", "old"):
        edit(f"scripts/{name}.bos", "Create()", "Create() // starts")
    assert build() == {"quirky": "match", "old": "match"}


def test_a_header_that_appears_is_used(cli, write, build):
    write("cobkit.toml", "format = 1\ninclude = ['far']")
    write("scripts/user.bos", USER)
    write("scripts/plain.bos", TANK)
    assert build() == {"user": "error", "plain": "built"}
    assert "cannot find 'delay.h'" in cli("build").err
    write("far/delay.h", "#define DELAY 100")
    assert build() == {"user": "built"}
    write("scripts/DELAY.H", "#define DELAY 777")
    assert build() == {"user": "built"}
    assert holds_word("scripts/user.cob", 777)


def test_a_changed_setting_rebuilds_those_that_it_concerns(game, cli, build):
    cli("init")
    build()
    edit("cobkit.toml", "linear_scale = 65536", "linear_scale = 81920")
    assert build() == {"small": "built"}
    assert binaries()["scripts/small.cob"] == compiled(TANK, linear_scale=81920)


@pytest.mark.parametrize("binary", [TANK, PATCHED])
def test_a_newcomer_at_another_scale_is_not_rescaled(game, cli, build, write, binary):
    cli("init")
    pair(write, "guest", binary=compiled(binary, linear_scale=65536))
    result = cli("build")
    assert "guest.cob: error: held back: its linear scale is 65536" in result.err
    assert binaries()["scripts/guest.cob"] == compiled(binary, linear_scale=65536)


@pytest.mark.parametrize("is_initialised", [False, True])
def test_an_unexplained_binary_is_held_until_forced(game, cli, write, is_initialised):
    pair(write, "fixed", binary=compiled(PATCHED))
    if is_initialised:
        cli("init")
        assert cli("build", "scripts/fixed.bos").status == 1
    assert "Killed differs" in cli("build").err
    edit("scripts/fixed.bos", "sleep 100", "sleep 777")
    result = cli("build")
    assert result.status == 1
    assert "-\tcorpsetype = 3;" in result.err
    assert binaries()["scripts/fixed.cob"] == compiled(PATCHED)

    assert cli("build", "--force").status == 0
    assert binaries()["scripts/fixed.cob"] == compiled(EDITED)
    assert [path.read_bytes() for path in Path(".cobkit").rglob("*.cob")] == [compiled(PATCHED)]
    edit("scripts/fixed.bos", "sleep 777", "sleep 100")
    assert cli("build").status == 0


def test_a_hold_ends_once_the_source_has_the_fix(game, cli, build, write):
    pair(write, "fixed", binary=compiled(PATCHED))
    cli("init")
    write("scripts/fixed.bos", PATCHED)
    assert build()["fixed"] == "match"
    edit("scripts/fixed.bos", "sleep 100", "sleep 777")
    assert build() == {"fixed": "built"}


def test_a_binary_patched_after_adoption_is_held(game, cli, build, write):
    cli("init")
    build()
    write("scripts/plain.cob", compiled(PATCHED))
    assert build() == {"plain": "held"}
    edit("scripts/plain.bos", "sleep 100", "sleep 777")
    assert build() == {"plain": "held"}


def test_a_named_file_needs_no_flag_and_keeps_its_scale_and_a_backup(game, cli):
    edit("scripts/small.bos", "sleep 100", "sleep 777")
    record = records(cli("build", "scripts/small.bos", "--format", "json"))["small"]
    assert binaries()["scripts/small.cob"] == compiled(EDITED, linear_scale=65536)
    assert Path(record["backup"]).read_bytes() == compiled(TANK, linear_scale=65536)
    assert Path(".cobkit/.gitignore").read_text() == "*\n"


def test_a_new_binary_goes_where_the_engine_loads_it(cli, write):
    write("modinfo.lua", "")
    write("units/boat.lua", "return {boat = {script = 'sea/boat.cob'}}")
    for name in ("scripts/bos/a", "scripts/air/b", "art/boat", "scripts/kept/new", "scripts/kept/old"):
        write(f"{name}.bos", TANK)
    write("scripts/OLD.cob", compiled(TANK))
    assert cli("build").status == 0
    assert set(binaries()) == {f"scripts/{name}.cob" for name in ("a", "air/b", "sea/boat", "new", "OLD")}


def test_a_copy_left_among_the_sources_is_not_the_one_that_is_built(cli, write):
    write("scripts/bos/old/a.bos", EDITED)
    write("scripts/bos/old/a.cob", compiled(TANK))
    write("scripts/a.cob", compiled(TANK))
    cli("build", "scripts/bos/old/a.bos")
    assert binaries() == {"scripts/a.cob": compiled(EDITED), "scripts/bos/old/a.cob": compiled(TANK)}


def test_an_archive_is_verified_and_compared_but_not_built(game, cli, write):
    cli("init")
    assert cli("pack", ".", "-o", "../game.sdz").status == 0
    with zipfile.ZipFile("../whole.sdz", "w") as archive:
        for path in Path().rglob("*"):
            archive.write(path)
    assert [record["status"] for record in records(cli("verify", "../whole.sdz", "--format", "json")).values()] == [
        "match"
    ] * 5
    write("scripts/plain.cob", compiled(PATCHED))
    assert "+\tcorpsetype = 3;" in cli("diff", "../game.sdz", ".").out
    for command in ("build", "init"):
        assert "unpack" in cli(command, "../whole.sdz").err
    assert cli("build", "../whole.sdz/scripts/plain.bos", "-D", "base=other").status == 1


@pytest.mark.parametrize("path", [".", "scripts/a.cob"])
def test_two_sources_of_one_binary_are_not_left_to_chance(cli, write, build, path):
    write("cobkit.toml", "format = 1")
    write("scripts/one/a.bos", EDITED)
    write("scripts/two/a.bos", PATCHED)
    write("scripts/a.cob", compiled(TANK))
    assert "would build it" in cli("build", "--force", path).err
    assert binaries() == {"scripts/a.cob": compiled(TANK)}
    assert build("scripts/two/a.bos") == {"a": "built"}


def test_check_writes_nothing(game, cli, write):
    assert cli("build", "--check").status == 0
    edit("scripts/plain.bos", "sleep 100", "sleep 777")
    write("scripts/new.bos", "F() {}")
    before = set(Path().rglob("*")), binaries()
    result = cli("build", "--check")
    assert result.status == 1
    assert "plain.cob: error: it does not match plain.bos: FirePrimary differs" in result.err
    assert "new.bos has not been built" in result.err
    assert (set(Path().rglob("*")), binaries()) == before
    assert cli("build", "--check", "--force").status == 2


def test_one_bad_source_stops_no_other(game, cli, build):
    cli("init")
    edit("scripts/plain.bos", "sleep 100", "sleep")
    edit("scripts/small.bos", "sleep 100", "sleep 777")
    found = build()
    assert (found["plain"], found["small"]) == ("error", "built")
    assert binaries()["scripts/plain.cob"] == compiled(TANK)
    assert cli("build").status == 1


@pytest.mark.parametrize("damage", [lambda d: b"", lambda d: d[: len(d) // 2], lambda d: d.replace(b"held", b"match")])
def test_a_damaged_cache_loses_nothing(game, build, write, damage):
    pair(write, "fixed", binary=compiled(PATCHED))
    before = build(), binaries()
    write(".cobkit/cache", damage(Path(".cobkit/cache").read_bytes()))
    assert (build(), binaries()) == before


def test_a_cache_that_came_with_the_game_is_not_trusted(game, build):
    build()
    shutil.copytree(".", "../copy")
    assert len(build("../copy")) == 5


def test_a_failed_write_is_tried_again(game, cli, build, write):
    cli("init")
    edit("scripts/plain.bos", "sleep 100", "sleep 777")
    blocker = write(".cobkit/backups", "")
    assert build()["plain"] == "error"
    assert binaries()["scripts/plain.cob"] == compiled(TANK)
    blocker.unlink()
    assert build() == {"plain": "built"}


@needs_links
@pytest.mark.parametrize("link", ["scripts/a.cob", ".cobkit"])
def test_links_cannot_lead_a_write_out_of_the_game(cli, write, link):
    victim = write("outside/a.cob", compiled(PATCHED))
    write("game/modinfo.lua", "")
    write("game/scripts/a.bos", TANK)
    if link == ".cobkit":
        write("game/scripts/a.cob", compiled(PATCHED))
    Path("game", link).symlink_to((victim if link.endswith(".cob") else victim.parent).absolute())
    assert cli("build", "game", "--force").status == 1
    assert {path: path.read_bytes() for path in Path("outside").rglob("*")} == {victim: compiled(PATCHED)}


def test_builds_at_once_and_a_killed_one_leave_every_file_whole(cli, write):
    for number in range(30):
        pair(write, f"u{number}", USER, compiled(TANK))
    write("scripts/delay.h", "#define DELAY 100")
    cli("init")
    write("scripts/delay.h", "#define DELAY 777")
    killed = start("-m", "cobkit", "build", "-j1")
    while killed.poll() is None and not Path(".cobkit/backups").exists():
        time.sleep(0.001)
    killed.kill()
    killed.communicate()
    assert set(binaries().values()) <= {compiled(TANK), compiled(EDITED)}
    for process in [start("-m", "cobkit", "build", "-j2") for _ in range(2)]:
        assert (process.communicate()[1].count("error"), process.returncode) == (0, 0)
    assert set(binaries().values()) == {compiled(EDITED)}
    assert [path.read_bytes() for path in Path(".cobkit").rglob("*.cob")] == [compiled(TANK)] * 30


def test_a_build_with_nothing_to_do_loads_no_compiler(game, cli):
    cli("init")
    cli("build")
    program = "import sys; from cobkit.cli.main import main; main(['build']); print(*sys.modules, file=sys.stderr)"
    loaded = start("-c", program).communicate()[1].split()
    assert "cobkit.project.build.driver" in loaded
    assert not {"cobkit.compiler", "cobkit.bos", "cobkit.config"}.intersection(loaded)


def test_watch_builds_after_each_edit(game, cli, monkeypatch):
    steps = [("sleep 100", "sleep"), ("Create", "Create"), ("sleep", "sleep 777")]

    def wait(_):
        if not steps:
            raise KeyboardInterrupt
        edit("scripts/plain.bos", *steps.pop(0))

    monkeypatch.setattr(time, "sleep", wait)
    with pytest.raises(KeyboardInterrupt):
        cli("build", "--watch")
    assert binaries()["scripts/plain.cob"] == compiled(EDITED)
    assert cli("--version").err.count("plain.bos:17") == 1


def test_the_example_is_in_step_and_has_the_file_that_init_writes(cli):
    shutil.copytree(EXAMPLE, "outpost")
    assert cli("build", "outpost", "--check").status == 0
    cli("init", "outpost", "--force")
    assert Path("outpost/cobkit.toml").read_text() == (EXAMPLE / "cobkit.toml").read_text()


@pytest.mark.parametrize("command", [["build"], ["build", "scripts/twin.bos"], ["compile", "scripts/twin.bos"]])
def test_a_copy_does_not_silently_take_the_usual_scale(game, cli, write, command):
    own = TANK.replace("gun", "arm").replace("shots", "rounds")
    pair(write, "odd", own, linear_scale=65536)
    assert cli("init").status == 0
    write("scripts/twin.bos", own.replace("sleep 100", "sleep 200"))
    result = cli(*command)
    assert (result.status, "65536 in odd.bos, and this looks like a copy" in result.err) == (1, True)
    assert not Path("scripts/twin.cob").exists()
    write("scripts/twin.bos", ".linear_scale 65536\n" + own)
    assert cli(*command).status == 0


def test_a_copy_of_a_usual_unit_and_its_original_need_no_statement(game, cli, write):
    pair(write, "small", TANK.replace("sleep 100", "sleep 5"), linear_scale=65536)
    before = binaries()
    assert cli("init").status == 0
    write("scripts/twin.bos", TANK)
    assert cli("build").status == 0
    assert Path("scripts/twin.cob").read_bytes() == before["scripts/plain.cob"]
    for path in binaries().keys() - {"scripts/small.cob"}:
        os.remove(path)
    os.remove("scripts/twin.bos")
    assert cli("build").status == 0
    assert binaries()["scripts/plain.cob"] == before["scripts/plain.cob"]


def test_force_rebuilds_a_named_unit_that_an_old_compiler_got_wrong(cli, write, build):
    write("modinfo.lua", "")
    text = 'Boom(size) { play-sound("boom", 1); sleep size; return 0; }\nCreate() { start-script Boom(1); }'
    pair(write, "loud", text, dialect="scriptor", engine="spring", cob_version=6)
    assert "'cobkit build --force scripts/loud.bos' mends it" in with_slashes(cli("lint", "scripts").out)
    assert "in the scriptor dialect" in cli("diff", "scripts/loud.cob", "scripts/loud.bos").err
    assert cli("diff", "scripts/loud.cob", "scripts/loud.bos", "--dialect", "standard").status == 1
    assert build("--force") == {"loud": "match"}
    assert build("--force", "scripts/loud.bos") == {"loud": "built"}
    assert cli("lint", "scripts").status == 0


@pytest.mark.parametrize("cause", ["meaning", "rival", "no scripts"])
def test_a_check_after_a_held_build_says_what_it_said_before(game, cli, write, cause):
    assert cli("build").status == 0
    if cause == "meaning":
        pair(write, "odd", TANK + "F(a) { a = a || a && 0; }", dialect="scriptor")
        edit("scripts/odd.bos", "sleep 100", "sleep 777")
    elif cause == "rival":
        write("scripts/one/new.bos", "Create() { sleep 1; }")
        write("scripts/two/new.bos", "Create() { sleep 2; }")
        write("scripts/new.cob", compiled("Create() { sleep 3; }"))
    else:
        write("scripts/plain.bos", "piece base;")
    before = cli("check", "--only", "build")
    assert cli("build").status == before.status == 1
    assert cli("check", "--only", "build") == before
