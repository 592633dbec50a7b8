-- The world that a game's definitions run in, with no way to files, processes or Python.
-- `host` reaches the game's own files. It is the only foreign object here, and game code never sees it.
local host, engine_api, step_limit = ...

local sethook, real_metatable = debug.sethook, debug.getmetatable
local error, getfenv, loadstring, next, pcall = error, getfenv, loadstring, next, pcall
local rawget, setfenv, setmetatable, tostring, type, xpcall = rawget, setfenv, setmetatable, tostring, type, xpcall
local byte, find, lower, rawset, sub = string.byte, string.find, string.lower, rawset, string.sub
local G = _G

for _, name in ipairs({
  "collectgarbage", "debug", "dofile", "gcinfo", "io", "loadfile", "module", "newproxy", "os", "package", "python",
  "require",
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

function G.pcall(work, ...)
  -- Games find their caller with pcall(getfenv, level), and this function adds a level.
  if work == getfenv and type((...)) == "number" and (...) > 1 then return checked(pcall(getfenv, (...) + 1)) end
  return checked(pcall(work, ...))
end

-- Lua's own xpcall would run the handler with the count switched off.
local function handled(handler, ok, ...)
  if ok then return ok, ... end
  check_steps()
  return false, handler((...))
end
function G.xpcall(work, handler) return handled(handler, pcall(work)) end

-- Each coroutine has its own hook, and `resume` catches errors too.
local create, resume = coroutine.create, coroutine.resume
function coroutine.resume(...) return checked(resume(...)) end

function coroutine.create(work)
  local thread = create(work)
  sethook(thread, count, "", STEP)
  return thread
end

local function raised(ok, ...)
  if ok then return ... end
  error((...), 0)
end

function coroutine.wrap(work)
  local thread = coroutine.create(work)
  return function(...) return raised(checked(resume(thread, ...))) end
end

-- Loading code

local function compile(text, name)
  if type(text) ~= "string" then return nil, "a chunk must be a string" end
  if byte(text) == 27 then return nil, "compiled Lua is not loaded" end
  return loadstring(text, name)
end
G.loadstring = compile

function G.load(reader, name)
  local parts = {}
  for part in reader do
    if part == "" then break end
    parts[#parts + 1] = part
  end
  return compile(table.concat(parts), name)
end

-- The engine cuts the profiler's calls out of the text, so they work in any environment.
local function nothing() end
local profiler = setmetatable({}, { __index = function() return nothing end })
G.tracy = profiler

local function run(name, text, environment)
  local chunk, fault = compile(text, "=" .. name)
  if not chunk then error(fault, 0) end
  if find(text, "tracy.", 1, true) then rawset(environment, "tracy", profiler) end
  return setfenv(chunk, environment)()
end

-- Including files

local options = {}
local engine_files = loadstring(engine_api, "=engine")(ask, options)

local function engine_file(name)
  return engine_files[lower(name):match("^gamedata[/\\]([%w_]+)%.lua$")]
end

function VFS.FileExists(name)
  name = tostring(name)
  return engine_file(name) ~= nil or ask("exists", name)
end

-- A game's own defs.lua runs for what it prepares. The loading that it would go on to start is done here instead.
local LOADERS = {}
for _, name in ipairs({ "unitdefs", "featuredefs", "weapondefs", "armordefs", "movedefs", "defs_post" }) do
  LOADERS["gamedata/" .. name .. ".lua"] = true
end
local is_preparing = false

-- While a game's own loader runs, this notes what each file in the folder of definitions gives.
local folder, watched

local function noted(name, ok, result, ...)
  if not ok then
    watched.failures[name] = type(result) == "string" and result or "it raises an error"
    error(result, 0)
  end
  for key in next, type(result) == "table" and result or {} do watched.origins[key] = name end
  return result, ...
end

local function include(name, environment)
  name = tostring(name)
  if is_preparing and LOADERS[lower(name)] then return {} end
  local text = ask("read", name)
  if not text then return engine_file(name) or error("it includes " .. name .. ", which is missing", 0) end
  if watched and sub(lower(name), 1, #folder) == folder then
    return noted(lower(name), pcall(run, name, text, environment))
  end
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

-- The steps of loading, which the host calls

local system, shared, kind, tables = G, {}, nil, {}
local steps_by_name = {}

local function private(name)
  local environment = { Shared = shared, GetFilename = function() return name end }
  environment._G = environment
  -- Games replace the global setmetatable to slip their base classes into this environment.
  current = G.setmetatable(environment, { __index = system })
  return current
end

local function as_table(result)
  if type(result) ~= "table" then error("it returns no table", 0) end
  return result
end

local function publish(name, definitions)
  if type(G.DEFS) ~= "table" then G.DEFS = {} end
  G.DEFS[lower(sub(name, 1, 1)) .. sub(name, 2)], tables[name] = definitions, definitions
end

G.DEFS = { armorDefs = {}, moveDefs = {} }

function steps_by_name.evaluate(name, text) return as_table(run(name, text, private(name)) or {}) end
function steps_by_name.process(name, text) run(name, text, G) end
function steps_by_name.system(name, text) system = run(name, text, G) or G end
function steps_by_name.armor(name, text) publish("ArmorDefs", run(name, text, G)) end
function steps_by_name.movement(name, text) publish("MoveDefs", run(name, text, G)) end
function steps_by_name.export(name) return tables[name] end

function steps_by_name.describe(name, text)
  local info = lowerkeys(steps_by_name.evaluate(name, text))
  for key, field in next, { Name = "name", ShortName = "shortname", Version = "version", Desc = "description" } do
    Game["game" .. key], Game["mod" .. key] = tostring(info[field] or ""), tostring(info[field] or "")
  end
end

-- A match with no options set has the defaults of modoptions.lua.
function steps_by_name.options(name, text)
  for _, option in next, steps_by_name.evaluate(name, text) do
    if type(option) == "table" and type(option.key) == "string" and option.def ~= nil then
      local value = option.def
      if type(value) == "boolean" then value = value and 1 or 0 end
      options[lower(option.key)] = tostring(value)
    end
  end
end

function steps_by_name.prepare(name, text)
  is_preparing = true
  run(name, text, G)
end

function steps_by_name.begin(name, its_folder)
  shared, kind, folder = {}, name, its_folder .. "/"
  publish(kind, {})
  G[kind], G.Shared = tables[kind], shared
end

function steps_by_name.add(definitions)
  for key, definition in next, definitions do tables[kind][key] = definition end
end

function steps_by_name.define(name, text)
  local added = {}
  for key, definition in next, as_table(run(name, text, private(name))) do
    if type(key) == "string" and type(definition) == "table" then
      tables[kind][key], added[#added + 1] = definition, key
    end
  end
  return added
end

function steps_by_name.load(name, text)
  watched = { origins = {}, failures = {} }
  publish(kind, as_table(run(name, text, G)))
  return watched
end

-- A game's scripts drop a `def` that names no weapon, and the name is wanted for the report.
function steps_by_name.list_weapons()
  local listed = {}
  for name, unit in next, tables[kind] do
    local weapons = type(unit) == "table" and unit.weapons
    for slot, mount in next, type(weapons) == "table" and weapons or {} do
      if type(mount) == "table" and type(mount.def) == "string" then
        listed[name] = listed[name] or {}
        listed[name][slot] = mount.def
      end
    end
  end
  return listed
end

local function finish(ok, result)
  sethook()
  if ok or type(result) == "string" then return ok, result end
  return false, "it raises an error"
end

local function step(name, ...)
  steps, current, is_preparing, watched = 0, G, false, nil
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
