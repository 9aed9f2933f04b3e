"""Triton compiles cubins that carry their PTX. It runs here without PyTorch, which needs NVIDIA's closed libraries."""

import unittest

import numpy as np
import triton
import triton.language as tl
from cuda.bindings import driver
from test_cuda_python import call
from triton.backends.nvidia.driver import CudaDriver, CudaLauncher, CudaUtils


class DriverWithoutTorch(CudaDriver):
    def __init__(self):
        self.utils = CudaUtils()
        self.launcher_cls = CudaLauncher
        self.get_current_device = lambda: 0
        self.get_current_stream = lambda device: 0
        self.get_device_capability = lambda device: (9, 0)


class Tensor:
    """All that Triton asks of an argument."""

    def __init__(self, array):
        self.array, self.dtype = array, array.dtype
        self.memory = call(driver.cuMemAlloc, array.nbytes)
        call(driver.cuMemcpyHtoD, self.memory, array, array.nbytes)

    def data_ptr(self):
        return int(self.memory)

    def get(self):
        result = np.empty_like(self.array)
        call(driver.cuMemcpyDtoH, result, self.memory, result.nbytes)
        return result


@triton.jit
def softmax(x, y, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    place = tl.program_id(0) * columns + column
    row = tl.load(x + place, mask=column < columns, other=-float("inf"))
    weights = tl.exp(row - tl.max(row))
    tl.store(y + place, weights / tl.sum(weights), mask=column < columns)


@triton.jit
def product(a, b, c, DEPTH: tl.constexpr, SIDE: tl.constexpr):
    row, column = tl.arange(0, SIDE)[:, None], tl.arange(0, SIDE)[None, :]
    total = tl.zeros((SIDE, SIDE), tl.float32)
    for k in range(0, DEPTH, SIDE):
        total += tl.dot(tl.load(a + row * DEPTH + k + column), tl.load(b + (k + row) * SIDE + column))
    tl.store(c + row * SIDE + column, total)


class Triton(unittest.TestCase):
    random = np.random.default_rng(1)

    @classmethod
    def setUpClass(cls):
        call(driver.cuInit, 0)
        call(driver.cuCtxPushCurrent, call(driver.cuDevicePrimaryCtxRetain, 0))
        cls.addClassCleanup(driver.cuCtxPopCurrent)
        triton.runtime.driver.set_active(DriverWithoutTorch())

    def test_softmax(self):
        x = self.random.normal(size=(20, 300)).astype(np.float32)
        y = Tensor(np.zeros_like(x))
        softmax[(20,)](Tensor(x), y, 300, BLOCK=512)
        weights = np.exp(x.astype(np.float64))
        np.testing.assert_allclose(y.get(), weights / weights.sum(axis=1, keepdims=True), rtol=1e-5)

    def test_a_product_on_tensor_cores(self):
        a, b = (self.random.integers(-4, 5, shape) for shape in ((64, 256), (256, 64)))
        c = Tensor(np.zeros((64, 64), np.float32))
        kernel = product[(1,)](Tensor(a.astype(np.float16)), Tensor(b.astype(np.float16)), c, DEPTH=256, SIDE=64)
        self.assertIn("wgmma", kernel.asm["ptx"])
        np.testing.assert_array_equal(c.get(), a @ b)
