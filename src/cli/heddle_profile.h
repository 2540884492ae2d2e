/* The forms of a profile. Each is made from the JSON object that docs/tools.md describes. */
#ifndef HEDDLE_CLI_HEDDLE_PROFILE_H
#define HEDDLE_CLI_HEDDLE_PROFILE_H

#include "cli/heddle_output.h"

#include <math.h>

void profile_print_table(Arena *arena, const json_t *profile);

/* In the Trace Event Format. */
json_t *profile_trace(Arena *arena, const json_t *profile);

/* Adds the sources' text to `profile`. */
const char *profile_page(Arena *arena, json_t *profile);

const char *json_dumped(Arena *arena, const json_t *value);

/* NaN for null. */
static inline double number_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#define each_at(item, object, key)                                                                 \
    for (size_t item##_index = 0;                                                                  \
         ((item) = json_array_get(json_object_get(object, key), item##_index)); item##_index++)

#endif
