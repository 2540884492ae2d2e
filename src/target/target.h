/* Descriptions of GPUs: the limits that a launch must keep, and the rates that the model prices. */
#ifndef HEDDLE_TARGET_TARGET_H
#define HEDDLE_TARGET_TARGET_H

#include <stdbool.h>
#include <stdint.h>

/* What the driver reports of a GPU. */
typedef struct {
    char name[256];
    int architecture; /* 90 for sm_90 */
    int sm_count, clock_mhz;
    int threads_per_sm, blocks_per_sm, registers_per_sm, shared_bytes_per_sm;
    int64_t l2_bytes, memory_bytes;
    int memory_clock_mhz, memory_bus_bits;
    int fp32_per_fp64; /* the ratio of their rates */
} GpuAttributes;

typedef struct {
    const char *key; /* "h100" */
    GpuAttributes gpu;
} Target;

/* A shipped description by its key, or NULL. */
const Target *target_named(const char *key);

/* The shipped description of this GPU, or else one derived from its attributes. */
Target target_describe(const GpuAttributes *gpu);

/* Blocks that one SM holds at once; 0 if such a block cannot run. */
int target_resident_blocks(const Target *target, int threads, int registers, int shared_bytes);

#endif
