// A class template maps itself, and its member functions hold regions that use `this`.
#include "../Inputs/loops.hpp"

#include <array>
#include <complex>

template <class T> class Signal {
    T *values;
    int size;

public:
    explicit Signal(int n) : values(new T[n]()), size(n) {
        #pragma acc enter data copyin(this[0:1]) copyin(values[0:n])
    }
    ~Signal() {
        #pragma acc exit data delete(values[0:size]) delete(this[0:1])
        delete[] values;
    }
    T weight(int i) const { return T(i % 3); }
    void add(const std::array<T, 3> terms) {
        #pragma acc parallel loop present(this[0:1], values[0:size]) copyin(terms)
        for (int i = 0; i < size; ++i)
            for (const T &term : terms)
                values[i] += term * weight(i);
    }
    double energy() const {
        double sum = 0;
        #pragma acc parallel loop present(this[0:1], values[0:size]) reduction(+:sum)
        for (int i = 0; i < size; ++i)
            sum += std::real(values[i]) * std::real(values[i]) + std::imag(values[i]) * std::imag(values[i]);
        return sum;
    }
};

int main() {
    Signal<float> real(3000);
    real.add({1, 2, 3});
    REQUIRE(real.energy() == 1000 * (36 + 144));
    Signal<std::complex<double>> wave(300);
    wave.add({{{1, 0}, {0, 2}, {2, 2}}});
    REQUIRE(wave.energy() == 100 * (25 + 100));
}
