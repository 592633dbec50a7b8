-- Loads a unit's script as the engine's framework does, and has the steps that machine.py calls.
local box = ...

local unit, steps, G = box.unit, box.steps, _G
local ask, emit, take, plain_number = unit.ask, unit.emit, unit.take, unit.plain_number
local getupvalue = box.debug.getupvalue
local error, ipairs, next, pcall, rawget, rawset = error, ipairs, next, pcall, rawget, rawset
local setfenv, setmetatable, tostring, type, unpack = setfenv, setmetatable, tostring, type, unpack
local find, gsub, lower, rep, max, select = string.find, string.gsub, string.lower, string.rep, math.max, select

local MOST_VARIABLES, COLLECTION_FRAMES = 200, 60

-- The engine puts these locals in front of a script's first line, unless the game has a header of its own.
local header = "local unitID, unitDefID, UnitDef = unitID, unitDefID, UnitDefs[unitDefID] "
  .. "local UnitScript, x_axis, y_axis, z_axis = Spring.UnitScript, 1, 2, 3 "
local HEADER_FUNCTIONS = [[EmitSfx Explode GetUnitValue SetUnitValue Hide Show Move Turn Spin StopSpin Scale StartThread
  Signal SetSignalMask Sleep WaitForMove WaitForTurn MultiSetPieceVisibility MultiMove MultiTurn MultiSpin MultiStopSpin
  MultiExplode]]
local FRAMEWORK_NAMES = { unitID = true, unitDefID = true, x_axis = true, y_axis = true, z_axis = true }

local function prepare_header()
  local own = VFS.LoadFile("gamedata/unit_script_header.lua")
  if own then
    header = gsub(gsub(own, "%-%-[^\r\n]*", ""), "[\r\n]", " ") .. " "
    return
  end
  for name in HEADER_FUNCTIONS:gmatch("%a+") do
    if Spring.UnitScript[name] then header = header .. "local " .. name .. " = UnitScript." .. name .. " " end
  end
end

-- The engine takes these from a game's synced Lua.
G.rawequal, G.rawget, G.rawset = nil

-- Files

local lines_taken = unit.OWN_LINES

-- Returns a file of the game as a function, or nothing and the reason. Blank lines give it line numbers of its own.
local function load_file(name, prefix)
  local first, text, line_count = ask("file", unit.text(name))
  if not first then return nil, "there is no file " .. name end
  local chunk_name = "=" .. first
  if not unit.bases[chunk_name] then
    unit.bases[chunk_name] = first - lines_taken
    lines_taken = lines_taken + line_count
  end
  local skipped = first - unit.bases[chunk_name]
  local chunk, reason = box.compile_shared(rep("\n", skipped) .. prefix .. text, chunk_name)
  return chunk, reason and (gsub(reason, "at line (%d+)", function(line) return "at line " .. line - skipped end))
end

function box.include(name, environment)
  local chunk, reason = load_file(name, "")
  if not chunk then return box.engine_file(name) or error(reason, 0) end
  return setfenv(chunk, environment)()
end

-- The script's own globals

local assigned, pieces, in_model = {}, {}, {}
function unit.is_assigned(name) return assigned[name] end

function unit.piece(name)
  pieces[name] = pieces[name] or in_model[name] or ask("missing piece", unit.text(tostring(name)))
  if not pieces[name] then error("piece not found: " .. tostring(name), 0) end
  unit.piece_count = max(unit.piece_count, pieces[name])
  return pieces[name]
end

local variables, variable_names, functions = {}, {}, {}

local function add_variable(name, read)
  local is_new = type(name) == "string" and not variable_names[name] and not FRAMEWORK_NAMES[name]
  if is_new and #variables < MOST_VARIABLES then
    variables[#variables + 1], variable_names[name] = { name = unit.text(name), read = read }, true
  end
end

local function new_environment()
  local environment = { unitID = unit.id, unitDefID = unit.definition_id, script = {} }
  environment._G = environment

  function environment.piece(...)
    local numbers = {}
    for place, name in ipairs({ ... }) do numbers[place] = unit.piece(name) end
    return unpack(numbers)
  end

  -- The engine logs a file that it cannot include, and goes on.
  function environment.include(name)
    local chunk, reason = load_file("scripts/" .. name, header)
    if chunk then return setfenv(chunk, environment)() end
    emit("at")
    unit.report_error(reason, nil, true)
  end

  return setmetatable(environment, {
    __index = G,
    __newindex = function(_, name, value)
      rawset(environment, name, value)
      assigned[name] = true
      add_variable(name, function() return rawget(environment, name) end)
    end,
  })
end

-- Finds the named functions, and the locals of the file that they share.
local visited = {}

local function visit(name, work, is_callin)
  local position = type(name) == "string" and type(work) == "function" and unit.position_of(work)
  if is_callin and type(name) == "string" and type(work) == "function" or position and not functions[name] then
    functions[name] = work
    emit("function", unit.text(name), position or 0, is_callin)
  end
  if not position or visited[work] then return end
  visited[work] = true
  for index = 1, MOST_VARIABLES do
    local inner, value = getupvalue(work, index)
    if not inner then break end
    if type(value) == "function" then
      visit(inner, value)
    elseif type(value) ~= "table" and not (value and pieces[inner] == value) then
      add_variable(inner, function() return (select(2, getupvalue(work, index))) end)
    end
  end
end

function unit.report_variables()
  for _, variable in ipairs(variables) do
    local value = variable.read()
    value = value == nil and 0 or plain_number(value)
    if value and value ~= variable.value and pieces[variable.name] ~= value then
      variable.value = value
      emit("variable", variable.name, value)
    end
  end
end

-- A game's own copy of the framework often shares more with its scripts, through GG. It runs for that alone.

local gadget = {}

local function load_gadget(name)
  local shared, real = {}, Spring.UnitScript
  local environment = setmetatable({
    gadget = gadget, GG = shared, System = {}, ghInfo = { name = "", basename = "" }, UnitDefs = {},
    gadgetHandler = { IsSyncedCode = function() return true end },
    VFS = setmetatable({ LoadFile = function(file) return VFS.LoadFile(file) or "" end }, { __index = VFS }),
  }, { __index = G })
  local include, text = box.include, VFS.LoadFile(name)
  -- A plain search is far quicker than one for a pattern.
  local first_use = text and find(text, "GG.", 1, true)
  if not first_use or not find(text, "GG%.[%w_]+%s*=", first_use) then return end
  Spring.UnitScript = setmetatable({}, { __index = real, __newindex = function() end })
  function box.include(file, ...) return not find(lower(file), "^luagadgets/") and include(file, ...) end
  if pcall(box.run, "cobkit", text, environment, true) then pcall(gadget.Initialize, gadget) end
  Spring.UnitScript, box.include = real, include
  for key, value in next, shared do GG[key] = value end
  setmetatable(shared, { __index = GG })
  gadget.shared = shared
end

local function update_gadget()
  if gadget.shared and gadget.GameFrame then
    pcall(gadget.GameFrame, gadget, unit.frame)
    for key, value in next, gadget.shared do GG[key] = value end
  end
end

-- The steps

local keeps_variables, next_collection = false, 0

local function begin_run(frame)
  if frame ~= unit.frame then
    unit.frame = frame
    update_gadget()
  end
  unit.forget_motion()
end

local function end_run()
  if unit.frame >= next_collection and unit.is_traced then
    next_collection = unit.frame + COLLECTION_FRAMES
    unit.report_lost()
  end
  if keeps_variables then unit.report_variables() end
end

local function unit_step(work)
  return function(frame, is_observed, ports, ended, ...)
    begin_run(frame)
    unit.is_observed = is_observed
    if ports then unit.forget_answers(ports) end
    for index = 1, ended and #ended or 0 do unit.forget(ended[index]) end
    work(...)
    end_run()
    return take()
  end
end

steps.load = unit_step(function(facts)
  unit.id, unit.definition_id, unit.most_lines = facts.id, facts.definition_id, facts.most_lines
  -- Of two pieces with one name, Lua gets the last.
  for number, name in ipairs(facts.pieces) do in_model[name] = number end
  unit.piece_names = facts.pieces
  unit.piece_count, unit.has_model, unit.is_traced = #facts.pieces, facts.has_model, facts.is_traced
  keeps_variables = facts.keeps_variables and facts.is_traced
  COB, SFX, unit.plain_ports = box.compile_shared(facts.constants, "=cobkit")()
  unit.named_effect = SFX.GLOBAL
  if facts.hides_version then Engine.version = "" end
  if facts.has_scaling then unit.add_scaling() end
  for _, effect in ipairs(facts.effects) do unit.add_effect(unpack(effect)) end
  unit.add_definitions(facts.name, facts.weapon_count)
  prepare_header()
  if facts.gadget then load_gadget(facts.gadget) end

  local environment = new_environment()
  local chunk, reason = load_file("*", header)
  box.environment, unit.is_loading, unit.is_traced = environment, true, facts.is_traced and not facts.has_twin
  unit.start(chunk and setfenv(chunk, environment) or function() unit.fail(reason) end, false)
  unit.is_loading, unit.is_traced = false, facts.is_traced
  local callins = rawget(environment, "script")
  for key, work in next, type(callins) == "table" and callins or {} do visit(key, work, true) end
  for key, work in next, environment do visit(key, work) end
end)

steps.call = unit_step(function(name, is_thread, ...) unit.start(functions[name], is_thread, ...) end)
steps.resume = unit_step(unit.resume)
steps.wake = unit_step(function(last) unit.wake(last, begin_run, end_run) end)

-- Returns the bytecode of a text, or raises the reason why it is no Lua.
function steps.compile(text)
  local chunk, reason = box.compile(text, "=0")
  return box.dump(chunk or error(reason, 0))
end
