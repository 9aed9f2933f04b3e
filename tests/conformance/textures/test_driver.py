"""What the recording cannot show of the Driver API's textures: lifetimes, references, and what is unsupported."""

from __future__ import annotations

import ctypes
import os
import struct
import unittest
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import patterns as p
from case import Array, Case, Image, Sampler
from device import Device, Refused, describe, kernel_text
from texture_cases import MIPMAPPED, fetch

IMAGE = Image("f4", (4, 2))
SAMPLE = Case("sample", IMAGE, Sampler(), fetch("2d"), p.ramp, lambda _: [np.array([5.0]), np.array([0.5])])


class Textures(unittest.TestCase):
    def setUp(self) -> None:
        self.device = Device(os.environ["DRIVER"])
        self.addCleanup(self.device.call, "cuDevicePrimaryCtxReset_v2", 0)
        self.scope = self.enterContext(ExitStack())
        self.array, _ = self.device.arrays(self.scope, IMAGE, False)
        self.device.copy(self.array, SAMPLE.texels()[0], to_array=True)

    def texture(self) -> int:
        return self.device.make("cuTexObjectCreate", struct.pack("2Q128x", 0, self.array), describe(Sampler()), 0)

    def sample(self, handle: int, case: Case = SAMPLE) -> list[float]:
        return list(struct.unpack("4f", self.device.launch(self.scope, case, handle)))

    def test_a_destroyed_object_faults(self) -> None:
        texture = self.texture()
        self.assertEqual(self.sample(texture), [4, 1, 1, 1])
        self.device.call("cuTexObjectDestroy", texture)
        self.assertRaisesRegex(Refused, "=1$", self.device.call, "cuTexObjectDestroy", texture)
        self.assertRaisesRegex(Refused, "=700", self.sample, texture)

    def test_a_freed_array_faults(self) -> None:
        texture = self.texture()
        self.device.call("cuArrayDestroy", self.array)
        self.assertRaisesRegex(Refused, "=700", self.sample, texture)

    def test_an_object_outlives_its_destruction_for_earlier_launches(self) -> None:
        code = "L: ld.volatile.global.b32 %t0, [%out]; setp.eq.u32 %p, %t0, 0; @%p bra L; " + SAMPLE.code
        module = self.device.make("cuModuleLoadData", kernel_text(code, 2).encode())
        shared = self.device.make("cuMemAllocHost_v2", 16)
        results: Array = np.ctypeslib.as_array((ctypes.c_float * 4).from_address(shared))
        results[:] = 0
        texture = self.texture()
        values = np.array([texture, self.device.upload(self.scope, SAMPLE.operands()), shared, 1], "u8")
        self.device.start(self.device.make("cuModuleGetFunction", module, b"run"), 1, values)
        self.device.call("cuTexObjectDestroy", texture)
        results[0] = 1
        self.device.call("cuCtxSynchronize")
        self.assertEqual(list(results), [4, 1, 1, 1])

    def test_a_reference_follows_its_settings(self) -> None:
        case = replace(SAMPLE, code=SAMPLE.code.replace("%h", "picture"))
        text = kernel_text(case.code, 2)
        module = self.device.make(
            "cuModuleLoadData", text.replace(".entry", ".global .texref picture; .entry").encode()
        )
        self.device.kernels[text] = self.device.make("cuModuleGetFunction", module, b"run")
        self.assertRaisesRegex(Refused, "=500", self.device.make, "cuModuleGetSurfRef", module, b"picture")
        reference = self.device.make("cuModuleGetTexRef", module, b"picture")
        self.device.call("cuTexRefSetArray", reference, self.array, 1)
        self.assertEqual(self.sample(0, case), [4, 1, 1, 1])
        self.device.call("cuTexRefSetFlags", reference, 2)  # normalised, so it now wraps
        self.assertEqual(self.sample(0, case), [1, 2, 1, 1])
        self.assertEqual(self.device.make("cuTexRefGetArray", reference), self.array)

    def test_copies_of_a_row_stay_inside_it(self) -> None:
        self.device.call("cuMemcpyHtoA_v2", self.array, 48, struct.pack("4f", 9, 8, 7, 6), 16)
        self.assertEqual(self.sample(self.texture()), [9, 8, 7, 6])
        self.assertRaisesRegex(Refused, "=1$", self.device.call, "cuMemcpyHtoA_v2", self.array, 48, bytes(32), 32)

    def test_anisotropic_filtering_is_refused(self) -> None:
        case = replace(SAMPLE, sampler=replace(MIPMAPPED, anisotropy=4), code=fetch("2d", ".grad", more=(2, 2)))
        self.assertRaises(Refused, self.device.run, replace(case, columns=lambda _: [np.array([0.5])] * 6))


if __name__ == "__main__":
    unittest.main()
