// RUN: not %heddlecc -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not env HEDDLE_HOST_CC=clang %heddlecc -c %s -o %t.o 2>&1 | FileCheck %s
// NO-TIDY: every directive is wrong on purpose
// clang-format off
/* A directive that a macro makes stands where the macro is used. */
#include "Inputs/pragmas.h"

#define TWO _Pragma("acc wait first") _Pragma("acc wait second")

void wrong(int n) {
    // CHECK: macro_pragma_lines.c:[[@LINE+1]]:19: error: unknown clause 'from_header'
    n++; ACC(wait from_header)
    // CHECK: macro_pragma_lines.c:[[@LINE+2]]:5: error: unknown clause 'first'
    // CHECK: macro_pragma_lines.c:[[@LINE+1]]:5: error: unknown clause 'second'
    TWO
    // CHECK: macro_pragma_lines.c:[[@LINE+1]]:22: error: unknown clause 'plain'
    #pragma acc wait plain
}
