// RUN: %heddlecc -acc -gpu=cc70,managed %s -o %t && %emulated %t && %host %t
// RUN: %heddlecc -c %s -o %t.o && %heddlecc -ta=tesla:managed %t.o -o %t && %emulated %t
// RUN: %heddlecc %t.o -o %t && not %emulated %t
/* ASan replaces the allocator too. */
// UNSUPPORTED: sanitizers
/* With managed memory, linked structures on the heap need no data clause. */
#include <stdlib.h>

typedef struct {
    int count;
    double *values;
} Row;

int main(void) {
    Row *rows = calloc(2, sizeof *rows);
    for (int r = 0; r < 2; r++)
        rows[r] = (Row){100, realloc(malloc(8), 100 * sizeof(double))};
#pragma acc parallel loop
    for (int r = 0; r < 2; r++)
        for (int i = 0; i < rows[r].count; i++)
            rows[r].values[i] = r + i;
    int right = rows[1].values[99] == 100;
    free(rows[0].values);
    free(rows[1].values);
    free(rows);
    return !right;
}
