"""This module has the words that modellers use in the names of pieces. Each pattern is searched in lower case."""

from __future__ import annotations

import re

FLASH = re.compile(r"flare|flash|flsh")
"""Such a piece is a picture of a shot, and is hidden until the weapon fires."""
MUZZLE = re.compile(r"flare|flash|flsh|fire(?!wall)|muzz|^[lr]?fp[\W_\d]*$|spawn|shot|shoot")
OUTLET = re.compile(r"emit|launch(?!er)|tube|torp|mis+(ile|point|l|[\W_\d]*$)|rocket|weapon|drop|bomb|anti|nuke|depth")
"""A shot may leave from such a piece, if there is no better one."""
SHOT = re.compile(r"laser|lightning|zap")
NOZZLE = re.compile(r"nano|beam|spray|nozzle|lathe|build.?tip")
BARREL = re.compile(r"barr?el|brl|cannon|gun(?!.?(base|cover|case))|rifle")
SLEEVE = re.compile(r"sleeve|mantlet|pitch|cradle|elevat")
POD = re.compile(r"gun(?!.?(base|cover|case))|cannon|launcher|box|pod|rack|tur")
"""Such a piece lifts, where there is no sleeve."""
TURRET = re.compile(r"turr?et(?!s?.?(side|back|top))|tur[\W_\d]*$|^tur[\W_]?[a-z]$|yaw|swivel|cupola|crane")
TORSO = re.compile(r"torso|chest|upper.?body")
HEAD = re.compile(r"head|mouth|jaw")
STAND = re.compile(r"stand|pillar|spindle|post|head")
"""Such a piece turns, where the turret on it is needed to lift the gun."""
DRUM = re.compile(r"spindle|rotat")
"""Such a piece turns about its own barrels, and so does not lift them."""
HULL = re.compile(r"^(base|body|hull|chassis|gp|scene|root)[\W_\d]*$|ground|pelvis|hip|wing|plate|platform")
LEG = re.compile(r"leg|thigh|foot|feet|shin|knee|toe")
WHEEL = re.compile(r"wheel|whl|tire|tyre|axle")
ROTOR = re.compile(r"rotor|prop|fan|blades|screw|turbine")
DISH = re.compile(r"dish|radar|sonar|scanner|spinner")
PAD = re.compile(r"pad|build(?!.?(tip|base))|slip")
OTHER = re.compile(
    r"wake|thrust|jet|smoke|steam|bubble|exhaust|vent|blood|damage|flag|"
    r"link|door|hatch|ignit|light(?!n)|aim|shield|land(?!.?gun)|track|tread"
)
"""Such a piece is no part of a weapon."""

WEAPON_WORDS = {
    "missilelauncher": re.compile(r"mis+|rocket|launch|box|pod"),
    "starburstlauncher": re.compile(r"launch|anti|silo|nuke|plate|rocket|missile"),
    "torpedolauncher": re.compile(r"torp|tube|chrg|charge|depth|drop|bomb|mis+i?le"),
    "aircraftbomb": re.compile(r"drop|bomb"),
    "beamlaser": re.compile(r"(?<!f)las|beam|nano"),
    "lasercannon": re.compile(r"(?<!f)las|emg"),
    "cannon": re.compile(r"cannon|barr?el|flak|plasma"),
    "lightningcannon": re.compile(r"lightning|zap"),
    "flame": re.compile(r"flame"),
    "dgun": re.compile(r"big|dgun"),
}
"""By the kind of weapon, these words are usual for the pieces that carry it."""

SHARED_WORDS = re.compile(r"flak|emg|(?<!f)las|head|flame|rocket")
"""Such a word, in the names of both a weapon and a piece, ties them together."""

PLACE_WORDS = {
    "top": (0.0, 1.0, 0.0),
    "upper": (0.0, 1.0, 0.0),
    "bottom": (0.0, -1.0, 0.0),
    "lower": (0.0, -1.0, 0.0),
    "front": (0.0, 0.0, 1.0),
    "fore": (0.0, 0.0, 1.0),
    "rear": (0.0, 0.0, -1.0),
    "aft": (0.0, 0.0, -1.0),
    "back": (0.0, 0.0, -1.0),
    "left": (1.0, 0.0, 0.0),
    "right": (-1.0, 0.0, 0.0),
}
"""In the name of a weapon, these words tell where on the unit it is."""
