"""Numba-CUDA compiles through NVVM, and hands PTX to the driver's linker."""

import unittest

import numpy as np
from numba import cuda, int32


@cuda.jit
def histogram(values, counts):
    local = cuda.shared.array(16, int32)
    if cuda.threadIdx.x < 16:
        local[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(local, values[i], 1)
    cuda.syncthreads()
    if cuda.threadIdx.x < 16:
        cuda.atomic.add(counts, cuda.threadIdx.x, local[cuda.threadIdx.x])


@cuda.jit
def mirror_and_count(rows):
    grid, column = cuda.cg.this_grid(), cuda.grid(1)
    for row in range(1, rows.shape[0]):
        rows[row, column] = rows[row - 1, rows.shape[1] - 1 - column] + 1
        grid.sync()


class Numba(unittest.TestCase):
    values = np.random.default_rng(1).integers(0, 16, 100_000)

    def test_a_kernel_on_a_stream(self):
        stream = cuda.stream()
        counts = cuda.to_device(np.zeros(16, np.int32), stream=stream)
        histogram[128, 128, stream](cuda.to_device(self.values, stream=stream), counts)
        result = counts.copy_to_host(stream=stream)
        stream.synchronize()
        np.testing.assert_array_equal(result, np.bincount(self.values))

    def test_managed_memory(self):
        counts = cuda.managed_array(16, np.int32)
        counts[:] = 0
        histogram[128, 128](cuda.to_device(self.values), counts)
        cuda.synchronize()
        np.testing.assert_array_equal(counts, np.bincount(self.values))

    def test_a_barrier_across_the_grid(self):
        rows = cuda.to_device(np.tile(np.arange(1280), (9, 1)))
        mirror_and_count[20, 64](rows)
        np.testing.assert_array_equal(rows.copy_to_host()[8], np.arange(1280) + 8)

    def test_a_reduction(self):
        total = cuda.reduce(lambda a, b: a + b)
        self.assertEqual(total(self.values), self.values.sum())

    def test_the_closing_of_a_device_frees_what_is_left(self):
        left = [cuda.to_device(self.values), cuda.pinned_array(4), cuda.managed_array(4), cuda.stream()]
        self.assertEqual(left[0][7], self.values[7])
        cuda.close()
        self.assertEqual(cuda.to_device(self.values)[9], self.values[9])
