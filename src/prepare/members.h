/* Members: options, sizes and pointers that a kernel loads from a place (analysis/places.h).
 * Where a launch can read them on the host, they are specialized and tested like any argument.
 *
 *     kernel(grid):               ->    kernel(grid, n, known):
 *         for i < *(grid + 8)               for i < (known & 1 ? n : *(grid + 8))
 *
 * Legal unless the region writes that place, which a launch rules out before it sets the bit. */
#ifndef HEDDLE_MEMBERS_H
#define HEDDLE_MEMBERS_H

#include "prepare/prepare.h"

/* As ir/shape.h has it; or NULL. */
const char *holder_shape(const PreparedRegion *region, const IrKernel *kernel, Member member);

/* "grid->u" */
const char *member_name(Arena *arena, const PreparedRegion *region, const IrKernel *kernel,
                        Member member);

/* Gives a parameter to each integer member that steers a kernel or bounds its nest, and for a GPU
 * to each that the launch program tests, each pointer and each integer of a subscript too. It adds
 * `known` last. True if there was one. */
bool add_member_parameters(Arena *arena, PreparedRegion *prepared, bool is_for_gpu);

/* A copy of `kernel` in which `known` is settled. */
IrKernel with_members(Arena *arena, const PreparedRegion *prepared, const IrKernel *kernel,
                      uint64_t known);

/* The same, where all members are known, or none. */
static inline IrKernel with_mirrors(Arena *arena, const PreparedRegion *prepared,
                                    const IrKernel *kernel, bool hold) {
    return with_members(arena, prepared, kernel, hold ? UINT64_MAX : 0);
}

#endif
