# Installs the libraries, the headers, a CMake package and ndexec.pc. The tree can be moved.

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/ndexec")
install(TARGETS ndexec ndexec_static EXPORT ndexec)
install(FILES "${archive}" TYPE LIB RENAME libndexec.a)
install(FILES include/ndexec.h include/ndexec.hpp TYPE INCLUDE)
install(EXPORT ndexec NAMESPACE ndexec:: FILE ndexecTargets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(ndexecConfigVersion.cmake COMPATIBILITY ${compatibility})
install(FILES cmake/ndexecConfig.cmake "${PROJECT_BINARY_DIR}/ndexecConfigVersion.cmake"
        DESTINATION "${package_dir}")

# ndexec.pc finds everything from its own place.
foreach(dir PREFIX FULL_INCLUDEDIR FULL_LIBDIR)
    file(RELATIVE_PATH pc_${dir} "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_${dir}}")
    string(REGEX REPLACE "/$" "" pc_${dir} "${pc_${dir}}")
endforeach()
list(JOIN system_libraries " -l" pc_system_libraries)
configure_file(cmake/ndexec.pc.in ndexec.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/ndexec.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
    set(CPACK_SOURCE_GENERATOR TGZ)
    set(CPACK_SOURCE_IGNORE_FILES /[.]git/ /target/ "${PROJECT_BINARY_DIR}/")
    include(CPack)
endif()
