/* The host's peak bandwidth: all OpenMP threads copy, and the best lap counts. Prints bytes read
 * and written per microsecond. Usage: peak MEBIBYTES */
#include "workload.h"

#include <omp.h>

static void copy_in_parts(char *to, const char *from, size_t bytes) {
#pragma omp parallel
    {
        size_t part = (size_t)omp_get_thread_num(), parts = (size_t)omp_get_num_threads();
        size_t begin = bytes * part / parts, end = bytes * (part + 1) / parts;
        if (from)
            memcpy(to + begin, from + begin, end - begin);
        else
            memset(to + begin, 1, end - begin);
    }
}

int main(int argc, char **argv) {
    size_t bytes = argc == 2 ? strtoul(argv[1], NULL, 10) << 20 : 0;
    if (bytes == 0) {
        fprintf(stderr, "usage: peak MEBIBYTES\n");
        return 2;
    }
    char *from = allocate(bytes), *to = allocate(bytes);
    copy_in_parts(from, NULL, bytes); /* so that each page lies near the thread that reads it */
    Timer timer = {0};
    while (timer_next(&timer))
        copy_in_parts(to, from, bytes);
    qsort(timer.us, WARM_UPS + REPEATS, sizeof *timer.us, compare_doubles);
    printf("%.1f\n", 2 * (double)bytes / timer.us[0]);
    int copied = to[bytes - 1] == 1;
    free(from);
    free(to);
    return !copied;
}
