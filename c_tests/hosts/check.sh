#!/bin/sh
# Uses ndexec as outside hosts do. CTest runs each test below by name, and sets the variables in
# capitals. None of them compiles the Rust crate to machine code again.
set -eu

hosts="$SOURCE/c_tests/hosts"
prefix="$WORK/moved tree"
libdir="$prefix/$INSTALL_LIB"

fail() {
    echo "$*" >&2
    exit 1
}

needed_libraries() {
    readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

# Builds and runs the CMake host with these options.
run_cmake_host() {
    "$CMAKE" -S "$hosts" -B build "$@"
    "$CMAKE" --build build
    for program in shared_c static_c shared_cpp; do
        "build/$program"
    done
    needed_libraries build/shared_c | grep -x "libndexec.so.$ABI_VERSION"
    if needed_libraries build/static_c | grep ndexec; then
        fail "the static host needs the shared library"
    fi
}

# Copies the sources as they are now, committed or not, to the folder ndexec.
copy_sources() {
    mkdir ndexec
    for path in CMakeLists.txt Cargo.lock Cargo.toml README.md build.rs c_tests cmake examples include java src; do
        [ ! -e "$SOURCE/$path" ] || tar -c -C "$SOURCE" --exclude=target "$path" | tar -x -C ndexec
    done
}

make_repository() {
    copy_sources
    git -C ndexec init -q -b main
    git -C ndexec add .
    git -C ndexec -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
        commit -q -m Snapshot
}

test_install_and_move() {
    rm -rf "$prefix"
    "$CMAKE" --install "$BUILD" --prefix "$PWD/first"
    mv first "$prefix"
    if grep -rF -e "$SOURCE/" -e "$BUILD/" "$libdir/cmake" "$libdir/pkgconfig"; then
        fail "the installed tree names the source or build folder"
    fi
}

test_exports() {
    library="$libdir/libndexec.so.$VERSION"
    readelf -d "$library" | grep -F "soname: [libndexec.so.$ABI_VERSION]"
    readelf -d "$library" | grep NODELETE
    if needed_libraries "$library" | grep -Ev '^(lib(c|m|dl|rt|util|pthread|gcc_s)\.|ld-)'; then
        fail "the library needs more than the C run time"
    fi
    grep -v '^ \*' "$prefix/include/ndexec.h" | grep -o 'ndx_[A-Za-z0-9]*(' | tr -d '(' | sort >declared
    nm -D --defined-only "$library" | awk '{ print $3 }' | sort | diff declared -
    cat "$SOURCE"/c_tests/harness/*.c >calls
    while read -r name; do
        grep -qF "$name(" calls || fail "the C harness never calls $name"
    done <declared
}

test_find_package() {
    run_cmake_host -DCMAKE_PREFIX_PATH="$prefix" -DVERSION="$VERSION"
}

# shellcheck disable=SC2046 # pkg-config prints lists of options.
test_pkg_config() {
    # The shell would split a path that has a space.
    ln -s "$prefix" tree
    export PKG_CONFIG_PATH="tree/$INSTALL_LIB/pkgconfig"
    pkg-config --exact-version="$VERSION" ndexec
    "$CC" "$hosts/host.c" $(pkg-config --cflags --libs ndexec) -o shared
    LD_LIBRARY_PATH="$libdir" ./shared
    "$CC" "$hosts/host.c" $(pkg-config --cflags --libs --static ndexec | sed 's/-lndexec/-l:libndexec.a/') -o static
    ./static
}

test_add_subdirectory() {
    copy_sources
    run_cmake_host -DFOLDER="$PWD/ndexec" -DNDEXEC_PREBUILT_ARCHIVE="$ARCHIVE"
}

test_fetch_content() {
    make_repository
    run_cmake_host -DGIT_URL="file://$PWD/ndexec" -DNDEXEC_CARGO="$hosts/stand-in-cargo"
    [ -z "$(git -C build/_deps/ndexec-src status --porcelain)" ] || fail "the build wrote to its sources"
}

test_cpack_archive() {
    "$CPACK" --config "$BUILD/CPackConfig.cmake" -B packed
    mkdir unpacked
    tar -xzf packed/ndexec-"$VERSION"-*.tar.gz -C unpacked --strip-components=1
    run_cmake_host -DCMAKE_PREFIX_PATH="$PWD/unpacked" -DVERSION="$VERSION"
}

# Compiles a C or C++ file against the installed tree, to the program `host`, in the oldest standard
# that the headers promise to legacy hosts.
compile() {
    case $1 in
    *.c) set -- "$CC" -std=c99 "$@" ;;
    *) set -- "$CXX" -std=c++11 "$@" ;;
    esac
    "$@" -Wall -Wextra -Werror -pedantic -I"$prefix/include" -L"$libdir" -Wl,-rpath,"$libdir" \
        -lndexec -lm -o host
}

# A block that is not a whole project gets a start, and its sources are the smallest host.
build_cmake_snippet() {
    project=${1%.cmake}
    mkdir "$project"
    ln -s ../ndexec "$project/ndexec"
    cp "$hosts/host.c" "$project/main.c"
    echo '#include <ndexec.hpp>
int main() { ndexec::Graph().commit(); }' >"$project/main.cpp"
    program=$(sed -n 's/^target_link_libraries(\([^ ]*\) .*/\1/p' "$1" | head -n 1)
    {
        grep -q '^project(' "$1" || printf 'cmake_minimum_required(VERSION 4.4)\nproject(host C)\n'
        grep -q '^add_executable(' "$1" || echo "add_executable($program main.c)"
        cat "$1"
    } >"$project/CMakeLists.txt"
    "$CMAKE" -S "$project" -B "$project/build" --no-warn-unused-cli -DCMAKE_PREFIX_PATH="$prefix" \
        -DNDEXEC_URL="$PWD/ndexec" -DFETCHCONTENT_SOURCE_DIR_NDEXEC="$PWD/ndexec" \
        -DNDEXEC_PREBUILT_ARCHIVE="$ARCHIVE"
    "$CMAKE" --build "$project/build"
    "$project/build/$program"
}

test_snippets() {
    copy_sources
    find "$SOURCE/docs" "$SOURCE" -maxdepth 1 -name '*.md' -exec awk -f "$hosts/snippets.awk" {} +
    # A pattern that matches nothing stays as it is, and fails.
    for snippet in *.c *.cpp *.cmake; do
        echo "Snippet $snippet"
        case $snippet in
        *.cmake) build_cmake_snippet "$snippet" ;;
        *.program.*) 
            compile "$snippet"
            ./host
            ;;
        *) compile "$snippet" -Wno-unused ;;
        esac
    done
}

test_cpp_overhead() {
    compile "$SOURCE/c_tests/cpp/overhead.cpp" -O2
    valgrind -q --tool=callgrind --combine-dumps=yes --callgrind-out-file=counts ./host
    # M1's reduction along axes also has a permutation to turn into axes.
    awk '
        /^desc: Trigger:/ { labelled = /Client Request/; call = $5; layer = $6 }
        /^totals:/ && labelled {
            each = $2 / 1000
            if (layer == "C") direct = each
            printf "%-10s %-6s %6.0f instructions (%+.0f)\n", call, layer, each, each - direct
            tooSlow += each - direct > (call layer == "any-alongM1" ? 60 : 10)
            rows++
        }
        END { exit tooSlow || rows != 9 }
    ' counts
}

# Type-checks the crate in a folder, which is not part of any workspace around it.
check_crate() {
    printf '\n[workspace]\n' >>"$1/Cargo.toml"
    "$CARGO" check --manifest-path "$1/Cargo.toml" --target-dir "$WORK/target"
}

test_rust_git_dependency() {
    make_repository
    mkdir -p host/src
    cp "$hosts/host.rs" host/src/main.rs
    cp "$SOURCE/Cargo.lock" host
    cat >host/Cargo.toml <<EOF
[package]
name = "host"
edition = "2024"

[dependencies]
ndexec = { git = "file://$PWD/ndexec" }
EOF
    check_crate host
}

test_rust_package() {
    # Checking the unpacked crate shows what cargo's own verification does, without a full build.
    "$CARGO" package --manifest-path "$SOURCE/Cargo.toml" -p ndexec --locked --allow-dirty \
        --no-verify --target-dir "$WORK/target"
    tar -xzf "$WORK/target/package/ndexec-$VERSION.crate"
    check_crate "ndexec-$VERSION"
}

rm -rf "${WORK:?}/$1"
mkdir -p "$WORK/$1"
cd "$WORK/$1"
"test_$1"
