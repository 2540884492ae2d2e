#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 32 * 1024 };

typedef struct Chunk {
    struct Chunk *previous;
    alignas(max_align_t) char bytes[];
} Chunk;

struct Arena {
    Chunk *chunks;
    char *free_start;
    size_t free_bytes;
};

static void *allocate_or_abort(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        fputs("heddle: error: out of host memory\n", stderr);
        abort();
    }
    return memory;
}

static char *add_chunk(Arena *arena, size_t bytes) {
    Chunk *chunk = allocate_or_abort(sizeof(Chunk) + bytes);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

Arena *arena_create(void) {
    return allocate_or_abort(sizeof(Arena));
}

void arena_destroy(Arena *arena) {
    if (!arena)
        return;
    while (arena->chunks) {
        Chunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    free(arena);
}

void *arena_allocate(Arena *arena, size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
    return add_chunk(arena, bytes); /* alone, so that ASan sees where it ends */
#endif
    const size_t unit = alignof(max_align_t);
    bytes = bytes ? (bytes + unit - 1) / unit * unit : unit;
    if (bytes > CHUNK_BYTES / 4)
        return add_chunk(arena, bytes);
    if (bytes > arena->free_bytes) {
        arena->free_start = add_chunk(arena, CHUNK_BYTES);
        arena->free_bytes = CHUNK_BYTES;
    }
    void *memory = arena->free_start;
    arena->free_start += bytes;
    arena->free_bytes -= bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *source, size_t bytes) {
    void *copy = arena_allocate(arena, bytes);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

char *arena_substring(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_string(Arena *arena, const char *text) {
    return arena_substring(arena, text, strlen(text));
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *text = arena_allocate(arena, bytes);
    vsnprintf(text, bytes, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *vector_make_room(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *larger = arena_allocate(arena, (size_t)*capacity * item_bytes);
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}
