"""Installs the build folder given as the argument, moves the installation, and uses it as a user would."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = sys.argv.pop()
SAXPY = HERE.parents[1] / "samples/saxpy"
BASH_COMPLETION = "share/bash-completion/completions/warpemu"
ZSH_COMPLETION = "share/zsh/site-functions/_warpemu"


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
        cls.program = cls.prefix / "bin/warpemu"
        cls.driver = cls.prefix / "lib/warpemu/libcuda.so.1"

    def test_a_project_finds_and_uses_the_library(self):
        build = self.folder / "squares"
        run("cmake", "-S", HERE, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        self.assertEqual(run(build / "squares"), "4 9 16 refused\n")

    def test_the_manual_page_has_every_command_and_option(self):
        source = self.prefix / "share/man/man1/warpemu.1"
        self.assertEqual(run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', source), "")
        page = run("groff", "-man", "-Tascii", "-P-cbou", source)
        for command in self.completed("bash", "help", ""):
            self.assertIn(f"   warpemu {command}\n", page)
            for option in re.findall(r"(?m)^  (?:-. \[ )?(--[\w-]+)", run(self.program, command, "--help")):
                self.assertRegex(page, rf"(?m)^ +(-., )?{option}[\s\[]")

    def completed(self, shell, *words):
        """What the shell would offer for the last word."""
        if shell == "bash":
            script = """. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                _warpemu "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
            return run(shell, "-c", script, self.prefix / BASH_COMPLETION, self.program, *words).split()
        script = """compadd() { print -r -- ${(M)@[2,-1]:#$PREFIX*} }; _describe() { compadd -- ${names%%:*} }
            compset() { PREFIX=${PREFIX#*=} }; _files() {}; words=("$@") CURRENT=$# PREFIX=$@[-1]; . $0"""
        return run(shell, "-fc", script, self.prefix / ZSH_COMPLETION, self.program, *words).split()

    def test_shells_complete_commands_options_and_devices(self):
        for shell in ("bash", "zsh"):
            with self.subTest(shell):
                self.assertEqual(self.completed(shell, "re"), ["record", "replay"])
                self.assertEqual(self.completed(shell, "run", "--qu"), ["--quiet"])
                self.assertEqual(self.completed(shell, "replay", "--ju"), ["--junit"])
                self.assertEqual(self.completed(shell, "exec", "--device", "k2"), ["k20x", "k20"])
                self.assertEqual(self.completed(shell, "run", "sax"), [])
                self.assertEqual(self.completed(shell, "help", "re"), ["record", "replay"])
                self.assertEqual(self.completed(shell, "devices", "h100", "k2"), ["k20x", "k20"])
                self.assertEqual(self.completed(shell, "run", "--engine", ""), ["auto", "interpreter", "jit"])
                self.assertEqual(self.completed(shell, "run", "--bounds", "g"), ["granule"])
        self.assertEqual(self.completed("bash", "run", "--device", "=", "k2"), ["k20x", "k20"])
        self.assertIn("h100", self.completed("bash", "run", "--device", "="))
        self.assertEqual(self.completed("zsh", "run", "--device=k2"), ["k20x", "k20"])

    def test_the_command_runs(self):
        self.assertIn("y[0:8] = ", run(self.program, "run", SAXPY))

    def test_the_command_finds_its_compiler(self):
        cache = self.folder / "cache of the command"
        run("env", f"XDG_CACHE_HOME={cache}", self.program, "run", SAXPY, "--engine", "jit")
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


class Packages(unittest.TestCase):
    def test_each_runs_a_sample_of_its_own_where_it_is_unpacked(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        run("cpack", "--config", f"{BUILD}/CPackConfig.cmake", "-B", folder)
        (deb,), (tarball,) = folder.glob("*.deb"), folder.glob("*.tar.gz")
        self.assertIn("libtbb12", run("dpkg-deb", "--field", deb, "Depends"))
        run("dpkg-deb", "--extract", deb, folder / "root")
        run("tar", "-xf", tarball, "-C", folder)
        for prefix in (folder / "root/usr", folder / tarball.name.removesuffix(".tar.gz")):
            saxpy = prefix / "share/doc/warpemu/samples/saxpy"
            self.assertIn("y[0:8] = 1 3.5 6 ", run(prefix / "bin/warpemu", "run", saxpy, "--engine", "jit"))


class CudaProject(unittest.TestCase):
    def setUp(self):
        if not shutil.which("nvcc") and "CI" not in os.environ:
            self.skipTest("it needs nvcc, which './dev toolchains' installs")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def configure(self, option):
        run("cmake", "-S", HERE / "cuda_project", "-B", self.folder / "build", "-G", "Ninja", option)
        return self.folder / "build"

    def test_its_tests_run_on_an_installed_copy(self):
        run("cmake", "--install", BUILD, "--prefix", self.folder / "some where")
        build = self.configure(f"-DCMAKE_PREFIX_PATH={self.folder / 'some where'}")
        run("cmake", "--build", build)
        self.assertIn("0 tests failed out of 2", run("ctest", "--test-dir", build))

    def test_it_can_fetch_warpemu_in_place_of_that(self):
        """To build all of warpemu once more takes too long, so this only looks at the plan."""
        build = self.configure(f"-DFETCHCONTENT_SOURCE_DIR_WARPEMU={HERE.parents[1]}")
        plan = run("ninja", "-C", build, "-t", "commands", "warpemu")
        for part in ("libcudart.so.13", "recorder/libcuda.so.1", "warpemu-jit"):
            self.assertIn(part, plan)
        self.assertIn("Total Tests: 2\n", run("ctest", "--test-dir", build, "--show-only"))


if __name__ == "__main__":
    unittest.main()
