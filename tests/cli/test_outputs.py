"""Neither a full disk nor a signal leaves half a file, harms an old one, or leaves anything in TMPDIR."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from unittest import mock

from harness import IDLE, PROGRAM, ProgramTest, command_of, small_disk

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
FAULT = "run k.ptx --kernel axpy --block 4 --buffer x=f32:1 --args 1,x,x"


def heed_signals() -> None:
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


class OutputTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        Path("tmp").mkdir()
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.folder / "tmp")))

    def files(self) -> dict[Path, bytes | None]:
        return {path: path.read_bytes() if path.is_file() else None for path in Path().rglob("*")}


class FullDisk(OutputTest):
    def test_each_file_of_a_run(self) -> None:
        options = [f"--buffer x=u8:30x30:random --save x={form}:out" for form in ("npy", "csv", "png", "raw")]
        options += [f"--{tool} out" for tool in ("trace", "profile-json", "profile-html", "profile-lcov")]
        options += [f"--sanitize --sanitize-{form} out" for form in ("json", "sarif")]
        Path("out").write_text("precious")
        before = self.files()
        for option in options:
            self.assertIn("cannot write", self.warpemu(f"{IDLE} {option}", 2, **small_disk(10)).stderr)
            self.assertEqual(self.files(), before, option)

    def test_findings_that_exec_did_not_get_are_not_taken_for_none(self) -> None:
        Path("out").write_text("precious")
        before = self.files()
        line = f"exec --sanitize --sanitize-json out sh -c '{PROGRAM} {FAULT}; true'"
        self.assertIn("findings were lost", self.warpemu(line, 2, **small_disk(100)).stderr)
        self.assertEqual(self.files(), before)

    def test_the_cache_of_compiled_code(self) -> None:
        if b"libtsan.so" in Path(PROGRAM).read_bytes():
            self.skipTest("the thread sanitizer needs a file of its own to start the compiler")
        os.environ["XDG_CACHE_HOME"] = str(self.folder / "cache")
        result = subprocess.run(command_of(f"{IDLE} --engine jit"), capture_output=True, text=True, **small_disk(100))
        if "the JIT is missing" in result.stderr:
            self.skipTest("there is no JIT")
        self.assertEqual(os.listdir("cache/warpemu/jit"), [])

    def test_a_refused_job_keeps_older_reports(self) -> None:
        Path("out").write_text("precious")
        for command in ("run", "debug", "diff --against interpreter"):
            for option in ("--trace", "--profile-json", "--sanitize --sanitize-json"):
                self.warpemu(f"{command} k.ptx --kernel absent {option} out", 2, stdin=subprocess.DEVNULL)
                self.assertEqual(Path("out").read_text(), "precious", (command, option))


class Slips(OutputTest):
    """An option that is taken for a flag, or a name that is given twice, costs no file."""

    TOOLS = ("trace", "sanitize-json", "sanitize-sarif", "profile-json", "profile-html", "profile-lcov")
    WRITERS = (
        *(f"{IDLE} --sanitize --{tool} {{}}" for tool in TOOLS),
        f"{IDLE} --buffer x=u8:1 --save x={{}}",
        "exec --reports {} true",
        "exec --trace {} true",
        "env --reports {}",
        "replay absent.wrec --junit {}",
        "record --emulator -o {} true",
    )

    def refuses(self, line: str, cause: str) -> None:
        before = self.files()
        self.fails(line, cause)
        self.assertEqual(self.files(), before, line)

    def test_sources_and_programs(self) -> None:
        shutil.copy("k.ptx", "K.PTX")
        Path("link").symlink_to("K.PTX")
        shutil.copy("/bin/true", "app")
        Path("script").write_text("#!/bin/sh\n")
        Path("script").chmod(0o755)
        for line in self.WRITERS:
            for name in ("K.PTX", "link", "new.cu"):
                self.refuses(line.format(name), f"expected a file to write, not the source '{name}'")
            for name in ("app", "script"):
                self.refuses(line.format(name), f"would overwrite the program '{name}'")
        with mock.patch.dict(os.environ, WARPEMU_REPORTS="app"):
            self.refuses("exec true", "WARPEMU_REPORTS would overwrite")

    def test_only_a_recording_replaces_a_recording(self) -> None:
        for _ in range(2):
            self.warpemu("record --emulator -o kept k.ptx --kernel idle")
        for line in self.WRITERS[:-1]:
            self.refuses(line.format("kept"), "would overwrite the recording")

    def test_inputs(self) -> None:
        shutil.copy("k.ptx", "code")
        Path("x.txt").write_text("5\n")
        self.refuses("run code --kernel idle --trace code", "would overwrite the input")
        self.refuses(f"{IDLE} --buffer x=u8:x.txt --trace x.txt", "would overwrite the input")
        self.refuses("exec --reports x.txt cat x.txt", "would overwrite the input")
        self.warpemu(f"{IDLE} --buffer x=u8:x.txt --save x=x.txt")

    def test_one_file_for_two(self) -> None:
        Path("link").symlink_to("out")
        run = f"{IDLE} --sanitize --buffer x=u8:1"
        lines = [f"{run} --{tool} {{}} --save x={{}}" for tool in self.TOOLS]
        lines += [f"{run} --trace {{}} --{tool} {{}}" for tool in self.TOOLS[1:]]
        lines += [f"{run} --save x={{}} --save x[0]={{}}", "exec --trace {} --reports {} true"]
        lines += ["record --emulator -o {} k.ptx --kernel idle --buffer x=u8:1 --save x={}"]
        for line in lines:
            self.refuses(line.format("tmp/../out", "link"), "cannot both go to")
            self.warpemu(line.format("/dev/null", "/dev/null"))
        with open("log", "w") as log:
            self.warpemu(f"{run} --trace /dev/stdout --save x=txt:/dev/stdout", stdout=log)


class Signals(OutputTest):
    def ends(self, line: str) -> None:
        """Each signal comes once the command has written a line."""
        before = self.files()
        for number in ENDING_SIGNALS:
            with subprocess.Popen(command_of(line), stderr=subprocess.PIPE, preexec_fn=heed_signals) as process:
                assert process.stderr is not None
                self.assertEqual(process.stderr.readline(), b"started\n")
                process.send_signal(number)
                self.assertEqual(process.wait(60), -number, line)
            self.assertEqual(self.files(), before, (line, number))

    def test_while_a_compiler_runs(self) -> None:
        Path("nvcc").write_text('#!/bin/sh\n: > "$TMPDIR/half"\necho started >&2\nexec sleep 100\n')
        Path("nvcc").chmod(0o755)
        Path("a.cu").touch()
        os.environ["CUDACXX"] = str(self.folder / "nvcc")
        for line in ("run a.cu", "exec a.cu", "record --emulator -o r.wrec a.cu"):
            self.ends(line)

    def test_while_a_program_runs(self) -> None:
        program = "sh -c 'echo started >&2; exec sleep 100'"
        self.ends(f"exec --sanitize {program}")
        # Only the last of the runs has standard error.
        Path("seeded.sh").write_text('[ "$WARPEMU_SCHEDULE_SEED" ] && exit\necho started >&2\nexec sleep 100\n')
        self.ends("exec --schedules 1 --sanitize sh seeded.sh")


class Streams(OutputTest):
    def test_standard_output_that_is_full_or_closed(self) -> None:
        printing = (f"{IDLE} --buffer x=u8:1 --print x", f"{IDLE} --tree", f"{IDLE} --log", "check --print k.ptx")
        for line in (*printing, f"{printing[0]} --schedules 1", "--help", "devices", "isa", "env", "fuzz --print"):
            with open("/dev/full", "w") as full:
                self.assertIn("No space left", self.warpemu(line, 2, stdout=full).stderr)
            self.assertIn("standard output", self.warpemu(line, 2, preexec_fn=lambda: os.close(1)).stderr)

    def test_a_closed_stream_ends_up_in_no_file(self) -> None:
        self.warpemu("run k.ptx --kernel talk --args 0 --trace t.json", 2, preexec_fn=lambda: os.close(1))
        self.assertTrue(Path("t.json").read_text().startswith("{"))
        self.warpemu(f"{FAULT} --sanitize --trace t.json", 1, preexec_fn=lambda: os.close(2))
        self.assertTrue(Path("t.json").read_text().startswith("{"))

    def test_a_file_that_the_shell_opened_is_added_to(self) -> None:
        for name, number in (("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/7", 7), ("log", 1)):
            Path("log").write_text("earlier\n")
            line = f"{PROGRAM} {IDLE} -q --buffer x=u8:1:5 --save x=txt:{name} {number}>>log"
            subprocess.run(line, shell=True, check=True)
            self.assertEqual(Path("log").read_text(), "earlier\n5\n", name)

    def test_a_named_pipe_and_a_link_to_nothing(self) -> None:
        os.mkfifo("pipe.txt")
        Path("link.txt").symlink_to("tmp/new.txt")
        with subprocess.Popen(command_of(f"{IDLE} -q --buffer x=u8:1:5 --save x=pipe.txt --save x=link.txt")):
            self.assertEqual(Path("pipe.txt").read_text(), "5\n")
        self.assertEqual((Path("link.txt").is_symlink(), Path("tmp/new.txt").read_text()), (True, "5\n"))
