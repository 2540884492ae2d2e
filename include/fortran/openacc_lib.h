! The OpenACC 3.3 runtime library, for Fortran of either source form.
! The module `openacc` has the same. The values are those of openacc.h.

      integer(4), parameter :: openacc_version = 202211
      integer(4), parameter :: acc_device_kind = 4
      integer(4), parameter :: acc_device_property = 4
      integer(4), parameter :: acc_device_property_kind = 4
      integer(4), parameter :: acc_handle_kind = 4

      integer(4), parameter :: acc_device_current = -1
      integer(4), parameter :: acc_device_none = 0
      integer(4), parameter :: acc_device_default = 1
      integer(4), parameter :: acc_device_host = 2
      integer(4), parameter :: acc_device_not_host = 4
      integer(4), parameter :: acc_device_nvidia = 5
      integer(4), parameter :: acc_device_radeon = 8

      integer(4), parameter :: acc_property_memory = 1
      integer(4), parameter :: acc_property_free_memory = 2
      integer(4), parameter :: acc_property_shared_memory_support = 3
      integer(4), parameter :: acc_property_name = 65537
      integer(4), parameter :: acc_property_vendor = 65538
      integer(4), parameter :: acc_property_driver = 65539

      integer(4), parameter :: acc_async_noval = -1
      integer(4), parameter :: acc_async_sync = -2
      integer(4), parameter :: acc_async_default = -3

! Devices and queues
      interface
        function acc_get_num_devices(dev_type) bind(c)
          integer(4), value :: dev_type
          integer(4) :: acc_get_num_devices
        end function
        subroutine acc_set_device_type(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
        function acc_get_device_type() bind(c)
          integer(4) :: acc_get_device_type
        end function
        subroutine acc_set_device_num(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
        function acc_get_device_num(dev_type) bind(c)
          integer(4), value :: dev_type
          integer(4) :: acc_get_device_num
        end function
        function acc_get_property(dev_num, dev_type, property) bind(c)
          integer(4), value :: dev_num, dev_type, property
          integer(8) :: acc_get_property
        end function
        subroutine acc_init(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
        subroutine acc_init_device(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
        subroutine acc_shutdown(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
        subroutine acc_shutdown_device(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
        function acc_async_test(wait_arg) bind(c)
          integer(4), value :: wait_arg
          logical(4) :: acc_async_test
        end function
        function acc_async_test_device(wait_arg, dev_num) bind(c)
          integer(4), value :: wait_arg, dev_num
          logical(4) :: acc_async_test_device
        end function
        function acc_async_test_all() bind(c)
          logical(4) :: acc_async_test_all
        end function
        function acc_async_test_all_device(dev_num) bind(c)
          integer(4), value :: dev_num
          logical(4) :: acc_async_test_all_device
        end function
        subroutine acc_wait(wait_arg) bind(c)
          integer(4), value :: wait_arg
        end subroutine
        subroutine acc_wait_device(wait_arg, dev_num) bind(c)
          integer(4), value :: wait_arg, dev_num
        end subroutine
        subroutine acc_wait_async(wait_arg, async_arg) bind(c)
          integer(4), value :: wait_arg, async_arg
        end subroutine
        subroutine acc_wait_device_async(wait_arg, async_arg, dev_num)  &
     &    bind(c)
          integer(4), value :: wait_arg, async_arg, dev_num
        end subroutine
        subroutine acc_wait_all() bind(c)
        end subroutine
        subroutine acc_wait_all_device(dev_num) bind(c)
          integer(4), value :: dev_num
        end subroutine
        subroutine acc_wait_all_async(async_arg) bind(c)
          integer(4), value :: async_arg
        end subroutine
        subroutine acc_wait_all_device_async(async_arg, dev_num) bind(c)
          integer(4), value :: async_arg, dev_num
        end subroutine
        subroutine acc_async_wait(wait_arg) bind(c)
          integer(4), value :: wait_arg
        end subroutine
        subroutine acc_async_wait_all() bind(c)
        end subroutine
        function acc_get_default_async() bind(c)
          integer(4) :: acc_get_default_async
        end function
        subroutine acc_set_default_async(async_arg) bind(c)
          integer(4), value :: async_arg
        end subroutine
        function acc_get_cuda_stream(async_arg) bind(c)
          integer(4), value :: async_arg
          integer(8) :: acc_get_cuda_stream
        end function
        subroutine acc_present_dump() bind(c)
        end subroutine
        pure function acc_on_device(dev_type) bind(c)
          integer(4), value :: dev_type
          logical(4) :: acc_on_device
        end function
        subroutine acc_set_cuda_stream(async_arg, stream) bind(c)
          integer(4), value :: async_arg
          integer(8), value :: stream
        end subroutine
        function acc_wait_any(count, wait_arg) bind(c,                  &
     &    name="heddle_fortran_wait_any")
          integer(4), value :: count
          integer(4) :: wait_arg(*)
          integer(4) :: acc_wait_any
        end function
        function acc_wait_any_device(count, wait_arg, dev_num) bind(c,  &
     &    name="heddle_fortran_wait_any_device")
          integer(4), value :: count, dev_num
          integer(4) :: wait_arg(*)
          integer(4) :: acc_wait_any_device
        end function
        subroutine acc_get_property_string(dev_num, dev_type, property, &
     &    string) bind(c, name="heddle_fortran_get_property_string")
          integer(4), value :: dev_num, dev_type, property
          character(*) :: string
        end subroutine
      end interface

! Data. `bytes` and `async_arg` are integers of any kind. Without
! `bytes` a routine takes all of `data_arg`. A device address is a
! `c_ptr`, or a variable that lies there.
      abstract interface
        subroutine heddle_data(data_arg, bytes) bind(c)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
        subroutine heddle_data_async(data_arg, bytes, async_arg) bind(c)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes, async_arg
        end subroutine
        subroutine heddle_copy(dest, src, bytes, async_arg) bind(c)
          type(*), dimension(..), target :: dest, src
          type(*), dimension(..) :: bytes
          type(*), dimension(..), optional :: async_arg
        end subroutine
        subroutine heddle_pointer(ptr_addr, async_arg) bind(c)
          type(*), dimension(..), target :: ptr_addr
          type(*), dimension(..), optional :: async_arg
        end subroutine
        function heddle_address(data_arg) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(*), dimension(..), target :: data_arg
          type(c_ptr) :: heddle_address
        end function
      end interface
      procedure(heddle_data), bind(c, name="heddle_fortran_copyin") ::  &
     &    acc_copyin
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_copyin_async") :: acc_copyin_async
      procedure(heddle_data), bind(c, name="heddle_fortran_create") ::  &
     &    acc_create
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_create_async") :: acc_create_async
      procedure(heddle_data), bind(c, name="heddle_fortran_copyout") :: &
     &    acc_copyout
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_copyout_async") :: acc_copyout_async
      procedure(heddle_data), bind(c,                                   &
     &    name="heddle_fortran_copyout_finalize") ::                    &
     &    acc_copyout_finalize
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_copyout_finalize_async") ::              &
     &    acc_copyout_finalize_async
      procedure(heddle_data), bind(c, name="heddle_fortran_delete") ::  &
     &    acc_delete
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_delete_async") :: acc_delete_async
      procedure(heddle_data), bind(c,                                   &
     &    name="heddle_fortran_delete_finalize") :: acc_delete_finalize
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_delete_finalize_async") ::               &
     &    acc_delete_finalize_async
      procedure(heddle_data), bind(c,                                   &
     &    name="heddle_fortran_update_device") :: acc_update_device
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_update_device_async") ::                 &
     &    acc_update_device_async
      procedure(heddle_data), bind(c,                                   &
     &    name="heddle_fortran_update_self") :: acc_update_self
      procedure(heddle_data_async), bind(c,                             &
     &    name="heddle_fortran_update_self_async") ::                   &
     &    acc_update_self_async
      procedure(heddle_data), bind(c, name="heddle_fortran_pcopyin") :: &
     &    acc_pcopyin
      procedure(heddle_data), bind(c,                                   &
     &    name="heddle_fortran_present_or_copyin") ::                   &
     &    acc_present_or_copyin
      procedure(heddle_data), bind(c, name="heddle_fortran_pcreate") :: &
     &    acc_pcreate
      procedure(heddle_data), bind(c,                                   &
     &    name="heddle_fortran_present_or_create") ::                   &
     &    acc_present_or_create
      procedure(heddle_data), bind(c, name="heddle_fortran_unmap_data") &
     &    :: acc_unmap_data
      procedure(heddle_data), bind(c, name="heddle_fortran_free") ::    &
     &    acc_free
      procedure(heddle_copy), bind(c, name="heddle_fortran_map_data")   &
     &    :: acc_map_data
      procedure(heddle_copy), bind(c,                                   &
     &    name="heddle_fortran_memcpy_to_device") ::                    &
     &    acc_memcpy_to_device
      procedure(heddle_copy), bind(c,                                   &
     &    name="heddle_fortran_memcpy_to_device_async") ::              &
     &    acc_memcpy_to_device_async
      procedure(heddle_copy), bind(c,                                   &
     &    name="heddle_fortran_memcpy_from_device") ::                  &
     &    acc_memcpy_from_device
      procedure(heddle_copy), bind(c,                                   &
     &    name="heddle_fortran_memcpy_from_device_async") ::            &
     &    acc_memcpy_from_device_async
      procedure(heddle_copy), bind(c,                                   &
     &    name="heddle_fortran_memcpy_device") :: acc_memcpy_device
      procedure(heddle_copy), bind(c,                                   &
     &    name="heddle_fortran_memcpy_device_async") ::                 &
     &    acc_memcpy_device_async
      procedure(heddle_pointer), bind(c, name="heddle_fortran_attach")  &
     &    :: acc_attach
      procedure(heddle_pointer), bind(c,                                &
     &    name="heddle_fortran_attach_async") :: acc_attach_async
      procedure(heddle_pointer), bind(c, name="heddle_fortran_detach")  &
     &    :: acc_detach
      procedure(heddle_pointer), bind(c,                                &
     &    name="heddle_fortran_detach_async") :: acc_detach_async
      procedure(heddle_pointer), bind(c,                                &
     &    name="heddle_fortran_detach_finalize") :: acc_detach_finalize
      procedure(heddle_pointer), bind(c,                                &
     &    name="heddle_fortran_detach_finalize_async") ::               &
     &    acc_detach_finalize_async
      procedure(heddle_address), bind(c, name="heddle_fortran_malloc")  &
     &    :: acc_malloc
      procedure(heddle_address), bind(c,                                &
     &    name="heddle_fortran_deviceptr") :: acc_deviceptr
      procedure(heddle_address), bind(c, name="heddle_fortran_hostptr") &
     &    :: acc_hostptr
      interface
        function acc_is_present(data_arg, bytes) bind(c,                &
     &    name="heddle_fortran_is_present")
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
          logical(4) :: acc_is_present
        end function
        subroutine acc_memcpy_d2d(dest, src, bytes, dev_num_dest,       &
     &    dev_num_src) bind(c, name="heddle_fortran_memcpy_d2d")
          type(*), dimension(..), target :: dest, src
          type(*), dimension(..) :: bytes
          integer(4), value :: dev_num_dest, dev_num_src
        end subroutine
        subroutine acc_memcpy_d2d_async(dest, src, bytes, dev_num_dest, &
     &    dev_num_src, async_arg_src) bind(c,                           &
     &    name="heddle_fortran_memcpy_d2d_async")
          type(*), dimension(..), target :: dest, src
          type(*), dimension(..) :: bytes
          integer(4), value :: dev_num_dest, dev_num_src, async_arg_src
        end subroutine
      end interface
