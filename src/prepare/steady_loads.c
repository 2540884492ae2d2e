#include "prepare/steady_loads.h"

#include "analysis/accesses.h"
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "prepare/launch_program.h"
#include "prepare/region_stores.h"
#include "transform/scalar/private_memory.h"

/* So that neither the search nor a launch's test grows faster than the nest. */
enum { MOST_STEADY_MEMBERS = 64, LARGEST_STEADY_VALUE = 64 };

typedef struct {
    IrScope *scope;
    IrVars holders; /* the parameters and the steady variables */
    Places places;
    RegionStores stores;
    VECTOR(Member) members; /* by stand-in */
    SteadyLoads *steady;
} SteadySearch;

static const IrExpr *steady_load(IrScope *scope, IrType type, const IrExpr *address,
                                 bool is_copied) {
    IrExpr load = *ir_load(scope, type, address);
    load.flags |= IR_STEADY | (is_copied ? IR_COPIED : 0);
    return ir_expr(scope, load);
}

/* ---- Before the nest ---- */

static const IrExpr *mark_member(const IrExpr *expr, void *context) {
    const SteadySearch *search = context;
    return locate_member(&(Places){.kernel = search->places.kernel}, expr, &(Member){0})
               ? steady_load(search->scope, expr->type, expr->operands[0], false)
               : expr;
}

static void find_steady_variables(SteadySearch *search, const IrBlock *code) {
    IrRenaming *to_values = &search->steady->to_values;
    VarSet parameters = parameter_set(search->scope, &search->holders);
    int first = code->count;
    while (first > 0 && (code->items[first - 1]->kind == IR_ASSIGN ||
                         code->items[first - 1]->kind == IR_DECLARE))
        first--;
    IrBlock before = ir_slice(code, first, code->count - first);
    vector_each(item, &before) {
        const IrStmt *statement = *item;
        const IrExpr *value = NULL;
        if (statement->kind == IR_ASSIGN)
            value = ir_map(search->scope, ir_substitute(to_values, statement->operands.items[0]),
                           mark_member, search);
        bool is_steady = value && !ir_is_real(value->type) && value->size <= LARGEST_STEADY_VALUE &&
                         is_known_at_launch(value, parameters);
        to_values->values[statement->variable->id] = is_steady ? value : NULL;
    }
    VarSet changed = variables_assigned(search->scope, &search->places.kernel->body);
    vector_each(statement, &before)
        if (to_values->values[(*statement)->variable->id] &&
            !set_has(changed, (*statement)->variable))
            vector_push(search->scope->arena, &search->holders, (*statement)->variable);
}

/* ---- In the nest ---- */

/* Places may be seen only through what each iteration sets before it uses it. */
static void keep_own_origins(SteadySearch *search, const Nest *nest) {
    IrScope *scope = search->scope;
    const IrStmt **kept = arena_array(scope->arena, const IrStmt *, scope->variable_count);
    VarSet used = set_new(scope);
    for (int k = 0; k < nest->depth; k++)
        vector_each(bound, &nest->loops[k]->operands)
            set_add_reads(used, *bound);
    vector_each(item, nest->body) {
        const IrStmt *statement = *item;
        const IrVar *set = statement->kind == IR_COPY ? address_root(statement->operands.items[0])
                                                      : statement->variable;
        if (set && !set_has(used, set) && search->places.origin[set->id] == statement)
            kept[set->id] = statement;
        set_merge(used, variables_read(scope, (IrBlock[]){ir_block_of(item)}));
    }
    search->places.origin = kept;
}

/* NULL if its holder is not steady, or the nest is seen to write on the way. */
static const IrExpr *load_of_member(const SteadySearch *search, Member member) {
    IrScope *scope = search->scope;
    const IrExpr *value = NULL;
    vector_each(holder, &search->holders)
        value = (*holder)->id == member.holder ? ir_use(scope, *holder) : value;
    for (int hops = 0; value && hops <= member.hops; hops++) {
        Member step = member;
        if (hops < member.hops) {
            step.hops = hops;
            step.offset = member.via[hops];
            step.type = IR_POINTER;
        }
        if (may_change_member(&search->stores, scope, step))
            return NULL;
        value = steady_load(scope, step.type, ir_offset(scope, value, step.offset), step.is_copied);
    }
    return value;
}

static int number_of(const SteadySearch *search, Member member) {
    int k = 0;
    while (k < search->members.count && !same_member(search->members.items[k], member))
        k++;
    return k;
}

static void find_steady_members(SteadySearch *search, const Nest *nest) {
    IrScope *scope = search->scope;
    AccessList list =
        list_accesses(scope, scope->arena, &search->places.pointers, &search->places.kernel->body);
    vector_each(access, &list.accesses) {
        Member member;
        if (!access->load || !ir_is_integer(access->type) || !access->is_certain ||
            (access->level && !is_nest_index(nest, access->level->loop->variable)) ||
            search->members.count == MOST_STEADY_MEMBERS ||
            !locate_member(&search->places, access->load, &member) ||
            !load_of_member(search, member))
            continue;
        int known = number_of(search, member);
        if (known < search->members.count) {
            search->members.items[known].is_copied |= member.is_copied;
            continue;
        }
        vector_push(scope->arena, &search->members, member);
        vector_push(scope->arena, &search->steady->stand_ins,
                    ir_new_scalar(scope, NULL, member.type));
    }
}

static const IrExpr *use_stand_in(const IrExpr *expr, void *context) {
    const SteadySearch *search = context;
    Member member;
    int k = locate_member(&search->places, expr, &member) ? number_of(search, member)
                                                          : search->members.count;
    if (k == search->members.count || member.is_copied > search->members.items[k].is_copied)
        return expr;
    return ir_use(search->scope, search->steady->stand_ins.items[k]);
}

/* Each loop is entered before the next one's bounds are read, and all before the body's members. */
static const IrExpr *has_several_iterations(IrScope *scope, const Nest *nest) {
    const IrExpr *enters = ir_integer(scope, IR_I32, 1), *repeats = ir_integer(scope, IR_I32, 0);
    for (int k = 0; k < nest->depth; k++) {
        enters = ir_binary(scope, IR_LOGICAL_AND, enters, ir_has_trips(scope, nest->loops[k]));
        repeats = ir_binary(
            scope, IR_LOGICAL_OR, repeats,
            ir_binary_with(scope, IR_GREATER, trip_count(scope, nest->loops[k], IR_I64), 1));
    }
    return always_defined(scope, ir_binary(scope, IR_LOGICAL_AND, enters, repeats));
}

bool find_steady_loads(IrKernel *whole, const IrBlock *before, IrStmt *root, SteadyLoads *steady) {
    IrScope *scope = &whole->scope;
    IrBlock written = ir_block_of(&root);
    Nest nest = nest_at(root, true);
    /* The parameters have any ids as yet, so every variable passes for one. */
    IrKernel alone = {.scope = *scope, .parameters.count = scope->variable_count, .body = written};
    *steady = (SteadyLoads){.to_values = ir_new_renaming(scope, scope->variable_count)};
    int count = whole->parameters.count;
    SteadySearch search = {scope,
                           {whole->parameters.items, count, count},
                           places_of(scope->arena, &alone),
                           .steady = steady};
    find_steady_variables(&search, before);
    keep_own_origins(&search, &nest);
    add_block_stores(scope->arena, &search.stores, &search.places, NULL);
    if (!nest.loops[0]->loop.keeps_gang_state)
        find_steady_members(&search, &nest);
    if (!search.members.count && search.holders.count == count)
        return false;
    IrBlock copy = ir_clone(scope, &written);
    ir_map_block(scope, &copy, use_stand_in, &search);
    steady->nest = clone_with_own_slots(scope, &copy);
    steady->known = parameter_set(scope, &search.holders);
    steady->to_loads = ir_new_renaming(scope, scope->variable_count);
    for (int k = 0; k < search.members.count; k++) {
        const IrVar *stand_in = steady->stand_ins.items[k];
        set_add(steady->known, stand_in);
        steady->to_loads.values[stand_in->id] = load_of_member(&search, search.members.items[k]);
    }
    Nest own = nest_at(*steady->nest.items, true);
    own.depth = nest.depth;
    steady->holds = has_several_iterations(scope, &own);
    return is_known_at_launch(steady->holds, steady->known);
}

void restore_steady_loads(SteadyLoads *steady) {
    IrScope *scope = steady->to_loads.scope;
    Nest nest = nest_at(*steady->nest.items, true);
    for (int k = 0; k < nest.depth; k++)
        vector_each(bound, &nest.loops[k]->operands)
            *bound = ir_substitute(&steady->to_loads, *bound);
    IrBlock body = {0};
    IrBuilder start = {scope, &body, nest.loops[0]->at};
    VarSet read = variables_read(scope, nest.body);
    vector_each(stand_in, &steady->stand_ins) {
        if (!set_has(read, *stand_in))
            continue;
        ir_declare(&start, *stand_in);
        ir_assign(&start, *stand_in, steady->to_loads.values[(*stand_in)->id]);
    }
    ir_append_all(scope->arena, &body, nest.body);
    *nest.body = body;
}

const IrExpr *value_at_launch(const SteadyLoads *steady, const IrExpr *value) {
    return ir_substitute(&steady->to_values, ir_substitute(&steady->to_loads, value));
}

static const IrExpr *unmark(const IrExpr *expr, void *scope) {
    return expr->flags & (IR_STEADY | IR_COPIED) ? ir_load(scope, expr->type, expr->operands[0])
                                                 : expr;
}

void unmark_steady_loads(IrKernel *kernel, bool but_in_bounds) {
    ir_each_statement(statement, kernel->scope.arena, &kernel->body)
        vector_each(operand, &(*statement)->operands)
            if ((*statement)->kind != IR_FOR || !but_in_bounds)
                *operand = ir_map(&kernel->scope, *operand, unmark, &kernel->scope);
}
