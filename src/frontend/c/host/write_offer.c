/* The end of the host text: the IR of the functions that a file offers to other files' regions, and
 * their entries for the host device. It needs nothing of libheddle's unless that is linked. */
#include "frontend/c/lower/lower.h"

#include <string.h>

/* NULL for a struct that has no name. */
static const char *spelling_of(const Front *front, const Type *type) {
    static const char *const scalars[IR_TYPE_COUNT] = {
        [IR_VOID] = "void",
        [IR_I8] = "signed char",
        [IR_U8] = "unsigned char",
        [IR_I16] = "short",
        [IR_U16] = "unsigned short",
        [IR_I32] = "int",
        [IR_U32] = "unsigned",
        [IR_I64] = "long",
        [IR_U64] = "unsigned long",
        [IR_F32] = "float",
        [IR_F64] = "double",
        [IR_F80] = "long double",
        [IR_C32] = "float _Complex",
        [IR_C64] = "double _Complex",
        [IR_C80] = "long double _Complex",
        [IR_POINTER] = "void *",
    };
    if (type->kind != TYPE_RECORD)
        return scalars[type->ir];
    const char *spelling = source_string(
        front->source, clang_getTypeSpelling(clang_getUnqualifiedType(type->record->type)));
    return strchr(spelling, '(') ? NULL : spelling;
}

/* A routine takes and gives a struct by its address. NULL if a struct has no name. */
static const char *adapter_of(const Front *front, const Symbol *symbol) {
    const Function *function = symbol->function;
    const char *result = spelling_of(front, function->result);
    bool gives_struct = function->result->kind == TYPE_RECORD;
    Text adapter = {.arena = front->arena}, parameters = adapter, arguments = adapter;
    if (!result)
        return NULL;
    if (gives_struct)
        text_add(&parameters, ", void *heddle_result");
    for (int k = 0; k < function->parameter_types.count; k++) {
        const Type *type = function->parameter_types.items[k];
        const char *spelling = spelling_of(front, type), *star = type->record ? "*" : "";
        if (!spelling)
            return NULL;
        text_format(&parameters, ", %s %sheddle_%d", spelling, star, k);
        text_format(&arguments, "%s%sheddle_%d", k ? ", " : "", star, k);
    }
    const char *call = arena_format(front->arena, "%s(%s)", symbol->name, text_string(&arguments));
    text_format(&adapter, "%s heddle_routine_%s(%s) {\n", gives_struct ? "void" : result,
                symbol->name, text_string(&parameters) + strlen(", "));
    if (gives_struct)
        text_format(&adapter,
                    "    %s heddle_value = %s;\n"
                    "    __builtin_memcpy(heddle_result, &heddle_value, sizeof heddle_value);\n}\n",
                    result, call);
    else if (function->result->kind == TYPE_VOID)
        text_format(&adapter, "    %s;\n}\n", call);
    else
        text_format(&adapter, "    return (%s)%s;\n}\n", result, call);
    return text_string(&adapter);
}

bool offer_function(Offer *offer, const Front *front, const Symbol *symbol) {
    const char *name = symbol->name;
    bool passes_structs = symbol->function->result->kind == TYPE_RECORD;
    vector_each(type, &symbol->function->parameter_types)
        passes_structs |= (*type)->kind == TYPE_RECORD;
    const char *alias =
        "extern __typeof__(%s) heddle_routine_%s __attribute__((__alias__(\"%s\")));\n";
    const char *entry = passes_structs ? adapter_of(front, symbol)
                                       : arena_format(front->arena, alias, name, name, name);
    if (!entry)
        return false;
    text_format(&offer->entries, "__attribute__((__weak__, __visibility__(\"%s\"))) %s",
                is_hidden(front->reader, symbol) ? "hidden" : "default", entry);
    text_format(&offer->names, "\"%s\", ", name);
    return true;
}

/* Host code may name an `extern` variable only where it is dead, and so link without one. */
void offer_global(Offer *offer, const Symbol *symbol, int64_t bytes) {
    if (symbol->is_extern)
        text_format(&offer->externs,
                    "static char heddle_extern_%s __attribute__((__weakref__(\"%s\")));\n",
                    symbol->name, symbol->name);
    text_format(&offer->globals, "    {(void *)&%s%s, %lldUL},\n",
                symbol->is_extern ? "heddle_extern_" : "", symbol->name, (long long)bytes);
}

const char *offer_text(const Offer *offer) {
    if (!offer->names.length)
        return NULL;
    Text host = {.arena = offer->names.arena};
    line_add_marker(&host, (Location){"<heddle>", 1, 0}, true);
    text_format(&host,
                "%s%sstatic const struct { void *address; unsigned long bytes; } "
                "heddle_offered_globals[] = {\n%s    {0, 0}};\n"
                "static const char *const heddle_offered_names[] = {%s0};\n"
                "static const char heddle_offered_ir[] =\n",
                text_string(&offer->entries), text_string(&offer->externs),
                text_string(&offer->globals), text_string(&offer->names));
    write_ir_literal(&host, &offer->module);
    text_add(
        &host,
        ";\nstatic void *heddle_offered;\n"
        "__attribute__((__weak__, __visibility__(\"default\")))\n"
        "void *heddle_offer(const char *, const char *const *, const void *);\n"
        "__attribute__((__weak__, __visibility__(\"default\"))) void heddle_withdraw(void *);\n"
        "__attribute__((__constructor__(101))) static void heddle_make_offer(void) {\n"
        "    if (heddle_offer)\n"
        "        heddle_offered =\n"
        "            heddle_offer(heddle_offered_ir, heddle_offered_names, "
        "heddle_offered_globals);\n}\n"
        "__attribute__((__destructor__(101))) static void heddle_end_offer(void) {\n"
        "    if (heddle_offered)\n"
        "        heddle_withdraw(heddle_offered);\n}\n");
    return text_string(&host);
}
