/* Proves that a region uses memory at or above a pointer. Only the accesses count that a sample is
 * sure to make, by their lowest address. */
#include "analysis/abstract_run.h"

#include "analysis/effects.h"

static void note_upward(AbstractRun *run, Value address, Value bytes, bool writes) {
    (void)writes;
    *(bool *)run->answer |= !run->is_in_doubt && address.kind == ADDRESS &&
                            address.range.low >= 0 && bytes.kind == NUMBER && bytes.range.low > 0;
}

static bool is_sure(const AbstractRun *run) {
    return !run->is_in_doubt;
}

/* Pointers compare and subtract as the host's addresses do. */
static Value host_address(const AbstractRun *run, Value address) {
    int64_t base = run->inputs->arguments[address.parameter].integer;
    Value result = {.kind = NUMBER};
    return interval_apply(IR_ADD, IR_I64, (Interval){base, base}, address.range, &result.range)
               ? result
               : (Value){.kind = UNKNOWN};
}

static bool has_first_trip(const IrStmt *loop, Value first, Value end) {
    if (loop->kind != IR_FOR)
        return true;
    return is_point(first) && is_point(end) &&
           (loop->loop.downward ? first.range.low > end.range.low
                                : first.range.low < end.range.low);
}

/* Only the first trip is sure to come before any exit, and to find the variables as they are. */
static void run_first_trip(const AbstractFrame *frame, const IrStmt *loop, const Value *bounds) {
    if (frame->run->is_in_doubt)
        return;
    if (has_first_trip(loop, bounds[IR_FOR_FIRST], bounds[IR_FOR_END]))
        abstract_run_trip(frame, loop, bounds[IR_FOR_FIRST]);
    frame->run->is_in_doubt = has_exit(&frame->scope, &loop->body);
}

bool footprint_goes_up(const IrRegion *region, int parameter, const FootprintInputs *inputs) {
    static const AbstractQuestion question = {note_upward, is_sure, host_address, run_first_trip};
    Edges edges = {0};
    Footprint bound;
    if (footprint_bound(region, parameter, inputs, &edges, &bound) && bound.end <= 0)
        return false; /* samples cost reads of the device */
    bool goes_up = false;
    /* What it has proved holds, however far it gets. */
    abstract_run(
        region, (AbstractRun){&question, &goes_up, inputs, parameter, &edges, .is_sampling = true});
    return goes_up;
}
