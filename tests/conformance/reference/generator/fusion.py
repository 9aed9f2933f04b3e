"""Which unsuffixed multiplications the GPU's compiler fuses with additions.

A body reads `a` to `f`, and leaves its results in `r0`, `r1` and so on. Arithmetic without a type takes the case's.
"""

from __future__ import annotations

import random
import re

from builder import Builder
from values import FORMATS, Column, join, width

THREADS = 64

ANY_TYPE = {
    "difference": "mul p0, a, b; sub r0, p0, c; mul p1, d, e; sub r1, f, p1;",
    "negated": "mul p0, a, b; neg p1, p0; add r0, p1, c; sub r1, d, p1; add r2, p0, e;",
    "negated and kept": "mul p0, a, b; neg r1, p0; add r0, r1, c;",
    "both operands": "mul p0, a, b; add r0, p0, p0; add r1, p0, c;",
    "factors overwritten": "mul a, a, b; mov b, d; add r0, a, c; add r1, a, b;",
    "single use first": "mul p0, a, b; mul p1, c, d; add r0, p0, e; add r1, p0, p1;",
    "fewer uses first": "mul p0, a, b; mul p1, c, d; add r0, p0, p1; add r1, p0, e; add r2, p0, a; add r3, p1, f;",
    "guarded over the product": "mul r0, a, b; @odd add r0, r0, c;",
    "guarded addition": "mul p0, a, b; mov r0, d; @!odd sub r0, c, p0;",
}

HALVES = {
    "flushing": "mul.ftz p0, a, b; sub.ftz r0, c, p0; mul.ftz p1, d, e; add r1, p1, f;",
    "clamping": "mul p0, a, b; add.sat r0, p0, c;",
}

SINGLE = HALVES | {
    "flushing negation": "mul p0, a, b; neg.ftz p1, p0; add r0, p1, c; mul.ftz p2, d, e; neg.ftz p3, p2; add.ftz r1, p3, f;",
    "constants": "mul p0, a, 0f40490fdb; add r0, p0, 0fbfc90fdb; mul p1, 0f40490fdb, 0f3f490fdb; add r1, p1, b;",
    "constants in registers": "mov p1, 0f40490fdb; mul p0, p1, 0f3f490fdb; add r0, p0, a;",
    "times one": "mul p0, a, b; mul p1, p0, 0fbf800000; add r0, p1, c; mul p2, d, 0f3f800000; mul p3, e, f; add r1, p2, p3;",
    "plain conversion": "mul p0, a, b; cvt.f32.f32 p1, p0; add r0, p1, c;",
    "same product twice": "mul p0, a, b; mul r1, a, b; add r0, p0, c;",
    "over an idle label": "mul p0, a, b;\nIDLE: add r0, p0, c;",
    "over a jump": "mul p0, a, b; bra ON;\nON: add r0, p0, c;",
    "over a guarded move": "mul p0, a, b; mov r1, e; @odd mov r1, d; add r0, p0, c;",
    "over a guarded load": "mul p0, a, b; mov r1, e; @odd ld.global.f32 r1, [e_at]; add r0, p0, c;",
    "over a guarded store": "mul p0, a, b; @odd st.global.f32 [e_at], e; add r0, p0, c;",
    "over a shuffle": "mul p0, a, b; shfl.sync.bfly.b32 r1, d, 1, 31, -1; add r0, p0, c;",
    "over an exact division": "mul p0, a, b; div.rn.f32 r1, d, e; add r0, p0, c;",
    "over an exact root": "mul p0, a, b; sqrt.rn.f32 r1, d; add r0, p0, c;",
    "over an exact reciprocal": "mul p0, a, b; rcp.rn.f32 r1, d; add r0, p0, c;",
    "over a 32-bit remainder": "mul p0, a, b; rem.u32 n, 999, t; cvt.rn.f32.u32 r1, n; add r0, p0, c;",
    "over a 64-bit remainder": "mul p0, a, b; cvt.u64.u32 %rd1, t; rem.u64 %rd1, 999, %rd1; cvt.rn.f32.u64 r1, %rd1; add r0, p0, c;",
    "used after a branch too": "mul p0, a, b; add r0, p0, c; mov r1, e; @odd bra ON; add r1, p0, d; st.global.f32 [e_at], e;\nON:",
    "approximate division": "div.approx.f32 p0, a, b; add r0, p0, c; div.approx.ftz.f32 p1, d, e; sub.ftz r1, f, p1;",
    "full division": "div.full.f32 p0, a, b; add r0, p0, c; sub r1, p0, d; div.full.ftz.f32 p1, d, e; add.ftz r2, f, p1;",
    "division by a constant": "div.full.f32 p0, a, 0f3fc90fdb; add r0, p0, c;",
    "quotient kept": "div.full.f32 r1, a, b; add r0, r1, c;",
    "quotient and product": "div.full.f32 p0, a, b; mul p1, c, d; add r0, p0, p1;",
    "reciprocal and product": "rcp.approx.f32 p0, a; mul p1, c, d; add r0, p0, p1; rcp.approx.ftz.f32 p2, b; mul.ftz p3, e, f; add.ftz r1, p2, p3;",
}


def case(b: Builder, name: str, kind: str, body: str) -> None:
    lane, _, pairs = kind.partition("x")
    form, bits = FORMATS[lane], width(kind)

    def column(tag: str) -> Column:
        rng = b.inputs.rng("fusion", kind, tag)
        draws = ([form.near(rng.uniform(-2, 2)) for _ in range(int(pairs or 1))] for _ in range(THREADS))
        return Column(kind, tuple(join(each, width(lane)) for each in draws))

    body = re.sub(r"\b((?:mul|add|sub|neg)(?:\.ftz|\.sat)?) ", rf"\1.{kind} ", body).replace("mov ", f"mov.b{bits} ")
    start = f".reg .b{bits} p<8>; .reg .pred odd; and.b32 n, t, 1; setp.ne.u32 odd, n, 0;"
    outs = dict.fromkeys(sorted(re.findall(r"\br\d+\b", body)), kind)
    b.add(f"fusion/{kind} {name}", f"{start}\n{body}", {tag: column(tag) for tag in "abcdef"}, outs)


def tangle(rng: random.Random) -> str:
    """Additions that compete for a few products."""
    factors = rng.sample([(x, y) for x in "abc" for y in "def"], rng.randint(2, 4))
    products = [f"p{k}" for k in range(len(factors))]
    pairs = [(x, y) for x in products for y in products if x < y] * 2 + [(x, y) for x in products for y in "af"]
    sums = dict.fromkeys(rng.sample(pairs, rng.randint(3, 6)))
    body = [f"mul {name}, {x}, {y};" for name, (x, y) in zip(products, factors)]
    body += [f"{rng.choice(('add', 'sub'))} r{k}, {', '.join(rng.sample(pair, 2))};" for k, pair in enumerate(sums)]
    return " ".join(body)


def fusion(b: Builder) -> None:
    for kind in ("f32", "f64", "f16", "f16x2", "bf16", "bf16x2"):
        for name, body in (ANY_TYPE | {"f32": SINGLE, "f16": HALVES, "f16x2": HALVES}.get(kind, {})).items():
            case(b, name, kind, body)
    for number in range(40):
        case(b, f"tangle {number}", "f32", tangle(random.Random(number)))


PARTS = (fusion,)
