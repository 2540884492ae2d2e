/* Gives flang's operations back what their `!$acc` spelling could not say (openmp_source.h), and
 * reads `declare target`, which flang has seen as it was written. */
#include "frontend/fortran/host/host_text.h"

#include "heddle_abi.h"

#include <string.h>

static bool is_same_file(const char *a, const char *b) {
    return a && b && strcmp(basename(a), basename(b)) == 0;
}

const Directive *openmp_origin(const FortranFront *front, const MlirOp *op) {
    const Directives *all = &front->input->openmp;
    if (!all->count || !mlir_is(op, "acc.*"))
        return NULL;
    Location at = mlir_location(op, 0);
    vector_each(directive, all)
        if (directive->at.line == at.line && is_same_file(directive->at.file, at.file))
            return directive;
    return NULL;
}

static bool moves_data(ClauseKind kind) {
    return kind <= CLAUSE_DELETE || kind == CLAUSE_UPDATE_SELF || kind == CLAUSE_UPDATE_DEVICE;
}

/* flang keeps the order of the variables, and each has become a clause of its own. */
void openmp_restore(Lifter *lifter, const MlirOp *op, Directive *directive) {
    const Directive *origin = openmp_origin(lifter->front, op);
    if (!origin)
        return;
    directive->is_openmp = true;
    directive->name = origin->name;
    VECTOR(const Clause *) written = {0};
    vector_each(clause, &origin->clauses)
        for (int k = 0; (moves_data(clause->kind) || clause->kind == CLAUSE_LASTPRIVATE) &&
                        k < clause->items.count;
             k++) {
            if (*clause->items.items[k].base == '/')
                lift_refuse(lifter, "a common block cannot be mapped as a whole; name its members");
            vector_push(lifter->arena, &written, clause);
        }
    int next = 0;
    vector_each(clause, &directive->clauses) {
        if (moves_data(clause->kind) && next < written.count) {
            const Clause *own = written.items[next++];
            clause->flags = own->kind == CLAUSE_PRESENT ? HEDDLE_MUST_BE_PRESENT : own->flags;
        }
        clause->kind = clause->kind == CLAUSE_ASYNC ? CLAUSE_DEVICE : clause->kind;
    }
    vector_each(clause, &origin->clauses)
        if (clause->kind == CLAUSE_NOWAIT || clause->kind == CLAUSE_DEPEND)
            vector_push(lifter->arena, &directive->clauses,
                        (Clause){.kind = clause->kind, .word = ""});
}

static void restore_firstprivate(const MlirOp *loop, const Directive *origin) {
    MlirOps items = clause_items(loop);
    vector_each(clause, &origin->clauses)
        for (int k = 0; clause->kind == CLAUSE_FIRSTPRIVATE && k < clause->items.count; k++)
            vector_each(item, &items) {
                const char *name = mlir_name(*item, "name");
                if (mlir_is(*item, "acc.private") && name &&
                    strcmp(name, clause->items.items[k].base) == 0)
                    (*item)->name = "acc.firstprivate";
            }
}

void openmp_restore_loops(const FortranFront *front) {
    vector_each(op, &front->text->ops) {
        const Directive *origin = mlir_is(*op, "acc.loop") ? openmp_origin(front, *op) : NULL;
        if (origin && origin->kind == DIRECTIVE_LOOP)
            restore_firstprivate(*op, origin);
    }
}

/* ---- declare target ---- */

bool is_declared_target(const MlirOp *op) {
    return mlir_has(op, "omp.declare_target") &&
           !span_has_word(mlir_attribute(op, "omp.declare_target"), "host");
}

/* As under `acc declare`, an allocatable has only its descriptor there from the start. */
static void map_global(FortranFront *front, const MlirOp *global) {
    const FirType *type = fir_parse_type(front->text, mlir_attribute(global, "type"));
    Directive directive = {DIRECTIVE_DECLARE, .is_openmp = true, .at = mlir_location(global, 0)};
    if (type->bytes < 0) {
        diagnose(front->diagnostics, SEVERITY_ERROR, directive.at,
                 "'declare target' does not support a variable of this type");
        return;
    }
    ClauseItem item = {.base = source_name(front->arena, mlir_name(global, "sym_name")),
                       .start = symbol_address(front, global),
                       .bytes = arena_format(front->arena, "%lld", (long long)type->bytes),
                       .pointer = "0"};
    Clause copy = {CLAUSE_COPYIN, .items = {&item, 1, 1}};
    vector_push(front->arena, &directive.clauses, copy);
    Glue glue = {front->arena,       front->translation->tag,
                 front->diagnostics, &front->translation->stubs,
                 &directive,         ++front->stub_count};
    glue_open_constructor(&glue);
    glue_declare(&glue, true);
}

void openmp_declare(FortranFront *front, const MlirOp *op) {
    if (!front->input->dialects.offloads_openmp || !is_declared_target(op))
        return;
    front->translation->is_changed = true;
    if (mlir_is(op, "func.func"))
        table_set(&front->routines, op, (void *)op);
    else if ((mlir_entry(op, 0)->ops.count || mlir_has(op, "initVal")) &&
             !span_has_word(mlir_attribute(op, "omp.declare_target"), "link"))
        map_global(front, op);
}
