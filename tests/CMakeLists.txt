# Each unit/FOLDER_TOPIC.c is a cmocka program, linked to that folder's library.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
    get_filename_component(test ${source} NAME_WE)
    string(REGEX REPLACE "_.*" "" folder ${test})
    add_executable(test_${test} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(test_${test} ${folder} cmocka)
    set_target_properties(test_${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/unit)
    list(APPEND unit_targets test_${test})
endforeach()
add_custom_target(unit_tests DEPENDS ${unit_targets})

# Prints, for the tests in passes/emit/, the code for a kernel that uses every kind of node.
add_executable(emit_everything EXCLUDE_FROM_ALL passes/emit/Inputs/everything.c)
target_link_libraries(emit_everything emit)
set_target_properties(emit_everything PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/unit)
add_dependencies(unit_tests emit_everything)

add_executable(reprint_ir EXCLUDE_FROM_ALL project/Inputs/reprint_ir.c)
target_link_libraries(reprint_ir ir)
set_target_properties(reprint_ir PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/unit)
add_dependencies(unit_tests reprint_ir)

# libheddle without fusion's dependence test, to show that passes/fusion/property.test would notice.
add_library(careless_runtime SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:runtime> passes/fusion/Inputs/careless.c)
target_link_libraries(careless_runtime PRIVATE $<TARGET_PROPERTY:heddle_runtime,LINK_LIBRARIES>)
target_link_options(careless_runtime PRIVATE $<TARGET_PROPERTY:heddle_runtime,LINK_OPTIONS>
    LINKER:--wrap=dependence_across)
set_target_properties(careless_runtime PROPERTIES OUTPUT_NAME heddle SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/unit/careless)
add_dependencies(unit_tests careless_runtime)

# The fuzz targets. Without libFuzzer they only replay their seeds.
add_custom_target(fuzzers)
add_dependencies(unit_tests fuzzers)
function(fuzz_target name folder)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL generated/fuzz/Inputs/${name}.c)
    target_link_libraries(fuzz_${name} ${folder})
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/unit)
    if(HEDDLE_FUZZ)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${name} PRIVATE generated/fuzz/Inputs/replay.c)
    endif()
    add_dependencies(fuzzers fuzz_${name})
endfunction()
fuzz_target(directives frontend)
fuzz_target(schedule_file schedule)
fuzz_target(ir_text ir)
fuzz_target(hlfir fortran)
fuzz_target(cache_entry device)

# For the tests in tools/: the tuner's search alone, and a libheddle with a clock and a fault put in.
add_executable(replay_search EXCLUDE_FROM_ALL tools/Inputs/replay.c)
target_link_libraries(replay_search tools)
add_library(heddle_rigged SHARED EXCLUDE_FROM_ALL tools/Inputs/rigged.c $<TARGET_OBJECTS:runtime>)
target_link_libraries(heddle_rigged PRIVATE $<TARGET_PROPERTY:heddle_runtime,LINK_LIBRARIES>)
target_link_options(heddle_rigged PRIVATE $<TARGET_PROPERTY:heddle_runtime,LINK_OPTIONS>
    LINKER:--wrap=device_launch,--wrap=device_event_elapsed,--wrap=coarsen
    LINKER:--wrap=device_load,--wrap=device_event_record,--wrap=partition_run
    LINKER:--wrap=host_trial_run,--wrap=host_choose,--wrap=vectorize)
set_target_properties(heddle_rigged PROPERTIES OUTPUT_NAME heddle SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/unit/rigged)
set_target_properties(replay_search PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/unit)
add_dependencies(unit_tests replay_search heddle_rigged)

# What lit.cfg.py and scripts/test.py need to know of this build. The tools need not exist yet.
find_program(LIT lit HINTS ${LLVM_ROOT}/bin NO_CACHE)
if(NOT LIT)
    set(LIT ${LLVM_ROOT}/bin/lit)
endif()
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/test_settings.json CONTENT "{
    \"cc\": \"${CMAKE_C_COMPILER}\",
    \"cmake\": \"${CMAKE_COMMAND}\",
    \"lit\": \"${LIT}\",
    \"llvm_tools\": \"${LLVM_ROOT}/bin\",
    \"sanitize\": $<IF:$<BOOL:${HEDDLE_SANITIZE}>,true,false>
}
")
