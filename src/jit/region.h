/* A region as the JIT keeps it between launches. */
#ifndef HEDDLE_JIT_REGION_H
#define HEDDLE_JIT_REGION_H

#include "jit/dispatch.h"
#include "jit/jit.h"

struct JitRegion {
    PreparedRegion prepared;
    JitSignature signature;
    Dispatcher **dispatchers; /* one for each kernel */
};

#endif
