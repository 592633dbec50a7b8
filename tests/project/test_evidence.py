"""Version and scales come from the unit's binary, or from its neighbours."""

import pytest
from helpers import build

import cobkit


def unit(*distances, angle=35):
    moves = "".join(f"move p{n} to x-axis [{x}] now;" for n, x in enumerate(distances))
    return f"piece p0, p1, p2, p3, p4; F() {{ {moves} turn p0 to x-axis <{angle}> speed <90>; }}"


def pair(write, name, source, **settings):
    write(f"{name}.cob", build(source, **settings).data)
    return write(f"{name}.bos", source)


@pytest.mark.parametrize("linear", [163840, 65536, 81920, 66536])
@pytest.mark.parametrize("angular", [182, 182.044, 65536 / 360])
def test_a_rebuild_gives_the_same_bytes(write, linear, angular):
    settings = {"linear_scale": linear, "angular_scale": angular, "cob_version": 6}
    assert cobkit.compile_file(pair(write, "a", unit(1, 2.5, -7), **settings)) == build(unit(1, 2.5, -7), **settings)


@pytest.mark.parametrize(
    ("linear", "edited"),
    [
        (65536, unit(1, 5, 3, 9)),
        (65536, unit(1, 2, 3)),
        (163840, unit(1, 12.5, 3)),
        (163840, unit(1.5, 7.5, 4.5, 4)),
        (66536, unit(1, 5, 3, 4, 8, angle=1)),
    ],
)
def test_an_edit_keeps_the_scale(write, linear, edited):
    pair(write, "a", unit(1, 5, 3, 4), linear_scale=linear)
    assert cobkit.compile_file(write("a.bos", edited)) == build(edited, linear_scale=linear)


def test_an_unusual_scale_needs_three_constants(write):
    pair(write, "a", unit(1, 2), linear_scale=70000)
    built = cobkit.compile_file("a.bos")
    assert built.cob == build(unit(1, 2)).cob
    assert [warning.rule for warning in built.warnings] == ["unknown-scale"]


def test_the_binary_may_lie_above_the_source_and_in_another_case(write):
    write("scripts/A.COB", build(unit(3), linear_scale=65536).data)
    assert cobkit.compile_file(write("scripts/bos/a.bos", unit(3))) == build(unit(3), linear_scale=65536)


@pytest.mark.parametrize("binary", [None, b""])
def test_a_new_unit_follows_its_neighbours_or_is_refused(write, binary):
    pair(write, "a", unit(1, 2), linear_scale=65536)
    new = write("new.bos", unit(3))
    if binary is not None:
        write("new.cob", binary)
    assert cobkit.compile_file(new) == build(unit(3), linear_scale=65536)
    pair(write, "b", unit(1, 2))
    with pytest.raises(cobkit.CobkitError, match=r"--linear-scale.*cobkit init"):
        cobkit.compile_file(new)
    assert cobkit.compile_file(write("flat.bos", unit(0))) == build(unit(0))


def test_modinfo_means_spring(write):
    write("game/ModInfo.lua", "")
    assert cobkit.compile_file(write("game/scripts/a.bos", "F() { return 5 % 2; }")).cob.words[4] == 0x10034001


def test_a_word_that_two_scales_give_tells_neither(write):
    source = pair(write, "a", unit("0.00002"), linear_scale=81920)
    assert "unknown-scale" in [warning.rule for warning in cobkit.compile_file(source).warnings]
