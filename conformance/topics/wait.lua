-- When a piece arrives, in which order waiters go on, and what ends a wait.
local base, arm, hand = piece("base", "arm", "hand")
local function probe(...) Script.LuaRules.Probe(unitID, unitDefID, 0, ...) end

local function Waiter(number, wait, part, axis)
  wait(part, axis)
  probe(number)
end

function script.Create()
  WaitForTurn(base, x_axis)
  probe(1)
  for degrees = 30, 180, 30 do
    Turn(base, y_axis, math.rad(degrees), math.rad(degrees * 2))
    WaitForTurn(base, y_axis)
    probe(2, degrees)
  end
  Turn(arm, z_axis, 1, 2)
  Move(hand, x_axis, 3, 6)
  Turn(hand, x_axis, -1, 2)
  StartThread(Waiter, 3, WaitForMove, hand, x_axis)
  StartThread(Waiter, 4, WaitForTurn, arm, z_axis)
  StartThread(Waiter, 5, WaitForTurn, arm, z_axis)
  StartThread(Waiter, 6, WaitForTurn, hand, x_axis)
  Sleep(1000)
  Turn(arm, z_axis, 1, 2)
  WaitForTurn(arm, z_axis)
  probe(7)
  Move(arm, z_axis, 10, 5)
  StartThread(Waiter, 8, WaitForMove, arm, z_axis)
  Sleep(300)
  Move(arm, z_axis, 9)
  probe(9, UnitScript.IsInMove(arm, z_axis) and 1 or 0)
  Sleep(1000)
  Turn(arm, x_axis, 3, 0.5)
  StartThread(Waiter, 10, WaitForTurn, arm, x_axis)
  Sleep(200)
  probe(11)
  Spin(arm, x_axis, 1)
end
