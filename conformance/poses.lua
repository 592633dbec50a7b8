-- Plays the groups of LuaRules/plan.lua one after another, and reports each change of each piece.

VFS.Include("LuaRules/report.lua")
local groups = VFS.Include("LuaRules/plan.lua")

local ACTIVATION, MAX_ID = 1, 70
local SWITCHES = {Activate = 1, Deactivate = 0}
local PAUSE = 4 -- Frames between groups, in which the engine deletes the units and their threads.
local PER_UNIT, PER_RADIAN = 1024, 32768 / math.pi
-- From the engine's signs to the script's.
local SCALES = {-PER_UNIT, PER_UNIT, PER_UNIT, PER_RADIAN, PER_RADIAN, -PER_RADIAN}

local Translation, Rotation = Spring.UnitScript.GetPieceTranslation, Spring.UnitScript.GetPieceRotation
local group, first_frame, tick, living = 1, PAUSE, 0, 0
local by_unit, creating = {}, nil

function Probe(unit, _, _, ...)
  Report("probe", (by_unit[unit] or creating).number, tick, {...})
end

local function note(case, changes, first, ...)
  local values = {...}
  for axis = 1, 3 do
    local channel = first + axis - 1
    local value = math.floor(values[axis] * SCALES[channel % 8 + 1] + 0.5)
    if value ~= (case.sent[channel] or 0) then
      case.sent[channel] = value
      changes[#changes + 1] = channel
      changes[#changes + 1] = value
    end
  end
end

local function sample(case)
  local changes = {}
  for piece, last in pairs(case.pieces) do
    local x, y, z = Translation(piece)
    if x ~= last[1] or y ~= last[2] or z ~= last[3] then
      last[1], last[2], last[3] = x, y, z
      note(case, changes, 8 * piece - 8, x, y, z)
    end
    x, y, z = Rotation(piece)
    if x ~= last[4] or y ~= last[5] or z ~= last[6] then
      last[4], last[5], last[6] = x, y, z
      note(case, changes, 8 * piece - 5, x, y, z)
    end
  end
  if changes[1] then
    Report("pose", case.number, tick, changes)
  end
end

local function create(case, place, frame)
  local x, z = 264 + place % 20 * 80, 264 + math.floor(place / 20) * 80
  creating = case
  case.unit = Spring.CreateUnit(case.definition, x, Spring.GetGroundHeight(x, z), z, 0, 0)
  if not case.unit then
    return Report("end", case.number, -1)
  end
  by_unit[case.unit], living = case, living + 1
  case.sent, case.pieces = {}, {}
  for piece = 1, case.piece_count do
    if pcall(Spring.UnitScript.CallAsUnit, case.unit, Rotation, piece) then
      case.pieces[piece] = {0, 0, 0, 0, 0, 0}
    end
  end
  local last_id = Spring.GetUnitCOBValue(case.unit, MAX_ID)
  Report("unit", case.number, case.unit, last_id, frame, Spring.GetUnitRadius(case.unit), Spring.GetUnitPosition(case.unit))
end

local function play(case)
  local is_dead = Spring.GetUnitIsDead(case.unit) ~= false
  if not is_dead then
    for _, cue in ipairs(case.cues[tick] or {}) do
      if SWITCHES[cue[1]] then
        Spring.SetUnitCOBValue(case.unit, ACTIVATION, SWITCHES[cue[1]])
      else
        Spring.CallCOBScript(case.unit, cue[1], 0, unpack(cue[2]))
      end
    end
    Spring.UnitScript.CallAsUnit(case.unit, sample, case)
  end
  if is_dead or tick == case.ticks then
    Report("end", case.number, is_dead and tick - 1 or tick)
    Spring.DestroyUnit(case.unit, false, true)
    case.unit, living = nil, living - 1
  end
end

function GameFrame(frame)
  if frame < first_frame then
    return
  elseif not groups[group] then
    return Finish()
  end
  tick = frame - first_frame
  for place, case in ipairs(groups[group]) do
    if tick == 0 then
      create(case, place - 1, frame)
    end
    if case.unit then
      play(case)
    end
  end
  -- A probe that comes before the next GameFrame belongs to the tick that this frame runs.
  tick = tick + 1
  if living == 0 then
    group, first_frame = group + 1, frame + PAUSE
  end
end
Script.UpdateCallIn("GameFrame")
