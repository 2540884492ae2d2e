/* Device selection. Nothing is looked for until the program first needs a device. */
#include "runtime/gpu.h"

#include "runtime/per_thread.h"

#include <ctype.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum { WANT_ANY, WANT_HOST, WANT_NVIDIA, WANT_EMULATED } Wanted;

typedef struct {
    bool made;
    Gpu *gpu;
    int number;
} Choice;

static const HeddleSite nowhere;

static Gpu gpus[MOST_GPUS];
static _Atomic uint64_t ever_opened; /* a bit for each */
static Wanted wanted;
static int default_number;
static Gpu *default_gpu;
static atomic_bool obeys_openmp;
static const char *type_setting = "ACC_DEVICE_TYPE", *number_setting = "ACC_DEVICE_NUM";

/* A thread starts where the main thread is, since programs pick a GPU and then start threads. */
static pthread_mutex_t inherited_lock = PTHREAD_MUTEX_INITIALIZER;
static Choice inherited;
PER_THREAD(Choice, choice)

/* OpenACC lets white space stand around a value. */
static const char *trimmed_setting(Arena *arena, const char *name) {
    const char *text = getenv(name) ? getenv(name) : "";
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_substring(arena, text, length);
}

/* Asked once, since a program with several GPUs selects one before each region. */
static bool is_inherited_from(void) {
    static _Thread_local bool is_known, is_main;
    is_main = is_known ? is_main : is_main_thread();
    is_known = true;
    return is_main;
}

static Wanted read_type(const char *type) {
    if (!*type || strcasecmp(type, "default") == 0)
        return WANT_ANY;
    if (strcasecmp(type, "host") == 0 || strcasecmp(type, "multicore") == 0)
        return WANT_HOST;
    if (strcasecmp(type, "nvidia") == 0 || strcasecmp(type, "not_host") == 0)
        return WANT_NVIDIA;
    if (strcasecmp(type, "emulated") == 0)
        return WANT_EMULATED;
    fail(nowhere, "ACC_DEVICE_TYPE is '%s'; the types are nvidia, host and emulated", type);
}

static int read_number(const char *text) {
    if (!*text)
        return 0;
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (*end || number < 0 || number != (int)number)
        fail(nowhere, "%s is '%s', which is not the number of a GPU", number_setting, text);
    return (int)number;
}

static void read_openmp_settings(Arena *arena) {
    const char *offload = trimmed_setting(arena, "OMP_TARGET_OFFLOAD");
    if (strcasecmp(offload, "disabled") == 0) {
        wanted = WANT_HOST;
    } else if (strcasecmp(offload, "mandatory") == 0) {
        if (wanted == WANT_HOST)
            fail(nowhere, "OMP_TARGET_OFFLOAD asks for a GPU, but ACC_DEVICE_TYPE for the host");
        type_setting = wanted == WANT_ANY ? "OMP_TARGET_OFFLOAD" : type_setting;
        wanted = wanted == WANT_ANY ? WANT_NVIDIA : wanted;
    } else if (*offload && strcasecmp(offload, "default") != 0) {
        fail(nowhere, "OMP_TARGET_OFFLOAD is '%s'; it may be mandatory, disabled or default",
             offload);
    }
    if (*trimmed_setting(arena, "OMP_DEFAULT_DEVICE"))
        number_setting = "OMP_DEFAULT_DEVICE";
}

void gpu_obey_openmp(void) {
    obeys_openmp = true;
}

static void read_settings(void) {
    SCRATCH_ARENA(arena);
    wanted = read_type(trimmed_setting(arena, "ACC_DEVICE_TYPE"));
    if (obeys_openmp)
        read_openmp_settings(arena);
    default_number = read_number(trimmed_setting(arena, number_setting));
    const char *profiler = getenv("ACC_PROFLIB");
    if (profiler && *profiler)
        report(nowhere, "warning",
               "ACC_PROFLIB is ignored: heddle lacks OpenACC's profiling interface");
    for (int i = 0; i < MOST_GPUS; i++) {
        gpus[i].number = i;
        pthread_mutex_init(&gpus[i].opening, NULL);
        pthread_mutex_init(&gpus[i].lock, NULL);
        pthread_cond_init(&gpus[i].settled, NULL);
    }
}

DeviceKind gpu_kind(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return wanted == WANT_EMULATED ? DEVICE_EMULATED : DEVICE_NVIDIA;
}

static int installed_count(DeviceError *why) {
    int count = device_count(gpu_kind(), why);
    return count < MOST_GPUS ? count : MOST_GPUS;
}

int gpu_count(void) {
    int count = installed_count(NULL);
    /* Programs choose among as many as they are told of, so none is better than unusable ones. */
    for (int i = 0; i < count; i++)
        if (gpus[i].device || !device_check(gpu_kind(), i))
            return count;
    if (count)
        gpu_default(); /* says why */
    return 0;
}

int gpu_offered_count(void) {
    gpu_kind();
    return wanted == WANT_HOST ? 0 : gpu_count();
}

static Gpu *usable_gpu(HeddleSite site, const char *asker, int number) {
    DeviceError why = NULL;
    int count = installed_count(&why);
    if (count && number >= count)
        fail(site, "%s asks for GPU %d, but there %s only %d (numbered from 0)", asker, number,
             count == 1 ? "is" : "are", count);
    /* A missing compiler is reported by the first region, which can give its line. */
    if (why)
        fail(site, "%s asks for an NVIDIA GPU, but none can be used: %s", asker, why);
    return &gpus[number];
}

/* Numbers go round, as under NVIDIA's compilers: programs pass their rank, or count from 1. */
Gpu *gpu_numbered(HeddleSite site, int number) {
    int count = installed_count(NULL);
    number = number < 0 ? gpu_current_number() : number;
    return usable_gpu(site, "the program", count ? number % count : number);
}

static void find_default(void) {
    DeviceKind kind = gpu_kind();
    if (wanted == WANT_HOST)
        return;
    /* OpenMP numbers the host after the GPUs. */
    if (*number_setting == 'O' && default_number && default_number == installed_count(NULL)) {
        default_number = 0;
        return;
    }
    if (wanted == WANT_ANY) {
        DeviceError why = NULL;
        int count = installed_count(&why);
        if (default_number < count)
            why = device_check(kind, default_number);
        if (why && (count || device_driver_failed(kind)))
            report(nowhere, "warning", "running on the host, since the GPU cannot be used: %s",
                   why);
        if (why)
            return;
    }
    bool number_at_fault = default_number >= installed_count(NULL) && installed_count(NULL);
    default_gpu =
        usable_gpu(nowhere, number_at_fault ? number_setting : type_setting, default_number);
}

Gpu *gpu_default(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KEEP_ERRNO; /* looking for libraries sets it, in the midst of the program's own code */
    pthread_once(&once, find_default);
    return default_gpu;
}

/* OpenMP's default device belongs to a task, and is handed down from it. So the host's library
 * keeps it: as TASK_ON_HOST, or that and 1 more than a GPU's number. Less is no choice of ours. */
enum { TASK_ON_HOST = 1 << 16 };
static atomic_bool tasks_choose;
static _Thread_local int followed; /* what the thread's latest task had */

static void follow_task(void) {
    int kept = omp_get_default_device();
    kept = kept < TASK_ON_HOST ? 0 : kept;
    if (kept == followed)
        return;
    followed = kept;
    Gpu *gpu = kept > TASK_ON_HOST ? &gpus[kept - TASK_ON_HOST - 1] : NULL;
    choice = (Choice){kept != 0, gpu, gpu ? gpu->number : default_number};
}

void gpu_select_for_task(Gpu *gpu) {
    omp_set_default_device(TASK_ON_HOST + (gpu ? gpu->number + 1 : 0));
    tasks_choose = true;
    followed = 0;
    follow_task();
}

/* Takes over the main thread's choice, if neither this thread nor its task has made one. */
static bool has_choice(void) {
    if (tasks_choose)
        follow_task();
    if (!choice.made) {
        HOLD(&inherited_lock);
        choice = inherited;
    }
    return choice.made;
}

int gpu_current_number(void) {
    gpu_kind();
    return has_choice() ? choice.number : default_number;
}

APART static Gpu *settle_choice(void) {
    if (!has_choice()) {
        Gpu *gpu = gpu_default();
        choice = (Choice){true, gpu, default_number};
    }
    return choice.gpu;
}

Gpu *gpu_current(void) {
    const Choice *own = own_choice();
    return own->made && !tasks_choose ? own->gpu : settle_choice();
}

void gpu_select(Gpu *gpu, int number) {
    int current = gpu_current_number();
    choice = (Choice){true, gpu, gpu ? gpu->number : number < 0 ? current : number};
    if (!is_inherited_from())
        return;
    HOLD(&inherited_lock);
    inherited = choice;
}

Gpu *gpu_exchange(Gpu *gpu) {
    Gpu *had = gpu_current();
    choice.gpu = gpu;
    choice.number = gpu ? gpu->number : choice.number;
    return had;
}

Gpu *gpu_abandon(void) {
    static _Thread_local Gpu *had;
    had = choice.gpu ? choice.gpu : had;
    choice = (Choice){true, NULL, choice.number};
    return had;
}

Device *gpu_open(HeddleSite site, Gpu *gpu) {
    HOLD(&gpu->opening);
    Device *device = gpu->device;
    fail_on(site, device ? NULL : device_open(gpu_kind(), gpu->number, &device));
    ever_opened |= UINT64_C(1) << gpu->number;
    gpu->device = device;
    return device;
}

Gpu *gpu_if_open(int number) {
    return gpus[number].device && !program_is_stopping() ? &gpus[number] : NULL;
}

Gpu *gpu_next_open(const Gpu *previous) {
    uint64_t rest = ever_opened & (previous ? ~UINT64_C(1) << previous->number : UINT64_MAX);
    while (rest && !gpus[__builtin_ctzll(rest)].device)
        rest &= rest - 1;
    return rest && !program_is_stopping() ? &gpus[__builtin_ctzll(rest)] : NULL;
}
