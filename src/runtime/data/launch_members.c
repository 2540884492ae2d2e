/* A launch's dealings with mirrors (mirror.h). It first reads back the members that it wants and
 * the host does not know, then forgets what its region may store, and takes what is left. */
#include "runtime/data/map_plan.h"

#include "runtime/data/transfer.h"

#include <string.h>

/* A line is read back 8 times, and once more for every 64 uses. Asynchronous launches wait only for
 * lines that have never been known, and only so often on a GPU. */
enum { READ_BACK_COST = 64, MOST_DEBT = 7 * READ_BACK_COST, MOST_STALLS = 64 };

/* A host address in terms of its mapping, which need not cover it. */
typedef struct {
    Mapping *mapping; /* NULL where it is not known */
    const char *host;
} Whereabouts;

static inline Whereabouts follow(Gpu *gpu, Whereabouts from, int64_t offset) {
    const Attachment *attachment =
        from.mapping ? mirror_attachment(gpu, from.mapping, offset_by(from.host, offset)) : NULL;
    return attachment ? (Whereabouts){mapping_attached(gpu, attachment), attachment->host_value}
                      : (Whereabouts){0};
}

/* Where the last pointer on the way to the place leads. */
static inline Whereabouts find_holder(const MapPlan *plan, const Member *place) {
    Gpu *gpu = plan->work->gpu;
    const Argument *argument = &plan->arguments[place->holder];
    Whereabouts at = {argument->mapping, argument->given.value.pointer};
    if (takes_scalar_value(&plan->signature->parameters[place->holder]))
        at = follow(gpu, at, 0);
    for (int k = 0; k < place->hops; k++)
        at = follow(gpu, at, place->via[k]);
    if (at.mapping && !mapping_bytes(at.mapping)) /* it has been withdrawn */
        at.mapping = NULL;
    return at;
}

/* ---- Reading back; each gives NULL, or why it cannot ---- */

/* What a synchronous launch has just uploaded is still the host's, attached pointers aside. */
static bool take_from_host(const MapPlan *plan, Mapping *mapping, const char *host, size_t bytes) {
    Gpu *gpu = plan->work->gpu;
    const Attachment *attachment =
        bytes == sizeof(void *) ? mirror_attachment(gpu, mapping, host) : NULL;
    if (plan->work->stream != DEVICE_SYNC_STREAM ||
        (!attachment && range_find(&mapping->attachments, (uintptr_t)host, bytes)))
        return false;
    for (const Need *need = plan->needs->items; need < plan->needs->items + plan->needs->count;
         need++) {
        if (!need->was_uploaded || need->mapping != mapping ||
            !range_contains(need_range(need), (HostRange){(char *)host, bytes}))
            continue;
        size_t offset = (size_t)(host - mapping->host);
        mirror_line(mapping, offset);
        mirror_line(mapping, offset + bytes - 1);
        mirror_record(gpu, mapping, offset,
                      attachment ? (const void *)&attachment->device_value : host, bytes);
        return true;
    }
    return false;
}

static const char *read_line_back(Work *work, Mapping *mapping, size_t offset) {
    Gpu *gpu = work->gpu;
    MirrorLine *line = mirror_line(mapping, offset);
    if (line->debt > MOST_DEBT)
        return "kernels keep writing there, and reading it back each time would cost too much";
    if (work->stream != DEVICE_SYNC_STREAM &&
        (line->was_known || gpu->mirrors.stalls == MOST_STALLS))
        return "reading it back would hold up an asynchronous launch";
    gpu->mirrors.stalls += work->stream != DEVICE_SYNC_STREAM;
    line->debt += READ_BACK_COST;
    size_t start = line->offset, rest = mapping_bytes(mapping) - start;
    size_t bytes = rest < MIRROR_LINE_BYTES ? rest : MIRROR_LINE_BYTES;
    char held[MIRROR_LINE_BYTES];
    mapping_claim(gpu, mapping);
    work_wait_each(work, device_busy_streams(work->device));
    work_check(work, mapping->name,
               device_download(work_queue(work), held, mapping->device + start, bytes));
    work_wait(work, work->stream);
    mapping_give_back(gpu, mapping);
    /* No round ends while this launch is open, so stores that others have begun are still seen. */
    mirror_record(gpu, mapping, start, held, bytes);
    return NULL;
}

static const char *read_back(const MapPlan *plan, Mapping *mapping, size_t offset, size_t bytes) {
    if (mirror_awaits_store(plan->work->gpu, mapping) ||
        take_from_host(plan, mapping, mapping->host + offset, bytes))
        return NULL;
    const char *obstacle = read_line_back(plan->work, mapping, offset);
    bool straddles = offset % MIRROR_LINE_BYTES + bytes > MIRROR_LINE_BYTES;
    return obstacle || !straddles ? obstacle
                                  : read_line_back(plan->work, mapping, offset + bytes - 1);
}

/* ---- Reading ---- */

static const char *read_unmapped(const MapPlan *plan, const Member *member, void *to) {
    const Argument *holder = &plan->arguments[member->holder];
    const HeddleArgument *given = &holder->given;
    HostRange place = {offset_by(given->value.pointer, member->offset),
                       (size_t)ir_type_bytes(member->type)};
    if (member->hops)
        return "a pointer on the way to it is not attached, or may have been changed on the device";
    if (given->kind != HEDDLE_ARGUMENT_FIRSTPRIVATE || !range_contains(holder->reach, place))
        return "it lies in memory that no data clause has mapped, or in several parts";
    memcpy(to, place.start, place.bytes);
    return NULL;
}

static inline const char *read_mapped(const MapPlan *plan, Whereabouts at,
                                      const WantedMember *wanted, bool may_wait, void *to) {
    Gpu *gpu = plan->work->gpu;
    Mapping *mapping = at.mapping;
    const char *host = offset_by(at.host, wanted->member.offset);
    if (!mapping_covers(mapping, host, wanted->bytes))
        return "it is not present";
    if (mapping->mirror.is_given_out)
        return "the program has its device address, so any code may change it";
    if (mapping->claimed)
        return "another thread is copying it";
    if (!wanted->is_safe_from_reals && mirror_misses_reals(gpu, mapping))
        return "kernels store floating-point values there, which a load of its type may see";
    size_t offset = (size_t)(host - mapping->host);
    mapping->mirror.is_watched = true;
    if (mirror_read(gpu, mapping, offset, to, wanted->bytes))
        return NULL;
    const char *obstacle = may_wait ? read_back(plan, mapping, offset, wanted->bytes) : NULL;
    if (obstacle || !mirror_read(gpu, mapping, offset, to, wanted->bytes))
        return obstacle ? obstacle : "this launch, or one that goes with it, may write there";
    return NULL;
}

/* The base of a section may lie in another array's memory, so an attachment tells if there is one.
 */
static void locate_target(Gpu *gpu, Whereabouts at, const Member *member, MemberValue *value) {
    const char *pointer = read_pointer(value->bytes), *inside = pointer;
    const Attachment *attachment =
        at.mapping ? attachment_at(at.mapping, offset_by(at.host, member->offset)) : NULL;
    if (attachment && attachment->device_value == pointer)
        inside = offset_by(NULL, (long)attachment->allocation);
    else if (at.mapping && at.mapping->mirror.has_new_pointers)
        inside = NULL;
    const Allocation *allocation = inside ? allocation_find(gpu, inside) : NULL;
    value->allocation = allocation ? allocation->range.start : 0;
    value->extent = allocation ? allocation->range.end - (uintptr_t)pointer : 0;
}

/* After the first time, only those that were known. */
static void read_members(const MapPlan *plan, bool is_first, bool may_wait) {
    const WantedMembers *wanted = &plan->signature->members;
    const Member *previous = NULL;
    Whereabouts at = {0};
    for (int k = 0; k < wanted->count; k++) {
        const Member *member = &wanted->items[k].member;
        MemberValue *value = &plan->members->items[k];
        if (!is_first && value->obstacle)
            continue;
        if (!previous || !are_siblings(previous, member))
            at = find_holder(plan, member);
        previous = member;
        value->obstacle = at.mapping
                              ? read_mapped(plan, at, &wanted->items[k], may_wait, value->bytes)
                              : read_unmapped(plan, member, value->bytes);
        if (is_first && !value->obstacle && member->type == IR_POINTER)
            locate_target(plan->work->gpu, at, member, value);
    }
}

static void begin_members(const MapPlan *plan, bool may_wait) {
    const WantedMembers *wanted = &plan->signature->members;
    for (plan->members->count = 0; plan->members->count < (size_t)wanted->count;) {
        plan->arguments[wanted->items[plan->members->count].member.holder].members = plan->members;
        list_add(plan->members);
    }
    read_members(plan, true, may_wait);
}

/* ---- Forgetting ---- */

/* True if the launch's own members may have been among it. */
static bool note_store(const MapPlan *plan, const RegionStore *store) {
    Gpu *gpu = plan->work->gpu;
    const Member *place = &store->place;
    Whereabouts at = place->holder == NO_HOLDER ? (Whereabouts){0} : find_holder(plan, place);
    Mapping *mapping = at.mapping;
    if (!mapping) {
        /* An argument without a mapping is a copy of its own, or memory that is the program's. */
        bool is_blind = place->holder == NO_HOLDER || place->hops ||
                        plan->arguments[place->holder].given.kind == HEDDLE_ARGUMENT_VALUE ||
                        takes_scalar_value(&plan->signature->parameters[place->holder]);
        if (is_blind)
            mirror_note_blind_store(gpu, store->only_reals);
        return is_blind;
    }
    const char *host = offset_by(at.host, place->offset);
    bool is_exact = store->bytes && mapping_covers(mapping, host, (size_t)store->bytes);
    uint64_t blind_stores = gpu->mirrors.blind_stores;
    if (store->escapes && mapping->exposed)
        mirror_make_reachable(gpu, mapping);
    mirror_note_store(gpu, mapping, is_exact ? (size_t)(host - mapping->host) : 0,
                      is_exact ? (size_t)store->bytes : mapping_bytes(mapping), store->only_reals);
    return mapping->mirror.is_watched || blind_stores != gpu->mirrors.blind_stores;
}

void plan_bind_members(const MapPlan *plan) {
    const JitSignature *signature = plan->signature;
    Gpu *gpu = plan->work->gpu;
    gpu->mirrors.open_launches++;
    if (signature->members.count)
        begin_members(plan, true);
    bool may_have_lost = signature->stores->moves_pointers;
    vector_each(store, &signature->stores->list)
        may_have_lost |= note_store(plan, store);
    for (int k = 0; signature->stores->moves_pointers && k < signature->count; k++)
        mirror_give_out_attached(gpu, plan->arguments[k].mapping);
    if (may_have_lost)
        read_members(plan, false, false);
}

void plan_release_members(const MapPlan *plan) {
    MirrorClock *clock = &plan->work->gpu->mirrors;
    clock->round += --clock->open_launches == 0;
}

void plan_guess_members(const MapPlan *plan) {
    begin_members(plan, false);
}

bool plan_members_hold(const MapPlan *plan) {
    const WantedMembers *wanted = &plan->signature->members;
    for (int k = 0; k < wanted->count; k++) {
        const MemberValue *value = &plan->members->items[k];
        Whereabouts at = find_holder(plan, &wanted->items[k].member);
        char now[sizeof value->bytes];
        if (!value->obstacle &&
            (!at.mapping || read_mapped(plan, at, &wanted->items[k], false, now) ||
             memcmp(now, value->bytes, wanted->items[k].bytes) != 0))
            return false;
    }
    return true;
}
