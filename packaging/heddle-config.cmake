# find_package(heddle) gives:
#   heddle::runtime    libheddle and openacc.h, for code that calls acc_* or links heddlecc's objects
#   heddle::heddlecc   the compiler, whose path is also in HEDDLE_COMPILER
#
# To compile directives, configure with -DCMAKE_C_COMPILER=heddlecc or
# -DCMAKE_Fortran_COMPILER=heddlefc.
get_filename_component(heddle_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(HEDDLE_COMPILER "${heddle_prefix}/bin/heddlecc")

if(NOT TARGET heddle::runtime)
    add_library(heddle::runtime SHARED IMPORTED)
    set_target_properties(heddle::runtime PROPERTIES
        IMPORTED_LOCATION "${heddle_prefix}/lib/libheddle.so"
        INTERFACE_INCLUDE_DIRECTORIES "${heddle_prefix}/include/heddle"
        INTERFACE_LINK_LIBRARIES "gomp;m")
    add_executable(heddle::heddlecc IMPORTED)
    set_target_properties(heddle::heddlecc PROPERTIES IMPORTED_LOCATION "${HEDDLE_COMPILER}")
endif()
unset(heddle_prefix)
