#!/usr/bin/env bash
# Makes build/dist/oomen-VERSION-linux-x86_64.tar.gz and oomen_VERSION_amd64.deb from a finished build.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/prerequisites.sh
. scripts/prerequisites.sh
umask 022

version=$(build/oomen --version | cut -d ' ' -f 2)
name=oomen-$version-linux-x86_64
work=build/package
stage=$work/$name

# The newest glibc that a file's symbols need.
glibc_of() {
    objdump -T "$1" | grep -o 'GLIBC_[0-9.]*' | cut -d _ -f 2 | sort -V | tail -n 1
}

# Prints the path of an agent that loads on glibc 2.17, or failing that the one that was built for this machine.
portable_agent() {
    local sysroot=${OOMEN_SYSROOT:-} prefix
    if [ -z "$sysroot" ] && prefix=$(conda_prefix sysroot-2.17 sysroot_linux-64=2.17); then
        sysroot=$prefix/x86_64-conda-linux-gnu/sysroot
    fi
    if [ -z "$sysroot" ]; then
        echo "WARNING: with neither micromamba nor OOMEN_SYSROOT, the packaged agent needs glibc" \
            "$(glibc_of build/liboomen.so) instead of 2.17." >&2
        echo build/liboomen.so
        return
    fi
    # The host's headers come last, for protobuf-c, xxHash, uthash and libunwind alone.
    cmake -S . -B $work/agent -G Ninja --log-level=WARNING -DAGENT_ONLY=ON -DJDK="$(header_jdk)" \
        -DCMAKE_C_FLAGS="--sysroot=$sysroot -B$sysroot/usr/lib64 -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu" \
        -DCMAKE_SHARED_LINKER_FLAGS="-L$sysroot/usr/lib64 -L$sysroot/lib64" >/dev/null || exit
    cmake --build $work/agent --target liboomen >&2 || exit
    echo $work/agent/liboomen.so
}

agent=$(portable_agent)
cmake --build build --target oomen_portable
rm -rf "$stage" $work/deb build/dist
mkdir -p build/dist
cmake --install build --prefix "$stage" >/dev/null
strip --strip-debug -o "$stage/bin/oomen" build/oomen_portable
strip --strip-debug -o "$stage/lib/oomen/liboomen.so" "$agent"
for library in libprotobuf-c-dev libxxhash-dev uthash-dev libevent-dev libjansson-dev libncurses-dev zlib1g-dev libjs-dygraphs; do
    [ ! -f /usr/share/doc/$library/copyright ] ||
        install -D -m 644 /usr/share/doc/$library/copyright "$stage/share/doc/oomen/third-party/${library%-dev}"
done
tar -C $work --owner=0 --group=0 -czf "build/dist/$name.tar.gz" "$name"

if command -v dpkg-deb >/dev/null; then
    mkdir -p $work/deb/DEBIAN
    cp -a "$stage" $work/deb/usr
    gzip -9n $work/deb/usr/share/man/man1/oomen.1
    cat >$work/deb/DEBIAN/control <<EOF
Package: oomen
Version: $version
Architecture: amd64
Maintainer: The oomen project
Section: java
Priority: optional
Installed-Size: $(du -sk $work/deb/usr | cut -f 1)
Depends: libc6 (>= $(glibc_of "$stage/bin/oomen"))
Recommends: libunwind8
Description: flight recorder for JVM memory
 Warns before a JVM runs out of memory, and afterwards says which area ran
 out, why, which line allocated the memory and which field holds it.
EOF
    dpkg-deb --root-owner-group --build $work/deb "build/dist/oomen_${version}_amd64.deb" >/dev/null
fi
scripts/image.sh
ls build/dist/*
