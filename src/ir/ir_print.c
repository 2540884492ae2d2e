/* Prints the text form that docs/internals/ir.md describes. */
#include "ir/ir_text.h"

#include "ir/library.h"
#include "ir/text_words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INDENT = 24 };

typedef struct {
    const IrFunction *function;
    int index;
} FunctionIndex;

typedef struct {
    Text *text;
    int depth;
    const char *file; /* of the last location */
    /* The rest is for the stored form only. */
    FunctionIndex *functions; /* sorted by address */
    int function_count;
    int *variable_numbers, *label_numbers; /* by id: 1 more than the number, or 0 */
    IrVars variables;
    int label_count;
} IrPrinter;

void ir_print_real(Text *text, double value) {
    const char *sign = signbit(value) ? "-" : "";
    uint64_t bits = (uint64_t)(IrValue){.real = value}.integer;
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    int exponent = (int)(bits >> 52 & 0x7FF), digits = 13;
    for (; digits > 1 && fraction % 16 == 0; digits--)
        fraction /= 16;
    text_format(text, "%s0x%d.%0*" PRIx64 "p%d", sign, exponent != 0, digits, fraction,
                exponent   ? exponent - 1023
                : fraction ? -1022
                           : 0);
}

static void print_name(Text *text, const char *name) {
    text_add(text, name ? " " : " -");
    if (name)
        text_add_literal(text, name, strlen(name));
}

static void print_flag(IrPrinter *printer, const char *word, bool is_set) {
    if (is_set)
        text_format(printer->text, " %s", word);
}

static void print_count(IrPrinter *printer, const char *word, int64_t count) {
    if (count)
        text_format(printer->text, " %s=%" PRId64, word, count);
}

static void print_flags(IrPrinter *printer, unsigned flags) {
    print_flag(printer, "volatile", flags & IR_VOLATILE);
    print_flag(printer, "read_only", flags & IR_READ_ONLY);
    print_flag(printer, "exact", flags & IR_EXACT);
    print_flag(printer, "fast", flags & IR_FAST);
    print_flag(printer, "streamed", flags & IR_STREAMED);
    print_flag(printer, "steady", flags & IR_STEADY);
    print_flag(printer, "versions", flags & IR_VERSIONS);
}

static void begin_line(IrPrinter *printer, const char *word) {
    int indent = printer->depth < DEEPEST_INDENT ? printer->depth : DEEPEST_INDENT;
    text_format(printer->text, "%*s%s", indent, "", word);
}

static void end_line_at(IrPrinter *printer, Location at) {
    bool same_file =
        at.file && printer->file ? strcmp(at.file, printer->file) == 0 : at.file == printer->file;
    if (at.file || at.line || at.column) {
        text_format(printer->text, " @%d:%d", at.line, at.column);
        if (!same_file)
            print_name(printer->text, at.file);
        printer->file = at.file;
    }
    text_add(printer->text, "\n");
}

static void print_variable(IrPrinter *printer, const IrVar *variable) {
    if (!printer->variable_numbers) {
        text_format(printer->text, " %%%s%s%d", variable->name ? variable->name : "",
                    variable->name ? "." : "", variable->id);
        return;
    }
    int *number = &printer->variable_numbers[variable->id];
    if (!*number) {
        vector_push(printer->text->arena, &printer->variables, variable);
        *number = printer->variables.count;
    }
    text_format(printer->text, " %%%d", *number - 1);
}

static void print_label(IrPrinter *printer, int label) {
    if (printer->label_numbers) {
        int *number = &printer->label_numbers[label];
        *number = *number ? *number : ++printer->label_count;
        label = *number - 1;
    }
    text_format(printer->text, " %d", label);
}

static void print_constant(Text *text, const IrExpr *constant) {
    IrValue value = constant->constant;
    text_format(text, " %s:", ir_type_name(constant->type));
    if (!ir_is_real(constant->type))
        text_format(text, "%" PRId64, value.integer);
    else if (isnan(value.real))
        text_format(text, "nan:%" PRId64, value.integer);
    else if (isinf(value.real))
        text_add(text, value.real < 0 ? "-inf" : "inf");
    else
        ir_print_real(text, value.real);
}

static void print_expr(IrPrinter *printer, const IrExpr *expr) {
    Text *text = printer->text;
    if (expr->op == IR_CONSTANT) {
        print_constant(text, expr);
    } else if (expr->op == IR_VARIABLE) {
        print_variable(printer, expr->variable);
    } else if (expr->op == IR_GLOBAL) {
        text_format(text, " $%d", expr->global->index);
    } else if (expr->op == IR_STRING) {
        text_add(text, " ");
        text_add_literal(text, expr->string.bytes, expr->string.length);
    } else {
        text_format(text, " (%s.%s", ir_op_info(expr->op)->name, ir_type_name(expr->type));
        if (expr->op == IR_MATH)
            text_format(text, " %s", expr->library->name);
        else if (expr->op >= IR_THREAD_INDEX && expr->op <= IR_RAMP)
            text_format(text, " %d", expr->axis);
        for (int k = 0; k < expr->operand_count; k++)
            print_expr(printer, expr->operands[k]);
        print_flags(printer, expr->flags);
        text_add(text, ")");
    }
}

static int compare_addresses(const void *a, const void *b) {
    uintptr_t left = (uintptr_t)((const FunctionIndex *)a)->function;
    uintptr_t right = (uintptr_t)((const FunctionIndex *)b)->function;
    return (left > right) - (left < right);
}

static void print_callee(IrPrinter *printer, const IrStmt *call) {
    if (call->callee.library) {
        text_format(printer->text, " %s", call->callee.library->name);
    } else if (printer->functions) {
        FunctionIndex key = {call->callee.function, 0};
        const FunctionIndex *found =
            bsearch(&key, printer->functions, (size_t)printer->function_count, sizeof key,
                    compare_addresses);
        text_format(printer->text, " &%d", found ? found->index : -1);
    } else {
        text_format(printer->text, " &%s", call->callee.function->name);
    }
}

static void print_reductions(IrPrinter *printer, const IrReductions *reductions) {
    vector_each(reduction, reductions) {
        text_format(printer->text, " reduce=%s", ir_op_info(ir_reducer_op(reduction->op))->name);
        print_variable(printer, reduction->variable);
        print_flag(printer, "inferred", reduction->is_inferred);
        if (!reduction->bytes)
            continue;
        text_format(printer->text, " elements=%s", ir_type_name(reduction->element));
        print_expr(printer, reduction->offset);
        print_expr(printer, reduction->bytes);
        print_flag(printer, "whole", reduction->is_whole);
    }
}

static void print_bits(IrPrinter *printer, const char *const *words, int count, unsigned bits) {
    for (int k = 0; k < count; k++)
        print_flag(printer, words[k], bits >> k & 1);
}

static void print_loop(IrPrinter *printer, const IrLoop *loop) {
    static const char *const state_words[] = {"keeps_scalars", "keeps_memory", "keeps_array_copies",
                                              "keeps_trips", "keeps_number"};
    bool is_ordered = loop->order != IR_IN_ORDER;
    print_flag(printer, "downward", loop->downward);
    print_flag(printer, loop->order == IR_AUTO ? "auto" : "independent", is_ordered);
    print_flag(printer, ir_directive_words[loop->directive], loop->directive && !is_ordered);
    print_flag(printer, "presumed", loop->is_presumed);
    print_bits(printer, ir_level_words, COUNT_OF(ir_level_words), loop->levels);
    print_count(printer, "dim", loop->dimension);
    print_flag(printer, "static", loop->chunk);
    if (loop->chunk)
        print_expr(printer, loop->chunk);
    print_flag(printer, "tile", loop->is_tiled);
    print_flag(printer, "collapsed", loop->collapsed);
    print_count(printer, "unroll", loop->unroll);
    print_reductions(printer, &loop->reductions);
    print_bits(printer, state_words, COUNT_OF(state_words), loop->keeps_gang_state);
    print_flag(printer, "simd", loop->simd);
}

static void print_block(IrPrinter *printer, const IrBlock *block);

static void print_nested(IrPrinter *printer, const IrBlock *block, const char *closing_line) {
    printer->depth++;
    print_block(printer, block);
    printer->depth--;
    begin_line(printer, closing_line);
}

static void print_statement(IrPrinter *printer, const IrStmt *statement) {
    IrStmtKind kind = statement->kind;
    begin_line(printer, ir_statement_words[kind]);
    if (statement->variable)
        print_variable(printer, statement->variable);
    if (kind == IR_CALL)
        print_callee(printer, statement);
    else if (kind == IR_LABEL || kind == IR_GOTO)
        print_label(printer, statement->label);
    else if (kind == IR_LAUNCH && !statement->body.count)
        text_format(printer->text, " %d", statement->kernel);
    vector_each(operand, &statement->operands)
        print_expr(printer, *operand);
    if (kind == IR_FOR)
        print_loop(printer, &statement->loop);
    else if (kind == IR_COPY)
        print_count(printer, "aligned", statement->alignment);
    else if (kind == IR_SYNC || kind == IR_SHUFFLE)
        print_count(printer, "lanes", statement->lanes);
    else if (kind == IR_LOAD_WIDE && statement->variable)
        print_count(printer, "width", statement->variable->width);
    print_flags(printer, statement->flags);
    end_line_at(printer, statement->at);
    if (kind == IR_IF || kind == IR_FOR || kind == IR_REPEAT || statement->body.count)
        print_nested(printer, &statement->body, statement->otherwise.count ? "else\n" : "end\n");
    if (statement->otherwise.count)
        print_nested(printer, &statement->otherwise, "end\n");
}

static void print_block(IrPrinter *printer, const IrBlock *block) {
    vector_each(statement, block)
        print_statement(printer, *statement);
}

/* Variables are known only once their uses are printed, so those go to `uses` meanwhile. Returns
 * the text to come back to. */
static Text *open_scope(IrPrinter *printer, const IrScope *scope, Text *uses) {
    Text *outer = printer->text;
    *uses = (Text){.arena = outer->arena};
    printer->text = uses;
    text_add(outer, scope->has_strict_aliasing ? " strict_aliasing\n" : "");
    printer->variable_numbers = arena_array(outer->arena, int, scope->variable_count);
    printer->label_numbers = arena_array(outer->arena, int, scope->label_count);
    printer->variables.count = printer->label_count = 0;
    return outer;
}

static void close_scope(IrPrinter *printer, Text *outer) {
    for (int k = 0; k < printer->variables.count; k++) {
        const IrVar *variable = printer->variables.items[k];
        if (variable->storage == IR_SCALAR)
            text_format(outer, " scalar %%%d %s", k, ir_type_name(variable->type));
        else
            text_format(outer, " slot %%%d %" PRId64 " %d", k, variable->bytes,
                        variable->alignment);
        print_name(outer, variable->name);
        text_add(outer, variable->is_bound ? " bound\n" : "\n");
    }
    text_add(outer, text_string(printer->text));
    printer->text = outer;
}

static void print_signature(IrPrinter *printer, const IrFunction *function) {
    text_add(printer->text, "function");
    print_name(printer->text, function->name);
    text_format(printer->text, " %s", ir_type_name(function->result));
    print_flag(printer, "defined", function->is_defined);
    print_flag(printer, "exported", function->is_exported);
    print_flag(printer, "routine", function->is_routine);
    print_bits(printer, ir_level_words, COUNT_OF(ir_level_words), function->levels);
    print_flag(printer, "openmp", function->dialect == IR_OPENMP);
    end_line_at(printer, function->at);
}

static void print_definition(IrPrinter *printer, const IrFunction *function) {
    vector_each(parameter, &function->parameters) {
        text_add(printer->text, " parameter");
        print_variable(printer, *parameter);
        text_add(printer->text, "\n");
    }
    print_nested(printer, &function->body, "end\n");
}

static void print_shape(IrPrinter *printer, const char *shape) {
    print_flag(printer, "shape", shape != NULL);
    if (shape)
        print_name(printer->text, shape);
}

static void print_clauses(IrPrinter *printer, const IrRegion *region) {
    static const char *const sharing_words[] = {[IR_BY_VALUE] = "value",
                                                [IR_SHARED] = "shared",
                                                [IR_SHARED_BY_DEFAULT] = "shared_by_default"};
    Text *text = printer->text;
    vector_each(parameter, &region->parameters) {
        text_add(text, " parameter");
        print_variable(printer, parameter->variable);
        bool is_open = parameter->is_implicit && parameter->sharing == IR_BY_VALUE;
        text_format(text, " %s", is_open ? "implicit" : sharing_words[parameter->sharing]);
        if (parameter->addressed)
            text_format(text, " addressed=%s", ir_type_name(parameter->addressed));
        print_flag(printer, "dead_after", parameter->is_dead_after);
        print_flag(printer, "global", parameter->is_global);
        print_flag(printer, "exclusive", parameter->is_exclusive);
        print_flag(printer, "reference", parameter->is_reference);
        print_flag(printer, "total", parameter->is_total);
        print_shape(printer, parameter->shape);
        text_add(text, "\n");
    }
    if (!region->gang_count && !region->num_gangs.count && !region->reductions.count)
        return;
    text_add(text, " gangs");
    if (region->gang_count)
        print_expr(printer, region->gang_count);
    for (int k = 0; !region->gang_count && k < region->num_gangs.count; k++)
        print_expr(printer, region->num_gangs.items[k]);
    print_reductions(printer, &region->reductions);
    text_add(text, "\n");
}

static void print_region(IrPrinter *printer, const IrRegion *region) {
    text_add(printer->text, "region");
    print_name(printer->text, region->function);
    text_format(printer->text, " %d", region->ordinal);
    print_name(printer->text, region->request);
    print_flag(printer, ir_construct_words[region->construct], true);
    print_flag(printer, "openmp", region->dialect == IR_OPENMP);
    print_flag(printer, "from_one", region->first_index);
    end_line_at(printer, region->at);
    Text uses, *outer = open_scope(printer, &region->scope, &uses);
    print_clauses(printer, region);
    print_nested(printer, &region->body, "");
    vector_each(note, &region->notes) {
        print_flag(printer, ir_note_words[note->kind], true);
        print_variable(printer, note->variable);
        if (note->offset)
            print_expr(printer, note->offset);
        print_expr(printer, note->value);
        text_add(&uses, "\n");
    }
    text_add(&uses, "end\n");
    close_scope(printer, outer);
}

static void print_unit(IrPrinter *printer, const IrUnit *unit) {
    text_add(printer->text, unit->is_open ? "unit open\n" : "unit\n");
    Text uses, *outer = open_scope(printer, &unit->scope, &uses);
    print_nested(printer, &unit->body, "end\n");
    close_scope(printer, outer);
}

void ir_print_module(Text *text, const IrModule *module) {
    if (module->text) {
        text_add(text, module->text);
        return;
    }
    IrPrinter printer = {.text = text, .file = module->file};
    printer.function_count = module->functions.count;
    printer.functions = arena_array(text->arena, FunctionIndex, printer.function_count);
    for (int k = 0; k < printer.function_count; k++)
        printer.functions[k] = (FunctionIndex){module->functions.items[k], k};
    qsort(printer.functions, (size_t)printer.function_count, sizeof(FunctionIndex),
          compare_addresses);

    text_format(text, "heddle-ir %d\nmodule", IR_TEXT_VERSION);
    print_name(text, module->file);
    vector_each(name, &module->variable_names) {
        text_add(text, "\nname");
        print_name(text, *name);
    }
    vector_each(global, &module->globals) {
        text_format(text, "\nglobal $%d", (*global)->index);
        print_name(text, (*global)->name);
        print_flag(&printer, "constant", (*global)->is_constant);
        print_shape(&printer, (*global)->shape);
    }
    text_add(text, "\n");
    vector_each(function, &module->functions)
        print_signature(&printer, *function);
    for (int k = 0; k < printer.function_count; k++) {
        text_format(text, "body &%d\n", k);
        Text uses, *outer = open_scope(&printer, &module->functions.items[k]->scope, &uses);
        print_definition(&printer, module->functions.items[k]);
        close_scope(&printer, outer);
    }
    vector_each(region, &module->regions)
        print_region(&printer, *region);
    vector_each(unit, &module->units)
        print_unit(&printer, unit);
    text_add(text, "end\n");
}

void ir_print_kernel(Text *text, const IrKernel *kernel) {
    IrPrinter printer = {.text = text, .file = kernel->at.file};
    text_format(text, "kernel %s", kernel->region->function);
    end_line_at(&printer, kernel->at);
    if (!kernel->parameters.count) /* it is still the whole region */
        print_clauses(&printer, kernel->region);
    vector_each(parameter, &kernel->parameters) {
        text_add(text, " parameter");
        print_variable(&printer, *parameter);
        text_format(text, " %s\n", ir_type_name((*parameter)->type));
    }
    for (int k = 0; k < kernel->results.count + kernel->array_results.count; k++) {
        int array = k - kernel->results.count;
        IrResult result = array < 0 ? kernel->results.items[k] : kernel->array_results.items[array];
        text_add(text, " result");
        print_variable(&printer, result.home);
        print_reductions(&printer, &(IrReductions){&result.reduction, 1, 1});
        text_add(text, "\n");
    }
    if (kernel->gangs != IR_ONE_GANG) {
        text_add(text, kernel->gangs == IR_ANY_GANGS ? " gangs any" : " gangs");
        if (kernel->gangs == IR_COUNTED_GANGS)
            print_expr(&printer, kernel->gang_count);
        text_add(text, "\n");
    }
    print_nested(&printer, &kernel->body, "end\n");
}
