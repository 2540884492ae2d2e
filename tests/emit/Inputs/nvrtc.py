"""Compiles the CUDA text on standard input for sm_90, and prints its PTX."""

import ctypes
import os
import sys


def load():
    chosen = os.environ.get("HEDDLE_NVRTC")
    try:
        return ctypes.CDLL(chosen or "libnvrtc.so.13")
    except OSError:
        return ctypes.CDLL("libnvrtc.so.12")


def fetch(part):
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{part}")(program, text)
    return text.value.decode(errors="replace")


nvrtc, program = load(), ctypes.c_void_p()
nvrtc.nvrtcCreateProgram(ctypes.byref(program), sys.stdin.buffer.read(), b"k.cu", 0, None, None)
options = [b"-arch=sm_90", b"--fmad=false", *map(str.encode, sys.argv[1:])]
failed = nvrtc.nvrtcCompileProgram(
    program, len(options), (ctypes.c_char_p * len(options))(*options)
)
if failed or "warning" in fetch("ProgramLog"):
    sys.exit(fetch("ProgramLog"))
print(fetch("PTX"))
