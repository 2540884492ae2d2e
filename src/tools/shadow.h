/* The memory that a region's sequential run sees. It reads the device's as it needs it and keeps
 * its stores to itself, so the device can then run from the same inputs.
 *
 * It also remembers which iteration last touched each element, and so finds the races that one
 * lucky order of threads would hide. */
#ifndef HEDDLE_SHADOW_H
#define HEDDLE_SHADOW_H

#include "base/table.h"
#include "jit/observer.h"

typedef struct Watch Watch;

typedef struct {
    uintptr_t start, end;
} Range;

/* A load or store in the source. */
typedef struct {
    Location at;
    IrType type;      /* IR_VOID for a copy of bytes */
    const char *name; /* of the array or scalar, or NULL */
    int parameter;    /* that points to it, or -1 */
    bool is_scalar;
    bool combines;     /* an atomic or a reduction: iterations may meet here */
    bool unchecked;    /* a scalar of which each thread may have had its own */
    const char *shape; /* of what the parameter points to, or NULL */
    Watch *watch;      /* or NULL */
    /* For one launch: */
    uintptr_t base;
    Range reach; /* of a site that loads pointers: where it found them */
    double largest_stored, largest_input;
} Site;

/* One of the axes of the Fortran array that a parameter points to. */
typedef struct {
    int parameter;
    int64_t lower, stride;
} LaunchedAxis;

typedef enum { RACE_WRITE_WRITE, RACE_WRITE_READ, RACE_READ_WRITE } RaceKind;

typedef struct {
    const Site *site; /* of the later access; NULL if there was no race */
    uintptr_t address;
    RaceKind kind;
    int loop_line;
    bool is_update; /* the statement that read it also writes it */
} Race;

/* Of a granule of memory. Iterations are numbered in the order in which they start. */
typedef struct {
    Site *site; /* of the last store, in its first granule */
    uint32_t written, read;
} Cell;

typedef struct {
    uintptr_t start;
    unsigned char *bytes, *before; /* `before` is NULL until the first store */
    Cell *cells;
    int granule_bits;
} Page;

typedef struct {
    int line;
    IrReducer op; /* by which the loop only accumulates into the variable; or IR_NO_REDUCER */
} SharingLoop;

/* A scalar or an array of the region's own, which the threads of some loops would share. */
struct Watch {
    const char *name;
    bool is_scalar;
    VECTOR(SharingLoop) loops;
    /* The first read of a scalar's value that another iteration left, and in which of those loops.
     * heddle often gives the sequential result all the same. */
    const Site *carried;
    SharingLoop carried_by;
    bool was_reported;
    /* For one life of the variable: */
    Range memory;
    Cell *cells; /* one for each byte */
    size_t room;
};

/* Where no cell's own store starts, but an earlier cell's goes on. */
extern Site continued_site;

enum { SHADOW_DEEPEST_LOOP = 32, SHADOW_SPARE_VALUES = 64, SHADOW_VALUE_BYTES = 32 };

typedef struct {
    Arena *arena;
    const ObservedLaunch *launch; /* NULL on the host */
    size_t page_bytes;
    VECTOR(Page *) pages;
    Table page_at;          /* by start */
    uintptr_t stack_top;    /* above the sequential run's own variables */
    VECTOR(Range) heap;     /* what it allocated */
    VECTOR(Range) privates; /* copies of firstprivate arrays */
    VECTOR(const Site *) pointer_loads;
    VECTOR(LaunchedAxis) axes;
    const char *obstacle; /* why the result cannot be trusted, or NULL */
    DeviceError error;
    uint32_t clock;
    int depth;
    struct {
        uint32_t first, current;
        int line;
    } loops[SHADOW_DEEPEST_LOOP];
    Race race;
    double largest_input; /* since the last store */
    unsigned next_spare;
    _Alignas(16) unsigned char spares[SHADOW_SPARE_VALUES][SHADOW_VALUE_BYTES];
} Shadow;

Shadow *shadow_create(Arena *arena, const ObservedLaunch *launch);

/* ---- For the sequential run ---- */

const void *shadow_load(Shadow *shadow, Site *site, const void *address);
void shadow_read(Shadow *shadow, Site *site, const void *address, void *value, size_t bytes);
void shadow_write(Shadow *shadow, Site *site, void *address, const void *value, size_t bytes);
void shadow_begin_life(Shadow *shadow, Watch *watch, const void *address, size_t bytes);

/* `step` is the line of a parallel loop that is entered, or one of these. */
enum { NEXT_ITERATION = -1, LEAVE_LOOP = -2 };
void shadow_step_loop(Shadow *shadow, int step);

/* ---- Afterwards ---- */

bool shadow_is_private(const Shadow *shadow, uintptr_t address);

/* Reads into `bytes` what the real memory now holds; bytes of no allocation are left alone. */
void shadow_fetch(Shadow *shadow, const Page *page, unsigned char *bytes);

/* Puts back, in the real memory, what the sequential run started from. */
void shadow_restore(Shadow *shadow);

/* ---- difference.c: compares that with what a device left, and puts it in words ---- */

typedef struct {
    Location at;         /* of the store; unknown where only the device wrote */
    const char *message; /* NULL if all agrees */
} Difference;

/* The one at the lowest address. A negative `tolerance` stands for the defaults. */
Difference first_difference(Shadow *shadow, double tolerance);

const char *race_text(const Shadow *shadow);

#endif
