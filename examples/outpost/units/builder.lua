return lowerkeys({
	builder = {
		name = "Beaver",
		description = "Construction truck",
		objectName = "builder.s3o",
		corpse = "wreck",
		health = 700,
		footprintX = 3,
		footprintZ = 3,
		canMove = true,
		movementClass = "ground",
		speed = 50,
		builder = true,
		workerTime = 90,
		buildDistance = 120,
		buildOptions = { "radar" },
	},
})
