/* Trials: what a kernel would cost, with its real register count. They run side by side, and what
 * they compile stays in the cache for the variant that is built afterwards. */
#ifndef HEDDLE_JIT_TRIAL_H
#define HEDDLE_JIT_TRIAL_H

#include "jit/variant.h"

typedef struct {
    Guard guard;
    Situation situation;

    bool is_done;
    double us; /* infinite if it cannot be built */
    int registers, local_bytes;
} Trial;
typedef VECTOR(Trial *) Trials;

/* Runs those that are not done. Without `measure`, or NVRTC, registers are estimates. */
void run_trials(const Trials *trials, const Target *target, bool measure);

/* How many run at once. */
int trial_threads(void);

#endif
