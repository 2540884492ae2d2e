#include "jit/explain_waiting.h"

#include "backend/cpu/cpu_pipeline.h"
#include "backend/cpu/host_work.h"
#include "jit/host_kernel.h"
#include "prepare/members.h"

/* Then it does not move evenly with the index. */
static bool loads_by_index(const IrExpr *expr, const IrVar *index, bool is_address) {
    for (int k = 0; k < expr->operand_count; k++)
        if (loads_by_index(expr->operands[k], index, is_address || expr->op == IR_LOAD))
            return true;
    return is_address && expr->op == IR_VARIABLE && expr->variable == index;
}

static bool has_known_reach(Arena *arena, const Guard *guard) {
    IrKernel copy = with_mirrors(arena, guard->region, guard->kernel, false);
    SweepShape shape = host_sweep_of(&copy, slowest_index(guard->kernel));
    vector_each(range, &shape.ranges) {
        vector_each(condition, &range->assumed)
            if (ir_is_constant(*condition, 0))
                return false;
        if (loads_by_index(range->start, shape.index, false) ||
            loads_by_index(range->end, shape.index, false))
            return false;
    }
    return shape.loop;
}

/* A unit of one region is that only for the loop around it. */
static bool has_company(const IrUnit *unit, const PreparedRegion *region) {
    return unit->members.count > 1 || ir_contains(&unit->body, IR_FOR) ||
           region->kernels.count > 1 || ir_contains(&region->program.body, IR_FOR);
}

static const char *obstacle_of(Arena *arena, const HostKernelRecord *record, const IrUnit *unit,
                               const Guard *guard) {
    const char *asked = wave_obstacle_in_request(guard->request, guard->disabled);
    if (asked || record->wave_obstacle)
        return asked ? asked : record->wave_obstacle;
    if (!has_known_reach(arena, guard))
        return "the memory that it reaches is unknown";
    return has_company(unit, guard->region) ? NULL : "no other launch stands next to it";
}

WaveRole explain_waiting(const HostModule *host, const IrUnit *unit, int member, int number,
                         const Guard *guard) {
    Arena *arena = host->arena;
    int first = host->regions[unit->members.items[member].region].first_kernel;
    const HostKernelRecord *record = &host->kernels.items[first + number];
    const char *obstacle = obstacle_of(arena, record, unit, guard);
    if (obstacle)
        return (WaveRole){false, arena_format(arena, "none, since %s", obstacle)};
    bool is_last = number == guard->region->kernels.count - 1;
    if (record->generic.finish || (is_last && unit->members.items[member].is_awaited))
        return (WaveRole){true, "it can only end one, since the host reads its result"};
    return (WaveRole){true,
                      guard->request->fusion == FUSION_REFUSED
                          ? "it can start one, and joins none, as asked"
                          : "it can join one: neighbouring launches then share rows in the cache"};
}
