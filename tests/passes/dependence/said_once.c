// A routine's warnings and remarks are printed once, however many calls reach it.
// RUN: %heddlecc -Minfo -c %s -o %t.o 2>%t.log
// RUN: FileCheck %s --input-file=%t.log --implicit-check-not=warning:
// RUN: sort %t.log | uniq -d | not grep .
// RUN: %heddle explain --details %s 2>&1 | FileCheck %s --implicit-check-not=warning:

#pragma acc routine vector
static double total(const double *row, int n) {
    double sum = 0;
#pragma acc loop vector
    // CHECK: :[[@LINE+1]]:5: warning: 'sum' is taken as reduction(+:sum)
    for (int j = 0; j < n; j++)
        sum += row[j];
    return sum;
}

void totals(double *restrict out, const double *restrict in, int n) {
#pragma acc parallel loop gang
    for (int i = 0; i < n; i++)
        out[i] = total(in + i * n, n) / total(in, n);
#pragma acc parallel loop gang
    for (int i = 0; i < n; i++)
        out[i] += total(in + i, n);
}
