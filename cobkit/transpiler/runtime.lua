-- Gives Lua unit scripts the timing and the numbers of COB scripts. Written by cobkit, and free to use and change.
--
-- COB runs its threads after a frame's call-ins, and Lua runs them before. So the threads here run at the start of the
-- next frame, and the animations that call-ins start wait for them. All moves as in COB, exactly one frame later.

cob = {threads = {}}

local engine, frame = Spring.UnitScript, Spring.GetGameFrame
local floor, abs = math.floor, math.abs

-- Numbers

local STEP = 3.1415927410125732 / 32768 -- This is pi as the engine has it.
local RADIAN, ELMO = 1 / STEP, 65536

local function round(x) return abs(x) < 2 ^ 23 and floor(x + 0.5) or x end
local function whole(x) return x < 0 and -floor(-x) or floor(x) end

cob.round = round
function cob.div(a, b) return b == 0 and $DIVIDED_BY_ZERO or whole(a / b) end
function cob.mod(a, b) return b == 0 and 0 or a - b * whole(a / b) end
function cob.both(a, b) return a and b end
function cob.either(a, b) return a or b end
function cob.random(a, b) return math.random(math.min(a, b), math.max(a, b)) end

-- BOS counts $DEGREE steps to a degree, which is a little too few.
function cob.fromDegrees(degrees) return whole(degrees * $DEGREE) end
function rad(degrees) return whole(degrees * $DEGREE) * STEP end
function cob.fromRadians(angle) return (round(angle * RADIAN) + 32768) % 65536 - 32768 end
function cob.toRadians(angle) return angle * STEP end
function cob.fromElmos(distance) return whole(distance * ELMO) end
function cob.toElmos(distance) return distance / ELMO end
function cob.pack(x, z) return whole(x) * 65536 + whole(z) % 65536 end

-- The engine's own functions know only 24 bits, and no sign.
local function bitwise(operator)
	return function(a, b)
		local high = operator(floor(a / 65536) % 65536, floor(b / 65536) % 65536)
		return ((high + 32768) % 65536 - 32768) * 65536 + operator(a % 65536, b % 65536)
	end
end
cob.bitAnd, cob.bitOr, cob.bitXor = bitwise(math.bit_and), bitwise(math.bit_or), bitwise(math.bit_xor)

SFX = setmetatable({
$FLAGS
}, {__index = SFX})

-- Pieces. Letter case does not count, and commands skip a piece that the model lacks.

local findPiece, pieces, numbers = piece, {}, {}

local function modelPiece(name)
	for other, id in pairs(Spring.GetUnitPieceMap(unitID) or {}) do
		if other:lower() == name:lower() then return id end
	end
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

-- BOS numbers the pieces from 0, in the order in which the script names them.
function cob.pieceAt(number) return pieces[number + 1] or 0 end
function cob.numberOf(id) return numbers[id] end

-- Threads

local threads, agenda, newcomers, planned, placed = cob.threads, {}, {}, {}, {}
local started, isTicking, delay = 0, false, 2

local function add(list, item) list[#list + 1] = item end

local function finish(thread, result)
	if threads[thread.coroutine] then
		threads[thread.coroutine], thread.result = nil, result
		-- Only cobkit's simulator has `close`, and learns from it that a signal has ended the thread.
		if coroutine.close and coroutine.status(thread.coroutine) == "suspended" then
			coroutine.close(thread.coroutine)
			if thread.caller then coroutine.close(thread.caller) end
		elseif thread.caller then
			coroutine.resume(thread.caller)
		end
	end
end

local function resume(thread)
	if not threads[thread.coroutine] then return end
	local isFine, result = coroutine.resume(thread.coroutine, unpack(thread.arguments))
	if not isFine then
		finish(thread)
		engine.StartThread(function() error(tostring(result), 0) end)
	elseif coroutine.status(thread.coroutine) == "dead" then
		finish(thread, result == nil and 0 or result)
	end
end

local function newThread(routine, body, ...)
	started = started + 1
	threads[routine] = {coroutine = routine, body = body, arguments = {...}, number = started, mask = 0}
	add(newcomers, threads[routine])
	return threads[routine]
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
	return a.lateness < b.lateness or (a.lateness == b.lateness and a.number < b.number)
end

local function tick()
	local due = agenda[frame()]
	if not due then return end
	agenda[frame()], planned, placed, isTicking, delay = nil, {}, {}, true, 1
	for _, command in ipairs(due.commands) do command[1](unpack(command, 2)) end
	for _, thread in ipairs(due.ready) do resume(thread) end
	admitNewcomers()
	delay = 2
	table.sort(due.sleepers, wakesFirst)
	for _, thread in ipairs(due.sleepers) do resume(thread) end
	admitNewcomers()
	isTicking = false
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
	if isTicking then return command(...) end
	add(after(1).commands, {command, ...})
end

local function makeReady(thread) add(after(delay).ready, thread) end

function cob.StartThread(body, ...)
	local thread = newThread(coroutine.create(body), body, ...)
	thread.mask = (threads[coroutine.running() or 0] or thread).mask
	inTick(makeReady, thread)
end

function cob.Sleep(milliseconds)
	local thread = current()
	milliseconds = math.max(milliseconds, 0)
	thread.lateness = milliseconds % 33
	add(after(floor(milliseconds / 33) + 1).sleepers, thread)
	coroutine.yield()
end

function cob.SetSignalMask(mask) current().mask = mask end

function cob.Signal(mask)
	local sender, victims = threads[coroutine.running() or 0], {}
	for routine, thread in pairs(threads) do
		if coroutine.status(routine) == "dead" or (thread.hears and cob.bitAnd(thread.mask, mask) ~= 0) then
			add(victims, thread)
		end
	end
	table.sort(victims, function(a, b) return a.number < b.number end)
	for _, thread in ipairs(victims) do finish(thread) end
	if sender and not threads[sender.coroutine] then coroutine.yield() end
end

-- Animations. Rounding to COB's steps makes a piece arrive in the same frame. A speed of 0 stands still.

local function channel(kind, id, axis) return kind .. id .. " " .. (axis or 0) end

local function angleSteps(angle) return round(angle * RADIAN) end

local function animation(kind, toSteps, step)
	local isBusy, wait = "IsIn" .. kind, "WaitFor" .. kind
	local function start(id, axis, ...)
		if kind == "Scale" then return engine.Scale(id, ...) end
		return engine[kind](id, axis, ...)
	end
	local function watch(thread, id, axis)
		if not engine[isBusy](id, axis) then return resume(thread) end
		engine.StartThread(function()
			engine[wait](id, axis)
			makeReady(thread)
		end)
	end
	cob[wait] = function(id, axis)
		local willBeBusy = planned[channel(kind, id, axis)]
		if willBeBusy or (willBeBusy == nil and id > 0 and engine[isBusy](id, axis)) then
			inTick(watch, current(), id, axis or 0)
			coroutine.yield()
		end
	end
	return function(id, axis, target, speed)
		if id <= 0 then return end
		target = toSteps(target) * step
		speed = speed and math.max(abs(toSteps(speed)) * step, 1e-20)
		if not isTicking then
			-- A shot or an effect of this frame must find a piece where it was put, so that is done now and again later.
			local key = channel(kind, id, axis)
			placed[key] = placed[key] or not (speed or engine[isBusy](id, axis))
			if placed[key] then start(id, axis, target, speed or 0) end
			if speed then planned[key] = true end
		end
		inTick(start, id, axis, target, speed or 0)
	end
end

cob.Turn, cob.Move = animation("Turn", angleSteps, STEP), animation("Move", cob.fromElmos, 1 / ELMO)
local scale = animation("Scale", cob.fromElmos, 1 / ELMO)
function cob.Scale(id, target, speed) scale(id, 0, target, speed) end

function cob.Spin(id, axis, speed, acceleration)
	if id <= 0 then return end
	if not isTicking then planned[channel("Turn", id, axis)] = false end
	inTick(engine.Spin, id, axis, angleSteps(speed) * STEP, angleSteps(acceleration or 0) * STEP)
end

function cob.StopSpin(id, axis, deceleration)
	if id > 0 then inTick(engine.StopSpin, id, axis, angleSteps(deceleration or 0) * STEP) end
end

for _, name in ipairs({"Show", "Hide", "ShowFlare", "Explode"}) do
	cob[name] = function(id, ...)
		if id > 0 then engine[name](id, ...) end
	end
end

-- The shot of a weapon that the unit lacks would break the game's Lua, where COB goes on. The simulator only notes it.
function cob.EmitSfx(id, kind)
	local isShot = type(kind) == "number" and kind >= SFX.FIRE_WEAPON and kind < 2 * SFX.DETONATE_WEAPON
	local isMissing = isShot and not coroutine.close and not UnitDefs[unitDefID].weapons[kind % SFX.FIRE_WEAPON + 1]
	if id > 0 and not isMissing then engine.EmitSfx(id, kind) end
end

function cob.playSound(name, volume)
	Spring.PlaySoundFile(name, volume or 0, Spring.GetUnitPosition(unitID))
end

-- Gadgets. `results` are what BOS reads as LUA0 to LUA9.

function cob.results()
	local thread = current()
	thread.results = thread.results or {[0] = 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
	return thread.results
end

local function toNumber(value) return value == true and 1 or tonumber(value) or 0 end

function cob.callGadget(name, ...)
	local results = cob.results()
	for index, value in ipairs({...}) do results[index - 1] = value end
	results[0] = 0
	if Script.LuaRules(name) then
		results[0] = 1
		local values = {Script.LuaRules[name](unitID, unitDefID, Spring.GetUnitTeam(unitID), ...)}
		for index, value in ipairs(values) do results[index] = whole(toNumber(value)) end
	end
end

-- Call-ins

local function run(body, ...)
	tick()
	local thread = newThread(coroutine.create(body), body, ...)
	resume(thread)
	admitNewcomers()
	return thread
end

local function runNamed(name, ...)
	if type(_G[name]) == "function" then return run(_G[name], ...).result end
end

local function threaded(name, body)
	local isAwaited = name == "Killed" or name:find("^AimWeapon")
	local isTest = name:find("^AimWeapon") or name:find("^BlockShot")
	local hasResult = name == "Killed" or name:find("^TargetWeight")
	local ifPaused = (name:find("^Query") or name:find("^AimFrom")) and cob.pieceAt(1)
	return function(a, b, c, d)
		local thread = run(body, toNumber(a), toNumber(b), toNumber(c), toNumber(d))
		if isAwaited and threads[thread.coroutine] and coroutine.running() then
			thread.caller = coroutine.running()
			coroutine.yield()
		end
		if isTest then return thread.result == true end
		if hasResult or ifPaused then return thread.result or ifPaused end
	end
end

-- Joins call-ins such as AimWeapon1 and AimWeapon2. For a weapon that has none, COB gives the answer `missing`.
local function joinWeapons(name, missing)
	local byWeapon = {}
	for weapon = 1, 32 do
		byWeapon[weapon], script[name .. weapon] = script[name .. weapon], nil
	end
	if next(byWeapon) or (missing and script.AimWeapon) then
		script[name] = function(weapon, ...)
			if byWeapon[weapon] then return byWeapon[weapon](...) end
			return missing
		end
	end
end

-- Makes each call-in a thread, and adds those that COB has under other names. It must come last in a script.
function cob.start()
	for name, body in pairs(script) do script[name] = threaded(name, body) end

	joinWeapons("TargetWeight", 1)
	joinWeapons("BlockShot", false)
	for _, name in ipairs({"AimWeapon", "FireWeapon", "Shot", "EndBurst"}) do joinWeapons(name) end
	for _, name in ipairs({"QueryWeapon", "AimFromWeapon"}) do joinWeapons(name, cob.pieceAt(1)) end
	local aim = script.AimWeapon
	script.AimShield = aim and function(weapon) return aim(weapon, 0, 0) ~= false end

	local create = script.Create
	function script.Create()
		if create then create() end
		if SetMaxReloadTime then
			-- Spring 106 and older tell COB 30 milliseconds for each frame.
			local release = Engine and tonumber(tostring(Engine.version):match("^%d+"))
			local share = (release == 106 or (release or 105) < 105) and 0.9 or 1
			runNamed("SetMaxReloadTime", floor(engine.GetLongestReloadTime(unitID) * share + 0.01))
		end
	end
	if SetSpeed or SetDirection or Go then
		function script.WindChanged(heading, strength)
			runNamed("SetSpeed", whole(strength * 3000))
			runNamed("SetDirection", cob.fromRadians(heading))
		end
		function script.ExtractionRateChanged(rate)
			runNamed("SetSpeed", whole(rate * 500))
			if engine.GetUnitValue(COB.ACTIVATION) ~= 0 then runNamed("Go") end
		end
	end
	if MoveRate0 or MoveRate1 or MoveRate2 or MoveRate3 then
		function script.MoveRate(rate) runNamed("MoveRate" .. rate) end
	end
	if HitByWeaponId then
		function script.HitByWeapon(x, z, weaponDefID, damage)
			local percent = runNamed("HitByWeaponId", round(z * 500), round(x * 500), weaponDefID, whole(damage * 100))
			return damage * (percent or 1) / 100
		end
	end
end
