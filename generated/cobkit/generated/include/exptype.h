// Generated from spec/ by codegen/templates/cobkit/generated/include/exptype.h.jinja. Do not edit.
// Explosion flags and the ports that old compilers name. cobkit knows the other ports without a header.

#ifndef EXPTYPE_H
#define EXPTYPE_H

#define SHATTER                    1      // The piece breaks into polygons.
#define EXPLODE_ON_HIT             2      // The debris explodes where it lands.
#define FALL                       4      // Gravity pulls the debris. Spring ignores the bit.
#define SMOKE                      8      // The debris trails smoke.
#define FIRE                       16     // The debris trails fire.
#define BITMAPONLY                 32     // No debris flies off.
#define BITMAP1                    256    // Explosion picture 1. Spring ignores the pictures.
#define BITMAP2                    512    // Explosion picture 2.
#define BITMAP3                    1024   // Explosion picture 3.
#define BITMAP4                    2048   // Explosion picture 4.
#define BITMAP5                    4096   // Explosion picture 5.
#define BITMAPNUKE                 8192   // The nuclear explosion picture.
#define BITMAPMASK                 16128  // All the picture bits.
#define EXPTYPE_SMALLEXPLOSION     256    // A small explosion.
#define EXPTYPE_MEDIUMEXPLOSION    512    // A medium explosion.
#define EXPTYPE_LARGEEXPLOSION     1024   // A large explosion.
#define EXPTYPE_XLARGEEXPLOSION    2048   // The largest explosion.
#define EXPTYPE_BLOODEXPLOSION     4096   // A burst of blood.
#define EXPTYPE_SMALLSMOKE         8192   // A small puff of smoke.
#define EXPTYPE_MEDIUMSMOKE        16384  // A medium puff of smoke.
#define EXPTYPE_XLARGESMOKE        65536  // The largest puff of smoke.
#define DT_FIRE                    2      // The damage type of fire.
#define DT_EXPLOSION               3      // The damage type of an explosion.
#define DT_PARALYZER               4      // The damage type of a paralyser.
#define PLAYSOUND_PRIORITY_BATTLE  4      // The priority of battle sounds.
#define SFXOCCUPY_AIR              5      // What setSFXoccupy receives in flight.

#define ACTIVATION                 1      // Whether the unit is switched on; a change runs Activate or Deactivate.
#define STANDINGMOVEORDERS         2      // The movement stance, 0 to 2.
#define STANDINGFIREORDERS         3      // The firing stance, 0 to 2.
#define HEALTH                     4      // Health in percent.
#define INBUILDSTANCE              5      // Whether the builder is ready to work.
#define BUSY                       6      // Whether a transport is loading or unloading.
#define PIECE_XZ                   7      // The world x and z of a piece, packed into one value.
#define PIECE_Y                    8      // The world height of a piece.
#define UNIT_XZ                    9      // The world x and z of a unit, packed into one value.
#define UNIT_Y                     10     // The world height of a unit.
#define UNIT_HEIGHT                11     // The height of a unit's model.
#define XZ_ATAN                    12     // The direction of a packed x and z, relative to this unit's heading.
#define XZ_HYPOT                   13     // The length of a packed x and z.
#define ATAN                       14     // The angle whose tangent is a over b.
#define HYPOT                      15     // The length of the vector (a, b).
#define GROUND_HEIGHT              16     // The height of the ground at a packed x and z.
#define BUILD_PERCENT_LEFT         17     // How much of this unit is still to be built, in percent.
#define YARD_OPEN                  18     // Whether the yard is open. A write fails while a unit is in the way.
#define BUGGER_OFF                 19     // Asks other units to leave the yard.
#define ARMORED                    20     // Whether the unit takes reduced damage.
#define WEAPON_AIM_ABORTED         21     // Gives up aiming the weapon slot written.
#define WEAPON_READY               22     // Reports that the weapon slot written has aimed.
#define WEAPON_LAUNCH_NOW          23     // Releases the shot of the weapon slot written.
#define FINISHED_DYING             26     // Removes the unit on the next update.
#define ORIENTATION                27     // The unit's heading; not confirmed.
#define IN_WATER                   28     // Not 0 while the unit is in water.
#define CURRENT_SPEED              29     // How fast the unit moves.
#define MAGIC_DEATH                31     // Stops the scripts and removes the unit about 35 ticks later.
#define VETERAN_LEVEL              32     // The unit's experience.
#define ON_ROAD                    34     // Not 0 while the unit is on a road.

#endif
