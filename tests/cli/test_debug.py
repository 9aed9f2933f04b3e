"""`warpemu debug` by script and at a terminal, and `warpemu run --log`."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
from collections.abc import Iterable
from pathlib import Path

from harness import AXPY, KERNELS, ProgramTest, command_of

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
DIVERGENCE = str(SAMPLES / "divergence")
CALLS = "calls.ptx --block 64 --buffer out=f32:64 --args out"
AXPY_JOB = AXPY.removeprefix("run ") + " --args 2,x,y"
FAULTS = f"{KERNELS.with_name('faults.ptx')} --grid 3 --block 8,8 --kernel"
NESTED = f"{KERNELS.with_name('nested') / 'runtime.cdp2.ptx'} --kernel"
TRIANGLES = [n * (n + 1) // 2 for n in range(4)]


def row(name: str, values: Iterable[object]) -> str:
    return f"{name} = {' '.join(map(str, values))}"


def collatz_steps(value: int) -> int:
    return 0 if value == 1 else 1 + collatz_steps(3 * value + 1 if value % 2 else value // 2)


def line_with(text: str, file: str | Path = "calls.ptx") -> int:
    return next(n for n, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line)


class DebugTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(KERNELS.with_name("debug"), ".", dirs_exist_ok=True)

    def answers(self, job: str, *commands: str, status: int = 0) -> list[str]:
        """What each command prints. Semicolons join several."""
        script = "".join("echo ---\n" + command.replace(";", "\n") + "\n" for command in commands)
        result = self.warpemu(f"debug {job}", status, input=script)
        self.complaints = result.stderr
        return [answer.rstrip("\n") for answer in result.stdout.split("---\n")[1:]]

    def last(self, job: str, *commands: str, status: int = 0) -> str:
        return self.answers(job, *commands, status=status)[-1]

    def lines_after(self, job: str, setup: str, *moves: str) -> list[str]:
        """The place with which each move's answer ends."""
        return [answer.splitlines()[-1].split("\t")[0] for answer in self.answers(job, setup, *moves)[1:]]


class Values(DebugTest):
    def test_a_register_across_lanes(self) -> None:
        _, steps, shared, none = self.answers(DIVERGENCE, "break FINISHED;c", "print steps", "p value", "p out")
        self.assertEqual(steps, row("steps", (collatz_steps(lane + 1) for lane in range(32))))
        self.assertEqual((shared, none), ("value = 1", "out = no value yet"))

    def test_a_register_outlives_its_last_use(self) -> None:
        _, index, pointer = self.answers(f"{CALLS} --max-regs 16", "finish", "print %r2", "print %rd2")
        self.assertEqual(index, row("%r2", (lane % 4 for lane in range(32))))
        self.assertEqual(pointer, row("%rd2", (f"&out[{lane}]" for lane in range(32))))

    def test_expressions_and_formats(self) -> None:
        expected = {
            "p %tid.x * 2 + 1": "1 3 5 7",
            "p 1 + 2 * 3 - -1 << 1": "16",
            "p y[%tid.x] / 2": "0.5 1.5 2.5 3.5",
            "p y[3 - %laneid] > 2 && %tid.x != 0": "0 1 1 0",
            "p y[%tid.x + 2]": "5 7 - -",
            "p 6 / %tid.x": "- 6 3 2",
            "p y[1:3]": "3 5",
            "p f32[&y[1]]@2": "3 5",
            "p y.b32[0]": "0x3f800000",
            "p/x y[1]": "0x40400000",
            "p/d y[0]": str(0x3F800000),
            "p/t %tid.x == 1": "0 1 0 0",
            "x/2fw &y[2]": "5 7",
            "x/4xb y": "0x00 0x00 0x80 0x3f",
        }
        answers = self.answers(AXPY_JOB, "continue", *expected)[1:]
        self.assertEqual([answer.rsplit(" = ")[-1] for answer in answers], list(expected.values()))

    def test_bits_take_the_type_that_the_code_gives_them(self) -> None:
        _, register, tile = self.answers(CALLS, "b calls.cu:13;c", "p %r5", "p tile")
        self.assertEqual(register, row("%r5", (2 * TRIANGLES[lane % 4] for lane in range(32))))
        self.assertEqual(tile, row("tile", (2 * TRIANGLES[thread % 4] for thread in range(64))))

    def test_each_call_has_local_variables_of_its_own(self) -> None:
        Path("l.ptx").write_text(
            """.func f(.reg .u32 n) {
                .local .u8 mark; .local .align 16 .u32 own[2]; .reg .pred p;
                st.local.u8 [mark], 9;
                st.local.u32 [own+4], n;
                setp.lt.u32 p, n, 200;
                add.u32 n, n, 100;
                @p call f, (n);
            BACK:
                ret;
            }
            .entry k() { .local .u16 first; .reg .u32 t; mov.u32 t, %tid.x; st.local.u16 [first], t; call f, (t); }"""
        )
        commands = ("b BACK;c", "p own[1]", "cuda lane 1;up", "p own", "p mark", "who own[1]", "frame 3", "p first")
        _, inner, _, outer, mark, writer, _, first = self.answers("l.ptx --block 3", *commands)
        self.assertEqual((inner, outer, mark), ("own[1] = 200 201 202", "own = 0 101", "mark = 9"))
        self.assertIn("lane 1, in f at l.ptx:4", writer)
        self.assertEqual(first, "first = 0 1 2")

    def test_a_buffer_that_a_register_hides(self) -> None:
        _, hidden, _, after = self.answers(DIVERGENCE, "until JOIN", "p masks[:]", "continue", "p/u masks")
        self.assertEqual(hidden, "masks[:] = 0x55555555 0xaaaaaaaa 0x00000000")
        self.assertEqual(after, row("masks", [0x55555555, 0xAAAAAAAA, 0xFFFFFFFF]))

    def test_displays_follow_each_move(self) -> None:
        _, first, _, second = self.answers(DIVERGENCE, "display lane + 1", "step", "undisplay", "step")
        self.assertIn(row("1: lane + 1", range(1, 33)), first)
        self.assertNotIn("lane + 1", second)

    def test_the_addresses_of_an_access(self) -> None:
        answer = self.last(CALLS, f"b {line_with('ld.shared')};c", "info access")
        self.assertEqual(answer, "shared load of 4 bytes in lanes 0-31: tile[63] tile[62] .. tile[32]")

    def test_flipped_bits_show_from_their_launch_on(self) -> None:
        Path("launch.toml").write_text(
            'version = 1\nptx = "k.ptx"\n[buffers]\nx = "f32:4"\ny = "f32:4"\n'
            + '[[launch]]\nkernel = "axpy"\nblock = 4\nargs = [0, "x", "y"]\n'
            + '[[launch]]\nkernel = "idle"\n'
        )
        start, end, shown, _, again = self.answers(". --flips 9 --print y", "p y[:]", "c", "p y[:]", "rc", "p y[:]")
        self.assertEqual(shown.replace("[:]", ""), end.splitlines()[0])
        self.assertEqual(start, again)
        self.assertNotEqual(start, shown)


class Moving(DebugTest):
    def test_step_next_and_finish_both_ways(self) -> None:
        call, entry, after = (str(line_with(text)) for text in ("call (%r3)", "mov.u32 %sum", "cvt.rn"))
        moves = ("step 2", "step", "finish", "reverse-next", "next", "reverse-step", "reverse-finish")
        self.assertEqual(
            self.lines_after(CALLS, "", *moves), [call, entry, after, call, after, str(line_with("ret;")), call]
        )

    def test_lines_of_the_source(self) -> None:
        moves = ("step", "finish", "step", "step", "next", "next", "reverse-next 2", "next", "next")
        lines = [f"calls.cu:{line}" for line in (3, 11, 7, 11, 12, 13, 11, 12, 13)]
        self.assertEqual(self.lines_after(CALLS, "set language cuda", *moves), lines)
        self.assertIn("=> 13     out[threadIdx.x] =", self.last(CALLS, "set language cuda;b 13;c", "list"))

    def test_a_block_steps_from_warp_to_warp_and_a_warp_does_not(self) -> None:
        barrier = f"tbreak {line_with('bar.sync')};continue"
        _, block, warps = self.answers(CALLS, barrier, "step block", "info warps")
        self.assertIn("warp 1", block)
        self.assertRegex(warps, r" 0 +0-31 +waits at barrier 0")
        self.assertEqual(self.last(CALLS, barrier, "step", "p %warpid"), "%warpid = 0")

    def test_each_call_has_registers_of_its_own(self) -> None:
        setup = f"break {line_with('add.u32 %sum')} if %laneid == 3;continue"
        _, trace, inner, _, outer = self.answers(CALLS, setup, "backtrace", "p %n", "up 2", "p %n")
        self.assertEqual(
            re.findall(r"#\d +(\w+) at .*\((.*)\)", trace)[-2:], [("triangle", "calls.cu:4"), ("mirror", "calls.cu:11")]
        )
        self.assertEqual(len(trace.splitlines()), 4)
        self.assertEqual(inner, row("%n", ["-", "-", 0, 1] * 8))
        self.assertEqual(outer, row("%n", [0, 1, 2, 3] * 8))

    def test_diverged_lanes(self) -> None:
        ptx = SAMPLES / "divergence" / "divergence.ptx"
        _, warps, history, lane = self.answers(DIVERGENCE, "b ODD_LANES;c", "info cuda warps", "history 1", "lane 2")
        self.assertRegex(warps, rf"1,3,..,31 +ready .*:{line_with('ODD_LANES:', ptx) + 1}\n.*0,2,..,30 +waits")
        self.assertIn("-#" * 16, history)
        self.assertIn(f"divergence.ptx:{line_with('@odd bra', ptx) + 1}, waits", lane)

    def test_into_and_out_of_child_grids(self) -> None:
        job = f"{NESTED} descend --buffer out=s32:2 --args out,1 --pending-launches 5"
        _, trace, grids, left, again = self.answers(job, "enter;enter", "bt", "info grids", "leave", "enter")
        self.assertRegex(trace, r"grid 3 was launched by grid 2.*\ngrid 2 was launched by grid 1")
        self.assertRegex(grids, r"\* +3 +descend .* running +grid 2")
        self.assertRegex(left, r"(?s)\[grid 2,.*call.*Launch")
        self.assertIn("[grid 3,", again)

    def test_a_launch_is_one_line(self) -> None:
        line = line_with("launch inner", SAMPLES / "loop_nest/loop_nest.ptx")
        script = f"break {line}\ncontinue\nnext\ninfo registers\nreverse-step\n"
        command = command_of(f"debug {SAMPLES / 'loop_nest'}")
        output = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout
        self.assertEqual(len(re.findall(rf"(?m)^{line}\t", output)), 2)
        self.assertEqual(output.count("launch inner"), 2)
        self.assertNotIn("%$", output)

    def test_tail_launches_and_copies_are_taken_back(self) -> None:
        for kernel, result in (("tails", "12345"), ("streams", "123"), ("copies", str(0x01010105))):
            job = f"{NESTED} {kernel} --buffer out=s32:4 --args out"
            _, end, _, start = self.answers(job, "continue", "p out[0]", "reverse-continue", "p out[0]")
            self.assertEqual((end, start), (f"out[0] = {result}", "out[0] = 0"))

    def test_output_comes_once_and_in_its_place(self) -> None:
        first, back, rest = self.answers(str(SAMPLES / "hello"), "finish block", "reverse-step", "continue")
        self.assertEqual(re.findall(r"block (\d), thread", first + back + rest), list("000111"))
        self.assertIn("the output is as expected", self.complaints)


class Stopping(DebugTest):
    def test_locations(self) -> None:
        entry, done, barrier = line_with("mov.u32 %sum"), line_with("ret;"), line_with("bar.sync")
        expected = {
            "triangle": entry,
            "_Z8trianglej": entry,
            "1": entry,
            "DONE": done,
            "triangle:DONE": done,
            f"calls.ptx:{barrier - 1}": barrier,
            "calls.cu:12": barrier,
            "calls.cu:7": line_with("add.f32"),
        }
        lines = self.lines_after(CALLS, "", *(f"delete;break {location};run" for location in expected))
        self.assertEqual(lines, [str(line) for line in expected.values()])

    def test_run_stops_at_the_first_instruction(self) -> None:
        self.assertIn("Breakpoint 1\n[grid 1, block (0,0,0), warp 0,", self.last(CALLS, "break mirror", "run"))

    def test_conditions_both_ways(self) -> None:
        setup = "break STEP if value == 9232"  # The highest that 27, in lane 26, comes to, and 31 too.
        _, first, second, _, back, lane = self.answers(DIVERGENCE, setup, "c", "c", "c", "rc 2", "lane")
        self.assertIn("in lane 30", first)
        self.assertIn("in lane 26", second)
        self.assertEqual(back, first)
        self.assertIn("Lane 30", lane)

    def test_managing_breakpoints(self) -> None:
        commands = (
            "b JOIN;tb STEP;watch masks[2];disable 1;b FINISHED;clear FINISHED",
            "c",
            "condition 3 %tid.x > 99;enable",
            "info b",
            "c",
        )
        _, stop, _, listed, end = self.answers(DIVERGENCE, *commands)
        self.assertIn("Temporary breakpoint 2", stop)
        self.assertRegex(listed, r"\n1 +break +yes .*\n3 +watch +yes +masks\[2\] if %tid.x > 99$")
        self.assertIn("The run has ended", end)

    def test_watchpoints_stop_after_a_write_and_before_it_backwards(self) -> None:
        _, after, value, before, old = self.answers(AXPY_JOB, "watch y[2]", "c", "p y[2]", "c;rc", "p y[2]")
        for answer in (after, before):
            self.assertIn("Old value = 1\nNew value = 5\n", answer)
            self.assertIn("in lane 2,", answer)
        self.assertEqual((value, old), ("y[2] = 5", "y[2] = 1"))
        self.assertIn("y[1]: 1 -> 3\ny[2]: 1 -> 5\n", self.last(AXPY_JOB, "watch y[:]", "c"))

    def test_watching_reads_of_shared_memory(self) -> None:
        self.assertRegex(self.last(CALLS, "rwatch tile[2]", "c"), r"Value = 6\n.* in lane 29,(?s:.*)warp 1")

    def test_who_last_wrote(self) -> None:
        commands = (f"b {line_with('ld.shared')};c", "who tile[40]", "who out[0]", "who %r3", "p %warpid")
        _, tile, never, register, focus = self.answers(CALLS, *commands)
        self.assertRegex(tile, rf"warp 1, lane 8, in mirror at calls.ptx:{line_with('st.shared')} ")
        self.assertEqual(never, "Nothing has written out[0] since the first instruction.")
        self.assertIn(f"calls.ptx:{line_with('call (%r3)')} ", register)
        self.assertEqual(focus, "%warpid = 0")

    def test_who_tells_the_calls_of_a_recursion_apart(self) -> None:
        setup = f"b {line_with('add.u32 %sum')} if %laneid == 3 && %n == 3;c"
        self.assertIn("lanes 1-3,5-7,", self.last(CALLS, setup, "who %less").splitlines()[0])


class Endings(DebugTest):
    def test_the_end_is_that_of_run(self) -> None:
        job = f"{AXPY_JOB} --print y --save y=y.txt --trace t.json --expect y=1,3,5,"
        self.assertIn("y = 1 3 5 7\n", self.last(job + "7", "continue"))
        self.assertEqual(Path("y.txt").read_text().split(), ["1", "3", "5", "7"])
        self.assertIn("axpy", Path("t.json").read_text())
        self.answers(job + "8", "continue", status=1)
        self.assertIn("mismatch in y", self.complaints)

    def test_leaving_early_saves_nothing(self) -> None:
        self.assertEqual(len(self.answers(f"{AXPY_JOB} --save y=y.txt --trace t.json", "step;quit", "continue")), 1)
        self.assertEqual([*Path().glob("[yt].*")], [])

    def test_a_fault_leaves_the_focus_on_its_thread(self) -> None:
        _, lane, block, back = self.answers(f"{FAULTS} use_after_free", "c", "lane", "p %ctaid.x", "rs 3", status=1)
        self.assertIn("which was freed", self.complaints)
        self.assertIn("Lane 13 is thread (5,1,0)", lane)
        self.assertEqual(block, "%ctaid.x = 2")
        self.assertIn("malloc", back)

    def test_a_deadlock_shows_who_waits_where(self) -> None:
        warps = self.last(f"{FAULTS} miss_each_other".replace("8,8", "64"), "continue", "info warps", status=1)
        self.assertEqual(re.findall(r"waits at barrier (\d)", warps), ["1", "2"])

    def test_the_timeout_bounds_each_command(self) -> None:
        stop, lane = self.answers(f"{FAULTS} spin --timeout 0.2", "continue", "lane", status=1)
        self.assertIn("Stopped by --timeout", stop)
        self.assertIn("thread (5,1,0)", lane)

    def test_a_finding_stops_the_run(self) -> None:
        Path("calls.ptx").write_text(Path("calls.ptx").read_text().replace("bar.sync 0;", ""))
        stop, listed = self.answers(f"{CALLS} --sanitize=race", "continue", "info findings", status=1)
        self.assertNotIn("has ended", stop)
        self.assertIn("[block-race]", self.complaints)
        self.assertIn("[block-race]", listed)


class Scripts(DebugTest):
    def test_mistakes_name_their_line_and_change_nothing(self) -> None:
        mistakes = {
            "stpe": "did you mean 'step'",
            "re": "could be reverse-step",
            "info": "must be followed by",
            "step wrap": "did you mean 'warp'",
            "step -1": "expected a count",
            "bt full": "takes no arguments",
            "break DOEN": "did you mean 'DONE'",
            "break 999": "no instruction at",
            "break other.cu:3": "unknown file",
            "break 30 if": "expected a condition",
            "break 30 if %r99": "unknown name '%r99'",
            "delete 4": "no breakpoint 4",
            "print": "expected a name or a number",
            "print (1": "expected ')'",
            "print 1.5 & 1": "take no floats",
            "print out[64]": "beyond the 64 elements",
            "print out[0]@65": "no global buffer",
            "print f32[0]": "no global buffer",
            "print/z 1": "unknown format",
            "print " + "(" * 5000: "at most 1000 characters",
            "watch 3": "expected a register or some memory",
            "lane 32": "no lane 32",
            "warp 2": "a block has 2 warps",
            "block 1": "the grid's size is 1",
            "thread 64": "a block's size is 64",
            "up": "outermost",
            "enter": "no further child",
            "leave": "the host launched",
            "list 999": "has only",
        }
        result = self.warpemu(f"debug {CALLS}", 2, input="\n".join([*mistakes, "info b", "warp"]))
        for number, (complaint, part) in enumerate(zip(result.stderr.splitlines(), mistakes.values(), strict=True), 1):
            self.assertIn(f"<stdin>:{number}: error: ", complaint)
            self.assertIn(part, complaint)
        self.assertRegex(result.stdout, r"no breakpoints.*\n.*moment 0\]")

    def test_however_a_script_was_saved(self) -> None:
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be"):
            Path("script").write_bytes("step\r\n\r\n  # caf\u00e9\r\nprint %r1 + 1".encode(encoding))
            with open("script") as script:
                output = self.warpemu(f"debug {CALLS}", stdin=script).stdout
            self.assertTrue(output.endswith(row("%r1 + 1", range(1, 33)) + "\n"), encoding)

    def test_a_listing_keeps_escapes_from_the_terminal(self) -> None:
        Path("e.ptx").write_text("// \x1b[2J\n.entry e() { ret; }\n")
        self.assertIn("// \\x1b[2J", self.last("e.ptx", "list"))

    def test_a_kernel_without_instructions(self) -> None:
        Path("e.ptx").write_text(".entry e() {}")
        self.answers("e.ptx", "step", "print 1", "info warps", "continue", "list", "enter", "info access", status=2)
        self.assertIn("the job runs no instruction", self.complaints)

    def test_the_manual_has_every_command(self) -> None:
        manual = (SAMPLES.parent / "docs" / "debugger.md").read_text()
        names = re.findall(r"^  ([a-z-]+(?: [a-z]+\b(?!\|))?)", self.last(CALLS, "help"), re.M)
        self.assertIn("info warps", names)
        self.assertEqual([name for name in names if f"`{name}" not in manual], [])


class AtATerminal(DebugTest):
    def expect(self, keys: str, pattern: str) -> None:
        """Types, and reads until the pattern has come."""
        os.write(self.terminal, keys.encode())
        seen = b""
        while not re.search(pattern.encode(), seen, re.S):
            self.assertTrue(select.select([self.terminal], [], [], 30)[0], f"{pattern!r} is not in {seen!r}")
            seen += os.read(self.terminal, 4096)

    def start(self, job: str) -> subprocess.Popen[bytes]:
        self.terminal, side = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        process = subprocess.Popen(
            command_of(f"debug {job}"),
            stdin=side,
            stdout=side,
            stderr=side,
            env={**os.environ, "TERM": "vt100", "XDG_CACHE_HOME": str(self.folder)},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        self.addCleanup(os.close, side)
        self.expect("", r"\(warpemu\) ")
        return process

    def test_completion_repetition_and_history(self) -> None:
        process = self.start(CALLS)
        self.expect("tbr\t tri\t\n", r"breakpoint 1 in triangle.*\(warpemu\) ")
        self.expect("step\n", r"rem.u32.*\(warpemu\) ")
        self.expect("\n", r"call \(%r3\).*\(warpemu\) ")
        self.expect("slip\n", r"error: unknown command.*\(warpemu\) ")
        self.expect("print 6 * 7\n", r"= 42.*\(warpemu\) ")
        self.expect("\x04", "")
        self.assertEqual(process.wait(30), 0)
        self.start(CALLS)
        self.expect("\x1b[A\n", "= 42")

    def test_ctrl_c_stops_a_move_each_time(self) -> None:
        process = self.start(f"{FAULTS} spin")
        self.expect("half a li\x03", r"\^C.*\(warpemu\) ")
        for _ in range(2):
            self.expect("continue\n", "Ctrl-C stops")
            process.send_signal(signal.SIGINT)
            self.expect("", r"Interrupted.*bra again.*\(warpemu\) ")


class Log(DebugTest):
    def test_each_instruction_has_its_lanes_and_results(self) -> None:
        log = self.warpemu(f"run {DIVERGENCE} --log").stdout
        self.assertRegex(log, r"\n +0 #{32} +\d+  mov.u32 lane, %laneid +lane = 0 1 .. 31\n")
        self.assertRegex(log, r"(-#){16} +\d+  @odd bra ODD_LANES\n")
        self.assertRegex(log, rf"(#\.){{16}} +\d+  st.global.u32 \[masks\], mask +\[0x\w+\] = {0x55555555}\n")
        turns = [line.split()[1] for line in log.splitlines() if "add.u32 steps" in line]
        self.assertEqual([lane.count("#") for lane in zip(*turns)], [collatz_steps(n) for n in range(1, 33)])
        self.assertIn("\nsteps = 0 1 7 ", log)

    def test_a_calls_result_comes_after_the_callee(self) -> None:
        log = self.warpemu(f"run {CALLS} --log").stdout
        self.assertRegex(log, rf"ret\n.*mirror.*\n {{8}}#{{32}} .* call \(%r3\).*{row('%r3', TRIANGLES * 8)}\n")

    def test_its_numbers_are_the_debuggers_moments(self) -> None:
        for seed in range(4):
            job = f"{SAMPLES / 'reduction'} --schedule-seed {seed}"
            lines = [
                line for line in self.warpemu(f"run {job} --log").stdout.splitlines() if line[:7].strip().isdigit()
            ]
            for moment in (500, 5000, len(lines) - 1):
                self.assertTrue(lines[moment].startswith(self.last(job, f"goto {moment};step", "history 1")), moment)

    def test_it_ends_with_the_instruction_that_faults(self) -> None:
        self.assertIn("st.u32 [%p], 1", self.warpemu(f"run {FAULTS} use_after_free --log", 1).stdout.splitlines()[-1])

    def test_an_endless_log_ends_with_its_reader(self) -> None:
        with subprocess.Popen(command_of(f"run {FAULTS} spin --log"), stdout=subprocess.PIPE) as process:
            assert process.stdout
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual(process.wait(30), 0)
