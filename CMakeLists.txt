cmake_minimum_required(VERSION 3.21)
project(heddle VERSION 0.4.0 LANGUAGES C DESCRIPTION "An optimizing OpenACC compiler")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra)
# Only with the compiler that the tests use: another's new warning must not stop an installation.
if("${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}" MATCHES "^GNU 12[.]")
    add_compile_options(-Werror)
endif()
# libheddle exports only its interface, so calls within it may be inlined.
add_compile_options(-fno-semantic-interposition)
add_compile_definitions(_GNU_SOURCE HEDDLE_VERSION="${PROJECT_VERSION}")
include_directories(src include)

option(HEDDLE_SANITIZE "Build heddle, and link what it compiles, with ASan and UBSan" OFF)
if(HEDDLE_SANITIZE)
    # The inserted checks lead GCC to false warnings; the plain build is the judge of those.
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -Wno-error -O1)
    add_link_options(-fsanitize=address,undefined)
    add_compile_definitions(HEDDLE_LINK_FLAG="-fsanitize=address,undefined")
endif()

option(HEDDLE_COVERAGE "Count the lines of src/ that run" OFF)
if(HEDDLE_COVERAGE)
    set(counting --coverage -fprofile-update=atomic -O0 -include ${CMAKE_SOURCE_DIR}/scripts/coverage.h)
    # Not the tests' own code, some of which leaves by _exit where no file can be written.
    add_compile_options("$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:SOURCE_DIR>,${CMAKE_SOURCE_DIR}/tests>>:${counting}>")
    add_link_options(--coverage)
    add_compile_definitions(HEDDLE_LINK_FLAG="-lgcov")
endif()

option(HEDDLE_FUZZ "With clang: link the targets of tests/generated/fuzz to libFuzzer" OFF)
if(HEDDLE_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
    add_compile_definitions(__SANITIZE_ADDRESS__) # as GCC does by itself
endif()

# Where Debian puts LLVM 22. LLVM_ROOT, here or in the environment, names another place.
set(usual_llvm /usr/lib/llvm-22)
if(DEFINED ENV{LLVM_ROOT})
    set(usual_llvm $ENV{LLVM_ROOT})
endif()
set(LLVM_ROOT ${usual_llvm} CACHE PATH "The prefix of libclang, lit and FileCheck")

# The components are the Debian packages: runtime, c, cxx and fortran.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME c)

# A layer is a folder of src/ with the folders in it that have no CMakeLists.txt of their own. Each
# is one static library, linked to the layers that it may include.
function(heddle_layer name)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    file(GLOB entries LIST_DIRECTORIES true *)
    foreach(entry ${entries})
        if(IS_DIRECTORY ${entry} AND NOT EXISTS ${entry}/CMakeLists.txt)
            file(GLOB more CONFIGURE_DEPENDS ${entry}/*.c)
            list(APPEND sources ${more})
        endif()
    endforeach()
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/archives)
    set_property(GLOBAL APPEND PROPERTY heddle_archives $<TARGET_FILE:${name}>)
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Joins files into the bytes of an array, for a source of the folder to include as `output`.
function(heddle_embed folder output)
    set(bytes "")
    foreach(name ${ARGN})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
        file(READ ${name} digits HEX)
        string(REGEX REPLACE "(..)" "0x\\1," file_bytes "${digits}0a")
        string(APPEND bytes "${file_bytes}\n")
    endforeach()
    file(CONFIGURE OUTPUT ${output} CONTENT "${bytes}")
    target_include_directories(${folder} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

foreach(folder base ir schedule target analysis analysis/dependence schedule/profile frontend
               frontend/c frontend/fortran frontend/cxx
               transform region prepare transform/fission transform/fusion backend/emit
               backend/gpu/model backend/gpu backend/cpu emulator/ptx emulator device jit tools
               runtime driver driver/programs tools/command)
    add_subdirectory(src/${folder})
endforeach()

add_subdirectory(packaging)
add_subdirectory(tests)
