/* Host code that evaluates a directive's clauses, each expression once, into a HeddleDirective. */
#include "frontend/glue/glue.h"

#include "heddle_abi.h"
#include "openacc.h"

#include <string.h>

enum { NO_ACTION = -1, ITEMS_BETWEEN_BARRIERS = 16 };

static int data_action(ClauseKind kind) {
    static const struct {
        ClauseKind kind;
        int action;
    } actions[] = {
        {CLAUSE_COPY, HEDDLE_COPY},
        {CLAUSE_COPYIN, HEDDLE_COPYIN},
        {CLAUSE_COPYOUT, HEDDLE_COPYOUT},
        {CLAUSE_CREATE, HEDDLE_CREATE},
        {CLAUSE_DEVICE_RESIDENT, HEDDLE_CREATE},
        {CLAUSE_PRESENT, HEDDLE_PRESENT},
        {CLAUSE_NO_CREATE, HEDDLE_NO_CREATE},
        {CLAUSE_DELETE, HEDDLE_DELETE},
        {CLAUSE_ATTACH, HEDDLE_ATTACH},
        {CLAUSE_DETACH, HEDDLE_DETACH},
        {CLAUSE_UPDATE_SELF, HEDDLE_UPDATE_SELF},
        {CLAUSE_UPDATE_DEVICE, HEDDLE_UPDATE_DEVICE},
    };
    for (int i = 0; i < COUNT_OF(actions); i++)
        if (actions[i].kind == kind)
            return actions[i].action;
    return NO_ACTION;
}

typedef struct {
    int data, dimensions, waits;
} TableSizes;

static TableSizes table_sizes(const Directive *directive) {
    TableSizes sizes = {0};
    vector_each(clause, &directive->clauses) {
        if (clause->kind == CLAUSE_WAIT)
            sizes.waits += clause->expressions.count;
        if (data_action(clause->kind) == NO_ACTION)
            continue;
        sizes.data += clause->items.count;
        vector_each(item, &clause->items)
            sizes.dimensions += item->sections.count;
    }
    return sizes;
}

static const char *declare_table(Glue *glue, const char *storage, const char *type,
                                 const char *name, int count) {
    if (!count)
        return "0";
    name = arena_format(glue->arena, "heddle_%s_%d", name, glue->number);
    glue_line(glue, "%s%s %s[%d];", storage, type, name, count);
    return name;
}

void glue_declare_directive(Glue *glue, const char *storage, const char *attribute) {
    TableSizes sizes = table_sizes(glue->directive);
    Location at = glue->directive->at;
    declare_table(glue, storage, "HeddleDimension", "dimensions", sizes.dimensions);
    const char *waits = declare_table(glue, storage, "int", "waits", sizes.waits);
    const char *data = declare_table(glue, storage, "HeddleData", "data", sizes.data);
    glue_line(glue, "%sHeddleDirective heddle_directive_%d %s = {{%s, %d}, 1, %d, 0, %s, 0, %s};",
              storage, glue->number, attribute, string_literal(glue->arena, at.file ? at.file : ""),
              at.line, acc_async_sync, waits, data);
}

/* `heddle_base` holds the address of the item's base. */
static void evaluate_sections(Glue *glue, const ClauseItem *item, int position) {
    const char *subscripted = "(*heddle_base)";
    vector_each(section, &item->sections) {
        const char *length = section->length;
        if (!length && section->through_pointer)
            diagnose(glue->diagnostics, SEVERITY_ERROR, glue->directive->at,
                     "a section of the pointer '%s' needs a length", item->base);
        if (!length)
            length = arena_format(glue->arena, "sizeof %s / sizeof %s[0] - heddle_first",
                                  subscripted, subscripted);
        glue_line(glue,
                  "{ long heddle_first = (long)(%s); heddle_dimensions_%d[%d] = "
                  "(HeddleDimension){heddle_first, (long)(%s), sizeof %s[0], %d}; }",
                  section->first ? section->first : "0", glue->number, position++, length,
                  subscripted, section->through_pointer);
        subscripted = arena_format(glue->arena, "%s[0]", subscripted);
    }
}

static int data_flags(const Directive *directive, const Clause *clause, const ClauseItem *item) {
    return (clause->word && strcmp(clause->word, "zero") == 0 ? HEDDLE_ZERO : 0) |
           (directive_clause(directive, CLAUSE_FINALIZE) ? HEDDLE_FINALIZE : 0) |
           (directive_clause(directive, CLAUSE_IF_PRESENT) ? HEDDLE_IF_PRESENT : 0) |
           clause->flags | (item->lacks_colon ? HEDDLE_COUNT_OR_INDEX : 0) |
           (item->is_constant ? HEDDLE_CONSTANT : 0);
}

static void evaluate_described(Glue *glue, const Clause *clause, const ClauseItem *item,
                               TableSizes *used) {
    const char *dimensions =
        item->sections.count
            ? arena_format(glue->arena, "heddle_dimensions_%d + %d", glue->number, used->dimensions)
            : "0";
    vector_each(section, &item->sections)
        glue_line(glue, "heddle_dimensions_%d[%d] = (HeddleDimension){%s, %s, %s, %s};",
                  glue->number, used->dimensions++, section->first, section->length,
                  section->stride, section->pointer_test ? section->pointer_test : "0");
    glue_line(
        glue, "heddle_data_%d[%d] = (HeddleData){%s, %d, %d | %s, %s, %s, %s, %d, %s, %s, %d};",
        glue->number, used->data++, string_literal(glue->arena, item->base),
        data_action(clause->kind),
        data_flags(glue->directive, clause, item) | (item->is_unbounded ? HEDDLE_UNBOUNDED : 0),
        item->flags ? item->flags : "0", item->start, item->bytes, item->pointer,
        item->sections.count, dimensions, item->whole ? item->whole : "0", item->descriptor_bytes);
}

static void evaluate_item(Glue *glue, const Clause *clause, const ClauseItem *item,
                          TableSizes *used) {
    const Directive *directive = glue->directive;
    int action = data_action(clause->kind), flags = data_flags(directive, clause, item);
    const char *place = "(void *)heddle_base, sizeof *heddle_base, 0, 0, 0";
    glue_line(glue, "{ __auto_type heddle_base = &(%s);", item->base);
    if (action == HEDDLE_ATTACH || action == HEDDLE_DETACH) {
        if (!item->is_pointer)
            diagnose(glue->diagnostics, SEVERITY_ERROR, directive->at,
                     "only a pointer can be attached or detached, and '%s' is none", item->base);
        place = "0, 0, (void *)heddle_base, 0, 0";
    } else if (item->sections.count) {
        evaluate_sections(glue, item, used->dimensions);
        place =
            arena_format(glue->arena, "(void *)*heddle_base, 0, %s, %d, heddle_dimensions_%d + %d",
                         item->is_pointer ? "(void *)heddle_base" : "0", item->sections.count,
                         glue->number, used->dimensions);
        used->dimensions += item->sections.count;
    } else if (item->is_pointer && !directive->at_file_scope && !directive->is_openmp) {
        flags |= HEDDLE_UNBOUNDED;
        place = arena_format(glue->arena, "(void *)*heddle_base, %s, (void *)heddle_base, 0, 0",
                             item->may_be_struct ? "sizeof **heddle_base" : "0");
    }
    glue_line(glue,
              "heddle_data_%d[%d] = (HeddleData){%s, %d, "
              "%d | (__alignof__(%s) > __alignof__(long double)) * %d, %s, (void *)%s}; }",
              glue->number, used->data++, string_literal(glue->arena, item->base), action, flags,
              item->is_pointer || !item->sections.count ? "char" : item->base, HEDDLE_ALIGNED,
              place, item->whole ? item->whole : "0");
}

/* Not under a false `if`, which often guards a null pointer in them. */
static void evaluate_data(Glue *glue) {
    TableSizes used = {0};
    glue_line(glue, "if (heddle_directive_%d.enabled | heddle_directive_%d.other_gpu) {",
              glue->number, glue->number);
    vector_each(clause, &glue->directive->clauses) {
        vector_each(item, &clause->items) {
            if (clause->kind == CLAUSE_DEVICEPTR)
                glue_line(glue, "(void)sizeof &(%s)[0];", item->base);
            if (data_action(clause->kind) == NO_ACTION)
                continue;
            (item->start ? evaluate_described : evaluate_item)(glue, clause, item, &used);
            /* GCC compares each store with all those since the last barrier. */
            if (used.data % ITEMS_BETWEEN_BARRIERS == 0)
                glue_line(glue, "__asm__ __volatile__(\"\" : : : \"memory\");");
        }
    }
    glue_line(glue, "heddle_directive_%d.data_count = %d; }", glue->number, used.data);
}

static const char *argument_or(const Clause *clause, const char *otherwise) {
    return clause->expressions.count ? clause->expressions.items[0] : otherwise;
}

void glue_evaluate_directive(Glue *glue) {
    int number = glue->number;
    bool waits_for_all = false;
    vector_each(clause, &glue->directive->clauses)
        if (clause->kind == CLAUSE_IF || clause->kind == CLAUSE_SELF)
            glue_line(glue, "if (%s(%s)) heddle_directive_%d.enabled = 0;",
                      clause->kind == CLAUSE_IF ? "!" : "", argument_or(clause, "1"), number);
    vector_each(clause, &glue->directive->clauses) {
        if (clause->kind == CLAUSE_ASYNC)
            glue_line(glue, "heddle_directive_%d.queue = (int)(%s);", number,
                      argument_or(clause, arena_format(glue->arena, "%d", acc_async_noval)));
        else if (clause->kind == CLAUSE_WAIT && (clause->expressions.count || clause->word))
            glue_wait_clause(glue, clause);
        else if (clause->kind == CLAUSE_WAIT)
            waits_for_all = true;
    }
    if (glue->directive->is_openmp)
        glue_evaluate_openmp(glue);
    if (waits_for_all)
        glue_line(glue, "heddle_directive_%d.wait_count = -1;", number);
    evaluate_data(glue);
}

const char *glue_device_address(const Glue *glue, const char *name, const char *host) {
    return arena_format(glue->arena, "heddle_use_device(&heddle_directive_%d, %s, %s, %d)",
                        glue->number, string_literal(glue->arena, name), host,
                        glue->directive->is_openmp ||
                                directive_clause(glue->directive, CLAUSE_IF_PRESENT)
                            ? HEDDLE_IF_PRESENT
                            : 0);
}
