/* Whether host code may run before the regions ahead of it have run. */
#ifndef HEDDLE_HOST_READS_H
#define HEDDLE_HOST_READS_H

#include "frontend/c/lower/lower.h"

/* Those of a host function. A variable that a GNU nested function names counts as addressed. */
Uses function_uses(const Front *front, const Function *function);

/* What host code does to start some regions, and what those regions may change of the host. */
typedef struct {
    Symbols read, assigned;
    bool loads_reals, loads_others;
    bool assigns_memory;         /* to which a pointer may lead */
    Symbols by_address, written; /* scalar variables that regions share with the host */
    Symbols changed_records;     /* struct variables that regions may write */
    bool stores_reals, stores_others, calls;
    bool stores_far; /* through a pointer that is not among a region's arguments */
} HostEffects;

bool symbols_have(const Symbols *symbols, const Symbol *symbol);
void symbols_add(Arena *arena, Symbols *symbols, Symbol *symbol);

/* False if the expression does more than read. */
bool effects_add_read(Arena *arena, HostEffects *effects, const Expr *expr);
/* The same for a struct that is copied. */
bool effects_add_copy(Arena *arena, HostEffects *effects, const Expr *record);
void effects_add_region(Arena *arena, HostEffects *effects, const Stmt *construct,
                        const RegionSite *site);
void effects_merge(Arena *arena, HostEffects *into, const HostEffects *from);

/* Those of all its regions, which `sites` has by directive, and what its host code assigns. */
HostEffects effects_of_function(Arena *arena, const Function *function, const Table *sites);

/* Whether a pointer may lead to the variable, given the `function` that names it. */
bool is_exposed(const Uses *function, const Symbol *symbol);

/* Whether nothing can tell if the host code `later` runs before the regions `earlier`, provided
 * that no argument of theirs points at an exposed variable that it reads. */
bool may_run_early(const HostEffects *earlier, const HostEffects *later, const Uses *function);

#endif
