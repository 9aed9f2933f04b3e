"""Loads both versions of libcudart from the folder given as the argument. Needs no CUDA toolkit."""

import ctypes
import shutil
import struct
import subprocess
import sys
import unittest
from pathlib import Path

FOLDER = Path(sys.argv.pop())
PATHS = {version: FOLDER / f"libcudart.so.{version}" for version in (12, 13)}
RUNTIMES = {version: ctypes.CDLL(str(path)) for version, path in PATHS.items()}

SUCCESS, INVALID_VALUE, INVALID_CONFIGURATION, INVALID_DEVICE, NOT_SUPPORTED = 0, 1, 9, 101, 801
INFERRED_DIRECTION = 4
UNTOUCHED = b"\xee"
EMPTY_KERNEL = b".version 8.0\n.target sm_75\n.address_size 64\n.entry empty() { ret; }"


class Shape(ctypes.Structure):
    _fields_ = [(axis, ctypes.c_uint) for axis in "xyz"]


def exports(library: Path) -> set[str]:
    """Each name with its version node."""
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", str(library)]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


class Libraries(unittest.TestCase):
    def test_every_name_is_cudas_and_has_the_version_node(self) -> None:
        for path in PATHS.values():
            names = exports(path) - {path.name}
            self.assertIn(f"cudaMalloc@@{path.name}", names)
            for name in names:
                self.assertRegex(name, rf"^(__)?cuda[A-Z]\w+@@{path.name}$")

    def test_every_name_of_the_toolkits_library_exists(self) -> None:
        nvcc = shutil.which("nvcc")
        toolkit = Path(nvcc).resolve().parents[1] if nvcc else None
        pairs = [(ours, real) for ours in PATHS.values() if toolkit for real in toolkit.glob(f"lib*/{ours.name}")]
        if not pairs:
            self.skipTest("there is no CUDA toolkit")
        for ours, real in pairs:
            self.assertEqual(exports(real) - exports(ours), set())

    def test_an_unsupported_call_says_so_once(self) -> None:
        script = "import ctypes, sys; r = ctypes.CDLL(sys.argv[1]); "
        script += "print(r.cudaGLGetDevices(), r.cudaGLGetDevices(), r.cudaGetLastError())"
        done = subprocess.run([sys.executable, "-c", script, PATHS[13]], capture_output=True, text=True, check=True)
        self.assertEqual(done.stdout.split(), [str(NOT_SUPPORTED)] * 3)
        self.assertEqual(done.stderr.count("cudaGLGetDevices is not supported"), 1)

    def test_both_share_one_device_and_keep_their_own_last_error(self) -> None:
        memory, text = ctypes.c_void_p(), ctypes.create_string_buffer(5)
        self.assertEqual(RUNTIMES[12].cudaMalloc(ctypes.byref(memory), 4), SUCCESS)
        self.assertEqual(RUNTIMES[13].cudaMemcpy(memory, b"warp", 4, INFERRED_DIRECTION), SUCCESS)
        self.assertEqual(RUNTIMES[12].cudaMemcpy(text, memory, 4, INFERRED_DIRECTION), SUCCESS)
        self.assertEqual(text.value, b"warp")
        RUNTIMES[13].cudaGetLastError()
        RUNTIMES[12].cudaSetDevice(99)
        self.assertEqual([RUNTIMES[version].cudaGetLastError() for version in (13, 12)], [SUCCESS, INVALID_DEVICE])

    def test_properties_have_each_versions_layout(self) -> None:
        # The size, and the offsets of major, multiProcessorCount, sharedMemPerBlockOptin and clusterLaunch.
        layouts = {12: (1032, 360, 388, 696, 772), 13: (1008, 360, 384, 672, 748)}
        calls = {12: RUNTIMES[12].cudaGetDeviceProperties_v2, 13: RUNTIMES[13].cudaGetDeviceProperties}
        for version, (size, *offsets) in layouts.items():
            properties = ctypes.create_string_buffer(UNTOUCHED * 2000, 2000)
            self.assertEqual(calls[version](properties, 0), SUCCESS)
            self.assertEqual(len(properties.raw.rstrip(UNTOUCHED)), size)
            fields = [struct.unpack_from("i", properties.raw, offset)[0] for offset in offsets]
            self.assertEqual(fields, [9, 132, 232448, 1])

    def test_each_version_has_its_own_error_for_an_impossible_shape(self) -> None:
        for version, expected in {12: INVALID_CONFIGURATION, 13: INVALID_VALUE}.items():
            runtime, library, kernel = RUNTIMES[version], ctypes.c_void_p(), ctypes.c_void_p()
            runtime.cudaLibraryLoadData(ctypes.byref(library), EMPTY_KERNEL, None, None, 0, None, None, 0)
            self.assertEqual(runtime.cudaLibraryGetKernel(ctypes.byref(kernel), library, b"empty"), SUCCESS)
            one = Shape(1, 1, 1)
            for grid, block, shared, status in [
                (one, Shape(1024, 1, 1), 0, SUCCESS),
                (one, Shape(1025, 1, 1), 0, expected),
                (one, Shape(1, 1, 65), 0, expected),
                (Shape(0, 1, 1), one, 0, expected),
                (Shape(1, 65536, 1), one, 0, expected),
                (one, one, 49153, INVALID_VALUE),
            ]:
                self.assertEqual(
                    runtime.cudaLaunchKernel(kernel, grid, block, None, ctypes.c_size_t(shared), None), status
                )


if __name__ == "__main__":
    unittest.main()
