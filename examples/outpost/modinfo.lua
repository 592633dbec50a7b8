return {
	name = "Outpost",
	shortname = "outpost",
	description = "Four units that show what cobkit does",
	version = "1",
	modtype = 1,
	depend = { "Spring Cursors" },
}
