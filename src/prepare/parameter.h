/* A parameter of a region's kernels: where a launch gets its value, and what the kernels do with
 * it. Preparing fills it in, and the JIT, the runtime and the host module all read it. */
#ifndef HEDDLE_PARAMETER_H
#define HEDDLE_PARAMETER_H

#include "analysis/places.h"

typedef enum {
    FROM_ARGUMENT,      /* the launch's argument of the same number */
    FROM_SHARED_SCALAR, /* the scalar that this argument points to, which the region only reads */
    FROM_GLOBAL,        /* the address of `global` */
    FROM_STATE,         /* the address of a zeroed scalar in device memory, for this launch alone */
    FROM_MEMBER,        /* `member`, read on the host; see members.h */
    FROM_MEMBERS_KNOWN, /* the member_bit of each FROM_MEMBER that could be read */
    FROM_DISTINCT,      /* 1 if what is written through one parameter is reached through no other */
    FROM_ROWS,          /* which pointers behind `holder` lead apart; see row_bits.h */
    FROM_PROGRAM,       /* the launch program sets it: an index, or a scalar that it reads back */
} SourceKind;

/* Of a region's member with this number. Those that share a bit are known all or none. */
static inline uint64_t member_bit(int number) {
    return UINT64_C(1) << number % 64;
}

typedef struct {
    SourceKind kind;
    union {
        struct {
            const IrGlobal *global; /* NULL for state */
            void *address;          /* the host's object, once the JIT has linked the region */
            size_t bytes;
        };
        Member member;
        int holder;
    };
} ParameterSource;

/* What would give wrong results if it were, or led to, a shared scalar. Each includes those before.
 */
typedef enum { NO_RISK, RISK_OF_SCALARS, RISK_OF_ARGUMENTS, RISK_OF_ANY_POINTER } AliasRisk;

typedef struct {
    bool used;                      /* otherwise it need not be present */
    bool written;                   /* kernels may store through it */
    bool is_stored;                 /* kernels may leave this pointer in memory */
    bool holds_pointers;            /* kernels follow pointers that they load through it */
    bool wants_rows;                /* it is the `holder` of a FROM_ROWS */
    bool sizes_grid, steers_launch; /* the host would like its value; it cannot do without */
    bool is_loaded_scalar; /* see loaded_scalars.h; nothing that the region writes overlaps it */
    AliasRisk risk;        /* a launch must rule it out; see aliased_scalars.h */
    int64_t total_offset, total_bytes; /* see totals.c; no bytes if it leads to no such total */
} ParameterUsage;

typedef struct {
    const char *name;
    IrType type;
    ParameterSource source;
    ParameterUsage usage;
} Parameter;
typedef VECTOR(Parameter) Parameters;

/* Whether the runtime gives it an argument. A launch computes the others from those. */
static inline bool parameter_is_bound(const Parameter *parameter) {
    SourceKind kind = parameter->source.kind;
    return kind == FROM_ARGUMENT || kind == FROM_SHARED_SCALAR || kind == FROM_GLOBAL ||
           kind == FROM_STATE;
}

/* The kernels take the value of a shared scalar: the device's if it is present, else the host's. */
static inline bool takes_scalar_value(const Parameter *parameter) {
    return parameter->usage.used && parameter->source.kind == FROM_SHARED_SCALAR;
}

/* The kernels take the argument itself: a value, or the device's address for it. */
static inline bool takes_argument(const Parameter *parameter) {
    return parameter->usage.used && parameter->source.kind != FROM_SHARED_SCALAR;
}

/* A scalar value that a version of the kernels could load for themselves. */
static inline bool may_be_loaded(const Parameter *parameter) {
    return takes_scalar_value(parameter) && parameter->type != IR_POINTER &&
           !parameter->usage.steers_launch;
}

#endif
