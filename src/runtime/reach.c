/* This is off the hot path: only a pointer whose data is absent gets this far. */
#include "runtime/reach.h"

#include "analysis/footprint.h"
#include "runtime/transfer.h"

#include <string.h>

typedef struct {
    Work *work;
    const HeddleRegionCall *call;
    const JitSignature *signature;
} Launch;

static bool read_argument(void *context, int index, int64_t offset, size_t bytes, void *value) {
    const Launch *launch = context;
    const HeddleArgument *argument = &launch->call->arguments[index];
    bool is_scalar = launch->signature->ir->parameters.items[index].sharing != IR_BY_VALUE;
    if (!argument->value.pointer || (launch->signature->parameters[index].written && !is_scalar))
        return false;
    const char *host = (const char *)argument->value.pointer + offset;
    Mapping *mapping = mapping_find(launch->work->gpu, host, bytes);
    if (mapping && mapping_covers(mapping, host, bytes)) {
        transfer_read(launch->work, mapping, host, bytes, value);
        return true;
    }
    /* Past the start of what a pointer leads to, host memory is not known to exist. */
    bool is_readable = argument->bytes ? offset >= 0 && (size_t)offset + bytes <= argument->bytes
                                       : argument->kind == HEDDLE_ARGUMENT_POINTER &&
                                             !allocation_find(launch->work->gpu, host);
    if (!mapping && is_readable)
        memcpy(value, host, bytes);
    return !mapping && is_readable;
}

static bool is_absent(const Scope *scope, const HeddleArgument *argument) {
    Gpu *gpu = scope->work.gpu;
    const char *pointer = argument->value.pointer;
    if (argument->kind != HEDDLE_ARGUMENT_POINTER || !pointer || mapping_locate(gpu, pointer) ||
        (argument->anchor && mapping_find(gpu, argument->anchor, 1)) ||
        allocation_find(gpu, pointer) || empty_section_exists(gpu, pointer))
        return false;
    return true;
}

static bool is_in_piece(const Pieces *pieces, size_t count, const char *pointer) {
    for (size_t k = 0; k < count; k++)
        if ((uintptr_t)pointer - (uintptr_t)pieces->items[k].start < pieces->items[k].bytes)
            return true;
    return false;
}

/* Pointers into one array must share one copy of it. True if two pieces were made the same. */
static bool merge_overlap(Piece *a, Piece *b) {
    char *a_end = a->start + a->bytes, *b_end = b->start + b->bytes;
    if (a->start >= b_end || b->start >= a_end || (a->start == b->start && a_end == b_end))
        return false;
    a->start = b->start = a->start < b->start ? a->start : b->start;
    a->bytes = b->bytes = (size_t)((a_end > b_end ? a_end : b_end) - a->start);
    return true;
}

static void merge_overlaps(Pieces *pieces, size_t first) {
    for (bool merged = true; merged;) {
        merged = false;
        for (size_t a = first; a < pieces->count; a++)
            for (size_t b = a + 1; b < pieces->count; b++)
                merged |= merge_overlap(&pieces->items[a], &pieces->items[b]);
    }
}

static void add_piece(Scope *scope, Launch *launch, int index) {
    int count = launch->signature->own_count;
    const HeddleArgument *argument = &launch->call->arguments[index];
    IrValue values[count];
    for (int k = 0; k < count; k++)
        values[k].integer = launch->call->arguments[k].value.integer;
    Footprint footprint;
    if (!footprint_find(launch->signature->ir, index,
                        &(FootprintInputs){values, read_argument, launch}, &footprint))
        return;
    char *base = argument->value.pointer;
    *pieces_add(&scope->implicit) = (Piece){
        argument->name, launch->signature->parameters[index].written ? HEDDLE_COPY : HEDDLE_COPYIN,
        .start = base + footprint.first, .bytes = (size_t)(footprint.end - footprint.first),
        .base = base};
}

void reach_add_pieces(Scope *scope, const HeddleRegionCall *call, const JitSignature *signature) {
    Launch launch = {&scope->work, call, signature};
    size_t objects = scope->implicit.count;
    for (int k = 0; k < signature->own_count; k++) {
        const HeddleArgument *argument = &call->arguments[k];
        if (signature->parameters[k].passing == JIT_AS_GIVEN && is_absent(scope, argument) &&
            !is_in_piece(&scope->implicit, objects, argument->value.pointer))
            add_piece(scope, &launch, k);
    }
    merge_overlaps(&scope->implicit, objects);
}

Mapping *reach_find_mapping(const Scope *scope, const void *pointer) {
    for (size_t k = 0; k < scope->implicit.count; k++)
        if (scope->implicit.items[k].base == pointer && scope->implicit.items[k].mapping)
            return scope->implicit.items[k].mapping;
    return NULL;
}
