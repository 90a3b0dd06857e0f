#!/usr/bin/env bash
# Runs test programs on each JDK, a few at a time, and adds up what they print.
# Usage: tests/run.sh JAVA_HOME... -- PROGRAM...
set -euo pipefail

# Prints one line, and after it whatever failed. Leaves "passed failed skipped" in the log's .counts file.
run_one() {
    local program=$1 name log status=0 began=$SECONDS total failed skipped
    name=$(basename "$(dirname "$program")")/$(basename "$program" _test)
    log=$LOGS/$ROUND-${name/\//-}
    "$program" >"$log.log" 2>&1 </dev/null || status=$?
    read -r total failed < <(awk -F '[ ,]+' '/^[0-9]+%: Checks: / { t = $3; f = $5 + $7 } END { print t + 0, f + 0 }' "$log.log")
    skipped=$(grep -ac '^skipped ' "$log.log" || true)
    if [ "$status" != 0 ] && [ "$failed" = 0 ]; then total=$((total + 1)) failed=1; fi
    echo "$((total - failed - skipped)) $failed $skipped" >"$log.counts"
    [ "$total" != 0 ] || return 0
    printf '%-6s %-28s %4d tests %4d s\n' "$([ "$failed" = 0 ] && echo ok || echo FAILED)" "$name" "$total" $((SECONDS - began))
    [ "$failed" = 0 ] || tail -n 150 "$log.log"
}
export -f run_one

homes=()
while [ "$1" != -- ]; do
    homes+=("$1")
    shift
done
shift

LOGS=$(mktemp -d)
trap 'rm -rf "$LOGS"' EXIT
jobs=${OOMEN_TEST_JOBS:-$(($(nproc) > 4 ? 4 : $(nproc)))}
ROUND=0
export LOGS ROUND
for home in "${homes[@]}"; do
    ROUND=$((ROUND + 1))
    echo "== $("$home/bin/java" -version 2>&1 | grep -m 1 ' version ')"
    # shellcheck disable=SC2016
    printf '%s\0' "$@" | OOMEN_TEST_JDK=$home xargs -0 -n 1 -P "$jobs" bash -c 'run_one "$0"'
done

cat "$LOGS"/*.log | { grep -a '^skipped ' || true; } | sort -u
[ ${#homes[@]} -gt 1 ] || echo "Only this JDK was tested. ./build.sh test-all runs the same tests on 8, 11, 17, 21, 25 and 27."
cat "$LOGS"/*.counts | awk '{ p += $1; f += $2; s += $3 }
    END { printf "%d passed, %d failed%s\n", p, f, s ? ", " s " skipped" : ""; exit f > 0 || p == 0 }'
