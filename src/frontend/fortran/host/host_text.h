/* The host text: flang's own, with calls of stubs in place of the `acc` dialect. */
#ifndef HEDDLE_HOST_TEXT_H
#define HEDDLE_HOST_TEXT_H

#include "frontend/fortran/lift/lift.h"

/* What becomes of one operation. All zeros leaves it as it is. */
typedef struct HostEdit {
    Text before, after;
    const char *whole;
    const char *head, *tail; /* in place of what stands around the operations inside it */
    const char **operands;   /* NULL for one that stays */
} HostEdit;

/* ---- host_text.c ---- */

HostEdit *edit_of(FortranFront *front, const MlirOp *op);

/* A name that the text does not have yet. */
const char *fresh_value(FortranFront *front);

/* Adds an operation that stands where `op` does. */
void add_host_op(Text *text, const MlirOp *op, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Gives the name of the value as another type. */
const char *add_conversion(FortranFront *front, Text *text, const MlirOp *op, const char *value,
                           MlirSpan from, const char *to);

/* Leaves the operations inside a construct where it stood. */
void unwrap(FortranFront *front, const MlirOp *op);

/* Turns a `loop` or an `atomic` in host code into plain statements. */
void make_plain(FortranFront *front, const MlirOp *op);

void write_host_text(FortranFront *front, Text *output);

/* ---- host_stubs.c ---- */

/* Opens the stub that the lifter's host values define, for this directive. */
Glue begin_stub(Lifter *lifter, const Directive *directive, bool has_result);

/* Adds the call of the stub that was begun last. Gives the name of its result, an `i64`. */
const char *call_stub(Lifter *lifter, Text *text, bool has_result);

/* Adds a call of a C function that takes one `i64` or none, and declares it. */
void call_function(FortranFront *front, Text *text, const MlirOp *op, const char *name,
                   const char *argument);

void begin_stubs(FortranFront *front);
void end_stubs(FortranFront *front);

/* ---- host_directives.c and host_data.c ---- */

bool is_directive_op(const MlirOp *op);

/* Replaces a directive, or a `do concurrent` that is offloaded; `region` is for a compute one. */
void replace_directive_op(FortranFront *front, const MlirOp *op, IrRegion *region);

/* Keeps the device's copy of an allocatable in `declare` in step with this allocation. */
void follow_allocation(FortranFront *front, const MlirOp *op);

/* The same for an assignment to one, or `move_alloc`. True if it is such. */
bool follow_reallocation(FortranFront *front, const MlirOp *op);

/* True if it is a call of `acc_attach` or its like. */
bool replace_routine_call(FortranFront *front, const MlirOp *call);

/* The variable on the stack that the operation puts on the device until further notice; or NULL.
 * The second takes it off again before a procedure's end. */
FortranVariable *entered_local(const MlirOp *op);
void forget_local(FortranFront *front, const MlirOp *end, const FortranVariable *variable);

Directive describe_directive(Lifter *lifter, const MlirOp *op);
void replace_host_data(Lifter *lifter);

/* ---- host_units.c ---- */

void find_host_units(FortranFront *front, const MlirOp *op);

#endif
