-- Which call-ins are threads, and what an error ends.
local base, turret, barrel = piece("base", "turret", "barrel")
local function probe(...) Script.LuaRules.Probe(unitID, unitDefID, 0, ...) end
local AIM = 2

-- The unit has no script yet.
Turn(base, x_axis, 1)

local function Restore()
  Sleep(2000)
  Turn(turret, y_axis, 0, 1)
end

function script.Create()
  probe(GetUnitValue(COB.BUILD_PERCENT_LEFT), GetUnitValue(COB.HYPOT, 3, 4))
  StartThread(function() Turn(99, x_axis, 1) probe(-1) end)
  Sleep(100)
  SetUnitValue(COB.ACTIVATION, true)
  probe(2)
  SetUnitValue(COB.ACTIVATION, 0)
end

function script.Activate() probe(3) end

function script.Deactivate()
  probe(4)
  Sleep(100)
  probe(-2)
end

function script.AimWeapon1(heading, pitch)
  Signal(AIM)
  SetSignalMask(AIM)
  Turn(turret, y_axis, heading, 1)
  Turn(barrel, x_axis, -pitch, 1)
  WaitForTurn(turret, y_axis)
  StartThread(Restore)
  return true
end

function script.AimWeapon2(heading) probe(5, math.floor(heading * 100)) end
function script.QueryWeapon1() return barrel end

function script.FireWeapon1()
  Move(barrel, z_axis, -2)
  Sleep(150)
  Move(barrel, z_axis, 0, 3)
end

function script.StartBuilding(heading)
  Sleep(66)
  Turn(base, y_axis, heading, 2)
end
