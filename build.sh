#!/usr/bin/env bash
# Builds, tests, measures, packages and installs oomen. See `./build.sh help`.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=scripts/prerequisites.sh
. scripts/prerequisites.sh

usage() {
    cat <<'EOF'
Usage: ./build.sh [COMMAND]

  (none)               install what is missing, and build build/liboomen.so and build/oomen
  demo                 run a leaking JVM under the agent, and show the warning and the report
  test [NAME...]       run the tests on your JDK; NAME picks programs, as in `test collect`
  test-quick [JDK...]  run the short subset of the JVM tests on each JDK: a version, or a JAVA_HOME
  test-all             run every test, also with Spark and Gradle, on JDK 8, 11, 17, 21, 25 and 27
  sanitize             run the unit tests under ASan with UBSan, and under TSan
  fuzz [SECONDS]       run each fuzzer for that long (default 10)
  lint                 check the layers, formatting, clang-tidy, the shell scripts and the report page's script
  bench [NAME]         run the benchmarks, or one of them
  package [PROCESSOR]  make a .tar.gz and a .deb in build/dist/, for x86_64, aarch64 or both
  install              install under $PREFIX (default /usr/local), below $DESTDIR if that is set

JAVA_HOME chooses the JDK. OOMEN_TEST_LONG=1 runs the survival tests at full length.
EOF
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    need_build_tools
    [ -f "$1/build.ninja" ] || cmake -S . -B "$1" -G Ninja -DJDK="$(header_jdk)" --log-level=WARNING "${@:2}" >/dev/null
}

build() {
    configure build
    cmake --build build --target all "$@"
}

# Prints the built programs whose sources match tests/PATTERN and whose names hold one of the NAMEs.
# programs BUILD_FOLDER PATTERN [NAME...]
programs() {
    local folder=$1 pattern=$2 source name found=
    shift 2
    for source in tests/$pattern; do
        for name in "${@:-}"; do
            if [[ ${source#tests/} == *"$name"* ]]; then
                echo "$folder/${source%.c}"
                found=1
                break
            fi
        done
    done
    [ -n "$found" ] || die "nothing in tests/$pattern is called $*"
}

run_tests() {
    local chosen
    chosen=$(programs build '*/*_test.c' "$@")
    need_test_libraries
    build tests
    # shellcheck disable=SC2086
    tests/run.sh "$(user_jdk)" -- $chosen
}

run_on_jdks() {
    local chosen jdk homes=()
    chosen=$(programs build '*/*_test.c')
    need_test_libraries
    build tests
    for jdk in "$@"; do homes+=("$(find_jdk "$jdk")"); done
    # shellcheck disable=SC2086
    tests/run.sh "${homes[@]}" -- $chosen
}

sanitize() {
    local kind folder chosen
    build
    for kind in address,undefined thread; do
        folder=build/sanitize-${kind%%,*}
        configure "$folder" -DSANITIZE=$kind -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1
        # Only the programs that start threads have anything to show TSan.
        chosen=$(programs "$folder" 'unit/*_test.c')
        [ $kind != thread ] || chosen=$(grep -lE 'pthread_create|resolver thread' tests/unit/*_test.c | sed "s|^|$folder/|; s|\.c$||")
        # shellcheck disable=SC2046,SC2086
        cmake --build "$folder" --target $(basename -a $chosen | sed 's/^/unit_/')
        # shellcheck disable=SC2086
        without_aslr tests/run.sh "$(user_jdk)" -- $chosen
    done
}

# The sanitizers of GCC 12 and clang 14 crash at random under the wide address randomisation of recent kernels.
without_aslr() {
    if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

fuzz() {
    local fuzzer corpus
    need_packages clang libclang-rt-dev
    configure build/fuzz -DCMAKE_C_COMPILER=clang -DSANITIZE=address,undefined -DFUZZ=ON -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_C_FLAGS=-O1
    cmake --build build/fuzz --target fuzzers
    for fuzzer in $(programs build/fuzz 'fuzz/*_fuzz.c'); do
        corpus=$fuzzer.corpus
        mkdir -p "$corpus"
        OOMEN_FUZZ_CORPUS=$corpus without_aslr "$fuzzer" "$corpus" -max_total_time="${1:-10}" -max_len=70000 -timeout=20 \
            -rss_limit_mb=1024 -close_fd_mask=3 -artifact_prefix="$fuzzer-" 2>"$fuzzer.log" ||
            { tail -n 60 "$fuzzer.log"; die "$(basename "$fuzzer") found a fault"; }
        echo "$(basename "$fuzzer"): $(tail -n 1 "$fuzzer.log")"
    done
}

bench() {
    local chosen program
    chosen=$(programs build 'bench/*_bench.c' "${@:1:1}")
    need_test_libraries
    build benches
    [[ $chosen != *agent_bench* ]] || need_large_software
    if [[ $chosen == *dump_bench* ]]; then
        OOMEN_VISUALVM_JAR=${OOMEN_VISUALVM_JAR:-$(find "$(debian_files visualvm)" -name '*-lib-jfluid-heap.jar' -print -quit || true)}
        export OOMEN_VISUALVM_JAR
    fi
    for program in $chosen; do
        echo "== $(basename "$program" _bench)"
        OOMEN_TEST_JDK=$(user_jdk) "$program" "${@:2}"
    done
}

command=${1:-build}
shift || true
case $command in
build | demo | lint | package | install) build ;;&
build) echo "Built build/liboomen.so and build/oomen. Try ./build.sh demo" ;;
demo) demo/run.sh "$(user_jdk)" ;;
lint) scripts/lint.sh ;;
package) scripts/package.sh "$@" ;;
install) cmake --install build --prefix "${PREFIX:-/usr/local}" ;;
test) run_tests "$@" ;;
test-quick)
    [ $# -gt 0 ] || set -- 8 11 21 25
    CK_INCLUDE_TAGS=quick run_on_jdks "$@"
    ;;
test-all)
    need_large_software
    run_on_jdks 8 11 17 21 25 27
    ;;
sanitize) sanitize ;;
fuzz) fuzz "$@" ;;
bench) bench "$@" ;;
help | -h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
