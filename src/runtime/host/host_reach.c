/* The host has no table of arrays, so only a region's subscripts can tell that a reference is no
 * element of one. See prepare/aliased_scalars.h. */
#include "analysis/footprint.h"
#include "base/scoped.h"
#include "jit/jit.h"

#include <string.h>

typedef struct {
    const IrRegion *ir;
    const HeddleValue *arguments;
} ReachingCall;

static bool read_scalar(void *context, int index, int64_t offset, size_t bytes, void *value) {
    const ReachingCall *call = context;
    if (call->ir->parameters.items[index].sharing == IR_BY_VALUE)
        return false;
    memcpy(value, (const char *)call->arguments[index].pointer + offset, bytes);
    return true;
}

int heddle_host_may_reach(HeddleModule *module, const HeddleValue *arguments, const void *address,
                          int region, int pointer) {
    KEEP_ERRNO;
    JitRegion *prepared = NULL;
    if (jit_region(module, region, &prepared))
        return true;
    ReachingCall call = {jit_signature(prepared)->ir, arguments};
    IrValue values[call.ir->parameters.count];
    for (int k = 0; k < call.ir->parameters.count; k++)
        values[k].integer = arguments[k].integer;
    Footprint reach;
    int64_t offset = (int64_t)((uintptr_t)address - (uintptr_t)arguments[pointer].pointer);
    return !footprint_find(call.ir, pointer, &(FootprintInputs){values, read_scalar, &call},
                           &reach) ||
           (offset > reach.first - IR_LARGEST_SCALAR && offset < reach.end);
}
