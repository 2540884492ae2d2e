// RUN: %heddlecc -acc -gpu=cc70,managed %s -o %t && %emulated %t && %host %t
// RUN: %heddlecc -c %s -o %t.o && %heddlecc -ta=tesla:managed %t.o -o %t && %emulated %t
// RUN: %heddlecc %t.o -o %t && not %emulated %t
/* ASan replaces the allocator too. */
// UNSUPPORTED: sanitizers
/* With managed memory, linked structures on the heap need no data clause. */
#include <malloc.h>
#include <stdlib.h>

enum { ROWS = 4 };

typedef struct {
    int count;
    double *values;
} Row;

/* Its values lie two pointers away, where no implicit copy follows. */
typedef struct {
    Row *rows;
} Table;

/* It runs after the driver has shut down. */
__attribute__((destructor)) static void allocate_at_exit(void) {
    char *volatile buffer = malloc(1 << 20);
    if (!buffer)
        abort();
    free(buffer);
}

int main(void) {
    Row *rows = calloc(ROWS, sizeof *rows);
    void *aligned = NULL;
    int right = posix_memalign(&aligned, 4096, 800) == 0;
    double *places[ROWS] = {realloc(malloc(8), 800), aligned, aligned_alloc(1024, 1024),
                            memalign(512, 800)};
    const size_t alignments[ROWS] = {16, 4096, 1024, 512};
    for (int r = 0; r < ROWS; r++)
        rows[r] = (Row){100, places[r]};
    Table *table = malloc(sizeof *table);
    table->rows = rows;
#pragma acc parallel loop
    for (int r = 0; r < ROWS; r++)
        for (int i = 0; i < table->rows[r].count; i++)
            table->rows[r].values[i] = r + i;
    for (int r = 0; r < ROWS; r++) {
        right &= rows[r].values[99] == r + 99 && (size_t)places[r] % alignments[r] == 0;
        free(rows[r].values);
    }
    free(rows);
    free(table);
    return !right;
}
