/* What the files that launch regions share. */
#ifndef HEDDLE_LAUNCH_H
#define HEDDLE_LAUNCH_H

#include "jit/observer.h"
#include "runtime/data/map_plan.h"
#include "runtime/scope.h"

/* Consecutive calls of one unit, on their way to a GPU. */
typedef struct {
    Gpu *gpu;
    JitUnit *unit;
    const HeddleRegionCall *calls; /* by member, for a cycle of one or more laps */
    int count;
    bool owes_wait; /* synchronous work has been queued, and not waited for */
} UnitLaunch;

/* ---- launch.c ---- */

JitRegion *launch_region_of(HeddleRegion *construct, const HeddleRegionCall *call);

/* A plan with the call's clauses alone. It takes the GPU's lock. */
MapPlan launch_begin_plan(Scope *scope, const HeddleRegionCall *call, Argument *arguments);

/* A call's exit actions, without the lock. Gives the present table's count of changes after them.
 */
uint64_t launch_exit(const MapPlan *plan);

/* Runs a call by itself. */
void launch_on_gpu(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call);

/* Runs a call that is for the host or for another GPU, though `gpu`, which may be NULL, is current.
 */
void launch_on_host(Gpu *gpu, const HeddleModule *module, const HeddleRegionCall *call);

/* ---- observed.c ---- */

/* In place of jit_launch, where `observer` is set. `parts` are the regions as written. The GPU's
 * lock must not be held. */
DeviceError observed_launch(Work *work, BoundRegion whole, const BoundRegion *parts,
                            int part_count);

/* ---- versions.c ---- */

/* The region itself, unless a pointer of this call may lead to a scalar that it names. `plan` is
 * NULL for the host. */
JitRegion *launch_version(JitRegion *region, const HeddleRegionCall *call, const MapPlan *plan);

/* The region itself, unless it reads a scalar whose value the host would have to wait for. */
JitRegion *launch_loading_version(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call);

/* ---- launch_ahead.c ---- */

/* Before a long unit's first launch on a GPU, compiles the kernels of its calls up to `end`. */
void launch_look_ahead(const UnitLaunch *launch, int first, int end);

/* ---- launch_batch.c ---- */

/* Launches one or more enabled calls from `first` on, short of `end`, and gives how many; none
 * if the first needs another version. A whole cycle is launched `laps` times if it needs no work
 * between them; otherwise `laps` is set to 1. */
int launch_batch(UnitLaunch *launch, int first, int end, int *laps);

void launch_settle(UnitLaunch *launch);

/* ---- held_calls.c ---- */

/* For what a copy of a call points to. */
typedef struct {
    char *bytes;
    size_t capacity;
} CallRoom;

/* The copy outlasts the caller's variables, those that are HEDDLE_FLEETING too. */
void copy_call(HeddleRegionCall *copy, CallRoom *room, const HeddleRegionCall *call);

/* Of two calls of one construct. */
bool same_call(const HeddleRegionCall *a, const HeddleRegionCall *b);

/* ---- launch_unit.c ---- */

/* Takes the call, if the thread is between heddle_unit_begin and heddle_unit_end. */
bool unit_holds_back(HeddleRegion *construct, const HeddleRegionCall *call);

/* The second copies a directive, whose tables take that many bytes of `room`, and moves past them.
 */
size_t directive_table_bytes(const HeddleDirective *directive);
HeddleData *directive_copy(HeddleDirective *copy, char **room, const HeddleDirective *directive);

/* Launches what is held back, if it depends on the `data` construct that is about to end. */
void unit_before_data_end(const HeddleDirective *directive);

#endif
