/* Host code that evaluates a directive's clauses, each expression once, into a HeddleDirective. */
#include "frontend/glue/glue.h"

#include "heddle_abi.h"
#include "openacc.h"

#include <string.h>

enum { NO_ACTION = -1 };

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

typedef struct {
    GlueTable data, dimensions;
} DataTables;

static void store_dimension(Glue *glue, const Section *section, DataTables *tables) {
    glue_store(glue, &tables->dimensions,
               (GlueMember[]){{"first", .value = section->first},
                              {"length", .value = section->length},
                              {"stride", .value = section->stride},
                              {"through_pointer", section->pointer_test, .is_constant = true},
                              {0}});
}

/* `heddle_base` holds the address of the item's base. */
static void evaluate_sections(Glue *glue, const ClauseItem *item, DataTables *tables) {
    const char *subscripted = "(*heddle_base)";
    vector_each(section, &item->sections) {
        const char *length = section->length;
        if (!length && section->through_pointer)
            diagnose(glue->diagnostics, SEVERITY_ERROR, glue->directive->at,
                     "a section of the pointer '%s' needs a length", item->base);
        if (!length)
            length = arena_format(glue->arena, "sizeof %s / sizeof %s[0] - heddle_first",
                                  subscripted, subscripted);
        subscripted = arena_format(glue->arena, "%s[0]", subscripted);
        const char *first = section->first ? section->first : "0";
        glue_line(glue, "{ long heddle_first = (long)(%s);", first);
        store_dimension(glue,
                        &(Section){.first = glue_is_number(first) ? first : "heddle_first",
                                   .length = arena_format(glue->arena, "(long)(%s)", length),
                                   .stride = arena_format(glue->arena, "sizeof %s", subscripted),
                                   .pointer_test = glue_integer(glue, section->through_pointer)},
                        tables);
        text_add(glue->output, "}");
    }
}

static int data_flags(const Directive *directive, const Clause *clause, const ClauseItem *item) {
    return (clause->word && strcmp(clause->word, "zero") == 0 ? HEDDLE_ZERO : 0) |
           (directive_clause(directive, CLAUSE_FINALIZE) ? HEDDLE_FINALIZE : 0) |
           (directive_clause(directive, CLAUSE_IF_PRESENT) ? HEDDLE_IF_PRESENT : 0) |
           clause->flags | (item->lacks_colon ? HEDDLE_COUNT_OR_INDEX : 0) |
           (item->is_constant ? HEDDLE_CONSTANT : 0);
}

/* Its dimensions are the last that were stored. */
static void store_data(Glue *glue, const Clause *clause, const ClauseItem *item,
                       DataTables *tables) {
    Arena *arena = glue->arena;
    int count = item->sections.count;
    int flags =
        data_flags(glue->directive, clause, item) | (item->is_unbounded ? HEDDLE_UNBOUNDED : 0);
    const char *dimensions =
        arena_format(arena, "%s + %d", tables->dimensions.name, tables->dimensions.count - count);
    glue_store(
        glue, &tables->data,
        (GlueMember[]){{"name", string_literal(arena, item->base), .is_constant = true},
                       {"action", .value = glue_integer(glue, data_action(clause->kind))},
                       {"flags",
                        item->flags ? arena_format(arena, "%d | %s", flags, item->flags)
                                    : glue_integer(glue, flags),
                        .is_constant = true},
                       {"start", .value = item->start},
                       {"bytes", .value = item->bytes},
                       {"pointer", .value = item->pointer},
                       {"dimension_count", .value = glue_integer(glue, count)},
                       {"dimensions", .value = count ? dimensions : NULL},
                       {"root", .value = item->whole},
                       {"descriptor_bytes", .value = glue_integer(glue, item->descriptor_bytes)},
                       {0}});
}

static void evaluate_described(Glue *glue, const Clause *clause, const ClauseItem *item,
                               DataTables *tables) {
    vector_each(section, &item->sections)
        store_dimension(glue, section, tables);
    store_data(glue, clause, item, tables);
}

/* C's items are described here, from their types. */
static void evaluate_item(Glue *glue, const Clause *clause, const ClauseItem *written,
                          DataTables *tables) {
    const Directive *directive = glue->directive;
    static const char base[] = "(void *)heddle_base", target[] = "(void *)*heddle_base";
    int action = data_action(clause->kind);
    ClauseItem item = *written;
    if (!item.is_pointer && item.sections.count)
        item.flags = arena_format(glue->arena, "(__alignof__(%s) > __alignof__(long double)) * %d",
                                  item.base, HEDDLE_ALIGNED);
    item.whole = item.whole ? arena_format(glue->arena, "(void *)%s", item.whole) : NULL;
    glue_line(glue, "{ __auto_type heddle_base = &(%s);", item.base);
    if (action == HEDDLE_ATTACH || action == HEDDLE_DETACH) {
        if (!item.is_pointer)
            diagnose(glue->diagnostics, SEVERITY_ERROR, directive->at,
                     "only a pointer can be attached or detached, and '%s' is none", item.base);
        item.sections.count = 0;
        item.pointer = base;
    } else if (item.sections.count) {
        evaluate_sections(glue, &item, tables);
        item.start = target;
        item.pointer = item.is_pointer ? base : NULL;
    } else if (item.is_pointer && !directive->at_file_scope && !directive->is_openmp) {
        item.is_unbounded = true;
        item.start = target;
        item.bytes = item.may_be_struct ? "sizeof **heddle_base" : NULL;
        item.pointer = base;
    } else {
        item.start = base;
        item.bytes = "sizeof *heddle_base";
    }
    store_data(glue, clause, &item, tables);
    text_add(glue->output, "}");
}

static bool may_be_disabled(const Directive *directive) {
    return directive_clause(directive, CLAUSE_IF) || directive_clause(directive, CLAUSE_SELF) ||
           directive_clause(directive, CLAUSE_DEVICE);
}

/* Not under a false `if`, which often guards a null pointer in them. */
static void evaluate_data(Glue *glue) {
    TableSizes sizes = table_sizes(glue->directive);
    DataTables tables = {
        glue_table(glue, "HeddleData", "data", (size_t)sizes.data * sizeof(HeddleData)),
        glue_table(glue, "HeddleDimension", "dimensions",
                   (size_t)sizes.dimensions * sizeof(HeddleDimension))};
    Glue storing = glue_aside(glue);
    vector_each(clause, &glue->directive->clauses) {
        vector_each(item, &clause->items) {
            if (clause->kind == CLAUSE_DEVICEPTR)
                glue_line(&storing, "(void)sizeof &(%s)[0];", item->base);
            if (data_action(clause->kind) != NO_ACTION)
                (item->start ? evaluate_described : evaluate_item)(&storing, clause, item, &tables);
        }
    }
    int number = glue->number;
    if (may_be_disabled(glue->directive))
        glue_line(glue, "if (heddle_directive_%d.enabled | heddle_directive_%d.other_gpu)", number,
                  number);
    glue_line(glue, "{");
    glue_copy_constants(glue, &tables.data);
    glue_copy_constants(glue, &tables.dimensions);
    text_add(glue->output, text_string(storing.output));
    glue_line(glue, "heddle_directive_%d.data_count = %d; }", number, sizes.data);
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
