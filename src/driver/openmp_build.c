/* What OpenMP's offloading adds to the commands that compile and link. */
#include "driver/arguments.h"

#include "base/scoped.h"

#include <string.h>

const char *const openmp_device_routines[] = {
    "omp_get_num_devices",
    "omp_get_initial_device",
    "omp_get_device_num",
    "omp_get_default_device",
    "omp_set_default_device",
    "omp_target_alloc",
    "omp_target_free",
    "omp_target_is_present",
    "omp_get_mapped_ptr",
    "omp_target_associate_ptr",
    "omp_target_disassociate_ptr",
    "omp_target_memcpy",
    "omp_target_memcpy_rect",
    "omp_target_memcpy_async",
    "omp_target_memcpy_rect_async",
    "omp_target_is_accessible",
    "omp_target_memset",
    "omp_target_memset_async",
    NULL,
};

void openmp_rename_routines(Arguments *arguments) {
    for (const char *const *name = openmp_device_routines; *name; name++)
        arguments_add_first(arguments,
                            arena_format(arguments->arena, "-D%s=heddle_%s", *name, *name), NULL);
}

/* One that this misses, as in a library that -l names, fails to link for want of that symbol. */
bool openmp_requires_managed_heap(const Arguments *arguments) {
    vector_each(input, &arguments->list) {
        SCRATCH_ARENA(arena);
        Text bytes = {.arena = arena};
        if (input->role == ROLE_INPUT && input->text && is_plain_file(input->text) &&
            file_read(input->text, &bytes) && bytes.length &&
            memmem(bytes.bytes, bytes.length, MANAGED_HEAP_SYMBOL, sizeof MANAGED_HEAP_SYMBOL))
            return true;
    }
    return false;
}
