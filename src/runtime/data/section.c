/* Subscripts to ranges. A section is cut where it goes through a pointer. */
#include "runtime/data/section.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SORTED_IN_PLACE = 48 };

/* Sets the hull of `count` subscripts of one array. */
static void measure(Need *need, HeddleSite site, const HeddleDimension *dimensions, int count) {
    long first = 0;
    long bytes = (long)dimensions[count - 1].stride;
    bool is_empty = !need->base;
    bool overflows = false;
    for (int i = count - 1; i >= 0; i--) {
        const HeddleDimension *dimension = &dimensions[i];
        long stride = (long)dimension->stride;
        long before = 0;
        long spanned = 0;
        if (dimension->length < 0)
            fail(site, "the section of '%s' has the negative length %ld", need->name,
                 dimension->length);
        is_empty |= dimension->length == 0;
        if (!need->gap_depth && dimension->length > 1 && bytes < stride)
            need->gap_depth = i + 1;
        overflows |= __builtin_mul_overflow(dimension->first, stride, &before) ||
                     __builtin_add_overflow(first, before, &first) ||
                     __builtin_mul_overflow(dimension->length - 1, stride, &spanned) ||
                     __builtin_add_overflow(bytes, spanned, &bytes);
    }
    if (overflows && !is_empty)
        fail(site, "the section of '%s' is larger than memory", need->name);
    need->start = offset_by(need->base, first);
    need->bytes = is_empty ? 0 : (size_t)bytes;
    need->dimensions = dimensions;
}

size_t need_run_count(const Need *need) {
    size_t count = need->bytes != 0;
    for (int i = 0; i < need->gap_depth; i++)
        count *= (size_t)need->dimensions[i].length;
    return count;
}

char *need_run(const Need *need, size_t index, size_t *bytes) {
    char *start = need->start;
    *bytes = need->bytes;
    for (int i = need->gap_depth - 1; i >= 0; i--) {
        size_t length = (size_t)need->dimensions[i].length;
        start += index % length * need->dimensions[i].stride;
        *bytes -= (length - 1) * need->dimensions[i].stride;
        index /= length;
    }
    return start;
}

/* An array of row pointers goes to the device so that it can be attached, and never comes back. */
static int action_for_pointers(int action) {
    if (action == HEDDLE_COPY || action == HEDDLE_COPYOUT || action == HEDDLE_CREATE)
        return HEDDLE_COPYIN;
    return action;
}

static void add_section(Needs *needs, HeddleSite site, const HeddleData *data, int level,
                        char *base, const void *pointer) {
    int next = level + 1;
    while (next < data->dimension_count && !data->dimensions[next].through_pointer)
        next++;
    Need *added = list_add(needs);
    *added = (Need){data->name,
                    data->action,
                    data->flags,
                    .base = base,
                    .pointer = pointer,
                    .descriptor_bytes = data->descriptor_bytes,
                    .root = data->root && !level ? data->root : base};
    measure(added, site, data->dimensions + level, next - level);
    if (next == data->dimension_count)
        return;

    added->action = action_for_pointers(data->action);
    added->flags = (data->flags & ~HEDDLE_ZERO) | HEDDLE_CONSTANT;
    added->is_table = true;
    Need pointers = *added;
    if (data->action == HEDDLE_UPDATE_SELF || data->action == HEDDLE_UPDATE_DEVICE)
        needs->count--;
    for (size_t run = 0; run < need_run_count(&pointers); run++) {
        size_t bytes = 0;
        const char *start = need_run(&pointers, run, &bytes);
        for (const char *at = start; at < start + bytes; at += sizeof(char *)) {
            char *row = NULL;
            memcpy((void *)&row, at, sizeof row);
            add_section(needs, site, data, next, row, at);
        }
    }
}

/* Both readings of a[k], for nvc_bound_needs. Rows behind pointers have only the first, and a
 * negative `k` leaves that empty. */
APART static void add_readings(Needs *needs, HeddleSite site, HeddleData data) {
    Need element = {data.name, data.action, data.flags | HEDDLE_UNBOUNDED, .start = data.start};
    bool has_element = data.start, has_count = true;
    for (int i = 0; i < data.dimension_count; i++) {
        has_element &= !i || !data.dimensions[i].through_pointer;
        has_count &= data.dimensions[i].length >= 0;
        element.bytes = data.dimensions[i].stride;
        element.base = element.start =
            offset_by(element.start, data.dimensions[i].length * (long)element.bytes);
    }
    if (data.action == HEDDLE_COPYOUT && !(data.flags & HEDDLE_ZERO))
        data.action = HEDDLE_COPY;
    if (has_count || !has_element)
        add_section(needs, site, &data, 0, data.start, data.pointer);
    else
        *list_add(needs) = (Need){data.name, data.action, .flags = HEDDLE_UNBOUNDED};
    if (has_element)
        *list_add(needs) = element;
}

void needs_add_variable(Needs *needs, HeddleSite site, const HeddleData *data) {
    if (data->flags & HEDDLE_COUNT_OR_INDEX) {
        add_readings(needs, site, *data);
        return;
    }
    if (data->dimension_count) {
        add_section(needs, site, data, 0, data->start, data->pointer);
        return;
    }
    size_t bytes = data->start ? data->bytes : 0;
    if (bytes > PTRDIFF_MAX)
        fail(site, "'%s' has %zu bytes, which is more than memory", data->name, bytes);
    *list_add(needs) = (Need){data->name,
                              data->action,
                              data->flags,
                              data->start,
                              bytes,
                              data->start,
                              .pointer = data->pointer,
                              .descriptor_bytes = data->descriptor_bytes,
                              .root = data->root ? data->root : data->start};
}

static bool precedes(const Need *a, const Need *b) {
    return a->start != b->start ? (uintptr_t)a->start < (uintptr_t)b->start : a->bytes > b->bytes;
}

static int compare(const void *a, const void *b) {
    return precedes(b, a) - precedes(a, b);
}

void needs_sort(Needs *needs) {
    if (needs->count > MOST_SORTED_IN_PLACE) { /* qsort may allocate, which a launch must not */
        qsort(needs->items, needs->count, sizeof(Need), compare);
        return;
    }
    for (size_t i = 1; i < needs->count; i++) {
        if (!precedes(&needs->items[i], &needs->items[i - 1]))
            continue;
        Need moved = needs->items[i];
        size_t place = i;
        for (; place > 0 && precedes(&moved, &needs->items[place - 1]); place--)
            needs->items[place] = needs->items[place - 1];
        needs->items[place] = moved;
    }
}
