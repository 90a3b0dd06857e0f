#!/usr/bin/env bash
# Makes build/dist/oomen-VERSION-linux-PROCESSOR.tar.gz and oomen_VERSION_ARCHITECTURE.deb from a finished build.
# Usage: scripts/package.sh [PROCESSOR...]. By default that is x86_64 and aarch64, or on a machine without apt its own.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/prerequisites.sh
. scripts/prerequisites.sh
umask 022

version=$(build/oomen --version | cut -d ' ' -f 2)
STATIC_LIBRARIES=(libprotobuf-c-dev libevent-dev libjansson-dev libncurses-dev zlib1g-dev)

# The newest glibc that a file's symbols need.
glibc_of() {
    readelf -W --dyn-syms "$1" | grep -o 'GLIBC_[0-9.]*' | cut -d _ -f 2 | sort -V | tail -n 1
}

# Sets what the other functions need to build for a processor: the tools' prefix, and CMake's options and flags.
choose_tools() {
    local triplet=$processor-linux-gnu root
    tools='' cmake_options=() headers="-idirafter /usr/include -idirafter /usr/include/$triplet" link_flags=''
    [ "$processor" != "$(uname -m)" ] || return 0
    need_packages "gcc-${triplet/_/-}" "libc6-dev-$architecture-cross"
    root=$(debian_files libraries "$architecture" "${STATIC_LIBRARIES[@]}") ||
        die "cannot fetch the $architecture libraries. To package for this machine alone: ./build.sh package $(uname -m)"
    tools=$triplet-
    cmake_options=(-DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSTEM_PROCESSOR=$processor" "-DCMAKE_C_COMPILER=$triplet-gcc"
        "-DPROTOBUF_C=$root/usr/lib/$triplet/libprotobuf-c.a")
    headers="-isystem $root/usr/include -isystem $root/usr/include/$triplet -idirafter /usr/include"
    link_flags=-L$root/usr/lib/$triplet
}

# build_in FOLDER TARGET [CMAKE OPTION...]
build_in() {
    cmake -S . -B "$1" -G Ninja --log-level=WARNING -DJDK="$(header_jdk)" "${cmake_options[@]}" "${@:3}" >/dev/null
    cmake --build "$1" --target "$2"
}

# Sets `agent` to one that loads on glibc 2.17 and on musl, or failing that to the one that was built for this machine.
build_agent() {
    local sysroot compiler_headers
    if ! sysroot=$(old_sysroot "$processor"); then
        [ -z "$tools" ] || die "micromamba is needed to package for $processor. For this machine alone: ./build.sh package $(uname -m)"
        echo "WARNING: with neither micromamba nor OOMEN_SYSROOT, the packaged agent needs glibc" \
            "$(glibc_of build/liboomen.so) instead of 2.17, and does not load on musl." >&2
        agent=build/liboomen.so
        return
    fi
    # A cross compiler would find its own, newer C library before the sysroot's. Other headers come last.
    compiler_headers=$("${tools}gcc" -print-file-name=include)
    build_in "$work/agent" liboomen -DAGENT_ONLY=ON \
        -DCMAKE_C_FLAGS="--sysroot=$sysroot -B$sysroot/usr/lib64 -nostdinc -isystem $compiler_headers -isystem $sysroot/usr/include $headers" \
        -DCMAKE_SHARED_LINKER_FLAGS="-L$sysroot/usr/lib64 -L$sysroot/lib64"
    agent=$work/agent/liboomen.so
}

# Sets `program`.
build_program() {
    if [ -z "$tools" ]; then
        cmake --build build --target oomen_portable
        program=build/oomen_portable
    else
        build_in "$work/program" oomen_portable -DCMAKE_C_FLAGS="$headers" -DCMAKE_EXE_LINKER_FLAGS="$link_flags"
        program=$work/program/oomen_portable
    fi
}

make_tarball() {
    local library
    rm -rf "$stage"
    cmake --install build --prefix "$stage" >/dev/null
    "${tools}strip" --strip-debug -o "$stage/bin/oomen" "$program"
    "${tools}strip" --strip-debug -o "$stage/lib/oomen/liboomen.so" "$agent"
    for library in "${STATIC_LIBRARIES[@]}" libc6-dev libxxhash-dev uthash-dev libjs-dygraphs; do
        [ ! -f "/usr/share/doc/$library/copyright" ] ||
            install -D -m 644 "/usr/share/doc/$library/copyright" "$stage/share/doc/oomen/third-party/${library%-dev}"
    done
    tar -C "$work" --owner=0 --group=0 -czf "build/dist/$name.tar.gz" "$name"
}

make_deb() {
    rm -rf "$work/deb"
    mkdir -p "$work/deb/DEBIAN"
    cp -a "$stage" "$work/deb/usr"
    gzip -9n "$work/deb/usr/share/man/man1/oomen.1"
    cat >"$work/deb/DEBIAN/control" <<END
Package: oomen
Version: $version
Architecture: $architecture
Maintainer: The oomen project
Section: java
Priority: optional
Installed-Size: $(du -sk "$work/deb/usr" | cut -f 1)
Depends: libc6 (>= $(glibc_of "$agent"))
Recommends: libunwind8
Description: flight recorder for JVM memory
 Warns before a JVM runs out of memory, and afterwards says which area ran
 out, why, which line allocated the memory and which field holds it.
END
    dpkg-deb --root-owner-group --build "$work/deb" "build/dist/oomen_${version}_$architecture.deb" >/dev/null
}

if [ $# = 0 ]; then
    if command -v apt-get >/dev/null && command -v micromamba >/dev/null; then
        set -- x86_64 aarch64
    else
        echo "Packaging for $(uname -m) only: the other processor takes apt and micromamba." >&2
        set -- "$(uname -m)"
    fi
fi
rm -rf build/dist
mkdir -p build/dist
for processor in "$@"; do
    architecture=$(debian_architecture "$processor")
    name=oomen-$version-linux-$processor
    work=build/package/$processor
    stage=$work/$name
    choose_tools
    build_agent
    build_program
    make_tarball
    if command -v dpkg-deb >/dev/null; then make_deb; fi
done
scripts/image.sh
ls build/dist/*
