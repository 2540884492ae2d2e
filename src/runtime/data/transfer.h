/* Moving a mapping's bytes, and attaching the pointers among them.
 *
 * Copies step over attached pointers, so the host never gets a device address and the device never
 * loses one. Callers hold the GPU's lock; each function may drop it meanwhile. */
#ifndef HEDDLE_TRANSFER_H
#define HEDDLE_TRANSFER_H

#include "runtime/data/mapping.h"
#include "runtime/data/section.h"

typedef enum { TO_DEVICE, TO_HOST } Direction;

/* Before a copy of the host's memory at `host`. Without -gpu=pinned this costs one load. */
void pinned_prepare(Device *device, const void *host);

/* The mapping covers the range. */
void transfer(Work *work, Mapping *mapping, Direction direction, const char *name, void *start,
              size_t bytes);

/* The same for a need, without its gaps. */
void transfer_elements(Work *work, Mapping *mapping, Direction direction, const Need *need);

/* Uploads an array of pointers, but only at attach_flush, when those that are attached by then go
 * as device addresses. */
void transfer_table(const Work *work, const char *start, size_t bytes);

/* Gives the device other bytes than the host has at `start`, where no pointer is attached. */
void transfer_write(Work *work, Mapping *mapping, const void *start, size_t bytes,
                    const void *value);

void transfer_zeros(Work *work, Mapping *mapping, void *start, size_t bytes);

/* What the device holds there when the work's queue gets to it. It may have to wait for that. */
void transfer_read(Work *work, Mapping *mapping, const void *start, size_t bytes, void *value);

/* The value of the host pointer at `pointer`. */
const void *read_pointer(const void *pointer);

/* Orders addresses for qsort. */
int compare_addresses(const void *a, const void *b);

/* Makes the device copy of the pointer at `pointer` point to device data. `section` starts that
 * data, or is NULL. False, having done nothing, unless the pointer and the data are present. */
bool attach(Work *work, const void *pointer, const void *section);

/* Counts one more attachment if the pointer's device copy still leads to its data; else false. */
bool attach_again(Work *work, const void *pointer);

/* Like attach, for a pointer that needs no translation: a null one, or one to managed memory. It is
 * counted, and the result is true, only if it was attached before. */
bool attach_unchanged(Work *work, const void *pointer);

void detach(Work *work, const void *pointer, bool finalize);

/* After an update of the range: attaches anew the pointers there that the host has changed. */
void attach_changed(Work *work, const void *start, size_t bytes);

/* The functions above only keep the books. This writes the pointers that they have changed, in one
 * copy for all that adjoin. */
void attach_flush(Work *work);

#endif
