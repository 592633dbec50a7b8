-- The rest of the engine, as a unit script sees it. What cobkit does not model is named once, and does nothing.
local box = ...

local unit, UnitScript = box.unit, Spring.UnitScript
local ask, emit, number, whole, piece_of = unit.ask, unit.emit, unit.number, unit.whole, unit.piece_of
local error, ipairs, pairs, select, setmetatable, type = error, ipairs, pairs, select, setmetatable, type
local find, rawset, unpack = string.find, rawset, unpack

-- Unknown things

local noted = {}

-- `may_matter` says that the script may go on with a value which the game would give and cobkit cannot.
function unit.note_unknown(name, may_matter)
  if not noted[name] and unit.is_running() then
    noted[name] = true
    emit("unknown", unit.text(name), may_matter)
  end
end

local ORDERS = { "Set", "Play", "Spawn", "Give", "Add", "Edit", "Insert", "Remove", "Destroy", "Send", "Unit[AD]" }

local function gives_nothing(name)
  for _, verb in ipairs(ORDERS) do
    if find(name, "^Spring[%w.]*%." .. verb .. "%w*$") then return true end
  end
  return name == "SendToUnsynced"
end

local names, Unknown = setmetatable({}, { __mode = "k" }), {}

local function unknown(name)
  local thing = setmetatable({}, Unknown)
  names[thing] = unit.text(name)
  return thing
end

function Unknown.__index(thing, key)
  if type(key) == "number" then unit.note_unknown(names[thing], true) end
  local field = unknown(names[thing] .. (type(key) == "string" and "." .. key or "[]"))
  if key ~= nil then rawset(thing, key, field) end
  unit.note_doubt(names[field])
  return field
end

local LISTS = { "Commands$", "Queue$", "CmdDescs$", "States$", "GetUnitsIn", "GetFeaturesIn", "Get%a+Units$" }

function Unknown.__call(thing)
  local name = names[thing]
  unit.note_unknown(name, not gives_nothing(name))
  for _, pattern in ipairs(LISTS) do
    if find(name, "^Spring%.") and find(name, pattern) then return {} end
  end
end

local function operate(first, second)
  local thing = names[first] and first or second
  unit.note_unknown(names[thing], true)
  return thing
end
for _, operator in ipairs({ "add", "sub", "mul", "div", "mod", "pow", "unm", "concat" }) do
  Unknown["__" .. operator] = operate
end

-- To look a thing up is not yet to use it. It is named only if the script then fails.
local doubted = {}
function unit.note_doubt(name)
  if not doubted[name] and unit.is_running() and not find(name, "^Spring%.") then
    doubted[name] = true
    emit("doubt", unit.text(name))
  end
end

local function open_ended(name, known)
  return setmetatable(known, {
    __index = function(_, key)
      local field = unknown(name .. (type(key) == "string" and "." .. key or "[]"))
      unit.note_doubt(names[field])
      return field
    end,
  })
end

-- Numbers. The engine's constants decide in which tick a turn arrives.

local single = unit.single

math.pi = single(math.pi)
math.tau = 2 * math.pi
local DEGREE = single(math.pi / 180)
function math.rad(degrees) return single(single(number(degrees, "rad", 1)) * DEGREE) end
function math.deg(radians) return single(single(number(radians, "deg", 1)) / DEGREE) end
function math.randomseed() end

for name in ("sin cos tan asin acos atan sqrt exp log"):gmatch("%a+") do
  local exact = math[name]
  math[name] = function(value) return single(exact(single(number(value, name, 1)))) end
end

function math.random(...)
  if select("#", ...) == 0 then return ask("fraction") end
  local low, high = ...
  if select("#", ...) == 1 then low, high = 1, low end
  low, high = whole(low, "random", 1), whole(high, "random", 2)
  if low > high then error("math.random has no number from " .. low .. " to " .. high, 0) end
  return ask("random", low, high)
end

-- Units

local TEAM = 0

local function about_a_unit(name, answer)
  Spring[name] = function(id, ...)
    id = whole(id, name, 1)
    if id == unit.id or ask("exists", id) then return answer(id, ...) end
  end
end

local function about_itself(name, answer)
  about_a_unit(name, function(id, ...)
    if id == unit.id then return answer(...) end
    unit.note_unknown("Spring." .. name .. " for another unit", true)
  end)
end

for name, question in pairs({
  Position = "position", BasePosition = "position", Heading = "heading", Height = "height",
}) do
  about_a_unit("GetUnit" .. name, function(id, ...) return ask(question, id, (...) == true, select(2, ...) == true) end)
end
for name, question in pairs({
  Health = "health", Direction = "direction", Rotation = "rotation", Velocity = "velocity", Experience = "experience",
  IsActive = "is active", IsStunned = "is stunned", IsTransporting = "cargo",
}) do
  about_itself("GetUnit" .. name, function()
    local answer = unit.kept[question] or { ask(question) }
    unit.kept[question] = answer
    if type(answer[1]) == "table" then return { unpack(answer[1]) } end
    return unpack(answer)
  end)
end
about_a_unit("GetUnitTeam", function() return TEAM end)
about_a_unit("GetUnitAllyTeam", function() return TEAM end)
about_a_unit("GetUnitIsDead", function() return false end)
about_itself("GetUnitDefID", function() return unit.definition_id end)
about_itself("GetUnitCOBValue", UnitScript.GetUnitValue)
about_itself("SetUnitCOBValue", UnitScript.SetUnitValue)
about_itself("SetUnitArmored", function(is_on) if is_on ~= nil then UnitScript.SetUnitValue(COB.ARMORED, is_on) end end)
about_itself("GetUnitPiecePosition", function(piece) return ask("origin", piece_of(piece, "GetUnitPiecePosition")) end)
about_itself("GetUnitPiecePosDir", function(piece)
  return ask("emitter", piece_of(piece, "GetUnitPiecePosDir"), true)
end)
about_itself("GetUnitPieceList", function()
  local list = {}
  for piece, name in ipairs(unit.piece_names) do list[piece] = name end
  return list
end)

about_itself("GetUnitPieceMap", function()
  local map = {}
  for piece, name in ipairs(unit.piece_names) do map[name] = piece end
  return unit.has_model and map or setmetatable(map, { __index = function(_, name) return unit.piece(name) end })
end)

about_itself("GetUnitWeaponState", function(slot, key)
  if key == "reloadTime" then return ask("weapon", whole(slot, "GetUnitWeaponState", 2), "reload") end
  unit.note_unknown("Spring.GetUnitWeaponState", true)
end)

local parameters = {}
about_itself("SetUnitRulesParam", function(name, value) parameters[name] = value end)
about_itself("GetUnitRulesParam", function(name)
  if parameters[name] == nil then unit.note_unknown("the rules parameter '" .. tostring(name) .. "'", true) end
  return parameters[name]
end)

function Spring.ValidUnitID(id) return type(id) == "number" and (id == unit.id or ask("exists", id)) end
function Spring.GetGameFrame() return unit.frame, 0 end
function Spring.GetGameSeconds() return unit.frame / Game.gameSpeed end
function Spring.GetGroundHeight() return ask("ground") end
function Spring.PlaySoundFile(name) emit("sound", unit.text(type(name) == "string" and name or "")) end
open_ended("Spring", Spring)

-- A function of a gadget gets the unit, its kind and its team first, as it does from a COB script.
Script.LuaRules = setmetatable({}, {
  __call = function() return true end,
  __index = function(_, name)
    return function(...)
      for place = 4, select("#", ...) do emit("argument", unit.plain_number((select(place, ...)))) end
      emit("gadget", unit.text(tostring(name)))
      unit.note_unknown("Script.LuaRules." .. tostring(name), true)
    end
  end,
})
open_ended("Script", Script)

-- Definitions

local function definition(title, question, slot)
  return setmetatable({}, {
    __index = function(fields, key)
      local value = type(key) == "string" and ask(question, slot, unit.text(key))
      if value == nil then unit.note_unknown(title .. "." .. key, true) end
      if type(key) == "string" then rawset(fields, key, value) end
      return value
    end,
  })
end

function unit.add_definitions(name, weapon_count)
  local own = definition("UnitDef", "definition", 0)
  UnitDefs = open_ended("UnitDefs", { [unit.definition_id] = own })
  UnitDefNames = open_ended("UnitDefNames", { [name] = own })
  WeaponDefs = open_ended("WeaponDefs", {})
  own.weapons = {}
  if name == "" then
    setmetatable(own.weapons, { __index = function() unit.note_unknown("UnitDef.weapons", true) end })
  end
  for slot = 1, weapon_count do
    own.weapons[slot] = definition("UnitDef.weapons[]", "mount", slot)
    WeaponDefs[slot] = definition("WeaponDef", "weapon", slot)
  end
end

for name in ([[CallAsTeam CMD CMDTYPE collectgarbage debug FeatureDefNames FeatureDefs gcinfo GG os Platform
  SendToUnsynced WeaponDefNames]]):gmatch("%S+") do
  _G[name] = open_ended(name, {})
  getmetatable(_G[name]).__call = function() unit.note_unknown(name, not gives_nothing(name)) end
end
COBSCALE = 65536

-- lupa looks this up before each of its calls, which must not count as a doubt of the script's.
function debug.traceback(message) return type(message) == "string" and message or "" end

-- A game's gadgets may add to the standard libraries.
for _, name in ipairs({ "math", "string", "table" }) do
  setmetatable(_G[name], {
    __index = function(_, key) if type(key) == "string" then unit.note_doubt(name .. "." .. key) end end,
  })
end

-- These belong to the loading of definitions.
DontMessWithMyCase, FBIparser, lowerkeys, reftable, SNDparser, TDFparser = nil
