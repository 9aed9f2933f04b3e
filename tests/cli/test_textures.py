"""Textures and surfaces in launch files. Their arithmetic is checked against a GPU in tests/conformance/textures."""

from pathlib import Path

from harness import ProgramTest

KERNEL = """.version 7.8
.target sm_90
.address_size 64
.global .texref picture;
.global .surfref canvas;
.entry run(.param .u64 handle, .param .u64 out) {{
  .reg .b64 %h, %o; .reg .b32 %r<4>; .reg .pred %p;
  ld.param.u64 %h, [handle]; ld.param.u64 %o, [out];
  mov.b32 %r0, 0; mov.b32 %r1, 0; mov.b32 %r2, 0; mov.b32 %r3, 0;
  {code};
  st.global.v4.b32 [%o], {{%r0, %r1, %r2, %r3}};
}}
"""
JOB = """version = 1
ptx = "t.ptx"
print = "out"
[buffers]
x = "{buffer}"
out = "{result}:4"
[{section}.t]
buffer = "x"
{keys}
[[launch]]
args = ["{argument}", "out"]
"""
RESULT = "{%r0, %r1, %r2, %r3}"
FETCH = f"tex.2d.v4.f32.f32 {RESULT}, [%h, {{1.5, 1.5}}]"
LOAD = "suld.b.2d.b32.trap %r0, [%h, {4, 1}]"


def job(code: str, keys: str = "", buffer: str = "f32:2x3:iota", **changes: str) -> str:
    section = "surfaces" if code.startswith("su") else "textures"
    parts = {"section": section, "result": "f32", "argument": "t", **changes}
    Path("t.ptx").write_text(KERNEL.format(code=code))
    Path("t.toml").write_text(JOB.format(buffer=buffer, keys=keys, **parts))
    return "run t.toml"


class Textures(ProgramTest):
    def gives(self, line: str, values: str) -> None:
        self.prints(line, f"out = {values}")

    def faults(self, line: str, *parts: str) -> None:
        for part in parts:
            self.assertIn(part, self.warpemu(line, 1).stderr)

    def test_the_geometry_follows_the_shape_of_the_buffer(self) -> None:
        self.gives(job(FETCH), "4 0 0 0")
        self.gives(job(FETCH, "channels = 2", "f32:2x3x2:iota"), "8 9 0 0")
        self.gives(job(FETCH, "channels = 2", "f32:2x6:iota"), "8 9 0 0")
        self.gives(job(FETCH, "size = [3, 2]", "f32:6:iota"), "4 0 0 0")
        volume = f"tex.3d.v4.f32.f32 {RESULT}, [%h, {{2.5, 0.5, 1.5, 0.0}}]"
        self.gives(job(volume, "", "f32:2x2x3:iota"), "8 0 0 0")

    def test_layers_faces_levels_and_linear_memory(self) -> None:
        layer = f"mov.b32 %r0, 2; tex.a1d.v4.f32.f32 {RESULT}, [%h, {{%r0, 1.5}}]"
        self.gives(job(layer, 'geometry = "a1d"', "f32:3x4:iota"), "9 0 0 0")
        below = f"tex.cube.v4.f32.f32 {RESULT}, [%h, {{0.0, -1.0, 0.0, 0.0}}]"
        self.gives(job(below, 'geometry = "cube"', "f32:6x1x1:iota"), "3 0 0 0")
        between = f"tex.level.1d.v4.f32.f32 {RESULT}, [%h, {{0.9}}], 1.25"
        self.gives(job(between, 'size = 4\nlevels = 3\nlevel-filter = "linear"', "f32:7:iota"), "5.25 0 0 0")
        self.gives(job(f"tex.1d.v4.f32.s32 {RESULT}, [%h, {{5}}]", 'geometry = "linear"'), "5 0 0 0")

    def test_sampling(self) -> None:
        self.gives(job(FETCH, "normalized-values = true", "u8:2x2:255"), "1 0 0 0")
        self.gives(job(FETCH, "", "s16:2x2:-7", result="s32"), "-7 0 0 0")
        self.gives(job(FETCH, 'address = ["clamp", "border"]\nborder = 2.5', "f32:1x3:iota"), "2.5 0 0 0")

    def test_references(self) -> None:
        self.gives(job(FETCH.replace("%h", "picture"), 'variable = "picture"'), "4 0 0 0")
        self.gives(job(f"mov.u64 %h, picture; {FETCH}", 'variable = "picture"'), "4 0 0 0")
        self.gives(job(LOAD.replace("%h", "canvas"), 'variable = "canvas"'), "4 0 0 0")
        kinds = "mov.u64 %h, canvas; istypep.surfref %p, %h; selp.b32 %r0, 1, 0, %p; istypep.texref %p, %h"
        self.gives(job(f"{kinds}; selp.b32 %r1, 1, 0, %p", result="u32"), "1 0 0 0")
        self.faults(job(FETCH.replace("%h", "picture")), "no texture is bound to 'picture'")

    def test_attributes_have_the_numbers_of_the_manual(self) -> None:
        names = ("array_size", "filter_mode", "channel_data_type", "channel_order")
        code = "; ".join(f"txq.{name}.b32 %r{n}, [%h]" for n, name in enumerate(names))
        self.gives(job(code, 'geometry = "a1d"\nfilter = "linear"', result="u32"), f"2 1 {0x10DE} {0x10B0}")

    def test_a_wrong_handle_is_explained(self) -> None:
        self.faults(job(FETCH, argument="0"), "0x0 is not the handle of a texture")
        self.faults(job(FETCH, argument="0xffffffffffffffff"), "is not the handle of a texture")
        self.faults(job(FETCH, argument="x"), "a texture is needed, but this is an address in 'x'")
        self.faults(job(FETCH, section="surfaces"), "a texture is needed, but this is a surface")
        self.faults(job(LOAD, section="textures"), "a surface is needed, but this is a texture")

    def test_a_wrong_place_on_a_surface_is_explained(self) -> None:
        self.faults(job(LOAD.replace("4, 1", "12, 1")), "byte 12 of row 1 is outside the surface (2 rows of 12 bytes)")
        self.faults(job(LOAD.replace("4, 1", "1, 1")), "x counts bytes", "1 is not a multiple")
        self.faults(job(LOAD, "", "f32:6"), "the access is .2d, but the surface is .1d")
        self.gives(job("suld.b.2d.v2.b64.clamp {%h, %h}, [%h, {0, 1}]"), "0 0 0 0")

    def test_nonsense_is_refused(self) -> None:
        for keys, buffer, complaint in (
            ('filter = "liner"', "f32:4", "linear"),
            ("chanels = 2", "f32:4", "channels"),
            ("channels = 3", "u8:2x2x3", "1, 2 or 4 channels"),
            ("channels = 0", "f32:4", "1, 2 or 4 channels"),
            ("", "f64:4", "the buffer is f64"),
            ("size = [3, 3]", "f32:8", "takes 36 bytes, but the buffer has 32"),
            ("size = 0", "f32:8", "1 to 131072 texels"),
            ('geometry = "cube"', "f32:6x2x3", "square"),
            ("levels = 2", "f32:6", "needs a 'size'"),
            ("size = 4\nlevels = 4", "f32:7", "1 to 3 levels"),
            ('address = "wrap"', "f32:4", "need normalized coordinates"),
            ('filter = "linear"', "u8:4", "needs floats or normalized values"),
            ('variable = "pictur"', "f32:4", "picture"),
        ):
            with self.subTest(keys=keys, buffer=buffer):
                self.fails(job(FETCH, keys, buffer), "t.toml:", complaint)
