/* One directive's or library call's dealings with a GPU: its queue, its ordering and its errors.
 *
 * Synchronous work starts only after all asynchronous work that was queued before it. OpenACC does
 * not promise that, but GCC gives it, and programs rely on it unawares. A directive that turns out
 * to move nothing waits for nothing. */
#ifndef HEDDLE_WORK_H
#define HEDDLE_WORK_H

#include "runtime/gpu.h"
#include "runtime/timing.h"

typedef struct Seat Seat;

typedef struct {
    HeddleSite site;
    Gpu *gpu;
    Device *device;
    Seat *seat; /* the calling thread's own state there */
    int stream;
    DeviceQueue *queue; /* NULL until something is enqueued */
    const void *batch;  /* of launches, if it is part of one */
} Work;

/* Addresses of host pointers, in an array that keeps its memory. */
typedef struct {
    const char **items;
    size_t count, capacity;
} Addresses;

/* The pointers whose device copies the thread has yet to write; see attach_flush. */
Addresses *work_unwritten(const Work *work);

/* The stream behind any async argument. Numbers that agree modulo the count of streams share one,
 * which only adds order. */
int stream_behind(int async);

int default_async(void);
void set_default_async(HeddleSite site, int async);

/* False before any device is used, in a forked child, and once the program exits. */
bool work_goes_on(void);

/* Under NV_ACC_SYNCHRONOUS. */
bool work_ignores_async(void);

/* For work_begin_at. A thread's first call may launch what another has held, so it must hold none
 * of the GPU's locks. */
Seat *work_seat(HeddleSite site, Gpu *gpu);
int work_stream(HeddleSite site, int async);

/* Opens the device if need be. In place, since copying a struct that was just stored stalls. */
static inline void work_begin_at(Work *work, HeddleSite site, Gpu *gpu, int async) {
    work->seat = work_seat(site, gpu);
    work->stream = work_stream(site, async);
    work->site.file = site.file;
    work->site.line = site.line;
    work->gpu = gpu;
    work->device = gpu->device;
    work->queue = NULL;
    work->batch = NULL;
}

static inline Work work_begin(HeddleSite site, Gpu *gpu, int async) {
    Work work;
    work_begin_at(&work, site, gpu, async);
    return work;
}

/* The queue to put work on. The first call may wait, so the GPU's lock must not be held. */
DeviceQueue *work_queue(Work *work);

/* Waits, if the work is synchronous and enqueued anything. */
void work_end(Work *work);

/* Ends work that has left totals for the host's variables. That holds the host even under `async`,
 * as any copy to pageable memory does, and programs read such a total without a wait. */
void work_collect_totals(Work *work);

/* The host waits. */
void work_wait(const Work *work, int stream);
void work_wait_each(const Work *work, uint64_t streams);
bool work_test(const Work *work, int stream);

/* Before the host's memory is read as work is queued: waits for what is yet to arrive there. The
 * GPU's lock is held, and dropped meanwhile. */
void work_await_arrivals(const Work *work, const void *host, size_t bytes);

/* The busy ones, and those where the program may have put work of its own. */
uint64_t work_pending_streams(const Work *work);

/* A `wait` clause: the host waits if the work is synchronous, and otherwise its queue does. */
void work_after(Work *work, int count, const int *asyncs);

/* Remembers that a kernel of the work's site is in flight, to name it if the device faults. */
void work_note_launch(const Work *work);

/* For NV_ACC_TIME. The last two bracket a copy, and do nothing without it. */
bool work_is_timed(void);
double work_clock(Work *work);
void work_time(const Work *work, Timed what, size_t bytes, double start);

/* Reports a device's error, at the likely region if a kernel is behind it. `subject` is the
 * variable concerned, or NULL. The GPU's lock must not be held. */
_Noreturn void work_fail(const Work *work, const char *subject, DeviceError error);

static inline void work_check(const Work *work, const char *subject, DeviceError error) {
    if (error)
        work_fail(work, subject, error);
}

#endif
