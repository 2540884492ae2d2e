/* The host device: regions run on this process's own OpenMP threads, in its own memory. */
#ifndef HEDDLE_HOST_DEVICE_H
#define HEDDLE_HOST_DEVICE_H

#include "analysis/dependence/sweep.h"
#include "heddle_abi.h"
#include "schedule/schedule.h"

/* ---- host_device.c ---- */

/* With `may_wait`, the region's last kernels may be left for host_flush. */
void host_launch(const HeddleModule *module, const HeddleRegionCall *call, bool may_wait);

/* ---- host_pages.c ---- */

/* For a directive or a routine that would give its data a device copy. */
void host_data_enters(const HeddleDirective *directive);
void host_array_enters(const char *start, size_t bytes);

/* For each kernel, with its operations. */
void host_pages_note_work(int64_t work);

/* acc_malloc, and acc_free; false if the block is known to have been freed already. */
void *host_allocate(size_t bytes);
bool host_release(void *block);

/* ---- host_queues.c ---- */

/* Waits for the calling thread's turn on a queue. It ends once all its kernels have run. */
void host_take_queue(int async);
void host_leave_queues(void);

/* ---- team.c ---- */

enum { TEAM_LINE = 128 }; /* two cache lines, since x86 fetches them in pairs */

void *allocate_lines(size_t count, size_t bytes);

/* Whether this process is a fork of one that had threads. */
bool team_has_lost_threads(void);

/* As many as the work can keep busy. */
int team_threads_for(int64_t work);

/* Copies only what has changed, so that other threads mostly still have it in their caches. */
void share_with_team(void *shared, const void *fresh, size_t bytes);

/* A part always goes to the same thread, and so finds its rows in that core's cache and that
 * socket's memory. */
typedef void TeamJob(void *context, int part);
void team_run(int parts, TeamJob *job, void *context);

/* ---- host_task.c ---- */

/* One launch of a kernel. */
typedef struct {
    const HeddleHostKernel *kernel;
    HeddleHostGang *gang;
    const HeddleValue *values;
    int64_t gangs, work, sure_work;
    int threads;
    bool may_split; /* into more gangs than threads */
    const Sweep *sweep;
} HostTask;

void run_task(const HostTask *task);

/* The generic version, as one gang on the calling thread. */
void run_tiny_task(const HeddleHostKernel *kernel, const HeddleValue *values);

/* Stores bypass the cache where they alone would flush it, and nothing reads them first. */
bool should_stream(const HostTask *task);

/* ---- wavefront.c: the calling thread's tasks that wait to run together ---- */

/* Takes a copy of a task whose sweep is whole, perhaps after running those that wait. */
void wavefront_add(const HostTask *task, const Schedule *request);

bool wavefront_is_waiting(void);
bool wavefront_touches(const void *start, size_t bytes, bool only_writes);

void host_flush(void);

#endif
