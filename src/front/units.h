/* Finds the launch units of a file whose regions have been translated. */
#ifndef HEDDLE_FRONT_UNITS_H
#define HEDDLE_FRONT_UNITS_H

#include "front/lower.h"

/* `functions` are those that the file defines, in order. Adds to the module's and the translation's
 * `units`. */
void find_units(Front *front, const Symbols *functions);

#endif
