-- Spins, the signs of the axes, and reading a pose.
local base, arm, hand = piece("base", "arm", "hand")
local function probe(...) Script.LuaRules.Probe(unitID, unitDefID, 0, ...) end

local function report(part)
  local x, y, z = UnitScript.GetPieceTranslation(part)
  local pitch, yaw, roll = UnitScript.GetPieceRotation(part)
  for _, value in ipairs({ x, y, z, pitch, yaw, roll }) do probe(math.floor(value * 100 + 0.5)) end
end

function script.Create()
  Spin(base, z_axis, 2, 0.05)
  Spin(arm, y_axis, -3)
  for axis = x_axis, z_axis do
    Move(hand, axis, axis * 1.5)
    Turn(hand, axis, -0.4 * axis)
  end
  report(hand)
  Sleep(2000)
  report(arm)
  StopSpin(base, z_axis, 0.02)
  StopSpin(arm, y_axis)
  probe(UnitScript.IsInSpin(base, z_axis) and 1 or 0, UnitScript.IsInSpin(arm, y_axis) and 1 or 0)
  for axis = x_axis, z_axis do
    Move(hand, axis, -2, -3)
    Turn(hand, axis, 7 + axis, 1.1)
  end
  Sleep(700)
  report(hand)
  Sleep(4000)
  report(hand)
  Spin(hand, x_axis, -1, 0.1)
  Sleep(1000)
  Turn(hand, x_axis, math.pi, math.pi)
end
