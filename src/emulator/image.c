/* Loads images from memory, so that a /tmp mounted noexec is no obstacle. */
#include "emulator/image.h"

#include "base/process.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *open_object(const char *object, size_t bytes) {
    static uint64_t opened;
    int file = memfd_create("heddle-kernel", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    /* dlopen knows a library by its path, and descriptors are reused: spell each path anew. */
    Text path = {.arena = arena_create()};
    text_add(&path, "/proc/self/fd/");
    for (uint64_t bits = ++opened; bits; bits >>= 1)
        text_add(&path, bits & 1 ? "./" : "/");
    text_format(&path, "%d", file);
    void *library = file_write(text_string(&path), object, bytes)
                        ? dlopen(text_string(&path), RTLD_NOW | RTLD_LOCAL)
                        : NULL;
    close(file);
    arena_destroy(path.arena);
    return library;
}

static void find_segments(LoadedImage *image, const Elf64_Ehdr *header) {
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    EmulatedAddress base = (EmulatedAddress)header;
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_W) {
            image->variables = base + segment->p_vaddr + segment->p_filesz;
            image->variable_bytes = segment->p_memsz - segment->p_filesz;
        } else {
            image->constants = base;
            image->constant_bytes = segment->p_vaddr + segment->p_memsz;
        }
    }
}

LoadedImage image_load(const void *image) {
    LoadedImage loaded = {0};
    if (strncmp(image, IMAGE_MAGIC, sizeof IMAGE_MAGIC) != 0)
        return loaded;
    ImageHeader header;
    memcpy(&header, image, sizeof header);
    loaded.library = open_object((const char *)image + sizeof header, header.object_bytes);
    const EmulatedKernel *kernel = loaded.library ? dlsym(loaded.library, "emulated_kernel") : NULL;
    if (!kernel) {
        image_unload(&loaded);
        return loaded;
    }
    loaded.kernel = kernel;
    find_segments(&loaded, kernel->elf_header);
    for (const EmulatedSharedArray *const *array = kernel->shared_begin;
         array != kernel->shared_end; array++)
        loaded.shared_bytes += (*array)->bytes;
    return loaded;
}

void image_unload(LoadedImage *image) {
    if (image->library)
        dlclose(image->library);
    *image = (LoadedImage){0};
}
