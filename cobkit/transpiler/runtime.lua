-- Gives Lua unit scripts the timing and the numbers of COB scripts. Written by cobkit, and free to use and change.
--
-- COB runs its threads after a frame's call-ins, and Lua runs them before. So the threads here run at the start of the
-- next frame, and the animations that call-ins start wait for them. All moves as in COB, exactly one frame later.

local engine, frame = Spring.UnitScript, Spring.GetGameFrame
local floor, abs = math.floor, math.abs
local isRecoil = Engine and Engine.version ~= "" -- Spring hides its version here.

-- The files that are included later get these commands from the engine's header.
local commands = setmetatable({}, {__index = engine})
Spring = setmetatable({UnitScript = commands}, {__index = Spring})

-- Numbers

local STEP = 3.1415927410125732 / 32768 -- This is pi as the engine has it.
local RADIAN, ELMO = 1 / STEP, 65536

function round(x) return abs(x) < 2 ^ 23 and floor(x + 0.5) or x end
function trunc(x) return x < 0 and -floor(-x) or floor(x) end
local round, trunc = round, trunc

function divide(a, b) return b == 0 and $DIVIDED_BY_ZERO or trunc(a / b) end
function remainder(a, b) return b == 0 and 0 or math.fmod(a, b) end
function both(a, b) return a and b end
function either(a, b) return a or b end
function randomBetween(a, b) return math.random(math.min(a, b), math.max(a, b)) end

-- BOS counts $DEGREE steps to a degree, which is a little too few.
function fromDegrees(degrees) return trunc(degrees * $DEGREE) end
function rad(degrees) return trunc(degrees * $DEGREE) * STEP end
function fromRadians(angle) return (round(angle * RADIAN) + 32768) % 65536 - 32768 end
function toRadians(angle) return angle * STEP end
function fromElmos(distance) return trunc(distance * ELMO) end
function toElmos(distance) return distance / ELMO end
function int32(x) return abs(x) < 2 ^ 31 and x or (x + 2 ^ 31) % 2 ^ 32 - 2 ^ 31 end
function wrapElmos(distance) return int32(distance * ELMO) / ELMO end
function packXZ(x, z) return trunc(x) * 65536 + trunc(z) % 65536 end

-- The engine's own functions know only 24 bits, and no sign.
local function bitwise(operator)
	return function(a, b)
		if a >= 0 and b >= 0 and a + b < 2 ^ 24 then return operator(a, b) end
		local high = operator(floor(a / 65536) % 65536, floor(b / 65536) % 65536)
		return ((high + 32768) % 65536 - 32768) * 65536 + operator(a % 65536, b % 65536)
	end
end
bitAnd, bitOr, bitXor = bitwise(math.bit_and), bitwise(math.bit_or), bitwise(math.bit_xor)

SFX = setmetatable({
$FLAGS
}, {__index = SFX})

-- Pieces. Letter case does not count, of two with one name the first is taken, and commands skip a missing one.

local findPiece, inModel, pieces, numbers = piece, {}, {}, {}
local modelNames = Spring.GetUnitPieceList(unitID)
for id = #modelNames, 1, -1 do inModel[modelNames[id]:lower()] = id end

local function modelPiece(name)
	if #modelNames > 0 then return inModel[name:lower()] end
	local exists, id = pcall(findPiece, name)
	return exists and id
end

function piece(...)
	local first = #pieces + 1
	for _, name in ipairs({...}) do
		local id = modelPiece(name) or -#pieces - 1
		numbers[id] = numbers[id] or #pieces
		pieces[#pieces + 1] = id
	end
	return unpack(pieces, first)
end

-- The error stands on the line that gave the command.
local function isInModel(id)
	if type(id) ~= "number" then error("piece expected, got " .. type(id), 3) end
	return id > 0
end

-- BOS numbers the pieces from 0, in the order in which the script names them.
function pieceAt(number) return pieces[number + 1] or 0 end
function pieceNumber(id) return numbers[id] end

-- Threads

local threads, living, newcomers, agenda, planned = {}, {}, {}, {}, {}
local started, delay = 0, 2
local ticking -- While the threads of a frame run, this is their entry of the agenda.

local function add(list, item) list[#list + 1] = item end

local function isOlder(a, b) return a.number < b.number end

-- Only cobkit's simulator has `close`, and learns from it that a signal has ended the thread.
local function drop(routine)
	if coroutine.close and routine then coroutine.close(routine) end
end

local function finish(thread, result)
	if not threads[thread.coroutine] then return end
	threads[thread.coroutine], thread.result = nil, result
	local index = #living
	while living[index] ~= thread do index = index - 1 end
	table.remove(living, index)
	if coroutine.close and coroutine.status(thread.coroutine) == "suspended" then
		drop(thread.coroutine)
		drop(thread.caller)
	elseif thread.caller then
		coroutine.resume(thread.caller)
	end
end

local function resume(thread)
	if not threads[thread.coroutine] then return end
	local isFine, result = coroutine.resume(thread.coroutine, unpack(thread.arguments))
	if not isFine then
		finish(thread)
		engine.StartThread(function() error(tostring(result), 0) end)
	elseif coroutine.status(thread.coroutine) == "dead" then
		finish(thread, result)
	elseif not threads[thread.coroutine] then
		drop(thread.coroutine)
	end
end

local function newThread(routine, ...)
	started = started + 1
	local thread = {coroutine = routine, arguments = {...}, number = started, mask = 0}
	threads[routine] = thread
	add(living, thread)
	add(newcomers, thread)
	return thread
end

-- A thread that a gadget has started joins the others here.
local function current()
	local routine = coroutine.running()
	return routine and (threads[routine] or newThread(routine)) or {mask = 0}
end

-- Signals miss a new thread until the code that started it has paused.
local function admitNewcomers()
	for index = #newcomers, 1, -1 do
		newcomers[index].hears, newcomers[index] = true, nil
	end
end

local function wakesFirst(a, b)
	return a.lateness < b.lateness or (a.lateness == b.lateness and isOlder(a, b))
end

local function tick()
	local now = frame()
	local due = agenda[now]
	if not due then return end
	agenda[now], planned, ticking, delay = nil, {}, due, 1
	for _, command in ipairs(due.commands) do command[1](unpack(command, 2)) end
	for _, thread in ipairs(due.ready) do resume(thread) end
	admitNewcomers()
	delay = 2
	table.sort(due.sleepers, wakesFirst)
	for _, thread in ipairs(due.sleepers) do resume(thread) end
	admitNewcomers()
	ticking = nil
end

local function alarm(frames)
	engine.Sleep(frames * 33)
	tick()
end

local function after(frames)
	local time = frame() + frames
	if not agenda[time] then
		agenda[time] = {commands = {}, ready = {}, sleepers = {}}
		engine.StartThread(alarm, frames)
	end
	return agenda[time]
end

local function inTick(command, ...)
	if ticking then return command(...) end
	add(after(1).commands, {command, ...})
end

-- Threads go on in the order in which they got ready, but neighbours that have a rank go by that.
local function makeReady(thread, rank)
	local ready = after(delay).ready
	local place = #ready + 1
	while rank and place > 1 and (ready[place - 1].rank or 0) > rank do place = place - 1 end
	thread.rank = rank
	table.insert(ready, place, thread)
end

function gameFrame() return frame() - (ticking and 1 or 0) end

function commands.StartThread(body, ...)
	local thread = newThread(coroutine.create(body), ...)
	thread.mask = (threads[coroutine.running() or 0] or thread).mask
	inTick(makeReady, thread)
end

function commands.Sleep(milliseconds)
	local thread = current()
	milliseconds = abs(milliseconds) <= 2 ^ 31 and trunc(milliseconds) or $DIVIDED_BY_ZERO
	local frames = math.max(floor(milliseconds / 33), 0)
	thread.lateness = milliseconds - 33 * frames
	add((milliseconds < 0 and ticking or after(frames + 1)).sleepers, thread)
	coroutine.yield()
end

function commands.SetSignalMask(mask) current().mask = mask end

function commands.Signal(mask)
	local sender, victims = threads[coroutine.running() or 0], {}
	for _, thread in ipairs(living) do
		local isMeant = thread.hears and thread.mask ~= 0 and bitAnd(thread.mask, mask) ~= 0
		if isMeant or coroutine.status(thread.coroutine) == "dead" then add(victims, thread) end
	end
	for _, thread in ipairs(victims) do finish(thread) end
	if sender and not threads[sender.coroutine] then coroutine.yield() end
end

-- Animations. Rounding to COB's steps makes a piece arrive in the same frame. A speed of 0 stands still.

local AT_ONCE, NEVER = 1e12, 1e-20
local waiters, isPutBack = {}, {}

local function channel(kind, id, axis) return kind .. id * 4 + axis end

local function angleSteps(angle) return round(angle * RADIAN) end

local function wakeWaiters(key, rank)
	local list = waiters[key] or {}
	waiters[key] = nil
	table.sort(list, isOlder)
	for _, thread in ipairs(list) do makeReady(thread, rank) end
end

local function animation(kind, toSteps, step, getter)
	local function command(id, axis, ...)
		if kind == "Scale" then return engine.Scale(id, ...) end
		return engine[kind](id, axis, ...)
	end
	local function isBusy(id, axis)
		return not isPutBack[channel(kind, id, axis)] and engine["IsIn" .. kind](id, axis)
	end
	local function start(id, axis, target, speed)
		local key = channel(kind, id, axis)
		if speed > 0 then
			isPutBack[key] = nil
		elseif isPutBack[key] then
			isPutBack[key] = engine["IsIn" .. kind](id, axis)
			if isPutBack[key] then command(id, axis, target, AT_ONCE) end
		end
		command(id, axis, target, speed)
	end
	-- A shot or an effect must find a piece where a call-in has just put it. The piece is back before it is drawn.
	local function placeEarly(id, axis, target)
		local key = channel(kind, id, axis)
		if not getter or isBusy(id, axis) or (kind == "Turn" and engine.IsInSpin(id, axis)) then return end
		if not isPutBack[key] then
			isPutBack[key] = true
			command(id, axis, (select(axis, engine[getter](id))), AT_ONCE)
		end
		command(id, axis, target, 0)
	end
	local function watch(thread, id, axis)
		local key = channel(kind, id, axis)
		if not isBusy(id, axis) then return resume(thread) end
		if waiters[key] then return add(waiters[key], thread) end
		local list = {thread}
		waiters[key] = list
		engine.StartThread(function()
			engine["WaitFor" .. kind](id, axis)
			-- Recoil reports arrivals by the number of the piece, which is another in COB.
			local rank = isRecoil and (numbers[id] or 0) * 8 + (kind == "Turn" and 0 or 3) + (axis > 0 and axis or 4)
			if waiters[key] == list then wakeWaiters(key, rank) end
		end)
	end
	commands["WaitFor" .. kind] = function(id, axis)
		if not isInModel(id) then return end
		axis = axis or 0
		local willBeBusy = planned[channel(kind, id, axis)]
		if willBeBusy or (willBeBusy == nil and isBusy(id, axis)) then
			inTick(watch, current(), id, axis)
			coroutine.yield()
		end
	end
	return function(id, axis, target, speed)
		if not isInModel(id) then return end
		target = toSteps(target) * step
		if not ticking and speed then
			planned[channel(kind, id, axis)] = true
		elseif not ticking then
			placeEarly(id, axis, target)
		end
		local steps = speed and (abs(speed) < 2 ^ 32 and abs(toSteps(speed)) or $DIVIDED_BY_ZERO)
		inTick(start, id, axis, target, steps and math.max(steps * step, NEVER) or 0)
	end
end

commands.Turn = animation("Turn", angleSteps, STEP, "GetPieceRotation")
commands.Move = animation("Move", fromElmos, 1 / ELMO, "GetPieceTranslation")
local scale = animation("Scale", fromElmos, 1 / ELMO)
function commands.Scale(id, target, speed) scale(id, 0, target, speed) end

-- A spin ends a turn.
local function spin(id, axis, ...)
	wakeWaiters(channel("Turn", id, axis))
	engine.Spin(id, axis, ...)
end

function commands.Spin(id, axis, speed, acceleration)
	if not isInModel(id) then return end
	if not ticking then planned[channel("Turn", id, axis)] = false end
	inTick(spin, id, axis, angleSteps(speed) * STEP, angleSteps(acceleration or 0) * STEP)
end

function commands.StopSpin(id, axis, deceleration)
	if isInModel(id) then inTick(engine.StopSpin, id, axis, angleSteps(deceleration or 0) * STEP) end
end

-- A new unit must not show what it is about to hide, and a scenario of cobkit looks right after a call-in.
local born = frame()
for _, name in ipairs({"Show", "Hide"}) do
	commands[name] = function(id)
		if not isInModel(id) then return end
		if not ticking and (frame() == born or coroutine.close and engine.IsInScenario()) then engine[name](id) end
		inTick(engine[name], id)
	end
end

for _, name in ipairs({"ShowFlare", "Explode"}) do
	commands[name] = function(id, ...)
		if isInModel(id) then engine[name](id, ...) end
	end
end

-- The shot of a weapon that the unit lacks would break the game's Lua, where COB goes on. The simulator only notes it.
function commands.EmitSfx(id, kind)
	local isShot = type(kind) == "number" and kind >= SFX.FIRE_WEAPON and kind < 2 * SFX.DETONATE_WEAPON
	local isMissing = isShot and not coroutine.close and not UnitDefs[unitDefID].weapons[kind % SFX.FIRE_WEAPON + 1]
	if isInModel(id) and not isMissing then engine.EmitSfx(id, kind) end
end

function playSound(name, volume)
	Spring.PlaySoundFile(name, volume or 0, Spring.GetUnitPosition(unitID))
end

-- Gadgets. The results are what BOS reads as LUA0 to LUA9.

function gadgetResults()
	local thread = current()
	thread.results = thread.results or {[0] = 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
	return thread.results
end

local function toNumber(value) return value == true and 1 or tonumber(value) or 0 end

function callGadget(name, ...)
	local results = gadgetResults()
	for index, value in ipairs({...}) do results[index - 1] = value end
	results[0] = 0
	if Script.LuaRules(name) then
		results[0] = 1
		local values = {Script.LuaRules[name](unitID, unitDefID, Spring.GetUnitTeam(unitID), ...)}
		for index, value in ipairs(values) do results[index] = trunc(toNumber(value)) end
	end
end

-- Call-ins. Each becomes a thread as it is put into the table `script`.

local CALLINS = {
$CALLINS
}

local function run(body, ...)
	tick()
	local thread = newThread(coroutine.create(body), ...)
	resume(thread)
	admitNewcomers()
	return thread
end

local function resultOf(thread, ifPaused) return threads[thread.coroutine] and ifPaused or thread.result or 0 end

-- Runs a function at once as a thread of its own, and returns its result. As in COB, that is 1 if it has paused.
function RunThread(body, ...) return resultOf(run(body, ...), 1) end

local function threaded(name, body)
	local isAwaited, isTest = name == "Killed" or name == "AimWeapon", name == "AimWeapon" or name == "BlockShot"
	local isQuery = name:find("^Query") or name == "AimFromWeapon"
	return function(a, b, c, d)
		-- This is too little for the engine's floats. With more digits, it keeps a severity of 58 from becoming 57.
		if name == "Killed" then a = toNumber(a) * (1 + 1e-12) end
		local thread = run(body, toNumber(a), toNumber(b), toNumber(c), toNumber(d))
		if isAwaited and threads[thread.coroutine] and coroutine.running() then
			thread.caller = coroutine.running()
			coroutine.yield()
		end
		if isTest then return thread.result == true end
		if isQuery then return resultOf(thread, pieceAt(1)) end
		if name == "TargetWeight" then return resultOf(thread, 1) end
		return thread.result
	end
end

local function withSetup(create)
	return function()
		create()
		if SetMaxReloadTime then
			-- Spring tells COB 30 milliseconds for each frame.
			local share = isRecoil and 1 or 0.9
			run(SetMaxReloadTime, floor(engine.GetLongestReloadTime(unitID) * share + 0.01))
		end
	end
end

local byWeapon, watcher = {}, {}

-- Spring 106 has no rawset.
local function put(key, value)
	setmetatable(script, nil)[key] = value
	setmetatable(script, watcher)
end

-- Joins call-ins such as AimWeapon1 and AimWeapon2. A weapon that has none gets the answer that COB would give.
local function joinWeapons(name)
	if byWeapon[name] then return byWeapon[name] end
	byWeapon[name] = {}
	put(name, script[name] or function(weapon, ...)
		if byWeapon[name][weapon] then return byWeapon[name][weapon](...) end
		if name == "QueryWeapon" or name == "AimFromWeapon" then return pieceAt(1) end
		if name == "BlockShot" then return false end
		if name == "TargetWeight" then return 1 end
	end)
	return byWeapon[name]
end

function watcher.__newindex(_, key, body)
	local name, weapon = tostring(key):match("^(.-)(%d*)$$")
	if not CALLINS[name] or type(body) ~= "function" then return put(key, body) end
	body = threaded(name, body)
	if weapon ~= "" then
		joinWeapons(name)[tonumber(weapon)] = body
	else
		put(name, name == "Create" and withSetup(body) or body)
	end
	if name == "AimWeapon" then
		local aim = script.AimWeapon
		put("AimShield", function(shield) return aim(shield, 0, 0) ~= false end)
		joinWeapons("QueryWeapon")
		joinWeapons("AimFromWeapon")
	end
end
setmetatable(script, watcher)

for name, command in pairs(commands) do _G[name] = command end

return $COMMANDS
