/* Describes the host's processor. */
#include "target/target.h"

#include "base/cores.h"
#include "base/process.h"
#include "base/scoped.h"
#include "base/setting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

enum { CACHE_LEVELS = 3, MOST_CACHES = 8 };

static Target host = {"host", .origin = TARGET_ATTRIBUTES};

static const char *cache_property(Arena *arena, int cache, const char *name) {
    Text text = {.arena = arena};
    file_read(arena_format(arena, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", cache, name),
              &text);
    return text_string(&text);
}

static int count_bits(const char *hexadecimal) {
    int bits = 0;
    for (; *hexadecimal; hexadecimal++)
        bits += __builtin_popcountl(strtoul((char[]){*hexadecimal, 0}, NULL, 16));
    return bits;
}

static void read_caches(int64_t bytes[CACHE_LEVELS]) {
    SCRATCH_ARENA(arena);
    for (int cache = 0; cache < MOST_CACHES; cache++) {
        long level = strtol(cache_property(arena, cache, "level"), NULL, 10);
        if (level < 1 || level > CACHE_LEVELS || *cache_property(arena, cache, "type") == 'I')
            continue;
        int64_t size = strtoll(cache_property(arena, cache, "size"), NULL, 10) * 1024;
        int sharers = count_bits(cache_property(arena, cache, "shared_cpu_map"));
        if (size > 0 && sharers)
            bytes[level - 1] = size / sharers;
    }
    setting_numbers("HEDDLE_HOST_CACHES", bytes, CACHE_LEVELS);
}

static void describe_host(void) {
    int64_t bytes[CACHE_LEVELS] = {32 << 10, 512 << 10,
                                   2 << 20}; /* where the system says nothing */
    read_caches(bytes);
    host.cpu = (CpuAttributes){16, 32, count_cores(), bytes[0], bytes[1], .l3_bytes = bytes[2]};
#ifdef __x86_64__
    bool has_avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    host.cpu.vector_bytes = has_avx512 ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
    host.cpu.vector_registers = has_avx512 ? 32 : 16;
    unsigned basic[4] = {0}, extended[4] = {0}; /* the model, and the instructions */
    __get_cpuid(1, &basic[0], &basic[1], &basic[2], &basic[3]);
    __get_cpuid_count(7, 0, &extended[0], &extended[1], &extended[2], &extended[3]);
    (void)snprintf(host.cpu.identity, sizeof host.cpu.identity, "%x %x %x %x", basic[0], basic[2],
                   extended[1], extended[2]);
#else
    (void)snprintf(host.cpu.identity, sizeof host.cpu.identity, "%lx %lx", getauxval(AT_HWCAP),
                   getauxval(AT_HWCAP2));
#endif
    (void)snprintf(host.gpu.name, sizeof host.gpu.name, "the host, with vectors of %d bytes",
                   host.cpu.vector_bytes);
}

const Target *target_host(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_host);
    return &host;
}
