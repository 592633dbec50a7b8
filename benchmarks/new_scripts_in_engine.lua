-- Orders each unit of LuaRules/plan.lua to attack a target on its left, and reports each shot and each hit.

VFS.Include("LuaRules/report.lua")
local trials = VFS.Include("LuaRules/plan.lua")

local CREATE, ORDERS, LAST = 2, 40, 450
local REACH, SPACING = 170, 480
local by_unit = {}

local function place(name, x, z, team)
  return Spring.CreateUnit(name, x, Spring.GetGroundHeight(x, z), z, 0, team)
end

local function turret_error(unit, trial)
  for name, piece in pairs(Spring.GetUnitPieceMap(unit)) do
    if name:lower() == trial.turret then
      local matrix = {Spring.GetUnitPieceMatrix(unit, piece)}
      local yaw = math.atan2(matrix[9], matrix[11])
      return math.abs((math.deg(yaw) + trial.rest - 90 + 180) % 360 - 180)
    end
  end
end

function ProjectileCreated(_, unit)
  if by_unit[unit] then
    Report("shot", by_unit[unit].name, turret_error(unit, by_unit[unit]))
  end
end

function UnitDamaged(unit, _, _, damage, _, _, _, attacker)
  if by_unit[attacker] and by_unit[attacker].target == unit then
    Report("hit", by_unit[attacker].name, damage)
  end
end

function GameFrame(frame)
  if frame == CREATE then
    for id in pairs(WeaponDefs) do
      Script.SetWatchWeapon(id, true)
    end
    for number, trial in ipairs(trials) do
      local x, z = 150 + (number - 1) % 4 * SPACING, 150 + math.floor((number - 1) / 4) * SPACING
      local unit = place(trial.name, x, z, 0)
      trial.target = place("target", x + REACH, z, 1)
      Spring.SetUnitMidAndAimPos(trial.target, 0, 20, 0, 0, 20, 0, true)
      Spring.GiveOrderToUnit(unit, CMD.FIRE_STATE, {0}, {})
      by_unit[unit] = trial
    end
  elseif frame == ORDERS then
    for unit, trial in pairs(by_unit) do
      Spring.GiveOrderToUnit(unit, CMD.ATTACK, {trial.target}, {})
    end
  elseif frame == LAST then
    Finish()
  end
end

for _, name in ipairs({"GameFrame", "ProjectileCreated", "UnitDamaged"}) do
  Script.UpdateCallIn(name)
end
