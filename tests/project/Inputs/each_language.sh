#!/bin/sh
# Builds and runs an example in each language with the heddle in PREFIX, in the current folder.
# Usage: each_language.sh PREFIX
set -eu
examples=$1/share/doc/heddle/examples
"$1/bin/heddlecc" -O2 "$examples/heat.c" -o heat
"$1/bin/heddlec++" -O2 "$examples/mesh.cpp" -o mesh
"$1/bin/heddlefc" -O2 "$examples/poisson.f90" -o poisson
for device in host emulated; do
    export ACC_DEVICE_TYPE=$device
    ./heat 32
    ./mesh
    ./poisson
done
