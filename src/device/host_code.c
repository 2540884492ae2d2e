#include "device/host_code.h"

#include "base/clock.h"
#include "base/host_compiler.h"
#include "base/log.h"
#include "base/scoped.h"
#include "base/shared_object.h"
#include "base/words.h"
#include "device/cache.h"
#include "target/target.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

/* Nothing here may change a bit of a result, unless the program has asked for fast math. */
static Words flags_for(Arena *arena, const HostSource *source) {
    Words flags = {0};
    words_add(arena, &flags, "-std=gnu11", "-O2", "-w", "-march=native", "-fopenmp-simd",
              "-fno-strict-aliasing", "-fno-math-errno", "-fno-trapping-math", "-fno-plt",
              source->fast_math ? "-ffp-contract=fast" : "-ffp-contract=off");
#ifdef __x86_64__
    /* The compiler sees the real processor. Under Valgrind, this process sees a lesser one. */
    words_add(arena, &flags,
              target_host()->cpu.vector_bytes < 64 ? "-mno-avx512f" : "-mprefer-vector-width=512");
#endif
    if (source->fast_math)
        words_add(arena, &flags, "-funsafe-math-optimizations",
                  strstr(host_compiler(), "clang") ? "-fveclib=libmvec" : "-ftree-vectorize");
    words_add(arena, &flags, "-lm");
    vector_push(arena, &flags, NULL);
    return flags;
}

/* Nodes that share a cache may differ in processor and C library. */
static CacheKey key_for(Arena *arena, const HostSource *source) {
    Text identity = {.arena = arena};
    text_format(&identity, "%s; %s; %s;", target_host()->cpu.identity, gnu_get_libc_version(),
                host_compiler());
    for (const char **flag = flags_for(arena, source).items; *flag; flag++)
        text_format(&identity, " %s", *flag);
    return cache_key(text_string(&identity), source->source.text);
}

static void *load(const HostSource *source, const Text *object, const char *origin) {
    void *library = shared_object_open(object->bytes, object->length);
    log_line(LOG_JIT, "jit %s for the host: %s", source->source.label,
             library ? origin : dlerror());
    return library ? dlsym(library, source->source.symbol) : NULL;
}

static void *load_cached(Arena *arena, const HostSource *source, CacheKey key) {
    Text object = {.arena = arena};
    const char *directory = cache_directory(arena);
    return cache_read(directory, key, &object) || cache_collect(directory, key, &object)
               ? load(source, &object, "from the cache")
               : NULL;
}

void *host_code_from_cache(const HostSource *source) {
    SCRATCH_ARENA(arena);
    return load_cached(arena, source, key_for(arena, source));
}

void *host_code_build(const HostSource *source, Text *log) {
    SCRATCH_ARENA(arena);
    Text text = {.arena = arena}, object = text;
    const char *directory = cache_directory(arena);
    CacheKey key = key_for(arena, source);
    int lock = cache_lock(directory, key);
    void *code = load_cached(arena, source, key);
    text_add(&text, source->source.text);
    long start_us = clock_whole_us();
    if (!code && compile_shared_object(&text, flags_for(arena, source).items, &object, log)) {
        cache_store(directory, key, &object);
        code =
            load(source, &object,
                 arena_format(arena, "compiled in %ld ms", (clock_whole_us() - start_us) / 1000));
    }
    cache_unlock(directory, key, lock);
    return code;
}

void host_code_order(const HostSource *source) {
    SCRATCH_ARENA(arena);
    const char *stem = cache_claim(arena, cache_directory(arena), key_for(arena, source));
    if (stem && compile_in_background(source->source.text, flags_for(arena, source).items, stem))
        log_line(LOG_JIT, "jit %s for the host: compiling in the background", source->source.label);
}
