/* The planner's steps: what is settled beforehand, the search for the cheapest shape, and remarks.
 */
#ifndef HEDDLE_SEARCH_H
#define HEDDLE_SEARCH_H

#include "backend/gpu/model/model.h"
#include "backend/gpu/model/plan.h"

/* What is settled before the search. Zeros and LAYOUT_OPEN are left to it. At least one shape must
 * fit all of it. */
typedef struct {
    int block[TILED_AXES], coarsen[TILED_AXES];
    Layout layout;
    int lanes;
    bool whole_block; /* `lanes` must be the block's size */
    int unroll, register_cap;
    int flattened;    /* as in a shape */
    bool may_flatten; /* more axes than that */
} Constraints;

typedef struct {
    Shape shape;
    Price price;
    bool compiled; /* so that its registers are real */
    double score;  /* its time, with the margins by which a bolder shape must win */
} ShapeChoice;
typedef VECTOR(ShapeChoice) Choices;

/* Adds every shape that can be launched to `priced`. */
ShapeChoice search_shapes(Arena *arena, const Model *model, const Constraints *constraints,
                          Choices *priced);

/* The profile of the kernel, its nest permuted as requested or as its strides suggest. Sets
 * `schedule->order` to say so, and leaves in `schedule->flattened` only a request that holds. */
Profile order_and_profile(const PlanInput *input, Schedule *schedule);

/* Sets `schedule->flattened` to the axes that the shape numbers as one. */
void name_flattened(const PlanInput *input, const Profile *profile, const Shape *shape,
                    Schedule *schedule);

/* Warns of each request that cannot apply, and leaves it out. */
Constraints constraints_of(const PlanInput *input, const Profile *profile, int flattened_loops);

/* Tells the user what was chosen, with the predictions behind it. */
void remark_on_choice(const PlanInput *input, const Model *model, const ShapeChoice *choice);

#endif
