/* Cuts a copy into boxes, each of which the driver moves in one call. */
#include "runtime/data/section.h"

#include <stdlib.h>

/* The most runs that a struct's pointers may cut it into, for an array of them to move by columns.
 */
enum { LONGEST_PERIOD = 32 };

typedef struct {
    size_t count, stride;
} Axis;

/* ---- Without holes, the subscripts give the boxes ---- */

/* Innermost first, without those of one element, and with those merged that continue each other. */
static int list_axes(const Need *need, Axis *axes) {
    int count = 0;
    for (int k = need->gap_depth - 1; k >= 0; k--) {
        Axis axis = {(size_t)need->dimensions[k].length, need->dimensions[k].stride};
        if (count && axes[count - 1].count * axes[count - 1].stride == axis.stride)
            axes[count - 1].count *= axis.count;
        else if (axis.count > 1)
            axes[count++] = axis;
    }
    return count;
}

static void visit_axes(char *start, size_t width, const Axis *axes, int count, BoxVisitor *visit,
                       void *context) {
    if (count > 2) {
        for (size_t k = 0; k < axes[count - 1].count; k++)
            visit_axes(start + k * axes[count - 1].stride, width, axes, count - 1, visit, context);
        return;
    }
    Axis rows = count > 0 ? axes[0] : (Axis){1, width};
    Axis planes = count > 1 ? axes[1] : (Axis){1, 0};
    visit(context, start,
          &(DeviceBox){width, rows.count, rows.stride, planes.count, planes.stride});
}

/* ---- With holes, the runs between them are searched for a period ---- */

typedef struct {
    HostRange *items;
    size_t count, capacity;
} ByteRuns;

static void add_runs(ByteRuns *runs, char *start, size_t bytes, const RangeTree *holes) {
    uintptr_t first = (uintptr_t)start;
    for (uintptr_t at = first, end = first + bytes; at < end;) {
        const RangeNode *hole = range_find(holes, at, end - at);
        uintptr_t stop = hole ? hole->start : end;
        if (at < stop)
            *list_add(runs) = (HostRange){start + (at - first), stop - at};
        at = hole ? hole->end : end;
    }
}

/* How often the first `period` runs stand one after another, equally far apart. */
static size_t count_repeats(const HostRange *runs, size_t count, size_t period) {
    size_t next = period;
    while (next < count && runs[next].bytes == runs[next - period].bytes &&
           runs[next].start - runs[next - period].start == runs[period].start - runs->start)
        next++;
    return next / period;
}

static void visit_runs(const HostRange *runs, size_t count, BoxVisitor *visit, void *context) {
    while (count) {
        size_t period = 1, rows = 1;
        for (size_t tried = 1; tried <= LONGEST_PERIOD && 2 * tried <= count; tried++) {
            size_t repeats = count_repeats(runs, count, tried);
            if ((repeats - 1) * tried > (rows - 1) * period) { /* the copies that it spares */
                period = tried;
                rows = repeats;
            }
        }
        size_t pitch = rows > 1 ? (size_t)(runs[period].start - runs->start) : runs->bytes;
        for (size_t k = 0; k < period; k++)
            visit(context, runs[k].start, &(DeviceBox){runs[k].bytes, rows, pitch, .planes = 1});
        runs += rows * period;
        count -= rows * period;
    }
}

APART static void visit_parts(const Need *need, const RangeTree *holes, BoxVisitor *visit,
                              void *context) {
    size_t width = 0;
    if (!range_find(holes, (uintptr_t)need->start, need->bytes)) {
        Axis axes[need->gap_depth + 1];
        char *start = need_run(need, 0, &width);
        visit_axes(start, width, axes, list_axes(need, axes), visit, context);
        return;
    }
    ByteRuns runs = {0};
    for (size_t run = 0, count = need_run_count(need); run < count; run++) {
        char *start = need_run(need, run, &width);
        add_runs(&runs, start, width, holes);
    }
    visit_runs(runs.items, runs.count, visit, context);
    free(runs.items);
}

void boxes_visit(const Need *need, const RangeTree *holes, BoxVisitor *visit, void *context) {
    if (need->gap_depth || holes->root)
        visit_parts(need, holes, visit, context);
    else
        visit(context, need->start, DEVICE_ONE_ROW(need->bytes));
}
