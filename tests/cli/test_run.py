"""`warpemu run` with options: arguments, results, and the world around the process."""

import os
import pty
import select
import signal
import subprocess
from pathlib import Path

from harness import AXPY, IDLE, ProgramTest, command_of, small_disk

ECHO = "run k.ptx --kernel echo --buffer out=b32:4 --print out --args"
UNPACK = "run k.ptx --kernel unpack --buffer out=b32:2 --print out --args"


def splitmix(seed: int, name: str, count: int) -> list[int]:
    """The generator as docs/command-line.md gives it."""

    def mix(x: int) -> int:
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    digest = 0xCBF29CE484222325
    for byte in name.encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return [mix((mix(seed ^ digest) + (i + 1) * 0x9E3779B97F4A7C15) % 2**64) for i in range(count)]


class Arguments(ProgramTest):
    def test_numbers_and_pointers(self) -> None:
        self.prints(f"{AXPY} --args 2.5,x,y --print y,x[3]", "y = 1 3.5 6 8.5\nx[3] = 3")
        self.prints(f"{AXPY} --args -2,x,y --print y[2:]", "y[2:] = -3 -5")
        self.prints(f"{ECHO} -1,2.0,-2,out+1", "out = 0x00000000 0xffffffff 0x40000000 0xfffffffe")
        self.prints(f"{ECHO} 4294967295,2,s32:3,out", "out = 0xffffffff 0x00000002 0x00000003 0x00000000")

    def test_structures(self) -> None:
        for fields in ("{u8:7,f32:1,out}", "{{7,f32:1},out}", "{hex:070000000000803f,out}"):
            self.prints(f"{UNPACK} {fields}", "out = 0x00000007 0x3f800000")
        self.fails(f"{UNPACK} {{u8:7,f64:1,out}}", "24 bytes", "unpack(.b8 fields[16])")
        self.fails(f"{UNPACK} {{u8:7", "braces")

    def test_a_mistake_shows_the_signature(self) -> None:
        for arguments, cause in {
            "1,2,3": "takes 4 arguments, not 3",
            "2.5,2,3,out": "is a float, but the parameter is an integer",
            "f32:2,2,3,out": "is a float, but the parameter is an integer",
            "4294967296,2,3,out": "out of range for u32",
            "1,2,2147483648,out": "out of range for s32",
            "out,2,3,out": "is a buffer",
            "1,2,3,uot": "did you mean 'out'?",
            "1,2,3,out+5": "past the end",
            "1,,3,out": "missing",
            "u64:1,2,3,out": "8 bytes",
        }.items():
            self.fails(f"{ECHO} {arguments}", cause, "echo(.u32 n, .b32 bits, .s32 signed, .u64 out)")

    def test_shapes(self) -> None:
        shape = "run k.ptx --kernel shape --buffer s=u32:7 --args s --print s"
        self.prints(f"{shape} --grid 2,3,4 --block 5,6 --shared 64", "s = 2 3 4 5 6 1 64")
        self.fails(f"{shape} --block 2048", "1024")
        self.fails(f"{shape} --grid 0")
        self.fails(f"{shape} --grid 1,2,3,4", "--grid")
        self.fails(f"{shape} --grid 4294967297", "too large")

    def test_variables(self) -> None:
        count = "run k.ptx --kernel count --variable counter=u32 --print counter"
        self.prints(f"{count} --variable increments=u32:1,2", "counter = 42")
        self.fails(f"{count} --variable increments=u32:3:iota", "8 bytes")
        self.fails(f"{count} --variable increment=u32", "increment")


class Results(ProgramTest):
    def test_random_is_as_documented(self) -> None:
        def values(array: str) -> list[str]:
            line = f"{IDLE} --seed 7 --buffer other=u8:9:random --buffer x={array} --print x"
            return self.warpemu(line).stdout.split()[2:]

        stream = splitmix(7, "x", 50)
        self.assertEqual(values("u64:50:random"), [str(r) for r in stream])
        self.assertEqual(values("u8:50:random"), [str(r % 256) for r in stream])
        self.assertEqual(values("s32:50:random:-3,3"), [str(-3 + (r * 7 >> 64)) for r in stream])
        self.assertEqual([*map(float, values("f64:50:random:-1,1"))], [-1 + (r >> 11) / 2**52 for r in stream])

    def test_expectations(self) -> None:
        run = f"{AXPY} --args 2.5,x,y"
        self.warpemu(f"{run} --expect y=iota:1,2.5 --expect x[1]=1")
        wrong = f"{run} --expect y=1,3.5,6,8.25"
        self.fails(wrong, "1 of 4", "y[3] is 8.5, expected 8.25: off by 0.25 (262144 ulps)", status=1)
        for tolerance in ("--atol 0.25", "--rtol y=0.04", "--ulps 262144"):
            self.assertEqual(self.warpemu(f"{wrong} {tolerance} -q").stderr, "")
        self.fails(f"{wrong} --expect x=iota --atol x=1", "mismatch in y", status=1)
        self.fails(f"{run} --expect y[2:4]=6,7", "y[3] is 8.5", status=1)
        self.fails(f"{run} --expect y=1,2", "2 values", "4 elements")
        self.fails(f"{run} --atol 1", "needs an --expect")

    def test_mistakes_come_before_the_launch(self) -> None:
        talk = "run k.ptx --kernel talk --args 0 --buffer y=f32:4"
        self.prints(talk, "tick")
        self.fails(f"{talk} --print z", "unknown buffer 'z'")
        self.fails(f"{talk} --print y[2:5]", "4 elements")
        self.fails(f"{talk} --save y=nowhere/y.npy", "nowhere/y.npy")
        self.fails(f"{talk} --save y=y.png", "shape")
        self.fails(f"{talk} --expect y=missing.npy", "missing.npy")
        self.fails(f"{talk} --buffer y=f32:4", "declared twice")
        self.fails(f"{talk} --buffer huge=f64:1000000000000000", "huge")

    def test_a_fault_saves_nothing(self) -> None:
        self.fails(f"{AXPY} --args 1,x+1,y --print y --save y=y.npy", "k.ptx:28:", status=1)
        self.assertFalse(Path("y.npy").exists())


class Surroundings(ProgramTest):
    def test_a_failed_save_keeps_the_old_file(self) -> None:
        Path("x.bin").write_text("precious")
        result = self.warpemu(
            f"{IDLE} --buffer x=u8:9000 --save x=x.bin --save x[:2]=small.csv",
            status=2,
            **small_disk(4096),
        )
        self.assertIn("cannot write 'x.bin'", result.stderr)
        self.assertEqual(Path("x.bin").read_text(), "precious")
        self.assertEqual(sorted(os.listdir()), ["k.ptx", "small.csv", "x.bin"])

    def test_saving_keeps_links_and_permissions(self) -> None:
        Path("real.txt").touch(0o600)
        Path("link.txt").symlink_to("real.txt")
        self.warpemu(f"{IDLE} --buffer x=u8:2:iota --save x=link.txt")
        self.assertEqual(Path("real.txt").read_text(), "0\n1\n")
        self.assertEqual(Path("real.txt").stat().st_mode & 0o777, 0o600)

    def test_a_closed_pipe_ends_the_output_alone(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.warpemu("run k.ptx --kernel talk --args 2", stdout=writer).stderr, "")
        self.warpemu(f"{IDLE} --buffer x=u8:100000 --print x --save x=x.bin --expect x=1", 1, stdout=writer)
        self.assertEqual(Path("x.bin").stat().st_size, 100000)

    def test_a_terminal_sees_progress_and_ctrl_c_says_where(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)

        def read_until(text: bytes) -> None:
            seen = b""
            while text not in seen:
                self.assertTrue(select.select([screen], [], [], 120)[0], seen)
                seen += os.read(screen, 4096)

        with subprocess.Popen(
            command_of("run k.ptx --kernel talk --args 1 --timeout 100"),
            stdout=subprocess.DEVNULL,
            stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            read_until(b"talk: 0% (0 of 1 blocks)")
            process.send_signal(signal.SIGINT)
            read_until(b"@%again bra spin")
        self.assertEqual(process.returncode, 1)
