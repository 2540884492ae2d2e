/* Saves and finds the measured rates of a GPU. */
#include "target/calibration.h"

#include "base/diagnostic.h"
#include "base/process.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIELD(name)                                                                                \
    { #name, offsetof(TargetRates, name) }
static const struct {
    const char *name;
    size_t offset;
} fields[] = {
    FIELD(memory_gb_s),           FIELD(l2_gb_s),
    FIELD(l1_latency_cycles),     FIELD(l2_latency_cycles),
    FIELD(memory_latency_cycles), FIELD(fp32_gflops),
    FIELD(fp64_gflops),           FIELD(blocks_per_us),
};

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *calibration_path(Arena *arena, const GpuAttributes *gpu) {
    const char *folder = variable("HEDDLE_DEVICES_DIR");
    const char *config = variable("XDG_CONFIG_HOME"), *home = variable("HOME");
    if (!folder && config)
        folder = arena_format(arena, "%s/heddle/devices", config);
    if (!folder && home)
        folder = arena_format(arena, "%s/.config/heddle/devices", home);
    if (!folder)
        return NULL;
    char *name = arena_string(arena, gpu->name);
    for (char *c = name; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)tolower((unsigned char)*c) : '-';
    /* A partition of a GPU has the name of the whole, with fewer SMs. */
    return arena_format(arena, "%s/%s-%dsm.txt", folder, name, gpu->sm_count);
}

/* Values are whole numbers, so that the program's locale cannot change how they are read. */
void calibration_print(Text *text, const char *indent, const TargetRates *rates) {
    for (int k = 0; k < COUNT_OF(fields); k++) {
        double value = 0;
        memcpy(&value, (const char *)rates + fields[k].offset, sizeof value);
        text_format(text, "%s%s %.0f\n", indent, fields[k].name, value);
    }
}

/* Lines with other names are skipped: a later heddle may add rates. */
static bool read_rates(FILE *stream, TargetRates *rates) {
    unsigned seen = 0;
    char line[512];
    while (fgets(line, sizeof line, stream)) {
        size_t length = strcspn(line, " \t");
        for (int k = 0; k < COUNT_OF(fields); k++) {
            if (strlen(fields[k].name) != length || memcmp(fields[k].name, line, length) != 0)
                continue;
            double value = (double)strtol(line + length, NULL, 10);
            if (value < 1)
                return false;
            memcpy((char *)rates + fields[k].offset, &value, sizeof value);
            seen |= 1U << k;
        }
    }
    return seen == (1U << COUNT_OF(fields)) - 1;
}

bool calibration_load(const GpuAttributes *gpu, TargetRates *rates) {
    Arena *arena = arena_create();
    const char *path = calibration_path(arena, gpu);
    FILE *stream = path ? fopen(path, "re") : NULL;
    TargetRates found = {0};
    bool valid = stream && read_rates(stream, &found);
    if (valid)
        *rates = found;
    else if (stream)
        diagnostic_print(
            stderr, &(Diagnostic){SEVERITY_WARNING,
                                  {path, 0, 0},
                                  .message = "ignored, since a rate is missing or not positive; "
                                             "run 'heddle devices --calibrate' again"});
    if (stream)
        fclose(stream);
    arena_destroy(arena);
    return valid;
}

static bool publish(Arena *arena, const char *path, const char *content) {
    char *draft = arena_format(arena, "%s.%ld", path, (long)getpid());
    for (char *slash = strchr(draft + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(draft, 0777); /* fopen reports whatever matters */
        *slash = '/';
    }
    if (file_write(draft, content, strlen(content)) && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool calibration_save(const GpuAttributes *gpu, const TargetRates *rates) {
    Arena *arena = arena_create();
    Text text = {.arena = arena};
    text_format(&text, "# %s, measured by heddle devices --calibrate\n", gpu->name);
    calibration_print(&text, "", rates);
    const char *path = calibration_path(arena, gpu);
    errno = ENOENT;
    bool saved = path && publish(arena, path, text_string(&text));
    int cause = errno;
    arena_destroy(arena);
    errno = cause;
    return saved;
}
