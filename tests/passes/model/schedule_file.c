/* A schedule file beats a pragma, clause by clause, however it was saved. */
// DEFINE: %{explain} = env HEDDLE_SCHEDULE=%t %heddle explain --details %s

// RUN: printf '\357\273\277heddle-schedule 1\r\n\r\n# caf\351\r\n' > %t
// RUN: printf '\tmodel/schedule_file.c:scale:2\tcoarsen(3) # why\r\n' >> %t
// RUN: printf 'file.c:scale:1 coarsen(5)\r\nmy dir/a:b.c:scale:1 coarsen(5)\r\n' >> %t
// RUN: printf 'schedule_file.c:scale:2 layout(adjacent)' >> %t
// RUN: %{explain} | FileCheck %s
// CHECK: scale:1 block(64) coarsen(2) layout(strided)
// CHECK: scale:2 block(64) coarsen(3) layout(adjacent)

// RUN: env HEDDLE_DISABLE=all %{explain} | FileCheck %s --check-prefix=PLAIN
// PLAIN-COUNT-2: block(128) coarsen(1) layout(strided)

/* What `explain` prints is such a file. */
// RUN: %{explain} | sed -n 's/^ *schedule *//p' > %t.printed
// RUN: cp %t.printed %t && %{explain} | FileCheck %s

// RUN: printf '\nscale coarsen(2)\na.c:f:1 coarsen(99)\na.c:f:0\nheddle-schedule 2\n' > %t
// RUN: not %{explain} 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: .tmp:2: error: expected FILE:FUNCTION:ORDINAL
// BAD: .tmp:3: error: in 'coarsen': 99 is not between 1 and 32
// BAD: .tmp:4: error: {{.*}} numbered from 1
// BAD: .tmp:5: error: this heddle reads the format 'heddle-schedule 1'

// RUN: printf '\377\376a\0.\0c\0' > %t && not %{explain} 2>&1 | grep 'not UTF-16'
// RUN: rm %t && not %{explain} 2>&1 | grep 'cannot read the schedule file'

void scale(int n, double *a) {
#pragma heddle block(64) coarsen(2) layout(strided)
#pragma acc parallel loop present(a[0 : n])
    for (int i = 0; i < n; i++)
        a[i] *= 2;
#pragma heddle block(64) coarsen(2) layout(strided)
#pragma acc parallel loop present(a[0 : n])
    for (int i = 0; i < n; i++)
        a[i] += 1;
}
