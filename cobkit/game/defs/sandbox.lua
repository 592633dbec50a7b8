-- The world that a game's Lua runs in, with no way to files, processes or Python.
-- `host` reaches the game's own files. `bytecode_of` compiles a text once for all sandboxes.
-- They are the only foreign objects here, and game code never sees them. `engine_api` and the programs are bytecode.
local host, bytecode_of, engine_api, step_limit = ...

local sethook, real_metatable = debug.sethook, debug.getmetatable
local error, getfenv, loadstring, next, pcall = error, getfenv, loadstring, next, pcall
local rawget, setfenv, setmetatable, tostring, type, xpcall = rawget, setfenv, setmetatable, tostring, type, xpcall
local byte, find, lower, rawset, sub = string.byte, string.find, string.lower, rawset, string.sub
local G = _G

-- The first collection waits until a megabyte or so is in use. A short run then needs none.
collectgarbage("setpause", 4000)
collectgarbage()
collectgarbage("setpause", 200)

-- This is what cobkit's own programs get. Game code never sees it either.
local box = { collect = collectgarbage, debug = debug, dump = string.dump }

for _, name in ipairs({
  "collectgarbage", "debug", "dofile", "gcinfo", "io", "loadfile", "module", "newproxy", "os", "package", "python",
  "require",
}) do
  G[name] = nil
end
string.dump = nil

-- Counting instructions

local STEP = 10000
local steps, abort_reason = 0, nil

local function check_steps()
  if abort_reason then error(abort_reason, 0) end
end

-- Ends the step with an error that game code cannot catch.
local function abort(reason)
  abort_reason = abort_reason or reason
  check_steps()
end

local function count()
  steps = steps + STEP
  if steps > step_limit then abort("it runs more than the limit of " .. step_limit .. " instructions") end
end

-- Has a coroutine counted, or without one the running code.
function box.watch(thread)
  if thread then sethook(thread, count, "", STEP) else sethook(count, "", STEP) end
end

-- An exception of Python's would be a foreign object too.
local function answered(ok, ...)
  if not ok then abort("not enough memory") end
  return ...
end

local function ask(...) return answered(pcall(host, ...)) end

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
  box.watch(thread)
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

-- Does the same for a file that other sandboxes are likely to load too.
function box.compile_shared(text, name)
  local bytecode = byte(text) ~= 27 and answered(pcall(bytecode_of, text, name))
  local chunk = bytecode and loadstring(bytecode)
  if chunk then return chunk end
  return compile(text, name)
end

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

local function run(name, text, environment, is_shared)
  local chunk, fault = (is_shared and box.compile_shared or compile)(text, "=" .. name)
  if not chunk then error(fault, 0) end
  if find(text, "tracy.", 1, true) then rawset(environment, "tracy", profiler) end
  return setfenv(chunk, environment)()
end

-- Including files

local options = {}
local engine_files = loadstring(engine_api)(ask, options)

local function engine_file(name)
  return engine_files[lower(name):match("^gamedata[/\\]([%w_]+)%.lua$")]
end

function VFS.FileExists(name)
  name = tostring(name)
  return engine_file(name) ~= nil or ask("exists", name)
end

function VFS.Include(name, environment)
  if type(environment) ~= "table" then
    -- A tail call leaves no caller to inherit from.
    local has_caller, inherited = pcall(getfenv, 3)
    environment = has_caller and inherited or box.environment
  end
  local function pass(...) return ... end
  return pass(box.include(tostring(name), environment))
end

-- The programs. They fill in `steps`, `include` and `before_step`, and may replace `watch`.

box.ask, box.compile, box.run, box.engine_file, box.options = ask, compile, run, engine_file, options
box.abort, box.environment, box.steps = abort, G, {}
for _, program in ipairs({ select(5, ...) }) do loadstring(program)(box) end

local depth = 0

local function finish(ok, ...)
  depth = depth - 1
  if depth == 0 then sethook() end
  if ok or type((...)) == "string" then return ok, ... end
  return false, "it raises an error"
end

-- The host may run a step while it answers a question of another.
local function step(name, ...)
  if depth == 0 then
    steps, abort_reason = 0, nil
    box.before_step()
    box.watch()
  end
  depth = depth + 1
  return finish(pcall(box.steps[name], ...))
end

-- The table that a table inherits from, found without running game code.
local function base_of(t)
  local meta = real_metatable(t)
  local base = meta and rawget(meta, "__index")
  if type(base) == "table" then return base end
end

return step, base_of
