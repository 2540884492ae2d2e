#include "frontend/fortran/fortran_variables.h"

#include <stdlib.h>
#include <string.h>

#define RENAMING_OPS "hlfir.declare fir.convert fir.volatile_cast fir.unboxchar " CLAUSE_OPS
#define NARROWING_OPS                                                                              \
    "hlfir.designate fir.load fir.box_addr fir.embox fir.rebox fir.coordinate_of fir.emboxchar "   \
    "hlfir.copy_in hlfir.parent_comp fir.pack_array"

bool has_fortran_attribute(const MlirOp *op, const char *word) {
    return op && span_has_word(mlir_attribute(op, "fortran_attrs"), word);
}

const char *source_name(Arena *arena, const char *mangled) {
    if (!mangled || !starts_with(mangled, "_Q"))
        return mangled;
    if (strcmp(mangled, "_QQmain") == 0)
        return "main";
    const char *name = mangled + strlen(mangled);
    while (name[-1] < 'A' || name[-1] > 'Z')
        name--;
    size_t length = strlen(name);
    while (length && name[length - 1] == '$') /* as the driver marks those of inner scopes */
        length--;
    return starts_with(mangled, "_QQ") ? "a constant" : arena_substring(arena, name, length);
}

/* ---- Loops ---- */

bool match_block_loop(const MlirOp *entry, BlockLoop *loop) {
    const MlirOp *counts = mlir_sibling(entry, -2), *starts = mlir_sibling(entry, -1);
    if (!mlir_is(entry, "cf.br") || entry->successors.count != 1 || !mlir_is(counts, "fir.store") ||
        !mlir_is(starts, "fir.store"))
        return false;
    const MlirOp *trips = mlir_made_by(mlir_operand(counts, 0), "arith.divsi");
    const MlirOp *sum = trips ? mlir_made_by(mlir_operand(trips, 0), "arith.addi") : NULL;
    const MlirOp *span = sum ? mlir_made_by(mlir_operand(sum, 0), "arith.subi") : NULL;
    const MlirBlock *header = entry->successors.items[0];
    if (!span || header->ops.count != 4 || mlir_terminator(header)->successors.count != 2 ||
        mlir_operand(header->ops.items[0], 0) != mlir_operand(counts, 1))
        return false;
    *loop = (BlockLoop){mlir_operand(span, 1), mlir_operand(span, 0), mlir_operand(trips, 1),
                        mlir_operand(starts, 1), counts};
    return true;
}

const MlirOp *index_store(const MlirValue *argument) {
    vector_each(user, &argument->users) {
        if (mlir_is(*user, "fir.store") && (*user)->block == argument->block)
            return *user;
        if (mlir_is(*user, "fir.convert") && mlir_is(mlir_sibling(*user, 1), "fir.store") &&
            mlir_operand(mlir_sibling(*user, 1), 0) == mlir_result(*user, 0))
            return mlir_sibling(*user, 1);
    }
    return NULL;
}

static bool starts_loop(const MlirOp *store) {
    const MlirValue *value = mlir_operand(store, 0);
    if (mlir_made_by(value, "fir.convert"))
        value = mlir_operand(value->op, 0);
    return value->op ? match_block_loop(mlir_sibling(store, 1), &(BlockLoop){0})
                     : mlir_is(value->block->parent, "fir.do_loop acc.loop fir.do_concurrent.loop");
}

/* ---- Calls ---- */

const MlirOp *callee_of(const MlirOp *call) {
    const MlirOp *callee = mlir_symbol(call->block->text, mlir_name(call, "callee"));
    return mlir_is(callee, "func.func") ? callee : NULL;
}

bool only_reads_argument(const MlirOp *call, int k) {
    const MlirOp *callee = callee_of(call);
    if (!callee)
        return false;
    vector_each(user, &mlir_argument(mlir_entry(callee, 0), k)->users)
        if (has_fortran_attribute(*user, "intent_in"))
            return true;
    /* A pure function changes no argument. */
    return call->results.count && span_has_word(mlir_attribute(call, "procedure_attrs"), "pure");
}

/* ---- Uses ---- */

static unsigned clause_use(const MlirOp *clause) {
    if (mlir_is(clause, "acc.reduction"))
        return USE_REDUCED | USE_READ | USE_WRITE;
    if (mlir_is(clause, "acc.private acc.cache"))
        return mlir_is(clause, "acc.private") ? USE_PRIVATE : 0;
    bool is_implied = span_has_word(mlir_attribute(clause, "dataClause"), "acc_reduction");
    return mlir_is(clause, "acc.firstprivate") || is_implied ? USE_READ : USE_CLAUSE | USE_READ;
}

static unsigned kind_of_use(const MlirOp *op, int k) {
    if (mlir_is(op, "fir.load"))
        return USE_READ;
    if (mlir_is(op, "fir.store") && k == 1)
        return starts_loop(op) ? USE_WRITE | USE_INDEX : USE_WRITE;
    if (mlir_is(op, "hlfir.assign"))
        return k ? USE_WRITE : USE_READ;
    if (mlir_is(op, "acc.atomic.read") && k == 1)
        return USE_WRITE;
    if (mlir_is(op, "fir.call"))
        return only_reads_argument(op, k) ? USE_READ : USE_READ | USE_PASSED;
    if (mlir_is(op, "fir.do_concurrent.loop"))
        return k >= op->operands.count - mlir_segment(op, -1).count
                   ? USE_REDUCED | USE_READ | USE_WRITE
                   : USE_READ;
    if (mlir_is(op, CLAUSE_OPS))
        return clause_use(op);
    if (mlir_is(op, "fir.is_present " RENAMING_OPS) ||
        (mlir_is(op, "acc.*") && !mlir_is(op, "acc.atomic.*")))
        return 0;
    return USE_READ | USE_ADDRESS;
}

/* A member of a common block, a dummy that was repacked, or a variable of the host procedure. */
static bool starts_variable(const MlirOp *op) {
    return mlir_is(op, "hlfir.declare") && mlir_operand(op, 0)->op &&
           !mlir_made_by(mlir_operand(op, 0), "fir.alloca") &&
           (mlir_optional(op, 3) || mlir_optional(op, 4) ||
            has_fortran_attribute(op, "host_assoc"));
}

static bool renames(const MlirOp *op, const MlirValue *value) {
    return mlir_is(op, RENAMING_OPS) && mlir_operand(op, 0) == value && !starts_variable(op) &&
           fir_type(mlir_result(op, 0))->kind >= FIR_REFERENCE;
}

static void gather_uses(FortranVariable *variable, MlirValue *value) {
    Arena *arena = value->block->text->arena;
    value->variable = variable;
    vector_each(user, &value->users) {
        const MlirOp *op = *user;
        if (user > value->users.items && user[-1] == op)
            continue;
        unsigned kinds =
            mlir_is(op, "fir.convert") && !renames(op, value) ? USE_READ | USE_ADDRESS : 0;
        for (int k = 0; k < op->operands.count; k++)
            kinds |= op->operands.items[k] == value ? kind_of_use(op, k) : 0;
        if (kinds)
            vector_push(arena, &variable->uses, (VariableUse){op, kinds});
        variable->kinds |= kinds;
        if (!renames(op, value))
            continue;
        if (!variable->declare && mlir_is(op, "hlfir.declare"))
            variable->declare = op;
        vector_each(result, &op->results)
            if (fir_type(*result)->kind >= FIR_REFERENCE)
                gather_uses(variable, *result);
    }
}

static int compare_uses(const void *a, const void *b) {
    return ((const VariableUse *)a)->op->order - ((const VariableUse *)b)->op->order;
}

static FortranVariable *new_variable(MlirValue *home) {
    MlirText *text = home->block->text;
    FortranVariable *variable = arena_new(text->arena, FortranVariable);
    variable->home = home;
    variable->declare = mlir_made_by(home, "hlfir.declare");
    gather_uses(variable, home);
    if (variable->declare && variable->declare == home->op && home->op->results.count > 1)
        gather_uses(variable, mlir_result(home->op, 1));
    if (variable->uses.count)
        qsort(variable->uses.items, (size_t)variable->uses.count, sizeof(VariableUse),
              compare_uses);
    const MlirOp *declare = variable->declare;
    const MlirValue *storage =
        declare && mlir_optional(declare, 4) ? mlir_optional(declare, 4) : home;
    if (mlir_made_by(storage, "fir.address_of"))
        variable->global = mlir_symbol(text, mlir_name(storage->op, "symbol"));
    variable->is_local = mlir_made_by(home, "fir.alloca");
    variable->is_constant = mlir_has(variable->global, "constant");
    if (!declare)
        return variable;
    variable->name = source_name(text->arena, mlir_name(declare, "uniq_name"));
    variable->is_dummy = mlir_optional(declare, 3);
    variable->is_optional = has_fortran_attribute(declare, "optional");
    variable->is_intent_in = has_fortran_attribute(declare, "intent_in");
    variable->is_overlaid = fir_type(mlir_operand(declare, 0))->is_pointer && storage != home;
    variable->is_target = variable->is_overlaid || has_fortran_attribute(declare, "target") ||
                          has_fortran_attribute(declare, "volatile");
    variable->is_nested = has_fortran_attribute(declare, "internal_assoc") ||
                          has_fortran_attribute(declare, "host_assoc");
    return variable;
}

FortranVariable *variable_of(const MlirValue *value) {
    while (!value->variable && value->op && renames(value->op, mlir_operand(value->op, 0)))
        value = mlir_operand(value->op, 0);
    if (value->variable || fir_type(value)->kind < FIR_REFERENCE)
        return value->variable;
    if (starts_variable(value->op))
        return new_variable(mlir_result(value->op, 0));
    return !value->op || mlir_is(value->op, "fir.alloca fir.address_of")
               ? new_variable((MlirValue *)value)
               : NULL;
}

FortranVariable *variable_under(const MlirValue *value) {
    while (!variable_of(value) && mlir_is(value->op, RENAMING_OPS " " NARROWING_OPS))
        value = mlir_operand(value->op, 0);
    return variable_of(value);
}

unsigned uses_within(const FortranVariable *variable, const MlirOp *op) {
    const VariableUse *uses = variable->uses.items;
    int low = 0;
    for (int high = variable->uses.count; low < high;) {
        int middle = (low + high) / 2;
        if (uses[middle].op->order < op->order)
            low = middle + 1;
        else
            high = middle;
    }
    unsigned kinds = 0;
    for (; low < variable->uses.count && uses[low].op->order <= op->last; low++)
        kinds |= uses[low].kinds;
    return kinds;
}

bool never_changes(const FortranVariable *variable) {
    return variable->is_constant ||
           (variable->is_dummy && !variable->is_target &&
            (variable->is_intent_in ||
             !(variable->is_nested ||
               variable->kinds & (USE_WRITE | USE_PASSED | USE_ADDRESS | USE_CLAUSE))));
}

/* ---- Liveness ---- */

/* A store holds for the rest of its block; one in each arm of an `if`, for the rest of that one's.
 */
static void note_store(Table *latest, const MlirOp *store) {
    for (;;) {
        table_set(latest, store->block, (void *)store);
        store = mlir_parent(store);
        if (!mlir_is(store, "fir.if") || !table_get(latest, mlir_entry(store, 0)) ||
            !table_get(latest, mlir_entry(store, 1)))
            return;
    }
}

/* A read sees only what happens between it and the last store that surely comes before it. */
static void find_live_ranges(FortranVariable *variable) {
    Arena *arena = variable->home->block->text->arena;
    Table latest = {.arena = arena};
    vector_each(use, &variable->uses) {
        const MlirOp *reader = use->op, *store = NULL;
        while (use->kinds & USE_READ && !(store = table_get(&latest, reader->block)) &&
               mlir_parent(reader))
            reader = mlir_parent(reader);
        if (use->kinds & USE_READ)
            vector_push(arena, &variable->live, (OpRange){store ? store->order : 0, reader->last});
        else if (use->kinds & USE_WRITE)
            note_store(&latest, use->op);
    }
    variable->knows_live = true;
}

bool is_dead_after_op(FortranVariable *variable, const MlirOp *op) {
    if (!variable->is_local || variable->is_target || variable->is_nested ||
        variable->kinds & (USE_ADDRESS | USE_CLAUSE))
        return false;
    if (!variable->knows_live)
        find_live_ranges(variable);
    vector_each(range, &variable->live)
        if (range->first < op->order && op->order <= range->last)
            return false;
    return true;
}
