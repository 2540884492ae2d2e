/* Regions with one mistake each, chosen by the first argument. */
#include <stdio.h>
#include <string.h>

enum { COUNT = 300 };
static double a[COUNT], b[COUNT];

static void carried(void) {
#pragma acc parallel loop copy(a)
    for (int i = 1; i < COUNT; i++)
        a[i] = a[i - 1] + 1;
}

static void shifted(void) {
#pragma acc parallel loop copy(a)
    for (int i = 0; i < COUNT - 1; i++)
        a[i] = a[i + 1];
}

static void lost_sum(void) {
    double sum = 0;
#pragma acc parallel loop copyin(a) firstprivate(sum)
    for (int i = 0; i < COUNT; i++)
        sum += a[i];
    b[0] = sum;
}

static void unguarded_total(void) {
#pragma acc parallel loop copyin(a) copy(b)
    for (int i = 0; i < COUNT; i++)
        b[i % 2] += a[i];
}

static void shared_temporary(void) {
    static double pair[2];
#pragma acc parallel loop copyin(a) copyout(b) create(pair)
    for (int i = 0; i < COUNT; i++) {
        for (int k = 0; k < 2; k++)
            pair[k] = a[i] + k;
        b[i] = pair[0] * pair[1];
    }
}

/* Each thread has its own `last`, so no memory is raced for: the result is just different. */
static void carried_scalar(void) {
    double last = 0;
#pragma acc parallel loop copyin(a) copyout(b)
    for (int i = 0; i < COUNT; i++) {
        b[i] = last;
        last = a[i];
    }
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"carried", carried},
                 {"shifted", shifted},
                 {"lost_sum", lost_sum},
                 {"unguarded_total", unguarded_total},
                 {"shared_temporary", shared_temporary},
                 {"carried_scalar", carried_scalar}};
    for (int i = 0; i < COUNT; i++)
        a[i] = 2 * i + 1;
    for (size_t k = 0; count > 1 && k < sizeof cases / sizeof *cases; k++)
        if (strcmp(words[1], cases[k].name) == 0)
            cases[k].run();
    puts("finished");
    return 0;
}
