#include "region/dialect.h"

static const Dialect dialects[] = {
    [IR_OPENACC] = {.scalars = {[IR_KERNELS] = IR_SHARED_BY_DEFAULT},
                    .implies_gang = true,
                    .reorders_sums = true,
                    .reduction_copies = true,
                    .habits =
                        HABIT_COPIED_TOTALS | HABIT_INFERRED_REDUCTIONS | HABIT_COPIED_ATOMICS,
                    .gang = "gang",
                    .copy = "copy"},
    [IR_OPENMP] = {.has_one_copy = true, .gang = "team", .copy = "map"},
};

const Dialect *dialect_of(const IrRegion *region) {
    return &dialects[region->dialect];
}

IrOrder order_as_written(IrConstruct construct, const IrLoop *loop) {
    bool in_kernels = construct == IR_KERNELS;
    if (construct == IR_SERIAL)
        return IR_IN_ORDER;
    switch (loop->directive) {
    case IR_NO_DIRECTIVE:
        return in_kernels ? IR_AUTO : IR_IN_ORDER;
    case IR_LOOP:
        return in_kernels && !loop->levels && !loop->is_tiled ? IR_AUTO : IR_INDEPENDENT;
    case IR_LOOP_SEQ:
        return IR_IN_ORDER;
    case IR_LOOP_AUTO:
        return IR_AUTO;
    case IR_LOOP_INDEPENDENT:
        break;
    }
    return IR_INDEPENDENT;
}
