/* What every generated program includes: its inputs, its output, and functions for it to call. */
#include <math.h>
#include <stddef.h>
#include <sys/mman.h>

/* Subscripts stay below USED; the rest leaves room to pass an array at an offset. */
enum { USED = 12100, SIZE = USED + 16 };

/* It has no padding, so all of its bytes can be compared. */
typedef struct {
    double x;
    float y;
    short z;
    unsigned char u, v;
} Record;

#define INPUTS(X)                                                                                  \
    X(signed_char, signed char, 1)                                                                 \
    X(unsigned_char, unsigned char, 1)                                                             \
    X(short, short, 1)                                                                             \
    X(unsigned_short, unsigned short, 1)                                                           \
    X(int, int, 1)                                                                                 \
    X(unsigned, unsigned, 1)                                                                       \
    X(long, long, 1)                                                                               \
    X(unsigned_long, unsigned long, 1)                                                             \
    X(float, float, 0.37)                                                                          \
    X(double, double, 0.37)

/* These are in support.c, which is compiled once. */
#define DECLARE_FILL(name, type, scale) void fill_##name(type array[], unsigned seed);
INPUTS(DECLARE_FILL)
void fill_Record(Record array[], unsigned seed);
void announce(int seed);
void print_hash(const char *label, const void *array, size_t bytes);

/* FENCED ints are whole pages. Memory that `fenced` gives is never freed. */
enum { FENCED = 4096, FENCE_BYTES = FENCED * sizeof(int) };

/* Memory that starts, or else ends, at pages that fault. */
static inline void *fenced(size_t bytes, int at_end) {
    size_t whole = (bytes + FENCE_BYTES - 1) / FENCE_BYTES * FENCE_BYTES;
    char *all = (char *)mmap(NULL, FENCE_BYTES + whole + FENCE_BYTES, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(all + FENCE_BYTES, whole, PROT_READ | PROT_WRITE);
    return all + FENCE_BYTES + (at_end ? whole - bytes : 0);
}

/* From -100 to 100. */
static inline int noise(unsigned salt, unsigned i) {
    unsigned mixed = (i + 1) * 2654435761U + salt * 40503U;
    return (int)((mixed ^ mixed >> 15) % 201) - 100;
}

#define FILL(array, count, salt, scale)                                                            \
    for (int at = 0; at < (count); at++)                                                           \
    (array)[at] = noise(salt, at) * (scale)

static inline void fill_records(Record array[], unsigned count, unsigned salt) {
    for (unsigned i = 0; i < count; i++)
        array[i] = (Record){noise(salt, i) * 0.37, (float)noise(salt + 1, i) * 0.37F,
                            (short)noise(salt + 2, i), (unsigned char)i, 1};
}

static const int lattice_steps[5] = {0, 1, -1, 2 * 3, [4] = -7};
static const float lattice_weights[2][5] = {{4.0F / 9, 0.1F, 2}, {1.0 / 36, -3, 0, 7, 0.5}};

static inline double tame_double(double x) {
    return fabs(x) < 1000 ? x : 0.75;
}

static inline float tame_float(float x) {
    if (x > -1000 && x < 1000)
        return x;
    return -1.25f;
}

static inline unsigned count_bits(unsigned x) {
    unsigned count = 0;
    for (x &= 63; x; x >>= 1)
        count += x & 1;
    return count;
}

static inline void scramble(unsigned *x, unsigned by) {
    *x = *x * 31 + by;
}
