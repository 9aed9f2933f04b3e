"""The two ways to run a workload: a CUDA Driver API library, and OpenCL."""

from __future__ import annotations

import ctypes as c
import sys
from pathlib import Path
from typing import Any, Protocol

from workloads import Buffer, Workload

sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance" / "reference"))
from driver import Driver  # noqa: E402

CL_DEVICE_TYPE_CPU = c.c_uint64(2)
CL_MEM_READ_WRITE = c.c_uint64(1)
CL_PLATFORM_VERSION, CL_DEVICE_NAME, CL_PROGRAM_BUILD_LOG = 0x0901, 0x102B, 0x1183


class Backend(Protocol):
    """One workload on one device. Creating it sets up the device and uploads the buffers."""

    description: str

    def load(self) -> None:
        """Compiles or loads the kernel."""

    def launch(self, times: int) -> None:
        """Launches the kernel back to back and waits for the last launch."""

    def write(self, index: int, data: bytes) -> None:
        """Overwrites the buffer that is argument number `index`."""

    def take(self, index: int, size: int) -> bytes:
        """Reads a buffer, which must not be used afterwards."""


class Cuda:
    def __init__(self, workload: Workload, library: str) -> None:
        self.workload, self.description = workload, library
        self.driver = Driver(library)
        self.function = c.c_void_p()
        self.args: list[Any] = [
            c.c_uint64(self.driver.upload(arg.initial)) if isinstance(arg, Buffer) else c.create_string_buffer(arg)
            for arg in workload.args
        ]

    def load(self) -> None:
        module = self.driver.load(self.workload.ptx)
        self.driver.call("cuModuleGetFunction", c.byref(self.function), module, self.workload.name.encode())

    def launch(self, times: int) -> None:
        pointers = (c.c_void_p * len(self.args))(*map(c.addressof, self.args))
        shape = (*self.workload.grid, *self.workload.block)
        for _ in range(times):
            self.driver.call("cuLaunchKernel", self.function, *shape, 0, None, pointers, None)
        self.driver.call("cuCtxSynchronize")

    def write(self, index: int, data: bytes) -> None:
        self.driver.call("cuMemcpyHtoD_v2", self.args[index], data, c.c_size_t(len(data)))
        self.driver.call("cuCtxSynchronize")

    def take(self, index: int, size: int) -> bytes:
        return self.driver.take(self.args[index].value, size)


class OpenClError(Exception):
    pass


class OpenCl:
    """Uses the CPU device of PoCL or, without PoCL, of the first platform that the ICD loader offers."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.lib = c.CDLL("libOpenCL.so.1")
        platforms, count = (c.c_void_p * 16)(), c.c_uint()
        self.call("clGetPlatformIDs", len(platforms), platforms, c.byref(count))
        versions = {
            p: self.text("clGetPlatformInfo", c.c_void_p(p), CL_PLATFORM_VERSION) for p in platforms[: count.value]
        }
        platform = max(versions, key=lambda p: "PoCL" in versions[p])
        self.device, self.kernel = c.c_void_p(), c.c_void_p()
        self.call("clGetDeviceIDs", c.c_void_p(platform), CL_DEVICE_TYPE_CPU, 1, c.byref(self.device), None)
        device_name = self.text("clGetDeviceInfo", self.device, CL_DEVICE_NAME)
        self.description = f"{versions[platform].split('  ')[0]}, {device_name}"
        self.context = self.create("clCreateContext", None, 1, c.byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c.c_uint64(0))
        self.buffers: dict[int, c.c_void_p] = {}
        for index, arg in enumerate(workload.args):
            if isinstance(arg, Buffer):
                size = c.c_size_t(len(arg.initial))
                self.buffers[index] = self.create("clCreateBuffer", self.context, CL_MEM_READ_WRITE, size, None)
                self.write(index, arg.initial)

    def call(self, name: str, *args: object) -> None:
        status = getattr(self.lib, name)(*args)
        if status:
            raise OpenClError(f"{name} returned {status}")

    def create(self, name: str, *args: object) -> c.c_void_p:
        function, status = getattr(self.lib, name), c.c_int()
        function.restype = c.c_void_p
        handle = function(*args, c.byref(status))
        if status.value:
            raise OpenClError(f"{name} returned {status.value}")
        return c.c_void_p(handle)

    def text(self, name: str, *args: object) -> str:
        text = c.create_string_buffer(1 << 16)
        self.call(name, *args, c.c_size_t(len(text)), text, None)
        return text.value.decode(errors="replace")

    def load(self) -> None:
        source = c.c_char_p(self.workload.opencl)
        program = self.create("clCreateProgramWithSource", self.context, 1, c.byref(source), None)
        if self.lib.clBuildProgram(program, 1, c.byref(self.device), b"", None, None):
            raise OpenClError(self.text("clGetProgramBuildInfo", program, self.device, CL_PROGRAM_BUILD_LOG))
        self.kernel = self.create("clCreateKernel", program, self.workload.name.encode())
        for index, arg in enumerate(self.workload.args):
            value = bytes(self.buffers[index]) if isinstance(arg, Buffer) else arg
            self.call("clSetKernelArg", self.kernel, index, c.c_size_t(len(value)), value)

    def launch(self, times: int) -> None:
        block = (c.c_size_t * 3)(*self.workload.block)
        threads = (c.c_size_t * 3)(*(g * b for g, b in zip(self.workload.grid, self.workload.block, strict=True)))
        for _ in range(times):
            self.call("clEnqueueNDRangeKernel", self.queue, self.kernel, 3, None, threads, block, 0, None, None)
        self.call("clFinish", self.queue)

    def write(self, index: int, data: bytes) -> None:
        self.transfer("clEnqueueWriteBuffer", index, data, len(data))

    def take(self, index: int, size: int) -> bytes:
        data = c.create_string_buffer(size)
        self.transfer("clEnqueueReadBuffer", index, data, size)
        return data.raw

    def transfer(self, name: str, index: int, data: object, size: int) -> None:
        self.call(name, self.queue, self.buffers[index], True, c.c_size_t(0), c.c_size_t(size), data, 0, None, None)
