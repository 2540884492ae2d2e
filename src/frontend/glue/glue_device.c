/* Directives and clauses that choose a device, as calls of the acc_* functions. */
#include "frontend/glue/glue.h"

#include "openacc.h"

#include <string.h>
#include <strings.h>

/* The source may not include openacc.h, or may declare these in its own way. */
void glue_prelude(Glue *glue, bool prefer_host) {
    static const char *const functions[][3] = {
        {"void", "acc_init", "int"},
        {"void", "acc_init_device", "int, int"},
        {"void", "acc_shutdown", "int"},
        {"void", "acc_shutdown_device", "int, int"},
        {"int", "acc_get_device_type", "void"},
        {"int", "acc_get_device_num", "int"},
        {"int", "acc_get_num_devices", "int"},
        {"void", "acc_set_device_type", "int"},
        {"void", "acc_set_device_num", "int, int"},
        {"void", "acc_set_default_async", "int"},
        {"void", "acc_wait_device", "int, int"},
        {"void", "acc_wait_all_device", "int"},
        {"int", "setenv", "const char *, const char *, int"},
    };
    for (int i = 0; i < COUNT_OF(functions); i++)
        glue_line(glue, "extern %s heddle_call_%s(%s) __asm__(\"%s\");", functions[i][0],
                  functions[i][1], functions[i][2], functions[i][1]);
    if (prefer_host)
        glue_line(glue,
                  "static __attribute__((__constructor__(101))) void heddle_prefer_host(void) "
                  "{ heddle_call_setenv(\"ACC_DEVICE_TYPE\", \"host\", 0); }");
}

static const char current_type[] = "heddle_call_acc_get_device_type()";

static const char *device_type_value(Glue *glue, const char *word) {
    static const struct {
        const char *name;
        acc_device_t type;
    } types[] = {
        {"default", acc_device_default},   {"host", acc_device_host},
        {"multicore", acc_device_host},    {"nvidia", acc_device_nvidia},
        {"not_host", acc_device_not_host}, {"radeon", acc_device_radeon},
    };
    static const char prefix[] = "acc_device_";
    const char *name = starts_with(word, prefix) ? word + strlen(prefix) : word;
    for (int i = 0; i < COUNT_OF(types); i++)
        if (strcasecmp(name, types[i].name) == 0)
            return arena_format(glue->arena, "%d", types[i].type);
    if (strcmp(name, "*") != 0)
        diagnose(glue->diagnostics, SEVERITY_ERROR, glue->directive->at,
                 "unknown device type '%s'; there are 'nvidia', 'host' and 'default'", word);
    return current_type;
}

/* Without a type, `shutdown` is for all devices, and a number that is chosen is for all types. */
static const char *unnamed_type(Glue *glue, bool has_number) {
    bool stops = glue->directive->kind == DIRECTIVE_SHUTDOWN;
    if (stops == has_number)
        return current_type;
    return arena_format(glue->arena, "%d", stops ? acc_device_not_host : acc_device_none);
}

static void control_type(Glue *glue, const char *type, bool has_number) {
    DirectiveKind kind = glue->directive->kind;
    const char *verb = directive_name(glue->directive);
    if (type == current_type)
        type = unnamed_type(glue, has_number);
    if (kind != DIRECTIVE_SET && has_number)
        glue_line(glue, "heddle_call_acc_%s_device(heddle_number, %s);", verb, type);
    else if (kind != DIRECTIVE_SET)
        glue_line(glue, "heddle_call_acc_%s(%s);", verb, type);
    else if (has_number)
        glue_line(glue, "heddle_call_acc_set_device_num(heddle_number, %s);", type);
    else if (type != current_type)
        glue_line(glue, "heddle_call_acc_set_device_type(%s);", type);
}

void glue_device_control(Glue *glue) {
    const Directive *directive = glue->directive;
    const Clause *condition = directive_clause(directive, CLAUSE_IF);
    const Clause *number = directive_clause(directive, CLAUSE_DEVICE_NUM);
    const Clause *queue = directive_clause(directive, CLAUSE_DEFAULT_ASYNC);
    glue_line(glue, "{ if (%s) {", condition ? condition->expressions.items[0] : "1");
    if (number)
        glue_line(glue, "int heddle_number = (int)(%s);", number->expressions.items[0]);
    vector_each(clause, &directive->clauses)
        if (clause->kind == CLAUSE_DEVICE_TYPE)
            control_type(glue, device_type_value(glue, clause->word), number != NULL);
    if (!directive_clause(directive, CLAUSE_DEVICE_TYPE))
        control_type(glue, current_type, number != NULL);
    if (queue)
        glue_line(glue, "heddle_call_acc_set_default_async((int)(%s));",
                  queue->expressions.items[0]);
    glue_line(glue, "} }");
}

/* A region that stays on the host waits too, unless its `if` guards against a missing device. */
static void open_numbered_wait(Glue *glue, const Clause *clause) {
    int number = glue->number;
    glue_line(glue,
              "if (%d || heddle_directive_%d.enabled) { int heddle_number = (int)(%s); "
              "if (heddle_directive_%d.enabled || "
              "heddle_number < heddle_call_acc_get_num_devices(%s)) {",
              directive_is_compute(glue->directive), number, clause->word, number, current_type);
}

/* A directive carries only the current device's queues, so the host itself waits for another's. */
void glue_wait_clause(Glue *glue, const Clause *clause) {
    int number = glue->number;
    if (clause->word)
        open_numbered_wait(glue, clause);
    vector_each(queue, &clause->expressions) {
        if (clause->word)
            glue_line(glue,
                      "if (heddle_number != heddle_call_acc_get_device_num(%s)) "
                      "heddle_call_acc_wait_device((int)(%s), heddle_number); else",
                      current_type, *queue);
        glue_line(glue, "heddle_waits_%d[heddle_directive_%d.wait_count++] = (int)(%s);", number,
                  number, *queue);
    }
    if (clause->word && !clause->expressions.count)
        glue_line(glue, "heddle_call_acc_wait_all_device(heddle_number);");
    if (clause->word)
        glue_line(glue, "} }");
}
