/* The walk over host code, which hands each directive to host/. */
#include "frontend/fortran/host/host_text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

typedef struct {
    FortranFront *front;
    const MlirOp *function;
    int ordinal;
    VECTOR(FortranVariable *) entered;
} FunctionWalk;

/* flang makes paths absolute; messages have the one that the user gave. */
static const char *name_file(void *context, const char *path) {
    const FortranInput *input = context;
    struct stat own, other;
    bool is_source = !input->reads_no_files && stat(input->file, &own) == 0 &&
                     stat(path, &other) == 0 && own.st_dev == other.st_dev &&
                     own.st_ino == other.st_ino;
    return is_source ? input->file : path;
}

/* A clause's result stands for its variable, as after `cache`. */
static void remove_directive_op(FortranFront *front, const MlirOp *op) {
    const MlirValue *result = mlir_result(op, 0), *variable = mlir_operand(op, 0);
    Text copy = {.arena = front->arena};
    vector_each(user, &result->users)
        if (!mlir_is(*user, "acc.*") && !copy.length)
            add_host_op(&copy, op, "%s = fir.convert %s : (%.*s) -> %.*s", result->name,
                        variable->name, SPAN_ARGUMENTS(variable->type_text),
                        SPAN_ARGUMENTS(result->type_text));
    if (!edit_of(front, op)->whole)
        edit_of(front, op)->whole = text_string(&copy);
}

/* flang has made blocks of it, and no operation that could become a region. */
static void note_jumping_loop(FortranFront *front, Location at) {
    LineRanges *loops = &front->translation->jumping_loops;
    int last = at.file == front->input->file ? loop_end_line(front, at) : 0;
    if (last && (!loops->count || loops->items[loops->count - 1].last < at.line))
        vector_push(front->arena, loops, (LineRange){at.line, last});
    diagnose(front->diagnostics, SEVERITY_ERROR, at,
             "-stdpar cannot offload this 'do concurrent', which has a jump in it; put "
             "'!$acc kernels' around it");
}

static bool is_offloaded_loop(const FunctionWalk *walk, const MlirOp *op) {
    FortranFront *front = walk->front;
    /* A pure procedure or a routine may itself be device code. */
    if (!front->input->stdpar || table_get(&front->routines, walk->function) ||
        span_has_word(mlir_attribute(walk->function, "fir.proc_attrs"), "pure"))
        return false;
    if (match_block_loop(op, &(BlockLoop){0}) && is_concurrent_at(front, mlir_location(op, 0)))
        note_jumping_loop(front, mlir_location(op, 0));
    return mlir_is(op, "fir.do_concurrent");
}

/* True if it has changed the text. */
static bool follow_locals(FunctionWalk *walk, const MlirOp *op) {
    FortranVariable *entered = entered_local(op);
    vector_each(known, &walk->entered) {
        entered = *known == entered ? NULL : entered;
        if (mlir_is(op, "func.return"))
            forget_local(walk->front, op, *known);
    }
    if (entered)
        vector_push(walk->front->arena, &walk->entered, entered);
    return entered;
}

/* Gives the `order` of the last operation that it has dealt with. */
static int walk_op(FunctionWalk *walk, const MlirOp *op) {
    FortranFront *front = walk->front;
    bool is_compute = mlir_is(op, COMPUTE_OPS) || is_offloaded_loop(walk, op);
    bool follows = op->attributes.start && mlir_has(op, "acc.declare_action");
    if (follow_locals(walk, op) || (!follows && follow_reallocation(front, op)) ||
        (mlir_is(op, "fir.call") && replace_routine_call(front, op)))
        front->translation->is_changed = true;
    if (!is_compute && !follows && !mlir_is(op, "acc.*"))
        return op->order;
    front->translation->is_changed = true;
    if (is_compute) {
        IrRegion *region = arena_new(front->arena, IrRegion);
        region->function = procedure_name(walk->function);
        region->ordinal = ++walk->ordinal;
        replace_directive_op(front, op, region);
        return op->last;
    }
    if (follows)
        follow_allocation(front, op);
    else if (is_directive_op(op))
        replace_directive_op(front, op, NULL);
    else if (mlir_is(op, "acc.loop acc.atomic.*"))
        make_plain(front, op);
    else
        remove_directive_op(front, op);
    return edit_of(front, op)->whole ? op->last : op->order;
}

/* flang writes these for `declare`, and nothing calls them. */
static bool is_allocation_hook(const MlirOp *op) {
    const char *name = mlir_is(op, "func.func") ? mlir_name(op, "sym_name") : NULL;
    const char *tail = name ? strstr(name, "_acc_declare_") : NULL;
    return tail && word_matches(tail + strlen("_acc_declare_"),
                                "pre_alloc post_alloc pre_dealloc post_dealloc");
}

static void walk_module(FortranFront *front) {
    const MlirOps *top = &mlir_entry(front->text->module, 0)->ops;
    vector_each(op, top) {
        const MlirOp *function = mlir_is(*op, "acc.routine")
                                     ? mlir_symbol(front->text, mlir_name(*op, "func_name"))
                                     : NULL;
        if (function)
            table_set(&front->routines, function, *op);
        openmp_declare(front, *op);
    }
    vector_each(op, top) {
        FunctionWalk walk = {front, .function = *op};
        if (is_allocation_hook(*op))
            edit_of(front, *op)->whole = "";
        else if (!mlir_is(*op, "fir.global"))
            for (int k = (*op)->order; k <= (*op)->last; k++)
                k = walk_op(&walk, front->text->ops.items[k]);
    }
    lift_routines(front);
    for (int k = 0; k < top->count && !front->diagnostics->error_count; k++)
        if (mlir_is(top->items[k], "func.func") && front->sites.count)
            find_host_units(front, top->items[k]);
}

bool fortran_translate(const FortranInput *input, FortranTranslation *translation,
                       Diagnostics *diagnostics) {
    Arena *arena = input->hlfir.arena;
    const char *problem = NULL;
    int errors = diagnostics->error_count;
    *translation =
        (FortranTranslation){arena_new(arena, IrModule), .host.arena = arena, .stubs.arena = arena};
    translation->module->file = input->file;
    MlirText *text = mlir_parse(arena, &input->hlfir, &problem);
    if (!text) {
        diagnose(diagnostics, SEVERITY_ERROR, (Location){input->file, 1, 0},
                 "cannot read flang's HLFIR: %s", problem);
        return false;
    }
    text->name_file = name_file;
    text->context = (void *)input;
    /* Locations name temporary files, so the names of symbols leave those out. */
    MlirSpan code = text->module->whole;
    translation->tag =
        arena_format(arena, "%016" PRIx64,
                     XXH3_64bits_withSeed(code.start, (size_t)(code.end - code.start),
                                          XXH3_64bits(input->file, strlen(input->file))));
    Table empty = {.arena = arena};
    FortranFront front = {arena,
                          input,
                          translation,
                          diagnostics,
                          text,
                          .sources = empty,
                          .handlers = empty,
                          .functions = empty,
                          .routines = empty,
                          .globals = empty,
                          .addresses = empty,
                          .global_table.arena = arena,
                          .tables = empty,
                          .sites = empty,
                          .nested = empty,
                          .opaque = empty,
                          .edits = arena_array(arena, HostEdit *, text->ops.count + 1),
                          .declarations.arena = arena};
    translation->is_changed =
        input->is_edited || input->dialects.has_tasks || input->dialects.is_unified;
    openmp_restore_loops(&front);
    lift_prepare(&front);
    begin_stubs(&front);
    walk_module(&front);
    end_stubs(&front);
    if (diagnostics->error_count == errors)
        steering_check(&front);
    if (diagnostics->error_count == errors && translation->is_changed && !input->for_explain)
        write_host_text(&front, &translation->host);
    return diagnostics->error_count == errors;
}
