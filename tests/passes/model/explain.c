/* The arguments and the output of `heddle explain`. */
// RUN: %heddle explain --details %s --set n=100000000 | FileCheck %s
// RUN: %heddle explain --json -D SCALE=2 --device=a100 %s | %python -m json.tool --compact \
// RUN:     | FileCheck %s --check-prefix=JSON
// RUN: env HEDDLE_NVRTC=none %heddle explain %s --json | grep '"registers": null'
// RUN: %heddle explain %s --emit ir | grep triad
// RUN: %heddle explain %s --emit cuda | grep __global__

// RUN: not %heddle explain %s --set m=1 2>&1 | grep -w m
// RUN: not --status 2 %heddle explain %s --set n=1e6 2>&1 | grep 'must be an integer'
// RUN: not --status 2 %heddle explain %s --set 2>&1 | grep 'needs a value'
// RUN: not --status 2 %heddle explain %s --device h101 2>&1 | grep "unknown device 'h101'; there are h100"
// RUN: not --status 2 %heddle explain %s --json --emit ir 2>&1 | grep 'only one of'
// RUN: not %heddle explain %t.absent.c 2>&1 | grep absent.c
// RUN: not --status 2 %heddle explain 2>&1 | grep 'needs a source file'
// RUN: not env HEDDLE_DISABLE=coarse %heddle explain %s 2>&1 | grep "DISABLE names 'coarse'"

/* A path in Latin-1, with a quote and a space, still makes valid JSON. */
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: sh -c 'name=$(printf "caf\351 \042.c"); cp "$1" "$name"; "$2" explain "$name" --json' \
// RUN:     sh %s %heddle | %python -m json.tool | grep -F 'caf\u00e9 \".c'

void triad(int n, const float *a, const float *b, float *out) {
    // CHECK: 1 kernel, planned for NVIDIA H100 80GB HBM3 (measured)
    // CHECK: explain.c:[[@LINE+8]]: in triad
    // CHECK-NEXT: schedule explain.c:triad:1 block({{[0-9]+}}) coarsen({{[248]}})
    // CHECK-NEXT: launch {{[0-9]+}} x 1 x 1 blocks
    // CHECK: predicted {{3[89][0-9]\.[0-9]}} us
    // CHECK: remark: {{[248]}} iterations per thread{{.*}} bytes in flight rise from 16 to
    // CHECK: remark: predicted {{.*}} limited by memory bandwidth (1200 MB
    // JSON: "device":"a100","kernels":[{"function":"triad",{{.*}}"lines":{{.}}[[@LINE+2]]],
    // JSON-SAME: "grid":null,{{.*}}"lanes":1,{{.*}}"predicted_us":{{.*}} if sizes are large
#pragma acc parallel loop present(a[0 : n], b[0 : n], out[0 : n])
    for (int i = 0; i < n; i++)
        out[i] = a[i] + 0.4F * b[i];
}
