/* The bytes that one launch of a region reaches through a pointer, for pointers that no data clause
 * gives a length.
 *
 * Too small a range would let a kernel stray, and too large a one would copy memory that is not the
 * array's. So it is found twice: intervals bound it from outside, and from inside the iterations
 * at the ends of each loop and where its conditions turn. There is an answer only where the two
 * agree. A condition on data is taken to hold sometimes. */
#ifndef HEDDLE_FOOTPRINT_H
#define HEDDLE_FOOTPRINT_H

#include "ir/ir.h"

typedef struct {
    const IrValue *arguments; /* one for each parameter */
    /* Fetches `bytes` at `offset` from where a parameter points: the value that a shared scalar
     * starts with, or memory that the region does not write. False if it cannot. */
    bool (*read)(void *context, int parameter, int64_t offset, size_t bytes, void *value);
    void *context;
} FootprintInputs;

/* Offsets from the pointer; equal if nothing is reached. */
typedef struct {
    int64_t first, end;
} Footprint;

bool footprint_find(const IrRegion *region, int parameter, const FootprintInputs *inputs,
                    Footprint *footprint);

/* For a pointer that may be the end of an array: whether the region is sure to use memory at or
 * above it, as the first and last trips of its loops show with the integers that they load. */
bool footprint_goes_up(const IrRegion *region, int parameter, const FootprintInputs *inputs);

/* What is reached through one of the pointers that a parameter leads to, as in `rows[i][j]`. */
typedef struct {
    int64_t slot; /* the offset of that pointer */
    Footprint reach;
    bool is_written;
    bool is_certain; /* some access is under no condition on data */
} RowFootprint;
typedef VECTOR(RowFootprint) RowFootprints;

/* By slot. The loops that pick a slot are followed trip by trip, so rows may differ in length. */
bool footprint_of_rows(Arena *arena, const IrRegion *region, int parameter,
                       const FootprintInputs *inputs, RowFootprints *rows);

#endif
