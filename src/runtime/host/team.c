/* The host's threads. They are OpenMP's, so that they obey OMP_NUM_THREADS and OMP_PROC_BIND: the
 * program's own if it can lend them, and else a crew. */
#include "runtime/host/host_device.h"

#include "base/floating.h"
#include "base/setting.h"
#include "runtime/error.h"
#include "runtime/host/crew.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CORES = 4096,
    OPERATIONS_PER_THREAD =
        16384, /* about 5 us: waking a thread for less costs more than it saves */
};

void *allocate_lines(size_t count, size_t bytes) {
    void *memory = NULL;
    if (__builtin_mul_overflow(count, bytes, &bytes) || posix_memalign(&memory, TEAM_LINE, bytes))
        fail((HeddleSite){0}, "out of host memory for a region's private data");
    return memory;
}

/* After fork, libgomp would wait for ever for the threads that the forking thread had. */
static _Thread_local bool had_threads, has_lost_team;
static bool has_lost_threads;

/* From glibc 2.32 on. */
extern char is_single_threaded __asm__("__libc_single_threaded") __attribute__((weak));

static void before_fork(void) {
    had_threads = !&is_single_threaded || !is_single_threaded;
}

static void in_child(void) {
    has_lost_team |= had_threads;
    has_lost_threads |= had_threads;
}

bool team_has_lost_threads(void) {
    return has_lost_threads;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, NULL, in_child);
}

static _Thread_local bool leads_team;
static int cores; /* 0 leaves it to OpenMP */

static void read_cores(void) {
    int64_t wanted = setting_number("ACC_NUM_CORES", 0);
    cores = wanted < MOST_CORES ? (int)wanted : MOST_CORES;
}

static int team_size(void) {
    return cores ? cores : omp_get_max_threads();
}

int team_threads_for(int64_t work) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cores);
    /* Inside the program's own parallel region, the cores are taken. */
    if (work < 2L * OPERATIONS_PER_THREAD || omp_in_parallel() || has_lost_team || leads_team)
        return 1;
    int most = team_size();
    return work / OPERATIONS_PER_THREAD < most ? (int)(work / OPERATIONS_PER_THREAD) : most;
}

void share_with_team(void *shared, const void *fresh, size_t bytes) {
    if (memcmp(shared, fresh, bytes) != 0)
        memcpy(shared, fresh, bytes);
}

/* ThreadSanitizer, if the program has it, sees into neither this library nor OpenMP's. */
extern void sanitizer_release(void *) __asm__("__tsan_release") __attribute__((weak));
extern void sanitizer_acquire(void *) __asm__("__tsan_acquire") __attribute__((weak));

static void tell_sanitizer(void (*event)(void *), void *address) {
    if (event)
        event(address);
}

typedef struct {
    TeamJob *job;
    void *context;
    unsigned mode;
    int had; /* the exceptions that the caller has raised */
} TeamOrder;

typedef struct {
    _Alignas(TEAM_LINE) TeamOrder order;
    femode_t callers;  /* the mode of `order` */
    atomic_int raised; /* by the other threads, beyond those that it had */
} Team;

/* Each thread borrows the caller's floating-point mode, and hands back what it raises. One that is
 * like the caller already changes nothing, since that takes as long as a small kernel. */
static void follow_order(void *passed, int part) {
    Team *team = passed;
    const TeamOrder *order = &team->order;
    if (part == 0) {
        order->job(order->context, part);
        return;
    }
    tell_sanitizer(sanitizer_acquire, &team->order);
    for (size_t line = 0; line < 3; line++)
        __builtin_prefetch((char *)order->context + line * TEAM_LINE / 2);
    fenv_t own;
    bool differs = floating_mode() != order->mode || fetestexcept(FE_ALL_EXCEPT) & ~order->had;
    if (differs) {
        (void)feholdexcept(&own);
        (void)fesetmode(&team->callers);
    }
    order->job(order->context, part);
    int raised = fetestexcept(FE_ALL_EXCEPT) & ~order->had;
    if (raised)
        team->raised |= raised;
    if (differs)
        (void)fesetenv(&own);
    tell_sanitizer(sanitizer_release, &team->raised);
}

/* Always the whole team: libgomp ends the threads that a smaller one leaves out. */
static void run_on_programs_threads(int parts, Team *team) {
#pragma omp parallel num_threads(team_size())
    for (int part = omp_get_thread_num(); part < parts; part += omp_get_num_threads())
        follow_order(team, part);
}

void team_run(int parts, TeamJob *job, void *context) {
    static _Thread_local Team team;
    if (parts == 1) {
        job(context, 0);
        return;
    }
    TeamOrder order = {job, context, floating_mode(), fetestexcept(FE_ALL_EXCEPT)};
    if (!team.order.job || order.mode != team.order.mode)
        (void)fegetmode(&team.callers);
    share_with_team(&team.order, &order, sizeof order);
    leads_team = true;
    tell_sanitizer(sanitizer_release, &team.order);
    if (crew_is_welcome())
        crew_run(team_size(), parts, follow_order, &team);
    else
        run_on_programs_threads(parts, &team);
    tell_sanitizer(sanitizer_acquire, &team.raised);
    leads_team = false;
    if (team.raised)
        (void)fesetexcept(atomic_exchange(&team.raised, 0));
}
