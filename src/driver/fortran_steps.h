/* What heddlefc does with a Fortran file, and with flang's modules. */
#ifndef HEDDLE_FORTRAN_STEPS_H
#define HEDDLE_FORTRAN_STEPS_H

#include "base/diagnostic.h"
#include "driver/arguments.h"

CompileResult compile_fortran(Toolchain *toolchain, const CompileOptions *options,
                              const SourceFile *source);

/* Adds a directory with the module `openacc`, and where the flags lead to an Open MPI that was
 * built for gfortran, with its `mpi` and `mpif.h` for flang. False after an error. */
bool provide_fortran_modules(Toolchain *toolchain, Arguments *arguments);

/* ---- fortran_text.c ---- */

enum { LAST_FIXED_COLUMN = 72 };

typedef struct {
    const char *text;
    Location at; /* line 0 for one that only says where the next was written */
} WrittenLine;
typedef VECTOR(WrittenLine) WrittenLines;

WrittenLines written_lines(const Text *text, const char *path);

/* Its number among them, from 1; or 0. */
int line_written_at(const WrittenLines *lines, Location at);

/* Whether the line, or one of the text, is a directive of the preprocessor that starts so. */
bool is_cpp_line(const char *line, const char *start);
bool has_cpp_line(const Text *text, const char *start);

/* Says where the next line was written. */
void add_place(Text *text, Location at);

typedef struct Including Including;
struct Including {
    Text *text;
    const Words *flags;
    bool is_fixed_form;
    const char *path;
    const Including *outer;
};

/* Adds the contents of `path`, with files in place of their `include` lines. */
void add_with_includes(const Including *including, const Text *contents);

/* Of what flang -E has written. */
Text without_continuations(const Text *preprocessed);

/* ---- fortran_habits.c ---- */

/* `text` takes the place of `dropped` bytes. At column 0 it is a line of its own, before that one.
 * Lines are counted in the text, wherever they were written. */
typedef struct {
    int line, column, dropped;
    const char *text;
} SourceEdit;
typedef VECTOR(SourceEdit) SourceEdits;

/* In place. True if there was one. */
bool habits_respell_directives(char *text);

/* Adds the edits that would mend some of flang's errors. */
void habits_find(const Text *source, const Text *messages, SourceEdits *edits);

/* The edited source, whose lines keep their places. */
Text habits_respell(const Text *source, bool is_fixed_form, SourceEdits *edits);

/* ---- fortran_scopes.c ---- */

/* Adds the edits that keep flang from mistaking the names of inner scopes. Gives the text's line
 * of the first `use` there that does not list its names; or 0. */
int scopes_rename(const Text *source, bool is_fixed_form, SourceEdits *edits);

/* In flang's dump of symbols: a module's name that hides another inside a construct; or NULL. */
const char *scopes_hiding_name(const Text *symbols);

#endif
