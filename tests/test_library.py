"""The library takes what Python programs commonly pass, in the pure and the compiled build alike."""

import gc
from fractions import Fraction
from pathlib import Path

import pytest

import cobkit
from cobkit import Settings, testing

SOURCE = '#include "arm.h"\nCreate() { turn arm to y-axis <90> now; sleep DELAY; }'
EXACT = Settings(include_dirs=("shared",), defines=("DELAY=7",), angular_scale=65536 / 360)
LOOSE = [
    Settings(include_dirs=[Path("shared")], defines=["DELAY=7"], angular_scale=Fraction(65536, 360), strict=0),
    EXACT._replace(include_dirs="shared", defines="DELAY=7", strict=None),
]


@pytest.mark.parametrize("settings", LOOSE)
def test_settings_may_hold_lists_paths_and_fractions(write, settings):
    write("shared/arm.h", "piece arm;")
    source = write("scripts/a.bos", SOURCE)
    data = cobkit.compile_file(source, EXACT).data
    assert {7, 16384} <= set(cobkit.load(data).words)
    assert cobkit.compile_file(source, settings).data == cobkit.compile_text(SOURCE, settings).data == data
    assert testing.play_life(source, settings) == testing.play_life(source, EXACT)
    assert cobkit.lint_paths(source, settings) == cobkit.lint_paths(source, EXACT)
    write("scripts/a.cob", data)
    assert [verdict.status for verdict in cobkit.verify_paths("scripts", settings)] == ["match"]


def test_a_cob_may_be_edited_with_lists():
    cob = cobkit.compile_text("piece arm; Create() { hide arm; }").cob
    edited = cob._replace(piece_names=["leg"], scripts=list(cob.scripts), sound_names=[], code=bytearray(cob.code))
    assert edited.to_bytes() == cobkit.compile_text("piece leg; Create() { hide leg; }").data
    assert "hide leg;" in cobkit.decompile(edited)
    assert cobkit.assemble(cobkit.disassemble(edited, arrows=1)).data == edited.to_bytes()
    assert cobkit.roundtrip(edited).is_exact
    assert list(edited.instructions()) == list(cob.instructions())


@pytest.mark.parametrize(("field", "choice"), [("engine", "spring"), ("dialect", "scriptor"), ("rounding", "even")])
def test_an_unknown_name_is_refused_with_the_choices(field, choice):
    with pytest.raises(ValueError, match=f"there is no {field} 'other'; choose from .*{choice}"):
        cobkit.compile_text("", Settings(**{field: "other"}))


def test_one_rule_may_be_named_without_a_list(write):
    source = write("a.bos", "static-var spare; Create() { sleep 1 / 0; }")
    assert [finding.rule for finding in cobkit.lint_paths(source, rules="div-zero")] == ["div-zero"]


@pytest.mark.parametrize("is_enabled", [True, False])
def test_the_garbage_collector_is_left_as_it_was(is_enabled):
    gc.enable() if is_enabled else gc.disable()
    try:
        cobkit.compile_text("F() { sleep 1; }")
        with pytest.raises(cobkit.CobkitError):
            cobkit.compile_text("F() { sleep; }")
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()
