"""The model of the caches and the least time, on kernels whose answers follow from a device's published figures."""

from support import ProfileTest

FULL_K40 = "--device k40 --grid 120 --block 256"


def repeat(times, body):
    return f"mov.u32 a, 0; AGAIN: {body} add.u32 a, a, 1; setp.lt.u32 p, a, {times}; @p bra AGAIN;"


class Caches(ProfileTest):
    def reads(self, body, options, buffer="u32:65536"):
        """The hits and misses of each cache."""
        estimates = self.kernel(body, options, buffer)["estimates"]
        return [(estimates[cache]["hits"], estimates[cache]["misses"]) for cache in ("l1", "read_only", "l2")]

    def test_each_load_takes_its_devices_route(self):
        for device, load, expected in (
            ("h100", "ld.global", [(12, 4), (0, 0), (0, 4)]),
            ("h100", "ld.global.nc", [(12, 4), (0, 0), (0, 4)]),
            ("h100", "ld.global.cg", [(0, 0), (0, 0), (12, 4)]),
            ("h100", "ld.volatile.global", [(0, 0), (0, 0), (12, 4)]),
            ("m2090", "ld.global", [(12, 4), (0, 0), (0, 4)]),
            ("k40", "ld.global", [(0, 0), (0, 0), (12, 4)]),
            ("k40", "ld.global.nc", [(0, 0), (12, 4), (0, 4)]),
        ):
            body = "mad.wide.u32 at, t, 4, x;" + repeat(4, f"{load}.u32 b, [at];")
            self.assertEqual(self.reads(body, f"--block 32 --device {device}"), expected, f"{device} {load}")

    def test_a_second_sweep_hits_only_if_the_first_has_fitted(self):
        for words, hits in (1024, 128), (32768, 0):
            body = repeat(
                words // 16,
                f"mad.lo.u32 b, a, 32, t; rem.u32 b, b, {words}; mad.wide.u32 at, b, 4, x;" "ld.global.nc.u32 b, [at];",
            )
            self.assertEqual(self.reads(body, "--block 32 --device k40")[1], (hits, words // 4 - hits))

    def test_blocks_share_l2_but_not_l1(self):
        body = "mad.wide.u32 at, t, 4, x; ld.global.u32 b, [at]; ld.global.u32 b, [at];"
        self.assertEqual(self.reads(body, "--grid 5000 --block 32"), [(20000, 20000), (0, 0), (19996, 4)])

    def test_l2_keeps_its_share_of_what_is_too_large(self):
        # Two sweeps of 6 MiB, which is four times a K40's L2.
        body = "and.b32 i, i, 0x3ffff; mad.wide.u32 at, i, 24, x; ld.global.u32 b, [at];"
        (hits, misses) = self.reads(body, "--device k40 --grid 2048 --block 256", "u8:6291456")[2]
        self.assertEqual((hits, hits + misses), (196608 // 4, 2 * 196608))


class LeastTime(ProfileTest):
    def assert_near(self, found, expected):
        self.assertAlmostEqual(found / expected, 1, delta=0.005)

    def test_units_give_the_published_peaks(self):
        for options, instruction, limit, flops in (
            (FULL_K40, "fma.rn.f32 f, f, f, f;", "f32", 4290e9),
            (FULL_K40, "fma.rn.f64 d, d, d, d;", "f64", 1430e9),
            (FULL_K40 + " --clock 875", "fma.rn.f64 d, d, d, d;", "f64", 1680e9),
            (FULL_K40 + " --sms 5", "fma.rn.f64 d, d, d, d;", "f64", 1430e9 / 3),
            ("--device k40 --grid 3 --block 256", "fma.rn.f64 d, d, d, d;", "f64", 1430e9 / 5),
            ("--device m2090 --grid 16 --block 256", "fma.rn.f64 d, d, d, d;", "f64", 665e9),
        ):
            body = repeat(10, instruction * 50) + "st.global.f32 [x], f; st.global.f64 [x+8], d;"
            estimates = self.kernel(body, options)["estimates"]
            self.assertEqual(estimates["bound_by"], limit)
            self.assert_near(estimates["flops"] / estimates["least_seconds"], flops)

    def test_tensor_cores(self):
        product = "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {u, v}, {u, v}, {u}, {u, v};"
        body = ".reg .b32 u, v;" + repeat(10, product * 20) + "st.global.b32 [x], u;"
        estimates = self.kernel(body, "--device a100 --grid 108 --block 32")["estimates"]
        self.assertEqual((estimates["bound_by"], estimates["flops"]), ("tensor", 108 * 200 * 2 * 16 * 8 * 8))
        self.assert_near(estimates["flops"] / estimates["least_seconds"], 312e12)

    def test_a_mix_that_no_unit_binds_is_bound_by_issue(self):
        body = (
            repeat(10, "add.f32 f, f, f; add.f32 f, f, f; add.u32 b, b, t;" * 20)
            + "st.global.f32 [x], f; st.global.u32 [x], b;"
        )
        kernel = self.kernel(body, "--grid 132 --block 128")
        self.assertEqual(kernel["estimates"]["bound_by"], "issue")
        self.assertAlmostEqual(kernel["estimates"]["least_seconds"] * 1980e6, 632, delta=3)

    def test_a_copy_is_bound_by_memory(self):
        body = "mad.wide.u32 at, i, 8, x; ld.global.f64 d, [at]; st.global.f64 [at+245760], d;"
        estimates = self.kernel(body, FULL_K40, "u8:491520")["estimates"]
        self.assertEqual((estimates["bound_by"], estimates["memory_bytes"]), ("memory", 491520))
        self.assert_near(estimates["least_seconds"], 491520 / 288e9)

    def test_atomics_on_one_address_take_fermi_nine_cycles_each(self):
        for device, seconds in ("m2090", 9 / 1300e6), ("k40", 1 / 745e6):
            estimates = self.kernel("red.global.add.u32 [x], t;", f"--device {device} --grid 40 --block 100")[
                "estimates"
            ]
            self.assertEqual(estimates["bound_by"], "atomics")
            self.assert_near(estimates["least_seconds"], 4000 * seconds)

    def test_counters_far_apart_do_not_wait_for_each_other(self):
        body = "mad.wide.u32 at, t, 4096, x; red.global.add.u32 [at], t;"
        self.assertEqual(self.kernel(body, "--grid 50 --block 4")["estimates"]["atomics_in_series"], 50)
