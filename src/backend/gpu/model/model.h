/* The cost model: the time of a profile, in a shape, on a target. See docs/internals/model.md. */
#ifndef HEDDLE_MODEL_H
#define HEDDLE_MODEL_H

#include "schedule/profile/profile.h"
#include "target/target.h"

/* The part of a schedule that is priced. Nothing in it is open. */
typedef struct {
    int block[TILED_AXES], coarsen[TILED_AXES];
    bool adjacent;
    int lanes, unroll;
    int register_cap; /* or 0 */
    int flattened;    /* the axes after the first that are numbered with it, as one */
} Shape;

/* What a kernel of `copies` iterations a thread really took, beyond the estimate. */
typedef struct {
    int copies; /* 0 before any compilation */
    int extra_registers, local_bytes;
} Feedback;

typedef struct {
    const Profile *profile;
    const Target *target;
    Feedback feedback;
    /* Set by model_start. */
    double footprint_bytes; /* the least traffic that the kernel needs */
    bool fits_l2;
    int evicting_axis; /* the first whose reuse L2 is too small to keep; or NEST_MAX_DEPTH */
} Model;

typedef enum {
    LIMIT_MEMORY,
    LIMIT_L2,
    LIMIT_L1,
    LIMIT_ISSUE,
    LIMIT_FP64,
    LIMIT_SPECIAL,
    LIMIT_LATENCY,
    LIMIT_BLOCK_STARTS,
    LIMIT_ATOMICS,
    LIMIT_COUNT,
} Limit;

typedef struct {
    double us;                    /* infinite if the shape cannot be launched */
    double limit_us[LIMIT_COUNT]; /* the time if that limit were the only one */
    Limit limit;                  /* the greatest */
    int registers;
    int estimated_registers; /* before any feedback or cap */
    bool spills;
    int access_bytes; /* of the widest access that joins several elements; or 0 */
    double tiles;     /* a block's worth of iterations each */
    double busy;      /* the share of the lanes of whole warps that have an iteration */
    double partial;   /* the share of tiles in which some thread has only some of its copies */
    double waves, warps_per_sm, bytes_in_flight_per_sm;
    double loads_per_iteration, memory_bytes;
} Price;

Model model_start(const Profile *profile, const Target *target);
Price model_price(const Model *model, const Shape *shape);

/* Microseconds that blocks take to combine `count` values at one address. */
double model_combining_us(const Model *model, double count);

const char *limit_name(Limit limit);

static inline int shape_threads(const Shape *shape) {
    return shape->block[0] * shape->block[1] * shape->block[2];
}

static inline int shape_copies(const Shape *shape) {
    return shape->coarsen[0] * shape->coarsen[1] * shape->coarsen[2];
}

#endif
