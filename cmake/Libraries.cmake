# Defines ndexec::ndexec (shared) and ndexec::static, both from cargo's archive.

# Before 1.0, each minor version may break the ABI.
if(PROJECT_VERSION_MAJOR EQUAL 0)
    set(abi_version 0.${PROJECT_VERSION_MINOR})
    set(compatibility SameMinorVersion)
else()
    set(abi_version ${PROJECT_VERSION_MAJOR})
    set(compatibility SameMajorVersion)
endif()

# What `rustc --print native-static-libs` lists, less those that a C compiler adds by itself.
set(system_libraries pthread m)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND system_libraries dl rt util)
endif()

add_library(ndexec SHARED cmake/shared.c)
set_target_properties(ndexec PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})
if(APPLE)
    set_property(TARGET ndexec PROPERTY LINK_DEPENDS "${archive}")
    target_link_options(ndexec PRIVATE
        "LINKER:-force_load,${archive}" "LINKER:-exported_symbol,_ndx_*" LINKER:-dead_strip)
else()
    set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
    set_property(TARGET ndexec PROPERTY LINK_DEPENDS "${archive}" "${exports}")
    target_link_libraries(ndexec PRIVATE -Wl,--whole-archive "${archive}" -Wl,--no-whole-archive)
    target_link_options(ndexec PRIVATE
        "LINKER:--version-script=${exports}" LINKER:--gc-sections LINKER:--as-needed
        # Pool threads outlive every call, so dlclose must leave their code mapped.
        LINKER:-z,nodelete
        # As in cargo's own release builds, the standard library's debug information is left out.
        $<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:LINKER:--strip-debug>)
endif()
target_link_libraries(ndexec PRIVATE ${system_libraries})

set(installed_archive "$<INSTALL_PREFIX>")
cmake_path(APPEND installed_archive "${CMAKE_INSTALL_LIBDIR}" libndexec.a)
add_library(ndexec_static INTERFACE)
set_target_properties(ndexec_static PROPERTIES EXPORT_NAME static)
target_link_libraries(ndexec_static INTERFACE
    "$<BUILD_INTERFACE:${archive}>" "$<INSTALL_INTERFACE:${installed_archive}>" ${system_libraries})

foreach(library ndexec ndexec_static)
    add_dependencies(${library} ndexec_archive)
    target_include_directories(${library} INTERFACE
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
        "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()
add_library(ndexec::ndexec ALIAS ndexec)
add_library(ndexec::static ALIAS ndexec_static)
