-- Gives a game's synced Lua the two functions that conformance/engine.py listens to.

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

-- Ends the game. The long line pushes all earlier ones out of the engine's buffer.
function Finish()
  Report("finished")
  print(string.rep(" ", 20000))
  Spring.Quit()
end
