// Coverage notes and counts lie next to the object, wherever the program runs.
// RUN: rm -rf "%t" && mkdir -p "%t/objects" && cd "%t"
// RUN: %heddlecxx --coverage -c "%s" -o objects/counted.o
// RUN: %heddlecxx --coverage objects/counted.o -o program
// RUN: cd objects && %host ../program
// RUN: grep coverage.cpp counted.gcno && test -s counted.gcda
int main() {
    int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 10; i++)
        sum += i;
    return sum != 45;
}
