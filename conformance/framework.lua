
-- This follows poses.lua in a game of Lua unit scripts. It runs the engine's framework for them, or the game's copy.

gadget, GG, ghInfo = {}, {}, {name = "framework", basename = ""}
gadgetHandler = {IsSyncedCode = function() return true end}
-- Spring 106 lacks this, so its framework fails while it logs an error, and takes other units' threads with it.
debug = debug or {traceback = function() return "" end}
VFS.Include("LuaGadgets/setupdefs.lua")
local OWN_COPY = "LuaRules/Gadgets/unit_script.lua"
VFS.Include(VFS.FileExists(OWN_COPY) and OWN_COPY or "LuaGadgets/Gadgets/unit_script.lua")
gadget:Initialize()

local function logged(ok, reason)
  if not ok then Spring.Log("probe", LOG.ERROR, tostring(reason)) end
end

function UnitCreated(...) logged(pcall(gadget.UnitCreated, gadget, ...)) end
Script.UpdateCallIn("UnitCreated")

-- A cue goes to the functions that the framework has given to the engine.
function Spring.CallCOBScript(unit, name, _, ...)
  local environment = Spring.UnitScript.GetScriptEnv(unit)
  if environment then logged(pcall(Spring.UnitScript.CallAsUnit, unit, environment.script[name], ...)) end
end

local play_frame = GameFrame
function GameFrame(frame)
  gadget:GameFrame(frame)
  play_frame(frame)
end
Script.UpdateCallIn("GameFrame")
