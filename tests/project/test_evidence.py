"""Version and scales come from the unit's binary, or from the rest of its game."""

import pytest
from helpers import build

import cobkit


def unit(*distances, angle=35):
    moves = "".join(f"move p{n} to x-axis [{x}] now;" for n, x in enumerate(distances))
    return f"piece p0, p1, p2, p3, p4; F() {{ {moves} turn p0 to x-axis <{angle}> speed <90>; }}"


def pair(write, name, source, **settings):
    write(f"{name}.cob", build(source, **settings).data)
    return write(f"{name}.bos", source)


def refusal(path):
    with pytest.raises(cobkit.CobkitError) as caught:
        cobkit.compile_file(path)
    (error,) = caught.value.diagnostics
    assert error.rule == "unknown-scale"
    return error.message


@pytest.mark.parametrize("linear", [163840, 65536])
@pytest.mark.parametrize("angular", [182, 182.044, 65536 / 360])
def test_a_rebuild_gives_the_same_bytes(write, linear, angular):
    settings = {"linear_scale": linear, "angular_scale": angular, "cob_version": 6}
    assert cobkit.compile_file(pair(write, "a", unit(1, 2.5, -7), **settings)) == build(unit(1, 2.5, -7), **settings)


@pytest.mark.parametrize("linear", [163840, 65536])
@pytest.mark.parametrize(
    "edited",
    [
        unit(1, 5, 3, 9),
        unit(2, 10, 6, 4),
        unit(1.5, 7.5, 4.5, 4, angle=1),
        unit(1, 5, 3, 4).replace("F()", "G()"),
        unit(1, 6, 3, 4).replace("p0", "a").replace("p2", "b").replace("p3", "c"),
    ],
)
def test_an_edit_keeps_the_scale_while_one_constant_tells_it(write, linear, edited):
    pair(write, "a", unit(1, 5, 3, 4), linear_scale=linear)
    assert cobkit.compile_file(write("a.bos", edited)) == build(edited, linear_scale=linear)


@pytest.mark.parametrize("linear", [163840, 65536])
def test_a_new_line_that_gives_an_old_word_at_the_other_scale_is_no_split(write, linear):
    pair(write, "a", unit(1, 5), linear_scale=linear)
    edited = unit(1, 5).replace("F() {", "F() { move p0 to x-axis [2.5] now; move p0 to x-axis [0.4] now;")
    assert cobkit.compile_file(write("a.bos", edited)) == build(edited, linear_scale=linear)


@pytest.mark.parametrize("edited", [unit(1, 12.5, 3, 4), unit(2.5, 12.5, 3, 4), unit(2.5, 12.5, 7.5, 4)])
def test_constants_that_split_between_two_scales_are_refused(write, edited):
    pair(write, "a", unit(1, 5, 3, 4))
    message = refusal(write("a.bos", edited))
    assert "'.linear_scale 163840'" in message
    assert "'.linear_scale 65536'" in message


@pytest.mark.parametrize("linear", [81920, 66536])
def test_an_unusual_scale_must_be_stated(write, linear):
    source = pair(write, "a", unit(1, 2, 7), linear_scale=linear)
    assert f"the binary has '.linear_scale {linear}'" in refusal(source)
    write(source, f".linear_scale {linear}\n" + unit(1, 2, 7))
    assert cobkit.compile_file(source).data == cobkit.load("a.cob").to_bytes()


def test_values_that_meet_by_chance_after_all_were_doubled_tell_nothing(write):
    text = "piece a; F() {{ move a to x-axis [{}] now; sleep 1; move a to x-axis [{}] now; }}"
    pair(write, "a", text.format(4, 5))
    refusal(write("a.bos", text.format(8, 10)))


def test_a_unit_that_no_longer_tells_is_refused_whatever_the_other_units_have(write):
    write("modinfo.lua", "")
    pair(write, "scripts/sea/b", unit(1, 2), linear_scale=65536)
    pair(write, "scripts/a", unit(1, 2), linear_scale=65536)
    assert "65536 in b.bos, but 163840 in most games" in refusal(write("scripts/a.bos", unit(2, 4)))
    pair(write, "scripts/air/c", unit(1, 2))
    assert "163840 in c.bos, but 65536 in b.bos" in refusal("scripts/a.bos")


def test_changed_angles_are_refused_only_in_a_game_with_several_angular_scales(write):
    text = "piece a; F() {{ turn a to x-axis <{}> now; }}"
    pair(write, "a", text.format(90))
    assert cobkit.compile_file(write("a.bos", text.format(135))) == build(text.format(135))
    pair(write, "b", text.format(80))
    pair(write, "c", text.format(70), angular_scale=182.044)
    assert "'.angular_scale 182' or '.angular_scale 182.044'" in refusal("a.bos")
    assert cobkit.compile_file(write("new.bos", text.format(135))) == build(text.format(135))


def test_the_binary_may_lie_above_the_source_and_in_another_case(write):
    write("scripts/A.COB", build(unit(3), linear_scale=65536).data)
    assert cobkit.compile_file(write("scripts/bos/a.bos", unit(3))) == build(unit(3), linear_scale=65536)


@pytest.mark.parametrize("binary", [None, b""])
def test_a_new_unit_follows_its_neighbours_or_is_refused(write, binary):
    pair(write, "a", unit(1, 2), linear_scale=65536)
    pair(write, "flat", unit(0))
    new = write("new.bos", unit(3))
    if binary is not None:
        write("new.cob", binary)
    built = cobkit.compile_file(new)
    assert built.cob == build(unit(3), linear_scale=65536).cob
    assert len(built.warnings) == (binary is not None)
    pair(write, "b", unit(1, 2))
    assert "65536 in a.bos, but 163840 in b.bos" in refusal(new)
    assert cobkit.compile_file(write("other.bos", unit(0))) == build(unit(0))


def test_a_renamed_source_finds_the_binary_that_it_left(write):
    pair(write, "a", unit(1, 2), linear_scale=65536).rename("b.bos")
    assert cobkit.compile_file("b.bos") == build(unit(1, 2), linear_scale=65536)


@pytest.mark.parametrize("linear", [163840, 65536])
def test_a_unit_with_only_tiny_distances_keeps_their_values(write, linear):
    source = pair(write, "a", unit("0.00006", 0), linear_scale=linear)
    assert cobkit.compile_file(source) == build(unit("0.00006", 0), linear_scale=linear)


def test_an_old_source_is_told_by_the_binary_beside_it_if_the_games_own_does_not(write):
    write("scripts/a.cob", build(unit(7, 9)).data)
    source = pair(write, "scripts/bos/old/a", unit(1, 2), linear_scale=65536)
    assert cobkit.compile_file(source) == build(unit(1, 2), linear_scale=65536)


def test_small_angles_do_not_tell_the_scale_of_a_large_one_that_was_edited(write):
    text = "piece a; F() {{ turn a to x-axis <1> speed <{}>; }}"
    pair(write, "a", text.format(70))
    assert cobkit.compile_file(write("a.bos", text.format(140))) == build(text.format(140))
    pair(write, "a", text.format(70), angular_scale=182.044)
    assert "'.angular_scale 182' or '.angular_scale 182.044'" in refusal(write("a.bos", text.format(140)))


def test_modinfo_means_spring(write):
    write("game/ModInfo.lua", "")
    assert cobkit.compile_file(write("game/scripts/a.bos", "F() { return 5 % 2; }")).cob.words[4] == 0x10034001
