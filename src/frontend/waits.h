/* Which launches of a unit the host waits for. A front end adds them as it reads host code, and
 * awaits those that are held back when that code needs them done. */
#ifndef HEDDLE_WAITS_H
#define HEDDLE_WAITS_H

#include "base/arena.h"

#include <stdbool.h>

enum { MOST_UNIT_LAUNCHES = 256, DEEPEST_UNIT_CALL = 4 };

typedef struct {
    VECTOR(bool) awaited, is_sure; /* by launch; the latter: it comes whenever the code runs */
    bool is_open;                  /* branches or inner loops choose among them */
} LaunchWaits;

void waits_add_launch(Arena *arena, LaunchWaits *waits);
void waits_append(Arena *arena, LaunchWaits *waits, const LaunchWaits *next);
void waits_make_optional(LaunchWaits *waits);

/* Awaits each launch that may be the last. */
void waits_await_last(LaunchWaits *waits);
bool waits_end_in_one(const LaunchWaits *waits);
bool waits_have_sure_one(const LaunchWaits *waits);

/* Makes optional the launches of an inner loop, if a unit may take that in: one over the parts of a
 * job, such as the layers of a halo. A loop whose steps are alike, or wait, does better as a unit
 * of its own. */
bool waits_take_inner_loop(LaunchWaits *laps, bool steps_differ);

/* There is nothing to gain unless some launch is held back until another comes. */
bool waits_allow_gain(const LaunchWaits *waits, bool is_loop);

#endif
