/* What Clang has made, through LLVM's C API. Debug information is read by operand number, so this
 * holds for LLVM 22 only. */
#ifndef HEDDLE_CXX_LLVM_H
#define HEDDLE_CXX_LLVM_H

#include "frontend/cxx/cxx.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

typedef VECTOR(LLVMValueRef) LlvmValues;

typedef struct {
    const char *name;
    int64_t offset;
    LLVMMetadataRef type;
    bool is_in_closure;
    bool is_in_mutable; /* of those around it, one is of a `mutable` lambda */
} DebugMember;
typedef VECTOR(DebugMember) DebugMembers;

/* One instantiation of a compute construct. */
typedef struct {
    CxxSite *site;
    LLVMValueRef run;          /* it calls the lambda; gone once that is inlined */
    const char *host_function; /* the name of the one that it stands in */
    LLVMMetadataRef closure;   /* the lambda's type */
    LLVMMetadataRef *captured; /* by word of that: the local variable that it refers to, or NULL */
    DebugMembers fields;       /* of that, with each element of a pack */
    LLVMValueRef function;     /* the device's: it takes the address of each captured variable */
    LlvmValues globals;        /* the device's, which its stub takes too */
} CxxRegion;

typedef struct CxxProgram {
    CxxFront *front;
    Arena *arena;
    LLVMContextRef context;
    LLVMModuleRef device;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    VECTOR(CxxRegion) regions;
    Table region_numbers; /* an int by the name of each `run` */
    LlvmValues exports;   /* routines that other files may call */
    LlvmValues globals;   /* those of the IR's module */
    Table functions, global_table;
    Table mutable_closures; /* by type */
    LlvmValues unlifted;
} CxxProgram;

/* ---- cxx_host.c ---- */

void open_host_half(CxxFront *front, const Text *bitcode);
void close_host_half(CxxFront *front);

/* ---- llvm_query.c ---- */

#define llvm_each_use(use, value)                                                                  \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
#define llvm_each_in_block(item, block)                                                            \
    for (LLVMValueRef item = LLVMGetFirstInstruction(block); item;                                 \
         item = LLVMGetNextInstruction(item))

LLVMModuleRef llvm_read(LLVMContextRef context, const Text *bitcode); /* or NULL */
LlvmValues llvm_instructions(Arena *arena, LLVMValueRef function);
const char *llvm_name(LLVMValueRef value);
/* Of an instruction or a constant expression; otherwise 0. */
LLVMOpcode llvm_opcode(LLVMValueRef value);
LLVMTypeKind llvm_kind(LLVMValueRef value);
int64_t llvm_bytes(const CxxProgram *program, LLVMTypeRef type);
/* The name of the function that `value` calls directly; otherwise "". */
const char *llvm_callee(LLVMValueRef value);
bool llvm_is_mark(LLVMValueRef value, const char *mark);
bool llvm_is_mark_function(LLVMValueRef function);
bool llvm_checks_overflow(LLVMValueRef value);        /* of a sum, a difference or a product */
LLVMValueRef llvm_lasting_value(LLVMValueRef global); /* of a constant variable; or NULL */
bool llvm_has_effects(LLVMValueRef instruction);
bool llvm_is_plain_access(LLVMValueRef access); /* neither volatile nor atomic */
LLVMAttributeRef llvm_attribute(LLVMValueRef function_or_call, unsigned index, const char *name);
LLVMMetadataRef llvm_metadata(const CxxProgram *program, LLVMValueRef instruction,
                              const char *kind); /* or NULL */
LLVMAttributeRef llvm_new_attribute(const CxxProgram *program, const char *name, uint64_t value);
/* At the builder, calls the function of that name, which it declares if need be. */
LLVMValueRef llvm_call_named(Arena *arena, LLVMBuilderRef builder, const char *name,
                             LLVMTypeRef result, const LlvmValues *arguments);

/* An address computation adds each index times its stride, and the offset that this returns. */
typedef struct {
    LLVMValueRef index;
    int64_t stride;
} LlvmSubscript;
typedef VECTOR(LlvmSubscript) LlvmSubscripts;
int64_t llvm_subscripts(const CxxProgram *program, LLVMValueRef address,
                        LlvmSubscripts *subscripts);
/* What `address` lies a constant `*offset` from. */
LLVMValueRef llvm_base(const CxxProgram *program, LLVMValueRef address, int64_t *offset);
/* The private object that the address leads into, or NULL. */
LLVMValueRef llvm_local_behind(LLVMValueRef address);

/* ---- debug_info.c: any node may be NULL ---- */

LLVMMetadataRef debug_operand(const CxxProgram *program, LLVMMetadataRef node, unsigned number);
/* The type's name in a tag of `tbaa`; "" without one. */
const char *debug_accessed_type(const CxxProgram *program, LLVMMetadataRef tag);
/* The type of its result for 0, and then of each parameter. */
LLVMMetadataRef debug_signature(const CxxProgram *program, LLVMValueRef function, unsigned number);
/* Sets the declaration of each variable that it has in one piece. */
void debug_find_variables(const CxxProgram *program, LLVMValueRef function, Table *declarations);
Location debug_variable_location(const CxxProgram *program, LLVMMetadataRef variable);
LLVMMetadataRef debug_global(const CxxProgram *program, LLVMValueRef global);
const char *debug_variable_name(const CxxProgram *program, LLVMMetadataRef variable);
/* The name of the namespace or class that it belongs to; "" without one. */
const char *debug_variable_owner(const CxxProgram *program, LLVMMetadataRef variable);
LLVMMetadataRef debug_variable_type(const CxxProgram *program, LLVMMetadataRef variable);

/* Without template arguments; for a lambda or a block, that of the function around it. */
const char *debug_function_name(const CxxProgram *program, LLVMMetadataRef scope);
const char *debug_full_name(const CxxProgram *program, LLVMMetadataRef function); /* or NULL */
/* Its name in the source, as far as that is known. */
const char *debug_source_name(const CxxProgram *program, LLVMValueRef function);

/* The innermost place in the user's files from which the instruction was inlined. */
Location debug_location(const CxxProgram *program, LLVMValueRef instruction);
Location debug_function_location(const CxxProgram *program, LLVMValueRef function);
Location debug_type_location(const CxxProgram *program, LLVMMetadataRef type);
void debug_note_calls(const CxxProgram *program, LLVMValueRef instruction);

typedef struct {
    enum {
        DEBUG_OTHER,
        DEBUG_SCALAR,
        DEBUG_POINTER,
        DEBUG_REFERENCE,
        DEBUG_ARRAY,
        DEBUG_RECORD
    } kind;
    LLVMMetadataRef node;
    LLVMMetadataRef inner; /* the element, or what it leads to */
    IrType scalar;         /* of those and of pointers */
    int64_t bytes;         /* 0 if unknown */
    bool is_const, is_restrict, is_volatile, is_closure, is_bool;
} DebugType;

/* Fills `mutable_closures`, while the module still has the functions that tell. */
void debug_find_mutable_closures(CxxProgram *program);

DebugType debug_type(const CxxProgram *program, LLVMMetadataRef type);
DebugMembers debug_members(const CxxProgram *program, LLVMMetadataRef record); /* its bases' too */
/* The innermost member or element at that offset into the object `name`. */
DebugMember debug_member_at(const CxxProgram *program, LLVMMetadataRef type, const char *name,
                            int64_t offset);

/* Adjacent numbers of one type. */
typedef struct {
    IrType type;
    bool is_bool;
    int64_t offset, bytes;
} DebugRun;
typedef VECTOR(DebugRun) DebugRuns;

/* Adds those of `bytes` of such objects at `offset`. False unless that is all, and they are few. */
bool debug_add_runs(const CxxProgram *program, LLVMMetadataRef type, int64_t offset, int64_t bytes,
                    DebugRuns *runs);
const char *debug_shape(const CxxProgram *program, LLVMMetadataRef type); /* ir/shape.h; or NULL */

/* ---- device_module.c, llvm_peepholes.c and half_floats.c ---- */

/* In the name of a region's argument that is the address of one. */
#define CAPTURED_SCALAR "heddle.scalar"

/* The calls of heddle_mark_region, in the order that Clang made them, and their operands. */
LlvmValues region_marks(Arena *arena, LLVMModuleRef module);
enum { MARK_SITE, MARK_DIRECTIVE, MARK_CLOSURE, MARK_RUN, MARK_VALUES };

/* Finds the regions, and leaves of `device` one function of scalars and memory for each. */
bool make_device_module(CxxProgram *program);
bool llvm_run_passes(const CxxProgram *program, LLVMModuleRef module, const char *passes);
void make_inlined(const CxxProgram *program, LLVMValueRef function);

void spell_out_addresses(const CxxProgram *program, LLVMValueRef function);
void weaken_alignments(const CxxProgram *program, LLVMValueRef function);
void push_loads_through_choices(const CxxProgram *program, LLVMValueRef function);
void unpack_small_structs(const CxxProgram *program, LLVMValueRef function);
void expand_divisions(const CxxProgram *program, LLVMValueRef function);
void split_wide_products(const CxxProgram *program, LLVMValueRef function);
void widen_halves(const CxxProgram *program, LLVMValueRef function);
void demote_phis(const CxxProgram *program, LLVMValueRef function);
void gather_atomics(const CxxProgram *program, LLVMValueRef function);

/* ---- device_routines.c ---- */

const Directive *routine_directive(const CxxProgram *program, LLVMValueRef function); /* or NULL */
void bind_routines(const CxxProgram *program);
void make_types_plain(CxxProgram *program);

#endif
