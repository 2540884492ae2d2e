// Strings, tables of addresses, and structs and bit-fields of odd sizes act as they do on the host.
#include "../Inputs/loops.hpp"

#include <algorithm>
#include <string_view>

constexpr int n = 40;

template <class F> void check(F operation) {
    long got[n];
#pragma acc parallel loop copyout(got)
    for (int i = 0; i < n; ++i)
        got[i] = operation(i);
    for (int i = 0; i < n; ++i)
        REQUIRE(got[i] == operation(i));
}

static void strings() {
    static constexpr char text[] = "hello world";
    check([](int i) { return std::find(text, text + 11, char('a' + i)) - text; });
    check([](int i) {
        const std::string_view word = "abcabd";
        long sum = 0;
        for (auto at = word.begin(); at != word.end();) {
            sum = sum * 5 + *at++;
            if (sum % 7 == i % 7 && at != word.end())
                ++at;
        }
        return sum;
    });
}

static double u[n], v[n];
static const int low[] = {1, 2}, high[] = {3, 4};

static void addresses() {
    check([](int i) {
        const int *rows[] = {low, high};
        const char *words[] = {"ab", "cd", "ef"};
        return rows[i % 2][i / 2 % 2] + words[i % 3][1];
    });
#pragma acc parallel loop copy(u, v)
    for (int i = 0; i < n; ++i) {
        double *fields[] = {u, v};
        for (int k = 0; k < 2; ++k)
            fields[k][i] += i + k;
    }
    REQUIRE(u[7] == 7 && v[7] == 8);
}

template <class T> struct Triple { T x, y, z; };

template <class T> Triple<T> turned(Triple<T> given, bool turns) {
    if (turns)
        return {given.z, T(-given.x), given.y};
    return given;
}

template <class T> void triples() {
    const Triple<T> captured = {5, -6, 7};
    check([=](int i) {
        Triple<T> all[] = {{T(i), T(-i), T(7 * i)}, captured, turned(captured, i % 3)};
        all[i % 2] = turned(all[i % 3], i % 5);
        long sum = 0;
        for (const auto &one : all)
            sum = sum * 31 + one.x + 3 * one.y + 5 * one.z;
        return sum;
    });
}

static void bit_fields() {
    struct [[gnu::packed]] Cell {
        int kind : 5, level : 19;
        char after;
    };
    check([](int i) {
        Cell cells[2] = {{1, 2, 3}, {4, 5, 6}};
        cells[i % 2].kind = i % 32 - 16;
        cells[i / 2 % 2].level -= 1000 * i;
        return cells[0].kind + 3 * cells[0].level + 7 * cells[1].level + cells[i % 2].after;
    });
}

int main() {
    strings();
    addresses();
    triples<signed char>();
    triples<short>();
    bit_fields();
}
