#include "base/host_compiler.h"

#include "base/process.h"
#include "base/scoped.h"
#include "base/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *host_compiler(void) {
    const char *name = getenv("HEDDLE_HOST_CC");
    return name && name[strspn(name, " \t")] ? name : "gcc";
}

static void add_compiler(Arena *arena, Words *words) {
    char *rest = arena_string(arena, host_compiler());
    const char *separators = access(rest, X_OK) == 0 ? "" : " \t";
    for (const char *word; (word = strtok_r(rest, separators, &rest));)
        vector_push(arena, words, word);
    words_add(arena, words, "-pipe", "-fPIC", "-shared");
}

/* `refusals` is what the compiler said to an earlier try. */
static int run_compiler(const char *input, const char *output, const char *const *flags,
                        const char *refusals, Text *said) {
    Arena *arena = said->arena;
    Words words = {0};
    add_compiler(arena, &words);
    words_add(arena, &words, input, "-o", output);
    for (; *flags; flags++)
        if (**flags != '?' || !strstr(refusals, *flags + 1))
            vector_push(arena, &words, *flags + (**flags == '?'));
    vector_push(arena, &words, NULL);
    return process_run(words.items, (ProcessOutput){said, .errors = said});
}

static bool names_optional_flag(const char *message, const char *const *flags) {
    while (*flags && (**flags != '?' || !strstr(message, *flags + 1)))
        flags++;
    return *flags;
}

static bool compile_in(Arena *arena, const char *directory, const Text *source,
                       const char *const *flags, Text *object, Text *log) {
    const char *input = arena_format(arena, "%s/kernel.c", directory);
    const char *output = arena_format(arena, "%s/kernel.so", directory);
    if (!file_write(input, source->bytes, source->length)) {
        text_format(log, "cannot write %s: %s", input, strerror(errno));
        return false;
    }
    Text first = {.arena = arena}, second = first, *said = &first;
    int status = run_compiler(input, output, flags, "", said);
    if (names_optional_flag(text_string(&first), flags) && access(output, F_OK) != 0)
        status = run_compiler(input, output, flags, text_string(&first), said = &second);
    if (status == 0 && file_read(output, object))
        return true;
    if (status == PROCESS_FAILED)
        text_format(log, "cannot run the C compiler %s (HEDDLE_HOST_CC names another): %s",
                    host_compiler(), strerror(errno));
    else
        text_format(log, "%s ended with status %d\n%s", host_compiler(), status, text_string(said));
    return false;
}

bool compile_shared_object(const Text *source, const char *const *flags, Text *object, Text *log) {
    Arena *arena = arena_create();
    const char *directory = temporary_directory_create(arena);
    if (!directory)
        text_format(log, "cannot make a temporary directory: %s", strerror(errno));
    bool is_built = directory && compile_in(arena, directory, source, flags, object, log);
    if (directory)
        temporary_directory_remove(directory);
    arena_destroy(arena);
    return is_built;
}

bool compile_in_background(const char *source, const char *const *flags, const char *stem) {
    /* The shell ends at once, and leaves its job to the system. All that varies is an argument. */
    static const char script[] =
        "stem=$1; shift; umask 077; exec 3<&0; { nice -n 19 \"$@\" -o \"$stem.new-$$\" <&3 && "
        "mv \"$stem.new-$$\" \"$stem.built\" && rm \"$stem.claim\"; } &";
    SCRATCH_ARENA(arena);
    Words words = {0};
    words_add(arena, &words, "/bin/sh", "-c", script, "heddle", stem);
    add_compiler(arena, &words);
    words_add(arena, &words, "-x", "c", "-");
    words_add_list(arena, &words, flags);
    vector_push(arena, &words, NULL);
    return process_run_apart(words.items, source) == 0;
}
