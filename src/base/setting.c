/* Reading numbers from the environment. */
#include "base/setting.h"

#include "base/arena.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *look_up(const char *name) {
    static const char *const prefixes[] = {"NV_ACC_", "NVCOMPILER_ACC_", "PGI_ACC_"};
    size_t skipped = strlen(prefixes[0]);
    const char *text = getenv(name);
    for (int i = 1; !text && i < COUNT_OF(prefixes) && !strncmp(name, prefixes[0], skipped); i++) {
        char other[128];
        snprintf(other, sizeof other, "%s%s", prefixes[i], name + skipped);
        text = getenv(other);
    }
    return text;
}

static bool parse(const char *text, int64_t *value) {
    static const char units[] = "KMG";
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (!isdigit((unsigned char)*text) || errno)
        return false;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit && __builtin_mul_overflow(*value, INT64_C(1) << 10 * (unit - units + 1), value))
        return false;
    end += unit != NULL;
    end += toupper((unsigned char)*end) == 'B';
    return !*end;
}

int64_t setting_number(const char *name, int64_t fallback) {
    const char *text = look_up(name);
    if (!text || !*text)
        return fallback;
    int saved = errno;
    int64_t value = 0;
    bool valid = parse(text, &value);
    errno = saved;
    if (!valid)
        fprintf(stderr, "heddle: warning: %s is ignored: '%s' is not a number such as 4 or 512M\n",
                name, text);
    return valid ? value : fallback;
}
