/* Running programs, and whole files in temporary directories. */
#include "base/process.h"

#include <errno.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static void arguments_stay_text(void **state) {
    Text output = {.arena = *state};
    const char *const arguments[] = {"printf", "%s|", "a b", "$HOME;'\"", NULL};
    assert_int_equal(process_run(arguments, (ProcessOutput){.output = &output}), 0);
    assert_string_equal(text_string(&output), "a b|$HOME;'\"|");
}

static void streams_are_kept_apart_or_merged(void **state) {
    const char *const arguments[] = {"sh", "-c", "echo 1; echo 2 >&2; echo 3; exit 7", NULL};
    Text output = {.arena = *state};
    Text errors = {.arena = *state};
    Text both = {.arena = *state};
    assert_int_equal(process_run(arguments, (ProcessOutput){&output, .errors = &errors}), 7);
    assert_int_equal(process_run(arguments, (ProcessOutput){&both, .errors = &both}), 7);
    assert_string_equal(text_string(&output), "1\n3\n");
    assert_string_equal(text_string(&errors), "2\n");
    assert_string_equal(text_string(&both), "1\n2\n3\n");
}

static void failures_are_told_apart(void **state) {
    (void)state;
    assert_int_equal(process_run((const char *[]){"/no/such/program", NULL}, (ProcessOutput){0}),
                     PROCESS_FAILED);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(
        process_run((const char *[]){"sh", "-c", "kill -9 $$", NULL}, (ProcessOutput){0}), 128 + 9);
}

static void programs_with_long_output_run_at_once(void **state) {
    const char *const arguments[] = {"head", "-c", "1000000", "/dev/zero", NULL};
    Text outputs[] = {{.arena = *state}, {.arena = *state}};
    Process processes[2];
    for (int i = 0; i < 2; i++)
        assert_true(
            process_start(&processes[i], arguments, (ProcessOutput){.output = &outputs[i]}));
    for (int i = 1; i >= 0; i--) {
        assert_int_equal(process_wait(&processes[i]), 0);
        assert_int_equal(outputs[i].length, 1000000);
    }
}

static void a_program_may_take_or_leave_what_it_is_fed(void **state) {
    Text input = {.arena = *state}, output = input;
    text_format(&input, "%1000000d", 7);
    Process process;
    assert_true(process_start(&process, (const char *[]){"cat", NULL},
                              (ProcessOutput){&output, .is_fed = true}));
    process_feed(&process, &input);
    assert_int_equal(process_wait(&process), 0);
    assert_string_equal(text_string(&output), text_string(&input));

    assert_true(
        process_start(&process, (const char *[]){"false", NULL}, (ProcessOutput){.is_fed = true}));
    process_feed(&process, &input);
    assert_int_equal(process_wait(&process), 1);
}

static void a_temporary_directory_is_private_and_removed_alone(void **state) {
    const char *kept = temporary_directory_create(*state);
    const char *removed = temporary_directory_create(*state);
    struct stat status;
    assert_int_equal(stat(removed, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    const char *file = arena_format(*state, "%s/file", kept);
    assert_true(file_write(file, "a\0b", 3));
    assert_int_equal(mkdir(arena_format(*state, "%s/inner", removed), 0700), 0);
    assert_int_equal(symlink(kept, arena_format(*state, "%s/inner/link", removed)), 0);
    temporary_directory_remove(removed);
    assert_int_equal(access(removed, F_OK), -1);

    Text contents = {.arena = *state};
    assert_true(file_read(file, &contents));
    assert_int_equal(contents.length, 3);
    assert_memory_equal(contents.bytes, "a\0b", 3);
    temporary_directory_remove(kept);
    assert_false(file_read(file, &contents));
    assert_false(file_write(file, "", 0));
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
        cmocka_unit_test(arguments_stay_text),
        cmocka_unit_test(streams_are_kept_apart_or_merged),
        cmocka_unit_test(failures_are_told_apart),
        cmocka_unit_test(programs_with_long_output_run_at_once),
        cmocka_unit_test(a_program_may_take_or_leave_what_it_is_fed),
        cmocka_unit_test(a_temporary_directory_is_private_and_removed_alone),
    };
    return cmocka_run_group_tests(tests, create_arena, destroy_arena);
}
