/* The IR: a small, typed, structured tree. Loops stay loops.
 *
 * Values are scalars. Memory is bytes: arrays, structs and variables whose address is taken are
 * reached by loads and stores at computed addresses, so no C type survives here.
 *
 * Expressions are pure, immutable and may be shared. Statements hold every effect and have one
 * owner. Variables are mutable and immutable in description: they too may be shared by copies of
 * a body.
 *
 * The stored form has the directives as they were written. What is marked "by the rules" is set
 * when it is loaded (region/rules.h), and what is marked "lowered" by the passes after them. */
#ifndef HEDDLE_IR_H
#define HEDDLE_IR_H

#include "base/arena.h"
#include "base/diagnostic.h"

#include <stdbool.h>
#include <stdint.h>

/* F80 is x87 extended precision in 16 bytes. C32, C64 and C80 are complex, named by their parts. */
typedef enum {
    IR_VOID,
    IR_I8,
    IR_U8,
    IR_I16,
    IR_U16,
    IR_I32,
    IR_U32,
    IR_I64,
    IR_U64,
    IR_F32,
    IR_F64,
    IR_F80,
    IR_C32,
    IR_C64,
    IR_C80,
    IR_POINTER,
} IrType;
enum { IR_TYPE_COUNT = IR_POINTER + 1 };
enum { IR_LARGEST_SCALAR = 32 };   /* the bytes of a C80 */
enum { WIDEST_ACCESS_BYTES = 16 }; /* of one load or store, once several are combined */

/* Integers and pointers are extended to 64 bits by their sign; F32 and F64 are held as doubles. */
typedef union {
    int64_t integer;
    double real;
} IrValue;

typedef enum {
    IR_SCALAR, /* holds a value of its type */
    IR_SLOT,   /* private memory; as an expression it is the address, and it is never assigned */
    IR_BLOCK_SLOT, /* lowered: a slot of which a GPU block has one, in shared memory */
} IrStorage;

typedef struct {
    int id;           /* dense within its scope, so that analyses can index by it */
    const char *name; /* the user's name, for messages; NULL for a temporary */
    IrType type;      /* IR_POINTER for a slot */
    IrStorage storage;
    int64_t bytes; /* of a slot; 0 where its IR_DECLARE computes the size */
    int alignment; /* of a slot */
    bool is_bound; /* a parameter that gives an array's shape: a bound, an extent or a stride */
    int width;     /* lowered: the target of an IR_LOAD_WIDE holds this many values */
    int lanes;     /* lowered: it is a vector of this many; see lanes.h */
} IrVar;
typedef VECTOR(const IrVar *) IrVars;

/* Where new nodes, variables and labels of one body come from. A pass that works on a copy of a
 * body copies its scope, with an arena of its own. */
typedef struct {
    Arena *arena;
    int variable_count, label_count;
    bool has_strict_aliasing; /* types tell the body's memory apart; see analysis/aliasing.h */
} IrScope;

/* A variable at file scope that a function uses. A region gets its globals as parameters. */
typedef struct {
    const char *name;
    int index; /* in its module, and in the table of addresses that the host code supplies */
    bool is_constant;
    const char *shape; /* for messages (shape.h); or NULL */
} IrGlobal;

/* A function that every device supplies: math.h, printf and their like. See library.h. */
typedef struct IrLibraryFunction IrLibraryFunction;

/* Operands have the type of the result, except as noted. Signed overflow is undefined, as in C.
 * On types narrower than 32 bits, an operation is done in I32 and the result truncated. */
typedef enum {
    IR_CONSTANT, /* of an integer type, F32, F64 or IR_POINTER; others are cast from these */
    IR_VARIABLE,
    IR_GLOBAL, /* its address */
    IR_STRING, /* the address of constant bytes */
    IR_LOAD,   /* from a naturally aligned address */
    IR_CAST,   /* as C converts; pointers convert to and from I64 and U64 only */
    IR_NEGATE,
    IR_COMPLEMENT,
    IR_REAL, /* the parts of a complex value */
    IR_IMAGINARY,
    IR_COMPLEX, /* from its two parts */
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_DIVIDE,
    IR_REMAINDER,
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_SHIFT_LEFT,
    IR_SHIFT_RIGHT,
    IR_MIN,   /* b < a ? b : a */
    IR_MAX,   /* b > a ? b : a */
    IR_EQUAL, /* comparisons take two operands of one type, and give an I32 of 0 or 1 */
    IR_NOT_EQUAL,
    IR_LESS,
    IR_LESS_EQUAL,
    IR_GREATER,
    IR_GREATER_EQUAL,
    IR_LOGICAL_AND, /* I32 operands; the second is evaluated only if needed; gives 0 or 1 */
    IR_LOGICAL_OR,
    IR_OFFSET,       /* a pointer plus an I64 number of bytes */
    IR_SELECT,       /* an I32 condition and two values, of which only the chosen is evaluated */
    IR_FMA,          /* a * b + c, rounded once where the device has the instruction; F32 or F64 */
    IR_MATH,         /* a pure library function of its operands */
    IR_LOOKUP,       /* the integer, F32 or F64 in a table (an IR_STRING) at an aligned I64 offset;
                        outside the table, its last one */
    IR_THREAD_INDEX, /* lowered: threadIdx, blockIdx and gridDim along `axis`, as I32 */
    IR_BLOCK_INDEX,
    IR_GRID_SIZE,
    IR_ELEMENT,    /* lowered: value number `axis` of its operand, a variable with a width */
    IR_SPREAD,     /* lowered: its operand in each of `axis` lanes; these five are in lanes.h */
    IR_RAMP,       /* 0, 1, 2 and so on in `axis` lanes */
    IR_LOAD_LANES, /* [address, mask]: adjacent values; lanes outside the mask touch no memory */
    IR_LANE,       /* [vector, I32 number] */
    IR_LANE_BITS,  /* [mask]: a U32 with a bit for each lane */
} IrOp;
enum { IR_OP_COUNT = IR_LANE_BITS + 1, IR_MAX_OPERANDS = 3 };

enum {
    IR_VOLATILE = 1,  /* on a load, store or unit's launch: never shared, moved or dropped */
    IR_READ_ONLY = 2, /* lowered, on a load: global memory that the kernel does not write */
    IR_EXACT = 4,     /* on an integer cast: known to keep the value */
    IR_FAST = 8,      /* on arithmetic: fast math, so it may be reordered or approximated */
    IR_VERSIONS = 16, /* lowered, on an IR_IF: it chooses between versions that compute the same */
    IR_STREAMED =
        32, /* lowered, on a store: it may bypass the cache; of lanes, it is aligned and does */
    IR_LIKELY = 64,   /* lowered, on an IR_IF: its condition nearly always holds */
    IR_IN_TURN = 128, /* lowered, on an IR_ATOMIC: the threads of a block do it in a fixed order */
    IR_STEADY = 256,  /* lowered, on a load: a launch may make it; see prepare/steady_loads.h */
    IR_COPIED = 512,  /* lowered, on a load: the program reads those bytes by a copy */
};

typedef struct IrExpr IrExpr;
struct IrExpr {
    IrOp op;
    IrType type;
    unsigned flags;
    int operand_count;
    int size;      /* nodes in the tree, saturating */
    int lanes;     /* of a vector; otherwise 0 */
    bool has_load; /* here or in an operand */
    uint32_t hash; /* equal for equal trees */
    const IrExpr *operands[IR_MAX_OPERANDS];
    union {
        IrValue constant;
        const IrVar *variable;
        const IrGlobal *global;
        const IrLibraryFunction *library;
        int axis;
        struct {
            const char *bytes; /* without the terminator that every device adds */
            size_t length;
        } string;
    };
};
typedef VECTOR(const IrExpr *) IrExprs;

/* The operators of reductions, which apply whatever the type of the variable. */
typedef enum {
    IR_NO_REDUCER,
    IR_REDUCE_ADD,
    IR_REDUCE_MULTIPLY,
    IR_REDUCE_MIN,
    IR_REDUCE_MAX,
    IR_REDUCE_AND,
    IR_REDUCE_OR,
    IR_REDUCE_XOR,
    IR_REDUCE_LOGICAL_AND,
    IR_REDUCE_LOGICAL_OR,
} IrReducer;
enum { IR_REDUCER_COUNT = IR_REDUCE_LOGICAL_OR + 1 };

/* `variable` is combined over iterations, or over gangs, with `op`. */
typedef struct {
    const IrVar *variable;
    IrReducer op;
    /* For an array, `variable` is a slot or an unchanging pointer, and what is reduced is each
     * `element` of the `bytes` at `offset` from it; both are I64. For a scalar, `bytes` is NULL. */
    IrType element; /* IR_VOID if it has no such form: then only one thread may reduce it */
    const IrExpr *offset, *bytes;
    bool is_whole;           /* of an array: nothing else is reached through `variable` */
    bool is_inferred;        /* by the rules: the program lacks the clause */
    bool is_shared_by_block; /* lowered, of an array: the gangs of a GPU's block have one copy */
} IrReduction;
typedef VECTOR(IrReduction) IrReductions;

typedef enum {
    IR_IN_ORDER,
    IR_AUTO,        /* parallel if that can be proved; until then, in order */
    IR_INDEPENDENT, /* the user promises that iterations may run at once */
} IrOrder;

/* IR_LOOP is a directive that names none of the other three. */
typedef enum {
    IR_NO_DIRECTIVE,
    IR_LOOP,
    IR_LOOP_SEQ,
    IR_LOOP_AUTO,
    IR_LOOP_INDEPENDENT,
} IrDirective;

/* Why each gang must run its trips of a loop in turn, as one. */
enum {
    IR_KEEPS_SCALARS = 1,      /* a private value passes from trip to trip, or out of the loop */
    IR_KEEPS_MEMORY = 2,       /* it writes private memory that is declared outside it */
    IR_KEEPS_ARRAY_COPIES = 4, /* it reduces into the gang's copy of an array */
    IR_KEEPS_TRIPS = 8,        /* `gang(static:)`: another loop must be dealt in the same way */
    IR_KEEPS_NUMBER = 16,      /* it has one trip for each gang */
};

enum { IR_GANG = 1, IR_WORKER = 2, IR_VECTOR = 4 };
enum { IR_UNROLL_OPEN = 0, IR_UNROLL_NEVER = 1, IR_UNROLL_FULLY = -1 };

/* `for (index = first; index < end; index += step)`, or downward with > and -=. All three have the
 * index's type, I32 or a wider integer, and are evaluated once; the step is positive. Only the
 * loop assigns its index, which has no value after it. No jump enters a loop, and none leaves an
 * independent one. */
typedef struct {
    bool downward;
    IrDirective directive;     /* as written; the rules clear it */
    IrOrder order;             /* by the rules */
    unsigned levels;           /* as the user named them; 0 leaves the choice open */
    int dimension;             /* of `gang(dim:)`, or 0 */
    const IrExpr *chunk;       /* the I64 of `gang(static:)`, 0 for `*`; or NULL */
    bool is_tiled;             /* the directive has `tile` */
    bool collapsed;            /* one directive covers this loop and the loop directly around it */
    IrReductions reductions;   /* not where `collapsed`; the rules leave them only if independent */
    int unroll;                /* a count, or one of IR_UNROLL_* */
    bool is_presumed;          /* by the rules: independent only as it names a level in `kernels` */
    bool names_extremum;       /* by the rules: a `min` or `max` clause was written on it */
    bool names_reduction;      /* by the rules: any `reduction` clause was */
    bool is_marked;            /* by the rules: a directive makes it independent */
    bool is_in_routine;        /* by the rules */
    bool is_seq;               /* by the rules: a directive keeps it in order */
    unsigned keeps_gang_state; /* lowered: IR_KEEPS_* */
    bool simd;                 /* lowered: ask the host compiler for vector code */
} IrLoop;

/* Each kind says what its variable and operands are. Conditions are I32. */
typedef enum {
    IR_DECLARE, /* `variable` starts a new life, without a value; a slot of 0 bytes: [I64 bytes] */
    IR_ASSIGN,  /* variable = [value] */
    IR_STORE,   /* [address, value]; lowered, several values make one aligned 2- to 16-byte store */
    IR_COPY,    /* [to, from, I64 bytes], which may overlap exactly but not in part */
    IR_ZERO,    /* [to, I64 bytes] */
    IR_ATOMIC,  /* [address, new value?]: at once, `variable` gets the old value and the address the
                   new one, an expression without loads that may use `variable` */
    IR_CALL,    /* variable? = callee([arguments...]) */
    IR_IF,      /* [condition], body, otherwise */
    IR_FOR,     /* `variable` is the index; [first, end, step], loop, body */
    IR_REPEAT,  /* body, until a jump leaves it */
    IR_LABEL,
    IR_GOTO,
    IR_RETURN,    /* [value?]; only in functions */
    IR_LOAD_WIDE, /* lowered: variable = the `width` values at [address], aligned to their size */
    IR_SYNC,     /* lowered: a barrier for each aligned group of `lanes` threads (2 to 32 in a warp,
                    or 0 for the block) */
    IR_SHUFFLE,  /* lowered: variable = [value] as lane [I32 lane] of the group of `lanes` has it */
    IR_FENCE,    /* lowered: earlier stores reach the whole device before later ones */
    IR_PACK,     /* lowered: the vector `variable` = [a value for each lane...] */
    IR_SET_LANE, /* lowered: lane [I32 number] of `variable` = [value] */
    IR_STORE_LANES, /* lowered: [address, vector, mask], as IR_LOAD_LANES loads */
    IR_LAUNCH,      /* lowered: runs `kernel`; until that is made, `body` is its code. In a unit, it
                       runs the region of that number with [arguments...] */
} IrStmtKind;
enum { IR_FOR_FIRST, IR_FOR_END, IR_FOR_STEP };

typedef struct IrStmt IrStmt;
typedef struct IrFunction IrFunction;
typedef VECTOR(IrStmt *) IrBlock;

struct IrStmt {
    IrStmtKind kind;
    unsigned flags;
    Location at;
    const IrVar *variable;
    IrExprs operands;
    IrBlock body, otherwise;
    union {
        IrLoop loop;
        int label; /* unique in its scope */
        int lanes;
        int kernel;    /* its number in the region */
        int alignment; /* of a copy: a power of two that divides all three operands; or 0 */
        struct {
            const IrFunction *function; /* exactly one of the two is set */
            const IrLibraryFunction *library;
        } callee;
    };
};

/* The language of the directives, and what they stand in. See region/dialect.h. */
typedef enum { IR_OPENACC, IR_OPENMP } IrDialect;
typedef enum { IR_PARALLEL, IR_SERIAL, IR_KERNELS, IR_ROUTINE, IR_FUNCTION } IrConstruct;
enum { IR_CONSTRUCT_COUNT = IR_FUNCTION + 1 };

/* How much of the host compiler's time a function is worth. */
typedef enum {
    IR_FULL_EFFORT,
    IR_LOOP_EFFORT,     /* it is one nest of loops around straight code */
    IR_LITTLE_EFFORT,   /* it seldom runs, or is huge */
    IR_UNTRACED_EFFORT, /* as little, and with no points-to analysis */
    IR_LEAST_EFFORT,    /* it only starts kernels, or adds up their results */
    IR_EFFORT_COUNT
} IrEffort;

/* Parameters and results are scalars. A struct argument is the address of a copy that the caller
 * made; a struct result goes through an address that is passed first. */
struct IrFunction {
    const char *name;
    Location at;
    bool is_defined;  /* otherwise another module exports it */
    bool is_exported; /* other modules may call it by name */
    bool is_routine;  /* it has that directive, which names `levels` */
    unsigned levels;
    IrDialect dialect;
    IrEffort effort;  /* lowered */
    int part;         /* lowered: the one part of its host module that holds it, from 1; or 0 */
    bool keeps_traps; /* lowered: it has arithmetic that must not run where its condition fails */
    IrType result;
    IrVars parameters;
    IrScope scope;
    IrBlock body;
};
typedef VECTOR(const IrFunction *) IrFunctions;

typedef enum {
    IR_BY_VALUE, /* each gang starts with its own copy */
    IR_SHARED,   /* a scalar in device memory, one for the whole region; its address is passed */
    IR_SHARED_BY_DEFAULT, /* by the rules: the same, but loops may make it private */
} IrSharing;

/* What the host passes for a scalar: its value, which has at most 8 bytes and is not complex; its
 * address, to be mapped; or its address, for the launch to copy its bytes. */
typedef enum { IR_PASS_VALUE, IR_PASS_ADDRESS, IR_PASS_COPY } IrPassing;

typedef struct {
    const IrVar *variable;
    IrSharing sharing;
    bool is_implicit; /* a scalar in no clause: the rules choose its sharing */
    /* Unless IR_VOID, the scalar has this type, and `variable` is its address. The rules leave a
     * plain pointer to the shared scalar, or else pass its value. */
    IrType addressed;
    bool is_dead_after; /* implicit, and nothing reads the value that the region leaves */
    bool is_global;     /* implicit, and declared at file scope */
    bool is_exclusive;  /* a pointer: no memory that is written is reached through two such */
    bool is_reference;  /* a scalar that may be an element, a member, or another of the scalars */
    const char *shape;  /* of what a pointer leads to, for messages (shape.h); or NULL */
    IrPassing passing;  /* by the rules */
    bool is_total;      /* by the rules: a loop reduces it, or behind it, for all gangs */
} IrParameter;

/* The side table of a region: what only a message or `heddle explain` reads. Values are integers.
 */
typedef enum {
    /* How the host function computes `variable` from its others, which are matched by name; these
     * are in order. `sizeof NAME` stands for the bytes of an array's section. */
    IR_NOTE_ORIGIN,
    /* This construct alone maps `value` bytes, from `offset` on, behind the pointer `variable`. */
    IR_NOTE_SECTION,
    /* The next axis of the Fortran array `variable` starts at `offset`, in steps of `value` bytes.
     */
    IR_NOTE_AXIS,
} IrNoteKind;

typedef struct {
    IrNoteKind kind;
    const IrVar *variable;
    const IrExpr *value, *offset;
} IrNote;

/* One compute construct. Its parameters are the arguments of a launch, in order. */
typedef struct {
    Location at;          /* the first line of its directive */
    const char *function; /* the host function around it */
    int ordinal;          /* among that function's regions, from 1 */
    IrDialect dialect;
    IrConstruct construct;
    int first_index;     /* at which its language's arrays most likely start: 0 or 1 */
    unsigned levels;     /* of a routine, which the rules see as a region without parameters */
    const char *request; /* the clauses of `#pragma heddle`, macros expanded; or NULL */
    VECTOR(IrParameter) parameters;
    IrExprs num_gangs;       /* by dimension: I64 constants, or parameters that nothing assigns */
    IrReductions reductions; /* of the construct; the rules leave those of scalars over gangs */
    IrScope scope;
    IrBlock body;
    VECTOR(IrNote) notes;
    bool redundant;           /* by the rules: every gang runs the body, rather than one */
    const IrExpr *gang_count; /* by the rules: an I64 function of the parameters; or NULL */
} IrRegion;

typedef struct {
    int region;
    /* By parameter, in the unit's variables as its iteration starts. Equal arguments most likely
     * have equal values, but a launch must check. */
    IrExprs arguments;
    bool is_awaited; /* the host needs it and those before it done; its launch is volatile */
} IrUnitMember;

/* A launch unit: regions that start one after another, perhaps again and again, with no host code
 * between but for scalars. A region may belong to several, or to none. */
typedef struct {
    IrScope scope;
    IrBlock body; /* the host's code: assignments, launches of regions, and one loop around them */
    VECTOR(IrUnitMember) members; /* the launches of one iteration; see unit.h */
    bool is_open;   /* branches or inner loops choose its launches; `members` are one such choice */
    bool is_traced; /* made of launches as they came; it has no body, and no equal arguments */
} IrUnit;

/* One translation unit. */
typedef struct {
    const char *file;
    VECTOR(const IrGlobal *) globals;
    IrFunctions functions;
    VECTOR(const IrRegion *) regions;
    VECTOR(IrUnit) units;
    /* For `heddle explain` only: the variables in reach of the functions that hold regions. */
    VECTOR(const char *) variable_names;
    const char *text; /* by the rules: the stored form, which they leave no other trace of */
} IrModule;

/* For messages. */
static inline const char *ir_name_of(const IrVar *variable) {
    return variable->name ? variable->name : "a temporary";
}

/* ---- Types and operators ---- */

const char *ir_type_name(IrType type); /* "i32", "f64", "ptr" */
int ir_type_bytes(IrType type);
int ir_type_alignment(IrType type);
bool ir_is_integer(IrType type);
bool ir_is_signed(IrType type); /* a signed integer */
bool ir_is_real(IrType type);   /* F32, F64 or F80 */
bool ir_is_complex(IrType type);
IrType ir_part_type(IrType complex_type);
IrType ir_unsigned_type(int bytes); /* of 1, 2, 4 or 8 */

typedef struct {
    const char *name;   /* in the text form */
    const char *symbol; /* in C, where it is a prefix or infix operator there */
    int operand_count;  /* -1: as many as its library function takes */
} IrOpInfo;

const IrOpInfo *ir_op_info(IrOp op);
IrOp ir_reducer_op(IrReducer reducer);
IrReducer ir_reducer_of(IrOp op);
bool ir_reducer_applies(IrReducer reducer, IrType type);
bool ir_is_comparison(IrOp op);
bool ir_may_be_fast(const IrExpr *node); /* + - * /, FMA or MATH, of F32 or F64 */
bool ir_is_lazy(IrOp op);                /* operands after the first may go unevaluated */

#endif
