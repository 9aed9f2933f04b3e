"""What the sanitizer does with its findings. tests/sanitizer/ has what it finds."""

import json
import os
import signal
import subprocess
from pathlib import Path

from harness import PROGRAM, ProgramTest

RACY = """\
.version 8.0
.target sm_90
.address_size 64
.file 1 "/src/my sum.cu"
.file 2 "/usr/include/helper.h"
.global .u32 total;
.func bump()
{
    .reg .u32 v;
    mov.u32 v, %ctaid.x;
    .loc 1 12 3
    .loc 2 70 1, function_name bump, inlined_at 1 12 3
    st.global.u32 [total], v;
}
.entry sum()
{
    .loc 1 30 3
    call bump;
}
"""
SKIPPING = """\
.version 8.0
.target sm_90
.address_size 64
.global .u32 total;
.entry skip()
{
    .reg .pred p;
    .reg .u32 t;
    mov.u32 t, %tid.x;
    setp.lt.u32 p, t, 32;
    @p bar.sync 0;
    red.global.add.u32 [total], 1;
}
"""
RUN = "run racy.ptx --grid 5 --block 1 --threads 1"


class Sanitizer(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        Path("racy.ptx").write_text(RACY)

    def test_a_report_names_both_accesses_once(self) -> None:
        report = self.warpemu(f"{RUN} --sanitize", 1).stderr
        self.assertEqual(report.count("error:"), 1)
        for part in (
            "/src/my sum.cu:12: error: race between blocks",
            "store by block (1,0,0), thread (0,0,0) of kernel 'sum'",
            "earlier store by block (0,0,0)",
            "racy.ptx:13: st.global.u32 [total], v",
            "at /usr/include/helper.h:70\n    inlined at /src/my sum.cu:12",
            "in 'bump', called at racy.ptx:18\n    at /src/my sum.cu:30",
            "help: ",
            "grid-race on 'total', 4 times",
        ):
            self.assertIn(part, report)

    def test_a_skipped_barrier_names_what_came_after(self) -> None:
        Path("skip.ptx").write_text(SKIPPING)
        self.assertIn("went on to an atomic of 4 bytes", self.warpemu("run --sanitize skip.ptx --block 64", 1).stderr)

    def test_choosing_checks(self) -> None:
        self.assertEqual(self.warpemu(RUN).stderr, "")
        self.warpemu("run --sanitize racy.ptx --grid 2 --block 1", 1)
        self.warpemu(f"{RUN} --sanitize=race", 1)
        self.warpemu(f"{RUN} --sanitize=false")
        self.warpemu(RUN, 1, env={**os.environ, "WARPEMU_SANITIZE": "1"})
        self.fails(f"{RUN} --sanitize=rase", "--sanitize", "did you mean 'race'?")
        self.fails(f"{RUN} --sanitize-json out.json", "needs --sanitize")

    def test_json_and_sarif(self) -> None:
        self.warpemu(f"{RUN} --sanitize --sanitize-json out.json --sanitize-sarif out.sarif", 1)
        document = json.loads(Path("out.json").read_text())
        (finding,) = document["findings"]
        self.assertEqual(document["version"], 1)
        self.assertEqual((finding["kind"], finding["variable"], finding["count"]), ("grid-race", "total", 4))
        self.assertEqual([event["block"] for event in finding["events"]], [[1, 0, 0], [0, 0, 0]])
        self.assertEqual([frame["ptx"]["line"] for frame in finding["events"][0]["stack"]], [13, 18])
        (result,) = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
        self.assertEqual(
            result["locations"][0]["physicalLocation"],
            {"artifactLocation": {"uri": "file:///src/my%20sum.cu"}, "region": {"startLine": 12}},
        )
        self.fails(f"{RUN} --sanitize --sanitize-json missing/out.json", "missing/out.json")

    def test_suppressions(self) -> None:
        rules = {"race:total": 0, "grid-race:my sum.cu:12": 0, "*:bu*": 0, "race:sum": 0}
        for rule, status in {**rules, "warp-race:total": 1, "race:my sum.cu:13": 1}.items():
            Path("known.txt").write_bytes(f"\ufeff# Known\r\nversion: 1\r\n{rule}\r\n".encode())
            self.warpemu(f"{RUN} --sanitize --suppressions known.txt", status)
        Path("known.txt").write_text("race:total\r\n", "utf-16")
        self.warpemu(f"{RUN} --sanitize --suppressions known.txt")
        Path("known.txt").write_text("\ntotal\n")
        self.fails(f"{RUN} --sanitize --suppressions known.txt", "known.txt:2: expected KIND:PATTERN")
        self.fails(f"{RUN} --sanitize --suppressions absent.txt", "absent.txt")

    def test_a_suppression_of_no_kind_is_refused(self) -> None:
        Path("known.txt").write_text("*-race:x\nfault:x\nmemory:x\nraces:*\n")
        self.fails(f"{RUN} --sanitize --suppressions known.txt", "known.txt:4: ", "did you mean 'race'?")

    def test_exec_hears_from_children(self) -> None:
        script = f"'{PROGRAM} {RUN}; {PROGRAM} {RUN}; exit $0'"
        self.warpemu(f"exec --sanitize --sanitize-json out.json sh -c {script} 0", 1)
        self.assertEqual([found["count"] for found in json.loads(Path("out.json").read_text())["findings"]], [4, 4])
        self.warpemu(f"exec --sanitize sh -c {script} 7", 7)
        self.prints("exec --sanitize echo --sanitize", "--sanitize")

    def test_exec_passes_signals_both_ways(self) -> None:
        self.warpemu("exec --sanitize sh -c 'kill -USR1 $$'", -signal.SIGUSR1)
        command = [PROGRAM, "exec", "--sanitize", "sh", "-c", "echo; exec sleep 100"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            process.stdout.readline()
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
