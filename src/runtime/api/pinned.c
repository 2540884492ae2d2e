/* Under -gpu=pinned, the program's large allocations are pinned when they are first copied, so that
 * `async` copies of them overlap with the host. The memory stays the C library's, so allocating it
 * starts no GPU, and it outlasts the driver. */
#include "runtime/data/transfer.h"

#include <stdlib.h>

typedef enum { NOT_TRIED, PINNED, LEFT_PAGEABLE } PinState;

typedef struct {
    RangeNode range;
    void *memory;
    PinState state;
} Pinnable;

/* A static libheddle's own allocations come here too, so none is made or freed under the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool in_use;
static RangeTree pinnables;

/* Forgets all that overlaps the range. */
static void forget(const void *memory, size_t bytes) {
    for (;;) {
        pthread_mutex_lock(&lock);
        Pinnable *found = (Pinnable *)range_find(&pinnables, (uintptr_t)memory, bytes);
        if (found)
            range_remove(&pinnables, &found->range);
        pthread_mutex_unlock(&lock);
        if (!found)
            return;
        if (found->state == PINNED)
            device_unpin(found->memory);
        free(found);
    }
}

void heddle_pinnable(void *memory, unsigned long bytes) {
    forget(memory, bytes); /* a library may have freed what lay there, unseen */
    Pinnable *pinnable = allocate(sizeof *pinnable);
    *pinnable = (Pinnable){.memory = memory, .state = NOT_TRIED};
    range_set(&pinnable->range, memory, bytes);
    HOLD(&lock);
    range_insert(&pinnables, &pinnable->range);
    in_use = true;
}

void heddle_unpinnable(void *memory) {
    if (in_use)
        forget(memory, 1);
}

APART static void pin_around(Device *device, const void *host) {
    /* Held while pinning, so that no other thread copies memory that is half pinned. */
    static pthread_mutex_t pinning = PTHREAD_MUTEX_INITIALIZER;
    HOLD(&pinning);
    pthread_mutex_lock(&lock);
    Pinnable *found = (Pinnable *)range_find(&pinnables, (uintptr_t)host, 1);
    pthread_mutex_unlock(&lock);
    if (found && found->state == NOT_TRIED)
        found->state = device_pin(device, found->memory, found->range.end - found->range.start)
                           ? PINNED
                           : LEFT_PAGEABLE;
}

void pinned_prepare(Device *device, const void *host) {
    if (in_use)
        pin_around(device, host);
}
