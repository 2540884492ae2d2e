/* Fusion: the nests of consecutive kernels become one, which runs their bodies in order.
 *
 *     for i in 0 .. n:  b[i] = a[i];           for i in 0 .. n:  b[i] = a[i];
 *     for i in 1 .. n:  c[i] = b[i];    ->         if (i >= 1) c[i] = b[i];
 *
 * Legal where accesses through one pointer, of which one writes, meet only in the same iteration,
 * and different pointers reach different memory. A launch checks what cannot be proved here, and
 * runs the kernels one by one if that fails. Small nests that never meet need no common shape; see
 * horizontal.c. */
#ifndef HEDDLE_FUSE_H
#define HEDDLE_FUSE_H

#include "analysis/dependence/ranges.h"
#include "analysis/nest.h"
#include "ir/build.h"
#include "ir/walk.h"
#include "prepare/members.h"
#include "schedule/schedule.h"

/* Threads in a wider halo would idle. */
enum { MOST_FUSED_KERNELS = 32, WIDEST_HALO = 16 };

/* Below this a kernel cannot fill a GPU, and its launch is most of its time. */
enum { LARGE_ITERATIONS = 1 << 17 };

/* One region of a run. */
typedef struct {
    const PreparedRegion *region;
    const Schedule *request;
    const IrUnitMember *in_unit; /* may be NULL for a region by itself */
    IrBindings values;           /* of its parameters, as far as they are known */
    uint64_t members_known;      /* as FROM_MEMBERS_KNOWN has it */
    LaunchPath path;
} GroupMember;

GroupMember fusion_member(Arena *arena, const PreparedRegion *region, const Schedule *request,
                          const IrUnitMember *in_unit, IrBindings values, bool mirrors_hold);

/* One kernel, over the group's parameters. */
typedef struct {
    int member, number; /* which kernel of which member it is */
    const IrKernel *original;
    const char *obstacle; /* why it fuses with nothing; or NULL, and then the rest is set */
    IrKernel kernel;
    Nest nest;
    AccessSet accesses;       /* to all but private memory, with their subscripts */
    const IrVar **parameters; /* by the member's: the group's, or NULL if it does not use that */
    const char *index_names[NEST_MAX_DEPTH];
    int fast_axis;       /* its unit-stride loop */
    bool has_team;       /* a parallel loop stands inside its nest */
    bool is_horizontal;  /* in its run, each has threads of its own */
    IrExprs conditions;  /* under which its nest has the iterations of the original */
    VECTOR(int) lenders; /* the candidates whose parameters those and its bounds may use too */
} FusionCandidate;

/* The kernels of a run of regions. Parameters with one key are one. */
typedef struct {
    const GroupMember *members;
    int member_count;
    VECTOR(FusionCandidate) candidates;
    IrScope scope;
    Parameters parameters;
    IrBindings known; /* with a guess at each other parameter */
    VarSet varying;   /* all but the parameters */
    bool is_hopeful;  /* sizes that are not known are taken to allow fusion */
} FusionGroup;

FusionGroup fusion_group(Arena *arena, const GroupMember *members, int count);

/* Whether two parameters lead to one address, though their keys differ. */
bool has_equal_pointers(const FusionGroup *group);

/* Whether it reaches the same bytes in every iteration, as of a scalar or a struct's member. */
static inline bool is_fixed_access(const FusionGroup *group, const Access *access) {
    return !access->address->has_load && !expr_reads_any(access->address, group->varying);
}

/* Of accesses of the group's candidates, as functions of its parameters. */
AddressRange range_in_group(IrScope *scope, const FusionGroup *group, const Access *const *accesses,
                            int count);

/* Whether the user asked to fuse the candidate with the one before, or not to. */
Fusion fusion_request(const FusionGroup *group, int candidate);

/* How many candidates from `first` on may become one kernel; at least 1. Their nests get one shape.
 * `why_not` is set to what keeps the next out, and to NULL at a wait or the group's end. */
int count_fusible(Arena *arena, FusionGroup *group, int first, const char **why_not);

/* Whether the sizes that a launch finds may yet let the candidate fuse with the one before it. */
bool may_fuse_at_launch(Arena *arena, const FusionGroup *group, int candidate);

/* The ways to write the candidate's nest in the shape of another candidate of the group: as it is,
 * renumbered, with its loops in another order, or one flat loop as several. Gives false once `way`
 * is past the last. A way that does not apply leaves `shaped` with an obstacle. */
bool reshape_candidate(const FusionGroup *group, const FusionCandidate *candidate,
                       const FusionCandidate *model, int way, FusionCandidate *shaped);

/* Appends a copy of what one iteration of the nest runs. */
void clone_iteration(const IrRenaming *renaming, const Nest *nest, IrBlock *out);

/* Sets the candidate's nest and accesses from its kernel, or else its obstacle. */
void analyze_candidate(FusionCandidate *candidate);

/* NULL, or the accesses that keep `a` and the later `b` apart. Adds what a launch must check. */
const char *fusion_conflict(IrScope *scope, const FusionGroup *group, const FusionCandidate *a,
                            const FusionCandidate *b, IrExprs *conditions);

typedef struct {
    int member, parameter;
    int target; /* the fused kernel's; all sources of one must be equal */
} FusedSource;

/* What is reached through one parameter. It must overlap no other if either is written. */
typedef struct {
    int parameter;
    bool written;
    AddressRange bytes;
} FusedRange;

typedef struct FusedKernel {
    PreparedRegion prepared; /* with one kernel */
    VECTOR(FusedSource) sources;
    VECTOR(FusedRange) ranges;
    const IrExpr *condition; /* an I32 function of the parameters, which must hold */
    bool has_mixed_orders;   /* its candidates differ in their fast axis */
    bool shares_an_array;
    bool is_horizontal;
    bool is_masked; /* some bodies run on less than the whole nest */
} FusedKernel;

/* The candidates must lie within a run that count_fusible gave. */
const FusedKernel *fuse_candidates(Arena *arena, const FusionGroup *group, int first, int count);

/* ---- horizontal.c ---- */

/* An I32 function of the bounds, which has to hold of each nest that runs horizontally. */
const IrExpr *is_small_nest(IrScope *scope, const Nest *nest);

/* Appends one loop that has the iterations of all the candidates, and gives it. */
IrStmt *add_horizontal_loop(const IrBuilder *builder, IrRenaming *renaming,
                            const FusionCandidate *candidates, int count);

/* ---- Remarks and forwarding ---- */

/* For a region that no unit has after another: says what keeps it from the one before, as a
 * warning if `request` asks for fusion. A running program may yet hold the two on a queue, so there
 * it says only what is sure. Gives the region that it names, or NULL; or the region itself, if
 * only a launch can tell whether its request is met. */
const IrRegion *explain_lone_start(const IrModule *module, int region, const Schedule *request,
                                   bool is_running, Diagnostics *diagnostics);

/* In the body of the kernel's nest, passes stored values on in variables, loads each once, and
 * drops stores that are overwritten. What one parameter writes must be reached through no other. */
void forward_values(IrKernel *kernel);

#endif
