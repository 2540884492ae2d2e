/* The hot path only looks its pointers up; all else is for those whose data is absent. */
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
    return argument->kind == HEDDLE_ARGUMENT_POINTER && pointer &&
           !(argument->anchor && mapping_find(gpu, argument->anchor, 1)) &&
           !mapping_led_into(gpu, pointer) &&
           !allocation_find(gpu, argument->anchor ? argument->anchor : pointer) &&
           !empty_section_exists(gpu, pointer);
}

static bool is_in_piece(const Pieces *pieces, size_t count, const char *pointer) {
    for (size_t k = 0; k < count; k++)
        if ((uintptr_t)pointer - (uintptr_t)pieces->items[k].start < pieces->items[k].bytes)
            return true;
    return false;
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
    /* The end of present data stands for that, unless all that is reached lies beyond it. */
    if ((footprint.first < 0 || footprint.first == footprint.end) &&
        mapping_locate(scope->work.gpu, base))
        return;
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
}
