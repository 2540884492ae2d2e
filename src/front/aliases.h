/* What the functions that device code calls may do to a variable at file scope. */
#ifndef HEDDLE_FRONT_ALIASES_H
#define HEDDLE_FRONT_ALIASES_H

#include "front/lower.h"

/* Whether a function that `code` calls, at any depth, may change the variable. */
bool calls_may_change(Front *front, const Stmt *code, const Symbol *symbol);

#endif
