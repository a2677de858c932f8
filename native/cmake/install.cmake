# Installs the libraries, the headers, a CMake package and a pkg-config file.
# Both packages find the rest relative to themselves, so the prefix can move.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hitrace)
install(TARGETS hitrace_shared hitrace_static EXPORT hitrace)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT hitrace NAMESPACE hitrace:: FILE hitraceConfig.cmake
        DESTINATION ${package_dir})
write_basic_package_version_file(hitraceConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hitraceConfigVersion.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH libdir_to_includedir
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hitrace.pc.in hitrace.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hitrace.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
