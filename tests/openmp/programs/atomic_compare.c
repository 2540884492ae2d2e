/* `atomic compare`: extrema in both spellings, and one winner for each slot. */
#include "../../check.h"

enum { N = 500, SLOTS = 7 };

int main(void) {
    int values[N], least = 999, slots[SLOTS] = {0}, winners = 0, too_low = 0;
    float most = -1;
    for (int i = 0; i < N; i++)
        values[i] = pattern(i);
    values[77] = -5, values[300] = 200;
#pragma omp target teams distribute parallel for map(least, most) reduction(+ : winners, too_low)
    for (int i = 0; i < N; i++) {
        int before;
        float own = (float)values[i], after;
#pragma omp atomic compare
        least = values[i] < least ? values[i] : least;
#pragma omp atomic compare capture
        {
            if (most < own)
                most = own;
            after = most;
        }
#pragma omp atomic compare capture
        {
            before = slots[i % SLOTS];
            if (slots[i % SLOTS] == 0) {
                slots[i % SLOTS] = i + 1;
            }
        }
        winners += before == 0;
        too_low += after < own;
    }
    CHECK(least, -5);
    CHECK(most, 200);
    CHECK(winners, SLOTS);
    CHECK(too_low, 0);
    for (int k = 0; k < SLOTS; k++)
        CHECK_AT(k, (slots[k] - 1) % SLOTS, k);
    return 0;
}
