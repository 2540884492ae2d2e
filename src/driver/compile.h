/* One source file to one object. Functions here print their own errors. */
#ifndef HEDDLE_COMPILE_H
#define HEDDLE_COMPILE_H

#include "driver/toolchain.h"
#include "frontend/glue/glue.h"

/* The version of the specification, as the value of _OPENACC. */
#define OPENACC_VERSION "202211"

/* Flags that change a layout, a constant or the way of calling, and that regions cannot follow:
 * libclang would ignore them, or the runtime's interface depends on them. */
#define UNSUPPORTED_FLAGS                                                                          \
    "-fsingle-precision-constant -funsigned-bitfields -fno-signed-bitfields -fsso-struct=b* "      \
    "-fpack-struct -fpack-struct=1 -fpack-struct=2 -fpack-struct=4 -mlong-double-64 "              \
    "-mlong-double-128 -fexec-charset=* -fwide-exec-charset=* -mabi=ms -m16 -m32 -mx32 "           \
    "-fleading-underscore"

typedef enum { PRODUCT_OBJECT, PRODUCT_ASSEMBLY, PRODUCT_NOTHING, PRODUCT_IR } Product;

typedef struct {
    Product product;
    Words host_flags;       /* the user's, less inputs, outputs and those for dependency files */
    Words module_flags;     /* those of them that describe the target */
    Words translator_flags; /* see TranslatorSettings */
    Dialects dialects;
    bool fast_math;
    bool offers_functions; /* a file without directives gets IR too, for others' regions to call */
} CompileOptions;

typedef struct {
    const char *path;     /* "-" is standard input */
    const char *language; /* the -x in force, or NULL */
    bool is_preprocessed;
    const char *output;
    const char *auxiliary_name;  /* the stem of coverage notes and the like */
    const char *dependency_file; /* or NULL */
    Words dependency_flags;      /* all but -MF */
} SourceFile;

typedef enum {
    COMPILE_DONE,
    COMPILE_FAILED,
    COMPILE_UNTOUCHED, /* it has no directives and nothing was written: it is the host compiler's */
} CompileResult;

/* ---- compile_c.c ---- */

/* A guess, from the file's own text. */
bool compile_shows_directives(Arena *arena, const char *path, bool with_openmp);

CompileResult compile_c(Toolchain *toolchain, const CompileOptions *options,
                        const SourceFile *source);

/* ---- compile_cxx.c ---- */

CompileResult compile_cxx(Toolchain *toolchain, const CompileOptions *options,
                          const SourceFile *source);

/* ---- joining.c ---- */

enum { MOST_MODULE_PARTS = 5 };

/* Compilers take a host module's parts at the same time. With -DHD_PART=1, 2 and so on the text
 * gives each of those, and without that the whole. */
typedef struct {
    Text text;
    int part_count;
} ModuleText;

typedef struct {
    Toolchain *toolchain;
    const CompileOptions *options;
    const SourceFile *source;
    const char *folder; /* private; ends in a slash */
    struct {
        int count;
        Process compilers[MOST_MODULE_PARTS];
        Text messages;
    } parts; /* of the host module, that have been started */
} Compilation;

const char *compilation_file(const Compilation *job, const char *name);
bool compilation_publish(const Compilation *job, const char *name, const char *path);
void compilation_print(const Text *messages);

/* Adds the flags with which a compiler makes the product that was asked for, as `name`. */
void compilation_add_product(const Compilation *job, Words *command, const char *name);

/* Starts the compilers of the host module's first parts, which then wait for its text. */
void compilation_start_parts(Compilation *job, int count);
bool compilation_finish_parts(Compilation *job);

/* Compiles the host module while `compile_host` makes the folder's host.out, and joins the two. */
typedef bool HostHalf(void *context);
bool compile_with_module(Compilation *job, const ModuleText *module, HostHalf *compile_host,
                         void *context);

/* ---- translating.c: around any front end ---- */

typedef struct {
    bool for_explain, keeps_callees, is_plain, no_warnings, warnings_are_errors;
    bool remarks; /* also say what the planner would choose */
    bool no_fma, fast_math, wrap_signed, openmp, prefer_host, stdpar;
    Dialects dialects;
    Words dialect; /* the flags with one dash */
} TranslatorSettings;

TranslatorSettings translator_settings(Arena *arena, const Words *flags);

/* Prints them. False if there was an error. */
bool translation_report(Diagnostics *diagnostics, const TranslatorSettings *settings);

/* Adds the gist of what the planner says of `ir`, which was made for `heddle explain`, as remarks.
 */
void translation_remark_on_plans(const char *ir, Diagnostics *diagnostics);

/* Names the host module of this text, and of what it became. */
const char *translation_tag(const Text *source, const char *outcome);

/* ---- preprocess.c and warnings.c ---- */

/* Runs the host compiler with `flags`, which include -E, and with those that make gcc expand
 * macros in OpenACC directives. Sets `is_clang`. Gives the exit status. */
int preprocess_run(Toolchain *toolchain, const Words *flags, Text *output, Text *errors);

/* Is there a pragma that makes the file heddle's? Unroll pragmas alone do not. */
bool preprocess_has_directives(const Text *text, bool with_openmp);

/* Takes the output of -E -dD. Expands the macros that are still in heddle's pragmas, gives those
 * that macros made their right lines, and blanks the definitions. False after an error. */
bool preprocess_finish(Toolchain *toolchain, Text *text, bool is_clangs);

/* `messages` are the host compiler's about the host text of `source`. Gives a -Wno- flag for each
 * kind of warning in them that the source itself does not draw. */
Words warnings_to_silence(Toolchain *toolchain, const Words *flags, const char *source,
                          const Text *messages);

/* ---- host_module.c and missing_routines.c ---- */

/* The text includes <heddle_abi.h>, and defines the weak, hidden `HeddleModule heddle_module_TAG`.
 * If the module has globals, it expects `const HeddleGlobal heddle_globals_TAG[]` of the host code.
 * Compile it with -std=gnu11 -O2 (or -O3) -w -fopenmp-simd -ffp-contract=off -fno-strict-aliasing
 * -fno-math-errno, and the user's target flags. False after an error. */
bool host_module_write(ModuleText *written, const IrModule *module, const Captures *by_region,
                       const char *tag, Diagnostics *diagnostics);

/* Adds the C that another language's host code calls; once. Many stubs get a part of their own. */
void host_module_add_stubs(ModuleText *written, const Text *stubs);

/* Adds to the host module where the module first calls each function that it does not define. */
void missing_routines_mark(Text *host_module, const IrModule *module);

/* Runs a link again that has failed, and prints an error for each routine that it misses, and each
 * object that another version of heddle made. */
void missing_routines_explain(Toolchain *toolchain, const Words *link);

#endif
