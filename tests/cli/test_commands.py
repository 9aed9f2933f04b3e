"""Usage, and the commands other than `run`."""

import os
import re
from pathlib import Path

from harness import IDLE, KERNELS, ProgramTest

DOCS = KERNELS.parents[2] / "docs"


class Usage(ProgramTest):
    def test_version(self) -> None:
        self.assertRegex(self.warpemu("--version").stdout, r"^warpemu \d+\.\d+\.\d+\n$")

    def test_every_command_has_examples_and_its_options_are_documented(self) -> None:
        commands = re.findall(r"^  (\w+)  +[A-Z]", self.warpemu("--help").stdout, re.M)
        self.assertLessEqual({"run", "check", "devices", "isa"}, set(commands))
        manual = (DOCS / "command-line.md").read_text()
        for command in commands:
            text = self.warpemu(f"{command} --help").stdout
            self.assertIn(f"Examples:\n  warpemu {command}", text)
            self.assertEqual(self.warpemu(f"help {command}").stdout, text)
            for option in re.findall(r"--[a-z-]+", text):
                self.assertIn(f"`{option}", manual)

    def test_help(self) -> None:
        self.assertEqual(self.warpemu("help help").stdout, self.warpemu("help").stdout)
        self.assertIn("  --sanitize[=CHECKS]  ", self.warpemu("help run").stdout)

    def test_mistakes_get_a_suggestion(self) -> None:
        self.assertIn("Usage:", self.warpemu("", 2).stderr)
        self.fails("rnu", "did you mean 'run'?")
        self.fails("k.ptx", "did you mean 'warpemu run k.ptx'?")
        self.fails("--verison", "did you mean '--version'?")
        self.fails("run k.ptx --gird 4", "did you mean '--grid'?")
        self.fails("run k.ptx --buf=x", "did you mean '--buffer'?")
        self.fails("run k.ptx --kernel ilde", "did you mean", "idle")
        self.fails("run k.ptx", "--kernel", "idle, axpy")
        for line in ("run k.ptx --sanitize race,sync", "exec --sanitize race,sync true"):
            self.fails(line, "did you mean '--sanitize=race,sync'?")
        self.fails("run k.ptx --grid", "--grid")
        self.fails("run k.ptx --print --grid 4", "--print")
        self.fails("run k.ptx --grid 1 --grid 2", "more than once")
        self.fails("run", "name a PTX file")
        self.fails("run missing.ptx", "missing.ptx", "No such file")
        self.fails("run .", "has no launch.toml")

    def test_options_override_variables(self) -> None:
        self.fails(f"{IDLE} --threads many", "--threads", "'many'")
        self.assertIn("WARPEMU_CPU", self.warpemu(IDLE, 2, env=os.environ | {"WARPEMU_CPU": "sse"}).stderr)
        too_old = os.environ | {"WARPEMU_DEVICE": "k20"}
        self.assertIn("sm_90", self.warpemu(IDLE, 2, env=too_old).stderr)
        self.warpemu(f"{IDLE} --device h100", env=too_old)


class Check(ProgramTest):
    def test_it_is_silent_when_all_is_well(self) -> None:
        result = self.warpemu("check k.ptx k.ptx")
        self.assertEqual(result.stdout + result.stderr, "")

    def test_it_leaves_the_files_of_tools_alone(self) -> None:
        files = {f"WARPEMU_{name}": f"{name}.json" for name in ("TRACE", "SANITIZE_JSON", "PROFILE_JSON")}
        for file in files.values():
            Path(file).write_text("precious")
        self.assertEqual(self.warpemu("check -v k.ptx", env=os.environ | files | {"WARPEMU_SANITIZE": "1"}).stderr, "")
        self.assertEqual({Path(file).read_text() for file in files.values()}, {"precious"})

    def test_every_file_is_checked(self) -> None:
        Path("bad.ptx").write_text(".entry k() {\n  rte;\n}\n")
        self.fails("check missing.ptx bad.ptx . k.ptx", "missing.ptx", "bad.ptx:2:3: error: ", "Is a directory")

    def test_a_printed_module_loads_through_a_pipe(self) -> None:
        printed = self.warpemu("check --print k.ptx").stdout
        self.assertIn("fma.rn.f32", printed)
        self.assertEqual(self.warpemu("check --print /dev/stdin", input=printed).stdout, printed)

    def test_verbose_describes_each_kernel(self) -> None:
        Path("tile.ptx").write_text(
            ".entry k(.param .f32 a) { .reg .f32 x; .shared .f32 tile[8]; ld.param.f32 x, [a];"
            "st.volatile.shared.f32 [tile], x; }"
        )
        self.assertRegex(
            self.warpemu("check -v tile.ptx").stdout,
            r"^k\(\.f32 a\)\n  \d+ registers?, 0 bytes spilled, 0 bytes local, 32 bytes shared\n$",
        )


class Reference(ProgramTest):
    def test_isa(self) -> None:
        self.assertIn("shfl", self.warpemu("isa").stdout)
        self.assertIn("bfly", self.warpemu("isa shfl").stdout)
        self.assertTrue(self.warpemu("isa --markdown").stdout.startswith("#"))
        self.fails("isa shlf", "did you mean")
