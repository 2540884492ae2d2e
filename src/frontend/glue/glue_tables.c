/* Fills the tables that describe a directive. The host's compiler spends its time by the store, and
 * most members are constants, so a long table starts as a copy of those. The stores that remain are
 * volatile: trying to drop, move and join them would take GCC longer than the user's own code. */
#include "frontend/glue/glue.h"

#include <string.h>

enum { LEAST_COPIED_BYTES = 128 };

GlueTable glue_table(const Glue *glue, const char *type, const char *name, size_t bytes) {
    return (GlueTable){type, arena_format(glue->arena, "heddle_%s_%d", name, glue->number),
                       bytes >= LEAST_COPIED_BYTES, .constants.arena = glue->arena};
}

const char *glue_integer(const Glue *glue, int value) {
    return arena_format(glue->arena, "%d", value);
}

bool glue_is_number(const char *value) {
    size_t digits = strspn(value, "0123456789");
    return digits && (!value[digits] || strcmp(value + digits, "UL") == 0);
}

void glue_store(Glue *glue, GlueTable *table, const GlueMember *members) {
    Text stores = {.arena = glue->arena};
    text_add(&table->constants, "{");
    for (; members->name; members++) {
        const char *value = members->value ? members->value : "0";
        bool is_copied = table->is_copied && (members->is_constant || glue_is_number(value));
        text_format(&table->constants, "%s, ", is_copied ? value : "0");
        if (!is_copied)
            text_format(&stores, "((volatile %s *)%s)[%d].%s = %s; ", table->type, table->name,
                        table->count, members->name, value);
    }
    text_add(&table->constants, "}, ");
    table->count++;
    glue_line(glue, "%s", text_string(&stores));
}

void glue_copy_constants(Glue *glue, const GlueTable *table) {
    if (table->is_copied)
        glue_line(glue,
                  "{ static const %s heddle_constants[%d] = {%s}; "
                  "heddle_copy_table(%s, heddle_constants, sizeof heddle_constants); }",
                  table->type, table->count, text_string(&table->constants), table->name);
}
