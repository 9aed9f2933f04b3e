"""--trace and --tree."""

import json
import os
import shutil
import signal
import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness import AXPY, IDLE, KERNELS, PYTHON, ProgramTest, command_of, small_disk

Event = dict[str, Any]

SAMPLES = KERNELS.parents[2] / "samples"
# A binary tree of grids, with a leaf under each of the last level.
TREE = """
.entry _Z4leafv() { ret; }
.visible .entry node(.param .u32 levels_param)
{
    .reg .u32 levels;
    .reg .pred is_last;
    ld.param.u32 levels, [levels_param];
    sub.u32 levels, levels, 1;
    setp.eq.u32 is_last, levels, 0;
    @is_last launch.tail _Z4leafv, {2, 3}, 32;
    @is_last ret;
    launch.fire_and_forget node, 1, 1, (levels);
    launch.fire_and_forget node, 1, 1, (levels);
}
"""
# A program that never lets go of its context, forks a child that exits, and ends in another folder.
PROGRAM = """
import ctypes as c, os, sys
cuda = c.CDLL("libcuda.so.1")
context, module, kernel = c.c_void_p(), c.c_void_p(), c.c_void_p()
arguments = (c.c_void_p * 1)(c.addressof(levels := c.c_uint(2)))
assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0) or cuda.cuCtxSetCurrent(context))
assert not cuda.cuModuleLoad(c.byref(module), b"tree.ptx")
assert not cuda.cuModuleGetFunction(c.byref(kernel), module, b"node")
if os.fork() == 0:
    sys.exit()
os.wait()
assert not os.path.exists("t.json")
assert not (cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None) or cuda.cuCtxSynchronize())
os.chdir("elsewhere")
"""
NODES = "run tree.ptx --kernel node --args"


class Reports(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        Path("tree.ptx").write_text(TREE)

    def slices(self, path: str = "t.json") -> list[Event]:
        """Those of a trace, in which none may overlap on a track, and an arrow leads from each parent to its child."""
        events = json.loads(Path(path).read_text(), parse_float=lambda text: round(1000 * float(text)))["traceEvents"]
        slices = {event["args"]["id"]: event for event in events if event["ph"] == "X"}
        for a, b in pairwise(sorted(slices.values(), key=lambda event: (event["tid"], event["ts"]))):
            self.assertTrue(a["tid"] != b["tid"] or a["ts"] + a["dur"] < b["ts"], (a, b))
        named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
        self.assertEqual(named, {(event["pid"], event["tid"]) for event in slices.values()})

        arrows = {(event["id"], event["ph"]): event for event in events if event["ph"] in "sf"}
        children = {number: event for number, event in slices.items() if event["args"]["parent"] != 0}
        self.assertEqual(len(arrows), 2 * len(children))
        for number, child in children.items():
            for end, holder in (arrows[number, "s"], slices[child["args"]["parent"]]), (arrows[number, "f"], child):
                self.assertEqual((end["pid"], end["tid"]), (holder["pid"], holder["tid"]))
                self.assertTrue(holder["ts"] <= end["ts"] < holder["ts"] + holder["dur"])
            self.assertLess(arrows[number, "s"]["ts"], child["ts"])
        return list(slices.values())

    def test_a_trace_has_every_grid_at_its_level(self) -> None:
        for schedule in "--threads 4", "--schedule-seed 1":
            self.warpemu(f"{NODES} 9 --trace t.json {schedule}")
            expected = {("node", level + 1): 2**level for level in range(9)} | {("leaf()", 10): 256}
            self.assertEqual(Counter((event["name"], event["pid"]) for event in self.slices()), expected)

    def test_each_stream_of_the_host_has_a_track(self) -> None:
        shutil.copytree(SAMPLES / "streams", "job")
        self.warpemu("run job --trace t.json")
        tracks: dict[int, list[str]] = {}
        for event in self.slices():
            tracks.setdefault(event["tid"], []).append(event["name"])
        self.assertEqual(sorted(tracks.values()), [["copy"], *[["count", "raise", "sum"]] * 3])

    def test_variables_and_launch_files_ask_too(self) -> None:
        result = self.warpemu(IDLE, env=os.environ | {"WARPEMU_TRACE": "t.json", "WARPEMU_TREE": "1"})
        self.assertEqual((result.stdout, len(self.slices())), ("idle  grid 1  block 1  stream 1\n", 1))
        Path("job").mkdir()
        Path("job/launch.toml").write_text(
            'version = 1\nptx = "../k.ptx"\nlaunch = { kernel = "idle" }\noptions = { trace = "u.json", tree = true }'
        )
        self.assertEqual((self.warpemu("run job").stdout, len(self.slices("job/u.json"))), (result.stdout, 1))

    def test_a_cuda_program_reports_when_it_exits(self) -> None:
        Path("program.py").write_text(PROGRAM)
        Path("elsewhere").mkdir()
        result = self.warpemu(f"exec --trace t.json --tree {PYTHON} program.py")
        names = ["node", "node", "leaf()", "node", "leaf()"]
        self.assertEqual((result.stdout, [line.split()[0] for line in result.stderr.splitlines()]), ("", names))
        self.assertCountEqual([event["name"] for event in self.slices()], names)

    def test_the_library_adds_no_reports_to_a_source(self) -> None:
        Path("program.py").write_text("import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)")
        source = Path("k.ptx").read_bytes()
        line = f"exec env WARPEMU_CPU=none WARPEMU_REPORTS=k.ptx {PYTHON} program.py"
        self.assertIn("warning: WARPEMU_REPORTS: expected a file to write", self.warpemu(line).stderr)
        self.assertEqual(Path("k.ptx").read_bytes(), source)

    def test_a_name_stays_text(self) -> None:
        Path("odd.ptx").write_text(".visible .entry _Zli2_xy() { ret; }")
        self.warpemu("run odd.ptx --trace t.json")
        self.assertEqual(self.slices()[0]["name"], 'operator"" _x(unsigned long long)')

    def test_a_fault_ends_the_reports(self) -> None:
        Path("launch.toml").write_text(
            'version = 1\nptx = "k.ptx"\nbuffers = { x = "f32:1" }\nlaunch = [{ kernel = "idle" },\n'
            '{ kernel = "axpy", block = 2, args = [1, "x", "x"] }, { kernel = "count" }]'
        )
        tree = self.warpemu("run . --trace t.json --tree", 1).stdout.splitlines()
        self.assertEqual([line.endswith("(unfinished)") for line in tree], [False, True, True])
        stopped = [(event["name"], "stopped" in event["args"]) for event in self.slices()]
        self.assertEqual(stopped, [("idle", False), ("axpy", True)])

    def test_a_trace_is_written_whole_or_not_at_all(self) -> None:
        Path("t.json").write_text("precious")
        files = sorted(os.listdir())
        self.fails("run k.ptx --kernel talk --args 0 --trace nowhere/t.json", "cannot write 'nowhere/t.json'")
        self.fails("run --trace tree.ptx k.ptx --kernel idle", "--trace: expected a file to write")
        self.fails(f"{AXPY} --args 1 --trace t.json --tree", "takes 3 arguments")
        full = self.warpemu(
            f"{NODES} 9 --trace t.json --buffer x=u8:1 --print x",
            status=2,
            **small_disk(4096),
        )
        self.assertEqual((full.stdout, "cannot write 't.json'" in full.stderr), ("x = 0\n", True))
        endless = command_of("run k.ptx --kernel talk --args 1 --trace t.json --timeout 100")
        with subprocess.Popen(endless, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
        self.assertEqual((sorted(os.listdir()), Path("t.json").read_text()), (files, "precious"))

    def test_watching_changes_no_seeded_run(self) -> None:
        Path("clock.ptx").write_text(
            ".visible .entry k(.param .u64 out) { .reg .u64 p, t; ld.param.u64 p, [out];\n"
            "mov.u64 t, %globaltimer; st.global.u64 [p], t; }"
        )
        run = "run clock.ptx --buffer t=u64:1 --args t --print t --schedule-seed 1"
        self.assertEqual(self.warpemu(run).stdout, self.warpemu(f"{run} --trace t.json").stdout)

    def test_a_small_tree_is_listed(self) -> None:
        branch = "\n  node  grid 1  block 1  no stream\n    leaf()  grid 2,3  block 32  tail launch"
        self.prints(f"{NODES} 2 --tree", "node  grid 1  block 1  stream 1" + 2 * branch)

    def test_a_large_tree_is_summed_up(self) -> None:
        self.prints(
            f"{NODES} 15 --tree",
            f"{2**15 - 1 + 2**14} in all, summed up by name:\n"
            f"node  x {2**15 - 1}  blocks {2**15 - 1}  levels 1 to 15\n"
            f"  leaf()  x {2**14}  blocks {6 * 2**14}  level 16",
        )

    def test_a_summary_has_a_limit_too(self) -> None:
        kernels = "".join(f".entry k{i}() {{ {f'launch k{i - 1}, 1, 1;' if i else ''} ret; }}\n" for i in range(250))
        Path("chain.ptx").write_text(kernels)
        lines = self.warpemu("run chain.ptx --kernel k249 --tree").stdout.splitlines()
        self.assertEqual((len(lines), lines[-1]), (202, "others  x 50  blocks 50  levels 201 to 250"))
