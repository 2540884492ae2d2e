/* GPUs, real or emulated, behind the CUDA driver API. Both run the same code from here on.
 *
 * Every function may be called from any thread. One that can fail returns NULL on success, and
 * otherwise a message that stays valid until the thread's next failure. */
#ifndef HEDDLE_DEVICE_DEVICE_H
#define HEDDLE_DEVICE_DEVICE_H

#include "target/target.h"

#include <stddef.h>

typedef const char *DeviceError;
typedef enum { DEVICE_NVIDIA, DEVICE_EMULATED } DeviceKind;
typedef struct Device Device;
typedef struct DeviceQueue DeviceQueue;
typedef struct DeviceKernel DeviceKernel;

/* 0 where there is no driver or no GPU; `why` then says which. */
int device_count(DeviceKind kind, DeviceError *why);
DeviceError device_attributes(DeviceKind kind, int number, GpuAttributes *attributes);
DeviceError device_open(DeviceKind kind, int number, Device **device);
const Target *device_target(const Device *device);

/* Differs for each device_open, so that what was loaded on a closed device is never reused. */
unsigned device_serial(const Device *device);

/* ---- Compiling ---- */

/* What NVRTC reported of a kernel; `known` is false without it. */
typedef struct {
    bool known;
    int registers, local_bytes, shared_bytes;
} KernelResources;

typedef struct {
    const char *text;   /* CUDA */
    const char *symbol; /* of its one kernel */
    int register_cap;   /* 0 for none */
    const char *label;  /* "file.c:12", for the log */
} KernelSource;

/* Asks NVRTC, or the disk cache, with no GPU. Without NVRTC it succeeds, with nothing known. */
DeviceError device_measure(const Target *target, const KernelSource *source,
                           KernelResources *resources);

/* Compiles, unless memory or the disk cache has it, and loads. */
DeviceError device_load(Device *device, const KernelSource *source, DeviceKernel **kernel);

/* ---- Running ---- */

/* `arguments` points at each parameter's value; they are copied before it returns. */
DeviceError device_launch(DeviceQueue *queue, DeviceKernel *kernel, const unsigned grid[3],
                          const unsigned block[3], void **arguments);

/* At least `bytes` of device memory for the next launch on `queue`, aligned to 256. Its first 256
 * bytes are zero, and each kernel leaves them so. It allocates only to grow. */
DeviceError device_scratch(DeviceQueue *queue, size_t bytes, void **scratch);

#endif
