-- Plays each binary of LuaRules/plan.lua beside its Lua, and reports the first pose in which the two differ.

VFS.Include("LuaRules/report.lua")
local cases = VFS.Include("LuaRules/plan.lua")

local FIRST_FRAME, ACTIVATION = 4, 1
-- In one place, two units would keep each other's yards from closing.
local APART = 32
local SWITCHES = {Activate = 1, Deactivate = 0}
local MOST_DISTANCE, MOST_ANGLE = 0.1, math.rad(1)

local UnitScript = Spring.UnitScript
local Translation, Rotation = UnitScript.GetPieceTranslation, UnitScript.GetPieceRotation

-- The binaries have no RAND, and take the lower bound.
math.random = function(low) return low end

-- The framework is the engine's own. It needs only this much of a gadget handler.
gadget, ghInfo, GG = {}, {name = "framework", basename = "unit_script.lua"}, {}
debug = debug or {traceback = function() return "" end}
gadgetHandler = {IsSyncedCode = function() return true end}
VFS.Include("LuaGadgets/Gadgets/unit_script.lua")
gadget:Initialize()

function UnitCreated(unit, definition) gadget:UnitCreated(unit, definition) end
Script.UpdateCallIn("UnitCreated")

local function read_pose(pieces, pose)
  for index = 1, #pieces do
    local at = 6 * index - 5
    pose[at], pose[at + 1], pose[at + 2] = Translation(pieces[index])
    pose[at + 3], pose[at + 4], pose[at + 5] = Rotation(pieces[index])
  end
end

local function is_near(channel, a, b)
  if (channel - 1) % 6 < 3 then return math.abs(a - b) <= MOST_DISTANCE end
  return math.abs((a - b + math.pi) % (2 * math.pi) - math.pi) <= MOST_ANGLE
end

-- Each side has its last three poses. The middle one must be near one of the other side's.
local function first_mismatch(ours, theirs)
  local pose, before, same, after = ours[2], theirs[1], theirs[2], theirs[3]
  for channel = 1, #pose do
    local value = pose[channel]
    if value ~= same[channel] and value ~= after[channel] and value ~= before[channel] then
      local is_fine = is_near(channel, value, before[channel]) or is_near(channel, value, same[channel])
      if not is_fine and not is_near(channel, value, after[channel]) then return channel, value, same[channel] end
    end
  end
end

local function sample(side)
  local pose = table.remove(side, 1)
  UnitScript.CallAsUnit(side.unit, read_pose, side.pieces, pose)
  side[3] = pose
end

local function create(case, place)
  local x, z = 264 + place % 22 * 72, 264 + math.floor(place / 22) * 72
  case.cob, case.lua = {{}, {}, {}, pieces = {}}, {{}, {}, {}, pieces = {}}
  case.cob.unit = Spring.CreateUnit("cob" .. case.number, x, Spring.GetGroundHeight(x, z), z, 0, 0)
  case.lua.unit = Spring.CreateUnit("lua" .. case.number, x + APART, Spring.GetGroundHeight(x + APART, z), z, 0, 0)
  local numbers = {}
  for number, name in ipairs(Spring.GetUnitPieceList(case.lua.unit)) do
    numbers[name:lower()] = numbers[name:lower()] or number
  end
  for number, name in ipairs(case.pieces) do
    if numbers[name] then
      table.insert(case.cob.pieces, number)
      table.insert(case.lua.pieces, numbers[name])
    end
  end
end

local function call_lua(unit, name, arguments)
  local env = UnitScript.GetScriptEnv(unit)
  if env.script[name] then UnitScript.CallAsUnit(unit, env.script[name], unpack(arguments)) end
end

local function finish(case, ...)
  Report("result", case.number, ...)
  case.is_done = true
end

local function compare(case, tick)
  local is_dead, is_lua_dead = Spring.GetUnitIsDead(case.cob.unit) ~= false, Spring.GetUnitIsDead(case.lua.unit) ~= false
  if not is_lua_dead and not UnitScript.GetScriptEnv(case.lua.unit) then return finish(case, "no script", tick) end
  if is_dead or is_lua_dead then
    case.death = case.death or tick
    if is_dead == is_lua_dead then return finish(case, "same", tick) end
    return tick > case.death and finish(case, "only one died", tick)
  end
  sample(case.cob)
  sample(case.lua)
  if tick < 3 then return end
  for _, sides in ipairs({{case.cob, case.lua}, {case.lua, case.cob}}) do
    local channel, value, other = first_mismatch(sides[1], sides[2])
    if channel then
      local name = case.pieces[case.cob.pieces[math.ceil(channel / 6)]]
      return finish(case, "differs", tick - 1, name, (channel - 1) % 6, value, other)
    end
  end
  if tick == case.ticks then finish(case, "same", tick) end
end

local function give_cues(case, tick)
  for _, cue in ipairs(case.cues[tick] or {}) do
    if SWITCHES[cue.cob] then
      Spring.SetUnitCOBValue(case.cob.unit, ACTIVATION, SWITCHES[cue.cob])
      Spring.SetUnitCOBValue(case.lua.unit, ACTIVATION, SWITCHES[cue.cob])
    elseif cue.cob == "Killed" then
      Spring.DestroyUnit(case.cob.unit)
      Spring.DestroyUnit(case.lua.unit)
    else
      if cue.cob then Spring.CallCOBScript(case.cob.unit, cue.cob, 0, unpack(cue.arguments)) end
      if cue.lua then call_lua(case.lua.unit, cue.lua, cue.lua_arguments) end
    end
  end
end

local frames_left = 30

-- Poses are read as the last frame left them. Then come the sleepers, and then the call-ins, as in a game.
function GameFrame(frame)
  local tick, is_over = frame - FIRST_FRAME, true
  for _, case in ipairs(cases) do
    if tick > 0 and not case.is_done then compare(case, tick) end
  end
  gadget:GameFrame(frame)
  for place, case in ipairs(cases) do
    if tick == 0 then create(case, place - 1) end
    if tick >= 0 and not case.is_done and not case.death then give_cues(case, tick) end
    is_over = is_over and case.is_done
  end
  -- The units that have just died may still raise an error.
  frames_left = frames_left - (is_over and 1 or 0)
  if frames_left == 0 then Finish() end
end
Script.UpdateCallIn("GameFrame")
