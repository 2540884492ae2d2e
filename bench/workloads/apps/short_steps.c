/* Many time steps on a small grid: the cost is in launching, not in the kernels. */
#include "workload.h"

enum { STEPS = 200 };

static void advance(int n, float *height, float *speed) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop collapse(2) present(height[0:n * n], speed[0:n * n])
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                speed[i * n + j] =
                    0.99f * speed[i * n + j] +
                    0.1f * (height[(i - 1) * n + j] + height[(i + 1) * n + j] +
                            height[i * n + j - 1] + height[i * n + j + 1] - 4 * height[i * n + j]);
#pragma acc parallel loop collapse(2) present(height[0:n * n], speed[0:n * n])
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                height[i * n + j] += 0.1f * speed[i * n + j];
    }
}

int main(int argc, char **argv) {
    int n = wants_full_size(argc, argv) ? 256 : 19;
    float *height = random_f32(n * n), *speed = random_f32(n * n);
    Timer timer = {0};
#pragma acc data copy(height[0:n * n], speed[0:n * n])
    while (timer_next(&timer))
        advance(n, height, speed);
    report("short_steps", &timer, checksum_f32(height, n * n));
    return 0;
}
