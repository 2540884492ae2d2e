/* HEDDLE_LOG: what a running program reports on standard error. */
#ifndef HEDDLE_LOG_H
#define HEDDLE_LOG_H

#include <stdbool.h>

typedef enum {
    LOG_PLAN = 1,
    LOG_LAUNCH = 2,
    LOG_DATA = 4,
    LOG_JIT = 8,
    LOG_UNIT = 16,
    LOG_DRIVER = 32,
} LogTopic;

extern _Atomic unsigned log_possible_topics; /* all, until the variable has been read */
bool log_has_topic(LogTopic topic);

/* The variable is read once. An unknown topic in it draws a warning. */
static inline bool log_enabled(LogTopic topic) {
    return log_possible_topics & topic && log_has_topic(topic);
}

/* Prints "heddle: TEXT" as one line, whole even among threads, if the topic is on. */
void log_line(LogTopic topic, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
