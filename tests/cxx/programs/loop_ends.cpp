// Loops whose index wraps on its way to `!=`, and steps that count for nothing.
#include "../Inputs/loops.hpp"

#include <climits>

template <class T> void wrapping(T first, T down_to, T up_to) {
    long sum = 0, expected = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (T i = first; i != down_to; --i)
        sum += i % 1000 + 1;
#pragma acc parallel loop collapse(2) reduction(+ : sum)
    for (T j = down_to; j != up_to; ++j)
        for (T i = first; i != down_to; i--)
            sum += j % 1000 * (i % 7);
    for (T i = first; i != down_to; --i) {
        expected += i % 1000 + 1;
        for (T j = down_to; j != up_to; ++j)
            expected += j % 1000 * (i % 7);
    }
    REQUIRE(sum == expected);
}

static void idle_steps(int zero, int most, const int *nowhere) {
    int trips[8];
#pragma acc parallel loop copyout(trips) deviceptr(nowhere)
    for (int i = 0; i < 8; ++i) {
        int count = 0;
        for (int k = 0; k < 10; k += zero)
            if (++count > i)
                break;
        for (int k = 0; k <= most; ++k)
            if (++count > 2 * i + 1)
                break;
        for (int k = 0; k < zero * i; k += 8 / zero)
            count += k;
        for (int k = 0; k < zero * i; k += *nowhere)
            count += k;
        trips[i] = count;
    }
    for (int i = 0; i < 8; ++i)
        REQUIRE(trips[i] == 2 * i + 2);
}

int main(int count, char **) {
    wrapping<unsigned long>(39, -1, 5);
    wrapping<unsigned long>(LONG_MAX + 9UL, LONG_MAX - 4, LONG_MAX + 3UL);
    wrapping<unsigned>(39, -1, 5);
    wrapping<unsigned char>(9, 250, 3);
    wrapping<short>(SHRT_MIN + 5, SHRT_MAX - 3, SHRT_MIN + 2);
    idle_steps(count - 1, INT_MAX / count, nullptr);
}
