/* Tells the user what was chosen, with the predictions behind it. */
#ifndef HEDDLE_PLAN_REMARKS_H
#define HEDDLE_PLAN_REMARKS_H

#include "plan/plan.h"
#include "plan/search.h"

void remark_on_choice(const PlanInput *input, const Model *model, const Choice *choice);

#endif
