/* Reference counts, and the copies that go with their first rise and last fall. */
#include "runtime/data/data.h"

#include "runtime/data/nvc_data.h"
#include "runtime/data/transfer.h"

static const char enter_advice[] = "; copy or create it in an enclosing data construct, or with "
                                   "enter data";

bool data_copies_in(const Need *need) {
    return need->action == HEDDLE_COPY || need->action == HEDDLE_COPYIN;
}

static bool copies_out(const Need *need) {
    return (need->action == HEDDLE_COPY || need->action == HEDDLE_COPYOUT) &&
           !(need->flags & HEDDLE_CONSTANT);
}

bool data_creates(const Need *need) {
    if (need->flags & HEDDLE_MUST_BE_PRESENT)
        return false;
    return data_copies_in(need) || need->action == HEDDLE_COPYOUT || need->action == HEDDLE_CREATE;
}

static bool is_pointer_only(const Need *need) {
    return need->action == HEDDLE_ATTACH || need->action == HEDDLE_DETACH;
}

bool data_is_empty_section(const Need *need) {
    return !need->bytes && !is_pointer_only(need) && !(need->flags & HEDDLE_UNBOUNDED);
}

static bool is_one_total(const Need *first, const Need *end, size_t bytes) {
    for (const Need *need = first; need < end; need++)
        if (!need->is_total || need->bytes != bytes || !copies_out(need) ||
            need->flags & HEDDLE_ZERO)
            return false;
    return true;
}

static Mapping *create_for(Work *work, Need *first, const Need *end, size_t bytes) {
    HostRange range = {first->start, bytes};
    Mapping *mapping =
        is_one_total(first, end, bytes)
            ? mapping_create_in_slot(work, first->name, range)
            : mapping_create(work, first->name, range,
                             first->flags & HEDDLE_ALIGNED ? first->base : NULL, NULL);
    mapping->root = first->root;
    mapping->is_guess = end == first + 1 && first->flags & HEDDLE_COUNT_OR_INDEX;
    mapping->is_input = end == first + 1 && first->is_inferred && first->action == HEDDLE_COPYIN;
    for (const Need *need = first; need < end; need++)
        if (need->bytes && (need->flags & HEDDLE_ZERO))
            transfer_zeros(work, mapping, need->start, need->bytes);
    uintptr_t filled = 0;
    for (Need *need = first; need < end; need++) {
        if (!need->bytes || !data_copies_in(need) || (uintptr_t)need->start + need->bytes <= filled)
            continue;
        if (need->is_table)
            transfer_table(work, need->start, need->bytes);
        else /* with its gaps, since later clauses will find those present */
            transfer(work, mapping, TO_DEVICE, need->name, need->start, need->bytes);
        need->was_uploaded = true;
        filled = (uintptr_t)need->start + need->bytes;
    }
    return mapping;
}

/* An inferred need does not make present what a clause says is. */
static bool may_create(const Need *first, const Need *end) {
    bool is_required = false, is_inferred = false;
    for (const Need *need = first; need < end; need++) {
        if (need->bytes && data_creates(need) && !need->is_inferred)
            return true;
        is_inferred |= need->bytes && data_creates(need);
        is_required |= need->bytes && need->action == HEDDLE_PRESENT;
    }
    return is_inferred && !is_required;
}

/* Enters needs that overlap one another, which must share a mapping. They span `bytes`. */
static void enter_group(Work *work, Need *first, const Need *end, size_t bytes, Lifetime lifetime) {
    Mapping *mapping = mapping_find(work->gpu, first->start, bytes);
    if (!mapping && first->pointer && allocation_find(work->gpu, first->start))
        return; /* acc_malloc's memory passes as it is */
    while (mapping && mapping->is_guess && !mapping_covers(mapping, first->start, bytes) &&
           may_create(first, end)) {
        mapping_withdraw(work, mapping);
        mapping = mapping_find(work->gpu, first->start, bytes);
    }
    if (!mapping && may_create(first, end))
        mapping = create_for(work, first, end, bytes);
    first->renews_guess = mapping && mapping->is_guess && lifetime != DYNAMIC &&
                          bytes < mapping_bytes(mapping) && data_creates(first) &&
                          !first->is_inferred && !(first->flags & HEDDLE_COUNT_OR_INDEX);
    if (first->renews_guess)
        transfer(work, mapping, TO_DEVICE, mapping->name, mapping->host, mapping_bytes(mapping));
    for (Need *need = first; need < end; need++) {
        bool is_present = mapping && mapping_covers(mapping, need->start, need->bytes);
        if (!need->bytes || (!is_present && need->action == HEDDLE_NO_CREATE))
            continue;
        if (!is_present)
            fail_absent(work, need->name, need->start, need->bytes,
                        need->is_inferred ? ", though default(present) says that it is"
                                          : enter_advice);
        mapping->structured += lifetime != DYNAMIC;
        mapping->dynamic += lifetime == DYNAMIC;
        mapping->unbounded += lifetime == DYNAMIC && need->flags & HEDDLE_UNBOUNDED;
        mapping_set_base(work->gpu, mapping, need->base);
        mapping_set_pointer(work->gpu, mapping, need->pointer);
        need->mapping = mapping;
    }
}

/* Whether the two are sections of one array, and all from one to the other is absent. */
static bool may_join(const Work *work, const Need *first, const Need *next) {
    return first->base == next->base && first->bytes && next->bytes && data_creates(first) &&
           data_creates(next) && !(first->is_total && next->is_total) &&
           !mapping_find(work->gpu, first->start,
                         (size_t)(next->start - first->start) + next->bytes);
}

/* What a need without bytes does, and what one does with a promise. */
APART static void enter_alone(Work *work, Need *need, Lifetime lifetime) {
    Gpu *gpu = work->gpu;
    if (need->promised)
        nvc_promise(work, need, lifetime);
    else if (data_is_empty_section(need))
        empty_section_count(gpu, need->base, 1);
    else if (need->action == HEDDLE_ATTACH && !need->is_inferred)
        nvc_keep_promise(work, need->pointer, sizeof(void *));
    else if (need->action == HEDDLE_PRESENT && need->bytes)
        nvc_keep_promise(work, need->start, need->bytes);
    else if (need->action == HEDDLE_PRESENT && need->base &&
             !(need->flags & HEDDLE_COUNT_OR_INDEX) && !allocation_find(gpu, need->base) &&
             !empty_section_exists(gpu, need->base))
        fail_absent(work, need->name, need->base, 0, enter_advice);
}

static bool attach_need(Work *work, const Need *need) {
    if (need->mapping)
        return attach(work, need->pointer, need->start);
    if (need->action != HEDDLE_ATTACH && !data_is_empty_section(need))
        return false;
    const void *value = read_pointer(need->pointer);
    if (!value || managed_find(need->start ? need->start : value))
        return !(need->flags & HEDDLE_IF_PRESENT) && attach_unchanged(work, need->pointer);
    /* An empty section may start in the array next to its own. */
    return (need->action != HEDDLE_ATTACH && attach_again(work, need->pointer)) ||
           attach(work, need->pointer, need->start);
}

static bool is_newly_attached(const Work *work, const Need *need) {
    const Mapping *holder = mapping_find(work->gpu, need->pointer, sizeof(void *));
    const Attachment *attachment = holder ? attachment_at(holder, need->pointer) : NULL;
    return need->action == HEDDLE_ATTACH || !attachment || attachment->count == 1;
}

/* An attached array has the host's bounds too. */
APART static void send_bounds(Work *work, const Need *need) {
    char *bounds = offset_by(need->pointer, sizeof(void *));
    size_t bytes = need->descriptor_bytes - sizeof(void *);
    Mapping *holder = mapping_find(work->gpu, bounds, bytes);
    if (holder && mapping_covers(holder, bounds, bytes))
        transfer(work, holder, TO_DEVICE, need->name, bounds, bytes);
}

WHOLE void data_enter(Work *work, Needs *needs, Lifetime lifetime) {
    needs_sort(needs);
    const Need *end = needs->items + needs->count;
    for (Need *need = needs->items; need < end; need++)
        if (!need->bytes || work->gpu->promises.root)
            enter_alone(work, need, lifetime);
    for (Need *first = needs->items, *next = NULL; first < end; first = next) {
        uintptr_t start = (uintptr_t)first->start;
        uintptr_t reach = start + first->bytes;
        for (next = first + 1;
             next < end && ((uintptr_t)next->start < reach ||
                            (lifetime == FOR_LAUNCH && may_join(work, first, next)));
             next++)
            if ((uintptr_t)next->start + next->bytes > reach)
                reach = (uintptr_t)next->start + next->bytes;
        if (first->bytes)
            enter_group(work, first, next, reach - start, lifetime);
    }
    for (const Need *need = needs->items; need < end; need++)
        if (need->flags & HEDDLE_ALWAYS && need->mapping && data_copies_in(need) &&
            !need->was_uploaded && !need->is_table)
            transfer_elements(work, need->mapping, TO_DEVICE, need);
    /* Last, once all that may hold the pointers is present too. */
    for (Need *need = needs->items; need < end; need++) {
        need->attached = need->pointer && attach_need(work, need);
        if (need->descriptor_bytes &&
            (need->attached ? is_newly_attached(work, need) : !need->bytes))
            send_bounds(work, need);
    }
    attach_flush(work);
}

void data_attach(Work *work, const void *pointer) {
    nvc_keep_promise(work, pointer, sizeof(void *));
    attach_need(work, &(Need){.action = HEDDLE_ATTACH, .pointer = pointer});
    attach_flush(work);
}

/* ---- Leaving ---- */

/* The mapping that a need leaves, or NULL. It waits out another thread's claim. */
static Mapping *mapping_left(const Work *work, const Need *need, Lifetime lifetime) {
    if (lifetime != DYNAMIC) {
        while (need->mapping && need->mapping->claimed)
            mapping_await_claims(work->gpu);
        return need->mapping;
    }
    Mapping *mapping = need->bytes ? mapping_find(work->gpu, need->start, need->bytes) : NULL;
    if (mapping ? !mapping_covers(mapping, need->start, need->bytes)
                : need->bytes && need->flags & HEDDLE_MUST_BE_PRESENT && !need->mapping)
        fail_absent(work, need->name, need->start, need->bytes, "");
    return mapping;
}

static bool leaves(const Need *need, const Mapping *mapping, Lifetime lifetime) {
    if (lifetime != DYNAMIC)
        return need->mapping == mapping;
    return need->bytes && mapping_covers(mapping, need->start, need->bytes);
}

/* Whether an earlier need of the group has already brought these bytes back. */
static bool is_copied_by(const Need *need, const Need *earlier) {
    return earlier && !earlier->gap_depth &&
           need->start + need->bytes <= earlier->start + earlier->bytes;
}

/* Leaves all needs from `first` on that lie in its mapping, and gives the next. */
static Need *exit_group(Work *work, Mapping *mapping, Need *first, const Need *end,
                        Lifetime lifetime) {
    bool was_entered = mapping->dynamic || mapping->permanent;
    Need *next = first;
    for (; next < end && (next == first || (uintptr_t)next->start < mapping->range.end); next++) {
        if (!leaves(next, mapping, lifetime)) {
            if (next->bytes && lifetime == DYNAMIC)
                fail_absent(work, next->name, next->start, next->bytes, "");
        } else if (lifetime != DYNAMIC) {
            mapping->structured--;
        } else if (!was_entered) {
            next->attached = false;
        } else if (mapping->dynamic) {
            mapping->dynamic = next->flags & HEDDLE_FINALIZE ? 0 : mapping->dynamic - 1;
            mapping->unbounded -= mapping->unbounded && next->flags & HEDDLE_UNBOUNDED;
        }
    }
    if (first->renews_guess && !mapping->is_guess) {
        if (mapping->exposed && !(first->flags & HEDDLE_CONSTANT))
            transfer(work, mapping, TO_HOST, mapping->name, mapping->host, mapping_bytes(mapping));
        mapping->is_guess = true;
    }
    if (mapping->maker == work->batch)
        mapping->maker = NULL;
    /* By the standard, a pointer without bounds holds nothing of its data. */
    bool is_held = mapping->structured || mapping->permanent;
    bool comes_back = !is_held && !mapping->is_guess && mapping->dynamic <= mapping->unbounded;
    const Need *copied = NULL;
    for (const Need *need = first; need < next; need++) {
        if (!(comes_back || need->flags & HEDDLE_ALWAYS) || !leaves(need, mapping, lifetime) ||
            !copies_out(need) || is_copied_by(need, copied))
            continue;
        transfer_elements(work, mapping, TO_HOST, need);
        copied = need;
    }
    if (!is_held && !mapping->dynamic)
        mapping_destroy(work, mapping);
    else /* a construct that still holds the data keeps its own attachments too */
        for (Need *need = first; need < next; need++)
            need->flags &= need->bytes ? ~HEDDLE_FINALIZE : ~0;
    return next;
}

WHOLE void data_exit(Work *work, Needs *needs, Lifetime lifetime) {
    const Need *end = needs->items + needs->count;
    if (lifetime == DYNAMIC)
        needs_sort(needs);
    for (Need *need = needs->items; need < end; need++) {
        if (lifetime == DYNAMIC)
            need->attached = need->pointer != NULL;
        if (lifetime == DYNAMIC ? (need->flags & HEDDLE_UNBOUNDED && !need->bytes) ||
                                      !mapping_find(work->gpu, need->start, 1)
                                : need->promised > 0)
            nvc_end_promise(work->gpu, need, lifetime);
    }
    for (Need *need = needs->items; need < end;) {
        Mapping *mapping = mapping_left(work, need, lifetime);
        need = mapping ? exit_group(work, mapping, need, end, lifetime) : need + 1;
    }
    /* Last, so that nothing is written into a holder that has just been removed. */
    for (const Need *need = needs->items; need < end; need++) {
        if (need->attached)
            detach(work, need->pointer, need->flags & HEDDLE_FINALIZE);
        if (data_is_empty_section(need))
            empty_section_count(work->gpu, need->base, -1);
    }
    attach_flush(work);
}

void data_detach(Work *work, const void *pointer, bool finalize) {
    detach(work, pointer, finalize);
    attach_flush(work);
}

void data_abandon(HeddleSite site, const Needs *needs) {
    for (const Need *need = needs->items; need < needs->items + needs->count; need++) {
        if (!need->mapping || !copies_out(need))
            continue;
        report(site, "warning",
               "the device was shut down inside this data region, so '%s' is not copied back",
               need->name);
        return;
    }
}

/* ---- Updating ---- */

static void update_elements(Work *work, Mapping *mapping, const Need *need) {
    Direction direction = need->action == HEDDLE_UPDATE_DEVICE ? TO_DEVICE : TO_HOST;
    if (direction == TO_HOST && (need->flags & HEDDLE_CONSTANT))
        return;
    transfer_elements(work, mapping, direction, need);
    size_t runs = direction == TO_DEVICE && mapping->attachments.root ? need_run_count(need) : 0;
    for (size_t run = 0, bytes = 0; run < runs; run++) {
        const char *start = need_run(need, run, &bytes);
        attach_changed(work, start, bytes);
    }
    attach_flush(work);
}

static void update_within_mapping(Work *work, const Need *need, char *start, size_t bytes) {
    Mapping *mapping = mapping_find(work->gpu, start, bytes);
    if (!mapping && (need->flags & HEDDLE_IF_PRESENT))
        return;
    if (!mapping || !mapping_covers(mapping, start, bytes))
        fail_absent(work, need->name, start, bytes, ", so it cannot be updated");
    update_elements(work, mapping,
                    &(Need){need->name, need->action, need->flags, start, .bytes = bytes});
}

/* The rows of one block, mapped one by one through their pointers, are present as a block too. */
static void update_range(Work *work, const Need *need, char *start, size_t bytes) {
    size_t covered = 0;
    for (const Mapping *next;
         covered < bytes && (next = mapping_find(work->gpu, start + covered, 1));)
        covered = next->range.end - (uintptr_t)start;
    while (bytes) {
        const Mapping *first = covered >= bytes ? mapping_find(work->gpu, start, 1) : NULL;
        size_t part = first ? first->range.end - (uintptr_t)start : bytes;
        part = part < bytes ? part : bytes;
        update_within_mapping(work, need, start, part);
        start += part;
        bytes -= part;
    }
}

/* The pointer itself where it is present, as OpenACC has it; else what it leads into. */
static void update_bare_pointer(Work *work, const Need *need) {
    if (need->pointer && mapping_find(work->gpu, need->pointer, sizeof(void *))) {
        update_range(work, need, (char *)need->pointer, sizeof(void *));
        return;
    }
    bool may_be_absent = need->flags & HEDDLE_IF_PRESENT;
    const Mapping *mapping = may_be_absent ? mapping_led_into(work->gpu, need->base)
                                           : mapping_locate(work->gpu, need->base);
    if (mapping)
        update_range(work, need, mapping->host, mapping_bytes(mapping));
    else if (need->base && !may_be_absent && !managed_find(need->base))
        fail_absent(work, need->name, need->base, 0, ", so it cannot be updated");
}

void data_update(Work *work, const Needs *needs) {
    for (const Need *need = needs->items; need < needs->items + needs->count; need++) {
        if (!(need->flags & HEDDLE_IF_PRESENT))
            nvc_keep_promise(work, need->start, need->bytes);
        if (need->flags & HEDDLE_UNBOUNDED)
            update_bare_pointer(work, need);
        Mapping *mapping = need->bytes ? mapping_find(work->gpu, need->start, 1) : NULL;
        if (mapping && mapping_covers(mapping, need->start, need->bytes)) {
            update_elements(work, mapping, need);
            continue;
        }
        for (size_t run = 0, bytes = 0; run < need_run_count(need); run++) {
            char *start = need_run(need, run, &bytes);
            update_range(work, need, start, bytes);
        }
    }
}
