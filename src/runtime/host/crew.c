#include "runtime/host/crew.h"

#include "base/clock.h"
#include "runtime/error.h"
#include "runtime/loaded_code.h"

#include <limits.h>
#include <linux/futex.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SPINS = 1000,       /* some 20 us, before it lets others have the core */
    AWAKE_FOR_US = 2000 /* waking takes some 50 */
};

typedef struct {
    _Alignas(TEAM_LINE) atomic_uint is_busy;
    atomic_uint sleepers;
    TeamJob *job; /* NULL dismisses it */
    void *context;
} CrewMember;

/* The team's own first thread only sleeps: the caller stands in for it. */
typedef struct {
    pthread_t founder;
    int wanted, size;
    CrewMember members[];
} Crew;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t callers_crew;
static bool is_welcome, is_passive;

/* ---- Waiting ---- */

static void sleep_until(CrewMember *member, bool is_busy) {
    KEEP_ERRNO;
    member->sleepers++;
    while (member->is_busy != is_busy)
        syscall(SYS_futex, &member->is_busy, FUTEX_WAIT_PRIVATE, !is_busy, NULL);
    member->sleepers--;
}

static void wait_until(CrewMember *member, bool is_busy) {
    for (int spins = 0; spins < SPINS && !is_passive; spins++) {
        if (member->is_busy == is_busy)
            return;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    for (long end = clock_whole_us() + AWAKE_FOR_US; !is_passive && clock_whole_us() < end;
         sched_yield())
        if (member->is_busy == is_busy)
            return;
    sleep_until(member, is_busy);
}

/* One fence serves all, so that their lines travel at the same time. */
static void tell(CrewMember *members, int count, bool is_busy) {
    for (int k = 0; k < count; k++)
        atomic_store_explicit(&members[k].is_busy, is_busy, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
    for (int k = 0; k < count; k++)
        if (members[k].sleepers)
            syscall(SYS_futex, &members[k].is_busy, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* ---- Gathering and dismissing ---- */

static void serve(CrewMember *member, int thread) {
    for (sleep_until(member, true); member->job; wait_until(member, true)) {
        member->job(member->context, thread);
        tell(member, 1, false);
    }
}

static void *found_crew(void *passed) {
    Crew *crew = passed;
#pragma omp parallel num_threads(crew->wanted)
    {
        int thread = omp_get_thread_num();
        if (thread == 0) {
            crew->size = omp_get_num_threads();
            tell(crew->members, 1, false);
        }
        serve(&crew->members[thread], thread);
    }
    return NULL;
}

/* At the latest when its caller's thread ends. */
static void dismiss(void *passed) {
    Crew *crew = passed;
    for (int k = 0; k < crew->size; k++)
        crew->members[k].job = NULL;
    tell(crew->members, crew->size, true);
    pthread_join(crew->founder, NULL);
    free(crew);
}

/* Gives the mask that it had. A signal to the process is for the program's threads, which may block
 * it later and wait for it; the crew takes only those that its own work causes. */
static sigset_t block_others_signals(void) {
    static const int own[] = {SIGABRT, SIGBUS, SIGFPE,  SIGILL,    SIGPIPE, SIGPROF,
                              SIGSEGV, SIGSYS, SIGTRAP, SIGVTALRM, SIGXFSZ};
    sigset_t others, before;
    sigfillset(&others);
    for (size_t k = 0; k < sizeof own / sizeof *own; k++)
        sigdelset(&others, own[k]);
    pthread_sigmask(SIG_BLOCK, &others, &before);
    return before;
}

static Crew *gather(int size) {
    size_t bytes = sizeof(Crew) + (size_t)size * sizeof(CrewMember);
    Crew *crew = memset(allocate_lines(1, bytes), 0, bytes);
    crew->wanted = size;
    crew->members[0].is_busy = true;
    sigset_t programs = block_others_signals();
    int failure = pthread_create(&crew->founder, NULL, found_crew, crew);
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
    if (failure)
        fail((HeddleSite){0}, "cannot start the host's threads");
    sleep_until(crew->members, false);
    pthread_setspecific(callers_crew, crew);
    return crew;
}

static void forget_parents_crew(void) {
    pthread_setspecific(callers_crew, NULL);
}

/* ---- Deciding ---- */

/* libgomp ends the threads that a smaller team leaves out, and their `threadprivate` variables with
 * them. Nothing tells how large the program's last team was. */
static int look_for_openmp(struct dl_phdr_info *object, size_t bytes, void *can_lend) {
    (void)bytes;
    bool has_own_variables = object->dlpi_tls_modid && loaded_object_links(object, "libgomp*");
    *(bool *)can_lend |= loaded_object_links(object, "libgomp* libomp* libiomp* libnvomp*");
    *(bool *)can_lend &= !has_own_variables;
    return has_own_variables;
}

static void decide(void) {
    const char *policy = getenv("OMP_WAIT_POLICY");
    is_passive = policy && strcasestr(policy, "passive");
    bool can_lend = false;
    dl_iterate_phdr(look_for_openmp, &can_lend);
    is_welcome = !can_lend && pthread_key_create(&callers_crew, dismiss) == 0 &&
                 pthread_atfork(NULL, NULL, forget_parents_crew) == 0;
}

bool crew_is_welcome(void) {
    pthread_once(&once, decide);
    return is_welcome;
}

/* ---- Running ---- */

void crew_run(int size, int threads, TeamJob *job, void *context) {
    Crew *crew = pthread_getspecific(callers_crew);
    if (crew && crew->wanted < size) {
        dismiss(crew);
        crew = NULL;
    }
    crew = crew ? crew : gather(size);
    int present = threads < crew->size ? threads : crew->size;
    for (int k = 1; k < present; k++) {
        crew->members[k].job = job;
        crew->members[k].context = context;
    }
    tell(crew->members + 1, present - 1, true);
    job(context, 0);
    for (int k = present; k < threads; k++)
        job(context, k);
    for (int k = 1; k < present; k++)
        wait_until(&crew->members[k], false);
}
