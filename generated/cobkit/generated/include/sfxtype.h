// Generated from spec/ by codegen/templates/cobkit/generated/include/sfxtype.h.jinja. Do not edit.
// The effects of emit-sfx.

#ifndef __SFXTYPE_H_
#define __SFXTYPE_H_

#define SFXTYPE_VTOL               0                        // The exhaust of a hovering aircraft.
#define SFXTYPE_THRUST             1                        // The exhaust of a flying aircraft.
#define SFXTYPE_WAKE1              2                        // A wake along the first two vertices of the piece.
#define SFXTYPE_WAKE2              3                        // A second kind of wake.
#define SFXTYPE_REVERSEWAKE1       4                        // A wake in the opposite direction.
#define SFXTYPE_REVERSEWAKE2       5                        // The second kind of wake in the opposite direction.
#define SFXTYPE_POINTBASED         256                      // The bit of effects that need no direction.
#define SFXTYPE_WHITESMOKE         (SFXTYPE_POINTBASED | 1) // White smoke.
#define SFXTYPE_BLACKSMOKE         (SFXTYPE_POINTBASED | 2) // Black smoke.
#define SFXTYPE_SUBBUBBLES         (SFXTYPE_POINTBASED | 3) // Bubbles under water.
#define SFXTYPE_SMALLDAMAGEFLAME   (SFXTYPE_POINTBASED | 4) // A small flame.
#define SFXTYPE_MEDIUMDAMAGEFLAME  (SFXTYPE_POINTBASED | 5) // A medium flame.
#define SFXTYPE_LARGEDAMAGEFLAME   (SFXTYPE_POINTBASED | 6) // A large flame.

#endif
