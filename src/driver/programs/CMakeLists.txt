# The programs. They find the rest of heddle by its place relative to bin/, which is the same in
# the build directory and in an installed tree.
add_executable(heddlecc heddlecc.c)
target_link_libraries(heddlecc driver)
# Only heddle-translate may load libclang.
target_link_options(heddlecc PRIVATE LINKER:--as-needed)
install(TARGETS heddlecc DESTINATION bin)

add_executable(heddlefc heddlefc.c)
target_link_libraries(heddlefc driver)
target_link_options(heddlefc PRIVATE LINKER:--as-needed)
add_dependencies(heddlefc heddlecc)
install(TARGETS heddlefc DESTINATION bin COMPONENT fortran)

add_executable(heddlecxx heddlecxx.c)
target_link_libraries(heddlecxx driver)
target_link_options(heddlecxx PRIVATE LINKER:--as-needed)
set_target_properties(heddlecxx PROPERTIES OUTPUT_NAME heddlec++ INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(heddlecxx heddlecc)
install(TARGETS heddlecxx DESTINATION bin COMPONENT cxx)

add_executable(heddle-translate heddlecc_translate.c)
target_link_libraries(heddle-translate driver)
target_link_options(heddle-translate PRIVATE LINKER:--as-needed)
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

# heddlefc compiles the modules among these as it needs them, so building heddle takes no flang.
file(GLOB fortran_files CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/include/fortran/*)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/include/heddle/fortran)
foreach(file ${fortran_files})
    configure_file(${file} ${CMAKE_BINARY_DIR}/include/heddle/fortran/ COPYONLY)
endforeach()
install(FILES ${fortran_files} DESTINATION include/heddle/fortran COMPONENT fortran)

# For Makefiles that go by the compiler's name; the user may put this folder on the PATH.
set(aliases ${CMAKE_BINARY_DIR}/libexec/heddle/nvc)
file(MAKE_DIRECTORY ${aliases})
function(heddle_aliases compiler component)
    foreach(alias ${ARGN})
        file(CREATE_LINK ../../../bin/${compiler} ${aliases}/${alias} SYMBOLIC)
        install(FILES ${aliases}/${alias} DESTINATION libexec/heddle/nvc COMPONENT ${component})
    endforeach()
endfunction()
heddle_aliases(heddlecc c nvc pgcc)
heddle_aliases(heddlec++ cxx nvc++ pgc++)
heddle_aliases(heddlefc fortran nvfortran pgfortran pgf90)

# What -gpu=managed and -gpu=pinned link.
foreach(heap managed pinned)
    add_library(${heap} STATIC heddlecc_${heap}.c)
    set_target_properties(${heap} PROPERTIES C_VISIBILITY_PRESET hidden
                          ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/heddle)
    install(TARGETS ${heap} DESTINATION lib/heddle)
endforeach()

target_sources(managed PRIVATE heddlecxx_managed.c)

# What -static-libheddle links: one object, whose inner names cannot clash with a program's. The
# linker takes from each folder's library only what the runtime needs.
get_property(archives GLOBAL PROPERTY heddle_archives)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/lib/heddle)
set(runtime_object ${CMAKE_BINARY_DIR}/lib/heddle/runtime.o)
add_custom_command(OUTPUT ${runtime_object} DEPENDS ${archives} VERBATIM
    COMMAND ${CMAKE_LINKER} -r -S -o whole_runtime.o --whole-archive $<TARGET_FILE:runtime>
            --no-whole-archive --start-group ${archives} --end-group
    COMMAND ${CMAKE_OBJCOPY} --wildcard -G acc_* -G heddle_* -R .gnu.lto_* -R .gnu.debuglto_*
            whole_runtime.o ${runtime_object})
add_custom_target(static_runtime DEPENDS ${runtime_object})
add_dependencies(heddlecc static_runtime managed pinned)
install(FILES ${runtime_object} DESTINATION lib/heddle)
