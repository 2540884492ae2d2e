#include "base/log.h"

#include "base/arena.h"
#include "base/setting.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_once_t topics_once = PTHREAD_ONCE_INIT;
_Atomic unsigned log_possible_topics = ~0U;

static void read_topics(void) {
    static const char *const names[] = {"plan", "launch", "data", "jit", "unit", "driver"};
    /* nvc's bits: 1 is launches, 2 is copies and 16 is allocations. */
    int64_t notify = setting_number("NV_ACC_NOTIFY", 0);
    unsigned topics = (notify & 1 ? LOG_LAUNCH : 0) | (notify & 18 ? LOG_DATA : 0);
    const char *list = getenv("HEDDLE_LOG");
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        int found = 0;
        while (found < COUNT_OF(names) &&
               (strlen(names[found]) != length || strncmp(names[found], list, length) != 0))
            found++;
        if (found < COUNT_OF(names))
            topics |= 1U << found;
        else
            fprintf(stderr,
                    "heddle: warning: HEDDLE_LOG names '%.*s'; the topics are plan, launch, data, "
                    "jit, unit and driver\n",
                    (int)length, list);
        list += length;
    }
    log_possible_topics = topics;
}

bool log_has_topic(LogTopic topic) {
    pthread_once(&topics_once, read_topics);
    return log_possible_topics & topic;
}

void log_line(LogTopic topic, const char *format, ...) {
    if (!log_enabled(topic))
        return;
    Arena *arena = arena_create();
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "heddle: %s\n", arena_vformat(arena, format, arguments));
    va_end(arguments);
    arena_destroy(arena);
}
