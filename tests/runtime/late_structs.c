// A struct behind a bare pointer comes to the device when it is first needed there. The members
// through which data is mapped by then are attached, and no others.
// RUN: heddlecc -O1 %s -o %t && env ACC_DEVICE_TYPE=emulated %t
#include <openacc.h>
#include <stdio.h>

enum { GRIDS = 6, LENGTH = 8 };

typedef struct {
    double *kept, *remapped;
} Grid;

static Grid grids[GRIDS];
static double values[GRIDS][2][LENGTH];

int main(void) {
    for (int k = 0; k < GRIDS; k++) {
        Grid *grid = &grids[k], copy;
        *grid = (Grid){values[k][0], values[k][1]};
#pragma acc enter data copyin(grid)
#pragma acc enter data copyin(grid->kept[0 : LENGTH], grid->remapped[0 : LENGTH])
        acc_delete(grid->remapped, sizeof values[k][1]);
        acc_copyin(grid->remapped, sizeof values[k][1]);
        acc_memcpy_from_device(&copy, acc_deviceptr(grid), sizeof copy);
        if (copy.kept != acc_deviceptr(grid->kept) || copy.remapped != grid->remapped) {
            printf("grid %d has the wrong pointers on the device\n", k);
            return 1;
        }
    }
    return 0;
}
