"""The lit suite over tests/. Run it with scripts/test.py, which passes the build directory."""

import ctypes
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()
settings = json.loads((build / "test_settings.json").read_text())
sys.path.insert(0, str(tests / "harness"))

config.name = "heddle"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".ir", ".test"]
config.excludes = ["Inputs", "harness"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")

# Every run compiles its kernels anew, so that none can hide behind an earlier run's cache.
cache = build / "tests" / "cache"
shutil.rmtree(cache, ignore_errors=True)
config.environment.update(
    HEDDLE_CACHE_DIR=str(cache),
    PATH=settings["llvm_tools"] + os.pathsep + os.environ["PATH"],
    PYTHONDONTWRITEBYTECODE="1",
    PYTHONPATH=str(tests / "harness"),
    # An odd count leaves remainders; threads that spin would starve the other tests.
    OMP_NUM_THREADS="3",
    OMP_WAIT_POLICY="passive",
)
if "HEDDLE_NVRTC" in os.environ:
    config.environment["HEDDLE_NVRTC"] = os.environ["HEDDLE_NVRTC"]


def nvrtc_architectures():
    chosen = os.environ.get("HEDDLE_NVRTC")
    if chosen == "none":
        return []
    for library in [chosen] if chosen else ["libnvrtc.so.13", "libnvrtc.so.12"]:
        try:
            nvrtc = ctypes.CDLL(library)
        except OSError:
            continue
        numbers = (ctypes.c_int * 128)()
        nvrtc.nvrtcGetSupportedArchs(numbers)
        return [f"sm_{number}" for number in numbers if number]
    return []


if architectures := nvrtc_architectures():
    config.available_features.update(["nvrtc", *architectures])
else:
    lit_config.note("NVRTC was not found: compiling kernels for a real GPU is skipped")

if shutil.which("tcc"):
    config.available_features.add("tcc")

if shutil.which("flang-22"):
    config.available_features.add("flang")
else:
    lit_config.note("flang-22 was not found: the Fortran tests are skipped")

if shutil.which("chromium"):
    config.available_features.add("chromium")

if shutil.which("mpicc") and shutil.which("ompi_info"):
    config.available_features.add("mpi")
else:
    lit_config.note("Open MPI was not found: the tests under mpirun are skipped")

# Root may write anywhere, unless it gives that right up. A private mount is gone with its process.
bound = "setpriv --bounding-set=-dac_override" if os.geteuid() == 0 else "env"
private = "unshare --map-root-user --mount"
config.substitutions += [("%bound_by_permissions", bound), ("%with_private_mounts", private)]
for feature, probe in [
    ("permissions", f"{bound} true"),
    ("private-mounts", f"{private} mount -t tmpfs none /mnt"),
]:
    if subprocess.run(probe, shell=True, capture_output=True).returncode == 0:
        config.available_features.add(feature)

if settings["sanitize"]:
    config.available_features.add("sanitizers")
    # A status of their own tells a sanitizer's report from an error that a test expects.
    # Samples leave their arrays to the system, so only the unit tests are checked for leaks.
    config.environment["ASAN_OPTIONS"] = "exitcode=86:detect_leaks=0"
    config.environment["UBSAN_OPTIONS"] = "exitcode=86:print_stacktrace=1"

host_caches = "HEDDLE_HOST_CACHES=4K,32K,128K"

# A longer name comes before any name that it starts with.
config.substitutions += [
    # The word outside quotes. lit's own `not` takes any failure.
    (r"""(?<!\S)not(?= (?:[^'"]|'[^']*'|"[^"]*")*$)""", shlex.quote(str(tests / "harness/not"))),
    ("%heddlecc", shlex.quote(str(build / "bin" / "heddlecc"))),
    ("%heddlecxx", shlex.quote(str(build / "bin" / "heddlec++"))),
    ("%heddlefc", shlex.quote(str(build / "bin" / "heddlefc"))),
    ("%heddle", shlex.quote(str(build / "bin" / "heddle"))),
    ("%host", "timeout 300 env ACC_DEVICE_TYPE=host"),
    # The host, with variants from the first launch on, and caches that no machine changes.
    ("%eager", f"timeout 300 env ACC_DEVICE_TYPE=host HEDDLE_VARIANTS=eager {host_caches}"),
    ("%emulated", "timeout 300 env ACC_DEVICE_TYPE=emulated"),
    # A line that starts with this holds on a real GPU too, and the bundle takes it there.
    ("%gpu", "timeout 300 env ACC_DEVICE_TYPE=emulated"),
    ("%unoptimized", "timeout 300 env ACC_DEVICE_TYPE=emulated HEDDLE_DISABLE=all"),
    ("%watched", "timeout 300 env ACC_DEVICE_TYPE=emulated HEDDLE_EMULATED_RACES=1"),
    ("%wide", "timeout 300 env ACC_DEVICE_TYPE=emulated HEDDLE_EMULATED_WARP=64 HEDDLE_NVRTC=none"),
    ("%sm_90", "timeout 300 env ACC_DEVICE_TYPE=emulated HEDDLE_EMULATED_ARCH=sm_90"),
    ("%sm_120", "timeout 300 env ACC_DEVICE_TYPE=emulated HEDDLE_EMULATED_ARCH=sm_120"),
    ("%cc", shlex.quote(settings["cc"])),
    ("%cmake", shlex.quote(settings["cmake"])),
    ("%python", shlex.quote(sys.executable)),
    ("%build", shlex.quote(str(build))),
    ("%root", shlex.quote(str(tests.parent))),
]
