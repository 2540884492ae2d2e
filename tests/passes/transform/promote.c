/* An element that a sequential loop updates stays in a register, but only where nothing else can
 * see it and the iteration would have written it anyway. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated %t
// RUN: env HEDDLE_NVRTC=none %heddle explain --details %s | FileCheck %s --implicit-check-not='in a register'
// RUN: env HEDDLE_NVRTC=none HEDDLE_DISABLE=unroll %heddle explain --details %s | not grep 'in a register'
#include "../../check.h"

#include <string.h>

enum { N = 300, TRIPS = 5 };

/* Each function runs as a region, and then as the same C in order. */
#define BOTH_WAYS(...)                                                                             \
    if (offloaded) {                                                                               \
        _Pragma("acc parallel loop copy(out[0 : N * TRIPS])") for (int i = 0; i < N; i++) {        \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    } else {                                                                                       \
        for (int i = 0; i < N; i++) {                                                              \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

// clang-format off
static void after_a_store(unsigned *out, const unsigned *in, int trips, int offloaded) {
    // CHECK: :[[@LINE+1]]:{{.*}} what this loop updates of 'out' stays in a register
    BOTH_WAYS(out[i * TRIPS] *= 2;
              for (int k = 0; k < trips; k++)
                  if (in[i * TRIPS + k] % 3)
                      out[i * TRIPS] += in[i * TRIPS + k];)
}

/* With no trips, the subscript is far out of bounds. */
static void two_in_each_trip(unsigned *out, const unsigned *in, int trips, int offloaded) {
    int far = trips ? 0 : 1 << 24;
    // CHECK: :[[@LINE+1]]:{{.*}} stays in a register
    BOTH_WAYS(for (int k = trips - 1; k >= 0; k--) {
                  out[far + i * TRIPS] += in[i * TRIPS + k];
                  out[far + i * TRIPS + 1] ^= out[far + i * TRIPS] * 3;
              })
}

static void bound_by_itself(unsigned *out, const unsigned *in, int trips, int offloaded) {
    // CHECK: :[[@LINE+1]]:{{.*}} stays in a register
    BOTH_WAYS(int first = (int)(out[i * TRIPS] % 7);
              for (int k = first; k < trips; k++)
                  out[i * TRIPS] += in[i * TRIPS + k];)
}

static void read_by_another_name(unsigned *out, const unsigned *in, int trips, int offloaded) {
    BOTH_WAYS(for (int k = 0; k < trips; k++)
                  out[i * TRIPS + 2] += out[i * TRIPS + k] + in[i * TRIPS];)
}

static void seldom_written(unsigned *out, const unsigned *in, int trips, int offloaded) {
    BOTH_WAYS(for (int k = 0; k < trips; k++)
                  if (i == 0)
                      out[i * 1000000] += in[k];)
}

static void left_early(unsigned *out, const unsigned *in, int trips, int offloaded) {
    BOTH_WAYS(for (int k = 0; k < trips; k++) {
                  if (i > 0)
                      continue;
                  out[i * 1000000] += in[k];
              })
}
// clang-format on

typedef void Update(unsigned *out, const unsigned *in, int trips, int offloaded);

static void compare(Update *update, int trips, int in_place) {
    static unsigned in[N * TRIPS], got[N * TRIPS], want[N * TRIPS];
    for (int k = 0; k < N * TRIPS; k++)
        in[k] = pattern(k), got[k] = pattern(k + 7);
    memcpy(want, got, sizeof got);
#pragma acc data copyin(in) copy(got)
    update(got, in_place ? got : in, trips, 1);
    update(want, in_place ? want : in, trips, 0);
    for (int k = 0; k < N * TRIPS; k++)
        CHECK_AT(k, got[k], want[k]);
}

int main(void) {
    Update *const updates[] = {after_a_store,        two_in_each_trip, bound_by_itself,
                               read_by_another_name, seldom_written,   left_early};
    for (int k = 0; k < COUNT(updates); k++) {
        compare(updates[k], TRIPS, 0);
        compare(updates[k], 0, 0);
        compare(updates[k], TRIPS, 1);
    }
    return 0;
}
