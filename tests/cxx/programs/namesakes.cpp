// Variables that share a name are told apart.
#include "../Inputs/loops.hpp"

#include <openacc.h>
#include <utility>

constexpr int n = 40;
static double out[n];

namespace left {
int x = 3;
}
namespace right {
int x = 5;
}
struct Owner {
    static inline int x = 7;
};

static void qualified() {
    int x = 9;
#pragma acc serial firstprivate(x) copy(right::x)
    right::x += ++x;
    REQUIRE(x == 9 && right::x == 15);
#pragma acc serial firstprivate(left::x) copy(right::x, Owner::x)
    Owner::x += right::x += ++left::x;
    REQUIRE(left::x == 3 && right::x == 19 && Owner::x == 26);
#pragma acc serial firstprivate(Owner::x) copy(left::x)
    left::x += ++Owner::x;
    REQUIRE(Owner::x == 26 && left::x == 30);
}

template <class... T> void sum_values(T... factors) {
#pragma acc parallel loop
    for (int i = 0; i < n; ++i)
        out[i] = ((factors * i) + ...);
}

template <class... T> void fill(T &&...arrays) {
#pragma acc parallel loop
    for (int i = 0; i < n; ++i)
        ((arrays[i] = i + sizeof arrays[i]), ...);
}

static void packs() {
    sum_values(1, 2.5, 3L, 0.25F);
    REQUIRE(out[4] == 27);
    int whole[n];
    short narrow[n];
    fill(whole, &out[0], narrow);
    REQUIRE(whole[3] == 7 && out[3] == 11 && narrow[3] == 5);
}

struct Totals {
    long first = 1;
    int count = n;
    long last = 2;

    void add() {
#pragma acc parallel loop reduction(+ : first)
        for (int i = 0; i < count; ++i)
            first += i;
#pragma acc parallel loop reduction(+ : last)
        for (int i = 0; i < count; ++i)
            last += i;
#pragma acc parallel loop reduction(+ : first, last)
        for (int i = 0; i < count; ++i)
            first += i, last += count;
    }
};

static void mutated_closure() {
    auto count = [total = 0L](int more) mutable { return total += more; };
#pragma acc data copyin(count) copy(out)
    {
#pragma acc serial
        count(3);
#pragma acc serial
        {
            auto twin = count;
            out[0] = twin(1);
        }
    }
    REQUIRE(out[0] == 4);
    auto more = [total = 0L](int more) mutable { return total += more; };
#pragma acc enter data copyin(more)
#pragma acc serial
    more(5);
#pragma acc serial copy(out)
    {
        auto twin = more;
        out[0] = twin(1);
    }
#pragma acc exit data delete(more)
    REQUIRE(out[0] == 6);
    auto *room = static_cast<double *>(acc_malloc(2 * sizeof(double)));
    auto put = [next = room](double value) mutable { return value ? &(*next++ = value) : next; };
    auto where = [](auto twin) { return twin(0); };
#pragma acc data copyin(put)
    {
#pragma acc serial
        put(3);
#pragma acc serial copy(out) deviceptr(room)
        out[0] = double(where(put) - room);
    }
    acc_free(room);
    REQUIRE(out[0] == 1);
}

int main() {
    mutated_closure();
    qualified();
    packs();
    Totals totals;
    totals.add();
    REQUIRE(totals.first == 1561 && totals.last == 2382 && totals.count == n);
}
