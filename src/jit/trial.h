/* Trials: what a kernel would cost, with its real register count. They run side by side, and what
 * they compile stays in the cache for the variant that is built afterwards. */
#ifndef HEDDLE_TRIAL_H
#define HEDDLE_TRIAL_H

#include "jit/variant.h"

/* How far a trial has come. Without NVRTC, measuring too gives estimates. */
typedef enum { TRIAL_OPEN, TRIAL_ESTIMATED, TRIAL_MEASURED } TrialState;

typedef struct {
    Guard guard;
    Situation situation;

    TrialState state;
    double us;                                           /* infinite if it cannot be built */
    double unhindered_us, instructions, footprint_bytes; /* as in its plan */
    int copies, registers, local_bytes;
    bool overfills;
} Trial;
typedef VECTOR(Trial *) Trials;

/* Runs those that have not come so far yet. */
void run_trials(const Trials *trials, const Target *target, bool measure);

/* Leaves in the cache all that their launches on `device` will compile. */
void compile_trials(const Trials *trials, const Device *device);

/* Calls `job` with each number below `count`, on as many threads as the process has cores. Inside
 * such a job, it uses no further threads. */
void side_by_side(int count, void (*job)(void *context, int number), void *context);

#endif
