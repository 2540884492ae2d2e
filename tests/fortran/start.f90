! A large local array fits the stack, and what was printed comes out before an error.
! RUN: %heddlefc %s -o %t
! RUN: ulimit -S -s 8192 && %emulated not %t 2>&1 | FileCheck %s
! CHECK: 6000000
! CHECK-NEXT: start.f90:[[@LINE+10]]: error: {{.*}}add copy(a(FIRST:LAST))
call large(6000000)
contains
  subroutine large(n)
    integer :: local(n)
    local = 1
    print *, sum(local); call unsized(local)
  end subroutine
  subroutine unsized(a)
    integer :: a(*)
    !$acc serial
    a(a(1)) = 2
    !$acc end serial
  end subroutine
end
