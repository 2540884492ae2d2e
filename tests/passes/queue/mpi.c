/* The interior's kernels are fused, and have started before the exchange that they overlap. */
// REQUIRES: mpi
// UNSUPPORTED: sanitizers
// RUN: export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_CC=%heddlecc
// RUN: export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_plm=isolated OMP_NUM_THREADS=1
// RUN: mpicc -O2 %s %S/Inputs/first.c %S/Inputs/second.c -o %t
// RUN: %host mpirun --oversubscribe --bind-to none -n 2 %t
// RUN: %emulated mpirun --oversubscribe --bind-to none -n 1 env HEDDLE_LOG=launch,unit %t : \
// RUN:     -n 1 %t 2>&1 | FileCheck %s --implicit-check-not="heddle: launch"
// NO-TIDY: it needs MPI's header
// CHECK: is not held back, since a call of 'MPI_Sendrecv' may come next
// CHECK: runs fused; loops: 2
// CHECK-COUNT-12: heddle: launch
#include "../../check.h"
#include "Inputs/steps.h"

#include <mpi.h>
#include <openacc.h>

enum { N = 1000, STEPS = 6 };
static double a[N], b[N];

int main(int count, char **arguments) {
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    enter(N, a);
    enter(N, b);
    for (int step = 0; step < STEPS; step++) {
        double sent = rank, received;
        scale(1, N, b, a, 1);
        shift(1, N, b, -3);
        MPI_Sendrecv(&sent, 1, MPI_DOUBLE, 1 - rank, 0, &received, 1, MPI_DOUBLE, 1 - rank, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        shift(1, N, b, received);
        scale(1, N, a, b, 1);
        acc_wait(1);
    }
    acc_update_self(a, sizeof a);
    CHECK(a[0], STEPS * (4 - rank));
    MPI_Finalize();
    return 0;
}
