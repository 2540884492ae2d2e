/* Managed memory: under -gpu=managed the program's heap, which the host and all GPUs can reach. */
#ifndef HEDDLE_RUNTIME_MANAGED_H
#define HEDDLE_RUNTIME_MANAGED_H

#include "runtime/mapping.h"

/* The live managed allocation that holds or ends at `address`, or NULL. It has no block. In other
 * programs this costs one load. */
Allocation *managed_find(const void *address);

#endif
