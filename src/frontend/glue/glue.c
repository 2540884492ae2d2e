#include "frontend/glue/glue.h"

#include "heddle_abi.h"
#include "ir/ir_text.h"
#include "ir/unit.h"

#include <string.h>

void glue_line(Glue *glue, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    line_add_marker(glue->output, glue->directive->at, true);
    text_add(glue->output, arena_vformat(glue->arena, format, arguments));
    va_end(arguments);
}

Glue glue_aside(const Glue *glue) {
    Glue aside = *glue;
    aside.output = arena_copy(glue->arena, &(Text){.arena = glue->arena}, sizeof(Text));
    text_add(aside.output, "\n");
    return aside;
}

void glue_open(Glue *glue, const char *attribute) {
    glue_line(glue, "{");
    glue_declare_directive(glue, "", attribute);
    glue_evaluate_directive(glue);
}

void glue_executable(Glue *glue) {
    static const char *const functions[] = {[DIRECTIVE_ENTER_DATA] = "enter_data",
                                            [DIRECTIVE_EXIT_DATA] = "exit_data",
                                            [DIRECTIVE_UPDATE] = "update",
                                            [DIRECTIVE_WAIT] = "wait"};
    if (glue->directive->kind > DIRECTIVE_WAIT) {
        glue_device_control(glue);
        return;
    }
    glue_open(glue, "");
    glue_line(glue, "heddle_%s(&heddle_directive_%d); }", functions[glue->directive->kind],
              glue->number);
}

static const char *converted(const Glue *glue, const char *type, const char *value) {
    return value ? arena_format(glue->arena, "(%s)(%s)", type, value) : NULL;
}

static void write_argument(Glue *glue, GlueTable *table, const Capture *capture) {
    const char *value = capture->value;
    if (capture->counts_gangs && !glue->directive->is_openmp)
        value = arena_format(glue->arena, "heddle_directive_%d.enabled ? (%s) : 1", glue->number,
                             value);
    GlueMember held = {"value.integer", .value = converted(glue, "long", value)};
    if (capture->type == IR_POINTER)
        held = (GlueMember){"value.pointer", .value = converted(glue, "void *", value)};
    else if (capture->type == IR_F32 || capture->type == IR_F64)
        held = (GlueMember){"value.real", .value = converted(glue, "double", value)};
    const char *bytes = capture->bytes && glue_is_number(capture->bytes)
                            ? capture->bytes
                            : converted(glue, "unsigned long", capture->bytes);
    glue_store(
        glue, table,
        (GlueMember[]){{"name", string_literal(glue->arena, capture->name), .is_constant = true},
                       {"kind", .value = glue_integer(glue, capture->kind)},
                       {"flags", .value = glue_integer(glue, capture->flags)},
                       held,
                       {"section", .value = converted(glue, "const void *", capture->section)},
                       {"bytes", .value = bytes},
                       {0}});
}

static void write_arguments(Glue *glue, const Captures *captures) {
    GlueTable table = glue_table(glue, "HeddleArgument", "arguments",
                                 (size_t)captures->count * sizeof(HeddleArgument));
    Glue storing = glue_aside(glue);
    vector_each(capture, captures)
        write_argument(&storing, &table, capture);
    glue_line(glue, "HeddleArgument %s[%d];", table.name, table.count ? table.count : 1);
    glue_copy_constants(glue, &table);
    text_add(glue->output, text_string(storing.output));
}

void glue_launch(Glue *glue, const Captures *captures, int region) {
    int number = glue->number;
    glue_line(glue, "static HeddleRegion heddle_region_%d = {&heddle_module_%s, 0};", number,
              glue->tag);
    vector_each(capture, captures)
        if (capture->allocation)
            glue_line(glue, "void *%s = %s;", capture->value, capture->allocation);
    write_arguments(glue, captures);
    glue_line(glue,
              "heddle_launch(&heddle_region_%d, "
              "&(HeddleRegionCall){heddle_directive_%d, %d, heddle_arguments_%d, %d});",
              number, number, region, number, captures->count);
    vector_each(capture, captures)
        if (capture->allocation)
            glue_line(glue, "__builtin_free(%s);", capture->value);
}

void glue_open_constructor(Glue *glue) {
    glue_line(glue, "static __attribute__((__constructor__)) void heddle_declare_%d(void) {",
              glue->number);
}

void glue_declare(Glue *glue, bool is_initialized) {
    glue_declare_directive(glue, "static ", "");
    glue_evaluate_directive(glue);
    glue_line(glue, "heddle_declare(&heddle_directive_%d); %s}", glue->number,
              is_initialized && glue->directive->is_openmp ? "heddle_keep_initial_values(); " : "");
}

void glue_begin_unit(Glue *glue, const IrModule *module, int index, const char *between) {
    const IrUnit *unit = &module->units.items[index];
    text_format(glue->output, "static HeddleUnit heddle_run_%d = {&heddle_module_%s, %d, 0, \"",
                index, glue->tag, ir_unit_count(unit));
    text_add(glue->output, ir_unit_waits(glue->output->arena, module, unit));
    text_format(glue->output, "\"}; %sheddle_unit_begin(&heddle_run_%d, %d); ", between, index,
                index);
}

void write_ir_literal(Text *text, const IrModule *module) {
    Text ir = {.arena = text->arena};
    ir_print_module(&ir, module);
    for (const char *lines = text_string(&ir); *lines;) {
        size_t length = strcspn(lines, "\n");
        length += lines[length] == '\n';
        text_add(text, "    ");
        text_add_literal(text, lines, length);
        text_add(text, "\n");
        lines += length;
    }
}
