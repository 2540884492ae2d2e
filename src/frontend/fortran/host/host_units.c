#include "frontend/fortran/host/host_text.h"

void find_host_units(FortranFront *front, const MlirOp *function) {
    (void)front, (void)function;
}
