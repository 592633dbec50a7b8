return lowerkeys({
	walker = {
		name = "Heron",
		description = "Scout walker",
		objectName = "walker.s3o",
		corpse = "wreck",
		health = 500,
		footprintX = 2,
		footprintZ = 2,
		canMove = true,
		movementClass = "ground",
		speed = 45,
		upright = true,
		weapons = {
			{ name = "twin_laser" },
		},
	},
})
