/* Reads the clauses of `#pragma heddle` and of schedule files.
 *
 * A number may be a small constant expression, since that is what macros expand to. */
#include "schedule/schedule.h"

#include "ir/lanes.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 32, MAX_LINE_OFFSET = 1000000, MAX_LOOP_UNROLL = 1024 };

typedef struct {
    Arena *arena;
    const char *next;
    const char *clause; /* the one being read, for messages */
    Location at;
    Diagnostics *diagnostics;
    int nesting;
    Schedule schedule;
} ScheduleParser;

__attribute__((format(printf, 2, 3))) static bool fail(ScheduleParser *parser, const char *format,
                                                       ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(parser->arena, format, arguments);
    va_end(arguments);
    if (parser->clause)
        message = arena_format(parser->arena, "in '%s': %s", parser->clause, message);
    diagnose(parser->diagnostics, SEVERITY_ERROR, parser->at, "%s", message);
    return false;
}

static unsigned char peek(ScheduleParser *parser) {
    while (isspace((unsigned char)*parser->next))
        parser->next++;
    return (unsigned char)*parser->next;
}

static bool take(ScheduleParser *parser, char symbol) {
    if (peek(parser) != (unsigned char)symbol)
        return false;
    parser->next++;
    return true;
}

static bool fail_expecting(ScheduleParser *parser, const char *what) {
    if (!peek(parser))
        return fail(parser, "expected %s at the end of the line", what);
    return fail(parser, "expected %s before '%.20s'", what, parser->next);
}

static bool expect(ScheduleParser *parser, char symbol) {
    return take(parser, symbol) ||
           fail_expecting(parser, arena_format(parser->arena, "'%c'", symbol));
}

static bool starts_name(unsigned char c) {
    return isalpha(c) || c == '_' || c == '$' || c >= 0x80;
}

/* A name may go on into members and elements, as in `options->sizes[1].count`. */
static bool read_name(ScheduleParser *parser, const char *what, const char **name) {
    if (!starts_name(peek(parser)))
        return fail_expecting(parser, what);
    const char *end = parser->next;
    while (starts_name((unsigned char)*end) || isdigit((unsigned char)*end) ||
           (*end && strchr(".[]", *end)) || strncmp(end, "->", 2) == 0)
        end += *end == '-' ? 2 : 1;
    *name = arena_substring(parser->arena, parser->next, (size_t)(end - parser->next));
    parser->next = end;
    return true;
}

/* ---- Numbers ---- */

static bool read_sum(ScheduleParser *parser, int64_t *value);

static bool read_literal(ScheduleParser *parser, int64_t *value) {
    if (!isdigit(peek(parser)))
        return fail_expecting(parser, "a number");
    char *end = NULL;
    errno = 0;
    *value = strtoll(parser->next, &end, 0);
    parser->next = end + strspn(end, "uUlL");
    return errno == 0 || fail(parser, "the number is too large");
}

static bool read_factor(ScheduleParser *parser, int64_t *value) {
    bool negative = take(parser, '-');
    if (take(parser, '(')) {
        if (++parser->nesting > MAX_NESTING)
            return fail(parser, "parentheses nest more than %d deep", MAX_NESTING);
        if (!read_sum(parser, value) || !expect(parser, ')'))
            return false;
        parser->nesting--;
    } else if (!read_literal(parser, value)) {
        return false;
    }
    return !negative || !__builtin_sub_overflow(0, *value, value) ||
           fail(parser, "the number is too large");
}

static bool read_product(ScheduleParser *parser, int64_t *value) {
    if (!read_factor(parser, value))
        return false;
    while (peek(parser) == '*' || peek(parser) == '/') {
        bool divides = *parser->next++ == '/';
        int64_t right = 0;
        if (!read_factor(parser, &right))
            return false;
        if (divides && right <= 0)
            return fail(parser, "a divisor must be positive");
        if (divides)
            *value /= right;
        else if (__builtin_mul_overflow(*value, right, value))
            return fail(parser, "the number is too large");
    }
    return true;
}

static bool read_sum(ScheduleParser *parser, int64_t *value) {
    if (!read_product(parser, value))
        return false;
    while (peek(parser) == '+' || peek(parser) == '-') {
        bool subtracts = *parser->next++ == '-';
        int64_t right = 0;
        if (!read_product(parser, &right))
            return false;
        if (subtracts ? __builtin_sub_overflow(*value, right, value)
                      : __builtin_add_overflow(*value, right, value))
            return fail(parser, "the number is too large");
    }
    return true;
}

static bool read_between(ScheduleParser *parser, int least, int most, int *value) {
    int64_t number = 0;
    if (!read_sum(parser, &number))
        return false;
    if (number < least || number > most)
        return fail(parser, "%" PRId64 " is not between %d and %d", number, least, most);
    *value = (int)number;
    return true;
}

/* ---- Clauses; each reader starts after the opening parenthesis ---- */

static bool read_shape(ScheduleParser *parser, int most_each, int most_in_all, int shape[3]) {
    shape[0] = shape[1] = shape[2] = 1;
    int count = 0;
    do {
        if (count == 3)
            return fail(parser, "at most 3 numbers may be given");
        if (!read_between(parser, 1, most_each, &shape[count++]))
            return false;
    } while (take(parser, ','));
    int product = volume_of(shape);
    return product <= most_in_all ||
           fail(parser, "the product is %d, and may be at most %d", product, most_in_all);
}

static bool read_coarsen(ScheduleParser *parser) {
    return read_shape(parser, SCHEDULE_MAX_FACTOR, SCHEDULE_MAX_COPIES, parser->schedule.coarsen);
}

static bool read_block(ScheduleParser *parser) {
    int *block = parser->schedule.block;
    if (!read_shape(parser, SCHEDULE_MAX_THREADS, SCHEDULE_MAX_THREADS, block))
        return false;
    return block[2] <= SCHEDULE_MAX_BLOCK_DEPTH ||
           fail(parser, "the third number may be at most %d", SCHEDULE_MAX_BLOCK_DEPTH);
}

static bool read_layout(ScheduleParser *parser) {
    const char *name = "";
    if (!read_name(parser, "'adjacent' or 'strided'", &name))
        return false;
    for (Layout layout = LAYOUT_STRIDED; layout <= LAYOUT_ADJACENT; layout++)
        if (strcmp(name, schedule_layout_name(layout)) == 0) {
            parser->schedule.layout = layout;
            return true;
        }
    return fail(parser, "'%s' is neither 'adjacent' nor 'strided'", name);
}

static bool read_lanes(ScheduleParser *parser) {
    if (!read_between(parser, 1, SCHEDULE_MAX_THREADS, &parser->schedule.lanes))
        return false;
    int lanes = parser->schedule.lanes;
    return 32 % lanes == 0 || lanes % 32 == 0 ||
           fail(parser, "%d is not 1, 2, 4, 8, 16 or a multiple of 32", lanes);
}

static bool read_registers(ScheduleParser *parser) {
    return read_between(parser, 16, 255, &parser->schedule.registers);
}

static bool read_inner_unroll(ScheduleParser *parser) {
    return read_between(parser, 1, SCHEDULE_MAX_UNROLL, &parser->schedule.unroll);
}

static bool read_vector(ScheduleParser *parser) {
    int *lanes = &parser->schedule.vector;
    return read_between(parser, 1, MOST_LANES, lanes) &&
           (MOST_LANES % *lanes == 0 || fail(parser, "%d is not 1, 2, 4, 8 or 16", *lanes));
}

static bool read_tile(ScheduleParser *parser) {
    int *tile = parser->schedule.tile;
    tile[2] = 1;
    return read_between(parser, 1, SCHEDULE_MAX_TILE, &tile[0]) && expect(parser, ',') &&
           read_between(parser, 1, SCHEDULE_MAX_TILE, &tile[1]);
}

static bool read_stream(ScheduleParser *parser) {
    int streams = 0;
    bool is_read = read_between(parser, 0, 1, &streams);
    parser->schedule.stores = streams ? STORES_STREAMED : STORES_CACHED;
    return is_read;
}

static bool read_wavefront(ScheduleParser *parser) {
    return read_between(parser, 1, SCHEDULE_MAX_SWEEPS, &parser->schedule.wavefront);
}

static bool read_loop(ScheduleParser *parser, LoopId *loop) {
    if (!isdigit(peek(parser)))
        return read_name(parser, "a loop index", &loop->text);
    bool is_read = read_between(parser, 1, NEST_MAX_DEPTH, &loop->number);
    loop->text = arena_format(parser->arena, "%d", loop->number);
    return is_read;
}

static bool read_order(ScheduleParser *parser) {
    do {
        LoopId loop = {.text = ""};
        if (!read_loop(parser, &loop))
            return false;
        vector_each(earlier, &parser->schedule.order)
            if (strcmp(earlier->text, loop.text) == 0)
                return fail(parser, "'%s' is named twice", loop.text);
        vector_push(parser->arena, &parser->schedule.order, loop);
    } while (take(parser, ','));
    return true;
}

static bool read_split(ScheduleParser *parser) {
    Schedule *schedule = &parser->schedule;
    do {
        LoopId loop = {.text = ""};
        int chunks = 0;
        if (!read_loop(parser, &loop) || !expect(parser, ':') ||
            (!take(parser, '*') && !read_between(parser, 1, INT32_MAX, &chunks)))
            return false;
        bool is_named = false;
        vector_each(earlier, &schedule->splits)
            is_named |= strcmp(earlier->loop.text, loop.text) == 0;
        vector_each(earlier, &schedule->flattened)
            is_named |= strcmp(earlier->text, loop.text) == 0;
        if (is_named)
            return fail(parser, "'%s' is named twice", loop.text);
        if (chunks)
            vector_push(parser->arena, &schedule->splits, (ScheduleSplit){loop, chunks});
        else
            vector_push(parser->arena, &schedule->flattened, loop);
    } while (take(parser, ','));
    return !schedule->splits.count || !schedule->flattened.count ||
           fail(parser, "either each loop has a number of chunks, or each has '*'");
}

static bool read_specialize(ScheduleParser *parser) {
    bool more = true;
    while (more) {
        ScheduleSpecialization entry = {.name = ""};
        if (!read_name(parser, "a variable", &entry.name))
            return false;
        vector_each(earlier, &parser->schedule.specializations)
            if (strcmp(earlier->name, entry.name) == 0)
                return fail(parser, "'%s' is named twice", entry.name);
        bool has_value = take(parser, ':');
        more = !has_value && take(parser, ',');
        while (has_value) {
            int64_t value = 0;
            if (!read_sum(parser, &value))
                return false;
            vector_push(parser->arena, &entry.values, value);
            more = take(parser, ',');
            has_value = more && !starts_name(peek(parser));
        }
        vector_push(parser->arena, &parser->schedule.specializations, entry);
    }
    return true;
}

static bool read_unroll(ScheduleParser *parser) {
    do {
        ScheduleUnroll entry = {.factor = -1};
        if (!take(parser, '+'))
            return fail(parser, "here the loop is named by its lines after the directive, as in "
                                "unroll(+3: 4)");
        if (!read_between(parser, 1, MAX_LINE_OFFSET, &entry.line_offset))
            return false;
        if (take(parser, ':') && !read_between(parser, 1, MAX_LOOP_UNROLL, &entry.factor))
            return false;
        vector_push(parser->arena, &parser->schedule.unrolls, entry);
    } while (take(parser, ','));
    return true;
}

static bool read_fission(ScheduleParser *parser) {
    do {
        int offset = 0;
        if (!take(parser, '+'))
            return fail(parser, "here the statement is named by its lines after the directive, as "
                                "in fission(+6)");
        if (!read_between(parser, 1, MAX_LINE_OFFSET, &offset))
            return false;
        vector_push(parser->arena, &parser->schedule.fissions, offset);
    } while (take(parser, ','));
    return true;
}

static const struct {
    const char *name;
    bool (*read)(ScheduleParser *);
} readers[] = {
    {"block", read_block},         {"coarsen", read_coarsen},
    {"layout", read_layout},       {"lanes", read_lanes},
    {"order", read_order},         {"split", read_split},
    {"registers", read_registers}, {"specialize", read_specialize},
    {"unroll", read_unroll},       {"inner_unroll", read_inner_unroll},
    {"fission", read_fission},     {"vector", read_vector},
    {"tile", read_tile},           {"stream", read_stream},
    {"wavefront", read_wavefront},
};

static bool read_clause(ScheduleParser *parser) {
    const char *name = "";
    parser->clause = NULL;
    if (!read_name(parser, "a clause", &name))
        return false;
    if (strcmp(name, "fuse") == 0 || strcmp(name, "nofuse") == 0) {
        Fusion fusion = name[0] == 'f' ? FUSION_ASKED : FUSION_REFUSED;
        if (parser->schedule.fusion != FUSION_OPEN && parser->schedule.fusion != fusion)
            return fail(parser, "'fuse' and 'nofuse' contradict each other");
        parser->schedule.fusion = fusion;
        return true;
    }
    if (strcmp(name, "fission") == 0 && peek(parser) != '(')
        return fail(parser, "'fission' stands before a statement of the loop body, or names one, "
                            "as in fission(+6)");
    Text known = {.arena = parser->arena};
    for (int k = 0; k < COUNT_OF(readers); k++) {
        if (strcmp(name, readers[k].name) == 0) {
            parser->clause = name;
            return expect(parser, '(') && readers[k].read(parser) && expect(parser, ')');
        }
        text_format(&known, "%s, ", readers[k].name);
    }
    return fail(parser, "unknown clause '%s'; there are %sfuse and nofuse", name,
                text_string(&known));
}

static void overlay(Schedule *schedule, const Schedule *top) {
    if (top->block[0])
        memcpy(schedule->block, top->block, sizeof top->block);
    if (top->coarsen[0])
        memcpy(schedule->coarsen, top->coarsen, sizeof top->coarsen);
    if (top->layout != LAYOUT_OPEN)
        schedule->layout = top->layout;
    if (top->lanes)
        schedule->lanes = top->lanes;
    if (top->registers)
        schedule->registers = top->registers;
    if (top->unroll)
        schedule->unroll = top->unroll;
    if (top->order.count)
        schedule->order = top->order;
    if (top->splits.count || top->flattened.count) {
        schedule->splits = top->splits;
        schedule->flattened = top->flattened;
    }
    if (top->specializations.count)
        schedule->specializations = top->specializations;
    if (top->unrolls.count)
        schedule->unrolls = top->unrolls;
    if (top->fusion != FUSION_OPEN)
        schedule->fusion = top->fusion;
    if (top->fissions.count)
        schedule->fissions = top->fissions;
    if (top->vector)
        schedule->vector = top->vector;
    if (top->tile[0])
        memcpy(schedule->tile, top->tile, sizeof top->tile);
    if (top->stores != STORES_OPEN)
        schedule->stores = top->stores;
    if (top->wavefront)
        schedule->wavefront = top->wavefront;
}

bool schedule_parse(Arena *arena, const char *clauses, Location at, Schedule *schedule,
                    Diagnostics *diagnostics) {
    ScheduleParser parser = {.arena = arena, .next = clauses, .at = at, .diagnostics = diagnostics};
    while (peek(&parser)) {
        if (!read_clause(&parser))
            return false;
        take(&parser, ',');
    }
    overlay(schedule, &parser.schedule);
    return true;
}
