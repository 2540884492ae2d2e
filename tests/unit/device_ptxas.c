/* Reading ptxas's log. The samples are from NVRTC 13.0. */
#include "device/nvrtc.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void takes_the_kernels_own_numbers(void **state) {
    (void)state;
    KernelReport report = nvrtc_read_log(
        "ptxas info    : Overriding maximum register limit 256 for 'k' with  32 of maxrregcount\n"
        "ptxas info    : Function properties for k\n"
        "ptxas         .     432 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads\n"
        "ptxas info    : Used 10 registers, used 1 barriers, 432 bytes cumulative stack size, "
        "256 bytes smem\n"
        "ptxas info    : Function properties for k2\n"
        "ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads",
        "k");
    assert_true(report.resources.known);
    assert_int_equal(report.resources.registers, 10);
    assert_int_equal(report.resources.local_bytes, 432);
    assert_int_equal(report.resources.shared_bytes, 256);
    assert_false(report.unbounded_stack);
}

/* ptxas does not warn of recursion; it only gives the callee a frame of its own. */
static void sees_recursion(void **state) {
    (void)state;
    KernelReport report = nvrtc_read_log(
        "ptxas info    : Function properties for k\n"
        "ptxas         .     32 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Used 24 registers, used 0 barriers, 32 bytes cumulative stack size\n"
        "ptxas info    : Function properties for _Z3fibi\n"
        "ptxas         .     64 bytes stack frame, 20 bytes spill stores, 20 bytes spill loads\n",
        "k");
    assert_int_equal(report.resources.local_bytes, 32);
    assert_int_equal(report.resources.shared_bytes, 0);
    assert_true(report.unbounded_stack);
}

static void knows_nothing_of_an_empty_log(void **state) {
    (void)state;
    assert_false(nvrtc_read_log("", "k").resources.known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_kernels_own_numbers),
        cmocka_unit_test(sees_recursion),
        cmocka_unit_test(knows_nothing_of_an_empty_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
