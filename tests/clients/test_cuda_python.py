"""cuda-python finds the Driver API through cuGetProcAddress."""

import unittest

import numpy as np
from cuda.bindings import driver, nvrtc

SOURCE = b'extern "C" __global__ void cube(long long* x) { x[threadIdx.x] *= x[threadIdx.x] * x[threadIdx.x]; }'


def call(function, *arguments):
    status, *results = function(*arguments)
    if status:
        raise RuntimeError(f"{function.__name__}: {status!r}")
    return results[0] if results else None


class CudaPython(unittest.TestCase):
    def test_nvrtc_and_a_captured_graph(self):
        program = call(nvrtc.nvrtcCreateProgram, SOURCE, b"cube.cu", 0, [], [])
        call(nvrtc.nvrtcCompileProgram, program, 1, [b"-arch=compute_90"])
        ptx = b" " * call(nvrtc.nvrtcGetPTXSize, program)
        call(nvrtc.nvrtcGetPTX, program, ptx)

        call(driver.cuInit, 0)
        call(driver.cuCtxPushCurrent, call(driver.cuDevicePrimaryCtxRetain, call(driver.cuDeviceGet, 0)))
        self.addCleanup(driver.cuCtxPopCurrent)
        cube = call(driver.cuModuleGetFunction, call(driver.cuModuleLoadData, ptx), b"cube")
        x = np.arange(32, dtype=np.int64)
        memory = call(driver.cuMemAlloc, x.nbytes)
        call(driver.cuMemcpyHtoD, memory, x, x.nbytes)

        stream = call(driver.cuStreamCreate, 0)
        call(driver.cuStreamBeginCapture, stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL)
        call(driver.cuLaunchKernel, cube, 1, 1, 1, 32, 1, 1, 0, stream, ((memory,), (None,)), 0)
        graph = call(driver.cuGraphInstantiate, call(driver.cuStreamEndCapture, stream), 0)
        call(driver.cuGraphLaunch, graph, stream)
        call(driver.cuGraphLaunch, graph, stream)
        call(driver.cuMemcpyDtoH, x, memory, x.nbytes)
        np.testing.assert_array_equal(x, np.arange(32) ** 9)
