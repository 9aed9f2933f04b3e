"""`warpemu occupancy`, against examples worked by hand."""

from pathlib import Path

from harness import ProgramTest

KERNELS = Path(__file__).with_name("devices").absolute() / "machine.ptx"
SAMPLES = Path(__file__).absolute().parents[2] / "samples"


class Occupancy(ProgramTest):
    def says(self, line: str, *parts: str) -> str:
        text = self.warpemu(f"occupancy {line}").stdout
        for part in parts:
            self.assertIn(part, text)
        return text

    def test_from_numbers(self) -> None:
        text = self.says(
            "--device k40 --block 128 --regs 32 --shared 0", "Occupancy 100%: 16 blocks and 64 of 64 warps"
        )
        self.assertRegex(text, r"\n32 +16 +16 +25% #### +blocks\n")
        self.assertRegex(text, r"\n768 +2 +48 +75% #+ +warps and registers\n")
        self.assertNotIn("estimate", text)
        self.says("--device k40 --block 16,8 --regs 64", "Occupancy 50%: 8 blocks", "limited by registers\n")
        self.says("--device k40 --block 128 --shared 16384", "18.75%: 3 blocks", "limited by shared memory\n")
        self.says("--block 1024 --regs 65", "no such block fits, for want of registers")
        # 72 registers leave room for 28 warps.
        self.says("--regs 72", "896 threads a block (the best)")

    def test_grids_on_15_kepler_multiprocessors(self) -> None:
        self.says("--device k40 --grid 100 --block 128", "26.67 warps", "too few, so occupancy is 41.67%")
        self.says("--device k40 --grid 100 --block 384", "80.00 warps", "more than fit")
        self.says("--device k40 --grid 1000 --block 32", "66.67 blocks", "Occupancy 25%", "limited by blocks\n")
        self.says("--device k40 --sms 5 --grid 80 --block 128", "each of 5 multiprocessors: just what fits")

    def test_from_a_kernel(self) -> None:
        tiled = f"{KERNELS} --kernel tiled --device k40"
        text = self.says(f"{tiled} --block 64", "10000 bytes of shared", "4 blocks", "estimate of the GPU compiler's")
        self.assertNotIn("\n320 ", text)
        self.says(f"{tiled} --shared 7000", "256 threads a block (the best)", "17000 bytes of shared", "2 blocks")
        self.says(f"{tiled} --block 256 --regs 128", "2 blocks", "limited by registers\n")
        self.fails(f"occupancy {tiled} --block 512", "from 1 to 256 for 'tiled'")

    def test_a_launch_file_gives_the_shape(self) -> None:
        Path("launch.toml").write_text(
            f'version = 1\nptx = "{KERNELS}"\noptions = {{ device = "k20", trace = "trace.json" }}\nlaunch = [\n'
            '{ kernel = "count_multiprocessors", block = 96 },\n'
            '{ kernel = "tiled", grid = 26, block = [8, 4], shared = 4 }]\n'
        )
        self.says(".", "'count_multiprocessors' on the k20: 96 threads")
        self.says(". --kernel tiled", "32 threads", "10004 bytes", "A grid of 26 has 2.00 blocks")
        self.says(". --kernel tiled --device t4 --block 64", "on the t4: 64 threads")
        self.assertFalse(Path("trace.json").exists())

    def test_fermi_spills_what_kepler_need_not(self) -> None:
        spills = [
            self.warpemu(f"check -v {SAMPLES}/spill/spill.ptx --device {name}").stdout for name in ("m2090", "k20")
        ]
        self.assertRegex(spills[0], r" 6[23] registers, [1-9]\d* bytes spilled")
        self.assertIn(" 0 bytes spilled", spills[1])

    def test_bad_input(self) -> None:
        self.fails("occupancy", "--block")
        self.fails("occupancy --block 1,1,128", "z is at most 64")
        self.fails("occupancy --block 32 --grid 1,70000", "y is at most 65535")
        self.fails("occupancy --block 0", "from 1 to 1024")
        self.fails("occupancy --block 4294967296,4294967296", "from 1 to 1024")
        self.fails("occupancy --block many", "'many'")
        self.fails("occupancy --device k10 --regs 64", "to 63 for the k10")
        self.fails("occupancy --device k40 --shared 49153", "to 49152")
        self.fails("occupancy --kernel axpy --block 32", "needs a PTX file")
        self.fails("occupancy k.ptx", "--kernel")
        self.fails("occupancy k.ptx --kernel axy", "did you mean")
        self.fails("occupancy none.ptx", "none.ptx")
