/* `host_data use_device`: within the statement, a variable stands for its copy on the device.
 *
 * A pointer variable is shadowed by one that holds the device address. That would change `sizeof`
 * and `&` of an array or struct, and cannot work for a member, so their mentions are replaced. */
#include "frontend/c/host/rewriter.h"

#include <ctype.h>
#include <string.h>

static bool is_shadowed(const ClauseItem *item) {
    return item->is_pointer && strcmp(item->base, item->root) == 0;
}

/* With a section, it is the section's first element that must be present. */
static void look_up(Glue *glue, const ClauseItem *item, int position) {
    const char *address =
        arena_format(glue->arena, item->is_pointer ? "(%s)" : "&(%s)", item->base);
    const char *first = item->sections.count ? item->sections.items[0].first : NULL;
    const char *offset =
        first ? arena_format(glue->arena, "(long)(%s) * (long)sizeof (%s)[0]", first, item->base)
              : "0";
    int number = glue->number;
    glue_line(glue, "long heddle_offset_%d_%d = %s;", number, position, offset);
    const char *host = arena_format(glue->arena, "(const char *)%s + heddle_offset_%d_%d", address,
                                    number, position);
    glue_line(glue,
              "__typeof__(%s) heddle_device_%d_%d __attribute__((__unused__)) = "
              "(void *)((char *)%s - heddle_offset_%d_%d);",
              address, number, position, glue_device_address(glue, item->base, host), number,
              position);
}

/* Those of all its `use_device` clauses. Generated names end in an item's place among them. */
static ClauseItems items_of(const Glue *glue) {
    ClauseItems items = {0};
    vector_each(clause, &glue->directive->clauses)
        vector_each(item, &clause->items)
            if (clause->kind == CLAUSE_USE_DEVICE)
                vector_push(glue->arena, &items, *item);
    return items;
}

void rewrite_host_data_begin(Glue *glue) {
    ClauseItems all = items_of(glue);
    for (int k = 0; k < all.count; k++)
        look_up(glue, &all.items[k], k);
    glue_line(glue, "{");
    for (int k = 0; k < all.count; k++)
        if (is_shadowed(&all.items[k]))
            glue_line(glue, "__auto_type %s __attribute__((__unused__)) = heddle_device_%d_%d;",
                      all.items[k].root, glue->number, k);
}

static bool is_one_of(Arena *arena, const char *token, const char *words) {
    return word_matches(arena_substring(arena, token, (size_t)(token_end(token) - token)), words);
}

static const char *replace_mentions(Glue *glue, const char *at, const ClauseItem *item,
                                    int position) {
    Text result = {.arena = glue->arena};
    for (const char *previous = ";", *end; *at; at = end) {
        bool is_token = !isspace((unsigned char)*at) && *at != '#';
        end = is_token ? match_tokens(at, item->base) : NULL;
        if (end && is_one_of(result.arena, previous, ". -> struct union enum goto"))
            end = NULL; /* it names something else */
        if (end && is_word_byte(*previous) &&
            !is_one_of(result.arena, previous, "sizeof return else do __extension__"))
            diagnose(glue->diagnostics, SEVERITY_ERROR, glue->directive->at,
                     "'%s' is in 'use_device', so it cannot be declared again in the construct",
                     item->base);
        if (end) {
            text_format(&result, "(%sheddle_device_%d_%d)", item->is_pointer ? "" : "*",
                        glue->number, position);
        } else {
            end = token_end(at);
            text_add_bytes(&result, at, (size_t)(end - at));
        }
        previous = is_token ? at : previous;
    }
    return text_string(&result);
}

void rewrite_host_data_end(Glue *glue, size_t start) {
    Text *output = glue->output;
    const char *statement = arena_string(glue->arena, text_string(output) + start);
    ClauseItems all = items_of(glue);
    for (int k = 0; k < all.count; k++)
        if (!is_shadowed(&all.items[k]))
            statement = replace_mentions(glue, statement, &all.items[k], k);
    output->length = start;
    text_add(output, statement);
}
