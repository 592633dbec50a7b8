-- Runs a unit's code in coroutines, counts its lines, and collects the events that machine.py applies.
-- A position is a file's first position plus a line. `bases` has, by the name of a chunk, what Lua's line lacks to that.
local box = ...

local getinfo, getlocal, sethook = box.debug.getinfo, box.debug.getlocal, box.debug.sethook
local create, resume, running = coroutine.create, coroutine.resume, coroutine.running
local status, yield = coroutine.status, coroutine.yield
local error, next, tonumber, type, unpack = error, next, tonumber, type, unpack
local floor, max, match, remove, sub = math.floor, math.max, string.match, table.remove, string.sub
local ask_host, abort = box.ask, box.abort

local EVENT_SIZE, MOST_WAITING, MOST_LEVELS, LONGEST_TEXT = 6, 3000, 40, 300
local COUNTED_INSTRUCTIONS, LINES_IN_A_COUNT, LINES_AHEAD = 1000, 10, 10000
local FRAME_MILLISECONDS = 33

local unit = { bases = {}, frame = 0, most_lines = 0, OWN_LINES = 1000 }
box.unit = unit
local bases = unit.bases

-- Events

local events, size, lines, work, most_lines = {}, 0, 0, 0, 0
local current, at = { number = 0 }, 0

-- No two files have a line of the same number, so the number alone tells the position. It is false for cobkit's own.
local positions = {}

local function take()
  local count, ran = size, lines
  size, lines = 0, 0
  return ran, unpack(events, 1, count)
end

-- The question goes in front of the events, in their own table.
local function send(question, a, b, c)
  events[-5], events[-4], events[-3], events[-2], events[-1], events[0] = "unit", question, a, b, c, lines
  local count = size
  size, lines = 0, 0
  return ask_host(events, -5, count)
end

local function add(kind, position, a, b, c)
  events[size + 1], events[size + 2], events[size + 3] = kind, current.number, position
  events[size + 4], events[size + 5], events[size + 6], size = a or 0, b or 0, c or 0, size + EVENT_SIZE
  if size >= MOST_WAITING then send("nothing", 0, 0, 0) end
end

-- Notes an event on the line that called the function which calls this. Without a kind, it only goes to that line.
function unit.emit(kind, a, b, c)
  local caller = getinfo(3, "l")
  local position = caller and positions[caller.currentline]
  if caller and position == nil then
    local base = bases[getinfo(3, "S").source]
    position = base and base + caller.currentline
  end
  at = position or at
  if kind then add(kind, at, a, b, c) end
end

-- Notes an event on the present line.
function unit.note(kind, a, b) add(kind, at, a, b) end

-- The answer may depend on all that the script has done, so the events go first.
function unit.ask(question, a, b, c)
  add("at", at)
  return send(question, a or 0, b or 0, c or 0)
end

function unit.position_of(work)
  local info = getinfo(work, "S")
  return bases[info.source] and bases[info.source] + info.linedefined
end

-- Lines

local function first_visit(line)
  local base = bases[getinfo(3, "S").source]
  positions[line] = base and base + line or false
  if base then
    at = base + line
    add("at", at)
  end
  return positions[line]
end

local function observe()
  unit.report_variables()
  for index = 1, MOST_LEVELS do
    local name, value = getlocal(3, index)
    if not name then break end
    local number = unit.plain_number(value)
    if number and sub(name, 1, 1) ~= "(" then add("local", at, name, number) end
  end
  unit.ask("line", unit.position_of(getinfo(3, "f").func) or at)
end

local function on_line(_, line)
  work = work + 1
  local position = positions[line]
  if position == nil then position = first_visit(line) end
  if position then at = position end
  if work > most_lines then unit.ask("freeze") end
  if not position then return end
  if unit.is_observed then observe() end
  -- An observer sees a line before it has cost anything.
  lines = lines + 1
end

local function on_count()
  work, lines = work + LINES_IN_A_COUNT, lines + LINES_IN_A_COUNT
  if work > most_lines then
    local info = getinfo(2, "Sl")
    at = bases[info.source] and bases[info.source] + info.currentline or at
    unit.ask("freeze")
  end
end

-- A script's code runs only in coroutines. If its lines are not followed, their number is estimated.
function box.watch(thread)
  most_lines = unit.most_lines
  if thread and unit.is_traced then
    sethook(thread, on_line, "l")
  elseif thread then
    sethook(thread, on_count, "", COUNTED_INSTRUCTIONS)
  end
end

function box.before_step() work = 0 end

-- Threads

local threads = setmetatable({}, { __mode = "k" })
local paused, parked, count, PAUSE = {}, {}, 0, {}
-- By frame, these threads have gone to sleep until then.
local sleepers = {}
-- The host must see what has happened before another thread may wake: it may end threads or make call-ins.
local needs_host = false

function unit.plain_number(value)
  if type(value) == "boolean" then return value and 1 or 0 end
  return type(value) == "number" and value or nil
end

-- The engine's numbers are 32-bit floats.
function unit.single(value)
  local split = value * (2 ^ 29 + 1)
  return split - split == 0 and split - (split - value) or value
end

function unit.text(value) return sub(value, 1, LONGEST_TEXT) end

local certain_reason

-- Raises an error that nothing unknown can be the cause of.
function unit.fail(reason)
  certain_reason = reason
  error(reason, 0)
end

-- Notes a Lua error with its call stack. Lua puts a place in front of most messages.
function unit.report_error(reason, routine, is_certain)
  reason = type(reason) == "string" and reason or "it raises an error"
  if reason == "not enough memory" then abort(reason) end
  local first
  for level = 0, routine and MOST_LEVELS or -1 do
    local info = getinfo(routine, level, "Sl")
    local base = info and bases[info.source]
    if base then
      first = first or base + info.currentline
      add("frame", at, base + info.linedefined, base + info.currentline)
    end
  end
  local text = unit.text(reason)
  local base, line, message = match(text, "^(%d+):(%d%d?%d?%d?%d?%d?%d?%d?): (.*)")
  base = base and bases["=" .. base]
  if base and tonumber(line) > unit.OWN_LINES then first = base + tonumber(line) end
  message = message or match(text, "^%a+:%d+: (.*)") or text
  local global = match(message, "global '(.-)' %(a nil value%)$")
  is_certain = is_certain or reason == certain_reason or global and not unit.is_assigned(global)
  add("error", first or at, message, is_certain)
  return first or at
end

-- A sleep lasts for the whole frames in its time, and for at least one.
local function add_sleeper(thread, milliseconds)
  thread.wakes_at = unit.frame + max(1, floor(milliseconds / FRAME_MILLISECONDS))
  local due = sleepers[thread.wakes_at] or {}
  sleepers[thread.wakes_at], due[#due + 1] = due, thread
end

local function settle(thread, routine, outer, outer_at, ok, ...)
  local first, kind, value = ...
  if first ~= PAUSE or kind ~= "sleep" then needs_host = true end
  if not ok then
    -- Whoever resumes a coroutine by hand gets the error, and may deal with it.
    if not thread.is_by_hand then at = unit.report_error(first, routine) end
    add("failed", at)
  elseif status(routine) == "dead" then
    add("returned", at, type(first), unit.plain_number(first))
  elseif first == PAUSE then
    paused[thread.number] = routine
    if kind == "sleep" then add_sleeper(thread, value) end
    add(kind, at, value, thread.wakes_at)
  else
    parked[thread.number] = true
    add("park", at)
  end
  thread.at, current, at = at, outer, outer_at
  if first == PAUSE then return ok end
  return ok, ...
end

local function run(routine, is_by_hand, ...)
  local thread, outer, outer_at = threads[routine], current, at
  current, at, thread.is_by_hand, thread.wakes_at = thread, thread.at, is_by_hand, nil
  paused[thread.number], parked[thread.number] = nil, nil
  if is_by_hand then add("unpark", at) end
  return settle(thread, routine, outer, outer_at, resume(routine, ...))
end

local function add_thread(routine, entry, is_thread)
  count = count + 1
  threads[routine] = { number = count, at = entry, is_thread = is_thread }
  add("start", at, count, entry)
end

-- Runs a function at once, until it pauses or ends. Only a thread can pause; most call-ins are no threads.
function unit.start(work, is_thread, ...)
  local routine = create(getinfo(work, "S").what == "C" and function(...) return work(...) end or work)
  add_thread(routine, unit.position_of(work) or at, is_thread)
  run(routine, false, ...)
end

function unit.is_running() return current.number > 0 end
function unit.resume(number) run(paused[number], false) end
function unit.await_host() needs_host = true end

function unit.forget(number) paused[number] = nil end

-- Of the threads that are due together, the last one to pause is the first to go on.
local function next_sleeper(frame)
  local due = sleepers[frame]
  while due and due[1] do
    local thread = remove(due)
    if thread.wakes_at == frame and paused[thread.number] then return thread end
  end
  sleepers[frame] = nil
end

-- Wakes the threads that are due from the present frame to the last, until the host is needed.
function unit.wake(last, begin_run, end_run)
  local frame, spent = unit.frame, 0
  needs_host = false
  while frame <= last and not needs_host and spent < LINES_AHEAD do
    local thread = next_sleeper(frame)
    if thread then
      local ran = lines
      lines, work = 0, 0
      add("wake", at, thread.number, frame, ran)
      begin_run(frame)
      run(paused[thread.number], false)
      end_run()
      spent = spent + work
    else
      frame = frame + 1
    end
  end
end

function unit.require_thread(name)
  if not current.is_thread or threads[running() or current] ~= current then
    unit.fail(name .. " needs a thread, and this code is in none; run it with StartThread")
  end
end

function unit.pause(kind, value) yield(PAUSE, kind, value) end

-- A script may run coroutines by hand. Each counts as a thread too, and is parked while it waits for that hand.

local entries = setmetatable({}, { __mode = "k" })

function coroutine.create(work)
  local routine = create(work)
  entries[routine] = unit.position_of(work) or at
  return routine
end

function coroutine.resume(routine, ...)
  if status(routine) ~= "suspended" or not unit.is_running() then return resume(routine, ...) end
  if entries[routine] then add_thread(routine, entries[routine], false) end
  entries[routine] = nil
  if not threads[routine] then return resume(routine, ...) end
  return run(routine, true, ...)
end

-- The engine's Lua lacks this. With it, a script that has signals of its own can say which thread it has ended.
function coroutine.close(routine)
  local thread = threads[routine]
  if thread and parked[thread.number] then
    threads[routine], parked[thread.number] = nil, nil
    add("close", at, thread.number)
  end
end

-- A parked coroutine that nothing refers to will never go on.
function unit.report_lost()
  if next(parked) == nil then return end
  box.collect()
  local living = {}
  for _, thread in next, threads do living[thread.number] = true end
  for number in next, parked do
    if not living[number] then
      parked[number] = nil
      add("close", at, number)
    end
  end
end

unit.take = take
