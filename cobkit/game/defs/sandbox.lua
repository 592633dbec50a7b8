-- The world that a game's definitions run in: Spring's API for them, with no way to files, processes or Python.
-- `host` reaches the game's own files. It is the only foreign object here, and game code never sees it.
local host, step_limit = ...

local sethook, real_metatable = debug.sethook, debug.getmetatable
local error, getfenv, loadstring, next, pcall = error, getfenv, loadstring, next, pcall
local rawget, setfenv, setmetatable, tostring, type, xpcall = rawget, setfenv, setmetatable, tostring, type, xpcall
local byte, lower, sub = string.byte, string.lower, string.sub
local G = _G

for _, name in ipairs({
  "collectgarbage", "coroutine", "debug", "dofile", "gcinfo", "io", "load", "loadfile", "module", "newproxy", "os",
  "package", "python", "require",
}) do
  G[name] = nil
end
string.dump = nil

-- An exception of Python's would be a foreign object too.
local function ask(...)
  local ok, answer = pcall(host, ...)
  if not ok then error("not enough memory", 0) end
  return answer
end

local function nothing() end
local function empty() return {} end

-- Counting instructions

local STEP = 10000
local steps = 0

local function check_steps()
  if steps > step_limit then error("it runs more than the limit of " .. step_limit .. " instructions", 0) end
end

local function count()
  steps = steps + STEP
  check_steps()
end

-- Catching the error must not let a loop go on.
local function checked(...)
  check_steps()
  return ...
end
function G.pcall(...) return checked(pcall(...)) end

-- Lua's own xpcall would run the handler with the count switched off.
local function handled(handler, ok, ...)
  if ok then return ok, ... end
  check_steps()
  return false, handler((...))
end
function G.xpcall(work, handler) return handled(handler, pcall(work)) end

-- Loading code

local function compile(text, name)
  if type(text) ~= "string" then return nil, "a chunk must be a string" end
  if byte(text) == 27 then return nil, "compiled Lua is not loaded" end
  return loadstring(text, name)
end
G.loadstring = compile

local function run(name, text, environment)
  local chunk, fault = compile(text, "=" .. name)
  if not chunk then error(fault, 0) end
  return setfenv(chunk, environment)()
end

-- Spring's API

local function lowerkeys(top)
  local seen = {}
  local function visit(t)
    seen[t] = true
    local renamed = {}
    for key, value in next, t do
      if type(key) == "string" and lower(key) ~= key then renamed[key] = value end
      if type(value) == "table" and not seen[value] then visit(value) end
    end
    for key, value in next, renamed do
      t[key] = nil
      if rawget(t, lower(key)) == nil then t[lower(key)] = value end
    end
  end
  visit(top)
  return top
end

local function lister(kind)
  return function(folder, pattern, _, is_deep)
    return ask(kind, tostring(folder), tostring(pattern or "*"), is_deep == true)
  end
end

local function parse_tdf(name)
  local parsed = ask("tdf", tostring(name))
  if parsed then return parsed end
  return nil, "cannot read " .. tostring(name)
end

G.print = nothing
G.lowerkeys = lowerkeys
function G.reftable(base, t) return setmetatable(t or {}, { __index = base }) end
function G.RecursiveFileSearch(folder, pattern) return lister("files")(folder, pattern, nil, true) end
G.DontMessWithMyCase = nothing
G.DEFS = {}
G.LOG = { DEBUG = 20, INFO = 30, NOTICE = 35, DEPRECATED = 37, WARNING = 40, ERROR = 50, FATAL = 60 }
G.Game = {
  gameSpeed = 30, squareSize = 8, footprintScale = 2, buildSquareSize = 16, metalMapSquareSize = 16, maxUnits = 32000,
  -- A map like any other.
  mapName = "", mapHumanName = "",
  mapX = 16, mapY = 16, mapSizeX = 8192, mapSizeZ = 8192, gravity = 120, mapHardness = 100,
  windMin = 5, windMax = 25, tidal = 20, waterDamage = 0, extractorRadius = 100,
}
G.Engine = { version = "2025.01", versionFull = "2025.01", FeatureSupport = {} }
G.Script = { IsEngineMinVersion = function() return true end }
G.TDFparser = { Parse = parse_tdf, ParseFile = parse_tdf }
G.Spring = {
  Echo = nothing, Log = nothing, GetMapOptions = empty, GetTeamList = empty, GetAllyTeamList = empty,
  GetPlayerList = empty, TimeCheck = function(_, work, ...) return work(...) end,
}
G.VFS = { DirList = lister("files"), SubDirs = lister("folders") }
for _, mode in ipairs({ "RAW", "MOD", "GAME", "MAP", "BASE", "ZIP", "RAW_FIRST", "ZIP_FIRST", "RAW_ONLY", "ZIP_ONLY" }) do
  VFS[mode] = mode
end
function VFS.FileExists(name) return ask("exists", tostring(name)) end
function VFS.LoadFile(name) return ask("read", tostring(name)) end

function math.round(x, digits)
  local scale = 10 ^ (digits or 0)
  return math.floor(x * scale + 0.5) / scale
end
function math.clamp(x, low, high) return math.min(math.max(x, low), high) end
function math.sgn(x) return x > 0 and 1 or x < 0 and -1 or 0 end
function math.mix(a, b, share) return a + (b - a) * share end
math.tau = 2 * math.pi

-- The files that games include from the engine's own content.
local ENGINE_FILES = {
  ["gamedata/system.lua"] = G, ["gamedata/vfsutils.lua"] = true, ["gamedata/parse_tdf.lua"] = TDFparser,
}

-- A game's own defs.lua runs for what it prepares. The loading that it would go on to start is done here instead.
local LOADERS = {}
for _, name in ipairs({ "unitdefs", "featuredefs", "weapondefs", "armordefs", "movedefs", "defs_post" }) do
  LOADERS["gamedata/" .. name .. ".lua"] = true
end
local is_preparing = false

local function include(name, environment)
  name = tostring(name)
  if is_preparing and LOADERS[lower(name)] then return {} end
  local text = ask("read", name)
  if not text then return ENGINE_FILES[lower(name)] or error("it includes " .. name .. ", which is missing", 0) end
  return run(name, text, environment)
end

local current = G
function VFS.Include(name, environment)
  if type(environment) ~= "table" then
    -- A tail call leaves no caller to inherit from.
    local has_caller, inherited = pcall(getfenv, 3)
    environment = has_caller and inherited or current
  end
  local function pass(...) return ... end
  return pass(include(name, environment))
end

-- A match with no options set has the defaults of modoptions.lua.
local options = {}
function Spring.GetModOptions() return options end

local function take_defaults(list)
  for _, option in next, list do
    if type(option) == "table" and type(option.key) == "string" and option.def ~= nil then
      local value = option.def
      if type(value) == "boolean" then value = value and 1 or 0 end
      options[lower(option.key)] = tostring(value)
    end
  end
end

-- The steps of loading, which the host calls

local system, shared, definitions = G, {}, {}
local steps_by_name = {}

local function private(name)
  local environment = { Shared = shared, GetFilename = function() return name end }
  environment._G = environment
  -- Games replace the global setmetatable to slip their base classes into this environment.
  current = G.setmetatable(environment, { __index = system })
  return current
end

function steps_by_name.options(name, text) take_defaults(run(name, text, private(name))) end
function steps_by_name.system(name, text) system = run(name, text, G) or G end

function steps_by_name.prepare(name, text)
  is_preparing = true
  run(name, text, G)
end

function steps_by_name.begin(kind)
  shared, definitions = {}, {}
  if type(G.DEFS) ~= "table" then G.DEFS = {} end
  G.DEFS[lower(sub(kind, 1, 1)) .. sub(kind, 2)] = definitions
  G[kind], G.Shared = definitions, shared
  return definitions
end

function steps_by_name.add(tables)
  for key, definition in next, tables do definitions[key] = definition end
end

function steps_by_name.process(name, text) run(name, text, G) end

function steps_by_name.evaluate(name, text)
  local result = run(name, text, private(name))
  if type(result) ~= "table" then error("it returns no table", 0) end
  return result
end

function steps_by_name.define(name, text)
  local added = {}
  for key, definition in next, steps_by_name.evaluate(name, text) do
    if type(key) == "string" and type(definition) == "table" then
      definitions[key], added[#added + 1] = definition, key
    end
  end
  return added
end

local function finish(ok, result)
  sethook()
  if ok or type(result) == "string" then return ok, result end
  return false, "it raises an error"
end

local function step(name, ...)
  steps, current, is_preparing = 0, G, false
  sethook(count, "", STEP)
  return finish(pcall(steps_by_name[name], ...))
end

-- The table that a table inherits from, found without running game code.
local function base_of(t)
  local meta = real_metatable(t)
  local base = meta and rawget(meta, "__index")
  if type(base) == "table" then return base end
end

return step, base_of
