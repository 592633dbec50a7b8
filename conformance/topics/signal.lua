-- Which threads a signal ends.
local base = piece "base"
local function probe(...) Script.LuaRules.Probe(unitID, unitDefID, 0, ...) end
local TOKEN = {}

local function Ticker(number, mask)
  if mask then SetSignalMask(mask) end
  for round = 1, 6 do
    Sleep(330)
    probe(number, round)
  end
end

local function Signaller(mask)
  Signal(mask)
  probe(10)
end

function script.Create()
  for number, mask in ipairs({ 1, 2, 6, TOKEN, "name", {} }) do StartThread(Ticker, number, mask) end
  SetSignalMask(8)
  StartThread(Ticker, 7)
  Sleep(400)
  Signal(2)
  Sleep(330)
  -- Neither the running thread nor the one that started it is ended.
  Signal(8)
  StartThread(Signaller, 8)
  Sleep(330)
  Signal(TOKEN)
  Signal("name")
  Signal(0)
  Turn(base, x_axis, 1)
  probe(11)
end
