/* A region as the JIT keeps it between launches, and what the files that launch it share. */
#ifndef HEDDLE_JIT_REGION_H
#define HEDDLE_JIT_REGION_H

#include "jit/dispatch.h"
#include "jit/jit.h"
#include "jit/trial.h"

typedef struct Staging Staging;
typedef struct Recording Recording;
typedef struct Replay Replay;

/* One region, or a run of them that may fuse. A run has no kernels of its own, and its signature is
 * those of its parts, one after another. */
struct JitRegion {
    PreparedRegion prepared;
    JitSignature signature;
    Dispatcher **dispatchers; /* one for each kernel */
    const Schedule *request;
    unsigned disabled;

    VECTOR(JitRegion *) parts;
    const IrUnitMember *members; /* by part */
    bool is_traced;              /* so only their values tell which of their arguments are one */
    const IrRegion *explained_neighbour; /* its first launch says why it does not fuse with that */

    bool has_choices; /* of fusion or fission */
    _Atomic(Staging *) stagings;
    struct RegionVersion *_Atomic versions;
    JitUnit *_Atomic traces; /* that start with it */
};

struct JitUnit {
    const IrUnit *ir;
    JitRegion **regions; /* by member */
    int *spans;          /* by member: how many from it on are linked by loops that may fuse */
    struct KnownRun *_Atomic *runs; /* by first member */
    Replay *replays;
    JitUnit *_Atomic next_version;
    JitUnit *next_trace;
    _Atomic unsigned foreseen_on; /* the last device's serial, plus one */
};

/* Where launches go: to the queue, or if there is a `recording`, into that. */
typedef struct {
    Device *device;
    DeviceQueue *queue;
    Recording *recording;
    int laps; /* that the recording will stand for */
} Launcher;

/* ---- modules.c ---- */

/* One that is the caller's alone, and stays in reach until the program ends. */
Arena *lasting_arena(void);

/* ---- launch_variant.c ---- */

DeviceError launch_variant(const Launcher *launcher, const LoadedVariant *loaded,
                           const IrBindings *values);
DeviceError launch_kernel(const Launcher *launcher, Dispatcher *dispatcher,
                          const Situation *situation);
/* Runs the region's launch program, which sets its own parameters in the situation. */
DeviceError launch_plainly(const Launcher *launcher, const JitRegion *region,
                           const Situation *situation);
DeviceError launch_region(const Launcher *launcher, JitRegion *region, const Argument *arguments);
void log_launch(const Device *device, const LoadedVariant *loaded, const unsigned grid[3]);

/* ---- stages.c ---- */

/* For a region that `has_choices`. */
DeviceError launch_in_stages(const Launcher *launcher, JitRegion *region,
                             const Argument *arguments);

/* The kernels that such a launch of any region would run, with `disabled` turned off too. Nothing
 * is kept but what the decision compiles. */
Trials foresee_kernels(Arena *arena, BoundRegion bound, const Target *target, unsigned disabled);

/* ---- units.c ---- */

JitUnit *unit_create(Arena *arena, const IrUnit *ir, JitRegion **regions, Diagnostics *diagnostics);

/* ---- replay.c ---- */

void record_launch(Recording *recording, const LoadedVariant *loaded, const unsigned grid[3],
                   const int64_t *arguments);

/* Notes that a launch has an address in scratch memory among its arguments. */
void record_scratch(Recording *recording);

/* ---- report.c ---- */

/* Gives the first error. Without one it prints the warnings, and under HEDDLE_LOG=plan the remarks.
 */
DeviceError report_diagnostics(const Diagnostics *diagnostics);

/* Whether anyone would hear that a launch declines something; the reason may take time to find. */
bool is_refusal_heard(bool was_asked);

/* Says that a launch declines something, for the first launch that does so for that reason. It is a
 * warning if the user asked for it. */
void report_refusal(bool was_asked, Location at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, of the fusion of what is `at` with the loop at `line`. */
void report_unfused(bool was_asked, Location at, int line, const char *reason);

/* Warns once of each option that `specialize` names, and that is not among the launch's `fixed`. */
void report_dropped_options(Arena *arena, const Guard *guard, const Situation *situation,
                            OptionHistory *history, OptionSet fixed);

/* ---- pointer_containers.c ---- */

/* Sets `holds_pointers`. A pointer that is only copied or compared does not count: it must keep the
 * host's value. Gives `keeps_to_arguments`. */
bool note_holders(const IrKernel *kernel, Parameter *parameters);

#endif
