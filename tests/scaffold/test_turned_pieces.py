"""A piece that is turned in its model is driven about its own axes."""

from math import pi

import pytest
from new_games import TANK, make_game

from cobkit.base.geometry import about_axis, rotate, subtract
from cobkit.game.catalog import game_around
from cobkit.scaffold.driver import faults_of, new_script
from cobkit.scaffold.plan import plan_unit
from cobkit.sim.session import Simulation
from cobkit.workspace import Workspace


def in_other_axes(model, axis, angle):
    """Returns a model that looks the same, but whose pieces all have turned frames."""
    back = about_axis(axis, -angle)
    root, *others = [piece._replace(vertices=tuple(rotate(v, back) for v in piece.vertices)) for piece in model.pieces]
    others = [piece._replace(offset=rotate(piece.offset, back)) for piece in others]
    return model._replace(pieces=(root._replace(rotation=about_axis(axis, angle)), *others))


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0, 0, 1)])
@pytest.mark.parametrize("angle", [pi / 2, -pi / 2, pi])
def test_the_gun_points_at_its_target_and_recoils_backwards(write, axis, angle):
    workspace = Workspace()
    game = game_around(str(make_game(TANK, "gun")), workspace)
    unit = game.unit("unit")
    plan = plan_unit(unit, in_other_axes(game.model_of(unit), axis, angle), {})
    new = new_script(game, plan, "game/scripts/unit.bos", workspace)
    assert faults_of(new, workspace) == []
    tank = Simulation(new.loaded)

    def place(name):
        return tank.machine.pieces.position(tank.piece_number(name), list(tank.machine.motion.values))

    tank.call("AimWeapon1", "<90>", "<30>")
    tank.wait(1)
    assert subtract(place("flare"), place("sleeve")) == pytest.approx((10.39, 6, 0), abs=0.05)
    tank.call("FireWeapon1")
    assert subtract(place("flare"), place("sleeve")) == pytest.approx((8.31, 4.8, 0), abs=0.05)
