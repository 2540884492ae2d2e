/* Uses what IR text 2 added, and a function of a file without directives. It prints what its
 * sequential C does, and includes nothing. */
int printf(const char *format, ...);
int weigh(int x);

enum { N = 37 };
typedef struct {
    int n, steps[2];
    int *values;
} List;

static void named_levels(int *to, const int *from) {
#pragma acc kernels loop gang vector copy(to[0:N])
    for (int i = 1; i < N; i++)
        to[i] = from[i - 1] + i;
}

static long inferred_sum(const List *list) {
    long sum = 0;
#pragma acc parallel loop copyin(list[0:1], list->values[0:list->n])
    for (int i = 0; i < list->n; i++)
        sum += weigh(list->values[i]) + list->steps[i % 2];
    return sum;
}

static int missed_value(int *values) {
    int last = 0;
#pragma acc parallel copy(values[0:N])
    {
        last = 0;
#pragma acc loop
        for (int i = 0; i < N; i++)
            values[i] += last + 1;
    }
    return last;
}

int main(void) {
    int values[N] = {5};
    named_levels(values, values);
    int last = missed_value(values);
    printf("%d %d %ld\n", values[N - 1], last, inferred_sum(&(List){N, {1, 3}, values}));
    return 0;
}
