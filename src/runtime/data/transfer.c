/* Copies between a mapping's two sides. Every write to the device passes here, which is what keeps
 * the mirrors true. */
#include "runtime/data/transfer.h"

#include "base/log.h"
#include "jit/observer.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Work *work;
    Mapping *mapping;
    Direction direction;
    bool may_mirror; /* as the mapping was claimed */
} Moving;

/* An asynchronous copy reads the host later, so it can be recorded only if it takes a snapshot. */
static bool is_worth_a_snapshot(const Mapping *mapping, size_t bytes) {
    return bytes <= LARGEST_WHOLE_MIRROR && !mapping->mirror.is_given_out &&
           (mapping->mirror.is_watched ||
            (!mapping->exposed && mapping_bytes(mapping) <= LARGEST_WHOLE_MIRROR));
}

/* True if the copy must take a snapshot. */
static bool note_upload(const Work *work, Mapping *mapping, const char *start,
                        const DeviceBox *box) {
    size_t offset = (size_t)(start - mapping->host), span = device_box_span(box);
    bool is_async = work->stream != DEVICE_SYNC_STREAM;
    HOLD(&work->gpu->lock);
    if (is_async && (!is_worth_a_snapshot(mapping, span) ||
                     device_streams_writing(work->device, start, span))) {
        mirror_forget(mapping, offset, span);
        return false;
    }
    bool has_mirror = mapping->mirror.lines.count || mapping_bytes(mapping) <= LARGEST_WHOLE_MIRROR;
    for (size_t plane = 0; has_mirror && plane < box->planes; plane++)
        for (size_t row = 0, at = plane * box->plane_pitch; row < box->rows;
             row++, at += box->pitch)
            mirror_record(work->gpu, mapping, offset + at, start + at, box->width);
    return is_async;
}

static inline void copy_box(void *context, char *start, const DeviceBox *box) {
    const Moving *moving = context;
    Work *work = moving->work;
    Mapping *mapping = moving->mapping;
    DeviceQueue *queue = work_queue(work);
    char *device = mapping_translate(mapping, start);
    work_check(work, mapping->name,
               moving->direction == TO_HOST ? device_copy_box(queue, false, start, device, box)
               : moving->may_mirror && note_upload(work, mapping, start, box)
                   ? device_upload_box_now(queue, device, start, box)
                   : device_copy_box(queue, true, device, start, box));
}

/* A slot brings its first value along, and takes its last back. */
static bool travels_in_slot(const Mapping *mapping, size_t bytes) {
    return mapping->is_in_slot && !mapping->structured && !mapping->dynamic &&
           !mapping->attachments.root && bytes == mapping_bytes(mapping);
}

/* A copy as the log, NV_ACC_TIME and the tools see it. */
typedef struct {
    ObservedTransfer observed;
    double began;
} Booking;

static bool copies_are_booked(void) {
    return log_enabled(LOG_DATA) || work_is_timed() || observer;
}

APART static void begin_booking(Booking *booking, Work *work, Direction direction, const char *name,
                                const void *start, size_t bytes) {
    if (log_enabled(LOG_DATA))
        log_line(LOG_DATA, "data %s: %s %s, %zu bytes", site_text(work->site).text,
                 direction == TO_DEVICE ? "upload" : "download", name, bytes);
    *booking = (Booking){{work->site, name, observer ? work_queue(work) : NULL,
                          direction == TO_DEVICE, start, bytes},
                         work_clock(work)};
    if (observer && observer->transfer_begins)
        observer->transfer_begins(&booking->observed);
}

APART static void end_booking(const Work *work, const Booking *booking) {
    const ObservedTransfer *observed = &booking->observed;
    work_time(work, observed->to_device ? TIMED_UPLOAD : TIMED_DOWNLOAD, observed->bytes,
              booking->began);
    if (observer && observer->transfer_ends)
        observer->transfer_ends(observed);
}

WHOLE void transfer_elements(Work *work, Mapping *mapping, Direction direction, const Need *need) {
    size_t bytes = 0;
    char *start = need_run(need, 0, &bytes);
    bytes *= need_run_count(need);
    Moving moving = {work, mapping, direction, !mapping->mirror.is_given_out};
    mapping_claim(work->gpu, mapping);
    pinned_prepare(work->device, start);
    Booking booking;
    bool is_booked = copies_are_booked();
    if (is_booked)
        begin_booking(&booking, work, direction, need->name, start, bytes);
    if (!travels_in_slot(mapping, bytes))
        boxes_visit(need, &mapping->attachments, copy_box, &moving);
    else if (direction == TO_HOST)
        device_slot_address_to(mapping->allocation.block, start);
    if (is_booked)
        end_booking(work, &booking);
    mapping_give_back(work->gpu, mapping);
}

void transfer(Work *work, Mapping *mapping, Direction direction, const char *name, void *start,
              size_t bytes) {
    transfer_elements(work, mapping, direction, &(Need){name, .start = start, .bytes = bytes});
}

void transfer_write(Work *work, Mapping *mapping, const void *start, size_t bytes,
                    const void *value) {
    if (mapping_bytes(mapping) <= LARGEST_WHOLE_MIRROR)
        mirror_record(work->gpu, mapping, (size_t)((const char *)start - mapping->host), value,
                      bytes);
    else
        mirror_forget(mapping, (size_t)((const char *)start - mapping->host), bytes);
    mapping_claim(work->gpu, mapping);
    work_check(
        work, mapping->name,
        device_upload_now(work_queue(work), mapping_translate(mapping, start), value, bytes));
    mapping_give_back(work->gpu, mapping);
}

void transfer_zeros(Work *work, Mapping *mapping, void *start, size_t bytes) {
    mirror_record(work->gpu, mapping, (size_t)((char *)start - mapping->host), NULL, bytes);
    mapping_claim(work->gpu, mapping);
    work_check(work, mapping->name,
               device_fill(work_queue(work), mapping_translate(mapping, start), 0, bytes));
    mapping_give_back(work->gpu, mapping);
}

void transfer_read(Work *work, Mapping *mapping, const void *start, size_t bytes, void *value) {
    size_t offset = (size_t)((const char *)start - mapping->host);
    if (mapping->mirrored && mirror_read(work->gpu, mapping, offset, value, bytes))
        return;
    mapping_claim(work->gpu, mapping);
    work_check(work, mapping->name,
               device_download(work_queue(work), value, mapping_translate(mapping, start), bytes));
    work_wait(work, work->stream);
    bool is_settled = !device_busy_streams(work->device);
    mapping_give_back(work->gpu, mapping);
    if (is_settled && !mapping->exposed)
        mirror_record(work->gpu, mapping, offset, value, bytes);
}

/* ---- Attaching ---- */

const void *read_pointer(const void *pointer) {
    const void *value = NULL;
    memcpy((void *)&value, pointer, sizeof value); /* it may lie in a packed struct */
    return value;
}

static void write_later(const Work *work, const void *pointer) {
    Addresses *unwritten = work_unwritten(work);
    *list_add(unwritten) = pointer;
}

void transfer_table(const Work *work, const char *start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(void *))
        write_later(work, start + at);
}

static Mapping *holder_of(Gpu *gpu, const void *pointer) {
    Mapping *holder = mapping_find(gpu, pointer, sizeof(void *));
    return holder && mapping_covers(holder, pointer, sizeof(void *)) ? holder : NULL;
}

/* The device address for a host pointer that is about to be stored on the device, or NULL. */
static const void *target_of(Gpu *gpu, const void *value, const void *section,
                             uintptr_t *allocation) {
    Mapping *target = section ? mapping_find(gpu, section, 1) : mapping_locate(gpu, value);
    if (!target)
        return NULL;
    *allocation = target->allocation.block ? target->allocation.range.start : 0;
    mapping_point_to(gpu, target);
    return mapping_translate(target, value);
}

static void count_attachment(Work *work, Mapping *holder, const void *pointer,
                             const void *device_value, uintptr_t allocation) {
    Attachment *attachment = attachment_at(holder, pointer);
    if (!attachment) {
        RangeNode *spare = work->gpu->spare_attachments;
        work->gpu->spare_attachments = spare ? spare->lower : NULL;
        attachment = spare ? (Attachment *)spare : allocate(sizeof *attachment);
        *attachment = (Attachment){.count = 0};
        range_set(&attachment->range, pointer, sizeof(void *));
        range_insert(&holder->attachments, &attachment->range);
    }
    attachment->host_value = read_pointer(pointer);
    holder->rows.is_current &= attachment->device_value && attachment->allocation == allocation;
    attachment->allocation = allocation;
    if (attachment->device_value != device_value) {
        attachment->device_value = device_value;
        attachment->count = 0;
        attachment->is_written = false;
    }
    attachment->count++;
    Mapping *target = holder->mirror.gives_out ? mapping_attached(work->gpu, attachment) : NULL;
    if (target)
        mirror_give_out(work->gpu, target);
    if (!attachment->is_written) /* if another thread is about to, it may yet be too late */
        write_later(work, pointer);
}

bool attach(Work *work, const void *pointer, const void *section) {
    if (!holder_of(work->gpu, pointer))
        return false;
    uintptr_t allocation = 0;
    const void *device_value = target_of(work->gpu, read_pointer(pointer), section, &allocation);
    Mapping *holder = holder_of(work->gpu, pointer); /* finding the target may have waited */
    if (!device_value || !holder)
        return false;
    count_attachment(work, holder, pointer, device_value, allocation);
    return true;
}

bool attach_again(Work *work, const void *pointer) {
    const Mapping *holder = holder_of(work->gpu, pointer);
    Attachment *attachment = holder ? attachment_at(holder, pointer) : NULL;
    const Allocation *target =
        attachment ? (Allocation *)range_find(&work->gpu->allocations, attachment->allocation, 1)
                   : NULL;
    if (!target || !target->mapping ||
        mapping_translate(target->mapping, read_pointer(pointer)) != attachment->device_value)
        return false;
    attachment->count++;
    if (!attachment->is_written)
        write_later(work, pointer);
    return true;
}

APART bool attach_unchanged(Work *work, const void *pointer) {
    Mapping *holder = holder_of(work->gpu, pointer);
    if (!holder)
        return false;
    const void *value = read_pointer(pointer);
    if (attachment_at(holder, pointer)) {
        count_attachment(work, holder, pointer, value, 0);
        return true;
    }
    const void *held = NULL;
    if (!holder->mirrored ||
        !mirror_read(work->gpu, holder, (size_t)((const char *)pointer - holder->host),
                     (void *)&held, sizeof held) ||
        held != value)
        write_later(work, pointer);
    return false;
}

void detach(Work *work, const void *pointer, bool finalize) {
    Mapping *holder = holder_of(work->gpu, pointer);
    Attachment *attachment = holder ? attachment_at(holder, pointer) : NULL;
    if (!attachment || !attachment->count)
        return;
    attachment->count = finalize ? 0 : attachment->count - 1;
    if (!attachment->count)
        write_later(work, pointer);
}

void attach_changed(Work *work, const void *start, size_t bytes) {
    const char *at = start;
    const char *end = at + bytes;
    while (at < end) {
        Mapping *holder = mapping_find(work->gpu, at, 1);
        const Attachment *attachment =
            holder ? (Attachment *)range_find(&holder->attachments, (uintptr_t)at, end - at) : NULL;
        if (!attachment)
            return;
        const char *pointer = holder->host + (attachment->range.start - holder->range.start);
        at = pointer + sizeof(void *);
        if (read_pointer(pointer) != attachment->host_value && !attach(work, pointer, NULL))
            detach(work, pointer, true);
    }
}

/* What the pointer's device copy is about to get. */
static const char *settle_pointer(Gpu *gpu, Mapping *holder, const char *pointer) {
    Attachment *attachment = attachment_at(holder, pointer);
    if (attachment && attachment->count) {
        attachment->is_written = true;
        return attachment->device_value;
    }
    if (attachment) {
        range_remove(&holder->attachments, &attachment->range);
        attachment->range.lower = gpu->spare_attachments;
        gpu->spare_attachments = &attachment->range;
        holder->rows.is_current = false;
    }
    return read_pointer(pointer);
}

/* Uploads the first of the sorted pointers with those that adjoin it, and gives how many of the
 * list that took. Their values take their places there. */
static size_t write_run(Work *work, const char **pointers, size_t count) {
    const char *start = pointers[0], *end = start;
    Mapping *holder = holder_of(work->gpu, start);
    if (!holder)
        return 1;
    size_t taken = 0, words = 0;
    do {
        do
            taken++;
        while (taken < count && pointers[taken] == end);
        pointers[words++] = settle_pointer(work->gpu, holder, end);
        end += sizeof end;
    } while (taken < count && pointers[taken] == end && mapping_covers(holder, end, sizeof end));
    size_t bytes = (size_t)(end - start);
    mirror_record(work->gpu, holder, (size_t)(start - holder->host), (const void *)pointers, bytes);
    mapping_claim(work->gpu, holder);
    Booking booking;
    if (words > 1)
        begin_booking(&booking, work, TO_DEVICE, holder->name, start, bytes);
    work_check(work, holder->name,
               device_upload_now(work_queue(work), mapping_translate(holder, start),
                                 (const void *)pointers, bytes));
    if (words > 1)
        end_booking(work, &booking);
    mapping_give_back(work->gpu, holder);
    return taken;
}

int compare_addresses(const void *a, const void *b) {
    uintptr_t one = (uintptr_t)read_pointer(a), other = (uintptr_t)read_pointer(b);
    return (one > other) - (one < other);
}

WHOLE static void write_all(Work *work, Addresses *unwritten) {
    if (unwritten->count > 1)
        qsort((void *)unwritten->items, unwritten->count, sizeof *unwritten->items,
              compare_addresses);
    for (size_t done = 0; done < unwritten->count;)
        done += write_run(work, unwritten->items + done, unwritten->count - done);
    unwritten->count = 0;
}

void attach_flush(Work *work) {
    if (work_unwritten(work)->count)
        write_all(work, work_unwritten(work));
}
