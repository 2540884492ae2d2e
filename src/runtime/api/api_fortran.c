/* The routines of openacc_lib.h that take variables of any type and rank, which come with a
 * descriptor as ISO_Fortran_binding.h has it in flang. */
#include "openacc.h"

#include "heddle_abi.h"
#include "runtime/data/host_range.h"
#include "runtime/error.h"

#include <stdint.h>
#include <string.h>
#include <sys/resource.h>

enum { FORTRAN_STRUCT = 42, FORTRAN_C_POINTER = 41 };

typedef struct {
    char *first;
    size_t element_bytes;
    int version;
    unsigned char rank;
    signed char type;
    unsigned char attribute, extra;
    struct {
        ptrdiff_t lower, extent, stride;
    } axes[];
} FortranObject;

/* flang keeps on the stack the local arrays that other compilers make static or take from the heap.
 * Linux lets the main thread's grow up to the nearest mapping, which is 128 MiB away at least. */
void heddle_fortran_start(void (*flush)(int unit)) {
    static const rlim_t wanted = (rlim_t)120 << 20;
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < wanted) {
        stack.rlim_cur = stack.rlim_max < wanted ? stack.rlim_max : wanted;
        setrlimit(RLIMIT_STACK, &stack);
    }
    flush_before_errors(flush);
}

static long integer_of(const FortranObject *number) {
    int64_t wide = 0;
    int shift = 64 - 8 * (int)number->element_bytes;
    if (number->rank || shift < 0)
        fail((HeddleSite){0}, "an OpenACC routine was given no integer for a size or a queue");
    memcpy(&wide, number->first, number->element_bytes);
    return (int64_t)((uint64_t)wide << shift) >> shift;
}

/* `bytes` from its first element on; without them, from its lowest address to its highest. */
static HostRange range_of_object(const FortranObject *data, const FortranObject *bytes) {
    if (bytes)
        return (HostRange){data->first, (size_t)integer_of(bytes)};
    HostRange range = {data->first, data->first ? data->element_bytes : 0};
    for (int k = 0; k < data->rank && range.bytes; k++) {
        ptrdiff_t span = (data->axes[k].extent - 1) * data->axes[k].stride;
        if (data->axes[k].extent < 0)
            fail((HeddleSite){0}, "an OpenACC routine needs a size for an array of assumed size");
        range.start += span < 0 ? span : 0;
        range.bytes = data->axes[k].extent ? range.bytes + (size_t)(span < 0 ? -span : span) : 0;
    }
    return range;
}

/* A `c_ptr` holds an address, and any other variable lies at one. */
static void *address_in(const FortranObject *object) {
    void *address = object->first;
    if (!object->rank && object->element_bytes == sizeof address &&
        (object->type == FORTRAN_STRUCT || object->type == FORTRAN_C_POINTER))
        memcpy((void *)&address, object->first, sizeof address);
    return address;
}

#define DATA_ROUTINE(name)                                                                         \
    void heddle_fortran_##name(const FortranObject *data, const FortranObject *bytes) {            \
        HostRange range = range_of_object(data, bytes);                                            \
        acc_##name(range.start, range.bytes);                                                      \
    }

/* With two arguments, the second is the queue. */
#define DATA_ROUTINES(name)                                                                        \
    DATA_ROUTINE(name)                                                                             \
    void heddle_fortran_##name##_async(const FortranObject *data, const FortranObject *bytes,      \
                                       const FortranObject *queue) {                               \
        HostRange range = range_of_object(data, queue ? bytes : NULL);                             \
        acc_##name##_async(range.start, range.bytes, queue_of(queue ? queue : bytes));             \
    }

#define COPY_ROUTINES(name)                                                                        \
    void heddle_fortran_##name##_async(const FortranObject *to, const FortranObject *from,         \
                                       const FortranObject *bytes, const FortranObject *queue) {   \
        acc_##name##_async(address_in(to), address_in(from), (size_t)integer_of(bytes),            \
                           queue_of(queue));                                                       \
    }                                                                                              \
    void heddle_fortran_##name(const FortranObject *to, const FortranObject *from,                 \
                               const FortranObject *bytes, const FortranObject *queue) {           \
        heddle_fortran_##name##_async(to, from, bytes, queue);                                     \
    }

static int queue_of(const FortranObject *queue) {
    return queue ? (int)integer_of(queue) : acc_async_sync;
}

DATA_ROUTINES(copyin)
DATA_ROUTINES(create)
DATA_ROUTINES(copyout)
DATA_ROUTINES(copyout_finalize)
DATA_ROUTINES(delete)
DATA_ROUTINES(delete_finalize)
DATA_ROUTINES(update_device)
DATA_ROUTINES(update_self)
DATA_ROUTINE(pcopyin)
DATA_ROUTINE(present_or_copyin)
DATA_ROUTINE(pcreate)
DATA_ROUTINE(present_or_create)
COPY_ROUTINES(memcpy_to_device)
COPY_ROUTINES(memcpy_from_device)
COPY_ROUTINES(memcpy_device)

int heddle_fortran_is_present(const FortranObject *data, const FortranObject *bytes) {
    HostRange range = range_of_object(data, bytes);
    return acc_is_present(range.start, range.bytes) != 0;
}

void *heddle_fortran_malloc(const FortranObject *bytes) {
    return acc_malloc((size_t)integer_of(bytes));
}

void heddle_fortran_free(const FortranObject *device) {
    acc_free(address_in(device));
}

void heddle_fortran_map_data(const FortranObject *host, const FortranObject *device,
                             const FortranObject *bytes) {
    acc_map_data(address_in(host), address_in(device), (size_t)integer_of(bytes));
}

void heddle_fortran_unmap_data(const FortranObject *host) {
    acc_unmap_data(address_in(host));
}

void *heddle_fortran_deviceptr(const FortranObject *host) {
    return acc_deviceptr(address_in(host));
}

void *heddle_fortran_hostptr(const FortranObject *device) {
    return acc_hostptr(address_in(device));
}

void heddle_fortran_memcpy_d2d_async(const FortranObject *to, const FortranObject *from,
                                     const FortranObject *bytes, int to_number, int from_number,
                                     int queue) {
    acc_memcpy_d2d_async(to->first, from->first, (size_t)integer_of(bytes), to_number, from_number,
                         queue);
}

void heddle_fortran_memcpy_d2d(const FortranObject *to, const FortranObject *from,
                               const FortranObject *bytes, int to_number, int from_number) {
    acc_memcpy_d2d(to->first, from->first, (size_t)integer_of(bytes), to_number, from_number);
}

/* Fortran counts from 1. */
int heddle_fortran_wait_any(int count, int *queues) {
    int index = acc_wait_any(count, queues);
    return index < 0 ? index : index + 1;
}

int heddle_fortran_wait_any_device(int count, int *queues, int number) {
    int index = acc_wait_any_device(count, queues, number);
    return index < 0 ? index : index + 1;
}

void heddle_fortran_get_property_string(int number, int type, int property,
                                        const FortranObject *string) {
    const char *value =
        acc_get_property_string(number, (acc_device_t)type, (acc_device_property_t)property);
    memset(string->first, ' ', string->element_bytes);
    if (value)
        memcpy(string->first, value, strnlen(value, string->element_bytes));
}

static size_t current_property(acc_device_property_t property) {
    acc_device_t type = acc_get_device_type();
    return acc_get_property(acc_get_device_num(type), type, property);
}

size_t heddle_fortran_get_memory(void) {
    return current_property(acc_property_memory);
}

size_t heddle_fortran_get_free_memory(void) {
    return current_property(acc_property_free_memory);
}
