return {
	{ name = "ground", footprintX = 3, footprintZ = 3, maxSlope = 20, maxWaterDepth = 20 },
}
