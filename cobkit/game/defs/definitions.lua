-- The steps that load a game's definitions. They run in the sandbox, and the host calls them by name.
local box = ...

local ask, run, engine_file, steps_by_name = box.ask, box.run, box.engine_file, box.steps
local error, next, pcall, tostring, type = error, next, pcall, tostring, type
local lower, sub = string.lower, string.sub
local G, options = _G, box.options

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

function box.include(name, environment)
  if is_preparing and LOADERS[lower(name)] then return {} end
  local text = ask("code", name)
  if not text then return engine_file(name) or error("it includes " .. name .. ", which is missing", 0) end
  if watched and sub(lower(name), 1, #folder) == folder then
    return noted(lower(name), pcall(run, name, text, environment))
  end
  return run(name, text, environment)
end

function box.before_step() box.environment, is_preparing, watched = G, false, nil end

-- The steps

local system, shared, kind, tables = G, {}, nil, {}

local function private(name)
  local environment = { Shared = shared, GetFilename = function() return name end }
  environment._G = environment
  -- Games replace the global setmetatable to slip their base classes into this environment.
  box.environment = G.setmetatable(environment, { __index = system })
  return box.environment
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
