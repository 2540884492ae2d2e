/* MLIR's generic text form, as flang prints it, and the types of FIR.
 *
 *     %5:2 = "hlfir.declare"(%4) <{uniq_name = "_QFEx"}> : (!fir.ref<f32>) -> (...) loc(#loc3)
 *
 * Attributes, types and locations stay text until they are asked for. Asking for a part that an
 * operation lacks gives an empty one, so damaged text leads to errors and never to a crash. */
#ifndef HEDDLE_MLIR_H
#define HEDDLE_MLIR_H

#include "base/table.h"
#include "base/words.h"
#include "ir/ir.h"

typedef struct {
    const char *start, *end; /* both NULL where there is nothing */
} MlirSpan;

#define SPAN_ARGUMENTS(span) (int)((span).end - (span).start), (span).start ? (span).start : ""

typedef struct MlirOp MlirOp;
typedef struct MlirBlock MlirBlock;
typedef struct MlirText MlirText;
typedef struct FirType FirType;
typedef VECTOR(MlirOp *) MlirOps;

typedef struct {
    const char *name; /* as operands spell it */
    MlirSpan type_text;
    MlirOp *op;       /* NULL for a block's argument */
    MlirBlock *block; /* that defines it */
    int number;       /* among the results or arguments */
    MlirOps users;
    const FirType *type;
    struct FortranVariable *variable; /* see fortran_variables.h */
} MlirValue;
typedef VECTOR(MlirValue *) MlirValues;

struct MlirBlock {
    MlirText *text;
    MlirOp *parent;
    int number; /* in its region */
    bool is_defined;
    MlirValues arguments;
    MlirOps ops;
};
typedef VECTOR(MlirBlock *) MlirRegion;

struct MlirOp {
    const char *name; /* equal names are one pointer */
    MlirBlock *block;
    int position;    /* in its block */
    int order, last; /* its place in the whole text, and that of the last operation inside it */
    MlirValues operands, results;
    MlirRegion successors;
    VECTOR(MlirRegion) regions;
    MlirSpan whole, operand_list, properties, attributes, location;
};

struct MlirText {
    Arena *arena;
    MlirSpan whole;
    MlirOp *module;
    MlirOps ops;   /* all, by `order` */
    Table symbols; /* the module's operations, by `sym_name` */
    Table aliases, types, files;
    const char *(*name_file)(void *context, const char *path); /* for locations; or NULL */
    void *context;
    MlirValue no_value;
    MlirBlock no_block;
    MlirOp no_op;
};

/* ---- mlir_parse.c ---- */

/* `source` must end in a null byte. NULL if it is malformed; `problem` then says how. */
MlirText *mlir_parse(Arena *arena, const Text *source, const char **problem);

/* Past a type, an attribute or the like: up to a comma, a closing bracket or a line's end that lies
 * outside brackets and strings. With `is_word`, up to a space too. */
const char *mlir_skip(const char *at, const char *end, bool is_word);

/* ---- mlir_query.c ---- */

/* `names` are as word_matches takes them. A NULL operation is none of them. */
bool mlir_is(const MlirOp *op, const char *names);
bool mlir_holds(const MlirOp *outer, const MlirOp *op); /* itself too */
MlirOp *mlir_parent(const MlirOp *op);
MlirOp *mlir_sibling(const MlirOp *op, int distance); /* in its block */
MlirOp *mlir_symbol(const MlirText *text, const char *name);

MlirValue *mlir_operand(const MlirOp *op, int k);
MlirValue *mlir_result(const MlirOp *op, int k);
MlirValue *mlir_argument(const MlirBlock *block, int k);
MlirBlock *mlir_entry(const MlirOp *op, int region);
MlirOp *mlir_terminator(const MlirBlock *block);

/* The operation that defines the value, if it has one of these names; or NULL. */
MlirOp *mlir_made_by(const MlirValue *value, const char *names);

/* A group of `operandSegmentSizes`; a negative `k` counts from the end. The second gives its first
 * operand, or NULL. */
MlirValues mlir_segment(const MlirOp *op, int k);
MlirValue *mlir_optional(const MlirOp *op, int k);

MlirSpan mlir_attribute(const MlirOp *op, const char *name);
bool mlir_has(const MlirOp *op, const char *name);
bool span_has_word(MlirSpan span, const char *word);
int64_t span_integer(MlirSpan span);

/* The bytes of the first string in it, or the name of its first symbol; NULL without either. */
Text span_bytes(Arena *arena, MlirSpan span);
const char *mlir_name(const MlirOp *op, const char *attribute);

/* The elements of `[a, b]` or `array<i32: a, b>`. */
typedef VECTOR(MlirSpan) MlirSpans;
MlirSpans mlir_list(const MlirOp *op, const char *name);

/* A fused location has several parts; past the last, it gives that. */
Location mlir_location(const MlirOp *op, int part);

/* ---- fir_types.c ---- */

typedef enum {
    FIR_OTHER,
    FIR_SCALAR, /* a number, a logical or an index */
    FIR_CHARACTER,
    FIR_ARRAY, /* also an `hlfir.expr` of a rank above 0 */
    FIR_RECORD,
    FIR_REFERENCE,
    FIR_BOX, /* a descriptor */
    FIR_BOXCHAR,
} FirKind;

enum { FIR_UNKNOWN = -1, FIR_MOST_AXES = 15 };

/* Where flang's descriptors keep their fields. */
enum {
    DESCRIPTOR_ELEMENT_BYTES = 8,
    DESCRIPTOR_AXES = 24,
    DESCRIPTOR_AXIS_BYTES = 24, /* a lower bound, an extent and a stride in bytes */
    DESCRIPTOR_ADDENDUM_BYTES = 16,
};

typedef struct {
    const char *name;
    int64_t offset;
    const FirType *type;
} FirField;

struct FirType {
    FirKind kind;
    IrType ir;     /* of a scalar, or IR_POINTER for a reference; an `i1` is an I32 of 0 or 1 */
    int64_t bytes; /* or FIR_UNKNOWN */
    int alignment;
    const FirType *inner; /* of an array, a reference or a box */
    int rank;
    const int64_t *extents; /* each perhaps FIR_UNKNOWN */
    VECTOR(FirField) fields;
    bool is_truth, is_logical, is_volatile, is_polymorphic;
    bool is_pointer, is_allocatable; /* of a reference, or of the box around one */
    bool owns_memory;                /* it is allocatable, or has such a part */
};

const FirType *fir_parse_type(MlirText *text, MlirSpan span);
const FirType *fir_type(const MlirValue *value);

/* What a reference or a box leads to: an array, a scalar, or a descriptor in memory. */
const FirType *fir_object(const FirType *type);
/* The same, but an array's element. */
const FirType *fir_element(const FirType *type);

/* As ir/shape.h has it. */
const char *fir_shape(Arena *arena, const FirType *type);

#endif
