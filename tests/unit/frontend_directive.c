/* What the directive parser makes of clauses that are right. */
#include "base/text.h"
#include "frontend/directives/directive.h"

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static Directive scan(void **state, const char *text) {
    Directives directives = {0};
    Diagnostics diagnostics = {.arena = *state};
    assert_true(
        directives_scan(*state, text, strlen(text), &(Dialects){0}, &directives, &diagnostics));
    assert_int_equal(directives.count, 1);
    return directives.items[0];
}

/* The first variable of the directive, as "ROOT BASE <FIRST|LENGTH>...". */
static const char *first_item(void **state, const char *pragma) {
    Directive directive = scan(state, arena_format(*state, "#pragma acc %s\n", pragma));
    const ClauseItem *item = directive.clauses.items[0].items.items;
    Text text = {.arena = *state};
    text_format(&text, "%s %s", item->root, item->base);
    vector_each(section, &item->sections)
        text_format(&text, " <%s|%s>", section->first ? section->first : "",
                    section->length ? section->length : "");
    return text_string(&text);
}

static void variables(void **state) {
    static const char *const cases[][2] = {
        {"data copy(s->rows[k].p[0:n][:m])", "s s->rows[k].p <0|n> <|m>"},
        {"data pcopy(a[i][2:])", "a a[i] <2|>"},
        {"data present_or_copyin(a[x ? 1 : 2 : y ? f(1, 2) : ':'])",
         "a a <x ? 1 : 2|y ? f(1, 2) : ':'>"},
        {"data create(zero: buffer[n])", "buffer buffer <|n>"},
        {"data copy(a[0])", "a a <0|1>"},
        {"data copy((*p)[0:n])", "p (*p) <0|n>"},
        {"update host(a[i])", "a a <i|1>"},
        {"loop reduction(max: errors[x])", "errors errors <x|1>"},
        {"enter data attach(rows[i])", "rows rows[i]"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(first_item(state, cases[i][0]), cases[i][1]);
}

static void keywords_in_arguments(void **state) {
    Directive wait = scan(state, "#pragma acc wait(devnum: a ? 0 : 1 : queues: 2, q), async\n");
    const Clause *queues = directive_clause(&wait, CLAUSE_WAIT);
    assert_string_equal(queues->word, "a ? 0 : 1");
    assert_int_equal(queues->expressions.count, 2);
    assert_string_equal(queues->expressions.items[1], "q");
    assert_int_equal(directive_clause(&wait, CLAUSE_ASYNC)->expressions.count, 0);

    Directive loop =
        scan(state, "#pragma acc loop gang(static: *, dim: 2) vector(length: 64) tile(*, 4)");
    assert_string_equal(directive_clause(&loop, CLAUSE_GANG)->word, "2");
    assert_int_equal(directive_clause(&loop, CLAUSE_GANG)->expressions.count, 0);
    assert_string_equal(directive_clause(&loop, CLAUSE_VECTOR)->expressions.items[0], "64");
    assert_string_equal(directive_clause(&loop, CLAUSE_TILE)->expressions.items[0], "0");
}

static const char *gang_count(void **state, const char *clauses) {
    Directive directive = scan(state, arena_format(*state, "#pragma acc parallel %s", clauses));
    assert_int_equal(directive.clauses.count, 1);
    return directive_clause(&directive, CLAUSE_NUM_GANGS)->expressions.items[0];
}

static void device_types(void **state) {
    assert_string_equal(gang_count(state, "num_gangs(1) device_type(radeon) num_gangs(2) async"),
                        "1");
    assert_string_equal(gang_count(state, "num_gangs(1) dtype(*) num_gangs(2)"), "2");
    assert_string_equal(gang_count(state, "device_type(host, nvidia) num_gangs(3) dtype(*) async"),
                        "3");
    Directive loop = scan(state, "#pragma acc loop seq device_type(nvidia) gang");
    assert_null(directive_clause(&loop, CLAUSE_SEQ));
    assert_non_null(directive_clause(&loop, CLAUSE_GANG));
}

static void unroll_counts(void **state) {
    assert_null(scan(state, "#pragma unroll").argument);
    assert_string_equal(scan(state, "#pragma nounroll").argument, "1");
    assert_string_equal(scan(state, "#pragma heddle unroll(4)").argument, "4");
    assert_string_equal(scan(state, "#pragma GCC unroll (2) * (3)").argument, "(2) * (3)");
}

static void line_markers(void **state) {
    Directive directive = scan(state, "# 7 \"a \\\"b\\\\\\351.c\" 2\nint x;\n#pragma accept\n"
                                      "  #  pragma acc wait\r\n");
    assert_string_equal(directive.at.file, "a \"b\\\351.c");
    assert_int_equal(directive.at.line, 9);
}

static int create_arena(void **state) {
    *state = arena_create();
    return 0;
}

static int destroy_arena(void **state) {
    arena_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables),    cmocka_unit_test(keywords_in_arguments),
        cmocka_unit_test(device_types), cmocka_unit_test(unroll_counts),
        cmocka_unit_test(line_markers),
    };
    return cmocka_run_group_tests(tests, create_arena, destroy_arena);
}
