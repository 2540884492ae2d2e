file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(heddle ${sources})
target_link_libraries(heddle tools cpu jansson)
set_source_files_properties(heddle_profile_page.c PROPERTIES
    COMPILE_DEFINITIONS PAGE_TEMPLATE="${CMAKE_CURRENT_SOURCE_DIR}/heddle_profile.html"
    OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/heddle_profile.html)
# The bundle carries its libraries there. It stays when installed: beside a compiler's own path,
# removing it would leave an empty entry, which means the current directory.
set_target_properties(heddle PROPERTIES BUILD_RPATH "$ORIGIN/../lib" INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS heddle DESTINATION bin COMPONENT runtime)
