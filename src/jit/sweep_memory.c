#include "jit/sweep_memory.h"

#include "analysis/variables.h"
#include "base/scoped.h"

#include <stddef.h>
#include <string.h>

enum { MOST_KEPT_SWEEPS = 4 };

struct SweepMemory {
    pthread_mutex_t lock;
    const SweepShape *shape;
    bool reads_memory;  /* so equal values promise nothing */
    VECTOR(int) inputs; /* the parameters that the shape reads */
    int count, next;
    int64_t *values[MOST_KEPT_SWEEPS]; /* of the inputs */
    Sweep sweeps[MOST_KEPT_SWEEPS];
};

static void note_reads(SweepMemory *kept, VarSet read, const IrExpr *expr) {
    kept->reads_memory |= expr->has_load;
    set_add_reads(read, expr);
}

SweepMemory *sweep_memory_create(Arena *arena, const IrKernel *kernel, const SweepShape *shape) {
    SweepMemory *kept = arena_new(arena, SweepMemory);
    pthread_mutex_init(&kept->lock, NULL);
    kept->shape = shape;
    VarSet read = set_new(&kernel->scope);
    for (int k = 0; shape->loop && k < 3; k++)
        note_reads(kept, read, shape->loop->operands.items[k]);
    vector_each(range, &shape->ranges) {
        note_reads(kept, read, range->start);
        note_reads(kept, read, range->end);
        vector_each(clause, &range->assumed)
            note_reads(kept, read, *clause);
    }
    for (int k = 0; k < kernel->parameters.count; k++)
        if (set_has(read, &(IrVar){.id = k}))
            vector_push(arena, &kept->inputs, k);
    for (int k = 0; k < MOST_KEPT_SWEEPS; k++)
        kept->values[k] = arena_array(arena, int64_t, kept->inputs.count + 1);
    return kept;
}

static void copy_sweep(Sweep *to, const Sweep *from) {
    memcpy(to, from, offsetof(Sweep, ranges) + (size_t)from->count * sizeof *from->ranges);
}

void recall_sweep(SweepMemory *kept, const IrBindings *values, const IrMemory *memory,
                  Sweep *sweep) {
    if (kept->reads_memory) {
        measure_sweep(kept->shape, values, memory, sweep);
        return;
    }
    int64_t inputs[kept->inputs.count + 1];
    size_t bytes = (size_t)kept->inputs.count * sizeof *inputs;
    for (int k = 0; k < kept->inputs.count; k++)
        inputs[k] = values->values[kept->inputs.items[k]].integer;
    HOLD(&kept->lock);
    for (int k = 0; k < kept->count; k++)
        if (memcmp(kept->values[k], inputs, bytes) == 0) {
            copy_sweep(sweep, &kept->sweeps[k]);
            return;
        }
    measure_sweep(kept->shape, values, memory, sweep);
    memcpy(kept->values[kept->next], inputs, bytes);
    copy_sweep(&kept->sweeps[kept->next], sweep);
    kept->count += kept->count < MOST_KEPT_SWEEPS;
    kept->next = (kept->next + 1) % MOST_KEPT_SWEEPS;
}
