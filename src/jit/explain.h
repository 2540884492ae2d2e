/* Plans the regions of modules as a launch would, for a GPU that need not be there, or for the
 * host. */
#ifndef HEDDLE_EXPLAIN_H
#define HEDDLE_EXPLAIN_H

#include "backend/gpu/model/plan.h"
#include "base/words.h"
#include "device/device.h"
#include "jit/explain_routines.h"
#include "jit/explain_waiting.h"

typedef struct {
    const char *name;
    int64_t value;
} ExplainSetting;

typedef struct {
    const Target *target;
    VECTOR(ExplainSetting) settings;
    const ScheduleFile *schedule_file; /* or NULL */
    unsigned disabled;                 /* OPTIMIZE_* */
    bool skip_nvrtc;                   /* plan from estimates alone, as -Minfo does */
    PassListing *listing;              /* or NULL */
} ExplainOptions;

typedef struct {
    const IrRegion *region;
    Location at;
    VECTOR(int) lines; /* of the directives that it came from; `region` is the first */
    int gathered;      /* iterations whose condition one thread tests at once; or 0 */
    bool is_part;      /* of a kernel that was cut */
    bool is_apart;     /* it starts a region, which is not fused with the one just before */
    bool fast_math;    /* some of its code was compiled with that */
    Plan plan;
    bool grid_known; /* false where it depends on a value that was not set */
    unsigned grid[3];
    Words unknown; /* the integers that bound or steer it, and were not set */
    KernelResources resources;
    const char *source; /* CUDA, or C for the host */
    int compilations;
    double planning_us; /* measured, NVRTC aside */
    Diagnostics remarks;
    int reason_count; /* the last so many remarks are on its plan, the others on its region */

    /* On the host: */
    const char *generic_reason; /* why it gets no variant, and has no plan; or NULL */
    bool streams_by_size;       /* its `stream(1)` is the model's, which a launch may pass over */
    WaveRole waiting;
} ExplainedKernel;
typedef VECTOR(ExplainedKernel) ExplainedKernels;

/* The kernels that would be launched, in order. Each module may call the others' routines. False
 * after an error, such as a setting that changes nothing. */
bool explain_modules(Arena *arena, const IrModules *modules, const ExplainOptions *options,
                     ExplainedKernels *kernels, Diagnostics *diagnostics);

/* The module's generic versions, as heddlecc makes them; NULL after an error. */
const HostModule *explain_host_module(Arena *arena, const IrModule *module, PassListing *listing);

#endif
