/* What lift_ordered.c takes from lift_assignment.c. */
#ifndef HEDDLE_LIFT_ASSIGNMENT_H
#define HEDDLE_LIFT_ASSIGNMENT_H

#include "frontend/fortran/lift/lift.h"

void assign_element(Lifter *lifter, const Lifted *to, const Lifted *from);
bool is_defined_assignment(const MlirOp *op);
/* The side, mask or bound that a region of the operation computes. */
const Lifted *yielded_by(Lifter *lifter, const MlirOp *op, int region);

bool is_shared_place(const Lifted *place);
bool may_share_memory(const Lifted *a, const Lifted *b);
/* Also by those that do not get it as an argument. */
bool is_seen_by_procedures(const Lifted *place);
/* Whether code here may use host_scratch. */
bool runs_once(const Lifter *lifter);

/* Statements that are lifted on trial, with what they read and write. */
typedef struct {
    IrBlock code, *block;
    LiftedList reads, writes, conflicts, *outer_reads;
    bool called;
} LiftTrial;

void begin_trial(Lifter *lifter, LiftTrial *trial);
/* True if the order of its iterations does not matter. */
bool end_trial(Lifter *lifter, LiftTrial *trial);

#endif
