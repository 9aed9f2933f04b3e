"""Profiles of small kernels, and of the samples."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from harness import ProgramTest

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
FIRST_LINE = 5

Kernel = dict[str, Any]


def kernel_of(body: str, declarations: str = "") -> str:
    """`body` starts at FIRST_LINE, with the buffer in `x`, the thread in `t`, and its number in the grid in `i`."""
    return f"""{declarations}
.entry k(.param .u64 buffer) {{ .reg .u32 t, i, a, b, n; .reg .u64 x, at; .reg .f32 f; .reg .f64 d; .reg .pred p;
    ld.param.u64 x, [buffer]; mov.u32 t, %tid.x; mov.u32 i, %ctaid.x; mov.u32 n, %ntid.x;
    mad.lo.u32 i, i, n, t;
{body}
}}
"""


def counts_by_line(lines: list[dict[str, Any]]) -> dict[int, Counter[str]]:
    return {line["line"]: Counter(line["counts"]) for line in lines}


class ProfileTest(ProgramTest):
    def profile(self, line: str, status: int = 0) -> dict[str, Kernel]:
        self.warpemu(f"{line} --profile-json profile.json", status)
        return self.read_profile()

    def read_profile(self) -> dict[str, Kernel]:
        return {kernel["name"]: kernel for kernel in json.loads(Path("profile.json").read_text())["kernels"]}

    def sample(self, name: str, options: str = "") -> dict[str, Kernel]:
        return self.profile(f"run '{SAMPLES / name}' --save-dir . {options}")

    def kernel(self, body: str, options: str, buffer: str = "u32:4096", declarations: str = "") -> Kernel:
        Path("test.ptx").write_text(kernel_of(body, declarations))
        return self.profile(f"run test.ptx --buffer x={buffer} --args x {options}")["k"]

    def lines(self, body: str, options: str, buffer: str = "u32:4096", declarations: str = "") -> list[Counter[str]]:
        """The counts of each line of `body`."""
        found = counts_by_line(self.kernel(body, options, buffer, declarations)["ptx_lines"])
        return [found.get(FIRST_LINE + index, Counter()) for index in range(body.count("\n") + 1)]
