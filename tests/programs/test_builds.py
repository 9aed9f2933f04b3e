"""Programs as users build them, rightly and wrongly, under `warpemu exec`."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

from harness import PROGRAM, ProgramTest

HERE = Path(__file__).resolve().parent
SQUARES = "1 4 9 16"


def toolkit_root(nvcc):
    """nvcc is asked, since what PATH finds may be a script that calls it."""
    steps = subprocess.run([nvcc, "--dryrun", "-x", "cu", "-c", os.devnull], capture_output=True, text=True, check=True)
    return Path(re.search(r"^#\$ _HERE_=(.*)", steps.stderr, re.MULTILINE)[1]).resolve().parent


def toolkit_folder(nvcc, name):
    root = toolkit_root(nvcc)
    return next(
        path for path in (root / "targets/x86_64-linux" / name, root / f"{name}64", root / name) if path.exists()
    )


class BuildTest(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copy(HERE / "probe.cu", ".")

    def shell(self, line, status=0):
        result = subprocess.run(shlex.split(line), capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, status, f"{line}\n{result.stdout}{result.stderr}")
        return result

    def build(self, flags, nvcc="nvcc"):
        self.shell(f"{shlex.quote(nvcc)} probe.cu -o probe {flags}")

    def child_fails(self, *parts):
        """Behind `env`, only the libraries can notice."""
        errors = self.warpemu("exec env ./probe", 3).stderr
        for part in parts:
            self.assertEqual(errors.count(part), 1, errors)


class Nvcc(BuildTest):
    def test_a_source_is_built_and_run(self):
        Path("scratch").mkdir()
        Path("flags.cu").write_text('// nvcc: -DFIRST=SECOND\r\n#include "probe.cu"\n')
        with mock.patch.dict(os.environ, TMPDIR="scratch"):
            self.prints("exec --nvcc --define-macro=SECOND=2 flags.cu", "4 9 16 25")
            self.assertIn("probe.cu:12", self.warpemu("exec probe.cu overrun", 3).stderr)
            self.fails("exec flags.cu", "SECOND", "nvcc could not build")
        self.assertEqual(os.listdir("scratch"), [])

    def test_every_kind_of_fat_binary(self):
        for flags in ("--compress-mode=speed", "--compress-mode=none", "-G", "-arch=compute_90 -code=sm_90 -lineinfo"):
            with self.subTest(flags):
                self.build(f"-cudart shared {flags}")
                self.prints("exec ./probe", SQUARES)

    def test_units_share_names_and_keep_their_own(self):
        shutil.copytree(HERE / "units", "units")
        self.shell("nvcc -cudart shared -rdc=true units/main.cu units/other.cu -lcudadevrt -o linked")
        self.prints("exec ./linked", "109 9 4 8\nchild 2\nchild 3\nother 100")

    def test_a_library_starts_afresh_when_it_is_loaded_again(self):
        shutil.copytree(HERE / "units", "units")
        self.shell("nvcc -cudart shared -shared -Xcompiler -fPIC units/other.cu -o other.so")
        Path("twice.py").write_text(
            "import _ctypes, ctypes\n"
            "for _ in range(2):\n"
            "    library = ctypes.CDLL('./other.so')\n"
            "    assert library.run() == library.run() == 0\n"
            "    _ctypes.dlclose(library._handle)\n"
        )
        self.prints(f"exec {shlex.quote(sys.executable)} twice.py", "other 100\nother 101\nother 100\nother 101")

    def test_a_static_runtime_gets_the_flags(self):
        self.build("")
        flags = ("add -cudart shared", "NVCC_APPEND_FLAGS=", "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared")
        self.fails("exec ./probe", *flags)
        self.child_fails(*flags)

    def test_a_program_without_ptx_gets_the_flags(self):
        for flags, holds in (("-arch=compute_90 -code=sm_90", "only sm_90"), ("-arch=compute_100", "only compute_100")):
            with self.subTest(flags):
                self.build(f"-cudart shared {flags}")
                parts = (holds, "add -gencode arch=compute_90,code=compute_90", "-DCMAKE_CUDA_ARCHITECTURES=90")
                self.fails("exec ./probe", *parts)
                self.child_fails(*parts)

    def test_an_rpath_to_nvidias_runtime(self):
        self.build(f"-cudart shared -Xlinker --disable-new-dtags,-rpath,{toolkit_folder('nvcc', 'lib')}")
        self.prints("exec ./probe", SQUARES)
        self.prints("exec --preload env ./probe", SQUARES)
        self.child_fails("--preload")

    def test_a_closed_library_is_named(self):
        Path("probe.cu").write_text(
            "#include <curand.h>\nint main() { curandGenerator_t g;"
            " curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);"
            " return curandGenerateSeeds(g) == CURAND_STATUS_SUCCESS ? 0 : 3; }\n"
        )
        self.build(f"-cudart shared -lcurand -Xlinker -rpath,{toolkit_folder('nvcc', 'lib')}")
        self.assertIn("warning: cuRAND's host API", self.warpemu("exec ./probe", 3).stderr)
        self.child_fails("error: cuRAND's host API")

    def test_mistakes_are_reported(self):
        self.build("-cudart shared")
        for argument, status, report in (
            ("read", -signal.SIGSEGV, "host read of device memory at 0x"),
            ("write,handler", 42, "host write to device memory at 0x"),
            ("overrun", 3, "out-of-bounds store"),
        ):
            errors = self.warpemu(f"exec --reports r.txt ./probe {argument}", status).stderr
            self.assertIn(report, errors)
            self.assertEqual(Path("r.txt").read_text(), errors)
        self.assertEqual(self.warpemu("exec ./probe null", -signal.SIGSEGV).stderr, "")
        self.assertEqual(self.warpemu("exec ./probe null,handler", 42).stderr, "")


class CMake(BuildTest):
    def test_ctest_runs_under_exec_and_env(self):
        source = shlex.quote(str(HERE / "cmake_project"))
        self.shell(f"cmake -S {source} -B b -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared -DCMAKE_CUDA_ARCHITECTURES=80")
        self.shell("cmake --build b")
        self.assertIn("100% tests passed", self.warpemu("exec ctest --test-dir b").stdout)
        script = self.warpemu("env").stdout + "ctest --test-dir b"
        self.assertIn("100% tests passed", self.shell(f"sh -c {shlex.quote(script)}").stdout)


class Cuda12(BuildTest):
    nvcc = os.environ["NVCC12"]

    def test_nvcc(self):
        for flags in ("", "-rdc=true"):
            self.build(f"-cudart shared {flags}", self.nvcc)
            self.assertIn("libcudart.so.12", self.shell("readelf --dynamic probe").stdout)
            self.prints("exec ./probe", SQUARES)

    def test_clang(self):
        # clang expects the folders of NVIDIA's own installer.
        root = Path(self.nvcc).parents[1]
        Path("cuda").mkdir()
        for name in ("include", "lib"):
            Path("cuda", name).symlink_to(toolkit_folder(self.nvcc, name))
        for name in ("bin", "nvvm"):
            Path("cuda", name).symlink_to(root / name)
        Path("curand_mtgp32_kernel.h").touch()  # clang includes it unasked
        self.shell(
            "clang++-19 -I. --cuda-path=cuda --cuda-gpu-arch=sm_80 --cuda-include-ptx=all -O2 probe.cu -o probe"
            " -Lcuda/lib -lcudart"
        )
        self.prints("exec ./probe", SQUARES)


class Mpi(BuildTest):
    def test_the_sample_has_a_device_and_files_for_each_rank(self):
        shutil.copy(HERE.parents[1] / "samples/mpi_heat/heat.cu", ".")
        self.shell("nvcc -cudart shared -lineinfo -ccbin mpicxx heat.cu -o heat")
        mpirun = (
            "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo "
            f"-n 4 {shlex.quote(PROGRAM)} exec --threads 1 --device-count 4 --reports r.txt"
        )
        lines = self.shell(f"{mpirun} --trace t.json ./heat").stdout.splitlines()
        devices = [f"rank {rank} ran on device {rank}" for rank in range(4)]
        self.assertEqual(lines, [*devices, "4000 cells after 50 steps: as on the host"])
        for rank in range(4):
            self.assertIn("spread(", str(json.loads(Path(f"t.{rank}.json").read_text())))

        self.shell(f"{mpirun} ./heat 2", 1)
        faulted = ["heat.cu:24" in Path(f"r.{rank}.txt").read_text() for rank in range(4)]
        self.assertEqual(faulted, [False, False, True, False])
