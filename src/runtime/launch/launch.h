/* What the files that launch regions share. */
#ifndef HEDDLE_LAUNCH_H
#define HEDDLE_LAUNCH_H

#include "jit/observer.h"
#include "runtime/data/map_plan.h"
#include "runtime/scope.h"

/* Consecutive calls of one unit, on their way to a GPU. */
typedef struct {
    Gpu *gpu;
    const HeddleModule *module; /* of the calls that are not enabled */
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
void launch_on_other_gpu(const HeddleModule *module, const HeddleRegionCall *call);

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

/* Launches the calls from `first` up to `end`, and gives how often: from 1 to `laps`. */
int launch_members(UnitLaunch *launch, JitUnit *unit, int first, int end, int laps);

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

/* ---- lasting_calls.c ---- */

/* Fills `lasting`, with its tables in the last two, so that a copy of it may be launched after any
 * code of the host's. Gives NULL, or else why the call must be launched before it returns. */
const char *call_make_lasting(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call,
                              HeddleRegionCall *lasting, HeddleArgument *arguments,
                              HeddleData *data);

/* Whether a `data` construct that is about to begin or end only counts references. The GPU's lock
 * is held. */
bool scope_only_counts(const Scope *scope);

/* ---- trace.c ---- */

/* It may launch earlier calls. The second launches all, and waits for those that are synchronous.
 */
void trace_add(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call);
void trace_launch(void);

/* A thread that has let its trace go adds nothing until it takes it back, or another has finished
 * it: launched it and freed it. */
Trace *trace_let_go(void);
void trace_take_back(Trace *trace);
void trace_finish(Trace *trace);

/* ---- launch_queue.c; `resume` is the return address of the program's call of libheddle ---- */

/* Takes a call that no unit holds, if it follows held ones or another may follow it at once. */
bool queue_takes(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call, const void *resume);

/* The same for a unit's call, which may be held until the unit ends. */
void queue_add(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call);

/* `region` is the one that would be held, unless some are already. */
bool queue_foresees_launch(const Gpu *gpu, const JitRegion *region, HeddleSite site,
                           const void *resume);

/* Before the program goes on outside any unit: launches what cannot stay held. */
void queue_resume(const void *resume);

/* Returns once no other thread's launches are held on the GPU. */
void queue_clear_others(Gpu *gpu);

bool queue_is_holding(void);
void queue_flush(void);

/* ---- launch_unit.c ---- */

bool unit_is_running(void);

/* Takes the call, if the thread is between heddle_unit_begin and heddle_unit_end. */
bool unit_holds_back(HeddleRegion *construct, const HeddleRegionCall *call);

/* The second copies a directive, whose tables take that many bytes of `room`, and moves past them.
 */
size_t directive_table_bytes(const HeddleDirective *directive);
HeddleData *directive_copy(HeddleDirective *copy, char **room, const HeddleDirective *directive);

/* Launches what is held back, if it depends on the `data` construct that is about to end. */
void unit_before_data_end(const HeddleDirective *directive);

#endif
