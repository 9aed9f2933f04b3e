"""What the tests of differences have in common."""

import os
from pathlib import Path
from unittest import mock

from harness import ProgramTest

SAMPLES = Path(__file__).resolve().parents[2] / "samples"

# Thread i of the grid has x[i] in %f1 and %r1, and the address of y[i] in %y.
PROLOGUE = """.version 8.0
.target sm_90
.address_size 64
{functions}
.visible .entry test(.param .u64 x, .param .u64 y) {{
    .reg .b32 %r<8>, %i, %t; .reg .f32 %f<8>; .reg .b64 %x, %y, %d<4>; .reg .pred %p<4>; .shared .b32 tile[64];
    ld.param.u64 %x, [x]; ld.param.u64 %y, [y];
    mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mov.u32 %r0, %ntid.x; mad.lo.u32 %i, %i, %r0, %t;
    mad.wide.u32 %x, %i, 4, %x; mad.wide.u32 %y, %i, 4, %y; ld.global.f32 %f1, [%x]; ld.global.u32 %r1, [%x];
"""
FIRST_LINE = 10


class PlantingTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, WARPEMU_GPU_DRIVER=os.environ["WRONG_DRIVER"]))

    def plant(self, mistake, variable="MISTAKE"):
        os.environ[variable] = mistake

    def write(self, *lines, name="a.ptx", functions=""):
        """The first of the lines is FIRST_LINE."""
        Path(name).write_text(PROLOGUE.format(functions=functions) + "".join(f"{line}\n" for line in lines) + "}\n")

    def differs(self, line, *parts):
        errors = self.warpemu(line, 1).stderr
        for part in parts:
            self.assertIn(part, errors)
        return errors


def job(kind="u32", grid=2, x="iota"):
    array = f"{kind}:{64 * grid}"
    return f"diff a.ptx --grid {grid} --block 64 --buffer x={array}:{x} --buffer y={array} --args x,y"
