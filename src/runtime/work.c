/* Each thread's queues on each GPU, and the kernels that it has in flight there. */
#include "runtime/work.h"

#include "base/setting.h"
#include "openacc.h"
#include "runtime/data/mapping.h"
#include "runtime/launch/launch.h"
#include "runtime/per_thread.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FLIGHTS = 8 };

typedef struct {
    HeddleSite site;
    int stream;
} Flight;

/* What one thread keeps for one GPU. */
struct Seat {
    Gpu *gpu;
    unsigned serial; /* of the device that the rest belongs to */
    DeviceQueue *queues[DEVICE_SYNC_STREAM + 1];
    Flight flights[MOST_FLIGHTS]; /* the latest distinct ones not yet waited for, oldest first */
    int flight_count;
    Addresses unwritten;
};

typedef struct {
    Seat *by_gpu[MOST_GPUS];
} Seats;

PER_THREAD(Seats, seats)
static _Thread_local int thread_default_async;
static pthread_key_t thread_exit;
static _Atomic pid_t owner; /* of the devices; 0 before the first is used, and from exit on */
static bool is_timed;
static bool all_synchronous;

int stream_behind(int async) {
    async = async == acc_async_noval ? thread_default_async : async;
    return async == acc_async_sync ? DEVICE_SYNC_STREAM
           : async < 0             ? 0
                                   : async % DEVICE_ASYNC_STREAMS;
}

static inline int stream_of(HeddleSite site, int async) {
    if (async < acc_async_default)
        fail(site, "%d is not the number of a queue", async);
    return stream_behind(async);
}

int default_async(void) {
    return thread_default_async;
}

void set_default_async(HeddleSite site, int async) {
    stream_of(site, async);
    if (async != acc_async_noval)
        thread_default_async = async == acc_async_default ? 0 : async;
}

static void leave_seats(void *unused) {
    (void)unused;
    for (int number = 0; number < MOST_GPUS; number++) {
        Seat *seat = seats.by_gpu[number];
        const Gpu *gpu = gpu_if_open(number);
        if (seat && gpu && device_serial(gpu->device) == seat->serial)
            for (int i = 0; i < COUNT_OF(seat->queues); i++)
                if (seat->queues[i])
                    device_queue_close(seat->queues[i]);
        if (seat) {
            free((void *)seat->unwritten.items);
            seat->gpu->seat_count--;
        }
        free(seat);
        seats.by_gpu[number] = NULL;
    }
}

bool work_goes_on(void) {
    return getpid() == owner;
}

bool work_ignores_async(void) {
    static atomic_int setting = -1;
    if (setting < 0)
        setting = setting_number("NV_ACC_SYNCHRONOUS", 0) != 0;
    return setting;
}

/* Kernels still queued get to run, print, and report their faults. */
static void finish_at_exit(void) {
    if (!work_goes_on())
        return;
    owner = 0;
    for (Gpu *gpu = gpu_next_open(NULL); gpu; gpu = gpu_next_open(gpu)) {
        Work work = work_begin((HeddleSite){0}, gpu, acc_async_sync);
        work_wait_each(&work, device_busy_streams(work.device));
    }
}

/* Runs after the driver has started, so that at exit this comes before the driver's own end. */
static void set_up(void) {
    owner = getpid();
    is_timed = timing_enabled();
    all_synchronous = work_ignores_async();
    pthread_key_create(&thread_exit, leave_seats);
    atexit(finish_at_exit);
}

APART static Seat *take_seat(HeddleSite site, Gpu *gpu) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const Device *device = gpu->device;
    if (!device)
        device = gpu_open(site, gpu);
    Seat **seat = &seats.by_gpu[gpu->number];
    if (*seat) {
        **seat = (Seat){gpu, device_serial(device), .unwritten = (*seat)->unwritten};
        return *seat;
    }
    pthread_once(&once, set_up);
    *seat = allocate(sizeof **seat);
    **seat = (Seat){gpu, .serial = device_serial(device)};
    pthread_setspecific(thread_exit, *seat);
    gpu->seat_count++;
    queue_clear_others(gpu); /* they may have to come before this thread's work */
    return *seat;
}

Seat *work_seat(HeddleSite site, Gpu *gpu) {
    const Device *device = gpu->device;
    Seat *seat = own_seats()->by_gpu[gpu->number];
    return seat && device && seat->serial == device_serial(device) ? seat : take_seat(site, gpu);
}

int work_stream(HeddleSite site, int async) {
    int stream = stream_of(site, async);
    return all_synchronous ? DEVICE_SYNC_STREAM : stream;
}

Addresses *work_unwritten(const Work *work) {
    return &work->seat->unwritten;
}

DeviceQueue *work_queue(Work *work) {
    if (work->queue)
        return work->queue;
    DeviceQueue **queue = &work->seat->queues[work->stream];
    if (!*queue)
        work_check(work, NULL, device_queue_open(work->device, work->stream, queue));
    if (work->stream == DEVICE_SYNC_STREAM)
        work_wait_each(work, device_busy_streams(work->device));
    else if (device_is_busy(work->device, DEVICE_SYNC_STREAM))
        /* Another thread may still be copying in what this one has found present. */
        work_check(work, NULL, device_follow(*queue, DEVICE_SYNC_STREAM));
    work->queue = *queue;
    return *queue;
}

void work_end(Work *work) {
    if (work->queue && work->stream == DEVICE_SYNC_STREAM)
        work_wait(work, DEVICE_SYNC_STREAM);
    work->queue = NULL;
}

void work_collect_totals(Work *work) {
    if (!work->queue || !device_owes_totals(work->queue))
        return;
    work_wait(work, work->stream);
    device_deliver_totals(work->queue);
    work->queue = NULL;
}

static void forget_flights(const Work *work, int stream) {
    Seat *seat = work->seat;
    int kept = 0;
    for (int i = 0; i < seat->flight_count; i++)
        if (seat->flights[i].stream != stream)
            seat->flights[kept++] = seat->flights[i];
    seat->flight_count = kept;
}

WHOLE void work_wait(const Work *work, int stream) {
    work_check(work, NULL, device_wait(work->device, stream));
    forget_flights(work, stream);
}

void work_wait_each(const Work *work, uint64_t streams) {
    for (; streams; streams &= streams - 1)
        work_wait(work, __builtin_ctzll(streams));
}

void work_await_arrivals(const Work *work, const void *host, size_t bytes) {
    uint64_t streams = device_streams_writing(work->device, host, bytes);
    if (!streams)
        return;
    pthread_mutex_unlock(&work->gpu->lock);
    work_wait_each(work, streams);
    pthread_mutex_lock(&work->gpu->lock);
}

bool work_test(const Work *work, int stream) {
    bool finished = false;
    work_check(work, NULL, device_test(work->device, stream, &finished));
    if (finished)
        forget_flights(work, stream);
    return finished;
}

uint64_t work_pending_streams(const Work *work) {
    return device_busy_streams(work->device) |
           (device_open_streams(work->device) & work->gpu->given_streams);
}

void work_after(Work *work, int count, const int *asyncs) {
    uint64_t streams = count < 0 ? work_pending_streams(work) : 0;
    for (int i = 0; i < count; i++) {
        int stream = stream_of(work->site, asyncs[i]);
        if (stream != DEVICE_SYNC_STREAM)
            streams |= UINT64_C(1) << stream;
    }
    if (work->stream == DEVICE_SYNC_STREAM) {
        work_wait_each(work, streams);
        return;
    }
    for (; streams; streams &= streams - 1)
        work_check(work, NULL, device_follow(work_queue(work), __builtin_ctzll(streams)));
}

static void note_flight(const Work *work) {
    Seat *seat = work->seat;
    for (int i = 0; i < seat->flight_count; i++) {
        const Flight *flight = &seat->flights[i];
        if (flight->site.line == work->site.line && flight->site.file == work->site.file &&
            flight->stream == work->stream)
            return;
    }
    if (seat->flight_count == MOST_FLIGHTS)
        memmove(seat->flights, seat->flights + 1, --seat->flight_count * sizeof(Flight));
    seat->flights[seat->flight_count++] = (Flight){work->site, work->stream};
}

void work_note_launch(const Work *work) {
    note_flight(work);
    if (is_timed)
        work_time(work, TIMED_LAUNCH, 0, clock_us());
}

bool work_is_timed(void) {
    return is_timed;
}

double work_clock(Work *work) {
    if (!is_timed)
        return 0;
    work_queue(work);
    work_wait(work, work->stream);
    return clock_us();
}

void work_time(const Work *work, Timed what, size_t bytes, double start) {
    if (!is_timed)
        return;
    work_wait(work, work->stream);
    timing_add(work->site, what, bytes, start);
}

/* The variable whose device copy a kernel went outside, where the device can tell; or NULL. */
static const Mapping *overrun_mapping(const Work *work, int64_t *offset) {
    uintptr_t allocation = 0;
    if (!device_overrun(work->device, &allocation, offset))
        return NULL;
    pthread_mutex_lock(&work->gpu->lock); /* for good: the program is ending */
    return mapping_once_at(work->gpu, allocation);
}

static _Noreturn void fail_in_kernel(const Work *work, DeviceError error) {
    const Seat *seat = work->seat;
    int count = seat->flight_count;
    const char *where = count == 1 ? "in this region" : "in this region or one queued after it";
    int64_t offset = 0;
    const Mapping *overrun = overrun_mapping(work, &offset);
    if (overrun) {
        report(seat->flights[0].site, "error",
               "%s, an access is outside the section of '%s' that is on the device: %s", where,
               overrun->name, error);
        report(overrun->site, "note", "'%s' was made present here; %s", overrun->name,
               offset < 0 ? "its section must start lower" : "its section must be longer");
    } else {
        report(seat->flights[0].site, "error", "%s: %s", where, error);
        if (offset)
            note_stray_pointer(work->gpu, seat->flights[0].site, (uintptr_t)offset);
    }
    for (int i = 1; i < count; i++)
        report(seat->flights[i].site, "note",
               "this region was queued too; NV_ACC_SYNCHRONOUS=1 tells which it was");
    stop_program();
}

APART void work_fail(const Work *work, const char *subject, DeviceError error) {
    if (work->seat->flight_count && device_has_faulted(work->device))
        fail_in_kernel(work, error);
    if (subject)
        fail(work->site, "'%s': %s", subject, error);
    fail(work->site, "%s", error);
}
