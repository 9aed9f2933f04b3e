"""Ways for one warp to touch memory, the kernels that do so, and their launch through any CUDA driver."""

import ctypes
import random
import string
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1] / "bench"
sys.path.append(str(BENCH))
import workloads  # noqa: E402
from backends import Cuda, Driver  # noqa: E402

WORKLOADS = {name: BENCH / folder for folder in ("kernels", "varied") for name in workloads.read_tables(BENCH / folder)}
WORKLOAD_SCALE = 0.25
SPAN = 16384
IDLE = -1
MOST_PATTERNS = 60

# Which element each lane takes, or None.
Pattern = list[int | None]


@dataclass(frozen=True)
class Case:
    """One launch, with a block of one warp for each of its patterns."""

    kernel: str  # A key of BODIES.
    name: str  # A key of NAMED, "all named", or "random" and a number.

    def patterns(self) -> list[Pattern]:
        whole_warps = self.kernel.startswith("matrix")
        if self.name.startswith("random"):
            draw = random.Random(f"{self.kernel} {self.name}")
            return [random_pattern(draw, may_idle=not whole_warps) for _ in range(MOST_PATTERNS)]
        named = [list(map(NAMED[name], range(32))) for name in (NAMED if self.name == "all named" else [self.name])]
        return [pattern for pattern in named if not whole_warps or None not in pattern]

    def offsets(self) -> list[int]:
        size = 16 if self.kernel.startswith("matrix") else int(self.kernel.lstrip(string.ascii_letters))
        return [IDLE if index is None else index * size % SPAN for pattern in self.patterns() for index in pattern]


def plain_body(size: int) -> str:
    """A load and a store in each space, and atomics where the size has them. Each needs the one before."""
    suffix, values = {1: ("u8", "a"), 2: ("u16", "a"), 4: ("u32", "a"), 8: ("v2.u32", "{a, b}")}.get(
        size, ("v4.u32", "{a, b, c, d}")
    )
    shared_atomic, global_atomics = {
        4: ("atom.shared.add.u32 a, [s], a;", "atom.global.add.u32 a, [g], a; red.global.add.u32 [g], a;"),
        8: (
            "mov.b64 w, {a, b}; atom.shared.exch.b64 w, [s], w; mov.b64 {a, b}, w;",
            "mov.b64 w, {a, b}; atom.global.add.u64 w, [g], w; red.global.add.u64 [g], w; mov.b64 {a, b}, w;",
        ),
    }.get(size, ("", ""))
    return f"""
    ld.volatile.shared.{suffix} {values}, [s];
    st.volatile.shared.{suffix} [s], {values};
    {shared_atomic}
    mad.lo.u32 l, a, zero, l;
    st.local.{suffix} [l], {values};
    add.u32 l, l, zero;
    ld.local.{suffix} {values}, [l];
    {global_atomics}
    st.global.{suffix} [g], {values};
    mad.wide.u32 g, a, zero, g;
    ld.global.{suffix} {values}, [g];
    {KEEP}"""


def matrix_body(count: int) -> str:
    values = "{" + ", ".join("abcd"[:count]) + "}"
    return f"""
    ldmatrix.sync.aligned.m8n8.x{count}.shared.b16 {values}, [s];
    add.u32 a, a, zero;
    stmatrix.sync.aligned.m8n8.x{count}.shared.b16 [s], {values};
    {KEEP}"""


# The store never happens, but the compiler must load all four values to find that out.
KEEP = """xor.b32 a, a, b; xor.b32 c, c, d; xor.b32 a, a, c; and.b32 a, a, zero;
    setp.ne.u32 p, a, 0; @p st.global.u32 [g], a;"""
BODIES = {f"plain{size}": plain_body(size) for size in (1, 2, 4, 8, 16)}
BODIES |= {f"matrix{count}": matrix_body(count) for count in (1, 2, 4)}
BODIES |= {f"copy{size}": f"cp.async.ca.shared.global [s], [g], {size}; cp.async.wait_all;" for size in (4, 8, 16)}
# The compiler has an instruction of its own for adding 1.
BODIES["count4"] = "red.shared.add.u32 [s], 1;"
BODIES["ticket4"] = f"atom.shared.add.u32 a, [s], 1; {KEEP}"
# Odd lanes go to shared memory, and even ones to global memory.
BODIES[
    "generic4"
] = f"""cvt.u64.u32 w, s; cvta.shared.u64 w, w;
    mov.u32 a, %laneid; and.b32 a, a, 1; setp.ne.u32 p, a, zero; selp.b64 w, w, g, p;
    ld.u32 a, [w];
    {KEEP}"""


def module_of(entries: dict[str, str]) -> str:
    """`entries` gives each entry's name and its key in BODIES."""
    text = ".version 8.0\n.target sm_90\n.address_size 64\n"
    for name, kernel in entries.items():
        text += f"""
.visible .entry {name}(.param .align 2 .b8 offsets[{64 * MOST_PATTERNS}], .param .u64 buffer, .param .u32 nothing)
{{
    .shared .align 128 .b8 tile[{SPAN}];
    .local .align 16 .b8 own[256];
    .reg .b32 a, b, c, d, s, l, offset, zero;
    .reg .b64 g, w;
    .reg .pred p;
    mov.u32 a, %laneid;
    mov.u32 b, %ctaid.x;
    mad.lo.u32 a, b, 32, a;
    mov.u64 w, offsets;
    mad.wide.u32 w, a, 2, w;
    ld.param.s16 offset, [w];
    setp.eq.s32 p, offset, {IDLE};
    @p ret;
    ld.param.u32 zero, [nothing];
    ld.param.u64 g, [buffer];
    mad.wide.u32 g, offset, 1, g;
    mov.u32 s, tile;
    add.u32 s, s, offset;
    mov.u32 l, own;
    and.b32 a, offset, 255;
    add.u32 l, l, a;
    mov.u32 b, 0; mov.u32 c, 0; mov.u32 d, 0;
    {BODIES[kernel]}
    ret;
}}
"""
    return text


NAMED: dict[str, Callable[[int], int | None]] = {
    "contiguous": lambda lane: lane,
    "shifted by 1": lambda lane: lane + 1,
    "broadcast": lambda lane: 5,
    "stride 2": lambda lane: 2 * lane,
    "stride 32": lambda lane: 32 * lane,
    "pairs": lambda lane: lane // 2,
    "lanes 2 apart share": lambda lane: lane // 4 * 2 + lane % 2,
    "halves share": lambda lane: lane % 16,
    "quarters share": lambda lane: lane % 8,
    "one lane": lambda lane: 3 if lane == 21 else None,
    "first half": lambda lane: lane if lane < 16 else None,
    "first quarter, stride 8": lambda lane: 8 * lane if lane < 8 else None,
    "even lanes": lambda lane: None if lane % 2 else lane,
    "even lanes, packed": lambda lane: None if lane % 2 else lane // 2,
    "stride 3": lambda lane: 3 * lane,
    "stride 4": lambda lane: 4 * lane,
    "stride 33": lambda lane: 33 * lane,
    "reversed": lambda lane: 31 - lane,
    "interleaved halves": lambda lane: lane % 16 * 2 + lane // 16,
    "pairs, stride 32": lambda lane: lane // 2 * 32,
    "pairs but one": lambda lane: lane // 2 + (40 if lane == 31 else 0),
    "pairs, then lanes 2 apart": lambda lane: lane // 2 if lane < 16 else lane // 4 * 2 + lane % 2,
    "lanes 3 apart share": lambda lane: lane // 4 * 2 + (lane ^ lane >> 1) % 2,
    "lanes 4 apart share": lambda lane: lane // 8 * 4 + lane % 4,
    "two addresses in a bank": lambda lane: lane % 2 * 128,
    "last quarter": lambda lane: lane if lane >= 24 else None,
}


def random_pattern(draw: random.Random, may_idle: bool) -> Pattern:
    """Lanes often share with a neighbour, or are idle, since that is where wide accesses have rules of their own."""
    reach, stride = draw.choice((2, 4, 16, 32, 64, 256)), draw.choice((1, 1, 1, 2, 4))
    elements: Pattern = [draw.randrange(reach) * stride for _ in range(32)]
    if partner := draw.choice((0, 0, 1, 2, 3)):
        elements = [elements[min(lane, lane ^ partner)] for lane in range(32)]
    masks = (0, 0, draw.getrandbits(32), draw.getrandbits(32) | draw.getrandbits(32), 0xFF << 8 * draw.randrange(4))
    idle = draw.choice(masks) & ~(1 << draw.randrange(32)) if may_idle else 0
    return [None if idle >> lane & 1 else element for lane, element in enumerate(elements)]


def launch_all(library: str, launches: Iterable[tuple[str, Case]], entries: dict[str, str]) -> None:
    """Launches each case as the entry beside it. `entries` is as for `module_of`."""
    driver = Driver(library)
    module, function = driver.load(module_of(entries).encode()), ctypes.c_void_p()
    buffer, zero = ctypes.c_uint64(driver.upload(bytes(SPAN))), ctypes.c_uint32(0)
    for entry, case in launches:
        offsets = (ctypes.c_int16 * (32 * MOST_PATTERNS))(*case.offsets())
        pointers = (ctypes.c_void_p * 3)(ctypes.addressof(offsets), ctypes.addressof(buffer), ctypes.addressof(zero))
        driver.call("cuModuleGetFunction", ctypes.byref(function), module, entry.encode())
        driver.call("cuLaunchKernel", function, len(case.patterns()), 1, 1, 32, 1, 1, 0, None, pointers, None)
        driver.call("cuCtxSynchronize")


def launch_workload(library: str, name: str) -> None:
    """Launches one of the benchmark's kernels once."""
    folder = WORKLOADS[name]
    backend = Cuda(workloads.build(folder, name, workloads.read_tables(folder)[name], WORKLOAD_SCALE), library)
    backend.load()
    backend.launch(1)
