/* What the emulator and a kernel built for it share. Every kernel is compiled with this file and
 * prelude.h before it, so it includes nothing. */
#ifndef HEDDLE_EMULATOR_KERNEL_ABI_H
#define HEDDLE_EMULATOR_KERNEL_ABI_H

/* A device address holds the number of its allocation above an offset, and is no valid host
 * address. The allocation starts halfway through that window, so a stray index stays inside the
 * window and cannot land in a neighbour. It starts no more aligned than CUDA promises. */
#define EMULATED_WINDOW_BITS 38
#define EMULATED_FIRST_WINDOW (1ULL << 17)
#define EMULATED_START_OFFSET ((1ULL << (EMULATED_WINDOW_BITS - 1)) + 256)

typedef unsigned long long EmulatedAddress;

typedef enum { EMULATED_LOAD, EMULATED_STORE, EMULATED_LOAD_READ_ONLY } EmulatedAccess;

/* An access that ends within `open_bytes` of its kind needs no further check. */
typedef struct {
    char *bytes;
    EmulatedAddress open_bytes[3];
} EmulatedWindow;

typedef struct {
    unsigned x, y, z;
} EmulatedIndex;

/* What the running thread sees. A `site` is "FILE:LINE". */
typedef struct {
    EmulatedIndex thread, block, block_size, grid_size;
    EmulatedAddress stack_end;
    const EmulatedWindow *windows;
    EmulatedAddress window_count;
    void *(*access)(EmulatedAddress address, EmulatedAddress bytes, unsigned alignment,
                    EmulatedAccess kind, const char *site);
    void (*barrier)(const char *site, int ordinal);
    void (*warp_barrier)(const char *site, unsigned mask);
    unsigned (*shuffle)(const char *site, unsigned mask, unsigned value, int lane, int width);
    void (*trap)(const char *site, const char *reason);
    int (*print)(const char *site, const char *format, ...);
    void *(*allocate)(EmulatedAddress bytes);
    void (*release)(const char *site, EmulatedAddress address);
} EmulatedMachine;

typedef struct {
    void *start;
    EmulatedAddress bytes;
    const char *name;
} EmulatedSharedArray;

/* Holds a kernel's argument in its first bytes. */
typedef unsigned long long EmulatedArgument;

/* What an image exports, as `emulated_kernel`. */
typedef struct {
    const char *name;
    void (*run)(const EmulatedArgument *arguments);
    int thread_limit, synchronizes, parameter_count;
    const unsigned char *parameter_bytes;
    const EmulatedSharedArray *const *shared_begin, *const *shared_end;
    const void *elf_header;
    EmulatedMachine *machine;
} EmulatedKernel;

#endif
