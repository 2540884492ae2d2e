#include "frontend/glue/glue.h"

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

static void write_argument(Glue *glue, const Capture *capture) {
    const char *member = ".integer = (long)";
    if (capture->type == IR_POINTER)
        member = ".pointer = (void *)";
    else if (capture->type == IR_F32 || capture->type == IR_F64)
        member = ".real = (double)";
    const char *value = capture->value;
    if (capture->counts_gangs && !glue->directive->is_openmp)
        value = arena_format(glue->arena, "heddle_directive_%d.enabled ? (%s) : 1", glue->number,
                             value);
    glue_line(glue, "{%s, %d, %d, {%s(%s)}, (const void *)(%s), (unsigned long)(%s)},",
              string_literal(glue->arena, capture->name), capture->kind, capture->flags, member,
              value, capture->section ? capture->section : "0",
              capture->bytes ? capture->bytes : "0");
}

void glue_launch(Glue *glue, const Captures *captures, int region) {
    int number = glue->number;
    glue_line(glue, "static HeddleRegion heddle_region_%d = {&heddle_module_%s, 0};", number,
              glue->tag);
    vector_each(capture, captures)
        if (capture->allocation)
            glue_line(glue, "void *%s = %s;", capture->value, capture->allocation);
    glue_line(glue, "const HeddleArgument heddle_arguments_%d[] = {%s", number,
              captures->count ? "" : "{0}");
    vector_each(capture, captures)
        write_argument(glue, capture);
    glue_line(glue,
              "}; heddle_launch(&heddle_region_%d, "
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
