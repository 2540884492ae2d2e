/* What a region may write, as places (analysis/places.h). By it a launch forgets what it knew of
 * the device's memory, and no more than that. */
#ifndef HEDDLE_REGION_STORES_H
#define HEDDLE_REGION_STORES_H

#include "prepare/parameter.h"

/* As a holder: the store goes through a pointer that no launch can follow. It is "blind". */
enum { NO_HOLDER = -1 };

typedef struct {
    Member place;
    int64_t bytes;   /* 0: anywhere in the memory that the place lies in */
    bool only_reals; /* which, under strict aliasing, leave integers and pointers alone */
    bool escapes;    /* the address goes where blind stores may get it from */
} RegionStore;

typedef struct {
    VECTOR(RegionStore) list;
    bool moves_pointers; /* it leaves pointers in memory, where the program may find them */
} RegionStores;

void add_stores(Arena *arena, RegionStores *stores, const IrKernel *kernel,
                const Parameter *parameters);

/* Of the statements of the places' kernel alone. Without `parameters`, all count as bound. */
void add_block_stores(Arena *arena, RegionStores *stores, const Places *places,
                      const Parameter *parameters);

/* Whether stores of reals cannot change the member, for code with that scope. */
bool is_safe_from_reals(const IrScope *scope, Member member);

/* Whether the stores may change the member even where all pointers lead apart. */
bool may_change_member(const RegionStores *stores, const IrScope *scope, Member member);

#endif
