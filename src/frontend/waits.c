#include "frontend/waits.h"

void waits_add_launch(Arena *arena, LaunchWaits *waits) {
    vector_push(arena, &waits->awaited, false);
    vector_push(arena, &waits->is_sure, true);
}

void waits_append(Arena *arena, LaunchWaits *waits, const LaunchWaits *next) {
    waits->is_open |= next->is_open;
    vector_each(awaited, &next->awaited)
        vector_push(arena, &waits->awaited, *awaited);
    vector_each(is_sure, &next->is_sure)
        vector_push(arena, &waits->is_sure, *is_sure);
}

void waits_make_optional(LaunchWaits *waits) {
    vector_each(is_sure, &waits->is_sure)
        *is_sure = false;
    waits->is_open |= waits->awaited.count > 0;
}

/* The first of the launches that may be the last. */
static int last_sure(const LaunchWaits *waits) {
    int k = waits->awaited.count - 1;
    while (k > 0 && !waits->is_sure.items[k])
        k--;
    return k;
}

void waits_await_last(LaunchWaits *waits) {
    for (int k = last_sure(waits); k >= 0 && k < waits->awaited.count; k++)
        waits->awaited.items[k] = true;
}

bool waits_end_in_one(const LaunchWaits *waits) {
    for (int k = last_sure(waits); k >= 0 && k < waits->awaited.count; k++)
        if (!waits->awaited.items[k])
            return false;
    return true;
}

bool waits_have_sure_one(const LaunchWaits *waits) {
    for (int k = 0; k < waits->awaited.count; k++)
        if (waits->awaited.items[k] && waits->is_sure.items[k])
            return true;
    return false;
}

static int waits_count(const LaunchWaits *waits, int launches) {
    int count = 0;
    for (int k = 0; k < launches; k++)
        count += waits->awaited.items[k];
    return count;
}

bool waits_take_inner_loop(LaunchWaits *laps, bool steps_differ) {
    waits_make_optional(laps);
    return steps_differ && laps->awaited.count && !waits_count(laps, laps->awaited.count);
}

bool waits_allow_gain(const LaunchWaits *waits, bool is_loop) {
    int followed = waits->awaited.count - !is_loop;
    return waits_count(waits, followed) < followed;
}
