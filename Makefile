# The front door: each target installs the Debian packages that it lacks, then calls CMake.
#
#   make                      the three compilers and heddle, in build/bin
#   make demo                 compile and run an example, and show what the optimizer chose
#   make test                 all tests; TESTS='tests/programs' picks some
#   make bench                time the workloads under heddle and its peers
#   make bundle               build/bundle: the tests, ready to run on a node with no compiler;
#                             RANDOM_PROGRAMS=1000 adds generated ones
#   make install PREFIX=DIR   a tree that can be moved
#   make deb, make dist       the Debian packages; a source archive of the last commit
#   make coverage             all tests, and the share of the lines of src/ that they run
#   make fuzz                 fuzz each parser for FUZZ_SECONDS
#   make lint, make format    check, or rewrite, the sources
#   make clean
#
# BUILD names another build directory, and CMAKE_FLAGS goes to CMake.

BUILD ?= build
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 600
RANDOM_PROGRAMS ?= 0

# An active environment from packaging/environment.yml takes the place of Debian's packages.
ifneq ($(wildcard $(CONDA_PREFIX)/conda-meta/clangdev-22.*),)
export HEDDLE_SETUP ?= off
export LLVM_ROOT ?= $(CONDA_PREFIX)
endif

.PHONY: all configure demo test bench bundle install deb dist coverage fuzz lint format clean
.NOTPARALLEL:

all: configure
	@cmake --build "$(BUILD)"

# Everything that the goals need is installed in one go, before the first of them starts.
NEEDS = build $(filter test lint deb bench bundle,$(MAKECMDGOALS))

configure:
	@scripts/setup.sh $(NEEDS)
	@if [ ! -f "$(BUILD)/build.ninja" ] || [ -n "$(strip $(subst ",,$(CMAKE_FLAGS)))" ]; then \
		cmake -S . -B "$(BUILD)" -G Ninja $(CMAKE_FLAGS); fi

demo: all
	@scripts/demo.sh "$(BUILD)"

test: all
	@cmake --build "$(BUILD)" --target unit_tests
	@python3 scripts/test.py --build "$(BUILD)" $(TESTS)

bench: all
	@HEDDLE_BIN="$(BUILD)/bin" python3 bench/run.py $(BENCH_FLAGS)

bundle: all
	@python3 -B scripts/bundle.py --build "$(BUILD)" --random $(RANDOM_PROGRAMS)

install: all
	@cmake --install "$(BUILD)" --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

deb: all
	@cd "$(BUILD)" && umask 022 && cpack

VERSION = $(shell awk '/^project.heddle/ { print $$3 }' CMakeLists.txt)

dist:
	@mkdir -p "$(BUILD)"
	git archive --prefix=heddle-$(VERSION)/ -o "$(BUILD)/heddle-$(VERSION).tar.gz" HEAD

coverage:
	@scripts/setup.sh build test coverage
	@scripts/coverage.sh "$(BUILD)/coverage" $(TESTS)

fuzz:
	@scripts/setup.sh build fuzz
	@scripts/fuzz.sh "$(BUILD)/fuzz" $(FUZZ_SECONDS)

lint: configure
	@python3 scripts/lint.py --build "$(BUILD)"

format:
	@scripts/setup.sh lint
	@python3 scripts/lint.py --build "$(BUILD)" --fix

clean:
	@if [ -f "$(BUILD)/CMakeCache.txt" ] || [ "$(BUILD)" = build ]; then rm -rf "$(BUILD)"; fi
