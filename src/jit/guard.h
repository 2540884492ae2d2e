/* Guards: the facts of a launch, boiled down to a small key. A variant is compiled for one key, and
 * is right for every launch whose key it serves. */
#ifndef HEDDLE_GUARD_H
#define HEDDLE_GUARD_H

#include "analysis/facts.h"
#include "analysis/nest.h"
#include "jit/situation.h"
#include "schedule/schedule.h"

enum { MOST_OPTIONS = 128 };
__extension__ typedef unsigned __int128 OptionSet; /* a bit for each */

/* A parameter that the kernel may be specialized on. */
typedef struct {
    int parameter;
    unsigned roles;                          /* DECIDES_* */
    const ScheduleSpecialization *requested; /* or NULL; its values are sorted */
} Option;

/* What a kernel's key is made from. */
typedef struct {
    const PreparedRegion *region;
    const IrKernel *kernel;
    const Schedule *request;
    unsigned disabled;
    bool merge_loops;
    Nest nest;
    uint64_t records; /* by parameter: arrays that are read in elements of a multiple of 16 bytes */
    uint64_t starts;  /* by parameter: first indices on which the width of accesses depends */
    int option_count;
    Option options[MOST_OPTIONS];
    VECTOR(int) surplus; /* the parameters that found no room among those */
} Guard;

/* All zeros is the key of the generic variant, which assumes nothing. */
typedef struct {
    OptionSet fixed, round;             /* compiled in; or a multiple of 16 */
    uint8_t size_class[NEST_MAX_DEPTH]; /* trips are at most 2 to this power; 0: no limit */
    uint64_t aligned; /* by parameter, modulo 64: pointers and `starts`, multiples of 16 */
    uint64_t whole;   /* the `records` that also end at one */
    uint64_t members; /* those that are known; see FROM_MEMBERS_KNOWN */
    uint8_t narrow, distinct;
    uint8_t has_several, fuses, padding[4]; /* on the host only */
    int64_t values[MOST_OPTIONS];
} Key;

Guard guard_for(Arena *arena, const PreparedRegion *region, const IrKernel *kernel,
                const Schedule *request, unsigned disabled, Diagnostics *diagnostics);

/* The bytes of a key that count. */
size_t key_bytes(const Guard *guard);

/* Options in `unsteady` are not fixed. Gives the nest's iterations, roughly. Allocates nothing. */
double key_of(const Guard *guard, const Situation *situation, OptionSet unsteady, Key *key);

/* The values that a kernel's options have taken. */
typedef struct {
    OptionSet unsteady;
    OptionSet dropped; /* the requested ones that a warning has named */
    struct {
        VECTOR(int64_t) values;
    } met[MOST_OPTIONS];
} OptionHistory;

/* Marks the options that have now taken too many values. True if there was one. */
bool note_option_values(Arena *arena, const Guard *guard, OptionHistory *history, const Key *key);

/* A remark for each option that the launch leaves out of the variant for `compiled`, with the
 * reason. `unsteady` is as in OptionHistory. */
void explain_open_options(const Guard *guard, const Situation *situation, OptionSet unsteady,
                          const Key *compiled, Diagnostics *diagnostics);

/* The reason for an option that `specialize` names, and that the launch leaves out. NULL where the
 * user has asked for just that. */
const char *why_request_is_open(Arena *arena, const Guard *guard, const Situation *situation,
                                OptionSet unsteady, int number);

/* Whether a variant compiled for `assumed` is right for a launch with `actual`. */
bool key_serves(const Guard *guard, const Key *assumed, const Key *actual);

Facts facts_of(Arena *arena, const Guard *guard, const Key *key, const Situation *situation);

/* The passes may deepen or replace the nest; keeps only what still holds of the one in `kernel`. */
void facts_follow_nest(const Guard *guard, const IrKernel *kernel, Facts *facts);

#endif
