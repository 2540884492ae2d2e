/* The glue that only OpenMP has: `device`, `nowait`, `depend`, and what a file tells libheddle. */
#include "frontend/glue/glue.h"

void glue_announce_openmp(Glue *glue, const Dialects *dialects) {
    if (!dialects->offloads_openmp)
        return;
    glue_line(glue,
              "static __attribute__((__constructor__(101))) void heddle_announce_openmp(void) "
              "{ heddle_openmp(%d, %d); }",
              dialects->has_tasks, dialects->is_unified);
    if (dialects->is_unified)
        glue_line(glue, "extern const char " MANAGED_HEAP_SYMBOL "; "
                        "static const char *const heddle_requires __attribute__((__used__)) = "
                        "&" MANAGED_HEAP_SYMBOL ";");
}

void glue_evaluate_openmp(Glue *glue) {
    const Directive *directive = glue->directive;
    const Clause *device = directive_clause(directive, CLAUSE_DEVICE);
    bool may_defer = directive_clause(directive, CLAUSE_NOWAIT);
    int number = glue->number;
    /* The host's own tasks come first. */
    vector_each(clause, &directive->clauses)
        if (clause->kind == CLAUSE_DEPEND && clause->word && !*clause->word)
            glue_line(glue, "heddle_await_host_tasks();");
        else if (clause->kind == CLAUSE_DEPEND && clause->word)
            glue_line(glue, "#pragma omp taskwait depend(%s)", clause->word);
        else if (clause->kind == CLAUSE_DEPEND)
            glue_line(glue, "#pragma omp taskwait");
    if (!directive_is_compute(directive))
        glue_line(glue, "heddle_directive_%d.has_one_count = 1;", number);
    if (device)
        glue_line(glue, "heddle_choose_device(&heddle_directive_%d, (int)(%s));", number,
                  device->expressions.items[0]);
    if (may_defer || directive_clause(directive, CLAUSE_DEPEND))
        glue_line(glue, "heddle_order_task(&heddle_directive_%d, %d);", number, may_defer);
}
