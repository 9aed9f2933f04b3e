"""ECC and flipped bits, as a user of the command sees them."""

import re
import struct
from pathlib import Path

from harness import ProgramTest

IDLE = f"run {Path(__file__).with_name('devices').absolute()}/machine.ptx --kernel idle"
# y = x + y, which reads every word of both.
ADD = "run k.ptx --kernel axpy --block 64 --buffer x=f32:64:1 --buffer y=f32:64:2 --args 1,x,y --expect y=3"


class Ecc(ProgramTest):
    def test_its_share_of_memory(self) -> None:
        Path("small.toml").write_text('version = 1\nbase = "k40"\nmemory_bytes = 16_777_216')
        line = f"{IDLE} --device small.toml --buffer a=u8:{{}}"
        self.warpemu(line.format(16 << 20))
        self.warpemu(line.format(14 << 20) + " --ecc")
        self.fails(line.format((14 << 20) + 1) + " --ecc", "has 14680064 left")
        self.fails(f"{IDLE} --device rtx3090 --ecc", "has no ECC")

    def test_without_it_the_bits_that_are_named_have_flipped(self) -> None:
        report = self.warpemu(f"{IDLE} --buffer a=u64:100 --save a=a.bin --flips 8 --flip-bits 2 --flip-seed 5").stderr
        expected = [0] * 100
        strikes = re.findall(r"bits (\d+) and (\d+) of the word at offset (\d+) of buffer 'a'", report)
        for low, high, offset in strikes:
            expected[int(offset) // 8] ^= 1 << int(low) | 1 << int(high)
        self.assertEqual(len(strikes), 8)
        self.assertEqual(list(struct.unpack("<100Q", Path("a.bin").read_bytes())), expected)

    def test_the_same_strikes_change_the_result_are_corrected_or_are_a_fault(self) -> None:
        self.assertIn("mismatch in y", self.warpemu(f"{ADD} --flips 4", 1).stderr)
        self.assertIn("with ECC: 4 corrected, 0 uncorrectable", self.warpemu(f"{ADD} --flips 4 --ecc").stderr)
        self.fails(f"{ADD} --flips 4 --ecc --flip-bits 2", "k.ptx:", "uncorrectable ECC error", "1 uncorr", status=1)

    def test_diff_gives_the_fault_the_drivers_name(self) -> None:
        line = f"{ADD.replace('run', 'diff')} --against threads=1 --flips 4 --ecc --flip-bits 2"
        self.fails(line, "CUDA_ERROR_ECC_UNCORRECTABLE", status=1)

    def test_nothing_to_strike(self) -> None:
        self.assertIn("flipped no bits", self.warpemu(f"{IDLE} --flips 1").stderr)

    def test_bad_input(self) -> None:
        self.fails(f"{IDLE} --flips 1000001", "up to 1000000")
        self.fails(f"{IDLE} --flips 1 --flip-bits 3", "--flip-bits")
