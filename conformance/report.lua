-- Gives a game's synced Lua the functions that conformance/engine.py listens to.

-- Reports numbers and plain words. Lua's numbers are 32-bit floats here, so integers are exact up to 2^24.
function Report(...)
  local items = {...}
  for index, item in ipairs(items) do
    if type(item) == "string" then
      items[index] = '"' .. item .. '"'
    elseif type(item) == "table" then
      items[index] = "[" .. table.concat(item, ",") .. "]"
    else
      items[index] = string.format("%.6f", item):gsub("%.0+$", "")
    end
  end
  print("cobkit> " .. table.concat(items, ","))
end

-- Pushes the reports so far out of the engine's buffer, so that a crash cannot lose them.
function Flush()
  print(string.rep(" ", 20000))
end

-- Ends the game.
function Finish()
  Report("finished")
  Flush()
  Spring.Quit()
end
