// A region reaches one part of an array. Where no clause says which, it is told so, once.
// RUN: %heddlecc %s -o %t
// RUN: %emulated HEDDLE_NVRTC=none %t 2>&1 | FileCheck %s --implicit-check-not=heddle:
static int cells[100];

int main(void) {
#pragma acc enter data copyin(cells[0:10])
#pragma acc enter data copyin(cells[50:10])
    for (int lap = 0; lap < 2; lap++) {
        // CHECK: heddle: {{.*}}:[[@LINE+1]]: warning: 'cells' is on the device in separate parts
#pragma acc parallel loop
        for (int i = 0; i < 10; i++)
            cells[i] += i;
    }
#pragma acc exit data copyout(cells[0:10], cells[50:10])
    return cells[9] != 18;
}
