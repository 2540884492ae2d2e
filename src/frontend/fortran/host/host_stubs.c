/* Both ends of the calls between the host text and the stubs. */
#include "frontend/fortran/host/host_text.h"

#include <string.h>

static const char *stub_name(const FortranFront *front, int number) {
    return arena_format(front->arena, "heddle_stub_%s_%d", front->translation->tag, number);
}

Glue begin_stub(Lifter *lifter, const Directive *directive, bool has_result) {
    FortranFront *front = lifter->front;
    FortranTranslation *translation = front->translation;
    Glue glue = {front->arena,        translation->tag, front->diagnostics,
                 &translation->stubs, directive,        ++front->stub_count};
    stub_open(&lifter->stub, glue.output, has_result ? "long" : "void",
              stub_name(front, glue.number));
    return glue;
}

const char *call_stub(Lifter *lifter, Text *text, bool has_result) {
    FortranFront *front = lifter->front;
    const char *name = stub_name(front, front->stub_count), *result = fresh_value(front);
    Text values = {.arena = front->arena}, types = values;
    vector_each(parameter, &lifter->stub.parameters) {
        const HostValue *host = host_of(lifter, *parameter);
        if (!host || !host->leaf)
            lift_refuse(lifter, "the host cannot compute '%s' before this directive",
                        ir_name_of(*parameter));
        const MlirValue *leaf = host->leaf;
        bool is_integer = ir_is_integer((*parameter)->type);
        const char *separator = values.length ? ", " : "";
        text_format(&values, "%s%s", separator,
                    is_integer ? add_conversion(front, text, lifter->root, leaf->name,
                                                leaf->type_text, "i64")
                               : leaf->name);
        if (is_integer)
            text_format(&types, "%si64", separator);
        else
            text_format(&types, "%s%.*s", separator, SPAN_ARGUMENTS(leaf->type_text));
    }
    const char *signature =
        arena_format(front->arena, "(%s) -> %s", text_string(&types), has_result ? "i64" : "()");
    add_host_op(text, lifter->root, "%s%sfir.call @%s(%s) : %s", has_result ? result : "",
                has_result ? " = " : "", name, text_string(&values), signature);
    add_host_op(&front->declarations, lifter->root, "func.func private @%s%s", name, signature);
    return result;
}

void call_function(FortranFront *front, Text *text, const MlirOp *op, const char *name,
                   const char *argument) {
    const char *type = argument ? "i64" : "";
    add_host_op(text, op, "fir.call @%s(%s) : (%s) -> ()", name, argument ? argument : "", type);
    if (words_add_once(front->arena, &front->declared, name))
        add_host_op(&front->declarations, op, "func.func private @%s(%s)", name, type);
}

/* The symbol may be one that only the host text can name. */
const char *symbol_address(FortranFront *front, const MlirOp *global) {
    const char *name = table_get(&front->addresses, global);
    if (name)
        return name;
    name =
        arena_format(front->arena, "heddle_address_%s_%d", front->translation->tag, global->order);
    MlirSpan type = mlir_attribute(global, "type");
    add_host_op(&front->declarations, global,
                "func.func @%s() -> i64 attributes {llvm.linkage = #llvm.linkage<weak>} {\n"
                "%%0 = fir.address_of(@%.*s) : !fir.ref<%.*s>\n%%1 = fir.convert %%0 : "
                "(!fir.ref<%.*s>) -> i64\nreturn %%1 : i64\n}",
                name, SPAN_ARGUMENTS(mlir_attribute(global, "sym_name")), SPAN_ARGUMENTS(type),
                SPAN_ARGUMENTS(type));
    text_format(&front->translation->stubs, "\nextern char *%s(void);\n", name);
    name = arena_format(front->arena, "%s()", name);
    table_set(&front->addresses, global, (void *)name);
    return name;
}

void begin_stubs(FortranFront *front) {
    static const Directive nowhere = {.at = {"<heddle>", 1, 0}};
    Glue glue = {front->arena,       front->translation->tag,
                 front->diagnostics, &front->translation->stubs,
                 &nowhere,           0};
    glue_prelude(&glue, front->input->prefer_host);
    glue_announce_openmp(&glue, &front->input->dialects);
    glue_line(&glue,
              "static _Alignas(16) char heddle_absent[%d]; /* what an absent scalar holds */",
              IR_LARGEST_SCALAR);
    glue_line(&glue, "static _Thread_local void *heddle_old_start; /* before an assignment */\n"
                     "static _Thread_local long heddle_old_bytes;");
    /* Device code prints through C's buffer, and the host through flang's. */
    glue_line(&glue, "extern void heddle_call_flush(int) __asm__(\"_FortranAFlush\");\n"
                     "extern int heddle_call_fflush(void *) __asm__(\"fflush\");\n"
                     "static __attribute__((constructor(101))) void heddle_start(void) "
                     "{ heddle_fortran_start(heddle_call_flush); }\n");
}

void end_stubs(FortranFront *front) {
    FortranTranslation *translation = front->translation;
    if (translation->module->globals.count)
        text_format(
            &translation->stubs,
            "\n__attribute__((weak, visibility(\"hidden\"))) HeddleGlobal heddle_globals_%s[%d];\n"
            "__attribute__((constructor(101))) static void heddle_find_globals(void) {\n"
            "HeddleGlobal *table = heddle_globals_%s;\n%s}\n",
            translation->tag, translation->module->globals.count, translation->tag,
            text_string(&front->global_table));
}
