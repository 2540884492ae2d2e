/* The values, equal for all threads of a launch, that decide what a kernel does. */
#ifndef HEDDLE_SPECIALIZATION_CANDIDATES_H
#define HEDDLE_SPECIALIZATION_CANDIDATES_H

#include "ir/kernel.h"

enum {
    DECIDES_BRANCH = 1,
    DECIDES_TRIPS = 2,
    DECIDES_STRIDE = 4,
    DECIDES_DIVISOR = 8,
    DECIDES_OFFSET = 16, /* of an array's elements, as a lower bound does */
};

typedef struct {
    const IrExpr *value; /* an integer: a parameter, or the load of a member (places.h) */
    unsigned roles;
    VECTOR(int64_t) compared_with; /* the constants that branches test it against */
} SpecializationCandidate;
typedef VECTOR(SpecializationCandidate) SpecializationCandidates;

/* The bounds of the loops that gangs share do not count: they decide only how much is done. */
SpecializationCandidates find_specialization_candidates(const IrScope *scope,
                                                        const IrKernel *kernel);

/* "a branch and a stride" */
const char *specialization_roles_text(Arena *arena, unsigned roles);

#endif
