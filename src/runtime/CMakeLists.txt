heddle_layer(runtime tools jit device schedule gomp)
# Every directive runs through these two layers.
foreach(layer runtime device)
    # Reading two members in one vector stalls if they were just stored one by one.
    target_compile_options(${layer} PRIVATE -fno-plt -fno-tree-slp-vectorize
                           $<$<NOT:$<BOOL:${HEDDLE_SANITIZE}>>:-O3>)
    # Generic tuning clears small structs with `rep stos`, which is slow to start.
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
        target_compile_options(${layer} PRIVATE -mtune=skylake)
    endif()
endforeach()
target_compile_options(runtime PRIVATE -fopenmp)
# In libheddle they are optimized as one. All else links their ordinary code.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT HEDDLE_SANITIZE AND NOT HEDDLE_COVERAGE)
    target_compile_options(runtime PRIVATE -flto -ffat-lto-objects)
    target_compile_options(device PRIVATE -flto -ffat-lto-objects)
    target_link_options(device INTERFACE -flto-partition=one
        $<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,heddle_runtime>,-flto,-fno-lto>)
endif()

# libheddle. It stays loaded once it is, because threads and exit call back into it.
add_library(heddle_runtime SHARED $<TARGET_OBJECTS:runtime>)
target_link_libraries(heddle_runtime PRIVATE tools jit device schedule gomp)
target_link_options(heddle_runtime PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-Bsymbolic-functions LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(heddle_runtime PROPERTIES OUTPUT_NAME heddle VERSION ${PROJECT_VERSION}
    SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS heddle_runtime LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT c)
