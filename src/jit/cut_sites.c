#include "jit/cut_sites.h"

#include "analysis/effects.h"
#include "analysis/liveness.h"
#include "transform/fission/fission.h"

enum { MOST_GATES = 32 }; /* nested conditions, each of whose arms is weighed anew */

typedef struct {
    const IrBlock *body;
    int next;   /* the statement that the sweep comes to next */
    int *after; /* by statement: how many variables are live */
} Crossings;

static void count_live(IrStmt *statement, VarSet live_after, void *context) {
    Crossings *crossings = context;
    if (crossings->next < 0 || statement != crossings->body->items[crossings->next])
        return;
    for (int k = 0; k < live_after.word_count; k++)
        crossings->after[crossings->next] += __builtin_popcountll(live_after.words[k]);
    crossings->next--;
}

/* The boundary between two heavy stretches that the fewest values cross; or 0. */
static int narrowest_cut(Arena *arena, const IrKernel *kernel, const IrBlock *body, int total) {
    if (total < 2 * HEAVY_WEIGHT)
        return 0;
    IrScope scope = kernel->scope;
    scope.arena = arena;
    Crossings crossings = {body, body->count - 1, arena_array(arena, int, body->count)};
    live_before(&scope, body, set_new(&scope), count_live, &crossings);
    int best = 0, least = total / 4 > HEAVY_WEIGHT ? total / 4 : HEAVY_WEIGHT;
    for (int k = 1, before = 0; k < body->count; k++) {
        IrBlock one = ir_slice(body, k - 1, 1);
        before += weight_of(arena, &one);
        if (before >= least && total - before >= least &&
            (!best || crossings.after[k - 1] < crossings.after[best - 1]))
            best = k;
    }
    return best;
}

/* Whether statement `k` has an effect, or adds to a reduction. */
static bool does_work(const IrKernel *kernel, const IrBlock *body, int k) {
    IrBlock one = ir_slice(body, k, 1);
    vector_each(result, &kernel->results)
        if (ir_assigns(&one, result->reduction.variable))
            return true;
    return has_effects(&one, false);
}

static void add_site(Arena *arena, CutSites *sites, CutSite site) {
    vector_each(known, sites)
        if (known->start == site.start)
            return;
    vector_push(arena, sites, site);
}

/* Where the body's heaviest statement begins and ends, and its middle by weight. */
static void add_sites(Arena *arena, const IrKernel *kernel, const IrBlock *body, bool is_guarded,
                      CutSites *sites) {
    int total = weight_of(arena, body), before = 0, most = 0, heaviest = 0, middle = 0;
    int first_work = body->count, last_work = -1;
    for (int k = 0; k < body->count; k++) {
        IrBlock one = ir_slice(body, k, 1);
        int weight = weight_of(arena, &one);
        if (weight > most)
            most = weight, heaviest = k;
        before += weight;
        if (!has_effects(&one, false))
            continue;
        first_work = k < first_work ? k : first_work;
        last_work = k;
        middle = !middle && 2 * before >= total - most ? k + 1 : middle;
    }
    /* A part starts just after an effect, so that it has the statements that lead up to its own. */
    int start = heaviest, end = heaviest;
    while (start > 0 && !does_work(kernel, body, start - 1))
        start--;
    for (IrBlock one;
         end < body->count && (one = ir_slice(body, end, 1), !has_effects(&one, false));)
        end++;
    int wanted[] = {start, end + 1, middle}, listed = sites->count;
    for (int k = 0; k < COUNT_OF(wanted); k++)
        if (wanted[k] > first_work && wanted[k] <= last_work)
            add_site(arena, sites, (CutSite){body->items[wanted[k]], !is_guarded});
    int narrowest =
        is_guarded || sites->count == listed ? narrowest_cut(arena, kernel, body, total) : 0;
    if (narrowest)
        add_site(arena, sites, (CutSite){body->items[narrowest], !is_guarded});
}

static bool is_most_of(Arena *arena, const IrBlock *part, int total) {
    int weight = weight_of(arena, part);
    return weight >= HEAVY_WEIGHT && 3 * weight >= 2 * total;
}

static bool is_work(Arena *arena, const IrBlock *block) {
    return has_effects(block, false) || weight_of(arena, block) >= HEAVY_WEIGHT;
}

/* The arm of the branch that ends the block, if it is most of `total`; or NULL. */
static const IrBlock *main_arm(Arena *arena, const IrBlock *block, int total) {
    int count = count_before_end(block);
    const IrStmt *last = count ? block->items[count - 1] : NULL;
    if (!last || last->kind != IR_IF)
        return NULL;
    return is_most_of(arena, &last->body, total)        ? &last->body
           : is_most_of(arena, &last->otherwise, total) ? &last->otherwise
                                                        : NULL;
}

/* Where most of `total` starts, after the last early exit before it. */
static int after_exits(const IrScope *scope, const IrBlock *block, int total) {
    int at = 0, count = count_before_end(block);
    for (int k = 1; k < count; k++) {
        IrBlock one = ir_slice(block, k - 1, 1), rest = ir_slice(block, k, count - k);
        if (one.items[0]->kind == IR_IF && has_exit(scope, &one) &&
            is_most_of(scope->arena, &rest, total))
            at = k;
    }
    return at;
}

CutSites list_cut_sites(Arena *arena, const IrKernel *kernel) {
    CutSites sites = {0};
    IrScope scope = kernel->scope;
    scope.arena = arena;
    const IrBlock *body = nest_of_kernel(kernel, true).body, *inner = body;
    if (!body)
        return sites;
    add_sites(arena, kernel, body, false, &sites);
    if (has_heavy_arm(arena, kernel))
        add_site(arena, &sites, (CutSite){.may_be_rare = true});
    int total = weight_of(arena, body), depth = 0;
    bool works_before = false; /* under the first condition */
    for (const IrBlock *arm; depth < MOST_GATES && (arm = main_arm(arena, inner, total));
         inner = arm) {
        IrBlock before = ir_slice(inner, 0, count_before_end(inner) - 1);
        works_before |= depth++ && is_work(arena, &before);
    }
    int gate = after_exits(&scope, inner, total);
    IrBlock before = ir_slice(inner, 0, gate);
    if (works_before || is_work(arena, &before))
        add_site(arena, &sites, (CutSite){inner->items[gate], true});
    if (depth)
        add_sites(arena, kernel, inner, true, &sites);
    return sites;
}

static bool reaches_line(Arena *arena, const IrBlock *block, int line) {
    ir_each_statement(statement, arena, block)
        if ((*statement)->at.line >= line)
            return true;
    return false;
}

const IrStmt *statement_at(Arena *arena, const IrBlock *body, int line) {
    int count = count_before_end(body);
    for (int k = 0; k < count; k++)
        if (body->items[k]->at.line >= line)
            return body->items[k];
    const IrStmt *last = count ? body->items[count - 1] : NULL;
    if (!last || last->kind != IR_IF)
        return NULL;
    return statement_at(
        arena, reaches_line(arena, &last->body, line) ? &last->body : &last->otherwise, line);
}
