-- Passes the engine's errors and warnings on to conformance/engine.py. Only unsynced Lua can read it.

function AddConsoleLine(text)
  if (text:find("Error") or text:find("Warning")) and not text:lower():find("texture") then
    print("cobkit> log " .. text:gsub("\n", " "))
  end
end
Script.UpdateCallIn("AddConsoleLine")
