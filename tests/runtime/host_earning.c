// A launch whose recurrence is sure to take long waits for its variant; a short one does not.
// RUN: %heddlecc -O2 %s -o %t && rm -rf %t.cache
// RUN: %host HEDDLE_CACHE_DIR=%t.cache HEDDLE_LOG=jit ACC_NUM_CORES=1 %t 100 2>&1 | not grep compiled
// RUN: %host HEDDLE_CACHE_DIR=%t.cache HEDDLE_LOG=jit ACC_NUM_CORES=1 %t 100000 2>&1 | grep compiled
#include "../check.h"

int main(int argc, char **argv) {
    int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    double total = 0;
#pragma acc parallel loop reduction(+ : total)
    for (int i = 0; i < 2048; i++) {
        double x = i % 2;
        for (int k = 0; k < steps; k++) {
            x = x * x * x;
            x = x * (2 - x);
            x = x * x * x;
            if (x > 2)
                x = 2;
            if (x < -1)
                x = -1;
            if (x == 0.5)
                x = 0;
            if (x == 0.25)
                x = 0;
        }
        total += x;
    }
    CHECK(total, 1024);
    return 0;
}
