#!/bin/sh
# Installs the Debian packages that are missing, naming them first.
# Usage: scripts/setup.sh GROUP...
#
# HEDDLE_SETUP=off skips this, for a machine whose tools come from somewhere else.
set -eu

[ "${HEDDLE_SETUP:-}" != off ] || exit 0

wanted=
for group in "$@"; do
    case $group in
    build)
        wanted="$wanted gcc libc6-dev cmake ninja-build"
        wanted="$wanted libclang-22-dev llvm-22-dev libjansson-dev libxxhash-dev"
        ;;
    test)
        wanted="$wanted libcmocka-dev llvm-22-tools python3 pkgconf dpkg-dev file tcc"
        wanted="$wanted clang clang-22 g++ flang-22 libomp-22-dev libopenmpi-dev openmpi-bin"
        ;;
    bench) wanted="$wanted python3 clang-22 flang-22 libomp-22-dev libgomp-plugin-nvptx1" ;;
    bundle) wanted="$wanted python3 gcc-12-offload-nvptx" ;;
    deb) wanted="$wanted dpkg-dev file" ;;
    coverage) wanted="$wanted gcovr" ;;
    fuzz) wanted="$wanted clang libclang-rt-dev" ;;
    lint)
        wanted="$wanted clang-format clang-tidy git python3 python3-venv"
        wanted="$wanted libcmocka-dev libopenmpi-dev libomp-22-dev"
        ;;
    *)
        echo "usage: $0 build|test|bench|bundle|lint|deb|coverage|fuzz..." >&2
        exit 2
        ;;
    esac
done

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This system has no apt, so nothing is installed for you. If the next step fails, install"
    echo "its counterparts of these Debian packages:$wanted"
    echo "or take them from conda-forge: see docs/guide/install.md."
    exit 0
fi

missing=
for package in $wanted; do
    case "$missing " in *" $package "*) continue ;; esac
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

give_up() {
    echo "error: $1. As root, run:" >&2
    echo "    apt-get update && apt-get install$missing" >&2
    echo "Without root, use conda-forge: see docs/guide/install.md." >&2
    echo "If you have these from elsewhere, run make again with HEDDLE_SETUP=off." >&2
    exit 1
}

echo "Installing missing Debian packages:$missing"
as_root=
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || give_up "that takes root, and there is no sudo"
    as_root=sudo
fi

# shellcheck disable=SC2086 # both lists are meant to split into words
apt_install() {
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends $missing
}

# A fresh machine has no package lists, and an old one has stale ones.
# shellcheck disable=SC2086
if apt-get install --simulate $missing >/dev/null 2>&1 && apt_install; then
    exit 0
fi
$as_root apt-get update -qq || echo "warning: apt-get update failed; trying the lists at hand" >&2
apt_install || give_up "the packages could not be installed"
