"""Every kind of fault stops the launch, and says where."""

import shutil
from pathlib import Path

from harness import KERNELS, ProgramTest

FAULTS = KERNELS.with_name("faults.ptx")


def line_of(name: str) -> int:
    return next(n for n, text in enumerate(FAULTS.read_text().splitlines(), 1) if text.endswith(f"// {name}"))


class Faults(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(FAULTS, "f.ptx")

    def one_thread_faults(self, kernel: str, kind: str, options: str, *parts: str) -> None:
        launch = f"--kernel {kernel} --grid 3 --block 8,6 {options}"
        place = f"f.ptx:{line_of(kernel)}:", f"in kernel '{kernel}', block (2,0,0), thread (5,1,0)"
        self.fails(f"run f.ptx {launch}", *place, *parts, status=1)
        Path("job.toml").write_text(f'version = 1\nptx = "f.ptx"\n[[launch]]\n[expect-fault]\nkind = "{kind}"')
        self.warpemu(f"run job.toml {launch}")

    def test_out_of_bounds(self) -> None:
        store = "--buffer y=u32:10 --args"
        self.one_thread_faults("store", "illegal-address", f"{store} y,48", "'y'", "8 bytes past", "faults.cu:42")
        self.one_thread_faults("store", "illegal-address", f"{store} y,-4", "'y'", "4 bytes before")
        self.one_thread_faults("store", "illegal-address", f"{store} 0,0", "null")
        self.one_thread_faults("overrun_shared", "illegal-address", "", "shared memory")

    def test_misaligned(self) -> None:
        self.one_thread_faults("store", "misaligned-address", "--buffer y=u32:10 --args y,2", "misaligned", "'y'")

    def test_freed(self) -> None:
        self.one_thread_faults("use_after_free", "illegal-address", "", "freed")

    def test_trap(self) -> None:
        self.one_thread_faults("give_up", "trap", "", "trap")

    def test_assertion(self) -> None:
        self.one_thread_faults("assert_wrongly", "assertion", "", "n > 0", "a.cu:7")

    def test_stack_overflow(self) -> None:
        self.one_thread_faults("recurse", "stack-overflow", "", "stack overflow", "in 'bottomless', called at")

    def test_timeout(self) -> None:
        self.one_thread_faults("spin", "timeout", "--timeout 0.2", "timeout", "0.2 s")

    def test_a_barrier_that_cannot_complete(self) -> None:
        places = [f"f.ptx:{line_of(name)}:" for name in ("first_barrier", "second_barrier")]
        self.fails("run f.ptx --kernel miss_each_other --block 64", "deadlock", "barrier 1", *places, status=1)

    def test_a_flag_that_nobody_will_set(self) -> None:
        launch = "run f.ptx --kernel shake_hands --buffer flags=u32:2 --args flags,flags+1"
        for options in "--threads 1", "--threads 4 --grid 9", "--schedule-seed 1":
            self.fails(f"{launch} {options}", "deadlock", "shake_hands", status=1)
