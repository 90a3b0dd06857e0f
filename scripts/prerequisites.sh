# shellcheck shell=bash
# Finds or installs what the other scripts need: Debian packages, JDKs, and packages from conda-forge. Sourced from the
# project's root.

die() {
    echo "build.sh: $*" >&2
    exit 1
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Installs the packages that are missing. Fails if it cannot.
install_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120)
    for package in "$@"; do is_installed "$package" || missing+=("$package"); done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2 || echo "The package lists could not all be updated; trying with what there is." >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure that you have the equivalents of: $*" >&2
        return
    fi
    install_packages "$@" || die "could not install the packages. As root, run: apt-get install $*"
}

# The JDK that the user would get by typing javac.
user_jdk() {
    if [ -n "${JAVA_HOME:-}" ] && [ -x "$JAVA_HOME/bin/javac" ]; then
        echo "$JAVA_HOME"
    elif command -v javac >/dev/null; then
        dirname "$(dirname "$(readlink -f "$(command -v javac)")")"
    fi
}

# A JDK whose jvmti.h has the allocation sampler, which means 11 or later. The agent that it builds also runs on 8.
header_jdk() {
    local home
    for home in "$(user_jdk)" /usr/lib/jvm/*; do
        if grep -qs SampledObjectAlloc "$home/include/jvmti.h"; then
            echo "$home"
            return
        fi
    done
}

need_build_tools() {
    local packages=(gcc libc6-dev cmake ninja-build pkg-config protobuf-c-compiler libprotobuf-c-dev libevent-dev
        libjansson-dev zlib1g-dev libncurses-dev uthash-dev libxxhash-dev libunwind-dev libjs-dygraphs check libseccomp-dev)
    [ -n "$(header_jdk)" ] || packages+=(default-jdk-headless)
    need_packages "${packages[@]}"
}

# Real programs for the tests and benchmarks to run. A test that lacks one says so and is skipped.
need_test_libraries() {
    command -v apt-get >/dev/null || return 0
    local skipped="The tests that need these packages will be skipped."
    install_packages curl tmux strace libjemalloc2 libtcmalloc-minimal4 libh2-java libjackson2-databind-java libnetty-java || echo "$skipped" >&2
    # Apart, as older releases lack them.
    install_packages libcaffeine-java libguava-java liblog4j2-java libzookeeper-java || echo "$skipped" >&2
    install_packages libtomcat10-embed-java libtomcat10-java || echo "$skipped" >&2
    need_browser_driver || echo "$skipped" >&2
    local docker
    if docker=$(debian_files docker-profile "$(debian_architecture "$(uname -m)")" golang-github-docker-docker-dev); then
        OOMEN_DOCKER_PROFILE=${OOMEN_DOCKER_PROFILE:-$(find "$docker" -path '*/seccomp/default.json' -print -quit)}
        export OOMEN_DOCKER_PROFILE
    fi
}

# Playwright, for the tests of the pages. It drives the machine's own Chromium, and downloads no browser.
need_browser_driver() {
    [ tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ] ||
        { command -v npm >/dev/null && npm ci --prefix tests/browser --no-audit --no-fund --no-update-notifier >&2; }
}

# debian_architecture PROCESSOR: Debian's name for x86_64 or aarch64.
debian_architecture() {
    case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) die "oomen runs on x86_64 and aarch64, not on $1" ;;
    esac
}

# unpack_packages FOLDER ARCHITECTURE PACKAGE...: with package lists of its own, so that the machine's stay as they are.
# A name that ends in + stands for what that package depends on. DEBIAN_SUITE names another suite than the machine's.
unpack_packages() (
    local folder=$1 architecture=$2 state package mirror names=()
    state=$(mktemp -d)
    trap 'rm -rf "$state"' EXIT
    cd "$state" && mkdir -p lists/partial cache/archives/partial none "$folder" && touch status || exit
    local options=(-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o "Dir::State=$state"
        -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)"
        -o Acquire::Retries=3)
    if [ -n "${DEBIAN_SUITE:-}" ]; then
        # shellcheck disable=SC2016
        mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $DEBIAN_SUITE main" >sources.list
        options+=(-o "Dir::Etc::sourcelist=$state/sources.list" -o "Dir::Etc::sourceparts=$state/none")
    fi
    apt-get -qq "${options[@]}" update || echo "The package lists could not all be updated; trying with what there is."
    for package in "${@:3}"; do
        [[ $package != *+ ]] || package=$(apt-cache "${options[@]}" depends "${package%+}" | awk '/Depends/ { print $2; exit }')
        names+=("$package")
    done
    apt-get -qq "${options[@]}" download "${names[@]}" || exit
    for package in ./*.deb; do dpkg-deb -x "$package" "$folder" || exit; done
)

# debian_files NAME ARCHITECTURE PACKAGE...: prints the folder in which the packages are unpacked, without what they
# depend on, fetching them first if need be.
debian_files() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/oomen/$1-$2
    if [ ! -e "$folder/complete" ]; then
        command -v apt-get >/dev/null || return 1
        echo "Unpacking ${*:3} for $2 in $folder" >&2
        rm -rf "$folder"
        unpack_packages "$folder" "${@:2}" >&2 || return 1
        touch "$folder/complete"
    fi
    echo "$folder"
}

# conda_prefix NAME SPEC [OPTION]: prints the folder in which conda-forge's SPEC is installed, installing it first if need be.
conda_prefix() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/oomen/$1
    if [ ! -e "$prefix/complete" ]; then
        command -v micromamba >/dev/null || return 1
        echo "Installing $2 from conda-forge in $prefix" >&2
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2 || return 1
        touch "$prefix/complete"
    fi
    echo "$prefix"
}

# Spark and Gradle, for the longest tests and the benchmarks.
need_large_software() {
    local prefix
    if [ -z "${OOMEN_SPARK_JARS:-}" ] && prefix=$(conda_prefix spark pyspark --no-deps); then
        OOMEN_SPARK_JARS=$(find "$prefix" -type d -path '*/pyspark/jars' -print -quit)
    fi
    if [ -z "${OOMEN_GRADLE:-}" ] && prefix=$(conda_prefix gradle gradle --no-deps); then
        OOMEN_GRADLE=$(find "$prefix/share" -path '*/bin/gradle' -print -quit)
    fi
    export OOMEN_SPARK_JARS OOMEN_GRADLE
}

# Prints the root of glibc 2.17's headers and libraries for a processor.
old_sysroot() {
    local prefix platform=aarch64
    if [ -n "${OOMEN_SYSROOT:-}" ] && [ "$1" = "$(uname -m)" ]; then
        echo "$OOMEN_SYSROOT"
        return
    fi
    [ "$1" = aarch64 ] || platform=64
    prefix=$(conda_prefix "sysroot-2.17-$1" "sysroot_linux-$platform=2.17") && echo "$prefix/$1-conda-linux-gnu/sysroot"
}

# debian_jdk_files VERSION ARCHITECTURE: prints the root of a JDK that is unpacked with the C library that it needs.
debian_jdk_files() {
    local root link
    root=$(debian_files "jdk-$1" "$2" "openjdk-$1"-{jre,jdk}-headless libc6 libstdc++6 libgcc-s1 zlib1g) || return
    find "$root/usr/lib/jvm" -type l -lname '/etc/*' | while read -r link; do
        ln -sfr "$root$(readlink "$link")" "$link"
    done
    echo "$root"
}

# Prints the home of a JDK from Debian unstable, which has the newest. Its programs are pointed at its own C library.
unstable_jdk() {
    local architecture root home libraries program
    architecture=$(debian_architecture "$(uname -m)")
    root=$(DEBIAN_SUITE=unstable debian_jdk_files "$1" "$architecture") && need_packages patchelf || return
    home=$root/usr/lib/jvm/java-$1-openjdk-$architecture
    libraries=$root/usr/lib/$(uname -m)-linux-gnu
    if [ ! -e "$root/patched" ]; then
        for program in "$home"/bin/* "$home/lib/jspawnhelper"; do
            patchelf --set-interpreter "$(echo "$libraries"/ld-linux-*.so.?)" "$program" &&
                patchelf --force-rpath --set-rpath "$home/lib:$libraries" "$program" || return
        done
        touch "$root/patched"
    fi
    echo "$home"
}

first_jdk_among() {
    local home
    for home in "$@"; do
        if [ -x "$home/bin/javac" ]; then
            echo "$home"
            return
        fi
    done
    return 1
}

# Prints the home of a JDK that is given by its home or by its feature version.
find_jdk() {
    local prefix
    first_jdk_among "$1" /usr/lib/jvm/java-"$1"-openjdk-* "/opt/jdks/$1/lib/jvm" "/opt/jdks/$1" && return
    [ "$1" -gt 25 ] 2>/dev/null && unstable_jdk "$1" && return
    prefix=$(conda_prefix "jdk-$1" "openjdk=$1") ||
        die "there is no JDK $1: put one in /opt/jdks/$1, or install micromamba to have it fetched from conda-forge"
    first_jdk_among "$prefix/lib/jvm" "$prefix"
}
