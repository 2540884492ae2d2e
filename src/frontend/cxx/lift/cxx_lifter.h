/* Lifts one function of the device's module to heddle's IR.
 *
 * A value with one use nearby stays an expression, and others are held in temporaries. Memory that
 * is only loaded and stored whole is a variable. LLVM's integers have no sign, so an expression has
 * the likelier one, and each operator converts to the one that it needs. */
#ifndef HEDDLE_CXX_LIFTER_H
#define HEDDLE_CXX_LIFTER_H

#include "frontend/cxx/llvm/cxx_llvm.h"
#include "frontend/flow.h"

/* A local variable, one that a region captures, or a global. */
typedef struct {
    LLVMValueRef value;
    const char *name;
    LLVMMetadataRef type;
    Location at;              /* of its declaration, where that is known */
    LlvmValues loads, stores; /* of the whole of it */
    bool is_variable;         /* those are its only uses */
    bool may_change;          /* by a store, or through an address that gets away */
    bool has_start;           /* an instruction marks where its life starts */
    bool is_only_index;
    const IrVar *variable;
    const IrExpr *address; /* where it is no variable */
    const IrExpr *index;   /* its value, inside a loop that has it as a private index */
} CxxObject;

typedef struct {
    const IrExpr *expr;
    const IrVar *temporary;
    int block, position; /* of an instruction */
    bool is_absorbed;    /* a store that a counted loop does for itself */
} CxxValue;

typedef struct {
    CxxSite *site; /* of its directive, or NULL */
    int level;
    const char *function; /* in which that stands */
    IrLoop loop;
    CxxObject *index;                /* NULL unless it is counted */
    LLVMValueRef start, bound, step; /* `start` is a store, or NULL */
    LLVMOpcode extension;            /* of the index, as it is compared */
    IrOp comparison;
    bool is_unsigned, subtracts, is_private;
    int64_t constant_step; /* or 0 */
    int64_t shift;         /* what its test adds to the index */
    int latch;
} CxxLoop;

typedef struct CxxCapturing CxxCapturing;

typedef struct {
    CxxProgram *program;
    Arena *arena;
    LLVMValueRef function;
    IrScope *scope;
    IrConstruct construct;
    IrBuilder out;
    IrBlock prologue;
    CxxCapturing *capturing; /* of a region */
    IrFunction *routine;     /* otherwise */

    FlowGraph graph;
    LLVMBasicBlockRef *blocks;
    CxxLoop *loops;                /* by header */
    LlvmValues *late_declarations; /* by block: objects whose start nothing marks */
    Table values, objects, declarations, mutables;
    Table exposed; /* the variables in shared memory, to which a pointer may lead */
    LLVMValueRef current;
    LlvmValues pending;      /* values of this block that read what may change */
    LLVMValueRef atomic;     /* the mark that began one */
    int tree_block;          /* 1 + the block whose values are being taken as whole trees */
    IrReductions reductions; /* these two are for the next marked loop */
    const IrExpr *chunk;
    int marked_depth;
    bool has_loose_uses; /* a reduction's bounds read a temporary, which no statement shows */
    bool failed;
} CxxLifter;

/* ---- cxx_body.c ---- */

CxxLifter cxx_new_lifter(CxxProgram *program, LLVMValueRef function, IrScope *scope);
void cxx_lift_body(CxxLifter *lifter, IrBlock *body, Location at);
void cxx_lift_instructions(CxxLifter *lifter, int block);
void cxx_move_to(CxxLifter *lifter, LLVMValueRef instruction);

/* An error at the current instruction, if it is the first. Gives a stand-in for a value. */
const IrExpr *cxx_refuse(CxxLifter *lifter, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

CxxValue *cxx_record(CxxLifter *lifter, LLVMValueRef value);
const IrExpr *cxx_value(CxxLifter *lifter, LLVMValueRef value);
const IrExpr *cxx_operand(CxxLifter *lifter, LLVMValueRef user, unsigned number);
/* Computes again all of it that lies in `block`, with no temporary. */
const IrExpr *cxx_tree(CxxLifter *lifter, LLVMValueRef value, int block);
void cxx_define(CxxLifter *lifter, LLVMValueRef value, const IrExpr *expr);
/* The variable in which a statement leaves the instruction's value. */
const IrVar *cxx_result(CxxLifter *lifter, LLVMValueRef instruction, IrType type);
/* Before a statement that changes the variable, or with NULL any memory. */
void cxx_before_write(CxxLifter *lifter, const IrVar *variable);

/* ---- cxx_arithmetic.c ---- */

/* The size of an integer of 3, 5, 6 or 7 bytes, as small structs and bit-fields have; otherwise 0.
 * It is held in the next wider type, with zeros above it. */
int cxx_odd_bytes(LLVMTypeRef type);
IrType cxx_type(CxxLifter *lifter, LLVMTypeRef type); /* signed */
IrType cxx_likely_type(CxxLifter *lifter, LLVMValueRef value);
const IrExpr *cxx_as(CxxLifter *lifter, IrType type, const IrExpr *value);
const IrExpr *cxx_with_sign(CxxLifter *lifter, const IrExpr *value, bool is_signed);
const IrExpr *cxx_constant(CxxLifter *lifter, LLVMValueRef constant);
/* An instruction without effects, or a constant expression. */
const IrExpr *cxx_compute(CxxLifter *lifter, LLVMValueRef value);
/* One scalar of a struct or vector. */
const IrExpr *cxx_part(CxxLifter *lifter, LLVMValueRef whole, unsigned number);

/* ---- cxx_choices.c ---- */

const IrExpr *cxx_choice(IrScope *scope, const IrExpr *test, const IrExpr *chosen,
                         const IrExpr *other);
void cxx_fold_choices(IrScope *scope, IrBlock *body);

/* ---- cxx_memory.c ---- */

CxxObject *cxx_object(CxxLifter *lifter, LLVMValueRef value); /* or NULL */
const IrVar *cxx_variable(CxxLifter *lifter, CxxObject *object);
const IrExpr *cxx_address(CxxLifter *lifter, CxxObject *object);
const IrGlobal *cxx_global(CxxProgram *program, const CxxObject *object);
void cxx_declare(CxxLifter *lifter, LLVMValueRef allocation);
const IrExpr *cxx_load(CxxLifter *lifter, LLVMValueRef load);
void cxx_store(CxxLifter *lifter, LLVMValueRef store);
void cxx_atomic(CxxLifter *lifter, LLVMValueRef instruction);
bool cxx_types_tell_memory_apart(CxxLifter *lifter);

/* ---- cxx_calls.c ---- */

const IrExpr *cxx_pure_call(CxxLifter *lifter, LLVMValueRef call); /* NULL if it is none */
void cxx_call(CxxLifter *lifter, LLVMValueRef call);
void cxx_return(CxxLifter *lifter, LLVMValueRef instruction);
/* Those that other files may call, and all that have been called. */
void cxx_lift_routines(CxxProgram *program);

/* ---- cxx_loops.c and cxx_marks.c ---- */

/* NULL, or why the loop cannot be counted. */
const char *cxx_match_loop(CxxLifter *lifter, int header, bool is_promised);
IrStmt *cxx_open_loop(void *context, int header, const IrBuilder *out);
void cxx_close_loop(void *context, int header, IrStmt *statement, const IrBuilder *out);

void cxx_find_loops(CxxLifter *lifter);
bool cxx_loop_has_exit(const CxxLifter *lifter, int header);
/* Gives the outermost loop of a nest what the marks before it have said. */
void cxx_take_clauses(CxxLifter *lifter, CxxLoop *loop);
void cxx_lift_mark(CxxLifter *lifter, LLVMValueRef mark);

/* ---- cxx_captures.c ---- */

void cxx_lift_region(CxxProgram *program, CxxRegion *region, IrRegion *lifted, Captures *captures);
/* Fills in the name and type of a region's argument. */
void cxx_name_capture(CxxLifter *lifter, CxxObject *object);
/* Gives it its variable or its address. */
void cxx_capture(CxxLifter *lifter, CxxObject *object);
/* A parameter for the scalar at that offset, if the host's object can supply it; or NULL. */
const IrExpr *cxx_captured_member(CxxLifter *lifter, CxxObject *object, int64_t offset,
                                  IrType type);
IrRegion *cxx_region(const CxxLifter *lifter);
const Directive *cxx_construct(const CxxLifter *lifter); /* NULL in a routine */
/* Whether a scalar must stay in memory, though it is only loaded and stored. */
bool cxx_needs_address(CxxLifter *lifter, const CxxObject *object);

#endif
