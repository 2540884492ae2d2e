/* A crew is an OpenMP team that stays together between launches, each thread waiting on a cache
 * line of its own. A launch then costs that line's way there and back, where OpenMP takes two
 * barriers and two system calls: as long as a kernel over 30,000 elements. */
#ifndef HEDDLE_CREW_H
#define HEDDLE_CREW_H

#include "runtime/host/host_device.h"

/* False for a program that can lend OpenMP threads of its own, which would spin for the same cores.
 */
bool crew_is_welcome(void);

/* Runs threads 0 to `threads` - 1 of the job, the first on the caller. Each caller has its own
 * crew, of at least `size` if OpenMP allows. */
void crew_run(int size, int threads, TeamJob *job, void *context);

#endif
