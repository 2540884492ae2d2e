// In device code, `data present` and `declare present` leave nothing behind.
// RUN: %heddle explain "%s" --emit ir | FileCheck "%s" --implicit-check-not=volatile
// CHECK: region "fill"
#pragma acc routine vector
static void number(double *row, int n) {
#pragma acc data present(row[0 : n])
#pragma acc loop vector
    for (int k = 0; k < n; k++)
        row[k] = k;
}

void fill(double *a, int n) {
#pragma acc parallel loop gang copyout(a[0 : n * n])
    for (int i = 0; i < n; i++) {
#pragma acc declare present(a[0 : n * n])
        number(a + i * n, n);
    }
}
