#include "runtime/data/mirror.h"

#include "runtime/data/mapping.h"

#include <string.h>

/* The first line that ends above the offset. */
static inline MirrorLine *line_from(const Mirror *mirror, size_t offset) {
    MirrorLine *lines = mirror->lines.items;
    size_t low = 0, high = mirror->lines.count, dense = offset / MIRROR_LINE_BYTES;
    if (dense < high && lines[dense].offset == dense * MIRROR_LINE_BYTES)
        return lines + dense;
    if (high && lines[high - 1].offset + MIRROR_LINE_BYTES <= offset)
        return lines + high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lines[middle].offset + MIRROR_LINE_BYTES <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? lines + low : lines;
}

/* Past the last line that starts below `end`, which is not 0. */
static inline MirrorLine *lines_end(const Mirror *mirror, size_t end) {
    return line_from(mirror, end + MIRROR_LINE_BYTES - 1);
}

/* What a line has in common with a range that it overlaps. */
typedef struct {
    size_t in_line, in_range, bytes;
    uint64_t mask;
} LinePart;

static inline LinePart part_of(const MirrorLine *line, size_t offset, size_t bytes) {
    size_t start = offset > line->offset ? offset : line->offset;
    size_t end = line->offset + MIRROR_LINE_BYTES;
    end = end < offset + bytes ? end : offset + bytes;
    return (LinePart){start - line->offset, start - offset, end - start,
                      UINT64_MAX >> (MIRROR_LINE_BYTES - (end - start)) << (start - line->offset)};
}

static void make_room(MirrorLines *lines, size_t count) {
    if (count <= lines->capacity)
        return;
    lines->capacity += count; /* most have one, so list_add would waste room */
    lines->items = resize(lines->items, lines->capacity * sizeof *lines->items);
}

/* Its bytes count only once they are known. */
static inline void clear_line(MirrorLine *line, size_t offset) {
    line->offset = offset;
    line->known = line->debt = line->was_known = 0;
}

/* A small mapping has all of its lines, or none. */
static inline void add_all_lines(Mapping *mapping) {
    MirrorLines *lines = &mapping->mirror.lines;
    size_t count = (mapping_bytes(mapping) + MIRROR_LINE_BYTES - 1) / MIRROR_LINE_BYTES;
    if (lines->count)
        return;
    make_room(lines, count);
    lines->count = count;
    for (MirrorLine *line = lines->items; count--;)
        clear_line(line + count, count * MIRROR_LINE_BYTES);
}

MirrorLine *mirror_line(Mapping *mapping, size_t offset) {
    MirrorLines *lines = &mapping->mirror.lines;
    if (mapping_bytes(mapping) <= LARGEST_WHOLE_MIRROR)
        add_all_lines(mapping);
    size_t place = (size_t)(line_from(&mapping->mirror, offset) - lines->items);
    if (place < lines->count && lines->items[place].offset <= offset)
        return lines->items + place;
    make_room(lines, lines->count + 1);
    MirrorLine *line = lines->items + place;
    memmove(line + 1, line, (lines->count++ - place) * sizeof *line);
    clear_line(line, offset - offset % MIRROR_LINE_BYTES);
    return line;
}

APART void mirror_forget(Mapping *mapping, size_t offset, size_t bytes) {
    Mirror *mirror = &mapping->mirror;
    mapping->mirrored = false;
    if (!mirror->has_bytes || !bytes)
        return;
    mirror->has_bytes = bytes < mapping_bytes(mapping);
    for (MirrorLine *line = line_from(mirror, offset), *end = lines_end(mirror, offset + bytes);
         line < end; line++)
        line->known &= mirror->has_bytes ? ~part_of(line, offset, bytes).mask : 0;
}

/* Blind stores cost a launch nothing; each mapping finds out about them when it is next used. */
static inline void catch_up(const Gpu *gpu, Mapping *mapping) {
    Mirror *mirror = &mapping->mirror;
    if (!mirror->is_reachable || mirror->blind_stores == gpu->mirrors.blind_stores)
        return;
    mirror->blind_stores = gpu->mirrors.blind_stores;
    mirror->has_new_pointers |= mapping->attachments.root != NULL;
    mirror_forget(mapping, 0, mapping_bytes(mapping));
}

APART static void record_part(MirrorLine *line, size_t offset, const char *from, size_t bytes,
                              bool ends_mapping) {
    LinePart part = part_of(line, offset, bytes);
    if (from)
        memcpy(line->bytes + part.in_line, from + part.in_range, part.bytes);
    else
        memset(line->bytes + part.in_line, 0, part.bytes);
    line->known |= part.mask;
    line->was_known |= part.in_line == 0 && (part.bytes == MIRROR_LINE_BYTES || ends_mapping);
}

APART void mirror_record(Gpu *gpu, Mapping *mapping, size_t offset, const void *from,
                         size_t bytes) {
    Mirror *mirror = &mapping->mirror;
    size_t mapped_bytes = mapping_bytes(mapping);
    bool is_small = mapped_bytes <= LARGEST_WHOLE_MIRROR;
    if (mirror->is_given_out || !bytes)
        return;
    if (mirror_awaits_store(gpu, mapping)) {
        mirror_forget(mapping, offset, bytes);
        return;
    }
    catch_up(gpu, mapping);
    if (is_small)
        add_all_lines(mapping);
    MirrorLine *line = line_from(mirror, offset), *end = lines_end(mirror, offset + bytes);
    mirror->has_bytes |= line < end;
    mapping->mirrored |= is_small && !mapping->exposed && bytes == mapped_bytes;
    size_t whole_below = from && bytes >= MIRROR_LINE_BYTES ? bytes - MIRROR_LINE_BYTES + 1 : 0;
    for (; line < end; line++) {
        size_t in_range = line->offset - offset;
        if (in_range >= whole_below) {
            record_part(line, offset, from, bytes, offset + bytes == mapped_bytes);
            continue;
        }
        memcpy(line->bytes, (const char *)from + in_range, MIRROR_LINE_BYTES);
        line->known = UINT64_MAX;
        line->was_known = true;
    }
}

bool mirror_read(Gpu *gpu, Mapping *mapping, size_t offset, void *to, size_t bytes) {
    const Mirror *mirror = &mapping->mirror;
    catch_up(gpu, mapping);
    size_t done = 0;
    for (MirrorLine *line = line_from(mirror, offset), *end = lines_end(mirror, offset + bytes);
         line < end; line++) {
        LinePart part = part_of(line, offset, bytes);
        if (part.mask & ~line->known)
            return false;
        memcpy((char *)to + part.in_range, line->bytes + part.in_line, part.bytes);
        line->debt -= line->debt > 0;
        done += part.bytes;
    }
    return done == bytes;
}

const Attachment *mirror_attachment(Gpu *gpu, Mapping *mapping, const void *pointer) {
    catch_up(gpu, mapping);
    const Attachment *attachment = attachment_at(mapping, pointer);
    bool is_sure = attachment && attachment->range.start == (uintptr_t)pointer &&
                   attachment->count && attachment->is_written &&
                   !mapping->mirror.has_new_pointers && !mapping->mirror.is_given_out;
    return is_sure ? attachment : NULL;
}

/* ---- Stores of kernels ---- */

void mirror_note_blind_store(Gpu *gpu, bool only_reals) {
    MirrorClock *clock = &gpu->mirrors;
    clock->has_blind_reals |= only_reals;
    if (only_reals)
        return;
    clock->blind_stores++;
    clock->blind_in = clock->round + 1;
}

void mirror_note_store(Gpu *gpu, Mapping *mapping, size_t offset, size_t bytes, bool only_reals) {
    Mirror *mirror = &mapping->mirror;
    mapping->mirrored = false;
    mirror->has_new_reals |= only_reals;
    if (only_reals)
        return;
    mirror->stored_in = gpu->mirrors.round + 1;
    mirror_forget(mapping, offset, bytes);
    if (mapping->attachments.root &&
        range_find(&mapping->attachments, mapping->range.start + offset, bytes)) {
        mirror->has_new_pointers = true;
        mirror_note_blind_store(gpu, false); /* its other stores may follow the new pointers */
    }
}

void mirror_make_reachable(const Gpu *gpu, Mapping *mapping) {
    if (!mapping->mirror.is_reachable)
        mapping->mirror.blind_stores = gpu->mirrors.blind_stores;
    mapping->mirror.is_reachable = true;
}

bool mirror_misses_reals(const Gpu *gpu, const Mapping *mapping) {
    return !mapping->mirrored && (mapping->mirror.has_new_reals ||
                                  (mapping->mirror.is_reachable && gpu->mirrors.has_blind_reals));
}

bool mirror_awaits_store(const Gpu *gpu, const Mapping *mapping) {
    const MirrorClock *clock = &gpu->mirrors;
    return mapping->mirror.stored_in == clock->round + 1 ||
           (mapping->mirror.is_reachable && clock->blind_in == clock->round + 1);
}

/* ---- Rule 3 ---- */

/* Lists may be long, so the mappings that are left to visit are chained, not recursed into. */
static void give_out_one(Mapping *mapping, Mapping **left) {
    if (!mapping || mapping->mirror.is_given_out)
        return;
    mirror_forget(mapping, 0, mapping_bytes(mapping));
    mapping->mirror.is_given_out = true;
    mapping->next_spare = *left;
    *left = mapping;
}

APART void mirror_give_out_attached(Gpu *gpu, Mapping *holder) {
    Mapping *left = NULL;
    for (; holder; holder = left, left = left ? left->next_spare : NULL) {
        if (holder->mirror.gives_out)
            continue;
        holder->mirror.gives_out = true;
        for (const RangeNode *at = range_from(&holder->attachments, 0); at;
             at = range_from(&holder->attachments, at->end))
            give_out_one(mapping_attached(gpu, (const Attachment *)at), &left);
    }
}

void mirror_give_out(Gpu *gpu, Mapping *mapping) {
    Mapping *left = NULL;
    give_out_one(mapping, &left);
    mirror_give_out_attached(gpu, left);
}
