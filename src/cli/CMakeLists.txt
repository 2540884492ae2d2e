# The programs. They find the rest of heddle by its place relative to bin/, which is the same in
# the build directory and in an installed tree.
add_executable(heddlecc heddlecc.c heddlecc_arguments.c heddlecc_response.c heddlecc_vendor.c)
target_link_libraries(heddlecc compile)
# Only heddle-translate may load libclang.
target_link_options(heddlecc PRIVATE LINKER:--as-needed)
install(TARGETS heddlecc DESTINATION bin)

add_executable(heddle-translate heddlecc_translate.c)
target_link_libraries(heddle-translate compile)
set_target_properties(heddle-translate PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/heddle
                      INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(heddlecc heddle-translate heddle_runtime)
install(TARGETS heddle-translate DESTINATION libexec/heddle)

file(GLOB headers CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/include/*.h)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/include/heddle)
foreach(header ${headers})
    configure_file(${header} ${CMAKE_BINARY_DIR}/include/heddle/ COPYONLY)
endforeach()
install(FILES ${headers} DESTINATION include/heddle)

file(GLOB heddle_sources CONFIGURE_DEPENDS heddle_*.c)
if(heddle_sources)
    add_executable(heddle ${heddle_sources})
    target_link_libraries(heddle jit plan device jansson)
    install(TARGETS heddle DESTINATION bin)
endif()
