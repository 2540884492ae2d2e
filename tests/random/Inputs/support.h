/* What every generated program includes: its inputs, its output, and functions for it to call. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Subscripts stay below USED; the rest leaves room to pass an array at an offset. */
enum { USED = 12100, SIZE = USED + 16 };

/* It has no padding, so all of its bytes can be compared. */
typedef struct {
    double x;
    float y;
    short z;
    unsigned char u, v;
} Record;

static inline int input(unsigned seed, unsigned i) {
    unsigned mixed = (i + 1) * 2654435761u + seed * 40503u;
    return (int)((mixed ^ mixed >> 15) % 201) - 100;
}

#define FILL(array, member, scale, seed)                                                           \
    for (int i = 0; i < SIZE; i++)                                                                 \
    array[i] member = input(seed, i) * (scale)

static inline void print_hash(const char *label, const void *array, size_t bytes) {
    unsigned long hash = 0;
    for (size_t i = 0; i < bytes; i++)
        hash = hash * 1000003 + ((const unsigned char *)array)[i];
    printf("%s %016lx\n", label, hash);
}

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
