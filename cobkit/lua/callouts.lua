-- Spring.UnitScript: the functions with which a script moves its pieces and runs its threads.
local box = ...

local unit = box.unit
local ask, emit, pause, require_thread = unit.ask, unit.emit, unit.pause, unit.require_thread
local error, next, select, tonumber, type, unpack = error, next, select, tonumber, type, unpack
local abs, ceil, floor = math.abs, math.ceil, math.floor

local MOVE, TURN, SCALE, CHANNELS = 0, 3, 6, 8
local POSE_CHANNELS, AT_REST = 16 * CHANNELS, { 0, 0, 0, 0, 0, 0, 1 }
local MASK_BITS, LONGEST_SLEEP = 2 ^ 24, 2 ^ 30

local UnitScript = {}
Spring.UnitScript = UnitScript

-- Arguments

local function refuse(value, name, place, wanted)
  error("bad argument #" .. place .. " to '" .. name .. "' (" .. wanted .. " expected, got " .. type(value) .. ")", 0)
end

local function number(value, name, place, default)
  return tonumber(value == nil and default or value or false) or refuse(value, name, place, "number")
end

local function whole(value, name, place, default)
  value = number(value, name, place, default)
  return value < 0 and ceil(value) or floor(value)
end
unit.number, unit.whole = number, whole

-- Returns the piece counted from 0.
local function piece_of(value, name)
  local piece = type(value) == "number" and floor(value) == value and value or whole(value, name, 1)
  if piece >= 1 and piece <= unit.piece_count then return piece - 1 end
  error(name .. ": the model has no piece number " .. piece, 0)
end
unit.piece_of = piece_of

local function channel_of(first, piece, axis, name)
  if first == SCALE then return piece_of(piece, name) * CHANNELS + SCALE end
  if type(axis) ~= "number" or not (axis >= 1 and axis < 4) then
    error(name .. ": the axis must be x_axis, y_axis or z_axis", 0)
  end
  return piece_of(piece, name) * CHANNELS + first + floor(axis) - 1
end

-- Animations

-- These channels were given a target in this step, so nobody need be asked whether they are busy.
local travelling = {}
-- By the first channel of each piece that has not moved since, this is the block of poses that was asked for.
local poses = {}

local function forget_motion()
  if next(travelling) then travelling = {} end
  if next(poses) then poses = {} end
end
unit.forget_motion = forget_motion

-- Returns the values of a piece's channels, from one part to another.
local function pose_of(piece, name, part, last_part)
  local first = piece_of(piece, name) * CHANNELS
  local offset = first % POSE_CHANNELS
  if not poses[first] then
    -- Whoever asks about one piece mostly goes on to its neighbours.
    local start = first - offset
    local values = { ask("pose", start, start + POSE_CHANNELS) }
    for at = start, start + #values - 1, CHANNELS do poses[at] = values end
    if not poses[first] then return unpack(AT_REST, part + 1, last_part + 1) end
  end
  return unpack(poses[first], offset + part + 1, offset + last_part + 1)
end

local function animation(name, first)
  return function(piece, axis, target, speed)
    local channel = channel_of(first, piece, axis, name)
    if type(speed) ~= "number" then speed = number(speed, name, 4, 0) end
    if type(target) ~= "number" then target = number(target, name, 3) end
    if speed ~= 0 then travelling[channel] = not unit.is_loading end
    poses[channel - channel % CHANNELS] = nil
    emit(name, channel, target, speed)
  end
end

local function waiter(name, first)
  return function(piece, axis)
    local channel = channel_of(first, piece, axis, name)
    emit("wait for", channel)
    if travelling[channel] or ask("is busy", channel) then
      require_thread(name)
      pause("wait", channel)
    end
  end
end

local function tester(name, first, question)
  return function(piece, axis) return ask(question, channel_of(first, piece, axis, name)) end
end

UnitScript.Move, UnitScript.Turn = animation("Move", MOVE), animation("Turn", TURN)
UnitScript.WaitForMove, UnitScript.WaitForTurn = waiter("WaitForMove", MOVE), waiter("WaitForTurn", TURN)
UnitScript.IsInMove, UnitScript.IsInTurn = tester("IsInMove", MOVE, "is busy"), tester("IsInTurn", TURN, "is busy")
UnitScript.IsInSpin = tester("IsInSpin", TURN, "is spinning")

function UnitScript.Spin(piece, axis, speed, acceleration)
  local channel = channel_of(TURN, piece, axis, "Spin")
  travelling[channel], poses[channel - channel % CHANNELS] = nil, nil
  emit("Spin", channel, number(speed, "Spin", 3), number(acceleration, "Spin", 4, 0))
end

function UnitScript.StopSpin(piece, axis, deceleration)
  emit("StopSpin", channel_of(TURN, piece, axis, "StopSpin"), number(deceleration, "StopSpin", 3, 0))
end

function UnitScript.Hide(piece) emit("Hide", piece_of(piece, "Hide")) end
function UnitScript.Show(piece) emit("Show", piece_of(piece, "Show")) end

function UnitScript.SetPieceVisibility(piece, is_shown)
  emit(is_shown and "Show" or "Hide", piece_of(piece, "SetPieceVisibility"))
end

function UnitScript.GetPieceTranslation(piece) return pose_of(piece, "GetPieceTranslation", MOVE, MOVE + 2) end
function UnitScript.GetPieceRotation(piece) return pose_of(piece, "GetPieceRotation", TURN, TURN + 2) end
function UnitScript.GetPiecePosDir(piece) return ask("emitter", piece_of(piece, "GetPiecePosDir")) end

-- Most threads ask the same again and again, which takes long. These answers hold until the unit changes.
-- The ports that something has written hold until they are written again.
local written = {}
unit.kept = {}
function unit.forget_answers(ports) unit.kept, written = {}, ports or written end

-- Effects

function UnitScript.ShowFlare(piece) emit("ShowFlare", piece_of(piece, "ShowFlare")) end
function UnitScript.Explode(piece, flags) emit("Explode", piece_of(piece, "Explode"), whole(flags, "Explode", 2)) end

function UnitScript.DropUnit(passenger)
  unit.forget_answers()
  emit("DropUnit", whole(passenger, "DropUnit", 1))
end

function UnitScript.AttachUnit(piece, passenger)
  unit.forget_answers()
  emit("AttachUnit", whole(passenger, "AttachUnit", 2), whole(piece, "AttachUnit", 1) - 1)
end

function UnitScript.EmitSfx(piece, kind)
  local name = type(kind) == "string" and not tonumber(kind) and unit.text(kind)
  kind = name and unit.named_effect or whole(kind, "EmitSfx", 2, unit.named_effect)
  emit("EmitSfx", piece_of(piece, "EmitSfx"), kind, name or "")
end

function unit.add_effect(name, opcode, has_piece, count)
  UnitScript[name] = function(...)
    local piece, first = has_piece and piece_of((...), name) or -1, has_piece and 2 or 1
    for place = first, first + count - 1 do emit("argument", whole((select(place, ...)), name, place, 0)) end
    emit("effect", opcode, piece)
  end
end

-- Ports

local function packed(x, z, name) return whole(x, name, 2) * 65536 + whole(z, name, 3) % 65536 end

local function port_argument(value, place)
  if type(value) == "table" then return packed(value[1], value[2], "GetUnitValue") end
  return whole(value, "GetUnitValue", place, 0)
end

function UnitScript.GetUnitValue(...)
  local splits = type((...)) == "boolean" and (...)
  local port, a, b = select(type((...)) == "boolean" and 2 or 1, ...)
  port, a, b = whole(port, "GetUnitValue", 1), port_argument(a, 2), port_argument(b, 3)
  local value, may_keep = written[port] or unit.kept[port], false
  if not value then value, may_keep = ask("get", port, a, b) end
  if may_keep then unit.kept[port] = value end
  if splits then return floor(value / 65536), (value + 32768) % 65536 - 32768 end
  return value
end

function UnitScript.SetUnitValue(port, ...)
  local value, z = ...
  value = select("#", ...) > 1 and packed(value, z, "SetUnitValue") or unit.plain_number(value) or value
  port, value = whole(port, "SetUnitValue", 1), whole(value, "SetUnitValue", 2)
  unit.forget_answers()
  if unit.plain_ports[port] then
    written[port] = nil
    unit.note("set", port, value)
  else
    unit.forget_answers({})
    ask("set", port, value)
    forget_motion()
  end
end

-- Threads

-- Numbers are compared bit by bit. Any other mask matches only itself, and stands for a negative number.
local masks, mask_count = setmetatable({}, { __mode = "k" }), 0

local function mask_of(value)
  if type(value) == "number" then return floor(value) % MASK_BITS end
  if value == nil then value = masks end
  if not masks[value] then mask_count, masks[value] = mask_count + 1, -1 - mask_count end
  return masks[value]
end

function UnitScript.Signal(mask)
  emit("Signal", mask_of(mask))
  unit.await_host()
end

function UnitScript.SetSignalMask(mask)
  emit("SetSignalMask", mask_of(mask))
  require_thread("SetSignalMask")
end

function UnitScript.Sleep(milliseconds)
  if type(milliseconds) ~= "number" then milliseconds = number(milliseconds, "Sleep", 1) end
  emit()
  require_thread("Sleep")
  if not (abs(milliseconds) < LONGEST_SLEEP) then milliseconds = milliseconds > 0 and LONGEST_SLEEP or 0 end
  milliseconds = unit.single(milliseconds)
  pause("sleep", milliseconds < 0 and ceil(milliseconds) or floor(milliseconds))
end

function UnitScript.StartThread(work, ...)
  emit("at")
  if unit.is_loading then unit.fail("StartThread cannot be used while the file is loaded; call it in script.Create") end
  if type(work) ~= "function" then refuse(work, "StartThread", 1, "function") end
  unit.start(work, true, ...)
end

-- The engine lacks this. It tells the include of converted scripts that call-ins come after a frame's animations.
function UnitScript.IsInScenario() return ask("is called late") end

function UnitScript.SetDeathScriptFinished() end
function UnitScript.GetActiveUnitID() return unit.id end
function UnitScript.GetScriptEnv(id) return id == unit.id and box.environment or nil end
function UnitScript.GetLongestReloadTime() return ask("longest reload") end

function UnitScript.CallAsUnit(id, work, ...)
  if id == unit.id then return work(...) end
  unit.note_unknown("Spring.UnitScript.CallAsUnit for another unit", true)
end

-- What came with the scaling of pieces

function unit.add_scaling()
  local scale = animation("Scale", SCALE)
  function UnitScript.Scale(piece, target, speed) return scale(piece, nil, target, speed) end
  function UnitScript.GetPieceScale(piece) return pose_of(piece, "GetPieceScale", SCALE, SCALE) end
  UnitScript.WaitForScale, UnitScript.IsInScale = waiter("WaitForScale", SCALE), tester("IsInScale", SCALE, "is busy")

  local sizes = { SetPieceVisibility = 2, Spin = 4, StopSpin = 3, Turn = 4, Explode = 2, Move = 4, Scale = 3 }
  for name, size in pairs(sizes) do
    local single = UnitScript[name]
    UnitScript["Multi" .. name] = function(...)
      local values, count = { ... }, select("#", ...)
      if count % size ~= 0 then error("Multi" .. name .. " needs a multiple of " .. size .. " arguments", 0) end
      for last = count, size, -size do single(unpack(values, last - size + 1, last)) end
    end
  end
end
