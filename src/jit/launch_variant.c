/* The hot path: from a region's arguments to its kernels' launches, with no allocation. */
#include "jit/jit_region.h"

#include "base/log.h"
#include "jit/observer.h"

#include <stdio.h>

HeddleValue jit_read_scalar(const Parameter *parameter, const void *bytes) {
    return (HeddleValue){.integer = ir_read_value(parameter->type, bytes).integer};
}

void log_launch(const Device *device, const LoadedVariant *loaded, const unsigned grid[3]) {
    const Schedule *plan = &loaded->variant.plan.schedule;
    char code[32] = "";
    if (device_emulated_architecture(device))
        (void)snprintf(code, sizeof code, " as sm_%d", device_emulated_architecture(device));
    log_line(LOG_LAUNCH,
             "launch %s %s grid(%u, %u, %u) block(%d, %d, %d) coarsen(%d, %d, %d) layout(%s) "
             "lanes(%d)%s",
             loaded->variant.source.label, loaded->ir->region->function, grid[0], grid[1], grid[2],
             plan->block[0], plan->block[1], plan->block[2], plan->coarsen[0], plan->coarsen[1],
             plan->coarsen[2], schedule_layout_name(plan->layout), plan->lanes, code);
}

DeviceError launch_variant(const Launcher *launcher, const LoadedVariant *loaded,
                           const IrBindings *values) {
    DeviceQueue *queue = launcher->queue;
    const Variant *variant = &loaded->variant;
    unsigned grid[3];
    size_t scratch_bytes;
    if (!variant->backend->size_grid(variant, values, grid, &scratch_bytes))
        return "a loop bound or an array's size divides by zero";
    if (!grid[0] || !grid[1] || !grid[2])
        return NULL;
    union {
        int64_t bits; /* narrower integers are its first bytes, as the host is little-endian */
        float single;
        void *pointer;
    } packed[variant->parameters.count + 1];
    void *pointers[variant->parameters.count + 1];
    for (int k = 0; k < variant->parameters.count; k++) {
        const IrVar *parameter = variant->parameters.items[k];
        pointers[k] = &packed[k];
        packed[k].bits = 0;
        if (parameter == variant->launch.scratch || parameter == variant->locks) {
            DeviceError error = parameter == variant->locks
                                    ? device_locks(queue, &packed[k].pointer)
                                    : device_scratch(queue, scratch_bytes, &packed[k].pointer);
            if (error)
                return error;
        } else if (parameter->type == IR_F32) {
            packed[k].single = (float)values->values[parameter->id].real;
        } else {
            packed[k].bits = values->values[parameter->id].integer;
        }
    }
    if (launcher->recording) {
        record_launch(launcher->recording, loaded, grid, &packed[0].bits);
        return NULL;
    }
    if (log_enabled(LOG_LAUNCH))
        log_launch(launcher->device, loaded, grid);
    if (observer)
        return observer->kernel(&(ObservedKernel){loaded->ir, variant, values, queue,
                                                  loaded->kernel, grid, loaded->block, pointers});
    return variant->backend->launch(queue, loaded->kernel, grid, loaded->block, pointers);
}

DeviceError launch_kernel(const Launcher *launcher, Dispatcher *dispatcher,
                          const Situation *situation) {
    const LoadedVariant *loaded;
    DeviceError error = dispatch(dispatcher, launcher->device, situation, &loaded);
    return error ? error : launch_variant(launcher, loaded, &situation->values);
}

typedef struct {
    const Launcher *launcher;
    const JitRegion *region;
    const Situation *situation;
} Launching;

static DeviceError launch_own_kernel(int kernel, void *context) {
    const Launching *state = context;
    const IrExpr *is_idle = kernel_idle_when(&state->region->prepared, kernel);
    if (is_idle && ir_holds(is_idle, &state->situation->values))
        return NULL;
    return launch_kernel(state->launcher, state->region->dispatchers[kernel], state->situation);
}

static DeviceError read_own_scalar(IrValue address, IrType type, IrValue *value, void *context) {
    const Launching *state = context;
    int64_t bytes = 0;
    DeviceError error =
        device_download_now(state->launcher->queue, &bytes, (HeddleValue){address.integer}.pointer,
                            (size_t)ir_type_bytes(type));
    *value = ir_read_value(type, &bytes);
    return error;
}

DeviceError launch_plainly(const Launcher *launcher, const JitRegion *region,
                           const Situation *situation) {
    ProgramRun run = {(IrValue *)situation->values.values, situation->values.count,
                      launch_own_kernel, read_own_scalar,
                      .context = &(Launching){launcher, region, situation}};
    return run_launches(&run, &region->prepared.program.body);
}

DeviceError launch_region(const Launcher *launcher, JitRegion *region, const Argument *arguments) {
    if (region->has_choices)
        return launch_in_stages(launcher, region, arguments);
    Situation situation = situation_on_stack(region->prepared.parameters.count);
    situation_of_region(&situation, &region->prepared, arguments);
    situation.laps = launcher->laps;
    return launch_plainly(launcher, region, &situation);
}

DeviceError jit_launch(JitRegion *region, Device *device, DeviceQueue *queue,
                       const Argument *arguments) {
    return launch_region(&(Launcher){device, queue, .laps = 1}, region, arguments);
}
