/* Correct regions that give another result if they run twice: an update in place, a reduction, and
 * atomics. The text "</script><script>document.title = 'broken'</script>" is for the profile's page. */
#include <stdio.h>

enum { COUNT = 3000, BINS = 4, STEPS = 10 };
static double values[COUNT];

int main(void) {
    double sum = 100;
    int bins[BINS] = {1, 2, 3, 4};
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop copy(values)
        for (int i = 0; i < COUNT; i++)
            values[i] = values[i] + i;
    }
#pragma acc parallel loop copyin(values) reduction(+:sum)
    for (int i = 0; i < COUNT; i++)
        sum += values[i];
#pragma acc parallel loop copy(bins)
    for (int i = 0; i < COUNT; i++) {
#pragma acc atomic update
        bins[i % BINS]++;
    }
    printf("last %.0f, sum %.0f, bins %d %d\n", values[COUNT - 1], sum, bins[0], bins[BINS - 1]);
    return 0;
}
