/* RUN: %heddlecc -std=c89 -pedantic -O2 -Wall -Wextra -Wshadow -Wconversion -Wcast-qual \
 * RUN:   -Wswitch-default -Wredundant-decls -Wmissing-prototypes -Werror -c %s -o %t.o 2> %t.out
 * RUN: env HEDDLE_HOST_CC=clang %heddlecc -std=c89 -pedantic -O2 -Wall -Wextra -Wshadow -Werror \
 * RUN:   -c %s -o %t.o 2>> %t.out
 * RUN: test ! -s %t.out
 *
 * A source that draws no warning from the host compiler draws none from heddlecc. */
#define SAME(a, b) ((a) == (b))

static double twice(double x) {
    return 2 * x;
}

void only_clauses_use_these(const double *a, int n, int queue);
void only_clauses_use_these(const double *a, int n, int queue) {
#pragma acc enter data copyin(a[0 : n]) async(queue)
}

int regions(double *a, int n);
int regions(double *a, int n) {
    int i, j, width = 32;
    double scratch;
#pragma acc data copy(a[0 : n * n])
#pragma acc data present(a[0 : n])
#pragma acc kernels loop independent private(scratch)
    for (i = 0; i < n; i++) {
#pragma acc loop vector(width)
        for (j = 0; j < n; j++) {
            scratch = twice(i);
            a[i * n + j] = scratch;
        }
    }
    switch (n) {
    case 0:
        n++;
        /* fall through */
    default:
        return SAME(n, n);
    }
}
