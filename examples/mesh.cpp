// Advection on a mesh, as frameworks write it: one parallel_for serves every lambda.
//
//     heddlec++ -O2 mesh.cpp -o mesh && HEDDLE_LOG=plan ./mesh limited
//
// The scheme is chosen at run time, and each kernel is compiled for the one that it meets.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

struct View {
    double *data;
    int width;
    double &operator()(int i, int j) const { return data[j * width + i]; }
};

template <class Body> void parallel_for(int first, int end, int rows, Body body) {
#pragma acc parallel loop collapse(2) async
    for (int j = 0; j < rows; ++j)
        for (int i = first; i < end; ++i)
            body(i, j);
}

enum class Scheme { upwind, limited };

static double minmod(double a, double b) {
    return a * b <= 0 ? 0 : std::abs(a) < std::abs(b) ? a : b;
}

int main(int argc, char **argv) {
    const Scheme scheme = argc > 1 && !std::strcmp(argv[1], "limited") ? Scheme::limited : Scheme::upwind;
    const int n = 128, cells = n * n;
    const double courant = 0.4;
    std::vector<double> density(cells), fluxes(cells);
    for (int j = 0; j < n; ++j)
        std::fill_n(&density[j * n + n / 4], n / 4, 1.0);
    const View q{density.data(), n}, flux{fluxes.data(), n};

#pragma acc data copy(q.data[0:cells]) create(flux.data[0:cells])
    {
        for (int step = 0; step < 50; ++step) {
            parallel_for(2, n - 1, n, [=](int i, int j) {
                double face = q(i - 1, j);
                if (scheme == Scheme::limited)
                    face += (1 - courant) / 2 * minmod(q(i, j) - face, face - q(i - 2, j));
                flux(i, j) = courant * face;
            });
            parallel_for(2, n - 2, n, [=](int i, int j) { q(i, j) += flux(i, j) - flux(i + 1, j); });
        }
#pragma acc wait
    }
    const double mass = std::accumulate(density.begin(), density.end(), 0.0);
    std::printf("mass %.6f, peak %.6f\n", mass, *std::max_element(density.begin(), density.end()));
    return std::abs(mass - cells / 4) > 1e-6;
}
