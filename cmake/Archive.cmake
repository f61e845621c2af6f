# Sets `archive` to the path of libndexec.a, which the target ndexec_archive brings up to date.

if(NDEXEC_PREBUILT_ARCHIVE)
    set(archive "${NDEXEC_PREBUILT_ARCHIVE}")
    if(NOT EXISTS "${archive}")
        message(FATAL_ERROR "NDEXEC_PREBUILT_ARCHIVE is ${archive}, which does not exist")
    endif()
    add_custom_target(ndexec_archive)
    return()
endif()

find_program(NDEXEC_CARGO cargo HINTS ENV CARGO_HOME PATHS "$ENV{HOME}/.cargo" PATH_SUFFIXES bin
             DOC "The cargo that builds ndexec")
if(NOT NDEXEC_CARGO)
    message(FATAL_ERROR "ndexec is written in Rust, and cargo was not found. Install Rust from "
                        "https://rustup.rs, or set NDEXEC_PREBUILT_ARCHIVE to a libndexec.a.")
endif()

# On its own, ndexec shares its build with a plain `cargo build`. A host's sources stay clean.
if(NOT PROJECT_IS_TOP_LEVEL)
    set(target_dir "${PROJECT_BINARY_DIR}/target")
elseif(DEFINED ENV{CARGO_TARGET_DIR})
    get_filename_component(target_dir "$ENV{CARGO_TARGET_DIR}" ABSOLUTE)
else()
    set(target_dir "${PROJECT_SOURCE_DIR}/target")
endif()
set(NDEXEC_CARGO_TARGET_DIR "${target_dir}" CACHE PATH "Where cargo builds ndexec")
set(archive "${NDEXEC_CARGO_TARGET_DIR}/release/libndexec.a")

# This runs in every build, and cargo judges what is stale. MAKEFLAGS names a job server that make
# does not pass on to this command, which cargo would warn about.
add_custom_target(ndexec_archive
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS
            "${NDEXEC_CARGO}" build --release --locked -p ndexec
            --target-dir "${NDEXEC_CARGO_TARGET_DIR}"
    BYPRODUCTS "${archive}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building ndexec with cargo (the first time takes a few minutes)"
    USES_TERMINAL VERBATIM)
