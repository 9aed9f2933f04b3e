"""PyCUDA compiles cubins with nvcc, which carry their PTX under -lineinfo."""

import os
import unittest

import numpy as np

os.environ.update(PYCUDA_DEFAULT_NVCC_FLAGS="-lineinfo", PYCUDA_DISABLE_CACHE="1")

from pycuda import compiler, driver, gpuarray  # noqa: E402

SOURCE = "__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }"


class PyCuda(unittest.TestCase):
    def setUp(self):
        driver.init()
        self.addCleanup(driver.Device(0).make_context().detach)

    def test_a_source_module(self):
        x, y = np.arange(64, dtype=np.float32), np.ones(64, np.float32)
        saxpy = compiler.SourceModule(SOURCE).get_function("saxpy")
        saxpy(np.float32(3), driver.In(x), driver.InOut(y), block=(64, 1, 1))
        np.testing.assert_array_equal(y, 3 * x + 1)

    def test_arrays(self):
        x = np.arange(5000, dtype=np.float64)
        on_device = gpuarray.to_gpu(x)
        self.assertEqual(gpuarray.sum(on_device * on_device + 1).get(), (x * x + 1).sum())

    def test_a_cubin_without_ptx_is_refused(self):
        with self.assertRaisesRegex(driver.Error, "no kernel image"):
            compiler.SourceModule(SOURCE, options=[])
