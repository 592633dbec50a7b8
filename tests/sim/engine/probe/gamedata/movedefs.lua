return {
	{ name = "ground", footprintX = 2, footprintZ = 2, maxSlope = 20, maxWaterDepth = 20 },
	{ name = "boat", footprintX = 2, footprintZ = 2, minWaterDepth = 10 },
}
