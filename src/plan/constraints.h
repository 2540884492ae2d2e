/* What the kernel's form, the user's request and HEDDLE_DISABLE leave to the search. */
#ifndef HEDDLE_PLAN_CONSTRAINTS_H
#define HEDDLE_PLAN_CONSTRAINTS_H

#include "plan/plan.h"
#include "plan/search.h"

/* Warns of each request that cannot apply, and leaves it out. */
Constraints constraints_of(const PlanInput *input, const Profile *profile);

#endif
