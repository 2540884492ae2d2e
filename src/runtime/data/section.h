/* The variables of data clauses, as plain ranges of host memory. */
#ifndef HEDDLE_SECTION_H
#define HEDDLE_SECTION_H

#include "runtime/data/host_range.h"
#include "runtime/gpu.h"

/* What a clause or a launch needs of the present table: an action on one object, on one row of a
 * section over pointers, or on the array of those pointers. */
typedef struct {
    const char *name;
    int action, flags;
    char *start; /* of its hull: the bytes from its first element to its last */
    size_t bytes;
    char *base;              /* where element 0 would be */
    const void *pointer;     /* the address of the pointer that `base` was read from, or NULL */
    size_t descriptor_bytes; /* as in HeddleData */
    /* If it has gaps: its subscripts, down to the one within which it has none. */
    int gap_depth;
    const HeddleDimension *dimensions;
    const void *root; /* the value of the argument through which kernels would reach it */
    size_t promised;  /* in place of `bytes`; see nvc_promise */

    Mapping *mapping;  /* the one that it holds a structured reference to */
    bool attached;     /* leaving it detaches its pointer */
    bool renews_guess; /* it lies in a guess, which comes from the host again and goes back */
    bool was_uploaded; /* entering it has copied it in */
    bool is_inferred;  /* no clause says so */
    bool is_table;     /* the array of pointers to the rows of its section */
    bool is_total;     /* its region does nothing with it but reduce into all of it */
} Need;

/* A growable array that keeps its memory when emptied. All zeros is an empty one. */
typedef struct {
    Need *items;
    size_t count, capacity;
} Needs;

static inline HostRange need_range(const Need *need) {
    return (HostRange){need->start, need->bytes};
}

void needs_add_variable(Needs *needs, HeddleSite site, const HeddleData *data);

/* By address, and the larger of two with one address first. */
void needs_sort(Needs *needs);

/* A need's runs are its parts between gaps. */
size_t need_run_count(const Need *need);
char *need_run(const Need *need, size_t index, size_t *bytes);

/* Visits boxes that hold just the need's elements, less the ranges of `holes`. */
typedef void BoxVisitor(void *context, char *start, const DeviceBox *box);
void boxes_visit(const Need *need, const RangeTree *holes, BoxVisitor *visit, void *context);

#endif
