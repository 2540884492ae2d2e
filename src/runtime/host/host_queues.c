/* Queues on the host device. A launch runs on the thread that makes it, so all that a queue has to
 * do is keep those of several threads from running at once. A thread keeps its turn while its
 * kernels wait in a wavefront. */
#include "runtime/host/host_device.h"

#include "runtime/work.h"

_Static_assert(DEVICE_ASYNC_STREAMS <= 64, "`taken` has a bit for each");

static pthread_mutex_t turns[DEVICE_ASYNC_STREAMS];
static _Thread_local uint64_t taken;

static void free_turns(void) {
    for (int stream = 0; stream < DEVICE_ASYNC_STREAMS; stream++)
        pthread_mutex_init(&turns[stream], NULL);
    taken = 0;
}

/* The child of a fork lacks the threads that had turns. */
__attribute__((constructor)) static void start_turns(void) {
    free_turns();
    pthread_atfork(NULL, NULL, free_turns);
}

void host_take_queue(int async) {
    int stream = stream_behind(async);
    if (stream == DEVICE_SYNC_STREAM || taken >> stream & 1)
        return;
    if (pthread_mutex_trylock(&turns[stream]) != 0) {
        host_leave_queues(); /* the thread that has it may want one of these */
        pthread_mutex_lock(&turns[stream]);
    }
    taken |= UINT64_C(1) << stream;
}

void host_leave_queues(void) {
    host_flush();
    for (; taken; taken &= taken - 1)
        pthread_mutex_unlock(&turns[__builtin_ctzll(taken)]);
}
