/* Shapes: what is left of a language's types. They let messages say `s->scheme` for "8 bytes into
 * s", and tell a launch where structs end and where pointers lie. See docs/internals/ir.md. */
#ifndef HEDDLE_SHAPE_H
#define HEDDLE_SHAPE_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *text;    /* as in C: `grid[2][5].mass`; NULL where the shape does not say */
    int64_t offset;      /* into that member or element */
    const char *pointee; /* the shape of the struct that it points to; or NULL */
} IrPlace;

/* The size of an object; 0 where that is not known, and for a pointer's shape or NULL. */
int64_t ir_shape_bytes(const char *shape);

/* The size of the struct that the shape is, or is an array of, or points to; otherwise 0. */
int64_t ir_shape_struct_bytes(const char *shape);

/* Whether the object is one pointer. */
bool ir_shape_is_pointer(const char *shape);

/* Visits the offset of each pointer that lies from `first` up to `end`. */
typedef void ShapeVisitor(void *context, int64_t offset);
void ir_shape_pointers(const char *shape, int64_t first, int64_t end, ShapeVisitor *visit,
                       void *context);

/* What lies `offset` bytes into the object `name`, or past the pointer `name`. `shape` may be NULL.
 */
IrPlace ir_place_at(Arena *arena, const char *name, const char *shape, int64_t offset);

#endif
