"""What the benchmark asks of the CUDA driver itself: which GPU there is, and its peak bandwidth."""

from __future__ import annotations

import ctypes
import os
import time


class Gpu:
    """The GPU that ACC_DEVICE_NUM names. Raises OSError where there is none."""

    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.device = ctypes.c_int()
        self.call("cuInit", 0)
        ordinal = int(os.environ.get("ACC_DEVICE_NUM") or 0)
        self.call("cuDeviceGet", ctypes.byref(self.device), ordinal)

    def call(self, symbol: str, *arguments: object) -> None:
        result = getattr(self.driver, symbol)(*arguments)
        if result:
            raise OSError(f"{symbol} gave CUDA error {result}")

    def name(self) -> str:
        name = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", name, len(name), self.device)
        return name.value.decode()

    def peak(self, mebibytes: int) -> float:
        """Bytes read and written per microsecond, in the best lap of copies on the device."""
        laps, copies = 5, 10
        size = ctypes.c_size_t(mebibytes << 20)
        context, source, target = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_uint64()
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), self.device)
        try:
            self.call("cuCtxSetCurrent", context)
            self.call("cuMemAlloc_v2", ctypes.byref(source), size)
            self.call("cuMemAlloc_v2", ctypes.byref(target), size)
            seconds = []
            for _ in range(laps):
                start = time.perf_counter()
                for _ in range(copies):
                    self.call("cuMemcpyDtoD_v2", target, source, size)
                self.call("cuCtxSynchronize")
                seconds.append(time.perf_counter() - start)
        finally:
            # This frees the memory too, and leaves the GPU to the workloads.
            self.call("cuDevicePrimaryCtxRelease_v2", self.device)
        return 2 * size.value * copies / (min(seconds) * 1e6)
