-- Gives each unit of LuaRules/plan.lua the same short life under real orders, and reports what it did.

VFS.Include("LuaRules/report.lua")
local trials = VFS.Include("LuaRules/plan.lua")

local CREATE, ORDERS, HIT, KILL, LAST = 2, 20, 200, 260, 320
local REACH = 80 -- The target is this far to the unit's left.
local by_unit, gun = {}, nil
for id, weapon in pairs(WeaponDefs) do
  gun = weapon.name == "gun" and id or gun
end

local function each(action)
  for unit, trial in pairs(by_unit) do
    if Spring.GetUnitIsDead(unit) == false then
      action(unit, trial)
    end
  end
end

local function create(trial, place)
  trial.x, trial.z = 120 + place % 10 * 190, 120 + math.floor(place / 10) * 120
  trial.y = Spring.GetGroundHeight(trial.x, trial.z)
  Report("began", trial.name)
  Flush()
  local is_made, unit = pcall(Spring.CreateUnit, trial.name, trial.x, trial.y, trial.z, 0, 0)
  if is_made and unit then
    by_unit[unit] = trial
    Report("exists", trial.name, 1)
  end
end

local function give_orders(unit, trial)
  for _, call in ipairs(trial.calls) do
    Spring.CallCOBScript(unit, call[1], 0, unpack(call, 2))
  end
  if UnitDefs[Spring.GetUnitDefID(unit)].isBuilder then
    local option = UnitDefs[Spring.GetUnitDefID(unit)].buildOptions[1]
    Spring.GiveOrderToUnit(unit, -option, {trial.x + REACH, trial.y, trial.z, 0}, {})
  else
    Spring.GiveOrderToUnit(unit, CMD.ATTACK, {trial.x + REACH, trial.y, trial.z}, {})
  end
end

local function hit(unit, trial)
  local before = Spring.GetUnitHealth(unit)
  Spring.AddUnitDamage(unit, 100, 0, -1, gun, 1, 0, 0)
  Report("damage", trial.name, before - Spring.GetUnitHealth(unit))
  for piece = 1, #Spring.GetUnitPieceList(unit) do
    local is_bound, x, y, z = pcall(Spring.UnitScript.CallAsUnit, unit, Spring.UnitScript.GetPieceRotation, piece)
    if is_bound and x then
      Report("turned", trial.name, math.deg(math.max(math.abs(x), math.abs(y), math.abs(z))))
    end
  end
end

function ProjectileCreated(projectile, unit)
  local trial = by_unit[unit]
  if trial then
    local x, y, z = Spring.GetProjectilePosition(projectile)
    local _, _, _, dx, dy, dz = Spring.GetUnitPiecePosDir(unit, Spring.GetUnitPieceMap(unit).turret or 1)
    Report("shots", trial.name, 1)
    Report("shot_height", trial.name, y - trial.y)
    Report("heading_error", trial.name, math.deg(math.abs(math.atan2(dz, dx))))
    Report("pitch_error", trial.name, math.deg(math.abs(math.asin(dy) - math.atan2(trial.y - y, trial.x + REACH - x))))
  end
end

function UnitCreated(_, _, _, builder)
  if by_unit[builder] then
    Report("built", by_unit[builder].name, 1)
  end
end

function FeatureCreated(feature)
  local x, _, z = Spring.GetFeaturePosition(feature)
  for _, trial in pairs(by_unit) do
    if math.abs(trial.x - x) + math.abs(trial.z - z) < 40 then
      Report(FeatureDefs[Spring.GetFeatureDefID(feature)].name, trial.name, 1)
    end
  end
end

function GameFrame(frame)
  if frame == CREATE then
    Script.SetWatchWeapon(gun, true)
    for place, trial in ipairs(trials) do
      create(trial, place - 1)
    end
  elseif frame == ORDERS then
    each(give_orders)
  elseif frame == HIT then
    each(hit)
  elseif frame == KILL then
    each(function(unit) Spring.DestroyUnit(unit) end)
  elseif frame == LAST then
    Finish()
  end
end

for _, name in ipairs({"GameFrame", "ProjectileCreated", "UnitCreated", "FeatureCreated"}) do
  Script.UpdateCallIn(name)
end
