// RUN: not %heddlecc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// NO-TIDY: every directive is wrong on purpose
// clang-format off
struct grid { double *cells; };

void wrong(int n, double *a, struct grid *grids) {
    // CHECK: directive_errors.c:[[@LINE+1]]:31: error: unknown clause 'copyinn' on 'parallel loop'; did you mean 'copyin'?
    #pragma acc parallel loop copyinn(a[0:n])
    // CHECK: :[[@LINE+2]]:9: error: unknown clause 'redcution' {{.*}} did you mean 'reduction'?
    #pragma acc parallel loop \
        redcution(+:n)
    // CHECK: :[[@LINE+1]]:17: error: unknown OpenACC directive 'paralel'; did you mean 'parallel'?
    #pragma acc paralel
    // CHECK: :[[@LINE+1]]:{{.*}} error: expected a directive after 'acc'
    #pragma acc
    // CHECK: :[[@LINE+1]]:28: error: clause 'copyout' is not allowed on 'enter data'
    #pragma acc enter data copyout(a[0:n])
    // CHECK: :[[@LINE+1]]:{{.*}} error: clause 'num_gangs' is not allowed on 'serial'
    #pragma acc serial num_gangs(2)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'seq' cannot be combined with 'gang'
    #pragma acc loop gang seq
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'auto' cannot be combined with 'independent'
    #pragma acc loop independent auto
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'vector' cannot be combined with 'gang'
    #pragma acc routine gang vector
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'write' cannot be combined with 'read'
    #pragma acc atomic read write
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'if' is given twice
    #pragma acc parallel if(n) if(a)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'update' needs a 'self', 'host' or 'device' clause
    #pragma acc update async
    // CHECK: :[[@LINE+1]]:{{.*}} error: expected ')' after 'copy', but the directive ends
    #pragma acc data copy(a[0:n]
    // CHECK: :[[@LINE+1]]:{{.*}} error: expected ']' after 'copy', not ':'
    #pragma acc data copy(a[0:n:2])
    // CHECK: :[[@LINE+1]]:{{.*}} error: expected a variable after 'copy', not ')'
    #pragma acc data copy()
    // CHECK: :[[@LINE+1]]:{{.*}} error: a member cannot be taken of a section of 'grids'
    #pragma acc data copy(grids[0:n].cells)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'zero' is not a modifier of 'copyin'
    #pragma acc data copyin(zero: a[0:n])
    // CHECK: :[[@LINE+1]]:{{.*}} error: expected one of + * max min {{.*}} not '/'
    #pragma acc loop reduction(/:n)
    // CHECK: :[[@LINE+1]]:{{.*}} error: expected 'none' or 'present' after 'default', not 'shared'
    #pragma acc parallel default(shared)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'copy' cannot follow 'device_type'
    #pragma acc parallel device_type(nvidia) copy(n)
    // CHECK: :[[@LINE+1]]:{{.*}} error: 'seq' takes no argument
    #pragma acc loop seq(2)
    ;
}
