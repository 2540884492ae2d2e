/* Linked into programs under -gpu=managed. The linker's --wrap sends their allocations here, and
 * cannot send them straight to a shared library under other names. */
#include "heddle_abi.h"

#include <stddef.h>

/* See MANAGED_HEAP_SYMBOL. */
const char heddle_link_with_gpu_managed = 1;

/* The linker refuses hidden wrappers beside a shared library that a sanitizer was built into. */
#pragma GCC visibility push(default)

void *__wrap_malloc(size_t bytes) {
    return heddle_managed_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return heddle_managed_calloc(count, bytes);
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return heddle_managed_realloc(memory, bytes);
}

void *__wrap_memalign(size_t alignment, size_t bytes) {
    return heddle_managed_memalign(alignment, bytes);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return heddle_managed_aligned_alloc(alignment, bytes);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
    return heddle_managed_posix_memalign(memory, alignment, bytes);
}

void __wrap_free(void *memory) {
    heddle_managed_free(memory);
}
