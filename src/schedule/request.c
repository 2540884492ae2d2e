/* What the user asks of a region: HEDDLE_DISABLE beats a schedule file, which beats a pragma. */
#include "schedule/schedule.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, MAX_LINE_BYTES = 1 << 16 };
static const char version_word[] = "heddle-schedule";
static const char blanks[] = " \t\f\v";

typedef struct {
    const char *file, *function, *clauses;
    long ordinal;
    Location at;
} Entry;

struct ScheduleFile {
    VECTOR(Entry) entries;
};

/* ---- HEDDLE_DISABLE ---- */

static unsigned optimization_named(const char *name, size_t length) {
    static const struct {
        const char *name;
        unsigned set;
    } known[] = {
        {"all", OPTIMIZE_ALL},
        {"coarsen", OPTIMIZE_COARSEN},
        {"split", OPTIMIZE_SPLIT},
        {"specialize", OPTIMIZE_SPECIALIZE},
        {"unroll", OPTIMIZE_UNROLL},
        {"fuse", OPTIMIZE_FUSE},
        {"fission", OPTIMIZE_FISSION},
        {"overlap", OPTIMIZE_OVERLAP},
        {"readonly", OPTIMIZE_READ_ONLY},
    };
    for (int k = 0; k < COUNT_OF(known); k++)
        if (strlen(known[k].name) == length && memcmp(known[k].name, name, length) == 0)
            return known[k].set;
    return 0;
}

bool schedule_parse_disabled(const char *list, unsigned *disabled, Diagnostics *diagnostics) {
    static const char separators[] = ", \t\r\n";
    *disabled = 0;
    while (list && *(list += strspn(list, separators))) {
        size_t length = strcspn(list, separators);
        unsigned set = optimization_named(list, length);
        if (!set) {
            diagnose(diagnostics, SEVERITY_ERROR, (Location){0},
                     "HEDDLE_DISABLE names '%.*s'; it takes all, or a comma list of coarsen, "
                     "split, specialize, unroll, fuse, fission, overlap and readonly",
                     (int)length, list);
            return false;
        }
        *disabled |= set;
        list += length;
    }
    return true;
}

/* ---- Schedule files ---- */

/* Finds `:FUNCTION:ORDINAL`, so that the path before it may hold colons and spaces. */
static bool split_entry(Arena *arena, const char *line, Entry *entry) {
    for (const char *colon = strchr(line + 1, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *second = colon + 1 + strcspn(colon + 1, ":/( \t");
        if (second == colon + 1 || *second != ':' || !isdigit((unsigned char)second[1]))
            continue;
        char *rest = NULL;
        entry->ordinal = strtol(second + 1, &rest, 10);
        if (*rest && *rest != '#' && !strchr(blanks, *rest))
            continue;
        entry->file = arena_substring(arena, line, (size_t)(colon - line));
        entry->function = arena_substring(arena, colon + 1, (size_t)(second - colon - 1));
        entry->clauses = arena_substring(arena, rest, strcspn(rest, "#"));
        return true;
    }
    return false;
}

static bool read_version(const char *text, Location at, Diagnostics *diagnostics) {
    char *rest = NULL;
    long version = strtol(text, &rest, 10);
    rest += strspn(rest, blanks);
    if (version == FORMAT_VERSION && (!*rest || *rest == '#'))
        return true;
    diagnose(diagnostics, SEVERITY_ERROR, at, "this heddle reads the format '%s %d', not '%s%s'",
             version_word, FORMAT_VERSION, version_word, text);
    return false;
}

static bool read_line(Arena *arena, ScheduleFile *file, const char *line, Location at,
                      Diagnostics *diagnostics) {
    if (strncmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3;
    line += strspn(line, blanks);
    if (!*line || *line == '#')
        return true;
    size_t word = strcspn(line, blanks);
    if (word == strlen(version_word) && memcmp(line, version_word, word) == 0)
        return read_version(line + word, at, diagnostics);

    Entry entry = {.at = at};
    if (!split_entry(arena, line, &entry)) {
        diagnose(diagnostics, SEVERITY_ERROR, at,
                 "expected FILE:FUNCTION:ORDINAL and clauses, as in 'jacobi.c:sweep:1 coarsen(4)'");
        return false;
    }
    if (entry.ordinal < 1) {
        diagnose(diagnostics, SEVERITY_ERROR, at, "a function's regions are numbered from 1");
        return false;
    }
    vector_push(arena, &file->entries, entry);
    return schedule_parse(arena, entry.clauses, at, &(Schedule){0}, diagnostics);
}

static bool read_lines(Arena *arena, FILE *stream, ScheduleFile *file, const char *path,
                       Diagnostics *diagnostics) {
    char *line = arena_allocate(arena, MAX_LINE_BYTES + 1);
    bool valid = true;
    int c = 0;
    for (Location at = {path, 1, 0}; c != EOF; at.line++) {
        int previous = c;
        size_t length = 0;
        c = getc(stream);
        if (previous == '\r' && c == '\n')
            c = getc(stream);
        for (; c != EOF && c != '\n' && c != '\r'; c = getc(stream)) {
            if (c == 0 || length == MAX_LINE_BYTES) {
                diagnose(diagnostics, SEVERITY_ERROR, at, "%s",
                         c ? "the line is longer than 64 KiB"
                           : "the file holds a zero byte; save it as UTF-8 text, not UTF-16");
                return false;
            }
            line[length++] = (char)c;
        }
        line[length] = 0;
        valid &= read_line(arena, file, line, at, diagnostics);
    }
    return valid;
}

const ScheduleFile *schedule_file_read(Arena *arena, const char *path, Diagnostics *diagnostics) {
    ScheduleFile *file = arena_new(arena, ScheduleFile);
    FILE *stream = fopen(path, "rbe");
    bool valid = stream && read_lines(arena, stream, file, arena_string(arena, path), diagnostics);
    if (!stream || ferror(stream)) {
        diagnose(diagnostics, SEVERITY_ERROR, (Location){0},
                 "cannot read the schedule file '%s': %s", path, strerror(errno));
        valid = false;
    }
    if (stream)
        fclose(stream);
    return valid ? file : NULL;
}

/* ---- Requests ---- */

static bool path_ends_with(const char *path, const char *suffix) {
    while (strncmp(suffix, "./", 2) == 0 || strncmp(suffix, "../", 3) == 0)
        suffix = strchr(suffix, '/') + 1;
    size_t length = strlen(path), tail = strlen(suffix);
    return tail <= length && strcmp(path + length - tail, suffix) == 0 &&
           (tail == length || path[length - tail - 1] == '/');
}

static bool entry_matches(const Entry *entry, const char *source, const char *function,
                          int ordinal) {
    return entry->ordinal == ordinal && strcmp(entry->function, function) == 0 &&
           (path_ends_with(source, entry->file) || path_ends_with(entry->file, source));
}

void schedule_file_check(const ScheduleFile *file, const RegionName *regions, int count,
                         const char *source, Diagnostics *diagnostics) {
    vector_each(entry, &file->entries) {
        bool matches =
            source && !entry_matches(entry, source, entry->function, (int)entry->ordinal);
        for (int k = 0; k < count && !matches; k++)
            matches = regions[k].file && entry_matches(entry, regions[k].file, regions[k].function,
                                                       regions[k].ordinal);
        if (!matches)
            diagnose(diagnostics, SEVERITY_WARNING, entry->at,
                     "'%s:%s:%ld' matches no region; 'heddle explain --emit schedule' lists a "
                     "file's regions",
                     entry->file, entry->function, entry->ordinal);
    }
}

void schedule_print_version(Text *text) {
    text_format(text, "%s %d\n", version_word, FORMAT_VERSION);
}

static void remove_disabled(Schedule *request, unsigned disabled) {
    if (disabled & OPTIMIZE_COARSEN) {
        memset(request->coarsen, 0, sizeof request->coarsen);
        request->layout = LAYOUT_OPEN;
        request->vector = 0;
    }
    if (disabled & OPTIMIZE_SPLIT) {
        request->order.count = request->splits.count = request->flattened.count = request->lanes =
            0;
        memset(request->tile, 0, sizeof request->tile);
        request->stores = STORES_OPEN;
    }
    if ((disabled & OPTIMIZE_COARSEN) && (disabled & OPTIMIZE_SPLIT)) {
        memset(request->block, 0, sizeof request->block);
        request->registers = 0;
    }
    if (disabled & OPTIMIZE_SPECIALIZE)
        request->specializations.count = 0;
    if (disabled & OPTIMIZE_UNROLL)
        request->unrolls.count = request->unroll = 0;
    if (disabled & OPTIMIZE_FUSE) {
        request->fusion = FUSION_OPEN;
        request->wavefront = 0;
    }
    if (disabled & OPTIMIZE_FISSION)
        request->fissions.count = 0;
}

bool schedule_request(Arena *arena, const char *pragma, const ScheduleFile *file, Location region,
                      const char *function, int ordinal, unsigned disabled, Schedule *request,
                      Diagnostics *diagnostics) {
    *request = (Schedule){0};
    if (pragma && !schedule_parse(arena, pragma, region, request, diagnostics))
        return false;
    if (file && region.file && function) {
        vector_each(entry, &file->entries)
            if (entry_matches(entry, region.file, function, ordinal) &&
                !schedule_parse(arena, entry->clauses, entry->at, request, diagnostics))
                return false;
    }
    remove_disabled(request, disabled);
    return true;
}
