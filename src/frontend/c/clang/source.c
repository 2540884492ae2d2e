/* Writes the markers, runs libclang, and maps its positions back. */
#include "frontend/c/clang/source.h"

#include <ctype.h>
#include <string.h>

/* The text is preprocessed already, by a compiler whose glibc headers use types that clang lacks.
 * Warnings are the host compiler's business, also those that clang takes for errors. */
static const char *const clang_flags[] = {
    "-xc",
    "-undef",
    "-nostdinc",
    "-ferror-limit=0",
    "-Wno-everything",
    "-fno-spell-checking", /* a guessed name would change the tree, or drop a statement */
    "-fbracket-depth=1024",
    "-D_Float32=float",
    "-D_Float64=double",
    "-D_Float32x=double",
    "-D_Float64x=long double",
    "-D_Float128=__float128",
    "-D__malloc__(...)=__malloc__",
    NULL,
};

static void add_argument(Text *text, const char *expression) {
    if (expression)
        text_format(text, ", (%s)", expression);
}

/* read_marker.c takes the arguments in this order. */
static void add_call(Text *text, const Directive *directive, int number) {
    text_format(text, MARKER_NAME "(%d", number);
    add_argument(text, directive->argument);
    vector_each(clause, &directive->clauses) {
        vector_each(expression, &clause->expressions)
            add_argument(text, *expression);
        if (clause->kind == CLAUSE_GANG) {
            add_argument(text, clause->word);
            add_argument(text, clause_chunk(clause));
        }
        vector_each(item, &clause->items) {
            add_argument(text, item->root);
            add_argument(text, item->base);
            vector_each(section, &item->sections) {
                add_argument(text, section->first);
                add_argument(text, section->length);
            }
        }
    }
    text_add(text, ")");
}

static void add_marker(Text *text, const Directive *directive, int number) {
    switch (directive->kind) {
    case DIRECTIVE_PARALLEL:
    case DIRECTIVE_SERIAL:
    case DIRECTIVE_KERNELS:
    case DIRECTIVE_LOOP:
    case DIRECTIVE_ATOMIC:
    case DIRECTIVE_DATA:
    case DIRECTIVE_HOST_DATA:
    case DIRECTIVE_UNROLL:
        text_add(text, "if (");
        add_call(text, directive, number);
        text_add(text, "); else");
        break;
    case DIRECTIVE_ENTER_DATA:
    case DIRECTIVE_EXIT_DATA:
    case DIRECTIVE_UPDATE:
    case DIRECTIVE_WAIT:
    case DIRECTIVE_INIT:
    case DIRECTIVE_SHUTDOWN:
    case DIRECTIVE_SET:
        add_call(text, directive, number);
        text_add(text, ";");
        break;
    case DIRECTIVE_ROUTINE:
    case DIRECTIVE_DECLARE:
        text_add(text, "_Static_assert(sizeof ");
        add_call(text, directive, number);
        text_add(text, ", \"\");");
        break;
    case DIRECTIVE_CACHE: /* a hint, which may stand between a loop and its body */
    case DIRECTIVE_HEDDLE:
        break;
    }
}

static void mark(Source *source, const char *text, size_t length, Directives *directives) {
    Text marked = {.arena = source->arena};
    text_add(&marked, "int " MARKER_NAME "(int, ...);\n#line 1\n");
    size_t done = 0;
    vector_each(directive, directives) {
        text_add_bytes(&marked, text + done, directive->start - done);
        Marker marker = {.directive = directive, .start = (unsigned)marked.length, .count = 1};
        add_marker(&marked, directive, source->markers.count);
        marker.end = (unsigned)marked.length;
        vector_push(source->arena, &source->markers, marker);
        done = directive->end;
    }
    text_add_bytes(&marked, text + done, length - done);
    /* A later one may be what a `routine` means. */
    blank_unused_prototypes(&marked,
                            source->markers.count ? source->markers.items[0].start : marked.length);
    source->text = text_string(&marked);
    source->length = marked.length;
}

/* False after a fatal error, past which clang reports nothing more. */
static bool collect_errors(Source *source) {
    bool complete = true;
    unsigned count = clang_getNumDiagnostics(source->unit);
    for (unsigned k = 0; k < count; k++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(source->unit, k);
        enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        if (severity >= CXDiagnostic_Error) {
            ParseError error = {source_offset(clang_getDiagnosticLocation(diagnostic)),
                                source_string(source, clang_getDiagnosticSpelling(diagnostic))};
            vector_push(source->arena, &source->errors, error);
            if (severity == CXDiagnostic_Fatal) {
                source_error(source, error.at, "%s", error.message);
                complete = false;
            }
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return complete;
}

bool source_parse(Source *source, const FrontInput *input, Directives *directives) {
    const char *file = input->file;
    if (input->text.length > INT32_MAX / 2) {
        diagnose(source->diagnostics, SEVERITY_ERROR, (Location){.file = file},
                 "the preprocessed file is larger than 1 GiB");
        return false;
    }
    if (!check_nesting(&input->text, source->diagnostics))
        return false;
    mark(source, text_string(&input->text), input->text.length, directives);
    Words flags = {0};
    words_add_list(source->arena, &flags, clang_flags);
    vector_each(flag, &input->dialect) {
        vector_push(source->arena, &flags, *flag);
        source->has_strict_flag |= strcmp(*flag, "-fstrict-aliasing") == 0;
        source->puns_types |= strcmp(*flag, "-fno-strict-aliasing") == 0;
    }
    /* libclang drops these attributes, so one anywhere counts for the whole file. */
    source->puns_types |=
        strstr(source->text, "may_alias") || strstr(source->text, "no-strict-aliasing");

    /* Line markers name the real files; this name only has to be one that is no flag. */
    struct CXUnsavedFile unsaved = {"heddle-input.c", source->text, source->length};
    source->index = clang_createIndex(0, 0);
    if (clang_parseTranslationUnit2(source->index, unsaved.Filename, flags.items, flags.count,
                                    &unsaved, 1, CXTranslationUnit_None, &source->unit)) {
        diagnose(source->diagnostics, SEVERITY_ERROR, (Location){.file = file},
                 "libclang could not parse this file with the given flags");
        return false;
    }
    source->file = clang_getFile(source->unit, unsaved.Filename);
    source->last_file = file;
    return collect_errors(source);
}

void source_close(Source *source) {
    if (source->unit)
        clang_disposeTranslationUnit(source->unit);
    if (source->index)
        clang_disposeIndex(source->index);
}

unsigned source_offset(CXSourceLocation location) {
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* The last marker that starts at or before `at`, or NULL. */
static Marker *marker_before(const Source *source, unsigned at) {
    int low = 0, high = source->markers.count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (source->markers.items[middle].start <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &source->markers.items[low - 1] : NULL;
}

Marker *source_marker_at(const Source *source, unsigned at) {
    Marker *marker = marker_before(source, at);
    return marker && at < marker->end ? marker : NULL;
}

size_t source_original_offset(const Source *source, unsigned at) {
    const Marker *marker = marker_before(source, at);
    if (marker)
        return marker->directive->end + (at > marker->end ? at - marker->end : 0);
    marker = source->markers.items;
    return marker->directive->start - (marker->start - at);
}

Location source_location(Source *source, unsigned at) {
    const Marker *marker = source_marker_at(source, at);
    if (marker)
        return marker->directive->at;
    CXString file;
    unsigned line, column;
    clang_getPresumedLocation(clang_getLocationForOffset(source->unit, source->file, at), &file,
                              &line, &column);
    if (strcmp(clang_getCString(file), source->last_file) != 0)
        source->last_file = arena_string(source->arena, clang_getCString(file));
    clang_disposeString(file);
    return (Location){source->last_file, (int)line, (int)column};
}

unsigned source_skip_space(const Source *source, unsigned at) {
    for (;;) {
        if (source->text[at] == '#')
            at += (unsigned)strcspn(source->text + at, "\n");
        if (!isspace((unsigned char)source->text[at]))
            return at;
        at++;
    }
}

bool source_has_word(const Source *source, unsigned at, const char *word) {
    size_t length = strlen(word);
    return strncmp(source->text + at, word, length) == 0 &&
           !is_word_byte(source->text[at + length]) &&
           !(at > 0 && is_word_byte(source->text[at - 1]));
}

const char *source_text(const Source *source, unsigned start, unsigned end) {
    Text text = {.arena = source->arena};
    for (unsigned at = start; at < end; at++) {
        bool breaks = source->text[at] == '\n';
        text_add_bytes(&text, breaks ? " " : source->text + at, 1);
        if (breaks)
            at = source_skip_space(source, at) - 1;
    }
    return text_string(&text);
}

const char *source_string(const Source *source, CXString string) {
    const char *bytes = clang_getCString(string);
    const char *copy = arena_string(source->arena, bytes ? bytes : "");
    clang_disposeString(string);
    return copy;
}

void source_error(Source *source, unsigned at, const char *format, ...) {
    Location location = source_location(source, at);
    const Diagnostics *all = source->diagnostics;
    const Diagnostic *last = all->list.count ? &all->list.items[all->list.count - 1] : NULL;
    if (last && last->severity == SEVERITY_ERROR && last->at.line == location.line &&
        last->at.file && strcmp(last->at.file, location.file) == 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(source->arena, format, arguments);
    va_end(arguments);
    diagnose(source->diagnostics, SEVERITY_ERROR, location, "%s", message);
}

bool source_check(Source *source, unsigned start, unsigned end) {
    bool clean = true;
    vector_each(error, &source->errors) {
        if (error->at < start || error->at >= end)
            continue;
        if (error->message)
            source_error(source, error->at, "%s", error->message);
        error->message = NULL; /* once is enough */
        clean = false;
    }
    return clean;
}
