-- Gives real orders to one unit of each kind. Prints "record UNIT FRAME CALLIN ARGUMENTS…", and "> WORDS" for an order.
local NAMES = VFS.Include("LuaRules/names.lua")
local ids, names, creating = {}, {}, nil
local START, DEATH = 10, 900
local UnitDefNames = {}
for _, definition in pairs(UnitDefs) do UnitDefNames[definition.name] = definition end

local function note(name, ...)
	print("record " .. table.concat({ name, Spring.GetGameFrame() - START, ... }, " "))
end

function Report(id, _, _, number, ...)
	local name = names[id] or creating
	if name then note(name, NAMES[number + 1], ...) end
end

local function order(name, command, parameters, ...)
	note(name, ">", ...)
	Spring.GiveOrderToUnit(ids[name], command, parameters, {})
end

local function near(name, left, ahead)
	local x, _, z = Spring.GetUnitPosition(ids[name])
	return { x + left, Spring.GetGroundHeight(x + left, z + ahead), z + ahead }
end

local function place(kind, at, team)
	return Spring.CreateUnit(kind, at[1], at[2], at[3], 0, team)
end

local function move(name) order(name, CMD.MOVE, near(name, 0, 200), "move") end
local function stop(name) order(name, CMD.STOP, {}, "stop") end
local function off(name) order(name, CMD.ONOFF, { 0 }, "off") end
local function on(name) order(name, CMD.ONOFF, { 1 }, "on") end

-- The target is up in the air, so that the pitch is not 0. The order names it from the piece that the weapon aims from.
local function attack(left, up, ahead)
	return function(name)
		local x, y, z = Spring.GetUnitPiecePosDir(ids[name], Spring.GetUnitPieceMap(ids[name]).flare)
		local target = place("cargo", near(name, left, ahead), 1)
		Spring.MoveCtrl.Enable(target)
		Spring.SetUnitMidAndAimPos(target, 0, 0, 0, 0, 0, 0, true)
		Spring.MoveCtrl.SetPosition(target, x + left, y + up, z + ahead)
		Spring.SetUnitLosState(target, 0, 15)
		note(name, ">", "attack", left, up, ahead)
		Spring.SetUnitTarget(ids[name], target, false, true)
	end
end

local function cease(name)
	note(name, ">", "cease")
	Spring.SetUnitTarget(ids[name], nil)
	for slot = 1, #UnitDefNames[name].weapons do Spring.UnitWeaponHoldFire(ids[name], slot) end
end

local function hit(name)
	note(name, ">", "hit")
	Spring.AddUnitDamage(ids[name], 300, 0, -1, 0, 0.006, 0, 0.008)
end

local function build(name)
	local at = near(name, 80, 48)
	order(name, -UnitDefNames.mill.id, { at[1], at[2], at[3], 0 }, "build")
end

local function produce(name) order(name, -UnitDefNames.cargo.id, {}, "build") end
local function load(name) order(name, CMD.LOAD_UNITS, { place("cargo", near(name, 40, 60), 0) }, "load") end
local function unload(name) order(name, CMD.UNLOAD_UNIT, near(name, -50, 40), "unload") end
local function strafe(name) order(name, CMD.ATTACK, { place("cargo", near(name, 0, 500), 1) }, "strafe") end

local FIGHT = {
	[30] = move, [240] = attack(150, 100, 100), [360] = attack(-100, 20, 200), [480] = cease, [540] = hit,
}
local ORDERS = {
	tank = FIGHT, walker = FIGHT, ship = FIGHT,
	plane = { [30] = strafe, [300] = stop },
	gunship = { [30] = move },
	builder = { [30] = build },
	factory = { [30] = produce },
	truck = { [30] = load, [240] = unload },
	lifter = { [30] = load, [420] = unload },
	mill = { [60] = off, [120] = on },
	mine = { [60] = off, [120] = on },
	dome = {},
}
local KINDS = { "ship", "tank", "walker", "plane", "gunship", "builder", "factory", "truck", "lifter", "mill", "mine", "dome" }

function GameFrame(frame)
	if frame == 1 then
		Spring.LevelHeightMap(0, 0, 500, 640, -60)
		Spring.SetTeamResource(0, "ms", 9000)
		Spring.SetTeamResource(0, "m", 9000)
	end
	for number, name in ipairs(KINDS) do
		if frame == START then
			local x, z = 256 + (number - 1) % 4 * 512, 200 + math.floor((number - 1) / 4) * 600
			creating = name
			ids[name] = place(name, { x, Spring.GetGroundHeight(x, z), z }, 0)
			names[ids[name]], creating = name, nil
			if UnitDefNames[name].canFly then Spring.GiveOrderToUnit(ids[name], CMD.IDLEMODE, { 1 }, {}) end
		elseif frame == START + DEATH then
			note(name, ">", "kill")
			Spring.AddUnitDamage(ids[name], 1400)
		elseif ORDERS[name][frame - START] then
			ORDERS[name][frame - START](name)
		end
	end
	if frame == START + DEATH + 10 then
		print(string.rep(" ", 9000))
		Spring.Quit()
	end
end
