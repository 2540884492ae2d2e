/* A kernel's profile: what one iteration of its nest does, in numbers. It says nothing of threads
 * or of a device, and it is an estimate: only prices may depend on it.
 *
 * An axis is a loop. Axes 0 to 7 are the nest's, innermost first, of which a block tiles the first
 * three; the body's own loops follow, by their depth. */
#ifndef HEDDLE_PROFILE_H
#define HEDDLE_PROFILE_H

#include "analysis/facts.h"
#include "analysis/nest.h"

enum {
    TILED_AXES = 3,
    TILED_SETS = 1 << TILED_AXES, /* a set of axes has a bit for each */
    FIRST_INNER_AXIS = NEST_MAX_DEPTH,
    AXIS_COUNT = FIRST_INNER_AXIS + 4,
    NEST_AXES = (1 << FIRST_INNER_AXIS) - 1,
    WORD_BYTES = 4,           /* a register */
    FULL_UNROLL_COPIES = 256, /* loops whose trips times a thread's copies are fewer go in full */
};

/* Every instruction is issued; some also occupy a narrower unit. */
typedef enum { UNIT_ISSUE, UNIT_FP64, UNIT_SPECIAL, UNIT_LOCAL_MEMORY, UNIT_COUNT } Unit;

/* The nest's body, which is scope 0, or a loop within it. */
typedef struct {
    int parent;
    int axis;     /* -1 for the body */
    double trips; /* each time it is entered; a mean where `uneven` */
    double runs;  /* trips for each iteration of the nest */
    /* The product of the trips of the independent loops around its statements, or 1. */
    double shared_trips;
    /* Its trips times those of the loops within it; infinite unless all are compiled in. */
    double unrolled_size;
    bool independent, reduces;
    bool optional;    /* independent, though the user did not say so, and as good in one thread */
    bool constant;    /* its trip count is compiled in */
    bool uneven;      /* the count differs between iterations of the nest */
    bool serial;      /* so that coarsened copies run it one after another */
    bool may_unroll;  /* counted, with no loop within and no request of the user's */
    bool has_routine; /* such as division or pow: long, and with branches of its own */
    int chain;        /* loads that each wait for the one before, in a trip */
    int serial_chain; /* the same, under conditions that differ between copies */
    /* Instructions in a trip, by the set of tiled axes along which their result varies. */
    double work[TILED_SETS][UNIT_COUNT];
} ProfileScope;

typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } AccessKind;

/* How an address moves. Compared as bytes, so it has no padding. */
typedef struct {
    int64_t stride[AXIS_COUNT]; /* bytes for a step along each axis */
    AccessKind kind;
    int bytes, scope;
    unsigned scattered; /* axes along which it goes by loaded data: a gather */
    unsigned serial;    /* 1 where copies make it one after another */
    int pitch;          /* a power of two, up to 16, known to divide its pointer and open strides */
} Pattern;

typedef struct {
    Pattern pattern;
    int base;           /* the pointer parameter that it starts from; or -1 */
    uint64_t address;   /* at a typical iteration */
    uint64_t origin;    /* where every axis starts */
    double probability; /* that a trip of its scope makes it */
} SampledAccess;

/* Accesses of one pattern that lie close together, as a stencil's do. They are points of a lattice;
 * entry S of a table counts the points that stay distinct when the tiled axes in S are ignored. */
typedef struct {
    Pattern pattern;
    double count; /* of such streams, each weighted by its probability */
    double points[TILED_SETS];
    double rows[TILED_SETS]; /* also ignoring members of a struct, and the body's loops */
    int halo[AXIS_COUNT];    /* how far the points spread along each axis, in steps */
    int span;                /* bytes from the first member to the end of the last */
    int alignment;           /* a power of two, up to 16, that divides a point's first address */
    int member_bytes;        /* of the widest access that joins members of one point */
    double member_share;     /* such accesses, over the members */
    double extent_bytes;     /* of the array; 0 where unknown */
    bool trails;             /* another stream brings its bytes into L2 */
    unsigned char by_stride[AXIS_COUNT]; /* the axes that it moves along, shortest step first */
    int moving;                          /* how many those are */
} AccessStream;

typedef struct {
    int depth;                           /* of the nest */
    const IrStmt *loops[NEST_MAX_DEPTH]; /* by axis */
    double trips[NEST_MAX_DEPTH];        /* 1 beyond the nest; at depth 0, the first counts gangs */
    bool sizes_known;                    /* otherwise they are taken to be large */
    int lead_in;                         /* masked iterations that align the tiles of axis 0 */
    bool keeps_gang_state;               /* as the nest's first loop says, wherever that now is */
    bool reduces;                        /* the kernel has results */
    bool has_shared_loops;               /* the body holds independent loops */
    double flops;                        /* in one iteration; a library function counts as one */
    int held_words;                      /* most registers that one iteration keeps at once */
    int64_t private_bytes;               /* of its slots; INT32_MAX where one has no fixed size */
    int updates_in_turn;                 /* of a block's copy of an array, in one iteration */
    const IrKernel *kernel;
    VECTOR(int64_t) array_bytes; /* by array result */
    VECTOR(ProfileScope) scopes;
    VECTOR(SampledAccess) accesses;
    VECTOR(AccessStream) streams; /* filled by profile_group */
} Profile;

/* `nest` has its loops in the order in which they will be tiled. */
Profile profile_kernel(Arena *arena, const IrKernel *kernel, const Facts *facts, const Nest *nest);

/* Gathers the accesses into streams. */
void profile_group(Arena *arena, const Facts *facts, Profile *profile);

/* The instructions on one iteration's usual path, with each loop's body counted once. */
double profile_code_size(const Profile *profile);

/* The size of the array that a pointer parameter leads into; 0 where unknown. */
double profile_extent_bytes(const Facts *facts, int base);

#endif
