/* Sets of address ranges that do not overlap, with every operation logarithmic.
 *
 * A node lies inside the record that it stands for, so nothing here allocates. */
#ifndef HEDDLE_RANGE_TREE_H
#define HEDDLE_RANGE_TREE_H

#include <stddef.h>
#include <stdint.h>

typedef struct RangeNode {
    uintptr_t start, end; /* `end` is past the last byte, and above `start` */
    struct RangeNode *lower, *higher;
} RangeNode;

/* All zeros is an empty one. */
typedef struct {
    RangeNode *root;
} RangeTree;

static inline void range_set(RangeNode *node, const void *start, size_t bytes) {
    node->start = (uintptr_t)start;
    node->end = (uintptr_t)start + bytes;
}

/* The node must overlap none in the tree. */
void range_insert(RangeTree *tree, RangeNode *node);
void range_remove(RangeTree *tree, RangeNode *node);

/* The lowest range that holds `address` or lies above it, or NULL. */
RangeNode *range_from(const RangeTree *tree, uintptr_t address);

/* The lowest range that overlaps the `bytes` at `start`, or NULL. */
RangeNode *range_find(const RangeTree *tree, uintptr_t start, size_t bytes);

#endif
