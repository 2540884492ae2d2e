/* Copies of calls whose launches are held back. */
#include "runtime/launch/launch.h"

#include <string.h>

static size_t padded(size_t bytes) {
    return bytes + -bytes % _Alignof(max_align_t);
}

static void *keep(char **room, const void *source, size_t bytes) {
    void *copy = bytes ? memcpy(*room, source, bytes) : *room;
    *room += padded(bytes);
    return copy;
}

size_t directive_table_bytes(const HeddleDirective *directive) {
    size_t bytes = padded((size_t)directive->data_count * sizeof(HeddleData));
    for (int k = 0; k < directive->data_count; k++)
        bytes += padded((size_t)directive->data[k].dimension_count * sizeof(HeddleDimension));
    return bytes +
           (directive->wait_count > 0 ? padded((size_t)directive->wait_count * sizeof(int)) : 0);
}

HeddleData *directive_copy(HeddleDirective *copy, char **room, const HeddleDirective *directive) {
    HeddleData *data = keep(room, directive->data, (size_t)directive->data_count * sizeof *data);
    for (int k = 0; k < directive->data_count; k++)
        data[k].dimensions = keep(room, data[k].dimensions,
                                  (size_t)data[k].dimension_count * sizeof(HeddleDimension));
    *copy = *directive;
    copy->data = data;
    if (directive->wait_count > 0)
        copy->waits = keep(room, directive->waits, (size_t)directive->wait_count * sizeof(int));
    return data;
}

static size_t room_needed(const HeddleRegionCall *call) {
    size_t bytes = directive_table_bytes(&call->directive) +
                   padded((size_t)call->argument_count * sizeof(HeddleArgument) + 1);
    for (int k = 0; k < call->argument_count; k++)
        bytes += call->arguments[k].flags & HEDDLE_FLEETING ? padded(call->arguments[k].bytes) : 0;
    return bytes;
}

static void *moved(const void *address, HostRange from, char *to) {
    return range_holds_address(from, address) ? to + ((const char *)address - from.start)
                                              : (void *)address;
}

/* Clauses may name the variable, or a pointer in it. */
static void keep_variable(char **room, HeddleArgument *argument, HeddleData *data, int data_count) {
    HostRange variable = {argument->value.pointer, argument->bytes};
    char *copy = argument->value.pointer = keep(room, variable.start, variable.bytes);
    argument->section = moved(argument->section, variable, copy);
    for (HeddleData *item = data; item < data + data_count; item++) {
        item->start = moved(item->start, variable, copy);
        item->pointer = moved(item->pointer, variable, copy);
        item->root = moved(item->root, variable, copy);
    }
}

/* A region with a `wait` clause is in no unit. */
void copy_call(HeddleRegionCall *copy, CallRoom *room, const HeddleRegionCall *call) {
    int data_count = call->directive.data_count, count = call->argument_count;
    size_t bytes = room_needed(call);
    if (bytes > room->capacity)
        *room = (CallRoom){resize(room->bytes, bytes), bytes};
    char *next = room->bytes;
    *copy = *call;
    HeddleData *data = directive_copy(&copy->directive, &next, &call->directive);
    HeddleArgument *arguments = keep(&next, call->arguments, (size_t)count * sizeof *arguments);
    for (int k = 0; k < count; k++)
        if (arguments[k].flags & HEDDLE_FLEETING)
            keep_variable(&next, &arguments[k], data, data_count);
    copy->arguments = arguments;
}

static bool same_data(const HeddleData *a, const HeddleData *b) {
    for (int k = 0; k < a->dimension_count; k++) {
        const HeddleDimension *mine = &a->dimensions[k], *other = &b->dimensions[k];
        if (mine->first != other->first || mine->length != other->length ||
            mine->stride != other->stride)
            return false;
    }
    return a->start == b->start && a->bytes == b->bytes && a->pointer == b->pointer &&
           a->root == b->root;
}

static bool same_argument(const HeddleArgument *a, const HeddleArgument *b) {
    if (a->flags != b->flags || a->bytes != b->bytes)
        return false;
    if (a->flags & HEDDLE_FLEETING)
        return memcmp(a->value.pointer, b->value.pointer, a->bytes) == 0;
    return a->value.integer == b->value.integer && a->section == b->section;
}

bool same_call(const HeddleRegionCall *a, const HeddleRegionCall *b) {
    bool same = a->directive.enabled == b->directive.enabled &&
                a->directive.queue == b->directive.queue &&
                a->directive.other_gpu == b->directive.other_gpu &&
                a->directive.data_count == b->directive.data_count;
    for (int k = 0; same && k < a->directive.data_count; k++)
        same = same_data(&a->directive.data[k], &b->directive.data[k]);
    for (int k = 0; same && k < a->argument_count; k++)
        same = same_argument(&a->arguments[k], &b->arguments[k]);
    return same;
}
