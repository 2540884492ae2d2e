# What lets other builds find an installed heddle, and the Debian package.
include(CMakePackageConfigHelpers)
configure_file(heddle.pc.in heddle.pc @ONLY)
write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heddle.pc DESTINATION lib/pkgconfig)
install(FILES heddle-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/heddle-config-version.cmake
        DESTINATION lib/cmake/heddle)
install(FILES heddle.1 heddlecc.1 heddlec++.1 heddlefc.1 DESTINATION share/man/man1)
install(FILES heddle.bash DESTINATION share/bash-completion/completions RENAME heddle)
install(FILES ${CMAKE_SOURCE_DIR}/LICENSE DESTINATION share/doc/heddle RENAME copyright)
install(FILES ${CMAKE_SOURCE_DIR}/README.md ${CMAKE_SOURCE_DIR}/CHANGELOG.md
        DESTINATION share/doc/heddle OPTIONAL)
install(DIRECTORY ${CMAKE_SOURCE_DIR}/docs ${CMAKE_SOURCE_DIR}/examples
        DESTINATION share/doc/heddle)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The heddle project")
set(CPACK_PACKAGE_DESCRIPTION
    "heddlecc takes the place of cc. The programs that it builds plan and optimize their
kernels at launch, for an NVIDIA GPU, or run them on the host's cores.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, flang-22")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
