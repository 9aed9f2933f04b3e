"""Installs the build folder given as the argument, moves the installation, and uses it as a user would."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = sys.argv.pop()
SAXPY = HERE.parents[1] / "samples/saxpy"


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    if result.returncode:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def exports(library):
    return run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library).splitlines()


class Installation(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cmake", "--install", BUILD, "--prefix", cls.folder / "installed")
        cls.prefix = (cls.folder / "installed").rename(cls.folder / "moved here")
        cls.driver = cls.prefix / "lib/warpemu/libcuda.so.1"

    def test_a_project_finds_and_uses_the_library(self):
        build = self.folder / "squares"
        run("cmake", "-S", HERE, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        self.assertEqual(run(build / "squares"), "4 9 16 refused\n")

    def test_the_command_runs(self):
        self.assertIn("y[0:8] = ", run(self.prefix / "bin/warpemu", "run", SAXPY))

    def test_the_command_finds_its_compiler(self):
        cache = self.folder / "cache of the command"
        run("env", f"XDG_CACHE_HOME={cache}", self.prefix / "bin/warpemu", "run", SAXPY, "--engine", "jit")
        self.assertEqual(len(list(cache.glob("warpemu/jit/*"))), 1)

    def test_the_libraries_find_their_compiler(self):
        script = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).cuInit(0))"
        self.assertEqual(run("env", "WARPEMU_ENGINE=jit", sys.executable, "-c", script, self.driver), "0\n")

    def test_only_the_jit_engine_needs_the_compiler(self):
        bare = self.folder / "bare"
        shutil.copytree(self.prefix, bare, symlinks=True, ignore=shutil.ignore_patterns("warpemu-jit"))
        command = [bare / "bin/warpemu", "run", SAXPY]
        self.assertIn("y[0:8] = ", run(*command, "--grid", "400000"))
        with self.assertRaisesRegex(AssertionError, "exited with 2:\n.*the JIT is missing"):
            run(*command, "--engine", "jit")

    def test_the_driver_needs_nothing_from_the_build(self):
        script = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).cuInit(0), open('/proc/self/maps').read())"
        status, maps = run(sys.executable, "-c", script, self.driver).split(maxsplit=1)
        self.assertEqual(status, "0")
        self.assertNotIn(str(BUILD), maps)

    def test_each_runtime_finds_the_driver_beside_it(self):
        script = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).cudaFree(None), open('/proc/self/maps').read())"
        for name in ("libcudart.so.12", "libcudart.so.13"):
            status, maps = run(sys.executable, "-c", script, self.driver.with_name(name)).split(maxsplit=1)
            self.assertEqual(status, "0")
            self.assertIn(str(self.driver), maps)

    def test_the_driver_shadows_no_real_one(self):
        self.assertEqual(list(self.prefix.glob("lib/libcuda*")), [])
        self.assertIn("soname: [libcuda.so.1]", run("readelf", "--dynamic", self.driver))

    def test_the_driver_exports_only_cuda_calls(self):
        names = exports(self.driver)
        self.assertIn("cuLaunchKernel", names)
        for name in names:
            self.assertRegex(name, r"^cu[A-Z]\w+$")

    def test_the_library_exports_only_its_api(self):
        names = exports(self.prefix / "lib/libwarpemu.so")
        self.assertIn("warpemu::Device::synchronize()", names)
        for name in names:
            self.assertRegex(name, r"^([a-z ]+ for )?warpemu::[A-Z]\w+($|::(?!State::))")


if __name__ == "__main__":
    unittest.main()
