#include "frontend/team_numbers.h"

#include "ir/build.h"
#include "ir/walk.h"
#include "region/dialect.h"

#include <string.h>

/* A query is a variable that has one of these very strings as its name. */
static const char own_number[] = "omp_get_team_num", team_count[] = "omp_get_num_teams";

const IrExpr *team_query(IrScope *scope, const Directive *construct, const char *function) {
    bool counts = strcmp(function, team_count) == 0;
    if (!construct || !construct->teams || (!counts && strcmp(function, own_number) != 0))
        return NULL;
    if (construct->teams == TEAMS_ONE)
        return ir_integer(scope, IR_I32, counts);
    return ir_use(scope, ir_new_scalar(scope, counts ? team_count : own_number, IR_I32));
}

void answer_team_queries(IrRegion *region) {
    IrScope *scope = &region->scope;
    IrVars queries = {0};
    ir_each_expr(expr, scope->arena, &region->body) {
        const char *name = (*expr)->op == IR_VARIABLE ? (*expr)->variable->name : NULL;
        if (name == own_number || name == team_count)
            vector_push(scope->arena, &queries, (*expr)->variable);
    }
    if (!queries.count)
        return;
    if (!region->num_gangs.count)
        vector_push(scope->arena, &region->num_gangs, ir_integer(scope, IR_I64, DEFAULT_GANGS));
    const IrExpr *count = ir_binary_with(scope, IR_MAX, region->num_gangs.items[0], 1);
    IrBlock body = {0};
    IrBuilder start = {scope, &body, region->at};
    const IrVar *team = ir_new_scalar(scope, NULL, IR_I64);
    ir_assign(&start, team, ir_integer(scope, IR_I64, 0));
    IrStmt *loop = ir_for(&start, ir_new_scalar(scope, NULL, IR_I64), ir_integer(scope, IR_I64, 0),
                          count, ir_integer(scope, IR_I64, 1));
    loop->loop = (IrLoop){
        .directive = IR_LOOP_INDEPENDENT, .levels = IR_GANG, .chunk = ir_integer(scope, IR_I64, 1)};
    ir_assign(&(IrBuilder){scope, &loop->body, region->at}, team, ir_use(scope, loop->variable));
    vector_each(query, &queries)
        ir_assign(
            &start, *query,
            ir_cast(scope, IR_I32, (*query)->name == team_count ? count : ir_use(scope, team)));
    ir_append_all(scope->arena, &body, &region->body);
    region->body = body;
}
