/* Reads the host code that may be a unit, and works out which of its launches are awaited.
 *
 * A unit is host code that does nothing but start regions: compute constructs, `data` constructs
 * that only say `present`, calls of functions made of those, arithmetic on scalars, and one loop
 * around them. Its launches are held back until it ends, or until the host needs them done: to read
 * what they may change, or to change or drop what they may reach by address. The last launch before
 * that is awaited.
 *
 *     apply(p, w);                          launch
 *     length = norm / dot(p, w);      ->    launch, awaited: `dot` returns its sum
 *     combine(x, length, p);                launch
 *
 * Branches and inner loops make a unit open. Then each launch that may be the last is awaited. */
#ifndef HEDDLE_REGION_RUNS_H
#define HEDDLE_REGION_RUNS_H

#include "frontend/c/host/host_reads.h"
#include "frontend/waits.h"

typedef struct {
    Front *front;
    Table sites; /* by directive */
    const Function *function;
    Uses uses;
    unsigned unit_start;
    const Symbols *callees; /* all that a unit can look through; NULL until that is known */
} UnitFinder;

/* Statements that start regions, and hold nothing else. */
typedef struct {
    LaunchWaits waits;
    HostEffects host; /* of the host's code, up to the first sure wait */
    HostEffects held; /* of the regions that may not have been waited for at its end */
    bool may_return;
    Symbols watched;
    VECTOR(Capture *) locals, structs; /* addresses of callees' variables, which a launch copies */
} RegionRun;

/* Clang drops what it rejects, and shows no foreign pragma, so the text itself is checked. */
bool is_blank_between(const Source *source, unsigned at, unsigned end);
bool is_declaration(const Stmt *statement);
bool may_start_unit(const UnitFinder *finder, const Stmt *statement);

/* Whether calls surely reach the definition in this file. In a shared library another may take its
 * place, and GCC then inlines none either. */
bool binds_here(const Front *front, const Symbol *symbol);

/* Whether a unit can look through the finder's function. */
bool is_made_of_regions(const UnitFinder *finder);

/* These fill the empty `run`, if the statement is one: a block's child, or a loop around a unit. */
bool read_unit_child(const UnitFinder *finder, const Stmt *block, int k, RegionRun *run);
bool read_unit_loop(const UnitFinder *finder, const Stmt *loop, RegionRun *run);

/* False, with `run` as it was, if it would grow too long. */
bool extend_region_run(const UnitFinder *finder, RegionRun *run, RegionRun *next);

#endif
