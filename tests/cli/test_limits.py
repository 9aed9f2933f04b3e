"""What is beyond the limits in docs/command-line.md is refused by name, and what is just within them is read."""

import os
import subprocess
import zlib
from pathlib import Path

from harness import IDLE, ProgramTest, command_of
from test_files import png_of

JOB = 'version = 1\nptx = "k.ptx"\n[[launch]]\nkernel = "idle"\n'
# Commands that read the file {}, and the extension that it needs.
READERS = {
    "check {}": ".ptx",
    "run {}": ".toml",
    "devices {}": ".toml",
    f"{IDLE} --sanitize --suppressions {{}}": ".txt",
    f"{IDLE} --buffer x=u8:{{}}": ".csv",
    f"{IDLE} --buffer x={{}}": ".npy",
    "replay {}": ".wrec",
    "exec {}": ".cu",
}


class OddFiles(ProgramTest):
    def test_an_endless_device(self) -> None:
        for number, (line, extension) in enumerate(READERS.items()):
            Path(f"f{number}{extension}").symlink_to("/dev/zero")
            self.fails(line.format(f"f{number}{extension}"), f"f{number}{extension}", "it is a device")

    def test_a_folder(self) -> None:
        for number, (line, extension) in enumerate(READERS.items()):
            Path(f"f{number}{extension}").mkdir()
            cause = "launch.toml" if line == "run {}" else "Is a directory"
            self.fails(line.format(f"f{number}{extension}"), cause)

    def test_the_null_device_is_an_empty_file(self) -> None:
        self.warpemu(f"{IDLE} --sanitize --suppressions /dev/null")

    def test_a_pipe_is_not_waited_for_where_it_could_not_serve(self) -> None:
        os.mkfifo("p.cu")
        for line in ("replay p.cu", "exec p.cu", "devices ./p.cu", f"{IDLE} --sanitize --suppressions p.cu"):
            self.fails(line, "it is a pipe")

    def test_an_endless_pipe(self) -> None:
        Path("in.toml").symlink_to("/dev/stdin")
        with subprocess.Popen(command_of("run in.toml"), 0, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            assert process.stdin is not None and process.stderr is not None
            with self.assertRaises(BrokenPipeError):
                for _ in range(64):
                    process.stdin.write(b"#" * (1 << 20))
            self.assertIn(b"over the limit of 16 MiB", process.stderr.read())
        self.assertEqual(process.returncode, 2)

    def test_a_huge_file(self) -> None:
        for line, name, limit in (
            ("check", "f.ptx", 1024),
            ("run", "f.ptx", 1024),
            ("run", "f.toml", 16),
            (f"{IDLE} --sanitize --suppressions", "f.txt", 16),
        ):
            with open(name, "wb") as file:
                file.truncate((limit << 20) + 1)
            self.fails(f"{line} {name}", f"'{name}' is over the limit of {limit} MiB")


class Toml(ProgramTest):
    def job(self, text: str) -> str:
        Path("j.toml").write_text(JOB + text)
        return "run j.toml"

    def test_nesting(self) -> None:
        self.prints(
            self.job("[buffers]\nx = {type = 'u8', values = " + "[" * 64 + "7" + "]" * 64 + "}") + " --print x", "x = 7"
        )
        self.fails(
            self.job("[buffers]\nx = {type = 'u8', values = " + "[" * 65 + "7" + "]" * 65 + "}"), "64 dimensions"
        )
        for opening in ("[", "{a = "):
            self.fails(self.job("args = " + opening * 100_000), "j.toml:5:", "more than 100 deep")

    def test_tables(self) -> None:
        self.fails(self.job("".join(f"[[list{n}]]\n" for n in range(100))), "j.toml:104:", "100 different [[headers]]")
        for line in ("[t{}.a]\n", "t{}.a = 1\n"):
            self.fails(self.job("".join(map(line.format, range(100_001)))), "j.toml:100005:", "100000 dots")

    def test_values_strings_and_comments_count_toward_no_limit(self) -> None:
        rows = "".join(f"[{n}.5, 0.25],\n" for n in range(60_000))
        text = (
            '[[launch]]\nkernel = "idle"\n' * 200
            + f"# {'[.' * 200}\n[buffers]\nx = {{type = 'f32', values = [\n{rows}]}}\n"
        )
        self.prints(
            self.job(text + f"[save]\nx = '{'[' * 101}.bin'") + " --print 'x[119998:]'", "x[119998:] = 59999.5 0.25"
        )


class Images(ProgramTest):
    def refuses(self, image: bytes, cause: str) -> None:
        Path("in.png").write_bytes(image)
        self.fails(f"{IDLE} --buffer x=in.png", "in.png", cause)

    def test_a_small_file_that_declares_a_huge_image(self) -> None:
        self.refuses(png_of(60_000, 60_000, 8, 0, bytes(100), interlace=1), "cannot hold 60000 by 60000 pixels")

    def test_an_image_that_unpacks_to_too_much(self) -> None:
        image = png_of(40_000, 40_000, 1, 3, bytes(100), PLTE=bytes(6), tRNS=bytes(1))
        self.refuses(image + bytes(200_000), "over the limit of 4096 MiB")

    def test_comments_are_skipped_and_transparency_is_not(self) -> None:
        comment = b"Comment\0\0" + zlib.compress(bytes(7 << 20))
        Path("in.png").write_bytes(png_of(1, 1, 8, 3, bytes(2), zTXt=comment, PLTE=bytes([1, 2, 3]), tRNS=bytes([4])))
        self.prints(f"{IDLE} --buffer x=in.png --print x", "x = 1 2 3 4")
