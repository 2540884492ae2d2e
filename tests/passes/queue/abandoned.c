/* A signal handler jumps away between two launches. The first still runs, on its own thread's
 * default queue, before the work of another thread; whether its own waits for that one, or ends. */
// RUN: %heddlecc -O2 -pthread %s %S/Inputs/first.c %S/Inputs/second.c -o %t
// RUN: %host %t
// RUN: %gpu %t
// RUN: %emulated HEDDLE_LOG=launch %t 2>&1 | FileCheck %s --implicit-check-not="heddle: launch"
// CHECK: jumped
// CHECK: heddle: launch
// CHECK: checked
// CHECK: jumped
// CHECK: heddle: launch
// CHECK: checked
// CHECK: heddle: launch
#include "../../check.h"
#include "Inputs/steps.h"

#include <openacc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

enum { N = 100, QUEUE = 5 };
static double a[N], expected;
static volatile char *guard_page;
static sigjmp_buf away;

static void jump_away(int number) {
    siglongjmp(away, number);
}

/* A sanitizer's calls would keep the launch from being held. */
__attribute__((no_sanitize("address", "undefined"))) static void *launch_and_jump(void *unused) {
    acc_set_default_async(QUEUE);
    expected += 4;
    if (!sigsetjmp(away, 1)) {
        shift(acc_async_noval, N, a, 1);
        *guard_page = 1;
        shift(acc_async_noval, N, a, 100);
        acc_wait_all();
    }
    fputs("jumped\n", stderr);
    return unused;
}

static void *check(void *unused) {
    acc_update_self_async(a, sizeof a, QUEUE);
    acc_wait(QUEUE);
    CHECK(a[0], expected);
    fputs("checked\n", stderr);
    return unused;
}

static void on_new_thread(void *(*task)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, task, NULL), 0);
    pthread_join(thread, NULL);
}

static void *start(void *unused) {
    enter(N, a);
    return unused;
}

int main(void) {
    on_new_thread(start);
    guard_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = jump_away}, NULL);
    on_new_thread(launch_and_jump);
    on_new_thread(check);
    launch_and_jump(NULL);
    on_new_thread(check);
    shift(QUEUE, N, a, 1);
    expected += 4;
    check(NULL);
    return 0;
}
