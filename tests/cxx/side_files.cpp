// What Clang writes beside an object lies there, and nowhere else.
// RUN: rm -rf "%t" && mkdir -p "%t/objects" && cd "%t"
// RUN: %heddlecxx -g -gsplit-dwarf -fstack-usage -ftime-trace -c "%s" -o objects/sum.o
// RUN: grep main objects/sum.su && grep Frontend objects/sum.json
// RUN: test -s objects/sum.dwo && grep objects/sum.dwo objects/sum.o
// RUN: ls | grep -v objects > objects/others || true
// RUN: test ! -s objects/others
int main() {
    int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 10; i++)
        sum += i;
    return sum != 45;
}
