/* Reads a cc command line. It knows the flags that heddle must act on, and those that take the next
 * word; all others are passed on as they are. */
#include "driver/language.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static const char takes_next_word[] =
    "-o -x -I -D -U -L -l -A -B -T -u -e -z -MF -MT -MQ -MJ -include -imacros -isystem -iquote "
    "-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -Xlinker -Xassembler "
    "-Xopenmp-target* -Xpreprocessor -Xclang -mllvm -target -aux-info -dumpbase -dumpbase-ext "
    "-dumpdir -wrapper "
    "-specs -Tbss -Tdata -Ttext --param --sysroot --output --language --include "
    "--include-directory --define-macro --undefine-macro --library-directory "
    "-tp -ta -gpu -pc -rpath -soname --diag_suppress --diag_remark --diag_warning --diag_error";

static const char final_only[] =
    "-o* --output --output=* -c -S -E -M -MM -fsyntax-only -P -C -CC -dD -dM -dN -dI -dU "
    "-fdirectives-only -v -save-temps* -l* -Wl,* -Xlinker -shared -static -r";

static const char describes_target[] =
    "-m* -g* -fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic -fno-PIE -fno-pie -fno-plt -fsanitize* "
    "-fno-sanitize* -fcf-protection* -fno-omit-frame-pointer -fdebug-prefix-map=* "
    "-ffile-prefix-map=* -target --target=* --sysroot* -B* -fpcc-struct-return "
    "-freg-struct-return -fcall-* -ffixed-*";

static const char changes_dialect[] =
    "-std=* --std=* -ansi -funsigned-char -fsigned-char -fno-unsigned-char -fno-signed-char "
    "-fshort-enums -fno-short-enums -fshort-wchar -fpack-struct* -fms-extensions -fgnu89-inline "
    "-fno-asm -mms-bitfields -fvisibility=* -fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic "
    "-fsemantic-interposition -fno-semantic-interposition " UNSUPPORTED_FLAGS;

static void note_stage(Arguments *arguments, const char *text) {
    static const char *const flags[] = {
        [STAGE_OBJECT] = "-c",
        [STAGE_ASSEMBLY] = "-S",
        [STAGE_SYNTAX] = "-fsyntax-only",
        [STAGE_PREPROCESS] = "-E -M -MM",
        [STAGE_IR] = "--heddle-emit-ir",
    };
    for (CompileStage stage = arguments->stage + 1; stage <= STAGE_IR; stage++)
        if (word_matches(text, flags[stage]))
            arguments->stage = stage;
}

static void note_switches(Arguments *arguments, const char *text) {
    const struct {
        const char *on, *off;
        bool *value;
    } switches[] = {
        {"-fopenmp -fopenmp=*", "-fno-openmp", &arguments->openmp},
        {"-ffp-contract=off", "-ffp-contract=*", &arguments->no_fma},
        {"-fwrapv -fno-strict-overflow", "-fno-wrapv", &arguments->wrap_signed},
        {"-w --no-warnings", "", &arguments->no_warnings},
        {"-Werror", "-Wno-error", &arguments->warnings_are_errors},
        {"-MD -MMD", "", &arguments->writes_dependencies},
        {"-MT* -MQ*", "", &arguments->names_target},
        {"-l*", "", &arguments->links_something},
        {"-static -static-pie", "", &arguments->is_static},
        {"-static-libheddle", "", &arguments->static_runtime},
        {"-O3 -O4 -Ofast", "-O*", &arguments->optimizes_fully},
        {"-O2 -O3 -O4 -Os -Oz -Ofast", "-O*", &arguments->optimizes_well},
        {"-fstrict-aliasing", "-fno-strict-aliasing", &arguments->says_strict_aliasing},
        {"-fno-strict-aliasing", "-fstrict-aliasing", &arguments->says_no_strict_aliasing},
        {"--heddle-callees", "", &arguments->keeps_callees},
        {"-r", "", &arguments->is_partial_link},
        {"-v --verbose -###", "", &arguments->verbose},
        {"-###", "", &arguments->dry_run},
        {"--help -help", "", &arguments->wants_help},
        {"--version", "", &arguments->wants_version},
    };
    for (int i = 0; i < COUNT_OF(switches); i++) {
        if (word_matches(text, switches[i].on))
            *switches[i].value = true;
        else if (word_matches(text, switches[i].off))
            *switches[i].value = false;
    }
}

void arguments_set_fast_math(Arguments *arguments, bool on) {
    arguments->fast_math = on;
    arguments->names_fast_math = true;
}

static void note_fast_math(Arguments *arguments, const char *text) {
    if (starts_with(text, "-O") && !arguments->names_fast_math)
        arguments->fast_math = strcmp(text, "-Ofast") == 0;
    else if (word_matches(text, "-ffast-math -fno-fast-math -fno-unsafe-math-optimizations "
                                "-fno-associative-math -fno-reciprocal-math"))
        arguments_set_fast_math(arguments, !starts_with(text, "-fno-"));
}

void arguments_add_flag(Arguments *arguments, const char *text, const char *value) {
    note_stage(arguments, text);
    note_switches(arguments, text);
    note_fast_math(arguments, text);
    if (word_matches(text, "-o* --output"))
        arguments->output = value ? value : text + strlen("-o");
    else if (starts_with(text, "--output="))
        arguments->output = text + strlen("--output=");
    else if (starts_with(text, "-MF"))
        arguments->dependency_file = value ? value : text + strlen("-MF");
    if (word_matches(text, "-### --heddle-emit-ir --heddle-callees -static-libheddle"))
        return;
    Role role = ROLE_FLAG;
    if (word_matches(text, final_only))
        role = ROLE_FINAL;
    else if (word_matches(text, "-MD -MMD -MP -MG -MF* -MT* -MQ*"))
        role = ROLE_DEPENDENCY;
    vector_push(arguments->arena, &arguments->list, (CommandWord){role, text, value, NULL});
}

void arguments_add_first(Arguments *arguments, const char *text, const char *value) {
    arguments_add_flag(arguments, text, value);
    CommandWord *list = arguments->list.items, added = list[arguments->list.count - 1];
    memmove(list + 1, list, (size_t)(arguments->list.count - 1) * sizeof *list);
    list[0] = added;
}

/* A flag pasted from slides often starts with an en dash. */
static const char *with_plain_dash(Arena *arena, const char *word) {
    static const char en_dash[] = "\xE2\x80\x93";
    if (!starts_with(word, en_dash) || access(word, F_OK) == 0)
        return word;
    return arena_format(arena, "-%s", word + strlen(en_dash));
}

/* The limit also ends files that name each other. */
enum { MOST_RESPONSE_FILES = 2000, DEEPEST_RESPONSE_FILE = 32 };

static const char *read_word(Arena *arena, const char **cursor) {
    Text word = {.arena = arena};
    const char *at = *cursor;
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1])
            text_add_bytes(&word, ++at, 1);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            text_add_bytes(&word, at, 1);
    }
    *cursor = at;
    return text_string(&word);
}

Words arguments_split(Arena *arena, const char *text) {
    Words words = {0};
    while (*(text += strspn(text, " \t\n\v\f\r")))
        words_add(arena, &words, read_word(arena, &text));
    return words;
}

/* Adds the word; for `@FILE`, the words in that file. */
static bool expand(Arena *arena, const char *word, Words *words, int depth, int *files) {
    Text contents = {.arena = arena};
    if (word[0] != '@' || !file_read(word + 1, &contents)) {
        words_add(arena, words, word);
        return true;
    }
    if (depth == DEEPEST_RESPONSE_FILE || ++*files > MOST_RESPONSE_FILES)
        return toolchain_error("too many response files at '%s'; does it name itself?", word);
    const char *at = text_string(&contents);
    Words inside = arguments_split(arena, at + (starts_with(at, "\xEF\xBB\xBF") ? 3 : 0));
    vector_each(each, &inside)
        if (!expand(arena, *each, words, depth + 1, files))
            return false;
    return true;
}

bool arguments_parse(Arguments *arguments, int count, char **given) {
    Words words = {0};
    for (int i = 1; i < count; i++)
        if (!expand(arguments->arena, given[i], &words, 0, &(int){0}))
            return false;
    const char *language = NULL;
    for (int i = 0; i < words.count; i++) {
        const char *text = with_plain_dash(arguments->arena, words.items[i]), *value = NULL;
        if (text[0] != '-' || !text[1]) {
            vector_push(arguments->arena, &arguments->list,
                        (CommandWord){ROLE_INPUT, text, NULL, language});
            arguments->input_count++;
            arguments->links_something = true;
            continue;
        }
        if (word_matches(text, takes_next_word) ||
            word_matches(text, arguments->language->takes_next_word) ||
            (i + 1 < words.count && vendor_takes_word(text, words.items[i + 1]))) {
            if (++i == words.count)
                return toolchain_error("missing argument to '%s'", text);
            value = words.items[i];
        }
        if (word_matches(text, "-x* --language")) {
            language = value ? value : text + strlen("-x");
            language = strcmp(language, "none") == 0 ? NULL : language;
            continue;
        }
        VendorResult vendor = arguments->language->take_flag
                                  ? arguments->language->take_flag(arguments, text, value)
                                  : VENDOR_NOT_ONE;
        if (vendor == VENDOR_NOT_ONE)
            vendor = vendor_take_flag(arguments, text, value);
        if (vendor == VENDOR_REFUSED)
            return false;
        if (vendor == VENDOR_NOT_ONE)
            arguments_add_flag(arguments, text, value);
    }
    arguments->offloads_openmp = arguments->names_offload && arguments->openmp;
    arguments->ignores_openacc = arguments->no_openacc && arguments->offloads_openmp;
    arguments->no_openacc &= !arguments->offloads_openmp;
    /* As under nvfortran, whose programs may then do without data directives. */
    arguments->managed_memory |= arguments->stdpar && !arguments->prefer_host &&
                                 !arguments->names_memory && !arguments->static_runtime;
    vendor_add_cuda(arguments);
    return true;
}

void argument_append(Arena *arena, Words *words, const CommandWord *argument) {
    words_add(arena, words, argument->text, argument->value);
}

CompileOptions arguments_compile_options(const Arguments *arguments) {
    static const Product products[STAGE_IR + 1] = {[STAGE_ASSEMBLY] = PRODUCT_ASSEMBLY,
                                                   [STAGE_SYNTAX] = PRODUCT_NOTHING,
                                                   [STAGE_IR] = PRODUCT_IR};
    Arena *arena = arguments->arena;
    CompileOptions options = {.product = products[arguments->stage],
                              .fast_math = arguments->fast_math,
                              .dialects = {arguments->ignores_openacc, arguments->offloads_openmp}};
    vector_each(argument, &arguments->list) {
        if (argument->role != ROLE_FLAG)
            continue;
        argument_append(arena, &options.host_flags, argument);
        if (word_matches(argument->text, describes_target) &&
            !word_matches(argument->text, "-gsplit-dwarf -mms-bitfields"))
            argument_append(arena, &options.module_flags, argument);
        if (word_matches(argument->text, changes_dialect))
            argument_append(arena, &options.translator_flags, argument);
    }
    /* -O2 vectorizes the loops that are marked simd. The rest can take several times as long. */
    if (arguments->optimizes_fully)
        words_add(arena, &options.module_flags, "-O3", "-fprefetch-loop-arrays",
                  "-DHD_OPTIMIZES_FULLY");
    else
        words_add(arena, &options.module_flags, "-O2");
    const struct {
        bool on;
        const char *flag;
    } switches[] = {
        {arguments->no_warnings, "--no-warnings"},
        {arguments->keeps_callees && arguments->stage == STAGE_IR, "--callees"},
        {arguments->warnings_are_errors, "--warnings-are-errors"},
        {arguments->remarks, "--remarks"},
        {arguments->no_fma, "--no-fma"},
        {arguments->fast_math, "--fast-math"},
        {arguments->wrap_signed, "--wrap-signed"},
        {arguments->says_strict_aliasing || arguments->optimizes_well, "-fstrict-aliasing"},
        {arguments->says_no_strict_aliasing, "-fno-strict-aliasing"},
        {arguments->openmp, "--openmp"},
        {arguments->offloads_openmp, "--offload-openmp"},
        {arguments->ignores_openacc, "--ignore-openacc"},
        {arguments->prefer_host, "--prefer-host"},
        {arguments->stdpar, "--stdpar"},
    };
    for (int i = 0; i < COUNT_OF(switches); i++)
        if (switches[i].on)
            words_add(arena, &options.translator_flags, switches[i].flag);
    return options;
}
