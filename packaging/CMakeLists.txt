# What lets other builds find an installed heddle, and the Debian packages.
include(CMakePackageConfigHelpers)
configure_file(heddle.pc.in heddle.pc @ONLY)
write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heddle.pc DESTINATION lib/pkgconfig)
install(FILES heddle-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/heddle-config-version.cmake
        DESTINATION lib/cmake/heddle)
install(FILES heddle.1 DESTINATION share/man/man1 COMPONENT runtime)
install(FILES heddlecc.1 DESTINATION share/man/man1)
install(FILES heddlec++.1 DESTINATION share/man/man1 COMPONENT cxx)
install(FILES heddlefc.1 DESTINATION share/man/man1 COMPONENT fortran)
install(FILES heddle.bash DESTINATION share/bash-completion/completions RENAME heddle
        COMPONENT runtime)
install(FILES ${CMAKE_SOURCE_DIR}/README.md ${CMAKE_SOURCE_DIR}/CHANGELOG.md
        DESTINATION share/doc/heddle OPTIONAL)
install(DIRECTORY ${CMAKE_SOURCE_DIR}/docs ${CMAKE_SOURCE_DIR}/examples
        DESTINATION share/doc/heddle)

# In no package: what those install is on every PATH.
configure_file(modulefile.in modulefile @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/heddle
        RENAME ${PROJECT_VERSION} COMPONENT module)

# DEPENDS lists only programs and sibling packages; dpkg-shlibdeps adds the libraries.
macro(heddle_package component name description depends)
    string(TOUPPER ${component} upper)
    list(APPEND CPACK_COMPONENTS_ALL ${component})
    set(CPACK_DEBIAN_${upper}_PACKAGE_NAME ${name})
    set(CPACK_DEBIAN_${upper}_DESCRIPTION "${description}")
    set(CPACK_DEBIAN_${upper}_PACKAGE_DEPENDS "${depends}")
    install(FILES ${CMAKE_SOURCE_DIR}/LICENSE DESTINATION share/doc/${name} RENAME copyright
            COMPONENT ${component})
endmacro()
set(same "(= ${PROJECT_VERSION})")
heddle_package(runtime heddle-runtime
    "All that a compute node needs: libheddle, and the tools that profile, verify and tune." "")
heddle_package(c heddle "heddlecc takes the place of cc." "heddle-runtime ${same}, gcc, libc6-dev")
heddle_package(cxx heddle-cxx "heddlec++ takes the place of c++." "heddle ${same}, clang-22")
heddle_package(fortran heddle-fortran "heddlefc takes the place of flang or gfortran."
    "heddle ${same}, flang-22")
# With a C compiler, the host device makes its faster variants, and the emulated device works.
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS "gcc, libc6-dev")
# Its files used to be in the package heddle.
set(CPACK_DEBIAN_RUNTIME_PACKAGE_REPLACES "heddle (<< 0.4.0)")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_BREAKS "heddle (<< 0.4.0)")
set(CPACK_DEBIAN_C_PACKAGE_SUGGESTS "heddle-cxx, heddle-fortran")
# For -fopenmp.
set(CPACK_DEBIAN_CXX_PACKAGE_RECOMMENDS libomp-22-dev)
set(CPACK_DEBIAN_FORTRAN_PACKAGE_RECOMMENDS libomp-22-dev)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_PACKAGE_CONTACT "The heddle project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
