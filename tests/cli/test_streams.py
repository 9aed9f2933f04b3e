"""Several PTX files, streams, events, copies, clusters and cooperative launches in `warpemu run`."""

import shutil
from pathlib import Path

import numpy as np
from harness import KERNELS, ProgramTest

HEAD = 'version = 1\nptx = ["k.ptx", "f.ptx"]\n'
HANDSHAKE = (
    HEAD
    + """launch = [
  { kernel = "shake_hands", args = ["flags", "flags+1"], stream = "a" },
  { kernel = "shake_hands", args = ["flags+1", "flags"], stream = "b" },
]
buffers = { flags = "u32:2" }
expect = { flags = 1 }
"""
)
RELAY = (
    HEAD
    + """print = ["z"]
launch = [
  { kernel = "axpy", block = 4, args = [2, "x", "y"], stream = 1, record = "y ready" },
  { kernel = "axpy", block = 4, args = [1, "x", "y"], stream = 1, record = "y ready" },
  { copy = { from = "y[1:]", to = "z[:3]" }, stream = 2, wait = "y ready", record = "z ready" },
  { kernel = "axpy", block = 4, args = [10, "x", "z"], wait = ["z ready"] },
]
buffers = { x = "f32:4:iota", y = "f32:4:1", z = "f32:4", n = "u32:3" }
"""
)
MAIN = """
.extern .func (.reg .u32 y) twice(.reg .u32 x);
.visible .entry main(.param .u64 out)
{
    .reg .u32 y;
    .reg .u64 p;
    call (y), twice, (21);
    ld.param.u64 p, [out];
    st.global.u32 [p], y;
}
"""
LIBRARY = ".visible .func (.reg .u32 y) twice(.reg .u32 x) { add.u32 y, x, x; }"
# The blocks of a cluster, and whether there is the workspace that grid.sync() needs.
SHAPE = """
.visible .entry shape(.param .u64 out)
{
    .reg .u32 x, y, high, low;
    .reg .u64 p;
    mov.u32 x, %cluster_nctaid.x;
    mov.u32 y, %cluster_nctaid.y;
    mov.b32 high, %envreg1;
    mov.b32 low, %envreg2;
    or.b32 low, low, high;
    min.u32 low, low, 1;
    ld.param.u64 p, [out];
    red.global.max.u32 [p], x;
    red.global.max.u32 [p+4], y;
    red.global.max.u32 [p+8], low;
}
"""
# The barrier of CUDA's grid.sync(): the arrivals add up to the top bit of the workspace's second word.
GRID_SYNC = """
.visible .entry rotate(.param .u64 out)
{
    .reg .pred is_first, waits;
    .reg .u32 block, blocks, next, high, low, step, before, now;
    .reg .u64 p, mine, workspace;
    ld.param.u64 p, [out];
    mov.u32 block, %ctaid.x;
    mov.u32 blocks, %nctaid.x;
    mad.wide.u32 mine, block, 8, p;
    st.global.u32 [mine], block;

    mov.b32 high, %envreg1;
    mov.b32 low, %envreg2;
    mov.b64 workspace, {low, high};
    setp.eq.u32 is_first, block, 0;
    sub.u32 step, 0x80000001, blocks;
    selp.u32 step, step, 1, is_first;
    atom.add.release.gpu.u32 before, [workspace+4], step;
WAIT:
    ld.acquire.gpu.u32 now, [workspace+4];
    xor.b32 now, now, before;
    setp.ge.s32 waits, now, 0;
    @waits bra WAIT;

    add.u32 next, block, 1;
    rem.u32 next, next, blocks;
    mad.wide.u32 p, next, 8, p;
    ld.global.u32 next, [p];
    st.global.u32 [mine+4], next;
}
"""


class Linking(ProgramTest):
    def test_files_use_each_other(self) -> None:
        Path("main.ptx").write_text(MAIN)
        Path("library.ptx").write_text(LIBRARY)
        options = "--buffer out=u32:1 --args out --print out"
        self.prints(f"run main.ptx library.ptx {options}", "out = 42")
        self.prints(f"run library.ptx main.ptx {options}", "out = 42")
        self.fails(f"run main.ptx {options}", "twice", status=1)
        self.fails(f"run main.ptx library.ptx library.ptx {options}", "library.ptx:1:", "twice")
        self.fails(f"run main.ptx librar.ptx {options}", "cannot read 'librar.ptx'")
        self.fails("run main.ptx library.ptx k.ptx", "the PTX files have", "--kernel")

    def test_a_list_that_the_shell_split_is_no_file(self) -> None:
        for arguments in "1, x", "1, 2.5", "1, 2.5,x":
            self.fails(f"run k.ptx --args {arguments}", "without spaces")


class Streams(ProgramTest):
    def job(self, text: str) -> None:
        shutil.copy(KERNELS.with_name("faults.ptx"), "f.ptx")
        Path("launch.toml").write_text(text)

    def test_two_streams_run_at_once_on_one_thread(self) -> None:
        self.job(HANDSHAKE)
        self.warpemu("run . --threads 1")
        self.job(HANDSHAKE.replace('"b"', '"a"'))
        self.fails("run .", "deadlock", status=1)

    def test_all_is_queued_before_anything_is_awaited(self) -> None:
        self.job(HANDSHAKE.replace('"a" },', '"a" },' + '{ kernel = "idle", stream = "a" },\n' * 10000))
        self.warpemu("run .")

    def test_events_order_streams(self) -> None:
        def results() -> set[str]:
            return {self.warpemu(f"run . --schedule-seed {seed}").stdout for seed in range(12)}

        self.job(RELAY)
        self.assertEqual(results(), {"z = 4 17 30 30\n"})
        self.job(RELAY.replace(', wait = "y ready"', ""))
        self.assertGreater(len(results()), 1)

    def test_mistakes(self) -> None:
        for old, new, place, cause in (
            ('"f.ptx"', '"g.ptx"', "2:17", "cannot read"),
            ('["k.ptx", "f.ptx"]', "[]", "2:7", "at least one"),
            ('wait = "y ready"', 'wait = "y redy"', "7:65", "did you mean 'y ready'?"),
            ('wait = "y ready"', 'wait = "z ready"', "7:65", "no launch above records 'z ready'"),
            ("stream = 2", 'stream = ""', "7:55", "empty"),
            ("stream = 2", "block = 2", "7:46", "unknown key 'block'"),
            ('"z[:3]"', '"z"', "7:35", "4 elements of f32, but 'y[1:]' is 3"),
            ('"z[:3]"', '"n"', "7:35", "3 elements of u32"),
            ('"y[1:]"', '"y[3:6]"', "7:21", "no range"),
        ):
            self.job(RELAY.replace(old, new, 1))
            self.fails("run .", f"launch.toml:{place}: error: ", cause)

    def test_nothing_runs_when_a_later_launch_does_not_fit(self) -> None:
        self.job(HEAD + 'launch = [{ kernel = "talk", args = [0] }, { kernel = "idle", block = 2000 }]')
        self.fails("run .", "1024")


class Shapes(ProgramTest):
    def test_a_cooperative_grid_meets_at_its_barrier(self) -> None:
        Path("g.ptx").write_text(GRID_SYNC)
        run = "run g.ptx --grid 300 --buffer out=u32:600 --args out --cooperative --expect out=want.npy"
        np.save("want.npy", [value for block in range(300) for value in (block, (block + 1) % 300)])
        for schedule in ("--threads 1", "--threads 16", "--schedule-seed 1"):
            self.warpemu(f"{run} {schedule}")

    def test_clusters_and_cooperation(self) -> None:
        Path("s.ptx").write_text(SHAPE)
        run = "run s.ptx --buffer out=u32:3 --args out --print out"
        self.prints(f"{run} --grid 4,3", "out = 1 1 0")
        self.prints(f"{run} --grid 4,3 --cluster 2,3", "out = 2 3 0")
        self.prints(f"{run} --grid 4,3 --cooperative", "out = 1 1 1")
        self.fails(f"{run} --grid 3 --cluster 2", "does not divide")
        self.fails(f"{run} --grid 100000 --cooperative", "at once")
        Path("launch.toml").write_text(
            'version = 1\nptx = "s.ptx"\nprint = "out"\nbuffers = { out = "u32:3" }\n'
            '[[launch]]\ngrid = [2, 2]\ncluster = [1, 2]\ncooperative = true\nargs = ["out"]'
        )
        self.prints("run .", "out = 1 2 1")
