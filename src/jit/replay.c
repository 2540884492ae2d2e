/* Repeats the launches of a cycle of laps. They are worked out once and recorded; a recording that
 * comes again is made into a CUDA graph, which is right for as long as a new recording equals it.
 */
#include "jit/jit_region.h"

#include "base/log.h"

#include <pthread.h>
#include <string.h>

enum { MOST_REPLAYS = 4, MOST_GRAPH_NODES = 2048 };

typedef struct {
    const LoadedVariant *loaded;
    unsigned grid[3];
    int first_argument;
} Recorded;

struct Recording {
    Arena *arena;
    VECTOR(Recorded) launches;
    VECTOR(int64_t) arguments;
    bool uses_scratch;
    int cycles; /* how often they are launched */
};

struct Replay {
    Replay *next; /* the most recently made first */
    int device;
    unsigned serial; /* of the device, whose shutdown destroys the graph */
    Recording recording;
    DeviceGraph *graph; /* NULL until it has come twice */
    bool is_busy;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all units' lists */

void record_launch(Recording *recording, const LoadedVariant *loaded, const unsigned grid[3],
                   const int64_t *arguments) {
    vector_push(recording->arena, &recording->launches,
                (Recorded){loaded, {grid[0], grid[1], grid[2]}, recording->arguments.count});
    recording->uses_scratch |= loaded->variant.launch.scratch != NULL;
    for (int k = 0; k < loaded->variant.parameters.count; k++)
        vector_push(recording->arena, &recording->arguments, arguments[k]);
}

void record_scratch(Recording *recording) {
    recording->uses_scratch = true;
}

static bool are_equal(const Recording *a, const Recording *b) {
    return a->cycles == b->cycles && a->launches.count == b->launches.count &&
           a->arguments.count == b->arguments.count &&
           memcmp(a->launches.items, b->launches.items,
                  (size_t)a->launches.count * sizeof(Recorded)) == 0 &&
           (!a->arguments.count || memcmp(a->arguments.items, b->arguments.items,
                                          (size_t)a->arguments.count * sizeof(int64_t)) == 0);
}

/* Into `graph` if there is one, else onto the queue. */
static DeviceError issue_laps(const Recording *recording, DeviceQueue *queue, DeviceGraph *graph) {
    DeviceError error = NULL;
    for (int k = 0; !error && k < recording->cycles * recording->launches.count; k++) {
        const Recorded *launch = &recording->launches.items[k % recording->launches.count];
        const LoadedVariant *loaded = launch->loaded;
        void *pointers[loaded->variant.parameters.count + 1];
        for (int n = 0; n < loaded->variant.parameters.count; n++)
            pointers[n] = &recording->arguments.items[launch->first_argument + n];
        error = graph
                    ? device_graph_add(graph, loaded->kernel, launch->grid, loaded->block, pointers)
                    : loaded->variant.backend->launch(queue, loaded->kernel, launch->grid,
                                                      loaded->block, pointers);
    }
    return error;
}

/* The replay that equals `recording`, for this thread alone until it is no longer busy; or NULL,
 * and then the recording is kept for next time, and has no arena any more. */
static Replay *claim_replay(JitUnit *unit, Device *device, Recording *recording) {
    Replay **oldest = NULL, *found = NULL;
    int count = 0;
    pthread_mutex_lock(&lock);
    for (Replay **link = &unit->replays; *link && !found; link = &(*link)->next) {
        if ((*link)->device != device_number(device) || (*link)->is_busy)
            continue;
        if ((*link)->serial != device_serial(device))
            (*link)->graph = NULL;
        (*link)->serial = device_serial(device);
        found = are_equal(&(*link)->recording, recording) ? *link : NULL;
        oldest = link;
        count++;
    }
    Replay *dropped = !found && count >= MOST_REPLAYS ? *oldest : NULL;
    if (dropped)
        *oldest = dropped->next;
    Replay *replay = found ? found : arena_new(recording->arena, Replay);
    if (!found) {
        *replay = (Replay){unit->replays, device_number(device), device_serial(device),
                           .recording = *recording};
        unit->replays = replay;
    }
    replay->is_busy = true;
    pthread_mutex_unlock(&lock);
    if (dropped && dropped->graph)
        device_graph_destroy(dropped->graph);
    if (dropped)
        arena_destroy(dropped->recording.arena);
    return replay;
}

static DeviceError launch_as_graph(JitUnit *unit, const Launcher *launcher, Recording *recording) {
    Replay *replay = claim_replay(unit, launcher->device, recording);
    DeviceError error = NULL;
    if (replay->recording.arena == recording->arena) {
        recording->arena = NULL;
        error = issue_laps(recording, launcher->queue, NULL);
    } else {
        bool is_new = !replay->graph;
        if (is_new)
            error = device_graph_create(launcher->device, &replay->graph);
        if (is_new && !error)
            error = issue_laps(recording, NULL, replay->graph);
        if (!error)
            error = device_graph_launch(launcher->queue, replay->graph);
        log_line(LOG_LAUNCH, "graph of the last %d launches, %s",
                 recording->cycles * recording->launches.count, is_new ? "new" : "replayed");
    }
    pthread_mutex_lock(&lock);
    replay->is_busy = false;
    pthread_mutex_unlock(&lock);
    return error;
}

static DeviceError record_lap(const Launcher *launcher, const BoundRegion *lap, int count) {
    Recording *recording = launcher->recording;
    DeviceError error = NULL;
    /* Scratch memory moves when it grows, and has its full size only after one round. */
    for (int round = 0; round < (recording->uses_scratch ? 2 : 1); round++) {
        recording->launches.count = recording->arguments.count = 0;
        for (int k = 0; !error && k < count; k++)
            error = launch_region(launcher, lap[k].region, lap[k].arguments);
    }
    return error;
}

static bool can_be_recorded(const JitRegion *region) {
    vector_each(part, &region->parts)
        if (!can_be_recorded(*part))
            return false;
    return !ir_contains(&region->prepared.program.body, IR_ASSIGN); /* which reads the device */
}

static DeviceError launch_laps(const Launcher *launcher, const BoundRegion *lap, int count) {
    DeviceError error = NULL;
    for (int k = 0; !error && k < count * launcher->laps; k++)
        error = launch_region(launcher, lap[k % count].region, lap[k % count].arguments);
    return error;
}

DeviceError jit_repeat(JitUnit *unit, Device *device, DeviceQueue *queue, const BoundRegion *cycle,
                       int count, int period, int cycles) {
    for (int k = 0; k < count; k++)
        if (!can_be_recorded(cycle[k].region))
            return launch_laps(&(Launcher){device, queue, NULL, cycles}, cycle, count);
    Recording recording = {.arena = arena_create(), .cycles = cycles};
    Launcher launcher = {device, queue, &recording, cycles};
    DeviceError error = record_lap(&launcher, cycle, count);
    for (int k = 0; !error && k < cycles && log_enabled(LOG_LAUNCH); k++)
        vector_each(launch, &recording.launches)
            log_launch(device, launch->loaded, launch->grid);
    int nodes = cycles * recording.launches.count;
    if (!error)
        error = cycles == jit_graph_cycles(period) && nodes > 0 && nodes <= MOST_GRAPH_NODES
                    ? launch_as_graph(unit, &launcher, &recording)
                    : issue_laps(&recording, queue, NULL);
    if (recording.arena)
        arena_destroy(recording.arena);
    return error;
}
