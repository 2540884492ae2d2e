! nvfortran's older name for the module, with its two routines for a device's memory.
module accel_lib
  use openacc
  implicit none
  interface
    integer(8) function acc_get_memory() bind(c, name="heddle_fortran_get_memory")
    end function
    integer(8) function acc_get_free_memory() bind(c, name="heddle_fortran_get_free_memory")
    end function
  end interface
end module
