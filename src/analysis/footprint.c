#include "analysis/footprint.h"

#include "analysis/abstract_run.h"

#include <stdlib.h>

typedef struct {
    bool is_any;
    Interval range;
    RowFootprints rows; /* one for each access */
} Reached;

static void extend_reach(AbstractRun *run, Value address, Value bytes, bool writes) {
    Reached *reached = run->answer;
    run->accesses++;
    Interval reach = address.range;
    if (address.kind == LOST || bytes.kind != NUMBER ||
        __builtin_add_overflow(reach.high, bytes.range.high, &reach.high)) {
        run->failed = true;
        return;
    }
    if (run->is_sampling && !(interval_is_point(address.range) && interval_is_point(bytes.range)))
        return;
    if (address.kind == ROW) {
        vector_push(
            run->rows->arena, &reached->rows,
            (RowFootprint){address.slot, {reach.low, reach.high}, writes, !run->is_in_doubt});
        return;
    }
    reached->range = reached->is_any ? interval_join(reached->range, reach) : reach;
    reached->is_any = true;
}

static const AbstractQuestion reach_question = {.access = extend_reach};

bool footprint_bound(const IrRegion *region, int parameter, const FootprintInputs *inputs,
                     Edges *edges, Footprint *bound) {
    Reached outer = {0};
    if (!abstract_run(region,
                      (AbstractRun){&reach_question, &outer, inputs, parameter, .edges = edges}))
        return false;
    *bound = (Footprint){outer.range.low, outer.range.high};
    return true;
}

bool footprint_find(const IrRegion *region, int parameter, const FootprintInputs *inputs,
                    Footprint *footprint) {
    Edges edges = {0};
    Reached inner = {0};
    AbstractRun samples = {&reach_question, &inner, inputs, parameter, &edges, .is_sampling = true};
    return footprint_bound(region, parameter, inputs, &edges, footprint) &&
           abstract_run(region, samples) && inner.range.low == footprint->first &&
           inner.range.high == footprint->end;
}

static int by_slot(const void *a, const void *b) {
    int64_t first = ((const RowFootprint *)a)->slot, second = ((const RowFootprint *)b)->slot;
    return (first > second) - (first < second);
}

/* Leaves one for each slot. */
static RowFootprints take_rows(Reached *reached) {
    RowFootprints found = reached->rows, merged = {found.items, 0, found.capacity};
    reached->rows = (RowFootprints){0};
    if (found.count)
        qsort(found.items, (size_t)found.count, sizeof *found.items, by_slot);
    vector_each(row, &found) {
        if (!merged.count || merged.items[merged.count - 1].slot != row->slot)
            merged.items[merged.count++] = *row;
        RowFootprint *last = &merged.items[merged.count - 1];
        last->reach.first =
            row->reach.first < last->reach.first ? row->reach.first : last->reach.first;
        last->reach.end = row->reach.end > last->reach.end ? row->reach.end : last->reach.end;
        last->is_written |= row->is_written;
        last->is_certain |= row->is_certain;
    }
    return merged;
}

bool footprint_of_rows(Arena *arena, const IrRegion *region, int parameter,
                       const FootprintInputs *inputs, RowFootprints *rows) {
    Edges edges = {0};
    RowSearch search = {arena, .starts_anew = true};
    Reached reached = {0};
    AbstractRun asked = {&reach_question, &reached, inputs, parameter, &edges, .rows = &search};
    bool failed = false;
    while (search.starts_anew) {
        search.starts_anew = false;
        reached.rows.count = edges.count = 0;
        failed = !abstract_run(region, asked);
    }
    *rows = take_rows(&reached);
    asked.is_sampling = true;
    if (failed || !abstract_run(region, asked))
        return false;
    RowFootprints inner = take_rows(&reached);
    bool agree = inner.count == rows->count;
    for (int k = 0; agree && k < inner.count; k++)
        agree = inner.items[k].reach.first == rows->items[k].reach.first &&
                inner.items[k].reach.end == rows->items[k].reach.end;
    return agree;
}
