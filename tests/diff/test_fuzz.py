"""`warpemu fuzz`: its kernels, and what it makes of a planted fault."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import small_disk
from planting import PlantingTest


def statements_of(path):
    """Without the set-up, which a blank line ends."""
    return [line.strip() for line in Path(path).read_text().split("\n\n")[-1].splitlines()[:-2]]


class Kernels(PlantingTest):
    def test_a_seed_gives_one_kernel(self):
        kernels = self.warpemu("fuzz --print --seed 5 --count 2").stdout.split(".version")[1:]
        self.assertNotEqual(*kernels)
        self.assertEqual(self.warpemu("fuzz --print --seed 6").stdout, ".version" + kernels[1])

    def test_they_use_every_kind_of_instruction(self):
        text = self.warpemu("fuzz --print --count 150").stdout
        used = set(re.findall(r"^\s+(?:@\S+ )?([a-z]\w+)", text, re.MULTILINE))
        kinds = "add madc dp4a lop3 fns setp fma sqrt tanh cvt vadd4 bra shfl vote match redux bar atom red ld st"
        self.assertEqual(set(kinds.split()) - used, set())
        for part in ("LOOP", "ELSE", "ld.shared", "st.local", "bf16x2", "%members"):
            self.assertIn(part, text)

    def test_ptxas_takes_them(self):
        if not shutil.which("ptxas") and "CI" not in os.environ:
            self.skipTest("there is no ptxas")
        for device, target in (("h100", "sm_90"), ("t4", "sm_75")):
            Path("f.ptx").write_text(self.warpemu(f"fuzz --print --size 600 --device {device}").stdout)
            result = subprocess.run(["ptxas", "-O0", "-arch", target, "f.ptx"], capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stderr)

    def test_their_results_depend_on_no_engine_schedule_or_device(self):
        for side, count in (("jit", 12), ("seed=3 --against poison=true", 150), ("k40", 30), ("gpu", 30)):
            output = self.warpemu(f"fuzz --against {side} --count {count}").stdout
            self.assertIn(f"agree on {count} of {count} kernels", output)

    def test_the_sanitizer_finds_nothing_in_them(self):
        for seed in range(12):
            Path("f.ptx").write_text(self.warpemu(f"fuzz --print --size 150 --seed {seed}").stdout)
            self.warpemu(
                "run f.ptx --grid 2 --block 64 --buffer i=b64:576:random --buffer o=b64:400x128 --args i,o,0 --sanitize"
            )


class PlantedFaults(PlantingTest):
    def test_one_is_found_shrunk_and_saved(self):
        self.plant("sad.u32=sad.s32")
        result = self.warpemu("fuzz --count 500 --save-dir found", 1)
        (folder,) = Path("found").iterdir()
        seed = int(folder.name.removeprefix("fuzz-"))
        self.assertEqual(result.stdout, f"emulator and GPU agree on {seed} of {seed + 1} kernels, from seed 0\n")
        statements = statements_of(folder / "kernel.ptx")
        self.assertEqual(len(statements), 2, statements)
        self.assertIn("sad.u32", statements[0])
        self.assertIn(statements[0], result.stderr)
        self.assertNotIn("optimise", result.stderr)
        self.differs(f"diff {folder} --locate", f"the first instruction that differs\n    {statements[0][:-1]}")
        self.warpemu(f"diff {folder} --against jit")

    def test_a_full_disk_leaves_no_part_of_a_folder(self):
        self.plant("sad.u32=sad.s32")
        result = self.warpemu("fuzz --count 500 --save-dir found", 2, **small_disk(8000))
        self.assertIn("cannot write 'found/fuzz-", result.stderr)
        self.assertEqual(os.listdir(), ["k.ptx"])

    def test_an_optimisers_fault_is_told_apart(self):
        self.plant("min.s32=min.u32", "OPTIMISER_MISTAKE")
        errors = self.differs("fuzz --count 40 --keep-going")
        self.assertGreater(len(list(Path().glob("fuzz-*"))), 1)
        self.assertEqual(errors.count("the fault is that compiler's"), len(list(Path().glob("fuzz-*"))))

    def test_a_kernel_that_the_gpu_refuses(self):
        self.plant("popc=pop")
        self.differs("fuzz", "refuses the PTX")
        (path,) = Path().glob("fuzz-*/kernel.ptx")
        self.assertEqual([line.split(".")[0].split()[-1] for line in statements_of(path)], ["popc"])

    def test_bad_options(self):
        self.fails("fuzz k.ptx", "use 'warpemu diff'")
        self.fails("fuzz --against k.ptx", "no file")
        self.fails("fuzz --count 0", "1 or more")
        self.fails("fuzz --size 10001", "from 1 to 10000")
