/* Each value, and each element of a private array, has an array of its own in scratch memory, with
 * an element for each iteration. So neighbouring threads reach neighbouring addresses. */
#include "transform/fission/fission_carry.h"

#include "analysis/accesses.h"
#include "analysis/iteration.h"
#include "transform/fission/fission.h"

/* A multiple of this many elements keeps every array aligned. */
enum { ROW_MULTIPLE = 32 };

IrKernel with_scratch(Arena *arena, const IrKernel *kernel) {
    IrKernel copy = kernel_copy(arena, kernel);
    vector_push(arena, &copy.parameters, ir_new_scalar(&copy.scope, "carried", IR_POINTER));
    kernel_renumber(&copy);
    return copy;
}

const IrExpr *scratch_rows(IrKernel *kernel) {
    IrScope *scope = &kernel->scope;
    Nest nest = nest_of_kernel(kernel, true);
    const IrExpr *rows = ir_integer(scope, IR_I64, 1);
    for (int axis = 0; axis < nest.depth; axis++)
        rows = ir_binary(scope, IR_MULTIPLY, rows, trip_count(scope, nest.loops[axis], IR_I64));
    rows = ir_binary_with(scope, IR_AND, ir_binary_with(scope, IR_ADD, rows, ROW_MULTIPLE - 1),
                          -ROW_MULTIPLE);
    return is_function_of_first(rows, kernel->parameters.count) ? rows : NULL;
}

/* The number of the iteration that is running. */
static const IrExpr *own_row(IrKernel *kernel) {
    IrScope *scope = &kernel->scope;
    Nest nest = nest_of_kernel(kernel, true);
    const IrExpr *row = ir_integer(scope, IR_I64, 0);
    for (int axis = 0; axis < nest.depth; axis++) {
        const IrStmt *loop = nest.loops[axis];
        row = ir_binary(scope, IR_MULTIPLY, row, trip_count(scope, loop, IR_I64));
        row = ir_binary(scope, IR_ADD, row, current_trip(scope, loop));
    }
    return row;
}

/* The one type in which the kernel loads and stores the slot; or IR_VOID. */
static IrType element_of(IrKernel *kernel, const Pointers *pointers, const IrVar *slot) {
    AccessList list = list_accesses(&kernel->scope, kernel->scope.arena, pointers, &kernel->body);
    unsigned types = 0;
    vector_each(access, &list.accesses)
        if (access->origin == slot && access->type != IR_VOID)
            types |= 1U << access->type;
    IrType type = __builtin_popcount(types) == 1 ? (IrType)__builtin_ctz(types) : IR_VOID;
    return type != IR_VOID && slot->bytes % ir_type_bytes(type) == 0 &&
                   slot->alignment >= ir_type_alignment(type)
               ? type
               : IR_VOID;
}

Carried lay_out_carried(IrKernel *kernel, const Pointers *pointers, const IrVar *variable,
                        int64_t before) {
    Carried carried = {variable,
                       .element = variable->type,
                       before,
                       ir_type_bytes(variable->type),
                       scratch_rows(kernel),
                       own_row(kernel)};
    if (variable->storage != IR_SCALAR) {
        carried.element = element_of(kernel, pointers, variable);
        carried.bytes = variable->bytes;
    } else if (variable->type == IR_POINTER) {
        carried.base = pointers_base(pointers, ir_use(&kernel->scope, variable));
        carried.element = carried.base ? IR_I64 : IR_POINTER;
    }
    return carried;
}

static void carry_scalar(const IrBuilder *builder, const Carried *carried, const IrExpr *place,
                         CarryDirection direction) {
    IrScope *scope = builder->scope;
    const IrExpr *base = carried->base ? ir_use(scope, carried->base) : NULL;
    if (direction == CARRY_IN) {
        const IrExpr *value = ir_load(scope, carried->element, place);
        ir_assign(builder, carried->variable, base ? ir_index(scope, base, value, 1) : value);
        return;
    }
    const IrExpr *value = ir_use(scope, carried->variable);
    if (base)
        value = ir_binary(scope, IR_SUBTRACT, ir_cast(scope, IR_I64, value),
                          ir_cast(scope, IR_I64, base));
    ir_store(builder, place, value);
}

void carry(IrKernel *kernel, IrBlock *block, const Carried *carried, CarryDirection direction) {
    IrScope *scope = &kernel->scope;
    IrBuilder builder = {scope, block, kernel->at};
    const IrExpr *rows = carried->rows, *own = ir_use(scope, carried->variable);
    const IrExpr *start =
        ir_index(scope, ir_use(scope, kernel->parameters.items[kernel->parameters.count - 1]), rows,
                 carried->before);
    int64_t size = carried->element == IR_VOID ? carried->bytes : ir_type_bytes(carried->element);
    const IrExpr *place = ir_index(scope, start, carried->row, size);
    bool is_out = direction == CARRY_OUT;
    if (carried->variable->storage == IR_SCALAR) {
        carry_scalar(&builder, carried, place, direction);
    } else if (carried->element == IR_VOID) {
        ir_add(&builder, IR_COPY, NULL, is_out ? place : own, is_out ? own : place,
               ir_integer(scope, IR_I64, size));
    } else {
        const IrVar *index = ir_new_scalar(scope, NULL, IR_I32);
        builder = ir_count_to(&builder, index, ir_integer(scope, IR_I32, carried->bytes / size),
                              IR_UNROLL_OPEN);
        const IrExpr *element = ir_cast(scope, IR_I64, ir_use(scope, index));
        own = ir_index(scope, own, element, size);
        place = ir_index(scope, place, ir_binary(scope, IR_MULTIPLY, element, rows), size);
        ir_store(&builder, is_out ? place : own,
                 ir_load(scope, carried->element, is_out ? own : place));
    }
}
