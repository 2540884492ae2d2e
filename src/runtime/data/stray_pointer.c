
#include "runtime/data/mapping.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

/* Pointers lie in structs and tables of rows, which are small beside the arrays they lead to. */
enum { MOST_SEARCHED_BYTES = 1 << 20, CHUNK_WORDS = 512 };

typedef struct {
    uintptr_t address, distance;
    const Mapping *holder;
    size_t offset;
} StraySearch;

/* The kernel reads it, so a bad address only fails. Gives -1 then. */
static ssize_t read_safely(void *to, size_t room, const void *from, size_t bytes) {
    return process_vm_readv(getpid(), &(struct iovec){to, room}, 1,
                            &(struct iovec){(void *)from, bytes}, 1, 0);
}

bool is_host_memory(HostRange range) {
    char byte;
    KEEP_ERRNO;
    return (read_safely(&byte, 1, range.start, 1) >= 0 &&
            read_safely(&byte, 1, range.start + range.bytes - 1, 1) >= 0) ||
           errno != EFAULT;
}

/* The program may have freed the host's copy. */
static void search_in(StraySearch *search, const Mapping *mapping) {
    size_t bytes = mapping->allocation.range.end - mapping->allocation.range.start;
    uintptr_t words[CHUNK_WORDS];
    for (size_t done = 0; done < bytes && done < MOST_SEARCHED_BYTES; done += sizeof words) {
        ssize_t count = read_safely(words, sizeof words, mapping->host + done, bytes - done) /
                        (ssize_t)sizeof *words;
        for (ssize_t k = 0; k < count; k++) {
            size_t offset = done + (size_t)k * sizeof *words;
            if (search->address - words[k] < search->distance &&
                !range_find(&mapping->attachments, (uintptr_t)mapping->host + offset, 1))
                *search =
                    (StraySearch){search->address, search->address - words[k], mapping, offset};
        }
    }
}

void note_stray_pointer(Gpu *gpu, HeddleSite region, uintptr_t address) {
    StraySearch search = {address, .distance = (uintptr_t)1 << 32};
    pthread_mutex_lock(&gpu->lock);
    for (const Mapping *live = mapping_next(gpu, NULL); live; live = mapping_next(gpu, live))
        search_in(&search, live);
    for (const Mapping *gone = gpu->spare_mappings; gone; gone = gone->next_spare)
        if (gone->site.file == region.file && gone->site.line == region.line)
            search_in(&search, gone);
    if (search.holder)
        report(
            search.holder->site, "note",
            "'%s' was made present here, with a host pointer at byte %zu that leads to %zu bytes "
            "before that address; name what it points to in a data clause too",
            search.holder->name, search.offset, (size_t)search.distance);
}
