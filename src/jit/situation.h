/* A situation: what one launch knows of the parameters of a region, or of a fused or cut kernel.
 * Nothing here allocates, unless it takes an arena. */
#ifndef HEDDLE_SITUATION_H
#define HEDDLE_SITUATION_H

#include "jit/jit.h"
#include "prepare/prepare.h"

#include <string.h>

typedef struct FusedKernel FusedKernel;

typedef struct {
    IrBindings values;
    const int64_t *extent_bytes; /* of the memory behind each pointer; 0 where unknown */
    uintptr_t *allocations;      /* of each pointer, as an Argument has it */
    const Argument *arguments;   /* of a region, while it is being launched; or NULL */
    bool distinct, mirrors_hold; /* the latter: all members are known */
    uint64_t members_read;       /* as FROM_MEMBERS_KNOWN has it */
    bool is_prediction; /* sizes that are unknown are taken as large, and pointers as aligned */
    int laps;           /* the launches that it stands for, if more than one */
} Situation;

static inline size_t situation_bytes(int count) {
    return (size_t)count * (sizeof(IrValue) + sizeof(int64_t) + sizeof(uintptr_t) + sizeof(bool));
}

/* One of `count` parameters, all unknown, whose arrays lie in `room`. */
static inline Situation situation_in(void *room, int count) {
    IrValue *values = memset(room, 0, situation_bytes(count));
    int64_t *extents = (int64_t *)(values + count);
    uintptr_t *allocations = (uintptr_t *)(extents + count);
    return (Situation){
        {values, (bool *)(allocations + count), count}, extents, .allocations = allocations};
}

#define situation_on_stack(count) situation_in(__builtin_alloca(situation_bytes(count) + 1), count)
#define situation_new(arena, count)                                                                \
    situation_in(arena_allocate(arena, situation_bytes(count)), count)

static inline void situation_set(Situation *situation, int parameter, IrValue value) {
    ((IrValue *)situation->values.values)[parameter] = value;
    ((bool *)situation->values.known)[parameter] = true;
}

static inline void situation_set_extent(Situation *situation, int parameter, int64_t bytes) {
    ((int64_t *)situation->extent_bytes)[parameter] = bytes;
}

static inline uint64_t situation_members(const Situation *situation) {
    return situation->is_prediction && situation->mirrors_hold ? UINT64_MAX
                                                               : situation->members_read;
}

/* Why the launch of a region does not know the member that is this parameter; NULL if it does, or
 * is not being launched. */
const char *situation_obstacle(const Situation *situation, const PreparedRegion *region,
                               int parameter);

/* Each of these fills a new situation. */

void situation_of_region(Situation *situation, const PreparedRegion *region,
                         const Argument *arguments);

/* `members` are those of the regions that it came from. False where the fused kernel would not be
 * right, overlaps aside. */
bool situation_of_fused(Situation *situation, const FusedKernel *fused, const Situation *members);

/* Parameters beyond those of `original` are 0, as a cut kernel's scratch memory is at first. */
void situation_copy(Situation *situation, const Situation *original);

#endif
