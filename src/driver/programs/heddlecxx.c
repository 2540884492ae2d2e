/* heddlec++: c++ with OpenACC. */
#include "driver/language.h"

#include "ir/spelling.h"

#include <string.h>

static const char usage[] =
    "Usage: heddlec++ [options] file...\n"
    "Compiles C++ with OpenACC. It takes what clang++ takes, and the options that `heddlecc "
    "--help`\n"
    "lists. Flags of nvc++ and g++ are accepted if they only tune or warn. HEDDLE_HOST_CXX names\n"
    "Clang 22 (default: clang++-22).\n";

static const char dropped[] =
    "--exceptions --rtti --gnu --gnu_extensions --zc_eh --implicit_include --no_implicit_include "
    "--pending_instantiations* --brief_diagnostics --no_using_std --using_std -fopt-info* "
    "-fno-tree-* -ftree-loop-* -fipa-* -fno-ipa-* -fconcepts -fcoroutines -fvect-cost-model=* "
    "-fopenacc-fake-async-wait -fopenacc-implicit-worker=*";

static VendorResult take_flag(Arguments *arguments, const char *flag, const char *value) {
    (void)value;
    if (word_matches(flag, "--c++03 --c++11 --c++14 --c++17 --c++20 --c++23"))
        arguments_add_flag(arguments,
                           arena_format(arguments->arena, "-std=gnu++%s", flag + strlen("--c++")),
                           NULL);
    else if (word_matches(flag, "--no_exceptions --no_rtti"))
        arguments_add_flag(arguments,
                           arena_format(arguments->arena, "-fno-%s", flag + strlen("--no_")), NULL);
    else if (strcmp(flag, "--restrict") == 0)
        arguments_add_flag(arguments, "-Drestrict=__restrict", NULL);
    else if (!word_matches(flag, dropped))
        return VENDOR_NOT_ONE;
    return VENDOR_TAKEN;
}

/* Before the user's flags, which may overrule them. */
static bool add_flags(Toolchain *toolchain, Arguments *arguments) {
    if (!arguments->input_count)
        return true;
    vendor_answer_cmake(arguments);
    arguments_add_first(arguments, "-isystem", toolchain->include_directory);
    static const char *const as_gcc[] = {"-Qunused-arguments",
                                         "-Wno-unknown-warning-option",
                                         "-Wno-ignored-optimization-argument",
                                         "-Wno-vla-cxx-extension",
                                         "-Wno-error=c++11-narrowing",
                                         "-Wno-error=register",
                                         "-Wno-error=reserved-user-defined-literal",
                                         "-Wno-error=missing-template-arg-list-after-template-kw",
                                         "-Wno-deprecated-ofast"};
    for (int k = 0; k < COUNT_OF(as_gcc); k++)
        arguments_add_first(arguments, as_gcc[k], NULL);
    return true;
}

int main(int count, char **arguments) {
    static const SourceLanguage cxx = {
        "heddlec++",
        usage,
        "nvc++ pgc++",
        "c++ c++-cpp-output",
        CXX_SUFFIXES " .c",
        {"HEDDLE_HOST_CXX", "clang++-22", "Clang 22 (Debian's package clang-22)"},
        .takes_next_word = "",
        .take_flag = take_flag,
        .add_flags = add_flags,
        .compile = compile_cxx};
    return driver_main(&cxx, count, arguments);
}
