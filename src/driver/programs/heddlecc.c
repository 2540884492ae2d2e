/* heddlecc: cc with OpenACC. */
#include "driver/language.h"

#include "ir/spelling.h"

static const char usage[] =
    "Usage: heddlecc [options] file...\n"
    "Compiles C with OpenACC. It takes what cc takes, and these:\n"
    "\n"
    "  -noacc, -fno-openacc  ignore OpenACC directives\n"
    "  -acc, -fopenacc       honour them (the default), and let regions call the functions of\n"
    "                        files that have none\n"
    "  -acc=multicore        make the host the default device\n"
    "  -gpu=nofma            form no fused multiply-adds in offloaded code\n"
    "  -ffast-math           offloaded code may reorder sums and use faster functions; so do\n"
    "                        -Ofast, -gpu=fastmath and -Mfprelaxed\n"
    "  -gpu=managed          when linking: malloc gives memory that the GPU can use as it is\n"
    "  -gpu=pinned           when linking: async copies of what malloc gives overlap with the "
    "host\n"
    "  -static-libheddle     when linking: put heddle's runtime into the program\n"
    "  -Minfo                say what was offloaded, and how it would run on an H100\n"
    "  -mp, -fast, -c99      the same as -fopenmp, -O3, -std=gnu99\n"
    "  -mp=gpu               offload OpenMP's target constructs too; so does -fopenmp with\n"
    "                        -foffload= or -fopenmp-targets=\n"
    "  -v, -###              print the commands; -### runs none\n"
    "  --heddle-emit-ir      print the IR of one file, and compile nothing\n"
    "  --heddle-callees      add to that IR the functions that other files may call\n"
    "\n"
    "Other flags of nvc and pgcc are accepted if they only tune, and refused if they would change\n"
    "what the program means. HEDDLE_HOST_CC names the host compiler (default: gcc).\n";

/* The host compiler would pass over its directives without a word. */
static bool check_foreign_input(Arena *arena, const CommandWord *input) {
    return !has_language(input, "c++", CXX_SUFFIXES) ||
           !compile_shows_directives(arena, input->text, false) ||
           toolchain_error("'%s' is C++ with OpenACC directives, so compile it with heddlec++",
                           input->text);
}

/* Before the user's flags, so that their directories follow heddle's. */
static bool add_flags(Toolchain *toolchain, Arguments *arguments) {
    if (arguments->input_count)
        arguments_add_first(arguments, "-isystem", toolchain->include_directory);
    /* Codes written for nvc define variables in their headers. */
    if (arguments->input_count && arguments->is_for_nvc)
        arguments_add_first(arguments, "-fcommon", NULL);
    return true;
}

int main(int count, char **arguments) {
    static const SourceLanguage c = {"heddlecc",
                                     usage,
                                     "nvc pgcc",
                                     "c cpp-output",
                                     ".c .i",
                                     .takes_next_word = "",
                                     .check_input = check_foreign_input,
                                     .preprocess = preprocess_run,
                                     .add_flags = add_flags,
                                     .compile = compile_c};
    return driver_main(&c, count, arguments);
}
