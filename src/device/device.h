/* GPUs, real or emulated, behind the CUDA driver API. Both run the same code from here on.
 *
 * Every function may be called from any thread. One that can fail returns NULL on success, and
 * otherwise a message that stays valid until the thread's next failure. */
#ifndef HEDDLE_DEVICE_H
#define HEDDLE_DEVICE_H

#include "target/target.h"

#include <stddef.h>
#include <stdint.h>

typedef const char *DeviceError;
typedef enum { DEVICE_NVIDIA, DEVICE_EMULATED } DeviceKind;
typedef struct Device Device;
typedef struct DeviceQueue DeviceQueue;
typedef struct DeviceKernel DeviceKernel;

/* 0 where there is no driver or no GPU; `why` then says which. */
int device_count(DeviceKind kind, DeviceError *why);

/* Whether a driver is installed but does not start, as against there being no driver or no GPU. */
bool device_driver_failed(DeviceKind kind);

DeviceError device_attributes(DeviceKind kind, int number, GpuAttributes *attributes);

/* Why kernels cannot be compiled for this GPU, or NULL if they can. It makes no context. */
DeviceError device_check(DeviceKind kind, int number);

/* As CUDA counts: 12040 for 12.4. 0 without a driver. */
int device_driver_version(DeviceKind kind);

/* Whether the process surely has no other thread but the driver's. It takes a system call. */
bool device_caller_is_only_thread(void);

/* The NVRTC that would compile for sm_`architecture`, numbered like a driver; or 0, and `why`. */
int device_compiler_version(int architecture, DeviceError *why);

DeviceError device_open(DeviceKind kind, int number, Device **device);

/* Ends its kernels and queues too. The caller has waited for its work, and released its blocks. */
void device_close(Device *device);

const Target *device_target(const Device *device);
bool device_is_emulated(const Device *device);

/* 90 where it is emulated and runs NVRTC's code for sm_90, and so on; otherwise 0. */
int device_emulated_architecture(const Device *device);

int device_number(const Device *device);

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
    KernelTraits traits;
} KernelSource;

/* Asks NVRTC, or the disk cache, with no GPU. Without NVRTC it succeeds, with nothing known. */
DeviceError device_measure(const Target *target, const KernelSource *source,
                           KernelResources *resources);

/* Compiles, unless memory or the disk cache has it, and loads. */
DeviceError device_load(Device *device, const KernelSource *source, DeviceKernel **kernel);

/* A run of NVRTC costs as much as two small kernels, so this has several share one. The two
 * functions above then find them, and report any error. */
void device_compile_together(const Target *target, const KernelSource *sources, int count);

/* The compiling of device_load, without the loading. */
void device_compile_ahead(const Device *device, const KernelSource *source);

/* Grows with each kernel of this process that no cache had. */
unsigned device_compilations(void);

/* ---- Streams and queues ---- */

/* A device has numbered streams, which all threads share. The synchronous one is ordered with
 * CUDA's default stream, where libraries such as cuBLAS run; the others are independent. */
enum { DEVICE_ASYNC_STREAMS = 64, DEVICE_SYNC_STREAM = DEVICE_ASYNC_STREAMS };

/* A queue is one thread's way into a stream. It has its own scratch memory, so that threads launch
 * on one stream with no lock. */
DeviceError device_queue_open(Device *device, int stream, DeviceQueue **queue);
void device_queue_close(DeviceQueue *queue);
Device *device_of_queue(const DeviceQueue *queue);

/* The CUstream, CUcontext and CUdevice, for programs that also use CUDA themselves. */
void *device_queue_handle(const DeviceQueue *queue);
void *device_context_handle(const Device *device);
int device_handle(const Device *device);

/* From now on the queue's stream is the program's own CUstream. It waits for the old one. */
DeviceError device_queue_adopt(DeviceQueue *queue, void *handle);

/* Sets of asynchronous streams, a bit for each. */
uint64_t device_open_streams(const Device *device);
uint64_t device_busy_streams(const Device *device); /* given work since their last wait */
/* Those of them whose work may write this range of the host's memory. */
uint64_t device_streams_writing(Device *device, const void *host, size_t bytes);

/* Whether a kernel has faulted, after which every call fails. It waits for all work. */
bool device_has_faulted(Device *device);

/* After a fault: the allocation that a kernel overran, and where. Only the emulated device knows.
 * With false, `offset` is the host address that a kernel used, or 0. */
bool device_overrun(const Device *device, uintptr_t *allocation, int64_t *offset);

bool device_is_busy(const Device *device, int stream);
DeviceError device_wait(Device *device, int stream);
DeviceError device_wait_all(Device *device);
DeviceError device_test(Device *device, int stream, bool *finished);

/* Later work on `queue` starts after what `stream` holds now. The host does not wait. */
DeviceError device_follow(DeviceQueue *queue, int stream);

/* ---- Moments on a stream, and the time between two; the emulated device gives no times ---- */

typedef struct DeviceEvent DeviceEvent;

DeviceError device_event_create(Device *device, DeviceEvent **event);
void device_event_destroy(Device *device, DeviceEvent *event);

/* The moment at which the work now on `queue` ends. An event may be recorded again. */
DeviceError device_event_record(DeviceQueue *queue, DeviceEvent *event);

/* Waits for `end`. */
DeviceError device_event_elapsed(Device *device, DeviceEvent *start, DeviceEvent *end, double *us);

/* ---- Memory ---- */

typedef struct DeviceBlock DeviceBlock;

/* An address that leaves `rest` when divided by `modulus`, a power of two from DEVICE_ALIGNMENT on.
 */
typedef struct {
    size_t modulus, rest;
} DeviceAlignment;
enum { DEVICE_ALIGNMENT = 256 };

/* From the device's pool. In a steady state this allocates nothing. It may wait, if much memory is
 * held up. */
DeviceError device_acquire(Device *device, size_t bytes, DeviceAlignment alignment,
                           DeviceBlock **block);
char *device_block_address(const DeviceBlock *block);

/* The block is reused only after the work now on `queue`. May wait, if very many are held up. */
DeviceError device_release(DeviceQueue *queue, DeviceBlock *block);

/* Like device_acquire, but straight from the driver, and straight back to it once released. */
DeviceError device_allocate(Device *device, size_t bytes, DeviceBlock **block);

/* A slot is a block of pinned host memory, for a variable that kernels touch only a few times, as
 * they do a reduction's total. When the queue gets to it, it holds the variable's value. */
enum { DEVICE_SLOT_BYTES = 256 };
DeviceError device_slot_acquire(DeviceQueue *queue, const void *variable, size_t bytes,
                                DeviceBlock **block);

/* Says where the slot's last value goes. */
void device_slot_address_to(DeviceBlock *block, void *variable);

/* Whether slots have been released on the queue. After a wait for it, their values are delivered.
 */
bool device_owes_totals(const DeviceQueue *queue);
void device_deliver_totals(DeviceQueue *queue);

/* Memory that the host and every GPU can reach, aligned to 256; NULL if there is too little. It
 * outlasts the device. */
DeviceError device_allocate_managed(Device *device, size_t bytes, void **memory);
void device_free_managed(void *memory);
/* Whether the driver that gave managed memory has shut down, as it has in the last exit handlers.
 */
bool device_managed_has_ended(void);

/* Moves managed memory to the queue's GPU or to the host, where the GPU can. */
void device_prefetch(DeviceQueue *queue, const void *memory, size_t bytes, bool to_host);

/* Pins whole pages of the program's memory, for every GPU. False if the driver will not. */
bool device_pin(Device *device, void *memory, size_t bytes);
void device_unpin(void *memory);

/* Counts what the pool holds idle as free. */
DeviceError device_free_memory(Device *device, size_t *bytes);

/* Host memory must stay as it is until the queue has been waited for... */
DeviceError device_upload(DeviceQueue *queue, void *to, const void *from, size_t bytes);
DeviceError device_download(DeviceQueue *queue, void *to, const void *from, size_t bytes);
/* ...but for these two, which are done with it when they return. */
DeviceError device_download_now(DeviceQueue *queue, void *to, const void *from, size_t bytes);
DeviceError device_upload_now(DeviceQueue *queue, void *to, const void *from, size_t bytes);
DeviceError device_copy(DeviceQueue *queue, void *to, const void *from, size_t bytes);
DeviceError device_fill(DeviceQueue *queue, void *to, unsigned char value, size_t bytes);

/* Planes of rows of `width` bytes, which lie equally far apart on the host and on the device. */
typedef struct {
    size_t width, rows, pitch, planes, plane_pitch;
} DeviceBox;

#define DEVICE_ONE_ROW(bytes) (&(DeviceBox){bytes, 1, bytes, .planes = 1})

/* From its first byte to its last. */
static inline size_t device_box_span(const DeviceBox *box) {
    return (box->planes - 1) * box->plane_pitch + (box->rows - 1) * box->pitch + box->width;
}

DeviceError device_copy_box(DeviceQueue *queue, bool is_upload, char *to, const char *from,
                            const DeviceBox *box);
DeviceError device_upload_box_now(DeviceQueue *queue, void *to, const void *from,
                                  const DeviceBox *box);

/* ---- Running ---- */

/* `arguments` points at each parameter's value; they are copied before it returns. */
DeviceError device_launch(DeviceQueue *queue, DeviceKernel *kernel, const unsigned grid[3],
                          const unsigned block[3], void **arguments);

/* A chain of launches that is queued in one call. One thread at a time may use it. */
typedef struct DeviceGraph DeviceGraph;

DeviceError device_graph_create(Device *device, DeviceGraph **graph);

/* Like device_launch, after the one added before. Only before the graph's first launch. */
DeviceError device_graph_add(DeviceGraph *graph, DeviceKernel *kernel, const unsigned grid[3],
                             const unsigned block[3], void **arguments);
DeviceError device_graph_launch(DeviceQueue *queue, DeviceGraph *graph);

/* It may still be queued. device_close destroys those that are left. */
void device_graph_destroy(DeviceGraph *graph);

/* At least `bytes` of device memory for the next launch on `queue`, aligned to 256. Its first 256
 * bytes are zero, and each kernel leaves them so. It allocates only to grow. */
DeviceError device_scratch(DeviceQueue *queue, size_t bytes, void **scratch);

/* The locks of the atomic operations that no instruction covers. All kernels of a device share
 * them, as they may update one value at once. */
enum { DEVICE_LOCKS_BYTES = 4096 };
DeviceError device_locks(DeviceQueue *queue, void **locks);

#endif
