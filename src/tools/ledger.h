/* The profiler's books: a row of totals for each kernel and transfer, and the first calls in full.
 * Their size does not grow with the number of calls. Callers take turns. */
#ifndef HEDDLE_LEDGER_H
#define HEDDLE_LEDGER_H

#include "backend/gpu/model/plan.h"
#include "jit/guard.h"
#include "jit/jit.h"

enum { ROW_KERNEL, ROW_HOST_REGION, ROW_UPLOAD, ROW_DOWNLOAD };

/* The model's figures for one kernel, at the size of its first launch. */
typedef struct {
    Guard guard;
    double iterations; /* 0 until then */
    double us, bytes, flops;
} Estimate;

typedef struct {
    const void *owner, *detail; /* with `line` and `kind`, whatever tells rows apart */
    long line, kind;
} RowKey;

typedef struct {
    RowKey key;
    int number;
    Text description;  /* the fields of its record that never change */
    JitRegion *region; /* on the host, in the row of its generic version */
    bool has_sought_region;
    VECTOR(Estimate) estimates;
    double calls, timed_calls, us, predicted_us, bytes, flops, compile_us;
    double repeats; /* transfers of the same bytes as the one before */
    const void *last_host;
    size_t last_bytes;
} Row;

/* A call that a device has yet to time. */
typedef struct {
    Row *row;
    Device *device;
    DeviceEvent *start, *end;
    const void *stream;
    double predicted_us;
} Timing;

Arena *ledger_arena(void);

/* A new row has an empty description. */
Row *ledger_row(RowKey key);

/* A call that the host's clock timed. */
void ledger_add_call(Row *row, double start_us, double us);
void ledger_add_compilation(Row *row, double start_us, double us);

/* Each is kept once. */
void ledger_add_remark(const Diagnostic *remark);

/* Around the enqueuing of a call. */
Timing ledger_begin(Row *row, DeviceQueue *queue);
void ledger_end(const Timing *timing, DeviceQueue *queue);

/* Waits for the device's calls, and gives up its events. NULL stands for every device. */
void ledger_settle(Device *device);

/* Writes the records; unless `is_last`, only if they are a second old. */
void ledger_save(bool is_last);

#endif
