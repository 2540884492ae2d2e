/* Lanes go to the loop with the unit stride, whichever way the nest was written. */
// RUN: %heddle explain --details %s --set n=512 | FileCheck %s
// RUN: env HEDDLE_DISABLE=split %heddle explain --details %s --set n=512 | not grep -F 'order('

// CHECK: by_columns:1 {{.*}} order(j, i)
// CHECK: remark: neighbouring threads take neighbouring values of 'j', not of 'i'
void by_columns(int n, const double *a, double *out) {
#pragma acc parallel loop collapse(2) present(a[0 : n * n], out[0 : n * n])
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            out[i * n + j] = 2 * a[i * n + j];
}

// CHECK: reversed:1 {{.*}} order(i, j, k)
void reversed(int n, float a[n][n][n]) {
#pragma acc parallel loop present(a[0 : n])
    for (int i = 0; i < n; i++)
#pragma acc loop
        for (int j = 0; j < n; j++)
#pragma acc loop
            for (int k = 0; k < n; k++)
                a[k][j][i] += 1;
}

// CHECK: through_rows:1 {{.*}} order(j, i)
void through_rows(int n, double **a) {
#pragma acc parallel loop collapse(2) present(a[0 : n])
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            a[i][j] = 0;
}

// CHECK: transpose:1
// CHECK-NOT: order(
void transpose(int n, const double *a, double *out) {
#pragma acc parallel loop collapse(2) present(a[0 : n * n], out[0 : n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            out[j * n + i] = a[i * n + j];
}

// A loop whose index has another's name goes by its number.
// CHECK: shadowed:1 {{.*}} order(1, 2)
void shadowed(int n, const double *b, double *a) {
#pragma acc parallel loop gang present(a[0 : n * n], b[0 : n * n])
    for (int i = 0; i < n; i++) {
        int row = i;
#pragma acc loop vector
        for (int i = 0; i < n; i++)
            a[i * n + row] = 2 * b[i * n + row];
    }
}

// CHECK: numbered:1 {{.*}} order(j, i)
void numbered(int n, double *a) {
#pragma heddle order(1, i)
#pragma acc parallel loop collapse(2) present(a[0 : n * n])
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            a[j * n + i] = 0;
}
