// Under -gpu=managed what `new` gives needs no data clause, and the library can still free it.
// UNSUPPORTED: sanitizers
// RUN: %heddlecxx -O2 -gpu=managed "%s" -o "%t"
// RUN: %host "%t"
// RUN: %emulated "%t"
#include "Inputs/loops.hpp"

#include <sstream>
#include <vector>

int main() {
    std::vector<std::vector<int>> rows(20, std::vector<int>(30, 1));
#pragma acc parallel loop
    for (auto &row : rows)
        for (std::size_t k = 1; k < row.size(); ++k)
            row[k] += row[k - 1];
    std::ostringstream text;
    text << "the last sum of the last row is " << rows.back().back();
    REQUIRE(text.str() == "the last sum of the last row is 30");
}
