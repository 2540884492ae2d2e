/* Small blocks come from slabs, a table of rows goes up once, and a full pool gives back only what
 * it must, oldest first. */
// RUN: %heddlecc %s -o %t
// RUN: env HEDDLE_EMULATED_MEMORY=1G %count_calls %t | FileCheck %s --match-full-lines
#include "../check.h"
#include <openacc.h>
#include <string.h>

enum { ROWS = 3000, WIDTH = 64, USED = 32, MIB = 1 << 20 };

static void add_to_rows(double **rows) {
#pragma acc parallel loop copy(rows[0:ROWS][0:USED])
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < USED; x++)
            rows[y][x] += y;
}

static void rows_behind_pointers(void) {
    static double *rows[ROWS];
    for (int y = 0; y < ROWS; y++)
        rows[y * 7 % ROWS] = calloc(WIDTH + y, sizeof **rows);
    /* Now and then malloc gives such an address, which must not cost a slab. */
    rows[0] = memset(aligned_alloc(2 * MIB, 2 * MIB), 0, 2 * MIB);

    // CHECK: rows: LaunchKernel=2 MemAlloc=1 MemcpyDtoH=6000 MemcpyHtoD=6002 StreamSynchronize=2
    fputs("phase rows\n", stderr);
    add_to_rows(rows);
    add_to_rows(rows);

    // CHECK: present table: LaunchKernel=1 MemcpyDtoH=3001 MemcpyHtoD=3003 StreamSynchronize=3
    fputs("phase present table\n", stderr);
    const double *first = rows[0];
#pragma acc data copy(rows)
    add_to_rows(rows);
    CHECK(rows[0] == first, 1);
    for (int y = 0; y < ROWS; y++)
        CHECK_AT(y, rows[y][USED - 1], 3 * y);

    // CHECK: rows of all lengths: MemAlloc=10
    fputs("phase rows of all lengths\n", stderr);
    for (int y = 0; y < ROWS; y++)
        acc_create(rows[y * 7 % ROWS], (WIDTH + y) * sizeof **rows);
    fputs("phase shutdown\n", stderr);
    acc_shutdown(acc_device_nvidia);
}

static void use_for_a_while(const char *host, int mebibytes, int queue) {
#pragma acc enter data create(host[0:mebibytes * MIB]) async(queue)
#pragma acc exit data delete(host[0:mebibytes * MIB]) async(queue)
}

/* The pool's own share of this GPU is 64 MiB. */
static void large_blocks(void) {
    char *a = malloc(900 * MIB), *b = a + 100 * MIB, *c = b + 100 * MIB;

    // CHECK: time loop: MemAlloc=3 StreamSynchronize=10
    fputs("phase time loop\n", stderr);
    for (int step = 0; step < 10; step++) {
#pragma acc data create(a[0:100 * MIB], b[0:100 * MIB], c[0:100 * MIB])
        CHECK(acc_is_present(c, 1), 1);
    }

    // CHECK: queued: StreamSynchronize=3
    fputs("phase queued\n", stderr);
    for (int step = 0; step < 9; step++)
        use_for_a_while(a, 100, 1);
#pragma acc wait

    // CHECK: over half: MemAlloc=1 MemFree=1 StreamSynchronize=2
    fputs("phase over half\n", stderr);
    use_for_a_while(a, 300, acc_async_sync);
    use_for_a_while(a, 300, acc_async_sync);

    // CHECK: nearly all: MemAlloc=2 MemFree=4 StreamSynchronize=1
    fputs("phase nearly all\n", stderr);
    use_for_a_while(a, 900, acc_async_sync);
}

int main(void) {
    rows_behind_pointers();
    large_blocks();
    return 0;
}
