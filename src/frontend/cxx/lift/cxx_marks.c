/* The marks of heddle_cxx.h, which say where the directives stood. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "analysis/reductions.h"
#include "frontend/arithmetic.h"
#include "ir/library.h"
#include "region/dialect.h"

#include <string.h>

static int number_in(LLVMValueRef mark, unsigned operand) {
    return (int)LLVMConstIntGetSExtValue(LLVMGetOperand(mark, operand));
}

static CxxSite *site_of(const CxxLifter *lifter, LLVMValueRef mark) {
    return &lifter->program->front->sites[number_in(mark, 0)];
}

/* ---- Loops ---- */

static int depth_of(const FlowBlock *blocks, int block) {
    int depth = 0;
    for (int loop = blocks[block].loop; loop >= 0; loop = blocks[loop].outer_loop)
        depth++;
    return depth;
}

/* A loop that never repeats is gone, and its mark then lies in another. */
static bool is_in_own_loop(CxxLifter *lifter, LLVMValueRef mark) {
    const FlowBlock *blocks = lifter->graph.blocks;
    int own = cxx_record(lifter, mark)->block;
    for (int block = own;; block = blocks[block].dominator) {
        llvm_each_in_block(
            other, lifter->blocks[block]) if (llvm_is_mark(other, "nest") &&
                                              site_of(lifter, other) ==
                                                  site_of(lifter, mark)) return depth_of(blocks,
                                                                                         own) -
                depth_of(blocks, block) ==
            number_in(mark, 1) + 1;
        if (!block)
            return false;
    }
}

static int unroll_count(CxxLifter *lifter, int header) {
    const CxxProgram *program = lifter->program;
    const BlockNumbers *ways_in = &lifter->graph.blocks[header].predecessors;
    LLVMValueRef back =
        LLVMGetBasicBlockTerminator(lifter->blocks[ways_in->items[ways_in->count - 1]]);
    LLVMValueRef hints = LLVMGetMetadata(
        back, LLVMGetMDKindIDInContext(program->context, "llvm.loop", strlen("llvm.loop")));
    for (unsigned k = 1; hints && k < LLVMGetMDNodeNumOperands(hints); k++) {
        LLVMMetadataRef hint = debug_operand(program, LLVMValueAsMetadata(hints), k),
                        name = debug_operand(program, hint, 0);
        unsigned length = 0;
        const char *text =
            name ? LLVMGetMDString(LLVMMetadataAsValue(program->context, name), &length) : NULL;
        text = text ? arena_substring(lifter->arena, text, length) : "";
        if (strcmp(text, "llvm.loop.unroll.count") == 0)
            return (int)LLVMConstIntGetZExtValue(
                LLVMGetOperand(LLVMMetadataAsValue(program->context, hint), 1));
        if (word_matches(text,
                         "llvm.loop.unroll.enable llvm.loop.unroll.full llvm.loop.unroll.disable"))
            return strstr(text, "disable") ? IR_UNROLL_NEVER : IR_UNROLL_FULLY;
    }
    return IR_UNROLL_OPEN;
}

bool cxx_loop_has_exit(const CxxLifter *lifter, int header) {
    const FlowBlock *blocks = lifter->graph.blocks;
    for (int k = 0; k < lifter->graph.count; k++) {
        if (k == header || !blocks[k].predecessors.count || !flow_is_in_loop(blocks, k, header))
            continue;
        vector_each(next, &blocks[k].successors)
            if (!blocks[*next].is_dead_end && !flow_is_in_loop(blocks, *next, header))
                return true;
    }
    return false;
}

static const char *parallel_obstacle(const CxxLifter *lifter, int header) {
    if (lifter->loops[header].site->steps_two >> lifter->loops[header].level % 64 & 1)
        return "it steps more than its index";
    return cxx_loop_has_exit(lifter, header) ? "a jump leaves it, or its condition branches" : NULL;
}

static bool reduces_local(const CxxLifter *lifter, const CxxSite *site) {
    LlvmValues all = llvm_instructions(lifter->arena, lifter->function);
    vector_each(mark, &all)
        if (llvm_is_mark(*mark, "reduction") && site_of(lifter, *mark) == site &&
            llvm_local_behind(LLVMGetOperand(*mark, 2)))
            return true;
    return false;
}

static bool changes_shared_memory(CxxLifter *lifter, int header) {
    LlvmValues all = llvm_instructions(lifter->arena, lifter->function);
    vector_each(effect, &all) {
        const char *callee = llvm_callee(*effect);
        const IrLibraryFunction *library = ir_library_find(callee);
        bool is_store = LLVMIsAStoreInst(*effect);
        bool is_local = (is_store || word_matches(callee, "llvm.mem* llvm.lifetime*")) &&
                        llvm_local_behind(LLVMGetOperand(*effect, is_store));
        if (llvm_has_effects(*effect) && !is_local && !(library && library->is_pure) &&
            (!llvm_is_mark(*effect, "") || llvm_is_mark(*effect, "atomic")) &&
            flow_is_in_loop(lifter->graph.blocks, cxx_record(lifter, *effect)->block, header))
            return true;
    }
    return false;
}

/* Inlined, a routine's loop would be dealt to the gangs. Each must run it all if it is below their
 * level, or if the routine needs its total. */
static bool runs_whole_in_each_gang(CxxLifter *lifter, int header) {
    const CxxLoop *loop = &lifter->loops[header];
    if (!loop->site || !loop->site->is_orphaned || lifter->routine)
        return false;
    for (int outer = lifter->graph.blocks[header].outer_loop; outer >= 0;
         outer = lifter->graph.blocks[outer].outer_loop)
        if (order_as_written(lifter->construct, &lifter->loops[outer].loop) == IR_INDEPENDENT)
            return false;
    const Directive *routine =
        table_find(&lifter->program->front->routines, loop->function, strlen(loop->function));
    bool has_level = loop->loop.levels || (routine && !routine->is_openmp);
    if (!has_level || !((loop->loop.levels ? loop->loop.levels : levels_of(routine)) & IR_GANG))
        return has_level;
    if (loop->site->directive->is_openmp || !reduces_local(lifter, loop->site))
        return false;
    if (loop->loop.levels && changes_shared_memory(lifter, header))
        cxx_refuse(lifter,
                   "a gang loop in a routine cannot have both a reduction and other effects");
    return true;
}

/* An iterator of several fields would have each gang start from the first value of the others. */
static bool steps_other_field(CxxLifter *lifter, int header) {
    const CxxLoop *loop = &lifter->loops[header];
    llvm_each_in_block(load, lifter->blocks[header]) {
        LLVMValueRef variable = LLVMIsALoadInst(load) ? LLVMGetOperand(load, 0) : NULL;
        if (!variable || variable == loop->index->value ||
            !starts_with(llvm_name(variable), "heddle.phi"))
            continue;
        llvm_each_use(use, load) if (!LLVMIsAStoreInst(LLVMGetUser(use)) &&
                                     flow_is_in_loop(lifter->graph.blocks,
                                                     cxx_record(lifter, LLVMGetUser(use))->block,
                                                     header)) return true;
    }
    return false;
}

static void find_loop(CxxLifter *lifter, int header) {
    CxxLoop *loop = &lifter->loops[header];
    cxx_move_to(lifter, LLVMGetBasicBlockTerminator(lifter->blocks[header]));
    if (runs_whole_in_each_gang(lifter, header))
        loop->loop = (IrLoop){.directive = IR_LOOP_SEQ};
    loop->loop.unroll = unroll_count(lifter, header);
    bool is_parallel = order_as_written(lifter->construct, &loop->loop) == IR_INDEPENDENT;
    bool is_presumed = lifter->construct == IR_KERNELS && loop->loop.directive == IR_LOOP;
    const char *problem = is_parallel ? parallel_obstacle(lifter, header) : NULL;
    problem = problem ? problem : cxx_match_loop(lifter, header, is_parallel);
    if (!problem && is_parallel && steps_other_field(lifter, header))
        problem =
            "each trip reads a value that the one before has left; that needs 'reduction' or 'seq'";
    /* A level alone promises nothing in `kernels`. */
    if (problem && is_parallel && is_presumed && !loop->index) {
        loop->loop = (IrLoop){.directive = IR_LOOP_AUTO, .unroll = loop->loop.unroll};
        cxx_match_loop(lifter, header, false);
    } else if (problem && is_parallel) {
        cxx_refuse(lifter, "this loop cannot run in parallel: %s", problem);
    }
    const CxxLoop *outer =
        loop->level ? &lifter->loops[lifter->graph.blocks[header].outer_loop] : NULL;
    loop->loop.collapsed = outer && outer->index && outer->loop.directive == loop->loop.directive;
}

void cxx_find_loops(CxxLifter *lifter) {
    const FlowBlock *blocks = lifter->graph.blocks;
    LlvmValues all = llvm_instructions(lifter->arena, lifter->function);
    vector_each(mark, &all) {
        if (!llvm_is_mark(*mark, "loop"))
            continue;
        const FlowBlock *block = &blocks[cxx_record(lifter, *mark)->block];
        CxxLoop loop = {site_of(lifter, *mark), .level = number_in(*mark, 1)};
        record_loop_directive(loop.site->directive, &loop.loop);
        loop.loop.dimension = number_in(*mark, 2);
        LLVMMetadataRef place = LLVMInstructionGetDebugLoc(*mark);
        loop.function =
            debug_function_name(lifter->program, place ? LLVMDILocationGetScope(place) : NULL);
        cxx_move_to(lifter, *mark);
        if (is_in_own_loop(lifter, *mark))
            lifter->loops[block->loop] = loop;
        else if (!block->is_dead_end &&
                 order_as_written(lifter->construct, &loop.loop) == IR_INDEPENDENT)
            cxx_refuse(lifter, "this loop cannot run in parallel: a jump enters or leaves it");
    }
    for (int depth = 1, found = 1; found; depth++) {
        found = 0;
        for (int k = 0; k < lifter->graph.count; k++)
            if (blocks[k].is_header && depth_of(blocks, k) == depth && ++found)
                find_loop(lifter, k);
    }
}

void cxx_take_clauses(CxxLifter *lifter, CxxLoop *loop) {
    const Clause *gang = directive_clause(loop->site->directive, CLAUSE_GANG);
    loop->loop.reductions = lifter->reductions;
    loop->loop.chunk = gang && gang->chunk ? lifter->chunk : NULL;
    if (loop->index || lifter->marked_depth || !lifter->capturing ||
        lifter->construct == IR_KERNELS)
        return;
    /* No loop of the IR carries the clause, which is what would have the total copied out. */
    vector_each(parameter, &cxx_region(lifter)->parameters)
        if (parameter->is_implicit && reduction_of(&lifter->reductions, parameter->variable))
            cxx_refuse(lifter,
                       "this loop cannot be counted, so put its reduction of '%s' on the compute "
                       "construct",
                       ir_name_of(parameter->variable));
}

/* ---- Reductions ---- */

/* Debug information has the type of its elements, as the mark's last parameter. */
static LLVMMetadataRef element_type(const CxxProgram *program, LLVMValueRef mark) {
    LLVMValueRef function = LLVMGetCalledValue(mark);
    return debug_type(program, debug_signature(program, function, LLVMCountParams(function))).inner;
}

/* A struct's members are reduced one by one. Gives no runs if they are not a few of numbers. */
static DebugRuns runs_of(const CxxLifter *lifter, LLVMValueRef mark, bool *is_uniform) {
    const CxxProgram *program = lifter->program;
    LLVMMetadataRef element = element_type(program, mark);
    LLVMValueRef all = LLVMGetOperand(mark, 3);
    int64_t bytes = debug_type(program, element).bytes;
    DebugRuns runs = {0};
    if (!debug_add_runs(program, element, 0, bytes, &runs))
        return (DebugRuns){0};
    *is_uniform = runs.count == 1 && runs.items[0].bytes == bytes;
    if (*is_uniform && number_in(mark, 4) && ir_is_real(runs.items[0].type))
        runs.items[0].type += IR_C32 - IR_F32;
    if (*is_uniform)
        return runs;
    runs.count = 0;
    bool fits = LLVMIsAConstantInt(all) &&
                debug_add_runs(program, element, 0, LLVMConstIntGetSExtValue(all), &runs);
    return fits ? runs : (DebugRuns){0};
}

static bool reads_temporary(const IrExpr *expr) {
    for (int k = 0; k < expr->operand_count; k++)
        if (reads_temporary(expr->operands[k]))
            return true;
    return expr->op == IR_VARIABLE && !expr->variable->name;
}

static void place_reduction(CxxLifter *lifter, LLVMValueRef mark, const ClauseItem *item,
                            IrReduction *reduction) {
    CxxObject *object = cxx_object(lifter, LLVMGetOperand(mark, 2));
    if (object && object->is_variable) {
        reduction->variable = cxx_variable(lifter, object);
        return;
    }
    const IrExpr *address = cxx_operand(lifter, mark, 2);
    reduction->offset = ir_integer(lifter->scope, IR_I64, 0);
    reduction->bytes = cxx_as(lifter, IR_I64, cxx_operand(lifter, mark, 3));
    for (; address->op == IR_OFFSET; address = address->operands[0])
        reduction->offset =
            ir_binary(lifter->scope, IR_ADD, address->operands[1], reduction->offset);
    if (address->op != IR_VARIABLE || table_get(&lifter->mutables, address->variable)) {
        cxx_refuse(lifter,
                   "'%s' has no fixed place to be reduced into; name it through a local pointer",
                   item->base);
        return;
    }
    reduction->variable = address->variable;
    lifter->has_loose_uses |=
        (!address->variable->name && address->variable->storage == IR_SCALAR) ||
        reads_temporary(reduction->offset) || reads_temporary(reduction->bytes);
    reduction->is_whole = address->variable->name &&
                          strcmp(address->variable->name, item->base) == 0 &&
                          (!item->sections.count || !object);
}

static void lift_reduction(CxxLifter *lifter, LLVMValueRef mark) {
    const Directive *directive = site_of(lifter, mark)->directive;
    int position = number_in(mark, 1);
    const Clause *clause = directive->clauses.items;
    for (; clause->kind != CLAUSE_REDUCTION || position >= clause->items.count; clause++)
        position -= clause->kind == CLAUSE_REDUCTION ? clause->items.count : 0;
    const ClauseItem *item = &clause->items.items[position];
    const CxxObject *object = cxx_object(lifter, LLVMGetOperand(mark, 2));
    if (object && !LLVMIsAGlobalVariable(object->value) &&
        !LLVMGetNextUse(LLVMGetFirstUse(object->value)))
        return; /* nothing uses it */
    IrReduction whole = {0};
    place_reduction(lifter, mark, item, &whole);
    bool is_on_loop = directive->has_loop || directive->kind == DIRECTIVE_LOOP, is_uniform = false;
    DebugRuns runs = runs_of(lifter, mark, &is_uniform);
    bool applies = runs.count > 0;
    for (int k = 0; k < runs.count && !lifter->failed; k++) {
        const DebugRun *run = &runs.items[k];
        IrReduction reduction = whole;
        reduction.op = reducer_spelled(clause->word, run->is_bool);
        reduction.element = whole.bytes ? run->type : IR_VOID;
        applies &= ir_reducer_applies(reduction.op, run->type);
        if (whole.bytes && !is_uniform) {
            reduction.offset = ir_binary_with(lifter->scope, IR_ADD, whole.offset, run->offset);
            reduction.bytes = ir_integer(lifter->scope, IR_I64, run->bytes);
        }
        vector_push(lifter->arena,
                    is_on_loop ? &lifter->reductions : &cxx_region(lifter)->reductions, reduction);
    }
    if (!applies)
        cxx_refuse(lifter, "the reduction '%s' does not apply to the type of '%s'", clause->word,
                   item->base);
}

void cxx_lift_mark(CxxLifter *lifter, LLVMValueRef mark) {
    if (llvm_is_mark(mark, "nest")) {
        lifter->reductions = (IrReductions){0};
        lifter->chunk = ir_hold(&lifter->out, cxx_as(lifter, IR_I64, cxx_operand(lifter, mark, 1)));
    } else if (llvm_is_mark(mark, "reduction")) {
        lift_reduction(lifter, mark);
    } else if (llvm_is_mark(mark, "atomic_begin")) {
        lifter->atomic = mark;
    } else if (llvm_is_mark(mark, "atomic_end") && lifter->atomic) {
        cxx_atomic(lifter, mark);
    } else if (!llvm_is_mark(mark, "loop")) {
        cxx_refuse(lifter, "this statement has none of the forms that this 'atomic' allows");
    }
}
