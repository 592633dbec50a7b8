-- What the engine offers to a game's definitions. It describes a match of two players on an average map, with no
-- options set. The sandbox runs this file once, and gets back the engine's own files that games include.
local ask, options = ...

local function nothing() end
local function constant(value) return function() return value end end

local function copy(t)
  local result = {}
  for key, value in next, t do result[key] = value end
  return result
end

local function numbered(names, first, step)
  local result, number = {}, first
  for name in names:gmatch("%S+") do result[name], number = number, step(number) end
  return result
end

-- Constants

LOG = { DEBUG = 20, INFO = 30, NOTICE = 35, DEPRECATED = 37, WARNING = 40, ERROR = 50, FATAL = 60 }

local colors = { Color = "\255", ColorAndOutline = "\254", Reset = "\8" }

Game = {
  maxTeams = 255, maxPlayers = 251, maxUnits = 32000, gameSpeed = 30, squareSize = 8, metalMapSquareSize = 16,
  buildSquareSize = 16, buildGridResolution = 2, footprintScale = 2, startPosType = 0, ghostedBuildings = true,

  mapName = "", mapHumanName = "", mapDescription = "", mapChecksum = "", mapX = 16, mapY = 16,
  mapSizeX = 8192, mapSizeZ = 8192, mapDamage = true, mapHardness = 100, gravity = 120,
  windMin = 5, windMax = 25, tidal = 20, waterDamage = 0, extractorRadius = 100,

  gameName = "", gameShortName = "", gameVersion = "", gameMutator = "", gameDesc = "",
  modName = "", modShortName = "", modVersion = "", modMutator = "", modDesc = "", modChecksum = "",

  constructionDecay = true, constructionDecayTime = 200, constructionDecaySpeed = 0.03,
  multiReclaim = 0, reclaimMethod = 1, reclaimUnitMethod = 1, reclaimUnitEnergyCostFactor = 0,
  reclaimUnitEfficiency = 1, reclaimFeatureEnergyCostFactor = 0, reclaimUnitDrainHealth = true,
  reclaimAllowEnemies = true, reclaimAllowAllies = true,
  repairEnergyCostFactor = 0, resurrectEnergyCostFactor = 0.5, captureEnergyCostFactor = 0,
  transportAir = 0, transportShip = 0, transportHover = 0, transportGround = 1,
  fireAtKilled = 0, fireAtCrashing = 0, requireSonarUnderWater = 1,
  paralyzeOnMaxHealth = true, paralyzeDeclineRate = 40, allowEnginePlayerlist = true, nativeExcessSharing = true,

  springCategories = {}, armorTypes = { [0] = "default", default = 0 }, textColorCodes = colors,
  speedModClasses = { Tank = 0, KBot = 1, Hover = 2, Boat = 3, Ship = 3 },
  scriptNotifyTypes = { HitNothing = 0, HitGround = 1, HitLimit = 2 },
  collisionFlags = numbered(
    "noEnemies noFriendlies noFeatures noNeutrals noFireBases noNonTargets noGround noCloaked",
    1, function(bit) return bit * 2 end),
  envDamageTypes = numbered(
    [[Debris GroundCollision ObjectCollision Fire Water Killed Crushed AircraftCrashed SetNegativeHealth SelfD
    KilledByCheat Reclaimed OutOfBounds TransportKilled FactoryKilled FactoryCancel UnitScript Kamikaze
    ConstructionDecay TurnedIntoFeature KilledByLua]],
    -1, function(number) return number - 1 end),
}
Game.collisionFlags.noUnits = 11

Engine = {
  version = "2026.06.01", versionFull = "2026.06.01", versionMajor = "2026", versionMinor = "06",
  versionPatchSet = "01", commitsNumber = "0", buildFlags = "", wordSize = 0, isHeadless = false,
  gameSpeed = 30, maxCustomPaletteID = 255, textColorCodes = colors,
  FeatureSupport = {
    NegativeGetUnitCurrentCommand = true, hasExitOnlyYardmaps = true, rmlUiApiVersion = 1, noAutoShowMetal = false,
    maxPiecesPerModel = 65534, transformsInGL4 = true, gunshipCruiseAltitudeMultiplier = 1.5,
    noRefundForConstructionDecay = false, noRefundForFactoryCancel = false, noOffsetForFeatureID = false,
    noHandicapForReclaim = true, groupAddDoesntSelect = true, deadTeamsKeepUnitLimit = false,
  },
}

Script = { IsEngineMinVersion = constant(true) }
print, DontMessWithMyCase = nothing, nothing

-- The match. Teams 0 and 1 belong to the players with those numbers, and each team is an alliance of its own.

local GAIA = 2
local function is_team(id) return id == 0 or id == 1 or id == GAIA end
local function for_team(answer) return function(id, ...) if is_team(id) then return answer(id, ...) end end end

Spring = {
  Echo = nothing, Log = nothing, GetMapOption = nothing, GetTeamLuaAI = constant(nil), GetAIInfo = nothing,
  GetGaiaTeamID = constant(GAIA),
  GetTeamAllyTeamID = for_team(function(id) return id end),
  GetAllyTeamInfo = for_team(function() return {} end),
  GetTeamInfo = for_team(function(id) return id, id == GAIA and -1 or id, false, false, "", id, 1, {} end),
  AreTeamsAllied = for_team(function(first, second) return first == second end),
  ArePlayersAllied = for_team(function(first, second) return first == second end),
}
function Spring.TimeCheck(_, work, ...) return work(...) end
function Spring.GetModOptions() return copy(options) end
function Spring.GetModOption(key) return options[string.lower(key)] end
function Spring.GetMapOptions() return {} end
function Spring.GetAllyTeamList() return { 0, 1, GAIA } end

function Spring.GetTeamList(alliance)
  if not alliance or alliance < 0 then return { 0, 1, GAIA } end
  return is_team(alliance) and { alliance } or nil
end

function Spring.GetPlayerList(team)
  if type(team) ~= "number" or team < 0 then return { 0, 1 } end
  return team < GAIA and { team } or {}
end

function Spring.GetSideData(which)
  local sides = {}
  for index, side in ipairs(VFS.Include("gamedata/sidedata.lua", setmetatable({}, { __index = _G }))) do
    local name, unit = tostring(side.name), string.lower(side.startUnit or side.startunit or "")
    sides[index] = { sideName = name:lower(), caseName = name, startUnit = unit }
    if which == index then return name:lower(), unit, name end
    if type(which) == "string" and which:lower() == name:lower() then return unit, name end
  end
  if which == nil then return sides end
end

-- Files and bytes

local function lister(kind)
  return function(folder, pattern, _, is_deep)
    return ask(kind, tostring(folder), tostring(pattern or "*"), is_deep == true)
  end
end

VFS = {
  RAW = "r", MOD = "M", GAME = "M", MAP = "m", BASE = "b", MENU = "e", ZIP = "Mmeb",
  RAW_FIRST = "rMmeb", ZIP_FIRST = "Mmebr", RAW_ONLY = "r", ZIP_ONLY = "Mmeb",
  DirList = lister("files"), SubDirs = lister("folders"),
}
function VFS.LoadFile(name) return ask("read", tostring(name)) end
function VFS.ZlibCompress(data) return ask("convert", "compress", data) end
function VFS.ZlibDecompress(data) return ask("convert", "decompress", data) end
function VFS.CalculateHash(data, kind) return ask("convert", "hash", data, kind) end

for name, code in pairs({ U8 = "B", U16 = "H", U32 = "I", S8 = "b", S16 = "h", S32 = "i", F32 = "f" }) do
  VFS["Pack" .. name] = function(first, ...)
    return ask("convert", "pack", type(first) == "table" and first or { first, ... }, code)
  end
  VFS["Unpack" .. name] = function(data, position, count)
    local numbers = ask("convert", "unpack", data:sub(position or 1), code)
    if not count then return numbers[1] end
    for index = #numbers, count < 0 and #numbers + 1 or count + 1, -1 do numbers[index] = nil end
    return numbers
  end
end

Encoding = {}
for suffix, alphabet in pairs({ [""] = "+/", Url = "-_" }) do
  Encoding["EncodeBase64" .. suffix] = function(data, strips_padding)
    local text = ask("convert", "encode", data, alphabet)
    return strips_padding == false and text or (text:gsub("=", ""))
  end
  Encoding["DecodeBase64" .. suffix] = function(text) return ask("convert", "decode", text, alphabet) or "" end
  Encoding["IsValidBase64" .. suffix] = function(text) return ask("convert", "decode", text, alphabet) ~= nil end
end

-- Additions to the standard libraries

function table.new() return {} end

math.tau = 2 * math.pi
function math.clamp(x, low, high) return math.min(math.max(x, low), high) end
function math.sgn(x) return x > 0 and 1 or x < 0 and -1 or 0 end
function math.mix(a, b, share) return a + (b - a) * share end
function math.hypot(x, y) return math.sqrt(x * x + y * y) end

function math.round(x, digits)
  local scale = 10 ^ (digits or 0)
  return math.floor(x * scale + 0.5) / scale
end

function math.diag(...)
  local sum = 0
  for _, part in ipairs({ ... }) do sum = sum + part * part end
  return math.sqrt(sum)
end

function math.normalize(...)
  local parts, length = { ... }, math.diag(...)
  for index, part in ipairs(parts) do parts[index] = length > 0 and part / length or 0 end
  return unpack(parts)
end

function math.smoothstep(low, high, x)
  local share = math.clamp((x - low) / (high - low), 0, 1)
  return share * share * (3 - 2 * share)
end

function math.erf(x) return ask("convert", "erf", x) end

-- The engine's numbers hold 24 bits exactly, so its operations on bits keep that many.
local BITS = 24

local function bitwise(is_set)
  return function(...)
    local numbers, result = { ... }, 0
    for place = 0, BITS - 1 do
      local ones = 0
      for _, number in ipairs(numbers) do ones = ones + math.floor(number / 2 ^ place) % 2 end
      if is_set(ones, #numbers) then result = result + 2 ^ place end
    end
    return result
  end
end

math.bit_or = bitwise(function(ones) return ones > 0 end)
math.bit_and = bitwise(function(ones, all) return ones == all end)
math.bit_xor = bitwise(function(ones) return ones % 2 == 1 end)
math.bit_inv = bitwise(function(ones) return ones == 0 end)

function math.bit_bits(...)
  local result = 0
  for _, place in ipairs({ ... }) do result = math.bit_or(result, 2 ^ place) end
  return result
end

-- The engine's own content

function lowerkeys(top)
  local seen = {}
  local function visit(t)
    seen[t] = true
    local renamed = {}
    for key, value in next, t do
      if type(key) == "string" and key:lower() ~= key then renamed[key] = value end
      if type(value) == "table" and not seen[value] then visit(value) end
    end
    for key, value in next, renamed do
      t[key] = nil
      if rawget(t, key:lower()) == nil then t[key:lower()] = value end
    end
  end
  visit(top)
  return top
end

local setmetatable = setmetatable
function reftable(base, t) return setmetatable(t or {}, { __index = base }) end
function RecursiveFileSearch(folder, pattern) return VFS.DirList(folder, pattern, nil, true) end

local function parser(question)
  return function(subject)
    local parsed = ask(question, tostring(subject))
    if parsed then return parsed end
    return nil, "cannot read " .. tostring(subject)
  end
end

TDFparser = {
  Parse = parser("tdf"), ParseFile = parser("tdf"), ParseText = parser("tdf text"),
  AllowDuplicates = nothing, SetKeyFilter = nothing,
}
FBIparser = { Parse = parser("fbi") }
SNDparser = { Parse = parser("tdf") }

return {
  system = _G, parse_tdf = TDFparser, parse_fbi = FBIparser, parse_snd = SNDparser,
  download_builds = { Execute = nothing }, vfsutils = true, scanutils = true,
  -- cobkit does the work of these four itself, on the finished tables.
  unitdefs_post = true, featuredefs_post = true, weapondefs_post = true, defs_post = {},
  sidedata = {}, armordefs = {}, movedefs = {}, modrules = {}, icontypes = {}, explosion_alias = {}, explosions = {},
  resources = {}, resources_map = {}, sounds = {},
}
