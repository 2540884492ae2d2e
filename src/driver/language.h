/* A compiler's command, for any language: `heddlecc` and `heddlefc` are each one SourceLanguage. */
#ifndef HEDDLE_LANGUAGE_H
#define HEDDLE_LANGUAGE_H

#include "driver/arguments.h"

/* Lists are patterns, as word_matches takes them. */
struct SourceLanguage {
    const char *program, *usage;
    const char *aliases; /* the vendor's names for it, under which OpenACC is off until asked for */
    const char *names, *suffixes; /* of its sources: after -x, and otherwise */
    HostCompiler compiler;
    const char *flags_for_c;     /* if it compiles C files too: the flags that those get */
    const char *takes_next_word; /* besides those of cc and nvc */
    bool compiles_all;           /* its sources go to `compile` even with OpenACC off */

    /* Those that return false have printed an error. The first three may be NULL. */
    VendorResult (*take_flag)(Arguments *arguments, const char *flag, const char *value);
    bool (*check_input)(Arena *arena, const CommandWord *input);
    int (*preprocess)(Toolchain *toolchain, const Words *flags, Text *output, Text *errors);
    bool (*add_flags)(Toolchain *toolchain, Arguments *arguments); /* once all are read */
    CompileResult (*compile)(Toolchain *toolchain, const CompileOptions *options,
                             const SourceFile *source);
};

int driver_main(const SourceLanguage *language, int count, char **arguments);

bool has_language(const CommandWord *input, const char *languages, const char *suffixes);
const char *base_name(const char *path);

#endif
