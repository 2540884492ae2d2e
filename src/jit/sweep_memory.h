/* Measuring a long kernel's sweep takes tens of microseconds, while all other threads wait. A time
 * loop launches it on the same few arrays again and again, so the latest measurements are kept. */
#ifndef HEDDLE_SWEEP_MEMORY_H
#define HEDDLE_SWEEP_MEMORY_H

#include "analysis/dependence/sweep.h"

typedef struct SweepMemory SweepMemory;

/* `arena` is used only here. */
SweepMemory *sweep_memory_create(Arena *arena, const IrKernel *kernel, const SweepShape *shape);

/* As measure_sweep, for any thread. */
void recall_sweep(SweepMemory *kept, const IrBindings *values, const IrMemory *memory,
                  Sweep *sweep);

#endif
