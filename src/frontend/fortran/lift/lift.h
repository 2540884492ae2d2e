/* Lifting: HLFIR to IR, one operation after another.
 *
 * A value from outside a region is computed again from what the host can tell the launch. Each such
 * fact is a host value: a variable of the region's scope with a definition in the region's stub.
 * Those that the body comes to use are its parameters. So the host reads the descriptor of any
 * array whose place is fixed before the region, as that of `grid%u`, and the region gets an
 * address and bounds. */
#ifndef HEDDLE_LIFT_H
#define HEDDLE_LIFT_H

#include "frontend/arithmetic.h"
#include "frontend/fortran/fortran_front.h"
#include "frontend/glue/stubs.h"

#include <setjmp.h>

/* Fewer elements are better unrolled than launched. */
enum { FEWEST_PARALLEL_ELEMENTS = 32 };

/* All are I64. */
typedef struct {
    const IrExpr *lower, *extent;
    const IrExpr *stride; /* in bytes */
    const IrExpr *origin; /* its first subscript in the whole array; or NULL for `lower` */
} ArrayAxis;

typedef struct Lifted Lifted;

/* Where a section or an element lies in a whole array. */
typedef struct {
    const Lifted *whole;
    const IrExpr *starts[FIR_MOST_AXES];
    const IrExpr *steps[FIR_MOST_AXES]; /* NULL where there is one subscript */
} ArraySection;

/* What an SSA value stands for. One of the first five is set, but for a shape. */
struct Lifted {
    const IrExpr *value;   /* a number */
    const IrExpr *address; /* a place in memory: of an array's first element */
    const IrVar *variable; /* a scalar that needs no address */
    const IrExpr *fixed;   /* the index of a loop, inside it */
    const MlirOp *lazy; /* an array expression, whose elements are computed where they are used */

    const FirType *element;
    const IrExpr *element_bytes;
    int rank;
    const ArrayAxis *axes;
    const ArraySection *section;
    const char *name;
    const FortranVariable *root;
    const IrExpr *presence; /* of an optional argument */
    const IrExpr *guard;    /* under which the host may read there; NULL for always */
    const IrExpr *table;    /* the bytes of the constant that it lies in */
    bool is_contiguous;
    bool is_open;    /* of assumed size */
    bool is_pointed; /* it is a pointer's target, or may be reached under another name */
    bool is_picked;  /* a subscript on the way to it is not constant */
    bool is_closed;  /* by parentheses */
};
typedef VECTOR(const Lifted *) LiftedList;

typedef struct {
    IrParameter parameter;    /* should the body use it */
    const MlirValue *leaf;    /* what the stub is given for it; or NULL */
    const IrExpr *definition; /* otherwise */
    FortranVariable *scalar;  /* of which it is the value */
    FortranVariable *whole;   /* or of a part of which */
    const IrExpr *home;       /* that one's address, if the region may share or assign it */
    const FortranVariable *root;
    int kind, flags; /* of a pointer, as in a HeddleArgument */
    const IrExpr *bytes;
    const ArrayAxis *axes; /* of the array that it points to */
    int rank;
    int field;           /* its offset in a descriptor of `root` */
    const IrExpr *usual; /* for `heddle explain`, where nothing else is known; or NULL */
    bool is_constant;    /* the region has the host's value throughout */
    bool is_index;       /* so it is a parameter only if it is read before its loop */
    bool counts_gangs, is_traced;
} HostValue;

typedef struct {
    const void *key; /* a variable, or the declaration of another name */
    const Lifted *hidden;
} HiddenBinding;

/* A loop directive whose loops are yet to come. */
typedef struct {
    const MlirOp *op;
    IrLoop loop;
    int count;
    IrBlock loops;                     /* those so far */
    IrBlock finals, *innermost_finals; /* what gives their indices values after them */
} PendingDirective;

typedef struct {
    const IrExpr *holds; /* of host values */
    const char *message;
} LaunchCheck;

struct Lifter {
    FortranFront *front;
    Arena *arena;
    IrScope *scope;
    IrBuilder out;
    const MlirOp *root; /* the construct, directive or function */
    const MlirOp *op;   /* the one at hand */
    IrConstruct construct;
    jmp_buf failure;

    Table values;   /* Lifted, by MlirValue */
    Table changing; /* the variables that are assigned more than once */
    Table shadows;  /* Lifted: private copies and indices */
    VECTOR(HiddenBinding) hidden;
    IrVars reducing;
    int parallel_depth, branch_depth;
    int outside; /* above 0 while it evaluates what lies outside the root */
    PendingDirective *directive;
    LiftedList *reads;  /* if set, gets each place that is read */
    bool calls;         /* since this was last cleared */
    Table passed;       /* the variables that internal procedures reach from the region */
    Table prints;       /* by the value that an output statement hands on */
    Table constructors; /* likewise, of arrays */
    const Lifted *result;

    IrFunction *function;    /* or NULL */
    IrRegion *region;        /* or NULL */
    IrRegion *waiting;       /* the same, while its clauses are described */
    const MlirValue *ending; /* the variable that ends at the root */
    bool has_output, has_callee, has_wait;
    IrRegion ruled; /* as the rules leave it */
    int number;     /* in the module */
    Stub stub;
    Table hosts;       /* HostValue, by variable */
    Table definitions; /* the same, by the hash of its definition, or by what was loaded */
    VECTOR(HostValue *) host_values, parameters;
    VECTOR(LaunchCheck) checks;
    IrBlock prologue;
};

static inline const IrExpr *index_constant(const Lifter *lifter, int64_t value) {
    return ir_integer(lifter->scope, IR_I64, value);
}

static inline const IrExpr *scaled(const Lifter *lifter, const IrExpr *a, const IrExpr *b) {
    return ir_binary(lifter->scope, IR_MULTIPLY, a, b);
}

/* ---- lift.c ---- */

Lifter *new_lifter(FortranFront *front, const MlirOp *root, IrScope *scope);

/* Runs `work`. False if that has refused something. */
bool lift_safely(Lifter *lifter, void (*work)(Lifter *lifter));
_Noreturn void lift_refuse(Lifter *lifter, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For a whole text: fills in `is_dead`, `temporaries` and `last_store`. */
void lift_prepare(FortranFront *front);

const Lifted *lifted_of(Lifter *lifter, const MlirValue *value);
const IrExpr *scalar_of(Lifter *lifter, const MlirValue *value);
const IrExpr *index_of_value(Lifter *lifter, const MlirValue *value); /* as an I64 */
const Lifted *lifted_operand(Lifter *lifter, const MlirOp *op, int k);
const IrExpr *scalar_operand(Lifter *lifter, const MlirOp *op, int k);
void lift_bind(Lifter *lifter, const MlirValue *value, Lifted lifted);
const Lifted *lifted_copy(const Lifter *lifter, Lifted lifted);

_Noreturn void refuse_type(Lifter *lifter);

/* The IR's type for a number or a logical. */
IrType scalar_type(Lifter *lifter, const FirType *type);

/* The same value, held in variables where a later store could change it. */
const IrExpr *steady(Lifter *lifter, const IrExpr *expr);
Lifted steady_lifted(Lifter *lifter, Lifted lifted);
const IrVar *new_changing(Lifter *lifter, const char *name, IrType type);

/* Until `unshadow` goes back to an earlier count of `hidden`, the variable stands for `lifted`. */
void shadow(Lifter *lifter, const MlirValue *variable, Lifted lifted);
void unshadow(Lifter *lifter, int count);

/* The operations of a block, from `first` up to `end`. */
void lift_ops(Lifter *lifter, const MlirBlock *block, int first, int end);
/* All but its terminator, which it gives. */
const MlirOp *lift_straight(Lifter *lifter, const MlirBlock *block);

/* One for each kind of operation. It gives its first result, and binds any others. */
typedef Lifted OpLifter(Lifter *lifter, const MlirOp *op);
typedef struct {
    const char *names;
    OpLifter *lift;
    bool is_pure; /* it may be left out if unused, and done again outside the root */
} OpRule;

/* Each ends with a row of zeros. */
extern const OpRule number_rules[], place_rules[], designator_rules[], loop_rules[], branch_rules[],
    array_rules[], assignment_rules[], ordered_rules[], call_rules[];

/* ---- lift_number.c ---- */

/* `a + b` and `a - b` of I64s, with the terms that cancel left out. */
const IrExpr *index_sum(Lifter *lifter, const IrExpr *a, const IrExpr *b);
const IrExpr *index_difference(Lifter *lifter, const IrExpr *a, const IrExpr *b);
/* `x` for `max(x, 0)`, where a negative extent does no harm. */
const IrExpr *unclamped(const IrExpr *extent);
const IrExpr *clamped(Lifter *lifter, const IrExpr *extent);

const IrExpr *number_operation(Lifter *lifter, IrOp op, const IrExpr *left, const IrExpr *right);
/* `name` is that of C's function for doubles. */
const IrExpr *math_call(Lifter *lifter, const char *name, const IrExpr *a, const IrExpr *b);

/* ---- lift_place.c ---- */

/* A new private scalar, array or record. `shape` may be NULL. */
Lifted new_place(Lifter *lifter, const char *name, const FirType *type, const Lifted *shape,
                 bool in_memory);
Lifted with_shape(Lifter *lifter, Lifted place, const Lifted *shape);
/* The place that starts at `address` and has that type. */
Lifted place_of_type(Lifter *lifter, const IrExpr *address, const FirType *type);

/* Of a `fir.alloca` or a `fir.allocmem`. */
Lifted lift_allocation(Lifter *lifter, const MlirOp *op);

const IrExpr *offset_in_base(Lifter *lifter, const IrExpr *address);
/* For the test of whether an assignment's sides overlap. */
void note_read(Lifter *lifter, const Lifted *place);
const IrExpr *load_scalar(Lifter *lifter, const Lifted *place);
void store_scalar(Lifter *lifter, const Lifted *place, const IrExpr *value);
const IrExpr *address_of_place(Lifter *lifter, const Lifted *place);

const IrExpr *known_bytes(Lifter *lifter, const Lifted *place); /* of an element */
const IrExpr *element_count(Lifter *lifter, const Lifted *array);
/* The bytes from its lowest address to its highest, and from the lowest to its first element. */
const IrExpr *hull_bytes(Lifter *lifter, const Lifted *place);
const IrExpr *hull_offset(Lifter *lifter, const Lifted *place);

/* What the descriptor at a place describes, and the reverse. */
Lifted load_descriptor(Lifter *lifter, const Lifted *descriptor, bool is_contiguous);
void store_descriptor(Lifter *lifter, const Lifted *descriptor, const Lifted *described);

/* ---- lift_designator.c ---- */

/* At these I64 offsets from its first element, one for each axis. */
Lifted element_at(Lifter *lifter, const Lifted *array, const IrExpr *const *offsets);

/* ---- lift_host.c ---- */

HostValue *host_of(const Lifter *lifter, const IrVar *variable);
/* Whether the stub can compute it, with the value that the region would. */
bool is_host_expr(const Lifter *lifter, const IrExpr *expr);
/* Equal definitions give one value. */
HostValue *host_define(Lifter *lifter, const char *name, const IrExpr *definition);
HostValue *host_leaf(Lifter *lifter, const char *name, const MlirValue *leaf);
const IrExpr *host_use(const Lifter *lifter, const HostValue *value);
const IrExpr *host_load(Lifter *lifter, IrType type, const IrExpr *address, const IrExpr *guard);

/* For a value outside the root that is not computed again. */
Lifted lift_leaf(Lifter *lifter, const MlirValue *value);
/* For the declaration of a variable outside the root. */
Lifted capture_declared(Lifter *lifter, FortranVariable *variable);
/* For that of an `associate` name, as in `dt => state%dt`, which the region only reads. It is a
 * scalar like any other, and so has the host's value even where its whole is present. */
bool is_firstprivate_name(const Lifter *lifter, const MlirOp *op);
Lifted capture_name(Lifter *lifter, const MlirOp *declare);
/* Makes a place's address, a host value, stand for all of it. */
/* The directive's data clause, or else its other one, that names the variable; or NULL. */
const MlirOp *item_naming(const MlirOp *directive, const FortranVariable *variable, bool in_part,
                          bool is_data);
bool is_c_pointer(const Lifted *place);
void describe_object(Lifter *lifter, HostValue *start, const Lifted *place);
/* Room like that of the array which holds `place`, shared by all gangs; NULL if there is none. */
const IrExpr *host_scratch(Lifter *lifter, const Lifted *place);

/* The first data clause in force that names the variable, or with `in_part` a part; or NULL. */
const char *clause_in_force(Lifter *lifter, const FortranVariable *variable, bool in_part);

/* ---- lift_branch.c ---- */

void lift_region_of(Lifter *lifter, const MlirOp *op, int region);

/* ---- lift_loop.c ---- */

/* These add a loop or a branch, and go on inside it. They give what `leave` takes. */
typedef struct {
    IrBuilder out;
    int parallel_depth, branch_depth, hidden;
    IrStmt *statement;
} LiftNesting;
LiftNesting nesting_here(const Lifter *lifter); /* this one adds nothing */
LiftNesting enter_loop_of(Lifter *lifter, const char *name, const IrExpr *first, const IrExpr *end,
                          IrLoop loop, const IrExpr **index);
LiftNesting enter_if(Lifter *lifter, const IrExpr *condition);
void leave(Lifter *lifter, LiftNesting nesting);

/* The same for Fortran's `first, last, step`. */
LiftNesting enter_do(Lifter *lifter, const char *name, const IrExpr *const range[3], IrLoop loop,
                     const IrExpr **index);

typedef struct {
    LiftNesting nesting;
    const Lifted *place; /* of its variable; NULL where the loop leaves that alone */
    const IrExpr *index, *last, *final;
} DoLoop;

/* The first takes the directive that waits for a loop, if there is one. */
DoLoop open_do(Lifter *lifter, const MlirValue *variable, const MlirValue *const bounds[3]);
void close_do(Lifter *lifter, const DoLoop *opened);

/* For flang's own counting, which the IR's loop takes over. */
void skip_op(Lifter *lifter, const MlirOp *op);

/* For loops whose iterations Fortran itself makes independent. */
IrLoop independent_loop(const Lifter *lifter, bool is_inner);

/* ---- lift_sharing.c ---- */

/* `original` is copied from, unless it is NULL. */
Lifted private_copy_of(Lifter *lifter, const MlirValue *value, const Lifted *original);

/* Copies that stand in for places until `put_back`. */
typedef struct {
    const Lifted *home, *copy;
} PlacePair;
typedef VECTOR(PlacePair) StandIns;
void put_back(Lifter *lifter, const StandIns *stand_ins);

/* Of an `acc.reduction`; and of a place, with an operator as flang spells it. */
void add_reduction_item(Lifter *lifter, const MlirOp *item, IrReductions *reductions,
                        StandIns *stand_ins);
void add_reduction_of(Lifter *lifter, const Lifted *place, MlirSpan operation,
                      IrReductions *reductions);

/* The section that a clause's bounds cut from `array`. */
Lifted bounded_part(Lifter *lifter, const MlirOp *item, const Lifted *array);

/* ---- lift_array.c and lift_assignment.c ---- */

/* The element of any array value, or a scalar itself: a number, or else a place. */
Lifted element_of(Lifter *lifter, const Lifted *array, const IrExpr *const *offsets);
const IrExpr *number_of_element(Lifter *lifter, const Lifted *array, const IrExpr *const *offsets);

bool is_impure_elemental(const MlirOp *op);
/* Lifts the body of an `hlfir.elemental` or its like for one element. */
Lifted elemental_body(Lifter *lifter, const MlirOp *op, int rank, const IrExpr *const *offsets);

/* Opens a loop for each axis, the first innermost, and fills in `offsets`. */
LiftNesting enter_elements(Lifter *lifter, const Lifted *shape, bool is_parallel,
                           const IrExpr **offsets);

/* The sides must not overlap. */
void copy_elements(Lifter *lifter, const Lifted *to, const Lifted *from);
/* A new place with the value. */
Lifted copy_in_memory(Lifter *lifter, const Lifted *value, const FirType *type);

/* ---- lift_call.c and lift_library.c ---- */

/* Lifts all that `routine` names, and all that has been called. */
void lift_routines(FortranFront *front);

/* The variables that a call of an internal procedure passes besides its arguments, as the caller
 * has them. */
MlirValues associated_variables(FortranFront *front, const MlirOp *call);

/* The address of a variable that outlives a routine. */
const IrExpr *global_address(Lifter *lifter, const FortranVariable *variable);
/* The bytes of a constant's initializer, as an IR_STRING; or NULL. */
const IrExpr *constant_table(Lifter *lifter, const MlirOp *global);

/* A call of flang's runtime or the math library. False if it is neither. */
bool lift_library_call(Lifter *lifter, const MlirOp *call, const char *name, Lifted *result);
bool stops_program(const MlirOp *op);
void lift_stop(Lifter *lifter, const char *message);

/* ---- lift_region.c ---- */

/* Adds the root's region to the module, and its captures to the translation. */
void lift_construct(Lifter *lifter, IrRegion *region);

/* The user's name for a `func.func`. */
const char *procedure_name(const MlirOp *function);

/* ---- host/ ---- */

/* C text for the address of a `fir.global`. */
const char *symbol_address(FortranFront *front, const MlirOp *global);

#endif
