# The C harness, the examples, the C++ tests and the outside hosts.

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
endif()
find_program(VALGRIND valgrind)
find_program(PKG_CONFIG pkg-config)
find_program(GIT git)
find_program(NDEXEC_CARGO cargo)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Werror -pedantic)
link_libraries(ndexec::ndexec m)

# CTest lists a test as disabled if a variable after its name shows that a tool is missing.
# In CI, nothing may be missing.
function(needs test)
    foreach(tool IN LISTS ARGN)
        if(NOT ${tool} AND DEFINED ENV{CI})
            set_tests_properties(${test} PROPERTIES REQUIRED_FILES "${tool}-NOTFOUND")
        elseif(NOT ${tool})
            message(STATUS "The test ${test} is disabled: ${tool} was not found")
            set_tests_properties(${test} PROPERTIES DISABLED ON)
        endif()
    endforeach()
endfunction()

function(add_program_test name)
    add_executable(${name} ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
endfunction()

function(add_valgrind_test program)
    # The pool's threads are still running at exit, and their memory looks "possibly lost".
    add_test(NAME ${program}_valgrind COMMAND "${VALGRIND}" -q --error-exitcode=1 --leak-check=full
             --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect
             $<TARGET_FILE:${program}>)
    needs(${program}_valgrind VALGRIND)
endfunction()

# Runs a function of hosts/check.sh.
function(add_host_test name)
    add_test(NAME ${name} COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/hosts/check.sh" ${name})
    set_property(TEST ${name} PROPERTY ENVIRONMENT
        "SOURCE=${PROJECT_SOURCE_DIR}" "BUILD=${PROJECT_BINARY_DIR}"
        "WORK=${CMAKE_CURRENT_BINARY_DIR}/hosts" "ARCHIVE=${archive}"
        "VERSION=${PROJECT_VERSION}" "ABI_VERSION=${abi_version}" "INSTALL_LIB=${CMAKE_INSTALL_LIBDIR}"
        "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}" "CARGO=${NDEXEC_CARGO}"
        "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}")
    # They share the install tree and one cargo folder, and CPack builds this very tree.
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
    needs(${name} ${ARGN})
endfunction()

add_executable(simd_level simd_level.c)
add_program_test(harness harness/harness.c harness/bad_input.c harness/elementwise.c
    harness/fusion.c harness/graphs.c harness/library.c harness/ragged.c harness/reductions.c)
add_valgrind_test(harness)

add_program_test(quickstart ../examples/quickstart.c)
set_tests_properties(quickstart PROPERTIES PASS_REGULAR_EXPRESSION [[
any of each row +1 0 1 1
partition 0 +.0 0.
partition 1 +.1 2. .0 3. .4 5.
padded +.-1 -1. .1 2. .-1 -1. .0 0. .0 3. .4 5.]])
add_program_test(lstm ../examples/lstm.c)
set_tests_properties(lstm PROPERTIES PASS_REGULAR_EXPRESSION "fused.*steps match plain C")

if(CMAKE_CXX_COMPILER)
    add_program_test(cpp_beta4 cpp/generations.cpp)
    target_compile_definitions(cpp_beta4 PRIVATE BETA4)
    add_program_test(cpp_beta5 cpp/generations.cpp)
    add_program_test(cpp_m1 cpp/m1.cpp)
    # The hosts that these stand for are built as C++11.
    set_target_properties(cpp_beta4 cpp_m1 PROPERTIES CXX_STANDARD 11)
    add_program_test(cpp_graph cpp/graph.cpp)
    add_program_test(cpp_graph_node cpp/graph_node.cpp)
    foreach(program cpp_beta4 cpp_m1 cpp_graph)
        add_valgrind_test(${program})
    endforeach()
endif()

# The hosts read ELF files and use GNU linker options.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT NDEXEC_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()
add_host_test(install_and_move)
add_host_test(exports)
add_host_test(find_package CMAKE_CXX_COMPILER)
add_host_test(pkg_config PKG_CONFIG)
add_host_test(cpp_overhead CMAKE_CXX_COMPILER VALGRIND)
add_host_test(snippets CMAKE_CXX_COMPILER)
add_host_test(add_subdirectory CMAKE_CXX_COMPILER)
add_host_test(fetch_content CMAKE_CXX_COMPILER GIT)
add_host_test(cpack_archive CMAKE_CXX_COMPILER)
add_host_test(rust_git_dependency NDEXEC_CARGO GIT)
add_host_test(rust_package NDEXEC_CARGO)
set_tests_properties(install_and_move PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(exports find_package pkg_config cpp_overhead snippets
                     PROPERTIES FIXTURES_REQUIRED installed)
set_tests_properties(rust_git_dependency rust_package PROPERTIES LABELS cargo)
