"""Runs a case through a CUDA Driver API library."""

from __future__ import annotations

import ctypes
import struct
from contextlib import ExitStack

import numpy as np
from case import MODES, Array, Case, Image, Sampler

KERNEL = """.version 8.1
.target sm_90
.address_size 64
.entry run(.param .u64 handle, .param .u64 operands, .param .u64 results, .param .u64 count) {{
  .reg .b32 %a<16>, %r<4>, %t<4>; .reg .b16 %s<4>; .reg .b64 %h, %in, %out, %n, %i, %d<2>; .reg .pred %p;
  ld.param.u64 %h, [handle]; ld.param.u64 %in, [operands]; ld.param.u64 %out, [results]; ld.param.u64 %n, [count];
  mov.u32 %t0, %ctaid.x; mov.u32 %t1, %tid.x; mad.lo.u32 %t0, %t0, 128, %t1; cvt.u64.u32 %i, %t0;
  setp.ge.u64 %p, %i, %n; @%p ret;
  mad.lo.u64 %in, %i, 4, %in; mad.lo.u64 %out, %i, 16, %out;
  {loads}
  mov.b32 %r0, 0; mov.b32 %r1, 0; mov.b32 %r2, 0; mov.b32 %r3, 0;
  {code};
  st.global.v4.b32 [%out], {{%r0, %r1, %r2, %r3}};
}}
"""
HOST, ARRAY = 1, 3


def kernel_text(code: str, operands: int) -> str:
    loads = (f"ld.global.b32 %a{n}, [%in]; mad.lo.u64 %in, %n, 4, %in;" for n in range(operands))
    return KERNEL.format(loads="\n  ".join(loads), code=code)


class Refused(Exception):
    pass


def describe(sampler: Sampler) -> bytes:
    flags = sampler.integers | sampler.normalized << 1 | sampler.srgb << 4
    flags |= sampler.exact_blend << 5 | sampler.seamless << 6
    words = (*map(MODES.index, sampler.modes), sampler.linear, flags, sampler.anisotropy, sampler.blend_levels)
    return struct.pack("7I7f48x", *words, sampler.bias, *sampler.level_range, *sampler.border)


class Device:
    def __init__(self, library: str):
        self.library = ctypes.CDLL(library)
        self.kernels: dict[str, int] = {}
        self.call("cuInit", 0)
        context = ctypes.c_uint64()
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context.value)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*(ctypes.c_uint64(a) if isinstance(a, int) else a for a in arguments)):
            raise Refused(f"{name}={status}")

    def make(self, name: str, *arguments: object) -> int:
        handle = ctypes.c_uint64()
        self.call(name, ctypes.byref(handle), *arguments)
        return handle.value

    def own(self, scope: ExitStack, create: str, destroy: str, *arguments: object) -> int:
        handle = self.make(create, *arguments)
        scope.callback(getattr(self.library, destroy), ctypes.c_uint64(handle))
        return handle

    def upload(self, scope: ExitStack, data: Array) -> int:
        address = self.own(scope, "cuMemAlloc_v2", "cuMemFree_v2", data.nbytes)
        self.call("cuMemcpyHtoD_v2", address, data.tobytes(), data.nbytes)
        return address

    def copy(self, array: int, texels: Array, to_array: bool) -> None:
        depth, height = texels.shape[:2]
        row = texels[0, 0].nbytes
        host = (0, 0, 0, 0, HOST, texels.ctypes.data, 0, 0, 0, row, height)
        device = (0, 0, 0, 0, ARRAY, 0, 0, array, 0, 0, 0)
        ends = host + device if to_array else device + host
        self.call("cuMemcpy3D_v2", struct.pack("25Q", *ends, row, height, depth))

    def arrays(self, scope: ExitStack, image: Image, is_surface: bool) -> tuple[int, list[int]]:
        """The whole, and its levels."""
        width, height, depth = (*image.size, 0, 0)[:3]
        flags = bool(image.layers) | (is_surface and image.surface_flag) << 1 | image.cube << 2
        shape = struct.pack("3Q4I", width, height, image.slices or depth, image.format_code, image.channels, flags, 0)
        if not image.levels:
            array = self.own(scope, "cuArray3DCreate_v2", "cuArrayDestroy", shape)
            return array, [array]
        whole = self.own(scope, "cuMipmappedArrayCreate", "cuMipmappedArrayDestroy", shape, image.levels)
        return whole, [self.make("cuMipmappedArrayGetLevel", whole, level) for level in range(image.levels)]

    def plain_memory(self, scope: ExitStack, image: Image, texels: Array) -> bytes:
        element = image.format_code, image.channels
        if image.memory == "linear":
            return struct.pack(
                "2Q2IQ112x", 2, self.upload(scope, np.append(texels, texels)) + image.skew[0], *element, texels.nbytes
            )
        rows = np.pad(texels[0], ((0, 0), (0, -image.size[0] % 32), (0, 0)), constant_values=99)
        address = self.upload(scope, np.append(rows, rows)) + image.skew[0]
        return struct.pack("2Q2I3Q96x", 3, address, *element, *image.size, rows[0].nbytes + image.skew[1])

    def start(self, kernel: int, threads: int, arguments: Array) -> None:
        pointers = struct.pack("4Q", *range(arguments.ctypes.data, arguments.ctypes.data + 32, 8))
        self.call("cuLaunchKernel", kernel, -(-threads // 128), 1, 1, 128, 1, 1, 0, 0, pointers, 0)

    def launch(self, scope: ExitStack, case: Case, handle: int) -> bytes:
        operands = case.operands()
        text = kernel_text(case.code, len(operands))
        if text not in self.kernels:
            self.kernels[text] = self.make("cuModuleGetFunction", self.make("cuModuleLoadData", text.encode()), b"run")
        count = operands.shape[1]
        results = np.zeros((count, 4), "u4")
        address = self.upload(scope, results)
        values = np.array([handle, self.upload(scope, operands), address, count], "u8")
        self.start(self.kernels[text], count, values)
        self.call("cuCtxSynchronize")
        self.call("cuMemcpyDtoH_v2", results.ctypes.data, address, results.nbytes)
        return results.tobytes()

    def run(self, case: Case) -> bytes:
        """Four words a thread; then, for a surface, its texels."""
        with ExitStack() as scope:
            results = self.run_in(scope, case)
        return results

    def run_in(self, scope: ExitStack, case: Case) -> bytes:
        levels = case.texels()
        if case.image.memory == "array":
            whole, arrays = self.arrays(scope, case.image, case.sampler is None)
            for array, texels in zip(arrays, levels):
                self.copy(array, texels, to_array=True)
            resource = struct.pack("2Q128x", bool(case.image.levels), whole)
        else:
            resource = self.plain_memory(scope, case.image, levels[0])
        if case.sampler:
            view = struct.pack("4Q4I64x", *case.sampler.view) if case.sampler.view else None
            texture = self.own(scope, "cuTexObjectCreate", "cuTexObjectDestroy", resource, describe(case.sampler), view)
            return self.launch(scope, case, texture)
        results = self.launch(scope, case, self.own(scope, "cuSurfObjectCreate", "cuSurfObjectDestroy", resource))
        self.copy(whole, levels[0], to_array=False)
        return results + levels[0].tobytes()
