module openacc
  implicit none
  private :: heddle_data, heddle_data_async, heddle_copy, heddle_pointer, heddle_address
  include 'openacc_lib.h'
end module
