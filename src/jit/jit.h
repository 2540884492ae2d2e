/* From embedded IR to running kernels: variants, their guards, and their launches.
 *
 * Every function may be called from any thread. Failures are reported as in device.h, and their
 * messages do not name the region: the caller does. */
#ifndef HEDDLE_JIT_JIT_H
#define HEDDLE_JIT_JIT_H

#include "device/device.h"
#include "heddle_abi.h"
#include "ir/ir.h"

typedef struct JitRegion JitRegion;

typedef enum {
    JIT_UNUSED,       /* no kernel needs it, so it need not be present */
    JIT_AS_GIVEN,     /* a value, or a device address */
    JIT_SCALAR_VALUE, /* a shared scalar that is only read: pass the device's value if it is
                         present, else the host's, as jit_read_scalar converts it */
} JitPassing;

typedef struct {
    JitPassing passing;
    bool written; /* kernels may store through it */
    bool wants_mirror;
    const char *name;
    int scalar_type;     /* an IrType, for jit_read_scalar */
    HeddleGlobal global; /* past the region's own parameters: the object that a routine uses */
    bool is_constant;    /* of such a global */
} JitParameter;

typedef struct {
    int own_count; /* the region's own, which a HeddleRegionCall gives */
    int count;     /* those, and then the globals of the routines that it calls */
    const JitParameter *parameters;
    const IrRegion *ir; /* as the front end left it */
} JitSignature;

typedef struct {
    HeddleValue value;
    /* The device allocation that a pointer leads into, as any number but 0 that tells allocations
     * apart; 0 where that is unknown, and for other values. */
    uintptr_t allocation;
    size_t bytes; /* from the pointer to the end of that allocation; 0 where unknown */
    /* Host memory known to hold the same `bytes` as the device will when the launch runs, so that
     * kernels can be specialized on them; or NULL. Only asked for where `wants_mirror`. */
    const void *mirror;
} JitArgument;

void jit_register(HeddleModule *module);
void jit_unregister(HeddleModule *module);

/* Parses and prepares a region at its first use. Later calls give the same; callers keep it. */
DeviceError jit_region(HeddleModule *module, int index, JitRegion **region);
const JitSignature *jit_signature(const JitRegion *region);
HeddleValue jit_read_scalar(const JitParameter *parameter, const void *bytes);

/* Enqueues the region's kernels, and does not wait. Once a variant exists it allocates nothing.
 * Calls for one queue must not overlap, since they share its scratch memory. */
DeviceError jit_launch(JitRegion *region, Device *device, DeviceQueue *queue,
                       const JitArgument *arguments);

#endif
