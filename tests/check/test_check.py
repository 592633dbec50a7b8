"""`check` on the example game, with the hook's and the workflow's commands in a real git repository."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from helpers import EXAMPLE, ROOT

FAULT = "\nSetDirection(heading) { sleep heading / 0; }\n"


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.autocrlf=false"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


def found(cli, *arguments):
    return [(Path(f["path"]).name, f["rule"]) for f in json.loads(cli("check", "--format", "json", *arguments).out)]


@pytest.fixture
def game(write):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".cobkit"))


@pytest.fixture
def repository(game):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Start")


def test_the_example_is_green_in_one_line(cli, game):
    result = cli("check", "--strict")
    assert result.status == 0
    assert re.fullmatch(r"4 scripts, 4 simulated units, \d+ scenarios: 0 errors, 0 warnings, .*\n", result.out)


def test_a_fault_that_lint_and_the_simulator_both_find_is_reported_once(cli, game):
    edit("scripts/radar.bos", "Create()\n{", "Create()\n{\n\tsleep get HEALTH / 0;")
    edit("scripts/radar.bos", "get HEALTH", "(get HEALTH)")
    cli("build")
    assert "[div-zero]" in cli("simulate", "scripts/radar.bos").out
    assert found(cli) == [("radar.bos", "div-zero")]
    assert cli("check", "--write-baseline").status == 0
    assert [cli(command, "--strict").status for command in ("check", "lint", "simulate")] == [0, 0, 0]
    assert cli("lint", "--write-baseline").status == cli("simulate").status == 0


def test_a_stale_binary_fails_until_it_is_built_or_held(cli, game):
    append("scripts/radar.bos", "\nSetDirection(heading) { sleep 1; }\n")
    assert found(cli, "--only", "build,lint") == [("radar.cob", "stale-cob")]
    assert cli("check", "--only", "build,lint", "--write-baseline").status == 0
    assert cli("check", "--only", "build").status == 0
    edit("scripts/radar.bos", "(heading) { sleep 1;", "(heading) { sleep 2;")
    assert cli("check", "--only", "build").status == 1
    Path("cobkit-baseline.json").unlink()
    Path("cobkit.toml").unlink()
    cli("init")
    result = cli("check", "--only", "build,lint", "--strict")
    assert (result.status, "binaries that are held: 1" in result.out) == (0, True)
    append("scripts/radar.bos", "\nSetSpeed(wind) { sleep 1; }\n")
    assert cli("check", "--only", "build").status == 1


def test_accepted_compile_errors_and_definitions_are_counted(cli, game, write):
    write("scripts/broken.bos", "Create() { hide nothing; }")
    write("units/broken.lua", "return {")
    assert sorted(found(cli)) == [("broken.bos", "compile-error"), ("broken.lua", "unknown-definition")]
    assert cli("check", "--write-baseline").status == 0
    result = cli("check", "--strict")
    assert result.status == 0
    assert "files that do not compile: 1; definitions or models that cannot be read: 1" in result.out


def test_nothing_accepts_a_failing_scenario(cli, game):
    edit("tests/tank.yaml", "returned: {AimWeapon1: 1}", "returned: {AimWeapon1: 7}")
    append("cobkit.toml", '[rules]\nall = "off"\n')
    assert cli("check", "--only", "test", "--write-baseline").status == 1
    assert found(cli, "--only", "test", "--ignore", "all") == [("tank.yaml", "scenario-failed")]


def test_a_new_warning_fails_only_when_strict(cli, game):
    append("scripts/radar.bos", "\nSetDirection(heading) { sleep get 0; }\n")
    cli("build")
    assert [cli("check", "scripts/radar.cob", *more).status for more in ([], ["--strict"])] == [0, 1]


def test_a_wrong_call_or_a_missing_path_is_no_success(cli, game):
    assert cli("check", "--only", "lnt").status == 2
    assert cli("check", "scripts/gone.bos").status == 1
    assert cli("check", "--sarif", "modinfo.lua").status == 1


@pytest.mark.parametrize(
    ("path", "checked"),
    [
        ("scripts/radar.bos", "1 script, 1 simulated unit, 0 scenarios"),
        ("objects3d/walker.s3o", "1 script, 1 simulated unit, 0 scenarios"),
        ("units/radar.fbi", "1 script, 1 simulated unit, 0 scenarios"),
        ("gamedata/movedefs.lua", "4 scripts, 4 simulated units"),
        ("tests/builder.yaml", "0 scripts, 0 simulated units, 1 scenario"),
        ("notes.txt", "0 scripts, 0 simulated units, 0 scenarios"),
    ],
)
def test_changed_checks_what_a_change_reaches(cli, repository, path, checked):
    with open(path, "ab") as file:
        file.write(b"\n")
    assert cli("check", "--changed", "HEAD").out.startswith(checked)


def test_changed_follows_headers_weapons_and_deleted_files(cli, repository):
    def scripts():
        return int(cli("check", "--changed", "HEAD", "--only", "lint").out.splitlines()[-1].split()[0])

    append("weapons/lasers.tdf", "\n")
    assert scripts() == 1
    git("checkout", ".")
    append("scripts/damage.h", "\n")
    assert scripts() == sum("damage.h" in path.read_text() for path in Path("scripts").glob("*.bos")) > 1
    git("checkout", ".")
    Path("objects3d/tank.s3o").unlink()
    assert ("tank.lua", "missing-model") in found(cli, "--changed", "HEAD")


def test_changed_fails_where_git_cannot_tell(cli, repository):
    result = cli("check", "--changed", "no-such-branch")
    assert (result.status, "git cannot tell what has changed" in result.err) == (1, True)


def run_hook(cli, name):
    """Runs a hook as pre-commit does: with the staged files that match its pattern."""
    (hook,) = [hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()) if hook["id"] == name]
    staged = [path for path in git("diff", "--staged", "--name-only").split() if re.search(hook["files"], path)]
    assert staged
    return cli(*shlex.split(hook["entry"])[1:], *staged if hook.get("pass_filenames", True) else ())


@pytest.mark.parametrize("hook", ["cobkit-check", "cobkit-lint"])
def test_the_hook_passes_a_commit_of_a_source_its_binary_and_a_header(cli, repository, write, hook):
    append("scripts/radar.bos", FAULT + '#include "part.bos"\n')
    write("scripts/part.bos", "SetSpeed(wind) { hide base; }\n")
    append("scripts/damage.h", "// A comment.\n")
    cli("build")
    git("add", ".")
    assert "[div-zero]" in run_hook(cli, hook).out
    cli("check", "--write-baseline")
    assert run_hook(cli, hook).status == 0


@pytest.mark.parametrize("hook", ["cobkit-check", "cobkit-build-check"])
def test_the_hook_fails_for_a_header_whose_units_were_not_built(cli, repository, hook):
    edit("scripts/damage.h", "sleep ", "sleep 1 + ")
    git("add", ".")
    assert run_hook(cli, hook).status == 1
    cli("build")
    git("add", ".")
    assert run_hook(cli, hook).status == 0


def test_the_workflow_fails_on_a_new_error_and_still_writes_its_log(cli, repository):
    steps = yaml.safe_load((ROOT / "examples/ci/github-actions.yml").read_text())["jobs"]["scripts"]["steps"]
    (command,) = [shlex.split(step["run"])[1:] for step in steps if step.get("run", "").startswith("cobkit")]
    log = Path(steps[-1]["with"]["sarif_file"])
    assert (cli(*command).status, json.loads(log.read_text())["runs"][0]["results"]) == (0, [])
    append("scripts/radar.bos", FAULT)
    cli("build")
    assert cli(*command).status == 1
    (run,) = json.loads(log.read_text())["runs"]
    (result,) = run["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "scripts/radar.bos"
    assert "Faulty:" in run["tool"]["driver"]["rules"][result["ruleIndex"]]["help"]["text"]


@pytest.mark.parametrize(
    ("path", "text"), [("scripts/radar.bos", "\n// cobkit-ignore-file\n"), ("cobkit.toml", '[rules]\nerror = "off"\n')]
)
@pytest.mark.parametrize("mistake", ["Go() { hide nothing; }", "Go() { sleep \uff0d1; }"])
def test_only_the_baseline_accepts_a_source_that_does_not_compile(cli, game, path, text, mistake):
    append(path, text)
    with open("scripts/radar.bos", "a", encoding="utf-8") as source:
        source.write(mistake)
    assert cli("check", "--only", "build").status == 1
    cli("check", "--only", "build", "--write-baseline")
    result = cli("check", "--only", "build")
    assert (result.status, "files that do not compile: 1" in result.out) == (0, True)


def test_a_skipped_source_is_named_and_its_binary_is_judged(cli, game):
    append("scripts/radar.bos", FAULT)
    cli("build")
    append("cobkit.toml", '[[exceptions]]\nskip = true\nfiles = ["scripts/radar.bos"]\n')
    for paths in ([], ["scripts/radar.cob"], ["units/radar.fbi"]):
        assert found(cli, "--only", "lint", *paths) == [("radar.cob", "div-zero")]
    assert cli("lint").status == 1
    for paths in ([], ["scripts/radar.bos"]):
        assert "radar.bos: cobkit.toml skips it" in cli("check", "--only", "build", *paths).out


def test_fixing_a_game_leaves_a_held_source_accepted(cli, game):
    edit("scripts/radar.bos", "\nCreate()", "\nstatic-var unused;\nCreate()")
    cli("init", "--force")
    assert "holds its binary" in cli("lint", "--fix").err
    assert cli("check", "--only", "build").status == 0
    assert "Fixed 1 file" in cli("lint", "--fix", "scripts/radar.bos").err


def test_a_restore_that_both_stages_find_is_one_finding(cli, game):
    edit("scripts/tank.bos", "set-signal-mask SIG_AIM;", "")
    cli("build")
    report = json.loads(
        cli("check", "--format", "json", "--select", "restore-unkillable", "--only", "lint,simulate").out
    )
    assert [finding["path"] for finding in report] == [str(Path("scripts/tank.bos"))]


AIM = "AimPrimary(h, p) { signal 2; set-signal-mask 2; turn base to y-axis h speed <%d>; %s return 1; }"


@pytest.mark.parametrize(
    ("script", "stays", "note"),
    [
        ("Create() { hide base; __fallthrough; }", "runs-outside-code", "falls-off-end"),
        (AIM % (30, "wait-for-turn base around x-axis;"), "aim-ready-early", "wait-for-nothing"),
        ("Create() { call-script Create(); }", "stack-overflow", "recursive-call"),
    ],
)
def test_a_cause_and_its_effect_are_one_finding(cli, write, script, stays, note):
    write("modinfo.lua", "return {}")
    write("scripts/a.bos", f"piece base;\n{script}\n")
    cli("build")
    assert found(cli) == [("a.bos", stays)]
    result = cli("check")
    assert (result.status, bool(re.search(rf"note: .*\[{note}\]", result.out))) == (1, True)
    assert ("a.bos", note) in found(cli, "--ignore", stays)
    assert cli("check", "--write-baseline").status == cli("check", "--strict").status == 0


def test_only_the_scenarios_of_a_game_that_has_none_is_no_success(cli, write):
    write("a.bos", "Create() { sleep 1; }")
    result = cli("check", "--only", "test")
    assert (result.status, "no scenario file" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("folder", "line", "status"),
    [("tests", "tests: error: its scenarios did not run", 1), ("objects3d", "Left out objects3d: it is a link", 0)],
)
def test_a_folder_that_is_a_link_out_of_the_game_is_named(cli, game, folder, line, status):
    outside = Path(folder).rename(Path("..", "outside")).resolve()
    try:
        Path(folder).symlink_to(outside, target_is_directory=True)
    except OSError:
        pytest.skip("this user may not make links")
    result = cli("check")
    assert (line in result.out, result.status) == (True, status)
