/* Linked into a copy of libheddle that only these tests load, around three of its functions.
 *
 * RIGGED_CLOCK gives the emulated device a clock, by which blocks of 256 threads are fastest; with
 * the value "level" all are alike. RIGGED_PASS plants a fault in coarsening: subtraction for
 * addition. With the value "256" it strikes only those blocks. */
#include "device/event.h"
#include "ir/build.h"
#include "ir/walk.h"
#include "pass/pipeline.h"

#include <stdlib.h>
#include <string.h>

DeviceError real_launch(DeviceQueue *queue, DeviceKernel *kernel, const unsigned grid[3],
                        const unsigned block[3], void **arguments) __asm__("__real_device_launch");
DeviceError rigged_launch(DeviceQueue *queue, DeviceKernel *kernel, const unsigned grid[3],
                          const unsigned block[3],
                          void **arguments) __asm__("__wrap_device_launch");
DeviceError real_elapsed(Device *device, DeviceEvent *start, DeviceEvent *end,
                         double *us) __asm__("__real_device_event_elapsed");
DeviceError rigged_elapsed(Device *device, DeviceEvent *start, DeviceEvent *end,
                           double *us) __asm__("__wrap_device_event_elapsed");
void real_coarsen(PassContext *context) __asm__("__real_coarsen");
void rigged_coarsen(PassContext *context) __asm__("__wrap_coarsen");

static unsigned last_threads;

DeviceError rigged_launch(DeviceQueue *queue, DeviceKernel *kernel, const unsigned grid[3],
                          const unsigned block[3], void **arguments) {
    last_threads = block[0];
    return real_launch(queue, kernel, grid, block, arguments);
}

DeviceError rigged_elapsed(Device *device, DeviceEvent *start, DeviceEvent *end, double *us) {
    DeviceError refusal = real_elapsed(device, start, end, us);
    const char *clock = getenv("RIGGED_CLOCK");
    if (!clock)
        return refusal;
    *us = last_threads != 256 ? 40000 : strcmp(clock, "level") == 0 ? 39900 : 20000;
    return NULL;
}

static const IrExpr *subtract_instead(const IrExpr *expr, void *scope) {
    if (expr->op != IR_ADD || expr->type != IR_F64)
        return expr;
    return ir_binary(scope, IR_SUBTRACT, expr->operands[0], expr->operands[1]);
}

void rigged_coarsen(PassContext *context) {
    real_coarsen(context);
    const char *fault = getenv("RIGGED_PASS");
    IrKernel *kernel = context->kernel;
    if (fault && !(context->disabled & OPTIMIZE_COARSEN) &&
        (strcmp(fault, "256") != 0 || context->schedule->block[0] == 256))
        ir_map_block(&kernel->scope, &kernel->body, subtract_instead, &kernel->scope);
}
