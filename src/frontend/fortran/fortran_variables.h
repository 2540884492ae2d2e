/* The variables of a procedure: which one a value stands for, and how each is used. */
#ifndef HEDDLE_FORTRAN_VARIABLES_H
#define HEDDLE_FORTRAN_VARIABLES_H

#include "frontend/fortran/mlir/mlir.h"

#define COMPUTE_OPS "acc.parallel acc.kernels acc.serial"
#define CLAUSE_OPS                                                                                 \
    "acc.copyin acc.create acc.present acc.nocreate acc.attach acc.deviceptr acc.getdeviceptr "    \
    "acc.update_device acc.use_device acc.private acc.firstprivate acc.reduction acc.cache "       \
    "acc.declare_device_resident acc.declare_link"

enum {
    USE_READ = 1,
    USE_WRITE = 2,
    USE_INDEX = 4,    /* a `do` loop starts on it */
    USE_PASSED = 8,   /* to a procedure that may change it */
    USE_ADDRESS = 16, /* in any other way that needs it in memory */
    USE_CLAUSE = 32,  /* a data clause names it */
    USE_REDUCED = 64,
    USE_PRIVATE = 128,
};

typedef struct {
    const MlirOp *op;
    unsigned kinds;
} VariableUse;

typedef struct {
    int first, last; /* of `order` */
} OpRange;

typedef struct FortranVariable {
    const char *name;      /* NULL for a temporary of flang's */
    const MlirValue *home; /* its storage, as the procedure first has it */
    const MlirOp *declare; /* or NULL */
    const MlirOp *global;  /* the `fir.global` that is its storage; or NULL */
    bool is_local, is_dummy, is_optional, is_constant, is_intent_in;
    bool is_target;           /* a pointer or another name may lead to it */
    bool is_overlaid;         /* by `equivalence` */
    bool is_nested;           /* internal procedures reach it too */
    unsigned kinds;           /* of all its uses */
    VECTOR(VariableUse) uses; /* in the order of the text */
    VECTOR(OpRange) live;     /* once asked for: where a value in it may yet be read */
    bool knows_live;
} FortranVariable;

/* The variable that the value is, or else of which it is a part or a target. NULL without one. */
FortranVariable *variable_of(const MlirValue *value);
FortranVariable *variable_under(const MlirValue *value);

/* Whether a scalar with these uses must have an address. A call can do with a copy of an index or
 * of a reduction's variable. */
static inline bool needs_memory(unsigned kinds) {
    return !(kinds & USE_REDUCED) &&
           kinds & (kinds & USE_INDEX ? USE_ADDRESS : USE_ADDRESS | USE_PASSED);
}

/* Whether it is the table through which an internal procedure reaches its host's variables. */
static inline bool is_host_link(const MlirValue *value) {
    return value->type_text.start && starts_with(value->type_text.start, "!fir.ref<tuple<");
}

/* Whether it is all of one, as a clause may name it. */
static inline bool is_common_block(const FortranVariable *variable) {
    return variable && variable->global && !variable->declare;
}

/* The kinds of its uses in the operation. */
unsigned uses_within(const FortranVariable *variable, const MlirOp *op);

/* Whether it has one value for as long as its procedure runs. */
bool never_changes(const FortranVariable *variable);

/* Whether nothing reads the value that the operation leaves in a scalar or a pointer. */
bool is_dead_after_op(FortranVariable *variable, const MlirOp *op);

/* The `func.func` of a call, or NULL; and whether it surely leaves that argument alone. */
const MlirOp *callee_of(const MlirOp *call);
bool only_reads_argument(const MlirOp *call, int k);

bool has_fortran_attribute(const MlirOp *op, const char *word);

/* The user's name in one that flang has mangled, such as `_QMmeshFsweepEu`. */
const char *source_name(Arena *arena, const char *mangled);

/* A `do` loop that a jump has turned into blocks:
 *
 *     store trips; store first -> index; br header
 *     header: cond_br (trips > 0) body, exit
 *     ...     store trips - 1; store index + step; br header
 */
typedef struct {
    const MlirValue *first, *last, *step, *index;
    const MlirOp *setup; /* the first of the two stores */
} BlockLoop;

/* Of the branch into a header; false if it is no such loop. */
bool match_block_loop(const MlirOp *entry, BlockLoop *loop);

/* The store with which a loop's body gives its index this argument's value; or NULL. */
const MlirOp *index_store(const MlirValue *argument);

#endif
