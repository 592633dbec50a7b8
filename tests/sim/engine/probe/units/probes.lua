-- One unit of each kind. All have the script that reports its call-ins.
local function unit(fields)
	local common = {
		objectName = "tank.s3o", script = "probe.cob", category = "LAND", maxDamage = 1000, sightDistance = 900,
		footprintX = 2, footprintZ = 2, buildCostMetal = 1, buildTime = 200, fireState = 0, levelGround = false,
		explodeAs = "small_blast", selfDestructAs = "small_blast",
	}
	for key, value in pairs(fields) do common[key] = value end
	return common
end

local function mobile(fields)
	fields.canMove, fields.acceleration, fields.brakeRate, fields.turnRate = true, 0.5, 0.5, 2000
	fields.maxVelocity = fields.maxVelocity or 2
	fields.movementClass = not fields.canFly and (fields.movementClass or "ground") or nil
	return unit(fields)
end

local function gun(fields)
	fields.weaponType, fields.turret = fields.weaponType or "LaserCannon", fields.turret ~= false
	fields.range, fields.weaponVelocity, fields.damage = 400, 600, { default = 1 }
	return fields
end

return lowerkeys({
	tank = mobile({ weapons = { { def = "gun" } }, weaponDefs = { gun = gun({ reloadTime = 1.5 }) } }),
	walker = mobile({
		upright = true, weapons = { { def = "gun" }, { def = "other" } },
		weaponDefs = {
			gun = gun({ reloadTime = 2, burst = 3, burstRate = 0.2 }),
			other = gun({ reloadTime = 1, projectiles = 2 }),
		},
	}),
	ship = mobile({ movementClass = "boat", floater = true, weapons = { { def = "gun" } }, weaponDefs = { gun = gun({ reloadTime = 1.5 }) } }),
	plane = mobile({
		canFly = true, maxVelocity = 6, cruiseAlt = 60, weapons = { { def = "gun" } },
		weaponDefs = { gun = gun({ reloadTime = 1, turret = false, tolerance = 16000 }) },
	}),
	gunship = mobile({ canFly = true, hoverAttack = true, maxVelocity = 4, cruiseAlt = 40 }),
	builder = mobile({ builder = true, workerTime = 100, buildDistance = 120, buildOptions = { "mill" } }),
	factory = unit({ builder = true, workerTime = 100, buildOptions = { "cargo" }, canMove = true, footprintX = 4, footprintZ = 4, yardMap = "cccccccccccccccc" }),
	truck = mobile({ transportCapacity = 2, transportSize = 4, transportMass = 9000, loadingRadius = 100 }),
	lifter = mobile({ canFly = true, hoverAttack = true, cruiseAlt = 40, maxVelocity = 4, transportCapacity = 1, transportSize = 4, transportMass = 9000 }),
	mill = unit({ yardMap = "oooo", windGenerator = 30, onOffable = true, activateWhenBuilt = true }),
	mine = unit({ yardMap = "oooo", extractsMetal = 0.001, onOffable = true, activateWhenBuilt = true }),
	dome = unit({ yardMap = "oooo", weapons = { { def = "gun" } }, weaponDefs = { gun = { weaponType = "Shield", shieldRadius = 20, shieldPower = 10 } } }),
	cargo = mobile({}),
})
