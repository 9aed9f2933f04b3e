"""Programs that use the libraries hard: very often, to the last byte, or in a process that forks, changes or ends."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

from harness import AXPY, ProgramTest

SOURCES = Path(__file__).resolve().with_name("hard_use")
SAMPLES = SOURCES.parents[2] / "samples"
sys.path.append(str(SOURCES.parents[1] / "conformance/programs"))
import check  # noqa: E402

NVCC = Path(shutil.which("nvcc") or "nvcc").resolve()
ENGINES = ("interpreter", "jit")
PRINTED = "2.38 1234567\n"


class HardUse(ProgramTest):
    def output_of(self, options: str, name: str, arguments: str, **variables: str) -> str:
        """The program must succeed, and the libraries have nothing to report."""
        program = check.build(SOURCES / f"{name}.cu", NVCC, check.CACHE)
        result = self.warpemu(f"exec {options} {program} {arguments}", env={**os.environ, **variables})
        self.assertEqual(result.stderr, "")
        return result.stdout


class Repetition(HardUse):
    """WARPEMU_REPETITIONS sets every count."""

    def check_flat(self, kind: str, count: int, engine: str = "auto", warm_up: int = 5000, bytes_each: int = 0) -> None:
        """The warm-up fills the list of freed allocations that reports draw on. A leak of one node a time shows."""
        count = int(os.environ.get("WARPEMU_REPETITIONS", count))
        with self.subTest(kind=kind, engine=engine):
            output = self.output_of(f"--engine {engine} --threads 2", "repetition", f"{kind} {warm_up} {count}")
            heap, resident, mapped = map(int, output.split())
            self.assertLess(heap, (192 << 10) + count * bytes_each)
            # The heap keeps the pages that the longest queue of work needed.
            self.assertLess(resident, 32 << 20)
            # Each thread that starts late reserves a stack and an arena.
            self.assertLess(mapped, 320 << 20)

    def test_work(self) -> None:
        for engine in ENGINES:
            self.check_flat("launches", 1_000_000, engine)
        for kind in ("events", "host_functions", "graph_launches"):
            self.check_flat(kind, 100_000)

    def test_code(self) -> None:
        for kind in ("modules", "differing_modules", "libraries"):
            self.check_flat(kind, 10_000)
        self.check_flat("modules_without_variables", 5_000, "jit")

    def test_objects(self) -> None:
        for kind in ("streams", "allocations", "textures", "resets", "graphs"):
            self.check_flat(kind, 10_000)
        self.check_flat("pooled_allocations", 1_000_000)
        self.check_flat("threads", 1_000, warm_up=10)
        self.check_flat("contexts", 10_000, bytes_each=640)


class Exhaustion(HardUse):
    def test_a_program_goes_on_when_the_device_or_the_host_is_full(self) -> None:
        for kind in ("device", "managed", "pinned", "pooled", "array"):
            for spare_mib in ("", "1024"):
                with self.subTest(kind=kind, spare_mib=spare_mib):
                    self.output_of("--threads 2", "exhaustion", f"{kind} {spare_mib}")

    def within(self, space_mib: int, stack_mib: int) -> dict:
        """Every thread takes a stack of that size, so this limits threads even for root."""

        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (space_mib << 20,) * 2)
            resource.setrlimit(resource.RLIMIT_STACK, (stack_mib << 20,) * 2)

        return {"preexec_fn": limit}

    def test_a_kernel_runs_on_the_threads_that_the_host_allows(self) -> None:
        line = f"{AXPY} --args 2,x,y --print y --threads 64 --engine interpreter"
        self.assertEqual(self.warpemu(line, **self.within(1024, 600)).stdout, "y = 1 3 5 7\n")
        self.warpemu(f"run {SAMPLES}/matrix_product --threads 64 --engine interpreter", **self.within(400, 8))

    def test_no_thread_at_all_is_an_error(self) -> None:
        result = self.warpemu(f"{AXPY} --args 2,x,y", 2, **self.within(1024, 2048))
        self.assertIn("the host cannot start a thread", result.stderr)


class Guest(HardUse):
    def check(self, scenarios: str, output: str = "", **variables: str) -> None:
        for scenario in scenarios.split():
            for engine in ENGINES:
                with self.subTest(scenario=scenario, engine=engine):
                    self.assertEqual(self.output_of(f"--engine {engine}", "guest", scenario, **variables), output)

    def test_forks(self) -> None:
        self.check("fork_before_cuda fork_after_cuda fork_with_kernels_in_flight fork_amid_calls")

    def test_floating_point_modes(self) -> None:
        self.check("round_up round_down flush_to_zero trap_exceptions", PRINTED)

    def test_a_cpp_locale(self) -> None:
        self.check("cpp_locale", PRINTED, WARPEMU_TIMEOUT="100.5")

    def test_a_c_locale(self) -> None:
        """Turkish has a decimal comma, and an `I` whose small letter is not `i`."""
        if not Path("/usr/share/i18n/locales/tr_TR").exists():
            self.skipTest("the package 'locales' is missing")
        subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", "./made"], check=True)
        self.check("c_locale", PRINTED, LOCPATH=os.getcwd(), LC_ALL="made", WARPEMU_TIMEOUT="100.5")

    def test_ends(self) -> None:
        self.check("return_with_a_waiting_kernel return_with_an_endless_kernel return_with_a_blocked_host_function")
        self.check("exit_from_a_host_function exit_while_another_thread_waits exit_while_another_thread_launches")

    def test_an_end_while_a_kernel_is_compiled(self) -> None:
        for engine in ("auto", "jit"):
            self.output_of(f"--engine {engine}", "guest", "return_at_once", XDG_CACHE_HOME=f"{self.folder}/{engine}")
