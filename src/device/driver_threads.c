/* Tells the driver's threads from the program's. The driver starts and ends its own as it loads,
 * and as a context opens or closes. Any other counts as the program's. */
#include "device/internal.h"

#include <sys/stat.h>

static atomic_int driver_threads;

/* Linux gives the folder a link for each thread, beside the two that every folder has. */
static int count_other_threads(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 3 : -1;
}

bool device_caller_is_only_thread(void) {
    int others = count_other_threads();
    return others >= 0 && others == driver_threads;
}

void recount_driver_threads(bool was_only_thread) {
    driver_threads = was_only_thread ? count_other_threads() : 0;
}
