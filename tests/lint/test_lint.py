"""Near misses that the rules must leave alone, and hits that their examples do not show."""

import pytest
from helpers import build

import cobkit
from cobkit import Settings

PIECES = "piece base, turret, flare;\n"


def found(write, source, engine="spring", binary=False):
    text = PIECES + source
    path = write("unit.cob", build(text, engine=engine).data) if binary else write("unit.bos", text)
    return {finding.rule: finding.severity for finding in reversed(cobkit.lint_paths([path], Settings(engine=engine)))}


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("rule", "engine", "source"),
    [
        ("unused-piece", "spring", "Create() { hide base; hide turret; } QueryWeapon1(p) { p = flare; }"),
        ("signal-never-signalled", "ta", "A() { set-signal-mask 6; sleep 1; set-signal-mask 0; } B() { signal 4; }"),
        ("loop-never-yields", "spring", "Create() { var n; while (n < 5) { ++n; } }"),
        ("loop-never-yields", "spring", "Nap() { sleep 1; } Create() { while (TRUE) { call-script Nap(); } }"),
        ("loop-never-yields", "spring", "static-var s; Go2() { s = 0; } Create() { s = 1; while (s) { call-script Go2(); } }"),
        ("loop-never-yields", "spring", "Create() { while (TRUE) { if (rand(0, 1)) { break; } } }"),
        ("loop-never-yields", "spring", "static-var m; StartMoving() { m = 1; } Create() { while (TRUE) { if (m) { sleep 1; } if (!m) { sleep 2; } } }"),
        ("loop-never-yields", "spring", "Create() { while (!get YARD_OPEN) { set YARD_OPEN to 1; } }"),
        ("thread-pileup", "spring", "Smoke() { while (TRUE) { sleep 1; } } Init() { start-script Smoke(); } Create() { start-script Init(); }"),
        ("thread-pileup", "spring", "static-var on; Smoke() { while (TRUE) { sleep 1; } } HitByWeapon(x, z) { if (!on) { on = 1; start-script Smoke(); } }"),
        ("self-signal", "ta", "static-var s; Activate() { set-signal-mask 2; while (TRUE) { if (s) { signal 2; } sleep 1; } }"),
        ("wait-for-nothing", "spring", "Open() { turn turret to y-axis 5 speed 1; } Activate() { call-script Open(); wait-for-turn turret around y-axis; }"),
        ("wait-for-nothing", "ta", "Activate() { spin turret around y-axis speed 9; } Deactivate() { stop-spin turret around y-axis; wait-for-turn turret around y-axis; }"),
        ("wait-never-ends", "ta", "Activate() { turn turret to y-axis 5 speed 0; wait-for-turn turret around y-axis; }"),
        ("callin-name", "spring", "create() { sleep 1; } Activate() { call-script create(); }"),
        ("aim-never-ready", "ta", "AimPrimary(h, p) { turn turret to y-axis h now; return 2; }"),
        ("arg-count", "spring", "Smoke(a, b) { a = 1; b = a; sleep b; } Create() { start-script Smoke(); }"),
        ("arg-count", "spring", "lua_Say() { return 0; } Create() { call-script lua_Say(1, 2); }"),
        ("start-arg-order", "ta", "Rock(a, b) { sleep a - b; } Create() { start-script Rock(1, 2); }"),
        ("uninitialized-local", "spring", "Create() { var n; sleep n; }"),
        ("uninitialized-local", "ta", "Nap(n) { sleep n; } Create() { call-script Nap(5); }"),
        ("killed-no-wreck-level", "ta", "Killed(severity, corpsetype) { corpsetype = 3; return 0; }"),
        ("duplicate-if", "ta", "static-var m; Walk() { if (m) { hide base; sleep 9; } if (m) { show base; } }"),
        ("unknown-port", "spring", "Create() { sleep get ABS(get LUA1); }"),
    ],
)  # fmt: skip
def test_near_miss(write, rule, engine, source, binary):
    assert rule not in found(write, source, engine, binary)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("rule", "severity", "engine", "source"),
    [
        ("loop-never-yields", "error", "ta", "Create() { while (get BUILD_PERCENT_LEFT) { } }"),
        ("loop-never-yields", "error", "spring", "Idle() { hide base; } Create() { while (TRUE) { call-script Idle(); } }"),
        ("loop-never-yields", "warning", "spring", "static-var m; StartMoving() { m = 1; } Create() { while (TRUE) { if (m) { sleep 1; } } }"),
        ("self-signal", "error", "ta", "StartMoving() { signal 1; hide base; }"),
        ("self-signal", "warning", "spring", "StartMoving() { set-signal-mask 2; signal 2; hide base; }"),
        ("self-signal", "error", "spring", "R() { signal 2; sleep 9; } Activate() { set-signal-mask 2; start-script R(); }"),
        ("callin-name", "error", "spring", "ShotPrimary(z) { hide base; }"),
        ("callin-name", "error", "spring", "AimWeapon33(h, p) { return 1; }"),
        ("callin-name", "error", "ta", "SetSFXOccupy(band) { hide base; }"),
        ("callin-name", "warning", "ta", "AimWeapon1(h, p) { return 1; }"),
        ("aim-never-ready", "error", "spring", "AimWeapon1(h, p) { return 2; }"),
        ("aim-never-ready", "error", "tak", "AimWeapon(h, p, n) { turn turret to y-axis h now; return 1; }"),
        ("div-zero", "error", "spring", "Create() { sleep 5 % (2 - 2); }"),
        ("div-zero", "warning", "ta", "static-var rate; Create() { sleep 5 / rate; }"),
        ("wait-for-nothing", "warning", "spring", "Activate() { spin turret around y-axis speed 9; wait-for-turn turret around y-axis; }"),
        ("unknown-port", "info", "ta", "Create() { sleep get MY_ID; }"),
        ("too-many-threads", "error", "ta", "".join(f"F{n}() {{ call-script F{n + 1}(); }}" for n in range(8)) + "F8() { } Create() { call-script F0(); }"),
    ],
)  # fmt: skip
def test_hit(write, rule, severity, engine, source, binary):
    assert found(write, source, engine, binary).get(rule) == severity


def test_the_ta_rules_follow_the_engine_and_not_the_version(write):
    path = write("unit.cob", build("F() { return 7 % 2; }", engine="spring", cob_version=6).data)
    rules = {
        engine: [f.rule for f in cobkit.lint_paths([path], Settings(engine=engine))] for engine in ("ta", "spring")
    }
    assert rules == {"ta": ["ta-unknown-opcode"], "spring": []}


def test_a_pop_too_many_is_an_error_only_if_a_variable_is_lost(write):
    def severity(statements):
        text = f'.version 6\nCreate() {{ var n; n = 5; play-sound("a", 1); __pop(); {statements} }}'
        return found(write, text.replace(".version 6", "\n.version 6"))["spring-stack-underflow"]

    assert (severity("sleep n;"), severity("sleep 5;")) == ("error", "info")
