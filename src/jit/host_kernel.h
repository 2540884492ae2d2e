/* Planning at launch, for the host device.
 *
 * The object's generic version runs until a kernel has done enough work to repay a variant. That is
 * judged by predicted time, never by the clock, so a rerun does the same. */
#ifndef HEDDLE_HOST_KERNEL_H
#define HEDDLE_HOST_KERNEL_H

#include "analysis/dependence/sweep.h"
#include "heddle_abi.h"
#include "jit/host_earning.h"
#include "jit/variant.h"

typedef struct HostKernel HostKernel;

typedef struct {
    HeddleHostKernel *embedded;
    HeddleValue *values;     /* its members are filled in */
    int64_t work, sure_work; /* as heddle_host_run takes them */
    int threads;
    bool wants_sweep;
    IrMemory memory;     /* the host's */
    HostKernel *steered; /* for a tool: in place of the kernel's own; or NULL */

    /* From host_choose: */
    HeddleHostGang *gang;
    Sweep *sweep;               /* measured if it was wanted, and the kernel has been prepared */
    const Schedule *request;    /* NULL until then */
    const Variant *variant;     /* of `gang`; NULL for the generic version */
    const Diagnostics *remarks; /* on that variant */
} HostLaunch;

/* Work is a whole number, so that this raises no exception that the program could see. */
static inline int64_t whole_work(double work) {
    return work < 0x1p52 ? (int64_t)work : INT64_C(1) << 52;
}

/* Why what the user asked for keeps a kernel out of wavefronts; or NULL. */
static inline const char *wave_obstacle_in_request(const Schedule *request, unsigned disabled) {
    if (disabled & OPTIMIZE_FUSE)
        return "HEDDLE_DISABLE says so";
    if (request->order.count)
        return "its schedule has an order";
    return request->wavefront == 1 ? "its schedule says so" : NULL;
}

/* Allocates only to prepare or plan. */
void host_choose(HostLaunch *launch);

/* ---- For the JIT itself ---- */

/* host_kernel.c */
HostKernel *host_kernel_create(const Guard *guard);
const Guard *host_kernel_guard(const HostKernel *kernel);
/* The same kernel under another request. It lasts, and builds its variants at once. */
HostKernel *host_kernel_steered(const HostKernel *kernel, const Schedule *request);
/* Why the kernel never gets a variant; or NULL. */
const char *host_variant_obstacle(Arena *arena, const IrKernel *kernel);
/* As find_sweep, after changing the kernel so that it finds more. */
SweepShape host_sweep_of(IrKernel *kernel, const IrVar *index);
/* As key_of, for a CPU. */
void host_key_of(const Guard *guard, const Situation *situation, OptionSet unsteady, Key *key);

/* modules.c. Parses and prepares; NULL if the kernel is not what the object was compiled from. */
HostKernel *jit_host_kernel(const HeddleHostKernel *embedded);
bool jit_has_parsed(const HeddleModule *embedded);

#endif
