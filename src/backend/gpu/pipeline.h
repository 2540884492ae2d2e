/* The passes that make one variant of a kernel for a GPU: two tables, with the planner between. */
#ifndef HEDDLE_PIPELINE_H
#define HEDDLE_PIPELINE_H

#include "transform/passes.h"

extern const Pass passes_before_planning[], passes_after_planning[];

/* The rows that lie in this layer. */
void place_array_updates(PassContext *context);
void share_sums(PassContext *context);
void map_to_threads(PassContext *context);
void mark_read_only(PassContext *context);

#endif
