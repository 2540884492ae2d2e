/* The variables of clauses, as C++ that is right for whichever type they turn out to have. */
#include "frontend/cxx/text/cxx_text.h"

#include "heddle_abi.h"

#include <string.h>

static const char *type_test(Arena *arena, const char *test, const char *expression) {
    return arena_format(arena, "__is_%s(__typeof__(%s))", test, expression);
}

static const char *first_of(Arena *arena, const Section *section) {
    const char *first = section->first ? section->first : "0";
    return strcmp(first, "0") == 0 ? first : arena_format(arena, "(long)(%s)", first);
}

/* A missing length is the rest of an array. */
static const char *length_of(Glue *glue, const ClauseItem *item, const Section *section,
                             const char *subscripted) {
    Arena *arena = glue->arena;
    if (section->length)
        return arena_format(arena, "(long)(%s)", section->length);
    const char *message =
        arena_format(arena, "the section of '%s' needs a length: its type gives none", item->base);
    return arena_format(arena,
                        "({ static_assert(%s, %s); (long)(sizeof(%s) / sizeof(%s)[0]) - %s; })",
                        type_test(arena, "array", subscripted), string_literal(arena, message),
                        subscripted, subscripted, first_of(arena, section));
}

static const char *address_of(Arena *arena, const char *object) {
    return arena_format(arena, "(void *)__builtin_addressof(%s)", object);
}

/* Where a pointer leads, or else where the object lies. */
static const char *start_of(Arena *arena, const char *object) {
    const char *address = address_of(arena, object);
    return arena_format(arena, "(%s ? *(void **)%s : %s)", type_test(arena, "pointer", object),
                        address, address);
}

static bool is_variable(const ClauseItem *item) {
    return strcmp(item->base, item->root) == 0 && strcmp(item->root, "this") != 0;
}

static void describe_sections(Glue *glue, ClauseItem *item) {
    Arena *arena = glue->arena;
    const char *subscripted = arena_format(arena, "(%s)", item->base);
    item->start = address_of(arena, arena_format(arena, "%s[0]", subscripted));
    vector_each(section, &item->sections) {
        const char *length = length_of(glue, item, section, subscripted);
        *section = (Section){first_of(arena, section), length,
                             .stride = arena_format(arena, "sizeof %s[0]", subscripted),
                             .pointer_test = type_test(arena, "pointer", subscripted)};
        subscripted = arena_format(arena, "%s[0]", subscripted);
    }
}

static void describe_item(Glue *glue, ClauseKind kind, ClauseItem *item) {
    Arena *arena = glue->arena;
    const char *base = item->base, *is_pointer = type_test(arena, "pointer", base);
    bool is_this = strcmp(base, "this") == 0;
    item->start = item->bytes = item->pointer = "0";
    if (!is_this)
        item->pointer = arena_format(arena, "%s ? %s : 0", is_pointer, address_of(arena, base));
    if (!is_variable(item) && !is_this && strcmp(item->root, "this") != 0)
        item->whole = arena_format(arena, "%s ? 0 : %s", is_pointer, start_of(arena, item->root));
    if (kind == CLAUSE_ATTACH || kind == CLAUSE_DETACH) {
        glue_line(glue, "static_assert(%s, \"only a pointer can be attached or detached\");",
                  is_pointer);
    } else if (item->sections.count) {
        item->flags = arena_format(
            arena, "%s * (%s * %d | (__alignof__(%s) > __alignof__(long double)) * %d)",
            type_test(arena, "array", base), type_test(arena, "const", base), HEDDLE_CONSTANT,
            is_this ? "char" : base, HEDDLE_ALIGNED);
        describe_sections(glue, item);
    } else if (is_this || glue->directive->at_file_scope || glue->directive->is_openmp) {
        item->start = is_this ? "(void *)this" : address_of(arena, base);
        item->bytes =
            glue->directive->at_file_scope
                ? arena_format(arena, "::heddle_cxx::object_bytes(__builtin_addressof(%s))", base)
                : arena_format(arena, "sizeof(%s%s)", is_this ? "*" : "", base);
        if (!is_this)
            item->flags =
                arena_format(arena, "%s * %d", type_test(arena, "const", base), HEDDLE_CONSTANT);
        item->pointer = "0";
    } else {
        item->start = start_of(arena, base);
        item->bytes = arena_format(
            arena, "%s ? ::heddle_cxx::struct_bytes(__builtin_addressof(%s)) : sizeof(%s)",
            is_pointer, base, base);
        item->flags = arena_format(arena, "(%s ? %d : %s * %d)", is_pointer, HEDDLE_UNBOUNDED,
                                   type_test(arena, "const", base), HEDDLE_CONSTANT);
    }
}

/* Whether a clause says where the item is. Another section of its variable does not. */
static bool is_placed(const Directive *directive, const ClauseItem *reduced, bool is_own) {
    vector_each(clause, &directive->clauses)
        vector_each(item, &clause->items)
            if (strcmp(item->root, reduced->root) == 0 &&
                (clause->kind == CLAUSE_DEVICEPTR ||
                 (is_own && clause->kind < CLAUSE_DEVICEPTR &&
                  (clause->kind != CLAUSE_COPYIN || !item->sections.count))))
                return true;
    return false;
}

/* A reduction implies `copy`, which the runtime infers only for objects. */
void cxx_copy_reduced_sections(Arena *arena, const CxxSite *site) {
    Directive *directive = site->directive;
    Clause copy = {.kind = CLAUSE_COPY};
    vector_each(clause, &directive->clauses)
        vector_each(item, &clause->items) {
            bool needs_copy = clause->kind == CLAUSE_REDUCTION && item->sections.count;
            vector_each(around, &site->in_force)
                needs_copy &= !is_placed(*around, item, *around == directive);
            if (needs_copy) {
                ClauseItem twin = *item;
                twin.sections.items = arena_copy(arena, item->sections.items,
                                                 sizeof(Section) * (size_t)item->sections.count);
                vector_push(arena, &copy.items, twin);
            }
        }
    if (copy.items.count)
        vector_push(arena, &directive->clauses, copy);
}

void cxx_describe_items(Glue *glue, Directive *directive) {
    vector_each(clause, &directive->clauses)
        vector_each(item, &clause->items)
            if (clause->kind < CLAUSE_PRIVATE && clause->kind != CLAUSE_USE_DEVICE &&
                clause->kind != CLAUSE_DEVICEPTR)
                describe_item(glue, clause->kind, item);
}

/* The bytes of an item's section, which lie together unless a later subscript goes through a
 * pointer. */
static const char *section_bytes(Glue *glue, const ClauseItem *item) {
    const char *base = arena_format(glue->arena, "(%s)", item->base);
    if (item->sections.count > 1)
        glue_line(glue,
                  "static_assert(__is_array(__typeof__(%s[0])), \"rows behind pointers can be "
                  "neither private nor reduced in C++\");",
                  base);
    return arena_format(glue->arena, "%s * (long)sizeof %s[0]",
                        length_of(glue, item, item->sections.items, base), base);
}

static const char *section_start(Arena *arena, const ClauseItem *item) {
    if (!item->sections.count)
        return address_of(arena, item->base);
    return address_of(
        arena, arena_format(arena, "(%s)[%s]", item->base, first_of(arena, item->sections.items)));
}

const char *cxx_prepare_captures(Glue *glue, CxxSpan statement) {
    Arena *arena = glue->arena;
    const Clause *gangs = directive_clause(glue->directive, CLAUSE_NUM_GANGS);
    bool has_values = gangs || directive_clause(glue->directive, CLAUSE_FIRSTPRIVATE);
    Text values = {.arena = arena}, names = values;
    for (int k = 0; k < CXX_GANG_COUNTS; k++)
        text_format(&values, "(long)(%s), ",
                    gangs && k < gangs->expressions.count ? gangs->expressions.items[k] : "0");
    Words renamed = {0};
    vector_each(clause, &glue->directive->clauses) {
        vector_each(item, &clause->items) {
            if (clause->kind == CLAUSE_FIRSTPRIVATE && item->sections.count)
                text_format(&values, "(long)%s, %s, ", section_start(arena, item),
                            section_bytes(glue, item));
            else if (clause->kind == CLAUSE_FIRSTPRIVATE)
                text_add(&values, "0, 0, ");
            if ((clause->kind != CLAUSE_FIRSTPRIVATE && clause->kind != CLAUSE_REDUCTION) ||
                !is_variable(item) || strchr(item->root, ':') ||
                cxx_has_other_spelling(arena, statement, item->root) ||
                !words_add_once(arena, &renamed, item->root))
                continue;
            glue_line(glue, "__typeof__(%s) &heddle_outer_%s = %s;", item->root, item->root,
                      item->root);
            text_format(&names, "__typeof__(%s) &%s = heddle_outer_%s; ", item->root, item->root,
                        item->root);
        }
    }
    if (has_values)
        glue_line(glue, "const long heddle_values_%d[] = {%s};", glue->number,
                  text_string(&values));
    glue_line(glue, "{ %s", text_string(&names));
    return has_values ? arena_format(arena, "heddle_values_%d", glue->number) : "nullptr";
}

static void declare_private(Glue *glue, const ClauseItem *item, bool has_original) {
    Arena *arena = glue->arena;
    const char *name = item->root, *own = arena_format(arena, "%d_%s", glue->number, name);
    glue_line(glue, "typedef __typeof_unqual__(%s) heddle_type_%s;", name, own);
    if (item->sections.count)
        glue_line(
            glue,
            "const long heddle_first_%s = %s, heddle_bytes_%s = %s; const void "
            "*heddle_original_%s = %s; alignas(16) char heddle_room_%s[%s ? heddle_bytes_%s : 1];",
            own, first_of(arena, item->sections.items), own, section_bytes(glue, item), own,
            has_original ? address_of(arena, arena_format(arena, "%s[0]", name)) : "0", own,
            type_test(arena, "pointer", name), own);
    glue_line(glue, "heddle_type_%s %s;", own, name);
    if (item->sections.count)
        glue_line(glue,
                  "::heddle_cxx::section<%s>(%s, heddle_room_%s, heddle_first_%s, heddle_bytes_%s, "
                  "heddle_original_%s);",
                  has_original ? "true" : "false", name, own, own, own, own);
}

void cxx_declare_privates(Glue *glue, ClauseKind kind, const char *steps) {
    vector_each(clause, &glue->directive->clauses) {
        vector_each(item, &clause->items) {
            if (clause->kind != kind || strcmp(item->base, "this") == 0)
                continue;
            if (kind == CLAUSE_FIRSTPRIVATE
                    ? item->sections.count
                    : !cxx_mentions((CxxSpan){steps, steps + strlen(steps)}, item->root))
                declare_private(glue, item, kind == CLAUSE_FIRSTPRIVATE);
        }
    }
}

void cxx_declare_loop_copies(Glue *glue, const char *steps) {
    vector_each(clause, &glue->directive->clauses) {
        vector_each(item, &clause->items) {
            const char *name = item->base;
            bool is_index = cxx_mentions((CxxSpan){steps, steps + strlen(steps)}, item->root);
            if (clause->kind == CLAUSE_FIRSTPRIVATE && !glue->directive->has_loop && !is_index)
                glue_line(
                    glue,
                    "static_assert(!%s, \"an array can be firstprivate only with its 'target'\"); "
                    "auto &heddle_original_%s = %s; auto %s = heddle_original_%s;",
                    type_test(glue->arena, "array", name), name, name, name, name);
        }
    }
}

void cxx_mark_reductions(Glue *glue, int site) {
    Arena *arena = glue->arena;
    int position = 0;
    vector_each(clause, &glue->directive->clauses) {
        vector_each(item, &clause->items) {
            if (clause->kind != CLAUSE_REDUCTION)
                continue;
            const char *element = item->sections.count ? "[0]" : "";
            const char *bytes = item->sections.count
                                    ? section_bytes(glue, item)
                                    : arena_format(arena, "sizeof(%s)", item->base);
            glue_line(glue,
                      "::heddle_mark_reduction<__remove_all_extents(__typeof__((%s)%s))>(%d, %d, "
                      "%s, %s);",
                      item->base, element, site, position++, section_start(arena, item), bytes);
        }
    }
}

/* With a section, it is the section's first element that must be present. */
const char *cxx_use_device(Glue *glue, const char *statement) {
    Arena *arena = glue->arena;
    Text names = {.arena = arena};
    int position = 0;
    vector_each(clause, &glue->directive->clauses) {
        vector_each(item, &clause->items) {
            if (clause->kind != CLAUSE_USE_DEVICE)
                continue;
            const char *own = arena_format(arena, "%d_%d", glue->number, position++);
            const char *start = start_of(arena, item->base);
            const char *host = item->sections.count ? section_start(arena, item) : start;
            glue_line(
                glue,
                "typedef __typeof__(%s) heddle_type_%s; char *heddle_address_%s = (char *)%s - "
                "((char *)%s - (char *)%s); alignas(8) char heddle_pointer_%s[8]; "
                "__builtin_memcpy(heddle_pointer_%s, &heddle_address_%s, 8); heddle_type_%s "
                "&heddle_device_%s = *(heddle_type_%s *)(__is_pointer(heddle_type_%s) ? "
                "heddle_pointer_%s : heddle_address_%s);",
                item->base, own, own, glue_device_address(glue, item->base, host), host, start, own,
                own, own, own, own, own, own, own, own);
            if (is_variable(item) && !strchr(item->root, ':'))
                text_format(&names, "heddle_type_%s &%s = heddle_device_%s; ", own, item->root,
                            own);
            else
                statement = cxx_replace(arena, (CxxSpan){statement, statement + strlen(statement)},
                                        item->base, arena_format(arena, "heddle_device_%s", own));
        }
    }
    glue_line(glue, "{ %s", text_string(&names));
    return statement;
}
