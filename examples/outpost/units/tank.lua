return lowerkeys({
	tank = {
		name = "Badger",
		description = "Battle tank",
		objectName = "tank.s3o",
		script = "tank.cob",
		corpse = "wreck",
		health = 1200,
		footprintX = 3,
		footprintZ = 3,
		canMove = true,
		movementClass = "ground",
		speed = 60,
		weapons = {
			{ def = "cannon" },
		},
		weaponDefs = {
			cannon = {
				weaponType = "Cannon",
				turret = true,
				range = 400,
				reloadTime = 1.5,
				weaponVelocity = 300,
				damage = { default = 120 },
			},
		},
	},
})
