/* Prints a schedule as the clauses that would ask for it. */
#include "schedule/schedule.h"

#include <inttypes.h>

/* Each clause is printed after a space. */

static void print_number(Text *text, const char *name, int number) {
    if (number)
        text_format(text, " %s(%d)", name, number);
}

static void print_shape(Text *text, const char *name, const int shape[3]) {
    if (!shape[0])
        return;
    int count = shape[2] > 1 ? 3 : shape[1] > 1 ? 2 : 1;
    text_format(text, " %s(", name);
    for (int k = 0; k < count; k++)
        text_format(text, "%d%s", shape[k] ? shape[k] : 1, k + 1 < count ? ", " : ")");
}

static void print_lists(Text *text, const Schedule *schedule) {
    for (int k = 0; k < schedule->order.count; k++)
        text_format(text, "%s%s%s", k ? ", " : " order(", schedule->order.items[k].text,
                    k + 1 == schedule->order.count ? ")" : "");
    for (int k = 0; k < schedule->splits.count; k++) {
        const ScheduleSplit *split = &schedule->splits.items[k];
        text_format(text, "%s%s: %" PRId64 "%s", k ? ", " : " split(", split->loop.text,
                    split->chunks, k + 1 == schedule->splits.count ? ")" : "");
    }
    for (int k = 0; k < schedule->flattened.count; k++)
        text_format(text, "%s%s: *%s", k ? ", " : " split(", schedule->flattened.items[k].text,
                    k + 1 == schedule->flattened.count ? ")" : "");
    vector_each(entry, &schedule->specializations) {
        text_format(text, " specialize(%s", entry->name);
        for (int k = 0; k < entry->values.count; k++)
            text_format(text, "%s %" PRId64, k ? "," : ":", entry->values.items[k]);
        text_add(text, ")");
    }
    vector_each(entry, &schedule->unrolls)
        text_format(text, entry->factor > 0 ? " unroll(+%d: %d)" : " unroll(+%d)",
                    entry->line_offset, entry->factor);
    vector_each(offset, &schedule->fissions)
        text_format(text, " fission(+%d)", *offset);
}

const char *schedule_layout_name(Layout layout) {
    return layout == LAYOUT_ADJACENT ? "adjacent" : "strided";
}

const char *schedule_text(Arena *arena, const Schedule *schedule) {
    Text text = {.arena = arena};
    print_shape(&text, "block", schedule->block);
    print_shape(&text, "coarsen", schedule->coarsen);
    if (schedule->layout != LAYOUT_OPEN)
        text_format(&text, " layout(%s)", schedule_layout_name(schedule->layout));
    print_number(&text, "lanes", schedule->lanes);
    print_number(&text, "registers", schedule->registers);
    print_number(&text, "inner_unroll", schedule->unroll);
    print_number(&text, "vector", schedule->vector);
    if (schedule->tile[0])
        text_format(&text, " tile(%d, %d)", schedule->tile[0], schedule->tile[1]);
    if (schedule->stores != STORES_OPEN)
        text_format(&text, " stream(%d)", schedule->stores == STORES_STREAMED);
    print_number(&text, "wavefront", schedule->wavefront);
    print_lists(&text, schedule);
    if (schedule->fusion != FUSION_OPEN)
        text_add(&text, schedule->fusion == FUSION_ASKED ? " fuse" : " nofuse");
    return text_string(&text) + (text.length > 0);
}
