/* Types tell memory apart only where they do for GCC. */
// RUN: %heddlecc --heddle-emit-ir %s -O2 | grep -x ' strict_aliasing'
// RUN: %heddlecc --heddle-emit-ir %s -fstrict-aliasing -O1 | grep -x ' strict_aliasing'
// RUN: %heddlecc --heddle-emit-ir %s -O2 -O1 | not grep -x ' strict_aliasing'
// RUN: %heddlecc --heddle-emit-ir %s | not grep -x ' strict_aliasing'
// RUN: %heddle explain --details %s | FileCheck %s --check-prefix=STRICT
// RUN: %heddle explain --details %s -O0 | FileCheck %s --check-prefix=STRICT
// RUN: %heddle explain --details %s -fno-strict-aliasing -O3 | FileCheck %s --check-prefix=LOOSE
// RUN: %heddle explain --details %s -DUNION | FileCheck %s --check-prefix=LOOSE
// RUN: %heddlecc -DLOOSE= -DKEEPS_BOUNDS %root/tests/programs/c/type_punning.c -o %t
// RUN: %host %t && %gpu %t
// RUN: %heddlecc -DLOOSE= -O2 -fno-strict-aliasing %root/tests/programs/c/type_punning.c -o %t
// RUN: %host %t && %gpu %t

#ifdef UNION
typedef union {
#else
typedef struct {
#endif
    int count;
    float weight;
} Header;

// STRICT: this loop runs in parallel
// LOOSE-NOT: this loop runs in parallel
// LOOSE: predicted
// LOOSE-NOT: this loop runs in parallel
void clear(const Header *header, float *values) {
#pragma acc kernels present(header[0 : 1], values[0 : 100])
    for (int i = 0; i < header->count; i++)
        values[i] = 0;
}
