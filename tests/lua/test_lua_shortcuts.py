"""The sandbox saves trips by running ahead and by keeping answers. A script must not be able to tell."""

import pytest
from lua_helpers import brief, created, life, loaded

from cobkit.sim.session import Simulation

BUSY_UNIT = """
seen = 0
local function note(value) seen = (seen * 31 + math.floor(value * 100)) % 1000003 end
local function poll(pause, piece)
  SetSignalMask(pause)
  while true do
    Sleep(pause)
    note(Spring.GetGameFrame() + pause + select(2, UnitScript.GetPieceRotation(piece)) + GetUnitValue(COB.BUSY))
    Turn(piece, y_axis, seen % 6, 2)
    SetUnitValue(COB.BUSY, seen % 2)
  end
end
function script.Activate() note(7) end
function script.Create()
  StartThread(poll, 32, base) StartThread(poll, 64, turret) StartThread(poll, 128, gun)
  Sleep(500) Signal(64) SetUnitValue(COB.ACTIVATION, 1)
  Sleep(300) Move(gun, z_axis, 3, 9) WaitForMove(gun, z_axis) note(Spring.GetGameFrame())
  Sleep(700) Signal(32)
end"""


@pytest.mark.parametrize("is_late", [False, True])
def test_one_long_wait_is_the_same_as_many_short_ones(is_late):
    def run(waits):
        unit = Simulation(loaded(BUSY_UNIT), record=True)
        machine = unit.machine
        machine.is_called_late = is_late
        unit.create()
        for ticks in waits:
            machine.advance(ticks)
        events = [(event.tick, event.kind, event.thread, event.values) for event in machine.recording.events]
        return unit.static("seen"), machine.tick, events, machine.costs, machine.motion.values, machine.faults

    at_once = run([90])
    assert at_once == run([1] * 90) == run([7] * 12 + [6])
    assert len(at_once[2]) > 200 and not at_once[-1]


def test_a_pose_is_read_again_after_a_command():
    unit = created("""function script.Create()
        before = select(2, UnitScript.GetPieceTranslation(gun))
        Move(gun, y_axis, 5) Move(turret, y_axis, 2)
        after = select(2, UnitScript.GetPieceTranslation(gun)) + select(2, UnitScript.GetPieceTranslation(turret))
    end""")
    assert (unit.static("before"), unit.static("after")) == (0, 7)


def test_a_port_that_the_engine_puts_back_is_read_again():
    machine = loaded("""function script.Create() SetUnitValue(COB.BUSY, 1) GetUnitValue(COB.BUSY) end
        function Read() return GetUnitValue(COB.BUSY) end""").machine()
    results = []
    for name in ("Read", "Create", "Read"):
        machine.ports.give("BUSY", 0)
        results.append(machine.call(name).result)
    machine.ports.give("BUSY", 1)
    assert [results[0], results[2], machine.call("Read").result] == [0, 0, 1]


@pytest.mark.parametrize(
    "question",
    [
        "UnitScript.GetPieceRotation(base)",
        "UnitScript.IsInTurn(base, 1) UnitScript.IsInSpin(base, 1)",
        "UnitScript.GetPiecePosDir(base) Spring.GetUnitPiecePosition(unitID, base)",
    ],
)
def test_a_file_without_a_model_may_ask_about_its_pieces_while_it_loads(question):
    assert brief(life(f"{question} function script.Create() end", model=None)) == []
