/* A schedule: every decision about how a kernel runs, as data. Pragmas, schedule files, the
 * planner and `heddle explain` share this one form and its text.
 *
 * In a request, 0 and empty mean "left open". Lists go innermost loop first; the third entry of
 * `block` and `coarsen` applies to the third loop, and loops further out go to the grid. */
#ifndef HEDDLE_SCHEDULE_H
#define HEDDLE_SCHEDULE_H

#include "analysis/nest.h"

/* The optimizations that HEDDLE_DISABLE names, as a set. */
enum {
    OPTIMIZE_COARSEN = 1,
    OPTIMIZE_SPLIT = 2, /* also loop order, merging nested loops, and teams smaller than a block */
    OPTIMIZE_SPECIALIZE = 4,
    OPTIMIZE_UNROLL = 8,
    OPTIMIZE_FUSE = 16,
    OPTIMIZE_FISSION = 32,
    OPTIMIZE_OVERLAP = 64,
    OPTIMIZE_READ_ONLY = 128, /* and `restrict` */
    OPTIMIZE_ALL = 255,
};

enum {
    SCHEDULE_MAX_FACTOR = 32, /* of `coarsen`, along one loop */
    SCHEDULE_MAX_COPIES = 64, /* the product of those factors */
    SCHEDULE_MAX_THREADS = 1024,
    SCHEDULE_MAX_BLOCK_DEPTH = 64, /* the third entry of `block` */
    SCHEDULE_MAX_UNROLL = 64,
    SCHEDULE_MAX_TILE = 65536,
    SCHEDULE_MAX_SWEEPS = 64,
};

typedef enum { LAYOUT_OPEN, LAYOUT_STRIDED, LAYOUT_ADJACENT } Layout;

typedef enum { STORES_OPEN, STORES_CACHED, STORES_STREAMED } Stores;

/* With the region before. */
typedef enum { FUSION_OPEN, FUSION_ASKED, FUSION_REFUSED } Fusion;

/* A loop of the parallel nest. A request may give only the name of its index. */
typedef struct {
    int number; /* from 1, the outermost as written; or 0 */
    const char *text;
} LoopId;

typedef struct {
    LoopId loop;
    int64_t chunks;
} ScheduleSplit;

typedef struct {
    const char *name;
    VECTOR(int64_t) values; /* empty: any value that is met */
} ScheduleSpecialization;

/* `unroll(+3: 4)`: the loop that many lines after the directive. Factor -1 is "in full". */
typedef struct {
    int line_offset, factor;
} ScheduleUnroll;

typedef struct {
    int block[3];   /* threads; a kernel whose `lanes` exceed 1 has a block of one dimension */
    int coarsen[3]; /* iterations per thread */
    Layout layout;
    int lanes;     /* threads that share an inner parallel loop: 1, 2, 4 .. 32, or block[0] */
    int registers; /* a cap; 0 is none */
    /* `inner_unroll(4)`: the factor for the body's innermost sequential counted loops, with their
     * loads first. 1 leaves them to the back end. */
    int unroll;
    VECTOR(LoopId) order; /* innermost first; the others keep their order */
    VECTOR(ScheduleSplit) splits;
    /* `split(j: *, i: *)`: these go innermost, and their iterations are numbered as one loop's. The
     * first entries of `block` and `coarsen` apply to that, and those of the others are 1. */
    VECTOR(LoopId) flattened;
    VECTOR(ScheduleSpecialization) specializations;
    VECTOR(ScheduleUnroll) unrolls;
    Fusion fusion;
    VECTOR(int) fissions; /* `fission(+6)`: cut that many lines after the directive */

    /* For a CPU, where `coarsen` counts vectors, and `lanes` above 1 picks inner loops for them. */
    int vector;    /* lanes; 1 leaves vectors to the C compiler */
    int tile[3];   /* iterations of the two innermost loops that run together, for the cache */
    Stores stores; /* `stream(1)` */
    int wavefront; /* the most sweeps in one; 1 is none */
} Schedule;

/* The threads of a `block`, or the copies of a `coarsen`. */
static inline int volume_of(const int sizes[3]) {
    return sizes[0] * sizes[1] * sizes[2];
}

/* The positions in a nest of `depth` loops, innermost first, once the numbered `order` is applied.
 */
void ordered_positions(const Schedule *schedule, int depth, int positions[NEST_MAX_DEPTH]);

/* Reads clauses, each replacing its part of `schedule`, which an error leaves as it was. `at` is
 * where they stand. Entries that `block` and `coarsen` leave out are 1. */
bool schedule_parse(Arena *arena, const char *clauses, Location at, Schedule *schedule,
                    Diagnostics *diagnostics);

/* The clauses that are not open, so that schedule_parse gives the same schedule back. */
const char *schedule_text(Arena *arena, const Schedule *schedule);

/* "strided" or "adjacent"; an open layout counts as strided. */
const char *schedule_layout_name(Layout layout);

/* Reads the value of HEDDLE_DISABLE, which may be NULL, into a set of OPTIMIZE_*. */
bool schedule_parse_disabled(const char *list, unsigned *disabled, Diagnostics *diagnostics);

typedef struct ScheduleFile ScheduleFile;

/* A file has a line `FILE:FUNCTION:ORDINAL CLAUSES` for each region, and may begin with the line
 * `heddle-schedule 1`. FILE matches a source when either path ends with the other, in whole
 * components. Lines for one region add up, in order. NULL after an error. */
const ScheduleFile *schedule_file_read(Arena *arena, const char *path, Diagnostics *diagnostics);

typedef struct {
    const char *file, *function;
    int ordinal;
} RegionName;

/* Warns of each line that names none of `regions`. Unless `source` is NULL, lines for other files
 * than that are passed over. */
void schedule_file_check(const ScheduleFile *file, const RegionName *regions, int count,
                         const char *source, Diagnostics *diagnostics);

/* The line that starts a schedule file. */
void schedule_print_version(Text *text);

/* What is asked of one region: its pragma's clauses (or NULL), then its line in `file` (or NULL),
 * less what `disabled` rules out. */
bool schedule_request(Arena *arena, const char *pragma, const ScheduleFile *file, Location region,
                      const char *function, int ordinal, unsigned disabled, Schedule *request,
                      Diagnostics *diagnostics);

/* Of nest->loops[position]. It is spelt as the loop's index, unless another has that name. */
LoopId loop_id(Arena *arena, const Nest *nest, int position);

/* The position in the nest, or -1 unless exactly one loop is meant. */
int find_loop(const Nest *nest, LoopId id);

#endif
