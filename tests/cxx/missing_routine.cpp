// Messages name a routine of another file as the user wrote it.
// RUN: not %heddlecxx -Minfo %s -o %t 2>&1 | FileCheck %s
namespace mesh {
#pragma acc routine seq
double flux(double value);
} // namespace mesh

int main() {
    double u[9] = {};
#pragma acc parallel loop
    for (int i = 0; i < 9; i++)
        u[i] = mesh::flux(u[i]);
    // CHECK: :[[@LINE-1]]:{{.*}} remark: 'flux' is defined in another file
    // CHECK: :[[@LINE-2]]:{{.*}} error: no device code for 'flux': {{.*}} with heddlec++
    return u[0] > 0;
}
