/* A compiler's command line, sorted by who needs each argument. Errors are printed where found. */
#ifndef HEDDLE_ARGUMENTS_H
#define HEDDLE_ARGUMENTS_H

#include "driver/compile.h"

/* The last step to run. Of several that are asked for, the later one here wins. */
typedef enum {
    STAGE_LINK,
    STAGE_OBJECT,
    STAGE_ASSEMBLY,
    STAGE_SYNTAX,
    STAGE_PREPROCESS,
    STAGE_IR,
} CompileStage;

typedef enum {
    ROLE_FLAG,       /* for every step of the host compiler */
    ROLE_DEPENDENCY, /* -MD and its kin */
    ROLE_FINAL,      /* only for a command that writes what the user asked for: -c, -o, -P, -l */
    ROLE_INPUT,
} Role;

typedef struct {
    Role role;
    const char *text;
    const char *value;    /* the next word, if the flag takes it; or NULL */
    const char *language; /* of an input: the -x in force, or NULL */
} CommandWord;

typedef struct SourceLanguage SourceLanguage;

typedef struct {
    Arena *arena;
    const SourceLanguage *language;
    VECTOR(CommandWord) list; /* all that the host compiler would take, in order */
    CompileStage stage;
    const char *output, *dependency_file;
    int input_count;
    bool links_something;     /* there is an input or a library */
    bool writes_dependencies; /* -MD, -MMD */
    bool names_target;        /* -MT, -MQ */
    bool no_openacc, openmp, no_fma, wrap_signed, prefer_host, stdpar;
    bool names_offload;   /* a flag asks for OpenMP's `target` on a GPU */
    bool offloads_openmp; /* and OpenMP is on; then `no_openacc` is false... */
    bool ignores_openacc; /* ...and this says what it did */
    bool fast_math;       /* for regions and routines */
    bool names_fast_math; /* a flag says so by name, which any -O then leaves alone */
    bool names_openacc;   /* -acc or one of its kin was given */
    bool no_warnings, warnings_are_errors, remarks;
    bool keeps_callees; /* in the IR that it prints */
    bool is_static, is_partial_link, static_runtime, managed_memory, pinned_memory;
    bool names_memory;    /* a flag says whether the heap is managed */
    bool optimizes_fully; /* -O3 or above */
    bool optimizes_well;  /* -O2 or above */
    bool says_strict_aliasing, says_no_strict_aliasing;
    bool is_for_nvc; /* by the name of the program, or by a flag */
    bool uses_cuda;  /* -cuda or -cudalib */
    Words cuda_libraries;
    bool verbose, dry_run, wants_help, wants_version;
} Arguments;

/* ---- arguments.c ---- */

bool arguments_parse(Arguments *arguments, int count, char **given);

/* As gcc reads a response file: the words lie between white space, with quotes and backslashes. */
Words arguments_split(Arena *arena, const char *text);

/* Takes a flag that the host compiler knows, as if the user had written it. */
void arguments_add_flag(Arguments *arguments, const char *text, const char *value);

/* The same, ahead of all the user's. */
void arguments_add_first(Arguments *arguments, const char *text, const char *value);

void arguments_set_fast_math(Arguments *arguments, bool on);

void argument_append(Arena *arena, Words *words, const CommandWord *argument);

/* The flags for each step of compiling a file with directives. */
CompileOptions arguments_compile_options(const Arguments *arguments);

/* ---- openmp_build.c ---- */

/* Those of omp.h that name a device, which the host's library would get wrong; then NULL. libheddle
 * has them with heddle_ before each, and a call of one that it lacks does not link. */
extern const char *const openmp_device_routines[];

/* Defines a macro for each. */
void openmp_rename_routines(Arguments *arguments);

/* Whether an input of the link has `requires unified_shared_memory`. */
bool openmp_requires_managed_heap(const Arguments *arguments);

/* ---- vendor_flags.c ---- */

typedef enum { VENDOR_NOT_ONE, VENDOR_TAKEN, VENDOR_REFUSED } VendorResult;

/* Is `word` an option of `flag` that pgcc lets stand apart, as in `-acc verystrict`? */
bool vendor_takes_word(const char *flag, const char *word);

/* Adds the CUDA toolkit's headers and libraries, if any flag asked for them. */
void vendor_add_cuda(Arguments *arguments);

/* For CMake's probe of a compiler's make, defines the vendor's macros. */
void vendor_answer_cmake(Arguments *arguments);

/* Takes, with a warning, a flag that asks for checks at run time. */
VendorResult vendor_ignore_check(const char *flag);

/* Takes a flag that only nvc, pgcc or gcc's own OpenACC has. `value` may be NULL. */
VendorResult vendor_take_flag(Arguments *arguments, const char *flag, const char *value);

#endif
