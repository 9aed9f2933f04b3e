"""`warpemu run FILE.cu`, through each compiler."""

import os
import shutil
from pathlib import Path
from unittest import mock

from harness import ProgramTest


class DeviceCode(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copy(Path(__file__).with_name("kernels.cu"), "k.cu")
        Path("scratch").mkdir()
        self.enterContext(mock.patch.dict(os.environ, CUDACXX=self.compiler, TMPDIR="scratch"))

    def tearDown(self):
        self.assertEqual(os.listdir("scratch"), [])

    def test_kernels_go_by_their_cpp_names(self):
        self.prints("run k.cu --kernel 'twice<float>' --block 2 --buffer x=f32:2:1.5,4 --args x --print x", "x = 3 8")
        self.prints("run k.cu --kernel 'twice<int>(int *)' --buffer x=s32:1:5 --args x --print x", "x = 10")
        self.prints(
            "run k.cu --kernel sum --block 32 --buffer x=f64:32:iota --buffer t=f64:1 --args x,t --print t", "t = 496"
        )

    def test_a_name_that_does_not_settle_it_gets_the_choices(self):
        self.fails("run k.cu", "add_offset", "twice<int>", "warp::sum")
        self.fails("run k.cu --kernel twice", "fits 2 kernels", "twice<float>(float*)")
        self.fails("run k.cu --kernel offset", "unknown kernel 'offset'")

    def test_atomics_votes_and_barriers(self):
        self.prints("run k.cu --kernel tally --block 64 --buffer r=u32:6 --args r --print r", "r = 128 32 189 4 10 33")

    def test_the_debugger_goes_by_the_lines_of_the_source(self):
        lines = Path("k.cu").read_text().splitlines()
        store = next(number for number, line in enumerate(lines, 1) if "*total = value" in line)
        job = "k.cu --kernel sum --block 32 --buffer x=f64:32:iota --buffer t=f64:1 --args x,t"
        script = f"watch t\ncontinue\ndelete\nreverse-continue\nuntil {store}\nreverse-step\nprint t\n"
        output = self.warpemu(f"debug {job}", input=script).stdout
        self.assertIn("New value = 496", output)
        self.assertRegex(output, rf"(?s)At the start.*k.cu:{store}\t +if .*k.cu:{store - 1}\t +for .*\nt = 0\n$")

    def test_a_launch_file_names_a_source(self):
        Path("launch.toml").write_text(
            'version = 1\nptx = "k.cu"\nprint = ["out"]\n[buffers]\np = "f32:4:3,4,0,0"\nout = "f32:2"\n'
            '[[launch]]\nkernel = "lengths"\nblock = 2\nargs = ["p", "out"]\n'
        )
        self.prints("run .", "out = 5 1")

    def test_faults_name_the_source_line(self):
        self.fails("run k.cu --kernel add_offset --block 3 --buffer x=s32:2 --args x", "k.cu:11", status=1)
        self.fails("run k.cu --kernel greet --args 0", "assertion 'n > 0' failed", status=1)

    def test_the_compiler_explains_a_mistake(self):
        Path("-a b.cu").write_text("__global__ void k() { missing(); }\n")
        self.fails("run -- '-a b.cu'", "missing", "could not compile '-a b.cu'")
        self.fails("run absent.cu", "absent.cu", "No such file")


class WithNvcc(DeviceCode):
    compiler = "nvcc"

    def test_a_name_never_reaches_a_shell(self):
        shutil.copy("k.cu", "$(touch ran).cu")
        self.fails("run '$(touch ran).cu'", "holds '$'")
        self.assertFalse(Path("ran").exists())

    def test_a_kernel_launches_one_of_another_file(self):
        Path("child.cu").write_text("__global__ void child(int* x) { x[threadIdx.x] = 4; }\n")
        Path("parent.cu").write_text(
            "__global__ void child(int*);\nstatic __global__ void parent(int* x) { child<<<1, 2>>>(x); }\n"
            "void use() { parent<<<1, 1>>>(nullptr); }\n"
        )
        self.prints("run parent.cu child.cu --kernel parent --buffer x=s32:3 --args x --print x", "x = 4 4 0")


class WithClang(DeviceCode):
    compiler = "clang-19"

    def test_a_device_that_nvcc_has_dropped(self):
        self.prints("run k.cu --device k20 --kernel greet --args 3", "hello 3")

    def test_what_needs_the_toolkit_says_so(self):
        Path("sine.cu").write_text("__global__ void k(float* x) { *x = sinf(*x); }\n")
        self.fails("run sine.cu", "needs nvcc; __sinf")
