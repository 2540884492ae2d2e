/* Schedules as text: what is printed reads back the same, and what is malformed says why. */
#include "schedule/schedule.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* The schedule as printed after reading `clauses` over `earlier`, or else the error. */
static const char *reread(Arena *arena, const char *earlier, const char *clauses) {
    Diagnostics diagnostics = {.arena = arena};
    Schedule schedule = {0};
    Text text = {.arena = arena};
    assert_true(schedule_parse(arena, earlier, (Location){0}, &schedule, &diagnostics));
    if (!schedule_parse(arena, clauses, (Location){0}, &schedule, &diagnostics))
        return diagnostics.list.items[0].message;
    text_add(&text, schedule_text(text.arena, &schedule));
    return text_string(&text);
}

static void prints_what_it_reads(void **state) {
    static const char *const cases[][2] = {
        {"", ""},
        {"nofuse", "nofuse"},
        {"fuse fission(+6, +9)", "fission(+6) fission(+9) fuse"},
        {" coarsen ( 1 ,4 ),\tblock(32,4,1)", "block(32, 4) coarsen(1, 4)"},
        {"coarsen(3, 7, 3) layout(adjacent)", "coarsen(3, 7, 3) layout(adjacent)"},
        {"block((2 * 16 + 0x20u) / 2)", "block(32)"},
        {"inner_unroll(4) registers(64) lanes(4)", "lanes(4) registers(64) inner_unroll(4)"},
        {"split(k:*, 2:*)", "split(k: *, 2: *)"},
        {"split(k: 4, j: 1) order(j, i)", "order(j, i) split(k: 4, j: 1)"},
        {"specialize(a, b: 0, -1, o.c)", "specialize(a) specialize(b: 0, -1) specialize(o.c)"},
        {"unroll(+3: 4, +5)", "unroll(+3: 4) unroll(+5)"},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        assert_string_equal(reread(*state, "", cases[k][0]), cases[k][1]);
        assert_string_equal(reread(*state, "", cases[k][1]), cases[k][1]);
    }
}

static void a_clause_replaces_only_its_part(void **state) {
    assert_string_equal(
        reread(*state, "block(32, 4) coarsen(2) specialize(a)", "block(64) specialize(b)"),
        "block(64) coarsen(2) specialize(b)");
}

static void names_the_mistake(void **state) {
    static const char *const cases[][2] = {
        {"coarsen(33)", "33 is not between 1 and 32"},
        {"coarsen(0)", "0 is not between"},
        {"coarsen(8, 8, 2)", "product is 128"},
        {"coarsen(1, 1, 1, 1)", "at most 3 numbers"},
        {"coarsen(N)", "expected a number before 'N)'"},
        {"coarsen(2", "expected ')' at the end"},
        {"coarsen(1 / 0)", "divisor"},
        {"block(99999999999999999999)", "too large"},
        {"block(64, 32)", "product is 2048"},
        {"block(1, 1, 128)", "third number"},
        {"layout(blocked)", "neither"},
        {"lanes(3)", "3 is not 1, 2, 4"},
        {"order(i, i)", "named twice"},
        {"split(k)", "expected ':'"},
        {"split(k: *, j: 2)", "each has '*'"},
        {"split(k: *, k: *)", "named twice"},
        {"unroll(4)", "lines after the directive"},
        {"fuse nofuse", "contradict"},
        {"fission", "stands before a statement"},
        {"coarsn(2)", "unknown clause 'coarsn'"},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const char *message = reread(*state, "", cases[k][0]);
        if (!strstr(message, cases[k][1]))
            fail_msg("%s gave: %s", cases[k][0], message);
    }
}

static void disabling_beats_a_request(void **state) {
    static const char pragma[] = "block(64) coarsen(2) lanes(4) inner_unroll(2) specialize(a)";
    static const char *const cases[][2] = {
        {NULL, pragma},
        {"coarsen, unroll", "block(64) lanes(4) specialize(a)"},
        {"split,specialize,", "block(64) coarsen(2) inner_unroll(2)"},
        {"all", ""},
    };
    unsigned disabled = 0;
    for (int k = 0; k < COUNT_OF(cases); k++) {
        Schedule request;
        Text text = {.arena = *state};
        assert_true(schedule_parse_disabled(cases[k][0], &disabled, NULL));
        assert_true(schedule_request(*state, pragma, NULL, (Location){0}, "f", 1, disabled,
                                     &request, NULL));
        text_add(&text, schedule_text(text.arena, &request));
        assert_string_equal(text_string(&text), cases[k][1]);
    }
    assert_false(schedule_parse_disabled("coarse", &disabled, NULL));
}

static int open_arena(void **state) {
    *state = arena_create();
    return 0;
}

static int close_arena(void **state) {
    arena_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_what_it_reads),
        cmocka_unit_test(a_clause_replaces_only_its_part),
        cmocka_unit_test(names_the_mistake),
        cmocka_unit_test(disabling_beats_a_request),
    };
    return cmocka_run_group_tests(tests, open_arena, close_arena);
}
