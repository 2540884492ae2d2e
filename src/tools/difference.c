
#include "ir/shape.h"
#include "ir/spelling.h"
#include "tools/closeness.h"
#include "tools/reference.h"
#include "tools/tools.h"

#include <stdlib.h>
#include <string.h>

/* ---- Names ---- */

enum { MOST_POINTERS_FOLLOWED = 4 };

typedef struct {
    uintptr_t value, address;
    const Site *site; /* that loaded it */
} StoredPointer;

/* Of the pointers that the run loaded, the nearest at or below `address`. */
static StoredPointer pointer_towards(const Shadow *shadow, uintptr_t address) {
    StoredPointer nearest = {0};
    vector_each(site, &shadow->pointer_loads) {
        Range reach = (*site)->reach;
        vector_each(item, &shadow->pages) {
            uintptr_t start = (*item)->start, end = start + shadow->page_bytes, value;
            for (uintptr_t at = start > reach.start ? start : reach.start;
                 at < reach.end && at + sizeof value <= end; at += sizeof value) {
                memcpy(&value, (*item)->bytes + (at - start), sizeof value);
                if (value <= address && value > nearest.value)
                    nearest = (StoredPointer){value, at, *site};
            }
        }
    }
    return nearest;
}

/* 'a(3,0)', and in `offset` how far into that; NULL unless the axes are known and run forward. */
static const char *subscripted(const Shadow *shadow, const Site *site, int64_t *offset) {
    const char *subscripts = NULL;
    int64_t rest = *offset;
    for (int k = shadow->axes.count - 1; k >= 0; k--) {
        const LaunchedAxis *axis = &shadow->axes.items[k];
        if (axis->parameter != site->parameter)
            continue;
        if (axis->stride <= 0 || rest < 0)
            return NULL;
        long long subscript = axis->lower + rest / axis->stride;
        subscripts = arena_format(shadow->arena, "%lld%s%s", subscript, subscripts ? "," : "",
                                  subscripts ? subscripts : "");
        rest %= axis->stride;
    }
    *offset = rest;
    return subscripts ? arena_format(shadow->arena, "%s(%s)", site->name, subscripts) : NULL;
}

static IrPlace place_in_parameter(const Shadow *shadow, const Site *site, int64_t offset) {
    const char *inner = site->shape && site->name ? strchr(site->shape, '[') : NULL;
    const char *element = inner ? subscripted(shadow, site, &offset) : NULL;
    return element ? ir_place_at(shadow->arena, element, inner + 1, offset)
                   : ir_place_at(shadow->arena, site->name, site->shape, offset);
}

/* 'a[17]', 'grid[2][5].mass', 'mesh->rows[3][8]' or 'byte 12 of s'; or NULL. So may `site` be. */
static const char *name_of(const Shadow *shadow, const Site *site, uintptr_t address, int depth) {
    Arena *arena = shadow->arena;
    DeviceSpan span = {site ? site->base : 0, .name = site ? site->name : NULL};
    IrPlace place = {0};
    if (span.start)
        place = place_in_parameter(shadow, site, (int64_t)(address - span.start));
    if (place.text)
        return place.offset ? arena_format(arena, "a part of %s", place.text) : place.text;
    StoredPointer pointer = {0};
    if (site && !span.start && depth < MOST_POINTERS_FOLLOWED)
        pointer = pointer_towards(shadow, address);
    if (pointer.site)
        span = (DeviceSpan){pointer.value,
                            .name = name_of(shadow, pointer.site, pointer.address, depth + 1)};
    if ((!span.start || !span.name) && shadow->launch &&
        (!launch_span_from(shadow->launch, address, &span) || span.start > address))
        span = (DeviceSpan){0};
    if (!span.start || !span.name)
        return NULL;
    long offset = (long)(address - span.start), bytes = site ? ir_type_bytes(site->type) : 0;
    if (!bytes)
        return arena_format(arena, "byte %ld of '%s'", offset, span.name);
    return arena_format(arena, "%s%s[%ld]", !ir_is_complex(site->type) ? "" : "a part of ",
                        span.name, offset / bytes);
}

static const char *place_text(const Shadow *shadow, const Site *site, uintptr_t address) {
    if (site && (site->is_scalar || site->watch))
        return arena_format(shadow->arena, "'%s'", site->name ? site->name : "");
    const char *name =
        spell_place(shadow->arena, name_of(shadow, site, address, 0), site ? site->at.file : NULL);
    return name ? name
                : arena_format(shadow->arena, "the value at %p", (void *)address_of(address));
}

const char *race_text(const Shadow *shadow) {
    static const char *const verbs[][2] = {[RACE_WRITE_WRITE] = {"writes", "writes too"},
                                           [RACE_WRITE_READ] = {"reads", "writes"},
                                           [RACE_READ_WRITE] = {"writes", "reads"}};
    const Race *race = &shadow->race;
    const char *advice = race->site->is_scalar ? "it needs a reduction, an atomic or private"
                         : race->kind == RACE_WRITE_WRITE
                             ? "a temporary needs private, and a total a reduction or an atomic"
                         : race->kind == RACE_READ_WRITE
                             ? "the loop is not independent, or a temporary needs private"
                         : race->is_update ? "a total needs a reduction or an atomic"
                                           : "the loop is not independent";
    return arena_format(
        shadow->arena, "one iteration of the parallel loop at line %d %s %s, which another %s; %s",
        race->loop_line, verbs[race->kind][0], place_text(shadow, race->site, race->address),
        verbs[race->kind][1], advice);
}

/* ---- Values ---- */

static bool copied_bytes_agree(const unsigned char *expected, const unsigned char *actual,
                               size_t bytes, double tolerance) {
    unsigned char set[sizeof(double)];
    for (size_t k = 0; k < bytes; k++)
        set[k] = expected[k] == UNSET_BYTE ? UNSET_BYTE : actual[k];
    return bytes_agree(expected, actual, bytes, tolerance) ||
           bytes_agree(expected, set, bytes, tolerance);
}

static Difference differ(const Shadow *shadow, const Site *site, uintptr_t address, IrType type,
                         const void *expected, const void *actual) {
    Arena *arena = shadow->arena;
    return (Difference){
        site ? site->at : (Location){0},
        arena_format(arena, "%s is %s on the device, but %s in sequential C%s",
                     place_text(shadow, site, address), value_text(arena, type, actual),
                     value_text(arena, type, expected), site ? "" : ", which does not write it")};
}

/* Compares the value that starts at `*offset`, and moves past it. */
static Difference compare_value(const Shadow *shadow, const Page *page, const unsigned char *actual,
                                size_t *offset, double tolerance) {
    size_t at = *offset, granule = (size_t)1 << page->granule_bits;
    const Site *site = page->before ? page->cells[at >> page->granule_bits].site : NULL;
    const unsigned char *expected = page->bytes + at;
    IrType type = site ? element_type(site->type) : IR_VOID;
    size_t bytes = type == IR_VOID ? granule : (size_t)ir_type_bytes(type);
    while (site && type == IR_VOID && bytes < sizeof(double) && at % (2 * bytes) == 0 &&
           page->cells[(at + 2 * bytes - 1) >> page->granule_bits].site == site)
        bytes *= 2;
    *offset += bytes;
    /* On the host, what the region does not write may be anybody's. */
    if (*offset > shadow->page_bytes || (!site && !shadow->launch) || (site && site->unchecked) ||
        memcmp(expected, actual + at, bytes) == 0 || shadow_is_private(shadow, page->start + at))
        return (Difference){0};
    if (type != IR_VOID) {
        Allowance allowance = {tolerance, site->largest_stored, site->largest_input,
                               site->combines ? shadow->clock : 0};
        return values_agree(type, expected, actual + at, allowance)
                   ? (Difference){0}
                   : differ(shadow, site, page->start + at, type, expected, actual + at);
    }
    if (site && copied_bytes_agree(expected, actual + at, bytes, tolerance))
        return (Difference){0};
    while (page->bytes[at] == actual[at])
        at++;
    return differ(shadow, site, page->start + at, IR_U8, page->bytes + at, actual + at);
}

static int compare_pages(const void *a, const void *b) {
    uintptr_t x = (*(Page *const *)a)->start, y = (*(Page *const *)b)->start;
    return (x > y) - (x < y);
}

Difference first_difference(Shadow *shadow, double tolerance) {
    unsigned char *actual = arena_allocate(shadow->arena, shadow->page_bytes);
    if (shadow->pages.count)
        qsort((void *)shadow->pages.items, (size_t)shadow->pages.count, sizeof(Page *),
              compare_pages);
    vector_each(item, &shadow->pages) {
        const Page *page = *item;
        if (!page->before && !shadow->launch)
            continue;
        memcpy(actual, page->bytes, shadow->page_bytes);
        shadow_fetch(shadow, page, actual);
        if (memcmp(actual, page->bytes, shadow->page_bytes) == 0)
            continue;
        for (size_t offset = 0; offset < shadow->page_bytes;) {
            Difference difference = compare_value(shadow, page, actual, &offset, tolerance);
            if (difference.message)
                return difference;
        }
    }
    return (Difference){0};
}
