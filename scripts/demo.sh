#!/bin/bash
# Compiles examples/heat.c and runs it on the best device present. Then prints one screen: the
# result, what the optimizer chose and why, and the speed against the plain loop.
# Usage, from the top of the project: scripts/demo.sh BUILD_DIRECTORY [POINTS_PER_SIDE]
set -euo pipefail
build=$1 side=${2:-4096}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export HEDDLE_CACHE_DIR="${HEDDLE_CACHE_DIR:-$build/demo-cache}"

# The best of three runs of a whole program, in milliseconds.
milliseconds() {
    for _ in 1 2 3; do
        start=$(date +%s%N)
        "$1" "$side" >/dev/null
        echo $((($(date +%s%N) - start + 999999) / 1000000))
    done | sort -n | sed -n 1p
}

# The block of the first kernel.
plan_for() {
    "$build/bin/heddle" explain examples/heat.c --device "$1" --set "n=$side" |
        awk '/^$/ { blocks++ } blocks == 1 && /^  /'
}

flags=(-O3 -march=native)
echo "Building and timing examples/heat.c ..."
"$build/bin/heddlecc" "${flags[@]}" examples/heat.c -o "$work/heat"
"$build/bin/heddlecc" "${flags[@]}" -noacc examples/heat.c -o "$work/plain"
HEDDLE_VARIANTS=wait "$work/heat" "$side" >"$work/result"
ACC_DEVICE_TYPE=host "$work/plain" "$side" >"$work/expected"
if ! diff <(sed 1d "$work/expected") <(sed 1d "$work/result"); then
    echo "demo: the result differs from the plain loop's" >&2
    exit 1
fi
with_heddle=$(milliseconds "$work/heat")
plain=$(ACC_DEVICE_TYPE=host milliseconds "$work/plain")

printf '\nResult of 100 Jacobi steps, the same as the plain loop gives\n'
sed -n '1s/^/  /p; $s/^/  /p' "$work/result"
printf '\nWhat heddle chose for the loop in relax()\n'
case $(sed -n 1p "$work/result") in
*"the host's cores")
    plan_for host
    printf '\nWhat it would choose on an H100\n'
    plan_for h100
    ;;
*Emulated*) plan_for h100 ;;
*) plan_for nvidia ;;
esac
printf '\nMeasured: the whole program, built with %s, best of three runs\n' "${flags[*]}"
awk -v plain="$plain" -v heddle="$with_heddle" 'BEGIN {
    printf "  plain loop %5d ms on one core\n", plain
    printf "  heddle     %5d ms, %.1f times as fast\n", heddle, plain / heddle }'
