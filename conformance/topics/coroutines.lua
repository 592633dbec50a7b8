-- A script may run coroutines by hand, and may resume a thread that has yielded.
local base = piece "base"
local function probe(...) Script.LuaRules.Probe(unitID, unitDefID, 0, ...) end
local parked

local function Parked()
  SetSignalMask(1)
  parked = coroutine.running()
  probe(coroutine.yield())
  Sleep(100)
  Move(base, x_axis, 2, 1)
end

function script.Create()
  local count = coroutine.wrap(function()
    for step = 1, 5 do
      Turn(base, y_axis, step, 3)
      coroutine.yield(step)
    end
  end)
  StartThread(Parked)
  Signal(1)
  for _ = 1, 5 do
    probe(count())
    WaitForTurn(base, y_axis)
  end
  coroutine.resume(parked, 7)
  probe(coroutine.resume(coroutine.create(function() Sleep(1) end)) and 1 or 0)
end
