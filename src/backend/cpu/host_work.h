/* What a launch on the host wants to know of a kernel before it has planned anything. */
#ifndef HEDDLE_HOST_WORK_H
#define HEDDLE_HOST_WORK_H

#include "prepare/prepare.h"

typedef enum {
    LIKELY_WORK, /* loops of unknown length are long, and branches are taken */
    SURE_WORK,   /* they have one trip, and are not; but scalar code counts for more */
} WorkEstimate;

/* An F64 function of the parameters: roughly how many operations a launch is. */
const IrExpr *host_work(IrScope *scope, const IrKernel *kernel, WorkEstimate estimate);

/* Whether its gangs may be as many and as small as a launch likes. */
bool may_split_finely(const IrKernel *kernel);

/* Whether the region's own code reads memory, or owns some, so that its kernels cannot wait. */
bool depends_on_its_kernels(Arena *arena, const PreparedRegion *region);

/* Whether some iterations may take much longer than others. */
bool is_uneven(const IrKernel *kernel);

/* Whether it reduces reals, so that its results depend on the order of its iterations. */
bool has_ordered_results(const IrKernel *kernel);

/* Equal for kernels that print alike. */
uint64_t kernel_fingerprint(const IrKernel *kernel);

#endif
