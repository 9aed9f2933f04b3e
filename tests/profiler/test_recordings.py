"""The profiler against what Nsight Compute has counted on an H100."""

import csv
import itertools
import sys
from collections import Counter
from pathlib import Path

import patterns
from support import ProfileTest

HERE = Path(__file__).resolve().parent
# The machine code of these joins neighbouring accesses to shared memory into wide ones.
WIDENED = {"sgemm", "bitonic", "softmax", "radix"}
# The machine code of this one has more loads, each with fewer lanes.
REARRANGED = {"spmv"}


def read_table(name):
    with (HERE / name).open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [{key: int(value) if value.isdigit() else value for key, value in row.items()} for row in rows]


class Recordings(ProfileTest):
    def profile_python(self, code):
        Path("program.py").write_text(f"import sys\nsys.path.append({str(HERE)!r})\nfrom patterns import *\n{code}")
        self.warpemu(f"exec --profile-json profile.json {sys.executable} -B program.py")
        return self.read_profile()

    def test_sectors_passes_and_conflicts_of_each_pattern(self):
        rows = {f"case{index}": row for index, row in enumerate(read_table("patterns.tsv"))}
        launches = [(entry, patterns.Case(row["kernel"], row["pattern"])) for entry, row in rows.items()]
        entries = {entry: case.kernel for entry, case in launches}
        kernels = self.profile_python(f"launch_all('libcuda.so.1', {launches}, {entries})")
        ptx = patterns.module_of(entries).splitlines()
        for entry, row in rows.items():
            with self.subTest(kernel=row["kernel"], pattern=row["pattern"]):
                found = Counter()
                for line in kernels[entry]["ptx_lines"]:
                    found.update(by_column(ptx[line["line"] - 1], Counter(line["counts"])))
                self.check_pattern(found, row)

    def check_pattern(self, found, row):
        kernel, name = row.pop("kernel"), row.pop("pattern")
        # The GPU also spends passes on starting a block.
        row["shared_passes"] -= row.pop("shared_misc_passes")
        tolerances = {}
        if name.startswith("random"):
            # Atomics that collide, among many lines, are now and then split a little further.
            tolerances = {"global_atom_sectors": 0.005, "global_red_sectors": 0.005}
        if kernel.startswith("copy"):
            # A copy's passes also depend on how its data arrive from global memory.
            del row["shared_passes"]
            tolerances = {} if name in patterns.NAMED else {"shared_conflicts": 0.08}
        for column, count in row.items():
            self.assertAlmostEqual(found[column], count, delta=count * tolerances.get(column, 0), msg=column)

    def test_the_benchmarks_kernels(self):
        kernels = self.profile_python("for name in WORKLOADS: launch_workload('libcuda.so.1', name)")
        for row in read_table("workloads.tsv"):
            with self.subTest(kernel=row["kernel"]):
                self.check_counts(kernels[row["kernel"]]["counts"], row)
                self.check_estimates(kernels[row["kernel"]]["estimates"], row)

    def check_counts(self, counts, row):
        ops = {"store": "st", "atomic": "red"} | ({} if row["kernel"] in REARRANGED else {"load": "ld"})
        for (kind, op), what in itertools.product(ops.items(), ("requests", "sectors")):
            self.assertEqual(counts[f"global_{kind}_{what}"], row[f"global_{op}_{what}"])
        self.assertAlmostEqual(
            counts["global_load_sectors"], row["global_ld_sectors"], delta=row["global_ld_sectors"] / 200
        )
        if row["kernel"] not in WIDENED:
            self.assertEqual(counts["shared_passes"], row["shared_passes"])
        if row["kernel"] != "bitonic":
            self.assertEqual(counts["bank_conflicts"], row["shared_passes"] - row["fewest_shared_passes"])

    def check_estimates(self, estimates, row):
        for cache, reads, tolerance in ("l1", "global_ld_sectors", 0.04), ("l2", "l2_reads", 0.2):
            rate = row[f"{cache}_hits"] / max(row[reads], 1)
            self.assertAlmostEqual(estimates[cache]["hit_rate"] or 0, rate, delta=tolerance)
        # Machine code does some pairs of integer instructions in one.
        self.assertLess(estimates["least_seconds"] * 1e9, 1.03 * row["nanoseconds"])


def by_column(text, counts):
    """What one line of a pattern's kernel adds to the table's columns."""
    words = text.replace(";", " ").replace(".", " ").split()
    names = {"ld": "ld", "ldmatrix": "ld", "st": "st", "stmatrix": "st", "atom": "atom", "red": "atom", "cp": "cp"}
    op = next((names[word] for word in words if word in names), "")
    found = {
        "global_ld_sectors": counts["global_load_sectors"],
        "global_st_sectors": counts["global_store_sectors"],
        # The line that has either kind of global atomic has both.
        "global_atom_sectors": counts["global_atomic_sectors"] / 2,
        "global_red_sectors": counts["global_atomic_sectors"] / 2,
        f"local_{op}_sectors": counts["local_sectors"],
        "shared_passes": counts["shared_passes"],
        "shared_conflicts": counts["bank_conflicts"],
    }
    if op != "cp":
        found |= {f"shared_{op}_passes": counts["shared_passes"], f"shared_{op}_conflicts": counts["bank_conflicts"]}
    return found
