/* Options are compiled in wherever they lie, and a change to one is seen however it comes about.
 * Each region runs once or twice, so its first launch is the one that relies on the mirror. */
// RUN: %heddlecc -O2 %s %S/Inputs/options_routine.c -o %t
// RUN: %emulated HEDDLE_NVRTC=none HEDDLE_DISABLE=fuse HEDDLE_LOG=plan %t 2> %t.log
// RUN: grep "specialized on\|compiled in" %t.log | FileCheck %s
// RUN: %host %t
// RUN: %eager %t
// RUN: %heddlecc -O0 %s %S/Inputs/options_routine.c -o %t.untyped
// RUN: %emulated HEDDLE_NVRTC=none %t.untyped
#include "Inputs/options.h"
#include "../../check.h"

#include <openacc.h>
#include <string.h>

static double x[N];

#define EXPECT(value)                                                                              \
    do {                                                                                           \
        _Pragma("acc update self(x)") CHECK(x[N - 1], value);                                      \
    } while (0)

/* A region of its own that the option steers. */
#define EXPECT_OPTION(option, value)                                                               \
    do {                                                                                           \
        _Pragma("acc parallel loop") for (int i = 0; i < N; i++) x[i] =                            \
            (option) == (value) ? 1 : 2;                                                           \
        EXPECT(1);                                                                                 \
    } while (0)

static double twice_if(double value, Choice choice) {
    return choice.mode ? 2 * value : value;
}

static void wherever_they_lie(Control *control, Run *run, Choice given) {
    // CHECK: specialized on control->last = 4, a branch
    EXPECT_OPTION(control->last, 4);
    // CHECK-NEXT: specialized on control->choice.mode = 2, a branch
    EXPECT_OPTION(control->choice.mode, 2);
    // CHECK-NEXT: specialized on run->control->first = 1, a branch
    EXPECT_OPTION(run->control->first, 1);
    // CHECK-NEXT: specialized on given.mode = 2, a branch; run->control->choice.mode = 2, a branch
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        x[i] = twice_if(twice_if(1, given), run->control->choice);
    EXPECT(4);
    // CHECK-NEXT: specialized on control->last = 4, a trip count
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        x[i] = count_up(control);
    EXPECT(4);
}

static void beside_stores(Control *control, Run *run) {
    // CHECK-NEXT: specialized on control->first = 1, a branch
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        control->reals[i] = control->first ? 3 : 4;
        // CHECK-NEXT: specialized on run->control->first = 1, a branch
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        run->control->marks[i] = run->control->first ? 3 : 4;
        // A member that cannot be read does not take the others along.
        // CHECK-NEXT: specialized on control->first = 1, a branch
        // CHECK-NEXT: 'run->absent->first' is not compiled in: a pointer on the way to it is not attached
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        x[i] = control->first ? 5 : run->absent->first ? 6 : 7;
    EXPECT(5);
}

static void changed(Control *control, Run *run) {
    control->last = 5; /* on the host alone */
    // CHECK-NEXT: specialized on control->last = 4
    if (acc_get_device_type() != acc_device_host)
        EXPECT_OPTION(control->last, 4);
#pragma acc update device(control->last)
    // CHECK-NEXT: specialized on control->last = 5
    EXPECT_OPTION(control->last, 5);
    control->last = 6;
#pragma acc update device(control->last) async(1)
    // CHECK-NEXT: specialized on control->last = 6
    EXPECT_OPTION(control->last, 6);
    // CHECK-NEXT: 'run->control->last' is not compiled in: the region may write there
#pragma acc serial async(1)
    if (run->control->last == 6)
        run->control->last = 7;
        // CHECK-NEXT: 'control->last' is not compiled in: reading it back would hold up an asynchronous
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
        x[i] = control->last == 7 ? 8 : 9;
    EXPECT(8);
    // CHECK-NEXT: specialized on control->last = 7
    EXPECT_OPTION(control->last, 7);

    /* Through a pointer that no launch can follow. */
    Control *table[2] = {control, control};
#pragma acc parallel loop copyin(table) attach(table[0], table[1])
    for (int i = 1; i < 2 + (x[0] < 0); i++)
        table[i]->last = 8;
    // CHECK-NEXT: specialized on control->last = 8
    EXPECT_OPTION(control->last, 8);
}

/* A copy of bytes may read what was stored as a real. */
static void punned(Control *control) {
    for (int lap = 0; lap < 2; lap++) {
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            control->reals[i] = lap;
            // CHECK-NOT: specialized on control->reals
#pragma acc parallel loop
        for (int i = 0; i < N; i++) {
            long bits;
            memcpy(&bits, &control->reals[0], sizeof bits);
            x[i] = bits ? 1 : 0;
        }
        EXPECT(lap);
    }
}

/* What is attached to a struct is given out with it. */
static void given_out(Control *control, Run *run) {
    Run *on_device;
#pragma acc host_data use_device(run)
    on_device = run;
    // CHECK: 'control->first' is not compiled in: the program has its device address
    EXPECT_OPTION(control->first, 1);
    Control *target;
    int value = 9;
    acc_memcpy_from_device(&target, &on_device->control, sizeof target);
    acc_memcpy_to_device(&target->first, &value, sizeof value);
    // CHECK-NEXT: 'control->first' is not compiled in: the program has its device address
    EXPECT_OPTION(control->first, 9);
}

int main(void) {
    static int marks[N];
    static Control whole = {1, .choice = {0, 2}, .marks = marks, .last = 4};
    Control *control = &whole;
    Run state = {control}, *run = &state;
#pragma acc enter data copyin(x, run[0:1], run->control[0:1], control->marks[0:N])
    wherever_they_lie(control, run, control->choice);
    beside_stores(control, run);
    changed(control, run);
    punned(control);
    given_out(control, run);
    return 0;
}
