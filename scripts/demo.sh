#!/bin/sh
# Compiles examples/heat.c, runs it on the best device present, and shows what the optimizer chose.
# Usage, from the top of the project: scripts/demo.sh BUILD_DIRECTORY
set -eu
build=$1
export HEDDLE_CACHE_DIR="${HEDDLE_CACHE_DIR:-$build/demo-cache}"

show() {
    printf '\n# %s\n' "$1"
    shift
    echo "\$ $*"
    "$@"
}

show "Compile, as with cc." "$build/bin/heddlecc" -O2 examples/heat.c -o "$build/heat" -lm
show "What this machine has." "$build/bin/heddle" devices
show "Run on a GPU if there is one, and otherwise on the host." "$build/heat"
show "Run the GPU's kernels on the emulated device, at a small size." \
    env ACC_DEVICE_TYPE=emulated "$build/heat" 200
show "What the optimizer chooses for an H100; this needs no GPU." \
    "$build/bin/heddle" explain examples/heat.c --device h100 --set n=8192

if "$build/bin/heddle" explain examples/heat.c --json | grep -q '"registers": *null'; then
    printf '\nSkipped, since NVRTC (from the CUDA toolkit) was not found: %s\n' \
        "compiling the kernels for a real GPU, and counting their registers."
fi
