#!/usr/bin/env bash
# Checks the layers, all C with clang-format and clang-tidy, the shell scripts with ShellCheck, and the browser's with tsc.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/prerequisites.sh
. scripts/prerequisites.sh
need_packages python3 clang-format clang-tidy shellcheck node-typescript

sources() {
    find agent collector graph model packaging proto tests -name "$1" -print0
}

scripts/check-layers
sources '*.[ch]' | xargs -0 clang-format --dry-run --Werror
shellcheck -x build.sh .ci/* scripts/*.sh tests/run.sh demo/run.sh packaging/oomen.bash
find collector -name '*.js' -print0 -o -name '*.d.ts' -print0 |
    xargs -0 -r tsc --allowJs --checkJs --noEmit --strict --target es2020 --lib es2020,dom,dom.iterable
need_browser_driver
npm exec --offline --prefix tests/browser -- tsc --project tests/browser
sources '*.c' | xargs -0 -n 4 -P "$(nproc)" clang-tidy -p build --quiet 2>&1 | sed '/ warnings\? generated\.$/d'
echo "Lint found nothing."
