/* A struct behind a bare pointer comes to the device when it is first needed there. The members
 * through which data is mapped by then are attached, and no others. */
// RUN: %heddlecc %s -o %t
// RUN: %gpu %t
#include "../check.h"

#include <openacc.h>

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
        CHECK_AT(k, copy.kept == acc_deviceptr(grid->kept), 1);
        CHECK_AT(k, copy.remapped == grid->remapped, 1);
    }
    return 0;
}
