-- How long a sleep lasts, and in which order sleepers wake.
local base = piece "base"
local function probe(...) Script.LuaRules.Probe(unitID, unitDefID, 0, ...) end

local function Sleeper(number, milliseconds)
  for round = 1, 3 do
    Sleep(milliseconds)
    probe(number, round)
    Move(base, y_axis, number)
  end
end

function script.Create()
  for number, milliseconds in ipairs({ -50, 0, 32, 33, 65, 66, 98.9, 99, 100, 100, 1000, 133.333 }) do
    StartThread(Sleeper, number, milliseconds)
  end
  probe(0)
end
