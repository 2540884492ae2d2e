/* The forms of a profile. Each is made from the JSON object of docs/reference/tools.md. */
#ifndef HEDDLE_HEDDLE_PROFILE_H
#define HEDDLE_HEDDLE_PROFILE_H

#include "base/text.h"
#include "tools/command/heddle_commands.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int row, lane;
    int64_t start_ns, ns; /* neither is negative */
    bool is_predicted;
} Call;
typedef VECTOR(Call) Calls;

/* Calls are kept apart and written by hand, since Jansson would take longer over each than a short
 * kernel runs. */
typedef struct {
    json_t *figures;  /* all but the timelines */
    Calls *timelines; /* by process */
} RunProfile;

void profile_print_table(Arena *arena, const json_t *figures);

const char *profile_json(Arena *arena, const RunProfile *profile);

/* In the Trace Event Format. */
const char *profile_trace(Arena *arena, const RunProfile *profile);

/* Adds the sources' text to the figures. */
const char *profile_page(Arena *arena, const RunProfile *profile);

const char *json_dumped(Arena *arena, const json_t *value);
void add_microseconds(Text *json, const char *before, int64_t ns);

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
