#!/usr/bin/env python3
"""Prints what the CUDA driver says of occupancy, for kernels of many needs. It launches nothing.

A row has a kernel's registers, barriers, static shared bytes and preferred carve-out, then the dynamic shared bytes and
the block size that the driver suggests, and then the resident blocks for each block size of the heading.
"""

import ctypes

BLOCK_SIZES = [1, 32, 33, 64, 96, 100, 128, 160, 192, 224, 256, 288, 320, 384, 448, 512, 576, 640, 768, 896, 1024]
REGISTERS = [24, 32, 33, 40, 41, 48, 56, 63, 64, 65, 72, 80, 88, 96, 104, 120, 128, 129, 144, 168, 169, 200, 255]
# Most are on either side of a size at which one more block fits.
DYNAMIC_BYTES = [0, 1, 6272, 6273, 10000, 13568, 13569, 28160, 28161, 49152, 76800, 76801, 115712, 115713, 200000]
# Attributes of a function, and of a device.
STATIC_BYTES, NUM_REGISTERS, MAX_DYNAMIC_BYTES, CARVE_OUT = 1, 4, 8, 9
MAX_SHARED_BYTES = 97

cuda = ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    status = getattr(cuda, name)(*arguments)
    if status != 0:
        raise SystemExit(f"{name} failed with {status}")


def ask(name: str, *arguments: object) -> int:
    answer = ctypes.c_int()
    call(name, ctypes.byref(answer), *arguments)
    return answer.value


def kernel_text(registers: int, barriers: int, static_bytes: int) -> str:
    """More values are alive at once than `registers` can hold, so the compiler uses all that it may."""
    values = range(registers + 4)
    body = [f".reg .b32 %r<{len(values)}>;", ".reg .b64 %p;", "ld.param.u64 %p, [p];"]
    body += [f"ld.volatile.global.u32 %r{i}, [%p+{8 * i}];" for i in values]
    body += [f"bar.sync {number};" for number in range(barriers)]
    if static_bytes:
        body += [f".shared .align 4 .b8 tile[{static_bytes}];", "st.volatile.shared.u32 [tile], %r0;"]
    body += [f"st.volatile.global.u32 [%p+{8 * i}], %r{i};" for i in reversed(values)]
    head = f".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k(.param .u64 p) .maxnreg {registers}"
    return "\n".join([head, "{", *body, "ret;", "}"])


def record(registers: int, sizes: list[int], barriers: int = 0, static_bytes: int = 0, carve_out: int = -1) -> None:
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    call("cuModuleLoadData", ctypes.byref(module), kernel_text(registers, barriers, static_bytes).encode())
    call("cuModuleGetFunction", ctypes.byref(kernel), module, b"k")
    static_bytes = ask("cuFuncGetAttribute", STATIC_BYTES, kernel)
    most = ask("cuDeviceGetAttribute", MAX_SHARED_BYTES, 0)
    call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_BYTES, most - static_bytes)
    call("cuFuncSetAttribute", kernel, CARVE_OUT, carve_out)
    needs = [ask("cuFuncGetAttribute", NUM_REGISTERS, kernel), barriers, static_bytes, carve_out]
    for size in sizes:
        query = "cuOccupancyMaxActiveBlocksPerMultiprocessor"
        blocks = [ask(query, kernel, threads, ctypes.c_size_t(size)) for threads in BLOCK_SIZES]
        grid, best = ctypes.c_int(), ctypes.c_int()
        query = "cuOccupancyMaxPotentialBlockSize"
        call(query, ctypes.byref(grid), ctypes.byref(best), kernel, None, ctypes.c_size_t(size), 0)
        print(*needs, size, best.value, *blocks, flush=True)


def main() -> None:
    context, name = ctypes.c_void_p(), ctypes.create_string_buffer(100)
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuDeviceGetName", name, len(name), 0)
    print(f"# {name.value.decode()}, driver API {ask('cuDriverGetVersion')}")
    print("registers barriers static carve-out dynamic best", *BLOCK_SIZES)
    for registers in REGISTERS:
        record(registers, [0, 10000, 28161])
    for registers in (32, 72):
        record(registers, DYNAMIC_BYTES + [232448, 232449])
    for static_bytes in (4, 6272, 6276, 49152):
        record(32, DYNAMIC_BYTES, static_bytes=static_bytes)
    for barriers in (1, 2, 3, 4, 5, 8, 16):
        record(32, [0, 10000], barriers=barriers)
    for carve_out in (0, 3, 4, 10, 25, 43, 44, 50, 75, 100):
        record(32, [0, 1, 6272, 10000, 28160, 49152, 115713], carve_out=carve_out)


if __name__ == "__main__":
    main()
