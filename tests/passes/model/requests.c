/* A request is kept exactly, or dropped with the reason. */
// RUN: %heddle explain --details %s 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning < %t

// CHECK: kept:1 block(13, 5) coarsen(3, 7) layout(adjacent) registers(96) order(i)
void kept(int n, double *a) {
#pragma heddle block(13, 5) coarsen(3, 7, 2) layout(adjacent) registers(96) order(i)
#pragma acc parallel loop collapse(2) present(a[0 : n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] *= 2;
}

// CHECK: flat:1 block({{[0-9]+}}) coarsen({{[0-9]+}}) layout({{[a-z]+}}){{$}}
// WARNING-DAG: warning: 'order' is ignored: 'k' is not the index
// WARNING-DAG: warning: 'lanes' is ignored: the region has no inner parallel loop
// WARNING-DAG: warning: 'block' is ignored: it has more dimensions
void flat(int n, double *a) {
#pragma heddle block(32, 4) lanes(4) order(k)
#pragma acc parallel loop present(a[0 : n])
    for (int i = 0; i < n; i++)
        a[i] *= 2;
}

// WARNING: warning: 'block' is ignored: a reduction needs whole warps
double total(int n, const double *a) {
    double sum = 0;
#pragma heddle block(100)
#pragma acc parallel loop present(a[0 : n]) reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

// CHECK: counted:1 block({{[0-9]+}}) coarsen(1)
// WARNING: warning: 'coarsen' is ignored: the region is not one nest
void counted(int n, double *a) {
#pragma heddle coarsen(4)
#pragma acc parallel num_gangs(4) present(a[0 : n])
    {
#pragma acc atomic
        a[0] += 1;
#pragma acc loop gang
        for (int i = 1; i < n; i++)
            a[i] *= 2;
    }
}

// CHECK: alone:1 block(1) coarsen(1)
void alone(int n, double *a) {
#pragma acc serial present(a[0 : n])
    for (int i = 1; i < n; i++)
        a[i] += a[i - 1];
}
