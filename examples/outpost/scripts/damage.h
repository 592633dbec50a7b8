// How every unit of the game smokes and dies. Define SMOKE_PIECE before including this.
#ifndef DAMAGE_H
#define DAMAGE_H

#include "exptype.h"
#include "sfxtype.h"

// What Killed returns: each level is the next link in the definition's chain of wrecks.
#define LEAVE_WRECK 1
#define LEAVE_HEAP 2
#define LEAVE_NOTHING 3

// Killed's severity is the overkill, in percent of full health.
#define LIGHT_DAMAGE 25
#define HEAVY_DAMAGE 50

#define FLY_OFF (FALL | SMOKE | FIRE | EXPLODE_ON_HIT)

#define SMOKING_HEALTH 60

// The weaker the unit, the denser its smoke.
SmokeWhenHurt()
{
	var health;
	while (get BUILD_PERCENT_LEFT)
	{
		sleep 500;
	}
	while (TRUE)
	{
		health = get HEALTH;
		if (health < SMOKING_HEALTH)
		{
			emit-sfx SFXTYPE_BLACKSMOKE from SMOKE_PIECE;
		}
		sleep 200 + health * 20;
	}
}

#endif
