/* C++'s `new` and `delete` under -gpu=managed. They replace the library's, whose own calls then
 * come here too, so that a block is always freed by the heap that it came from. */
#include "heddle_abi.h"

#include <stddef.h>

#define OPERATOR(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

void *new_aligned(size_t bytes, size_t alignment) OPERATOR("_ZnwmSt11align_val_t");
void *new_aligned(size_t bytes, size_t alignment) {
    void *memory = heddle_managed_memalign(alignment, bytes + !bytes);
    if (!memory)
        throw_bad_alloc();
    return memory;
}

void *new_object(size_t bytes) OPERATOR("_Znwm");
void *new_object(size_t bytes) {
    return new_aligned(bytes, _Alignof(max_align_t));
}

/* The library's would only call those above, but the linker must have a reason to take this file.
 */
void *new_array(size_t bytes) OPERATOR("_Znam");
void *new_array(size_t bytes) {
    return new_object(bytes);
}

void *new_aligned_array(size_t bytes, size_t alignment) OPERATOR("_ZnamSt11align_val_t");
void *new_aligned_array(size_t bytes, size_t alignment) {
    return new_aligned(bytes, alignment);
}

void delete_object(void *memory) OPERATOR("_ZdlPv");
void delete_object(void *memory) {
    heddle_managed_free(memory);
}

void delete_aligned(void *memory, size_t alignment) OPERATOR("_ZdlPvSt11align_val_t");
void delete_aligned(void *memory, size_t alignment) {
    (void)alignment;
    heddle_managed_free(memory);
}
