/* Reads a profile from a kernel, in one walk that samples every value (sample.h). */
#include "schedule/profile/profile.h"

#include "analysis/effects.h"
#include "schedule/profile/profile_walk.h"

#include <math.h>

/* What stands in for counts that are not known. */
enum {
    GUESSED_TRIPS = 256,     /* of an inner loop with open bounds */
    GUESSED_ROW_LENGTH = 24, /* of one whose bounds are loaded for each iteration */
    GUESSED_REPEATS = 8,     /* of a `while` loop */
    GUESSED_GANGS = 1024,    /* where their number is open */
    GUESSED_COPY_BYTES = 64,
    ALIGNED_TILES_FROM = 256, /* the trips from which tiles start at a multiple of a warp */
    CALL_INSTRUCTIONS = 50,
    TURNS_INSTRUCTIONS = 60,       /* three rounds of twenty */
    MOST_BYTES_IN_REGISTERS = 512, /* of a slot */
};

/* ---- Loops ---- */

static void walk_block(Walk *walk, const IrBlock *block);

/* What a loop assigns, and had a value before, differs from trip to trip. */
static void mark_carried(Walk *walk, const IrBlock *block, int axis) {
    ir_each_statement(statement, walk->arena, block)
        if ((*statement)->kind == IR_ASSIGN) {
            Sample *sample = &walk->variables[(*statement)->variable->id].sample;
            sample->varies |= 1U << axis;
            sample->guessed = true;
        }
}

static int next_axis(const Walk *walk) {
    int axis = scope_at(walk, walk->scope)->axis;
    return axis < 0 ? FIRST_INNER_AXIS : axis + 1 < AXIS_COUNT ? axis + 1 : axis;
}

/* `scope` comes with its trips and flags. */
static void walk_loop_body(Walk *walk, ProfileScope scope, const IrBlock *body) {
    enum { LOOP_INSTRUCTIONS = 2 };
    ProfileScope *parent = scope_at(walk, walk->scope);
    parent->may_unroll = false;
    scope.parent = walk->scope;
    scope.axis = next_axis(walk);
    scope.runs = fmin(parent->runs * walk->probability * scope.trips, 1e18);
    scope.shared_trips = fmin(parent->shared_trips * (scope.independent ? scope.trips : 1), 1e18);
    scope.serial = scope.uneven || walk_is_serial(walk, walk->scope);
    scope.work[scope.serial ? TILED_SETS - 1 : 0][UNIT_ISSUE] =
        scope.constant ? LOOP_INSTRUCTIONS / 4.0 : LOOP_INSTRUCTIONS;

    double probability = walk->probability;
    bool divergent = walk->divergent;
    int number = walk->profile->scopes.count;
    vector_push(walk->arena, &walk->profile->scopes, scope);
    vector_push(walk->arena, &walk->scope_starts, ++walk->position);
    vector_push(walk->arena, &walk->scope_ends, 0);
    mark_carried(walk, body, scope.axis);
    walk->scope = number;
    walk->probability = 1;
    walk->divergent = false;
    walk_block(walk, body);
    walk->scope_ends.items[number] = walk->position;
    ProfileScope *done = scope_at(walk, number);
    done->unrolled_size = scope.constant ? scope.trips * fmax(1, done->unrolled_size) : INFINITY;
    scope_at(walk, scope.parent)->unrolled_size += done->unrolled_size;
    walk->scope = scope.parent;
    walk->probability = probability;
    walk->divergent = divergent;
}

static double count_trips(const IrStmt *loop, const Sample bounds[3]) {
    double distance = (double)(int64_t)(bounds[IR_FOR_END].here - bounds[IR_FOR_FIRST].here);
    double step = fmax(1, (double)(int64_t)bounds[IR_FOR_STEP].here);
    return fmax(1, ceil((loop->loop.downward ? -distance : distance) / step));
}

/* Gives the index a value part of the way along, clear of boundaries and of round numbers. */
static void bind_index(Walk *walk, const IrStmt *loop, const Sample bounds[3], int axis,
                       double trips) {
    uint64_t step = loop->loop.downward ? -bounds[IR_FOR_STEP].here : bounds[IR_FOR_STEP].here;
    walk->steps_in[axis] = (int64_t)(trips * 0.43);
    Sample index = bounds[IR_FOR_FIRST];
    index.here += (uint64_t)walk->steps_in[axis] * step;
    for (int other = 0; other < AXIS_COUNT; other++)
        index.next[other] += (uint64_t)walk->steps_in[axis] * step;
    index.next[axis] = index.here + step;
    index.varies |= 1U << axis;
    index.costly = false;
    index.chain = 0;
    walk->variables[loop->variable->id] = (Variable){.sample = index, .assigned = true};
}

static double nest_iterations(const Profile *profile) {
    double iterations = 1;
    for (int axis = 0; axis < NEST_MAX_DEPTH; axis++)
        iterations *= profile->trips[axis];
    return iterations;
}

/* A load in `expr` whose address moves by one element with `index`: the elements of its array. */
static double elements_indexed(const Walk *walk, const IrExpr *expr, const IrVar *index) {
    double most = 0;
    if (!expr->has_load)
        return 0;
    const IrExpr *address = expr->op == IR_LOAD ? expr->operands[0] : NULL;
    const IrVar *root = address && !address->has_load ? address_root(address) : NULL;
    if (root && walk->variables[root->id].assigned && ir_mentions(address, index))
        most = profile_extent_bytes(walk->facts, walk->variables[root->id].sample.base) /
               ir_type_bytes(expr->type);
    for (int k = 0; k < expr->operand_count; k++)
        most = fmax(most, elements_indexed(walk, expr->operands[k], index));
    return most;
}

/* Rows whose bounds are loaded are taken to lie end to end, and to fill the arrays they index. */
static double mean_row_length(const Walk *walk, const IrStmt *loop) {
    double elements = 0;
    vector_each(statement, &loop->body)
        vector_each(operand, &(*statement)->operands)
            elements = fmax(elements, elements_indexed(walk, *operand, loop->variable));
    double rows = nest_iterations(walk->profile) * scope_at(walk, walk->scope)->runs;
    return elements > 0 && walk->profile->sizes_known ? fmax(1, round(elements / rows))
                                                      : GUESSED_ROW_LENGTH;
}

static void walk_counted_loop(Walk *walk, const IrStmt *loop) {
    Sample bounds[3];
    bool constant = true;
    for (int k = 0; k < 3; k++) {
        bounds[k] = walk_value(walk, loop->operands.items[k], false);
        constant &= loop->operands.items[k]->op == IR_CONSTANT;
    }
    Sample *first = &bounds[IR_FOR_FIRST], *end = &bounds[IR_FOR_END];
    ProfileScope scope = {
        .trips = count_trips(loop, bounds),
        .independent = loop->loop.order == IR_INDEPENDENT,
        .reduces = loop->loop.reductions.count > 0,
        .optional = !loop->loop.is_marked && loop->loop.reductions.count &&
                    loop->loop.reductions.items[0].is_inferred,
        .constant = constant,
        .uneven = ((first->varies | end->varies) & NEST_AXES) != 0,
        .may_unroll = loop->loop.unroll == IR_UNROLL_OPEN,
    };
    if (first->scattered | end->scattered)
        scope.trips = mean_row_length(walk, loop);
    else if (first->guessed || end->guessed)
        scope.trips = scope.trips > 1 ? fmin(scope.trips, GUESSED_TRIPS) : GUESSED_TRIPS;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (first->scattered >> axis & 1)
            first->next[axis] = first->here + (uint64_t)scope.trips;
    first->scattered = 0;
    bind_index(walk, loop, bounds, next_axis(walk), scope.trips);
    if (scope.independent && (loop->loop.levels & IR_GANG) && walk->scope == 0)
        scope.trips = ceil(scope.trips / walk->gangs);
    walk_loop_body(walk, scope, &loop->body);
}

/* ---- Other statements ---- */

static void walk_branch(Walk *walk, const IrStmt *branch) {
    Sample condition = walk_value(walk, branch->operands.items[0], false);
    walk_charge(walk, condition.varies, UNIT_ISSUE, 1);
    bool divergent = (condition.varies & NEST_AXES) != 0;
    bool mixed = condition.guessed && (condition.costly || !divergent);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        mixed |= !condition.next[axis] != !condition.here;
    if (branch->flags & IR_LIKELY) {
        walk_block(walk, &branch->body);
        return;
    }
    /* A warp whose lanes disagree runs both arms. */
    double either = divergent ? 1 : 0.5;
    double probability = walk->probability;
    bool was_divergent = walk->divergent;
    walk->divergent |= divergent;
    for (int arm = 0; arm < 2; arm++) {
        walk->probability = probability * (mixed ? either : (condition.here != 0) == (arm == 0));
        if (walk->probability > 0)
            walk_block(walk, arm == 0 ? &branch->body : &branch->otherwise);
    }
    walk->probability = probability;
    walk->divergent = was_divergent;
}

static void declare_slot(Walk *walk, const IrVar *slot) {
    Profile *profile = walk->profile;
    bool unbounded = slot->bytes == 0 || slot->bytes >= INT32_MAX - profile->private_bytes;
    profile->private_bytes = unbounded ? INT32_MAX : profile->private_bytes + slot->bytes;
    walk_assign(walk, slot, sample_pointer(slot->id, BASE_PRIVATE));
    walk->variables[slot->id].sample.varies = 0;
    if (slot->bytes <= MOST_BYTES_IN_REGISTERS)
        walk->variables[slot->id].words = words_of(slot->bytes);
}

/* Priced as the first few words that it moves. */
static void walk_copy(Walk *walk, const IrStmt *statement) {
    enum { PIECE = 8, MOST_BYTES = 256 };
    int sides = statement->operands.count - 1;
    Sample size = walk_value(walk, statement->operands.items[sides], false);
    uint64_t bytes = size.guessed ? GUESSED_COPY_BYTES : size.here;
    for (int side = 0; side < sides; side++) {
        Sample address = walk_value(walk, statement->operands.items[side], true);
        for (uint64_t done = 0; done < bytes && done < MOST_BYTES; done += PIECE) {
            walk_access(walk, side ? ACCESS_LOAD : ACCESS_STORE, PIECE, &address);
            address.here += PIECE;
            for (int axis = 0; axis < AXIS_COUNT; axis++)
                address.next[axis] += PIECE;
        }
    }
}

static void walk_store(Walk *walk, const IrStmt *statement) {
    const IrExpr *value = statement->operands.items[1];
    Sample address = walk_value(walk, statement->operands.items[0], true);
    int words = walk_value(walk, value, false).varies ? words_of(ir_type_bytes(value->type)) : 0;
    if (words > walk->profile->held_words)
        walk->profile->held_words = words;
    walk_access(walk, ACCESS_STORE, ir_type_bytes(value->type), &address);
}

static void walk_atomic(Walk *walk, const IrStmt *statement) {
    Sample address = walk_value(walk, statement->operands.items[0], true);
    walk_access(walk, ACCESS_ATOMIC, ir_type_bytes(statement->variable->type), &address);
    if (statement->flags & IR_IN_TURN) {
        walk_charge(walk, ~0U, UNIT_ISSUE, TURNS_INSTRUCTIONS);
        walk->profile->updates_in_turn++;
    }
    Sample old = sample_loaded(statement->variable->type, &address);
    old.varies = old.scattered = ~0U;
    walk_assign(walk, statement->variable, old);
    if (statement->operands.count > 1)
        walk_value(walk, statement->operands.items[1], false);
}

static void walk_call(Walk *walk, const IrStmt *statement) {
    vector_each(argument, &statement->operands)
        walk_value(walk, *argument, false);
    walk_charge(walk, ~0U, UNIT_ISSUE, CALL_INSTRUCTIONS);
    Sample result = sample_guess(1);
    result.varies = ~0U;
    result.costly = true;
    if (statement->variable)
        walk_assign(walk, statement->variable, result);
}

static void walk_statement(Walk *walk, const IrStmt *statement) {
    walk->position++;
    switch (statement->kind) {
    case IR_DECLARE:
        if (statement->variable->storage != IR_SCALAR)
            declare_slot(walk, statement->variable);
        break;
    case IR_ASSIGN:
        walk_assign(walk, statement->variable,
                    walk_value(walk, statement->operands.items[0], false));
        break;
    case IR_STORE:
        walk_store(walk, statement);
        break;
    case IR_COPY:
    case IR_ZERO:
        walk_copy(walk, statement);
        break;
    case IR_ATOMIC:
        walk_atomic(walk, statement);
        break;
    case IR_CALL:
        walk_call(walk, statement);
        break;
    case IR_IF:
        walk_branch(walk, statement);
        break;
    case IR_FOR:
        walk_counted_loop(walk, statement);
        break;
    case IR_REPEAT:
        walk_loop_body(walk, (ProfileScope){.trips = GUESSED_REPEATS, .uneven = true},
                       &statement->body);
        break;
    case IR_GOTO: /* copies that may part ways here stay apart for the rest of the scope */
        scope_at(walk, walk->scope)->serial |= walk->divergent;
        scope_at(walk, walk->scope)->may_unroll = false;
        break;
    case IR_LABEL:
    case IR_RETURN:
    case IR_LOAD_WIDE:
    case IR_SYNC:
    case IR_SHUFFLE:
    case IR_FENCE:
    case IR_PACK:
    case IR_SET_LANE:
    case IR_STORE_LANES:
    case IR_LAUNCH:
        break;
    }
}

static void walk_block(Walk *walk, const IrBlock *block) {
    vector_each(statement, block)
        walk_statement(walk, *statement);
}

/* ---- The kernel ---- */

/* A size that makes a nest of this depth large: tens of millions of iterations. */
static uint64_t large_size(int depth) {
    static const uint64_t sizes[] = {1 << 25, 1 << 25, 8192, 384, 96, 32, 16, 12, 8};
    return sizes[depth];
}

static void bind_parameters(Walk *walk, const IrKernel *kernel, int depth) {
    const IrBindings *typical = &walk->facts->typical;
    vector_each(parameter, &kernel->parameters) {
        int id = (*parameter)->id;
        Sample sample = sample_guess(large_size(depth));
        if ((*parameter)->type == IR_POINTER)
            sample = sample_pointer(id, id);
        else if (ir_is_integer((*parameter)->type) && id < typical->count &&
                 (!typical->known || typical->known[id]))
            sample = sample_constant((uint64_t)typical->values[id].integer);
        int multiple = walk->facts->multiple_of ? walk->facts->multiple_of[id] : 1;
        sample.pitch = multiple < 1                     ? 1
                       : multiple < WIDEST_ACCESS_BYTES ? multiple
                                                        : WIDEST_ACCESS_BYTES;
        walk_assign(walk, *parameter, sample);
    }
}

/* A copy counts as private memory. Its clearing and folding are priced apart, by its size. */
static void bind_array_result(Walk *walk, const IrReduction *array) {
    IrValue bytes = {(int64_t)GUESSED_TRIPS * ir_type_bytes(array->element)};
    ir_evaluate(array->bytes, &walk->facts->typical, &bytes);
    vector_push(walk->arena, &walk->profile->array_bytes, bytes.integer > 0 ? bytes.integer : 0);
    walk_assign(walk, array->variable, sample_pointer(array->variable->id, BASE_PRIVATE));
    walk->variables[array->variable->id].sample.varies = 0;
}

static void bind_nest(Walk *walk, const Nest *nest) {
    Profile *profile = walk->profile;
    for (int axis = 0; axis < nest->depth; axis++) {
        const IrStmt *loop = profile->loops[axis] = nest->loops[nest->depth - 1 - axis];
        profile->keeps_gang_state |= loop->loop.keeps_gang_state;
        const IrExpr *end = furthest_end(loop, walk->facts->typical.count);
        Sample bounds[3];
        for (int k = 0; k < 3; k++)
            bounds[k] = walk_value(walk, k == IR_FOR_END ? end : loop->operands.items[k], true);
        double trips = count_trips(loop, bounds);
        if (bounds[IR_FOR_FIRST].guessed || bounds[IR_FOR_END].guessed) {
            double large = (double)large_size(nest->depth);
            trips = trips < large / 2 || trips > large * 2 ? large : trips;
            profile->sizes_known = false;
            bounds[IR_FOR_FIRST].guessed = true;
        }
        profile->trips[axis] = trips = fmin(trips, 1e15);
        bool aligned = axis == 0 && trips >= ALIGNED_TILES_FROM && !loop->loop.downward &&
                       bounds[IR_FOR_STEP].here == 1;
        if (aligned)
            bounds[IR_FOR_FIRST].pitch = WIDEST_ACCESS_BYTES;
        bind_index(walk, loop, bounds, axis, trips);
        if (aligned) {
            profile->lead_in =
                (int)((bounds[IR_FOR_FIRST].here - profile->kernel->region->first_index) & 31);
            walk->steps_in[0] += profile->lead_in;
        }
    }
}

static double count_gangs(const Walk *walk, const IrKernel *kernel) {
    if (kernel->gangs == IR_ONE_GANG)
        return 1;
    const IrExpr *gangs = kernel->gang_count;
    if (gangs && gangs->op == IR_CONSTANT)
        return fmax(1, (double)gangs->constant.integer);
    const Sample *count =
        gangs && gangs->op == IR_VARIABLE ? &walk->variables[gangs->variable->id].sample : NULL;
    return count && !count->guessed ? fmax(1, (double)(int64_t)count->here) : GUESSED_GANGS;
}

static int most_words_live(const Walk *walk, int variable_count) {
    int *change = arena_array(walk->arena, int, walk->position + 2);
    for (const Variable *variable = walk->variables; variable < walk->variables + variable_count;
         variable++) {
        int end = variable->last_loop ? walk->scope_ends.items[variable->last_loop] : 0;
        change[variable->first] += variable->words;
        change[end > variable->last ? end : variable->last] -= variable->words;
    }
    int live = 0, most = walk->profile->held_words;
    for (int position = 0; position <= walk->position; position++) {
        live += change[position];
        most = live > most ? live : most;
    }
    return most;
}

Profile profile_kernel(Arena *arena, const IrKernel *kernel, const Facts *facts, const Nest *nest) {
    const IrBlock *body = nest->depth ? nest->body : &kernel->body;
    if (kernel->has_interior)
        body = &body->items[0]->body;
    Profile profile = {.depth = nest->depth,
                       .sizes_known = true,
                       .reduces = kernel->results.count || kernel->array_results.count,
                       .kernel = kernel,
                       .has_shared_loops = nest_levels(body) > 0};
    for (int axis = 0; axis < NEST_MAX_DEPTH; axis++)
        profile.trips[axis] = 1;
    Walk walk = {.arena = arena,
                 .facts = facts,
                 .profile = &profile,
                 .probability = 1,
                 .gangs = 1,
                 .variables = arena_array(arena, Variable, kernel->scope.variable_count + 1)};
    vector_push(arena, &profile.scopes,
                (ProfileScope){.axis = -1, .trips = 1, .runs = 1, .shared_trips = 1});
    vector_push(arena, &walk.scope_starts, 0);
    vector_push(arena, &walk.scope_ends, 0);

    bind_parameters(&walk, kernel, nest->depth);
    vector_each(array, &kernel->array_results)
        bind_array_result(&walk, &array->reduction);
    if (nest->depth == 0)
        profile.trips[0] = walk.gangs = count_gangs(&walk, kernel);
    for (int k = 0; nest->depth && k + 1 < kernel->body.count; k++)
        walk_statement(&walk, kernel->body.items[k]); /* what each thread does before the nest */
    bind_nest(&walk, nest);
    walk_block(&walk, body);
    profile.held_words = most_words_live(&walk, kernel->scope.variable_count);
    return profile;
}
