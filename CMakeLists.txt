cmake_minimum_required(VERSION 4.4)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
project(ndexec VERSION ${version} LANGUAGES C
        DESCRIPTION "CPU tensor kernels behind a C ABI that mirrors libnd4j's executioner")

option(NDEXEC_BUILD_TESTS "Build the tests and examples of ndexec" ${PROJECT_IS_TOP_LEVEL})
option(NDEXEC_INSTALL "Let cmake --install lay down ndexec" ${PROJECT_IS_TOP_LEVEL})
set(NDEXEC_PREBUILT_ARCHIVE "" CACHE FILEPATH "A libndexec.a to use in place of running cargo")

include(GNUInstallDirs)
include(cmake/Archive.cmake)
include(cmake/Libraries.cmake)
if(NDEXEC_INSTALL)
    include(cmake/Install.cmake)
endif()
if(NDEXEC_BUILD_TESTS)
    enable_testing()
    add_subdirectory(c_tests)
endif()
