"""`warpemu run` with a launch file."""

from pathlib import Path

from harness import ProgramTest

HEAD = 'version = 1\nptx = "../k.ptx"\n'
TWICE = (
    HEAD
    + """print = ["y"]

[buffers]
x = { type = "f32", values = [[0, 1], [2, 3]] }
y = "f32:ones.csv"

[[launch]]
kernel = "axpy"
block = 4
args = [2.5, "x", "y"]

[[launch]]
kernel = "axpy"
block = [2, 1, 1]
args = [-1, "x+2", "y"]

[save]
y = "y.csv"

[expect]
y = [-1, 0.5, 6, 8.5]
"x[1:]" = { values = "iota:1.01", atol = 0.02 }
"""
)
OVERRUN = HEAD + '[buffers]\nx = "f32:3"\n[[launch]]\nkernel = "axpy"\nblock = 4\nargs = [1, "x", "x"]\n'
TALK = HEAD + '[[launch]]\nkernel = "talk"\nblock = 2\nargs = [0]\n'


class LaunchFiles(ProgramTest):
    def job(self, text: str, encoding: str = "utf-8") -> None:
        Path("job").mkdir(exist_ok=True)
        Path("job/ones.csv").write_text("1,1,1,1")
        Path("job/launch.toml").write_text(text, encoding)

    def test_version_1_still_runs(self) -> None:
        file = Path(__file__).with_name("launch_files") / "version_1.toml"
        self.prints(f"run {file} --save-dir .", "y[0:2] = 10.5 14.5")
        self.assertEqual(Path("copied.csv").read_text().split(), ["18.5", "22.5"])

    def test_launches_share_buffers_and_paths_start_at_the_file(self) -> None:
        self.job(TWICE)
        self.prints("run job", "y = -1 0.5 6 8.5")
        self.assertEqual(Path("job/y.csv").read_text(), "-1\n0.5\n6\n8.5\n")

    def test_as_windows_saves_it(self) -> None:
        for encoding in ("utf-8-sig", "utf-16"):
            self.job(TWICE.replace("\n", "\r\n"), encoding)
            self.prints("run job/launch.toml", "y = -1 0.5 6 8.5")

    def test_options_change_the_job(self) -> None:
        self.job(TWICE.replace("../k.ptx", "missing.ptx"))
        self.prints("run job k.ptx --buffer y=f32:4 --expect y=-2,-0.5,5,7.5 --print x --save-dir .", "x = 0 1 2 3")
        self.assertEqual((Path("y.csv").exists(), Path("job/y.csv").exists()), (True, False))
        self.fails("run job k.ptx --grid 2", "the file has 2")
        self.job(TALK)
        self.prints("run job --block 1", "tick")

    def test_variables_and_structures(self) -> None:
        self.job(
            HEAD + '[buffers]\nout = "b32:2"\n[variables]\ncounter = "u32"\nincrements = {type = "u32", values = 5}\n'
            '[[launch]]\nkernel = "count"\n[[launch]]\nkernel = "unpack"\nargs = [["u8:7", "f32:1", "out"]]\n'
            '[expect]\ncounter = 45\nout = [7, "0f3F800000"]\n'
        )
        self.assertIn("counter is as expected", self.warpemu("run job").stderr)

    def test_expected_output(self) -> None:
        for table, complaint in {
            'text = "tick\\ntick"': "",
            'text = "tick\\ntock"': "line 2 is 'tick', expected 'tock'",
            'text = "tick"': "line 2 is 'tick', expected the end",
            'file = "ones.csv"\nany-order = true': "1 line missing, such as '1,1,1,1'",
        }.items():
            self.job(f"{TALK}[expect-output]\n{table}")
            self.assertIn(complaint, self.warpemu("run job", 1 if complaint else 0).stderr)

    def test_expected_fault(self) -> None:
        self.job(OVERRUN + '[expect-fault]\nkind = "illegal-address"\nline = 28\nthread = 3\nmessage = "axpy"')
        self.warpemu("run job")
        self.fails("run job --block 3", "every launch succeeded", status=1)
        self.job(OVERRUN + '[expect-fault]\nkind = "trap"\nthread = [0, 1]\nmessage = "zebra"')
        self.fails("run job", "kind is illegal-address", "thread is (3,0,0), expected (0,1,0)", "'zebra'", status=1)

    def test_emulator_options(self) -> None:
        self.job(OVERRUN + '[options]\nbounds = "granule"')
        self.warpemu("run job")
        self.fails("run job --bounds exact", "k.ptx:28:", status=1)

    def test_the_files_of_options_lie_beside_it_too(self) -> None:
        outputs = ("trace", "sanitize-json", "sanitize-sarif", "profile-json", "profile-html", "profile-lcov")
        lines = "".join(f'{option} = "{option}.out"\n' for option in outputs)
        self.job(f'{OVERRUN}[options]\nbounds = "granule"\nsanitize = true\nsuppressions = "known.txt"\n{lines}')
        Path("job/known.txt").write_text("*:*")
        self.fails("run job --save-dir k.ptx/results", "cannot make 'k.ptx/results'")
        for line, folder in (("run job", "job"), ("run job --save-dir new/results", "new/results")):
            self.warpemu(line)
            self.assertEqual({path.stem for path in Path(folder).glob("*.out")}, set(outputs))

    def test_mistakes_have_a_line_and_a_column(self) -> None:
        for old, new, place, cause in (
            ("version = 1\n", "", "1:1", "version = 1"),
            ("version = 1", "version = 2\nstreams = 1", "1:11", "version 1 only"),
            ("../k.ptx", "nothing.ptx", "2:7", "nothing.ptx"),
            ("../k.ptx", "..\\k.ptx", "2:11", "write paths with /"),
            ('["y"]', '["z"]', "3:10", "unknown buffer 'z'"),
            ("[buffers]", "[bufers]", "5:2", "did you mean 'buffers'?"),
            ("[2, 3]]", "[2]]", "6:39", "this row has 1 value"),
            ("type =", "tpye =", "6:7", "did you mean 'type'?"),
            ("ones.csv", "twos.csv", "7:5", "job/twos.csv"),
            ('"axpy"', '"apxy"', "10:10", "axpy"),
            ("block = 4", "blokc = 4", "11:1", "did you mean 'block'?"),
            ("block = 4", "block = -4", "11:9", "whole number"),
            ("block = 4", "block = 4 4", "11:11", "expected"),
            ("block = 4", "naïve = 4", "11:3", "expected"),
            ("block = 4", "block = 4 я", "11:11", "expected"),
            ("block = 4", "[\n", "11:2", "expected"),
            ("block = 4", "seed = 4", "11:1", "above the first [table]"),
            ("block = 4", "block = 4000", "9:1", "1024"),
            ('"x+2"', "2.0", "17:13", "is a float"),
            ("6, 8.5]", "6]", "23:1", "3 values"),
            ("atol = 0.02", "atol = -1", "24:42", "tolerance"),
        ):
            self.job(TWICE.replace(old, new, 1))
            self.fails("run job", f"job/launch.toml:{place}: error: ", cause, "^")
