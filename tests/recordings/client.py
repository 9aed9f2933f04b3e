"""A CUDA program that needs no compiler. Its arguments name the scenes to play through the Driver API."""

import ctypes as c
import mmap
import os
import signal
import struct
import sys
import threading
from pathlib import Path

cuda = c.CDLL("libcuda.so.1")
module = c.c_void_p()
NON_BLOCKING = 1
CLUSTER_SIDES = (11, 12, 13)


def call(name: str, *arguments: object) -> None:
    if status := getattr(cuda, name)(*arguments):
        sys.exit(f"{name} gave {status}")


def upload(data: bytes) -> int:
    address = c.c_uint64()
    call("cuMemAlloc_v2", c.byref(address), c.c_size_t(len(data)))
    call("cuMemcpyHtoD_v2", address, data, c.c_size_t(len(data)))
    return address.value


def show(address: int, count: int) -> None:
    words = (c.c_uint32 * count)()
    call("cuMemcpyDtoH_v2", words, c.c_uint64(address), c.c_size_t(4 * count))
    print(*words, flush=True)


def new_stream() -> c.c_void_p:
    stream = c.c_void_p()
    call("cuStreamCreate", c.byref(stream), NON_BLOCKING)
    return stream


def launch(name: str, *arguments: int | bytes, grid: int = 1, block: int = 1, stream: object = None) -> None:
    kernel = c.c_void_p()
    call("cuModuleGetFunction", c.byref(kernel), module, name.encode())
    values = [each if isinstance(each, bytes) else struct.pack("Q", each) for each in arguments]
    call("cuLaunchKernel", kernel, grid, 1, 1, block, 1, 1, 0, stream, (c.c_char_p * len(values))(*values), None)


def scale() -> None:
    factor = c.c_uint64()
    call("cuModuleGetGlobal_v2", c.byref(factor), None, module, b"factor")
    call("cuMemcpyHtoD_v2", factor, struct.pack("I", 3), c.c_size_t(4))
    upload(b"no launch can reach this")
    values = upload(struct.pack("4I", 1, 2, 3, 4))
    launch("scale", values, 1, block=4)
    launch("scale", values + 8, 2, block=2)
    show(values, 4)


def walk() -> None:
    nodes = [0]
    for value in (300, 20, 1):
        nodes.append(upload(struct.pack("QI", nodes[-1], value)))
    launch("walk", struct.pack("IQ", 4000, nodes[-1]))
    show(nodes[1] + 8, 1)


def first() -> None:
    values = upload(bytes(8))
    launch("first", values - 4)
    show(values, 2)


def backwards() -> None:
    """The pointer to the end of one page is also that to the start of the next."""
    pages = mmap.mmap(-1, 2 * mmap.PAGESIZE)
    start = c.addressof(c.c_char.from_buffer(pages))
    for page in (start, start + mmap.PAGESIZE):
        call("cuMemHostRegister_v2", c.c_void_p(page), c.c_size_t(mmap.PAGESIZE), 0)
    launch("last", start + mmap.PAGESIZE)
    call("cuCtxSynchronize")


def queue() -> None:
    launch("queue", upload(bytes(4 * 66)), grid=64)


def sandwich() -> None:
    launch("sandwich", upload(bytes(12)), grid=64)


def stamp() -> None:
    launch("stamp", upload(bytes(8)))


def greet() -> None:
    launch("greet")
    print("launched", flush=True)
    call("cuCtxSynchronize")
    print("done", flush=True)


def repeat() -> None:
    """Many launches change little of a megabyte that does not compress."""
    values = upload(os.urandom(1 << 20))
    for _ in range(20):
        launch("scale", values, 1)


def handshake() -> None:
    flag = upload(bytes(8))
    launch("await", flag, stream=new_stream())
    launch("first", flag, stream=new_stream())
    call("cuCtxSynchronize")
    show(flag, 2)


def gated() -> None:
    """A launch behind a host function, which waits for the program."""
    values, stream, gate = upload(struct.pack("I", 5)), new_stream(), threading.Event()
    wait = c.CFUNCTYPE(None, c.c_void_p)(lambda _: gate.wait() and None)
    call("cuLaunchHostFunc", stream, wait, None)
    launch("scale", values, 2, stream=stream)
    gate.set()
    call("cuStreamSynchronize", stream)
    show(values, 1)


def graph() -> None:
    values, stream, whole, executable = upload(bytes(4)), new_stream(), c.c_void_p(), c.c_void_p()
    call("cuStreamBeginCapture_v2", stream, 0)
    launch("scale", values, 1, stream=stream)
    launch("scale", values, 10, stream=stream)
    call("cuStreamEndCapture", stream, c.byref(whole))
    call("cuGraphInstantiateWithFlags", c.byref(executable), whole, c.c_uint64(0))
    for _ in range(2):
        call("cuGraphLaunch", executable, stream)
    call("cuStreamSynchronize", stream)
    show(values, 1)


def listed() -> None:
    """Handles from lists, never asked for by name. The kernel's cluster is set only on its function."""
    ptx = b".version 8.0 .target sm_90 .address_size 64 .entry only() { ret; }"
    own, library, function, kernel = (c.c_void_p() for _ in range(4))
    call("cuModuleLoadData", c.byref(own), ptx)
    call("cuModuleEnumerateFunctions", c.byref(function), 1, own)
    call("cuLaunchKernel", function, 2, 1, 1, 1, 1, 1, 0, None, None, None)
    call("cuLibraryLoadData", c.byref(library), ptx, None, None, 0, None, None, 0)
    call("cuLibraryEnumerateKernels", c.byref(kernel), 1, library)
    call("cuKernelGetFunction", c.byref(function), kernel)
    for attribute, side in zip(CLUSTER_SIDES, (2, 1, 1)):
        call("cuFuncSetAttribute", function, attribute, side)
    call("cuLaunchKernel", kernel, 2, 1, 1, 1, 1, 1, 0, None, None, None)


def heap() -> None:
    """The first word is what `malloc` gave on an H100, and the second is only two small numbers."""
    for word in (0x2063FFC10, 0x200000010):
        launch("release", upload(struct.pack("2Q", 0, word)))


def fault() -> None:
    launch("first", 0)
    print(cuda.cuCtxSynchronize(), flush=True)


def die() -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def fail() -> None:
    sys.exit(7)


if __name__ == "__main__":
    context = c.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", c.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", c.byref(module), Path(__file__).with_name("kernels.ptx").read_bytes())
    for scene in sys.argv[1:]:
        globals()[scene]()
