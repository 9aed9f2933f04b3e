"""The counters, against what can be worked out by hand."""

import json
import random
from collections import Counter
from pathlib import Path

from support import FIRST_LINE, SAMPLES, ProfileTest

TILE = ".shared .align 16 .b8 tile[16384];"


class Instructions(ProfileTest):
    def test_guards_branches_and_a_ragged_block(self):
        body = """setp.lt.u32 p, t, 40;
                  @p add.f32 f, f, f;
                  @p bra LOW;
                  add.f64 d, d, d;
            LOW:  ret;
                  sin.approx.f32 f, f;"""
        kernel = self.kernel(body, "--grid 3 --block 70")
        lines = self.lines(body, "--grid 3 --block 70")
        self.assertEqual([line["warp_instructions"] for line in lines], [9, 9, 9, 6, 9, 0])
        self.assertEqual([line["thread_instructions"] for line in lines], [210, 210, 210, 90, 210, 0])
        self.assertEqual([line["enabled_threads"] for line in lines], [210, 120, 120, 90, 210, 0])
        self.assertEqual([line["branches"] for line in lines], [0, 0, 9, 0, 0, 0])
        self.assertEqual([line["divergent_branches"] for line in lines], [0, 0, 3, 0, 0, 0])
        self.assertEqual([kernel[key] for key in ("launches", "blocks", "warps", "threads")], [1, 3, 9, 210])
        self.assertEqual([kernel["mix"][unit] for unit in ("f32", "f64", "control", "special_function")], [9, 6, 18, 0])
        self.assertEqual(kernel["never_reached"], [{"file": "test.ptx", "line": FIRST_LINE + 5}])

    def test_a_loop_diverges_each_time_that_some_lanes_leave(self):
        body = "shr.u32 n, t, 3; mov.u32 a, 0;\nAGAIN: add.u32 a, a, 1; setp.le.u32 p, a, n;\n@p bra AGAIN;"
        branch = self.lines(body, "--block 32")[2]
        self.assertEqual((branch["branches"], branch["divergent_branches"]), (4, 3))
        self.assertEqual(branch["thread_instructions"], 32 + 24 + 16 + 8)

    def test_a_table_of_targets(self):
        body = "shr.u32 a, t, 4; min.u32 a, a, 1; L: .branchtargets A, B;\nbrx.idx a, L;\nA: ret;\nB: ret;"
        _, table, first, second = self.lines(body, "--block 64")
        self.assertEqual((table["branches"], table["divergent_branches"]), (2, 1))
        self.assertEqual((first["thread_instructions"], second["thread_instructions"]), (16, 48))

    def test_a_table_that_divides_every_warp_alike(self):
        body = ".reg .u32 l; mov.u32 l, %laneid; shr.u32 a, l, 4; L: .branchtargets A, B;\n"
        table = self.lines(body + "brx.idx a, L;\nA: ret;\nB: ret;", "--block 64")[1]
        self.assertEqual(table["divergent_branches"], 2)

    def test_children_count_as_kernels_of_their_own(self):
        Path("test.ptx").write_text(".entry child() { ret; }\n.entry parent() {\nlaunch child, 2, 40;\n}")
        kernels = self.profile("run test.ptx --kernel parent --block 5")
        self.assertEqual(kernels["parent"]["counts"]["child_launches"], 5)
        self.assertEqual((kernels["child"]["launches"], kernels["child"]["counts"]["thread_instructions"]), (5, 400))


class Requests(ProfileTest):
    def test_the_width_of_banks_is_the_devices(self):
        strides = (4, 8, 16, 128, 256)
        body = "\n".join(f"mov.u32 a, tile; mad.lo.u32 a, t, {s}, a; st.shared.u32 [a], t;" for s in strides)
        for device, passes in ("m2090", [1, 2, 4, 32, 32]), ("k40", [1, 1, 2, 16, 32]), ("h100", [1, 2, 4, 32, 32]):
            lines = self.lines(body, f"--block 32 --device {device}", declarations=TILE)
            self.assertEqual([line["bank_conflicts"] + 1 for line in lines], passes, device)

    def test_each_request_of_a_long_row_costs_what_its_own_addresses_do(self):
        """Requests often differ from the one before only by their origin, or by one lane."""
        draw, rows = random.Random(1), [list(range(32))]
        while len(rows) < 600:
            row = rows[-1][:]
            if (choice := draw.randrange(4)) == 0:
                stride, reach = draw.choice((0, 1, 2, 3, 8, 17, 32, 64)), draw.choice((1, 1, 16, 2000))
                row = [2000 + draw.choice((1, -1, 1)) * (lane * stride % 2000) for lane in range(32)]
                row = [2 * word // 3 + draw.randrange(reach) // 2 for word in row] if reach > 1 else row
            elif choice == 1:
                row[draw.randrange(32)] = draw.choice((4096, draw.randrange(4096)))
            else:
                shift = draw.choice((1, 8, 32, -8, 40))
                row = [word if word == 4096 else (word + shift) % 4096 for word in row]
            rows.append(row)
        Path("words.txt").write_text(" ".join(str(word) for row in rows for word in row))
        body = """NEXT: mad.wide.u32 at, t, 4, x; ld.global.u32 b, [at]; setp.lt.u32 p, b, 4096;
            mad.wide.u32 at, b, 4, x; @p ld.global.u32 a, [at];
            mov.u32 a, tile; mad.lo.u32 a, b, 4, a; @p st.shared.u32 [a], b;
            @p atom.shared.exch.b32 b, [a], b;
            add.u32 t, t, n; setp.lt.u32 p, t, 19200; @p bra NEXT;"""
        requests = [words for row in rows if (words := [word for word in row if word < 4096])]
        for options in "--block 32", "--block 128 --cpu baseline":
            _, load, store, atomic, _ = self.lines(body, options, "u32:words.txt", TILE)
            self.assertEqual(load["global_load_sectors"], sum(len({w // 8 for w in words}) for words in requests))
            self.assertEqual(store["shared_passes"], sum(longest_queue(set(words)) for words in requests))
            self.assertEqual(atomic["shared_passes"], sum(map(longest_queue, requests)))
            self.assertEqual(atomic["atomic_collisions"], sum(len(words) - len(set(words)) for words in requests))

    def test_constants_and_parameters_make_no_requests(self):
        counts = self.kernel("ld.const.u32 a, [c];", "--block 32", declarations=".const .u32 c;")["counts"]
        self.assertEqual([name for name, count in counts.items() if count and "requests" in name], [])

    def test_a_bulk_copy_is_one_request(self):
        body = "cp.async.bulk.global.shared::cta.bulk_group [x+16], [tile], 4096; cp.async.bulk.commit_group;"
        kernel = self.kernel(body + "cp.async.bulk.wait_group 0;", "", declarations=TILE)
        self.assertEqual([kernel["counts"][f"global_store_{what}"] for what in ("requests", "sectors")], [1, 129])
        self.assertEqual(kernel["estimates"]["memory_bytes"], 129 * 32)


def longest_queue(words):
    return max(Counter(word % 32 for word in words).values())


class Pairs(ProfileTest):
    def pair(self, sample, names, problem):
        kernels = self.sample(sample)
        slow, fast = (kernels[name] for name in names.split())
        self.assertEqual({line["problem"] for line in slow["worst_lines"]}, {problem})
        self.assertEqual(fast["worst_lines"], [])
        self.assertGreater(slow["estimates"]["least_seconds"], 1.2 * fast["estimates"]["least_seconds"])
        return slow, fast

    def test_the_branch_that_idles_lanes_longest_is_worst(self):
        body = """and.b32 a, t, 1; mov.u32 n, 60; setp.eq.u32 p, a, 0;
            OFTEN: @p bra SKIP; st.global.u32 [x], n;
            SKIP: sub.u32 n, n, 1; { .reg .pred q; setp.ne.u32 q, n, 0; @q bra OFTEN; }
            setp.ne.u32 p, t, 0; mov.u32 n, 2000; @p bra END;
            LONG: sub.u32 n, n, 1; setp.ne.u32 p, n, 0; @p bra LONG; END: ret;"""
        self.assertEqual(self.kernel(body, "--block 32")["worst_lines"][0]["instruction"], "@p bra END")

    def test_warps_that_queue_for_one_address(self):
        kernel = self.kernel("red.global.add.u32 [x], i;", "--grid 20000")
        self.assertEqual([line["problem"] for line in kernel["worst_lines"]], ["atomic_contention"])

    def test_coalescing(self):
        pair = self.pair("coalescing", "strided coalesced", "uncoalesced")
        self.assertEqual([kernel["counts"]["global_load_sectors"] for kernel in pair], [32 * 1024, 4 * 1024])
        self.assertEqual(pair[0]["worst_lines"][0]["instruction"], "ld.global.f32 x, [in]")

    def test_bank_conflicts(self):
        pair = self.pair("bank_conflicts", "conflicting padded", "bank_conflicts")
        self.assertEqual([kernel["counts"]["bank_conflicts"] for kernel in pair], [31 * 32 * 144, 0])
        self.assertEqual([kernel["estimates"]["bound_by"] for kernel in pair], ["shared_memory", "memory"])

    def test_branching(self):
        pair = self.pair("branching", "divergent uniform", "divergence")
        self.assertEqual([kernel["counts"]["divergent_branches"] for kernel in pair], [512, 0])
        self.assertEqual([kernel["active_lanes"] < 20 for kernel in pair], [True, False])

    def test_contention(self):
        pair = self.pair("contention", "with_atomics without_atomics", "atomic_contention")
        self.assertEqual([kernel["counts"]["atomic_collisions"] for kernel in pair], [31 * 1024, 0])
        self.assertEqual([kernel["estimates"]["atomics_in_series"] for kernel in pair], [32768, 0])

    def test_registers(self):
        few, many = self.pair("registers", "with_63_registers with_255_registers", "spills")
        self.assertEqual((few["estimates"]["registers"], many["counts"]["spill_store_bytes"]), (63, 0))
        self.assertGreaterEqual(many["estimates"]["registers"], 72)
        self.assertGreater(few["estimates"]["occupancy_percent"], many["estimates"]["occupancy_percent"])


class Schedules(ProfileTest):
    def test_the_whole_profile_is_the_same_on_any_number_of_threads(self):
        # These wait for other blocks or try again, as often as it takes.
        waiting = {"atomics64", "spin_lock"}
        for sample in sorted({file.parent.name for file in SAMPLES.glob("*/launch.toml")} - waiting):
            alone = self.sample(sample, "--threads 1")
            for options in "--threads 2", "--threads 16 --cpu baseline":
                self.assertEqual(self.sample(sample, options), alone, f"{sample} {options}")

    def test_counts_are_the_same_under_a_seed_and_beside_the_sanitizer(self):
        def counts(sample, options):
            return {name: kernel["ptx_lines"] for name, kernel in self.sample(sample, options).items()}

        for sample in "matrix_product", "histogram", "async_pipeline", "tensor_core_product":
            for options in "--schedule-seed 3", "--sanitize":
                self.assertEqual(counts(sample, options), counts(sample, ""), f"{sample} {options}")

    def test_only_the_ordinary_run_of_several_schedules_is_profiled(self):
        result = self.warpemu(f"run '{SAMPLES}/saxpy' --schedules 2 --profile-json /dev/stderr -q")
        self.assertEqual(json.JSONDecoder().raw_decode(result.stderr)[0]["kernels"][0]["launches"], 1)
