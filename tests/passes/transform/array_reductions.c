// Where each kind of reduced array is kept, and what the model makes of it.
// RUN: %heddle explain --details %s --set n=16000000 --set bins=256 --set m=1000 | FileCheck %s
// RUN: %heddle explain %s --set n=16000000 --set bins=256 --set m=1000 --emit cuda \
// RUN:     | FileCheck %s --check-prefix=CUDA

// 64 MB of keys, and next to nothing else.
// CHECK: :[[@LINE+6]]:{{[0-9]+}}: remark: 'count' is reduced by atomic updates of a copy for each block
// CHECK: remark: predicted {{2[0-9]\.[0-9]}} us {{.*}} (64 MB
// CUDA-LABEL: void histogram_
// CUDA: __shared__ hd_bytes16 v{{[0-9]+}}_count[64];
// CUDA: hd_u32_atomic_add((v{{[0-9]+}}_count
void histogram(int n, int bins, const int *key, int *count) {
#pragma acc parallel loop present(key) reduction(+:count[0:bins])
    for (int i = 0; i < n; i++)
        count[key[i]]++;
}

// CHECK: :[[@LINE+4]]:{{[0-9]+}}: remark: 'count' is reduced by atomic updates in place
// CUDA-LABEL: void large_table_
// CUDA-NOT: scratch
void large_table(int n, const int *key, int *count) {
#pragma acc parallel loop present(key) reduction(+:count[0:1000000])
    for (int i = 0; i < n; i++)
        count[key[i]]++;
}

// CHECK: :[[@LINE+6]]:{{[0-9]+}}: remark: 'sum' is reduced in registers
// CHECK: remark: {{[0-9]+}} iterations per thread, with 16-byte accesses
// CUDA-LABEL: void vector_sum_
// CUDA-NOT: HD_STORE(hd_f64, (v{{[0-9]+}}_sum
// CUDA: __shfl_sync
void vector_sum(int n, const double *v, double *sum) {
#pragma acc parallel loop present(v) reduction(+:sum[0:3])
    for (int i = 0; i < n; i++)
        for (int d = 0; d < 3; d++)
            sum[d] += v[3 * i + d];
}

// CHECK: :[[@LINE+5]]:{{[0-9]+}}: remark: 'mass' is reduced in a copy for each block, whose threads take turns
// CUDA-LABEL: void deposit_
// CUDA-NOT: hd_f64_atomic
// CUDA: // columns
void deposit(int n, const int *cell, const double *weight, double *mass) {
#pragma acc parallel loop present(cell, weight) reduction(+:mass[0:2048])
    for (int i = 0; i < n; i++)
        for (int side = 0; side < 2; side++)
            mass[cell[i] + side] += weight[2 * i + side];
}

// A copy for each thread would leave room for few blocks, so the model gives a gang many lanes.
// CHECK: :[[@LINE+3]]:{{[0-9]+}}: remark: 'sum' is reduced in a copy for each gang
// CHECK: remark: {{32|64|128|256|512}} lanes share each inner parallel loop
void columns(int n, int m, const double *a, double *sum) {
#pragma acc parallel loop present(a) reduction(+:sum[0:m])
    for (long i = 0; i < n; i++)
        for (int k = 0; k < m; k++)
            sum[k] += a[i * m + k];
}
