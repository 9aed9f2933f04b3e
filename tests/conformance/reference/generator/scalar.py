"""Instructions that work on one thread's registers: integer, bits, compare, float, approx, half, cvt, video."""

from __future__ import annotations

import itertools
import math
import random

from builder import Builder, forms, vector
from values import FORMATS, Column, Table, changed, paired, rows_of, width

INTEGERS = "u16 u32 u64 s16 s32 s64".split()
BITS = "b16 b32 b64".split()
HALVES = "f16 f16x2 bf16 bf16x2".split()
ROUND = "rn rz rm rp"
ORDERED = "eq ne lt le gt ge"


def raw(kind: str) -> str:
    """The name under which operands of a type are drawn: signed and unsigned types share theirs."""
    return "b" + kind[1:] if kind[0] in "us" else kind


def integer(b: Builder) -> None:
    table = b.inputs.table
    for kind in INTEGERS + ["u16x2", "s16x2"]:
        two = table(raw(kind), raw(kind))
        for opcode in (*forms("add sub", "- sat", kind), *forms("min max", "- relu", kind)):
            b.one("integer", opcode, kind, two)
    for kind in INTEGERS:
        bits, wide = raw(kind), f"{kind[0]}{2 * width(kind)}"
        for opcode in forms("mul mul24", "lo hi", kind):
            b.one("integer", opcode, kind, table(bits, bits))
        for opcode in (*forms("mad mad24", "lo hi hi.sat", kind), f"sad.{kind}"):
            b.one("integer", opcode, kind, table(bits, bits, bits))
        if width(kind) < 64:
            b.one("integer", f"mul.wide.{kind}", wide, table(bits, bits))
            b.one("integer", f"mad.wide.{kind}", wide, table(bits, bits, raw(wide)))
        for opcode in forms("abs neg", kind):
            b.one("integer", opcode, kind, table(bits))
        for opcode in forms("div rem", kind):
            b.one("integer", opcode, kind, changed(table(bits, bits, count=512), "b", lambda x: x or 7))
            b.one("quirks", opcode, kind, changed(table(bits, bits), "b", lambda x: 0), note="by zero")
    for opcode in forms("dp4a dp2a.lo dp2a.hi", "u32 s32", "u32 s32"):
        b.one("integer", opcode, "b32", table("b8x4" if "4a" in opcode else "b16x2", "b8x4", "b32"))


def carry(b: Builder) -> None:
    """The carry flag comes in from `k` and goes out to `flag` through instructions of the same family."""
    put = {"add": "add.cc.u32 %r1, k, 0xffffffff;", "sub": "sub.cc.u32 %r1, 0, k;"}
    get = {"add": "addc.u32 flag, 0, 0;", "sub": "subc.u32 flag, 0, 0;"}
    stems = "add.cc addc addc.cc sub.cc subc subc.cc mad.lo.cc mad.hi.cc madc.lo madc.hi madc.lo.cc madc.hi.cc"
    for stem, kind in itertools.product(stems.split(), ("u32", "s32", "u64", "s64")):
        ins = b.inputs.table(*[raw(kind)] * (3 if "mad" in stem else 2))
        family = "sub" if "sub" in stem else "add"
        body = f"{put[family]} {stem}.{kind} d, {', '.join(ins)}; {get[family]}"
        ins = ins | {"k": b.inputs.column("0..1", rows_of(ins))}
        b.add(f"integer/{stem}.{kind}", body, ins, {"d": kind, "flag": "b32"})
    two = b.inputs.table("b32", "b32")
    for first, second in (("add", "sub"), ("sub", "add")):
        body = f"{first}.cc.u32 d, a, b; {get[second]}"
        b.add(f"quirks/{first}.cc.u32 [flag read by {second}c]", body, two, {"d": "b32", "flag": "b32"})
    for op, kind in itertools.product(("add", "sub"), ("u32", "u64")):
        ins = {
            name: Column(raw(kind), c.values[:256] * 2, 4) for name, c in b.inputs.table(raw(kind), raw(kind)).items()
        }
        steps = (f"{op}.cc", f"{op}c.cc", f"{op}c.cc", f"{op}c")
        body = " ".join(f"{step}.{kind} d{k}, a{k}, b{k};" for k, step in enumerate(steps))
        b.add(f"integer/{op}c.cc.{kind} [four words]", body, ins, {"d": f"{kind}*4"})
        if op == "add":
            body = """mul.lo.T d0, a0, b0; mul.hi.T d1, a0, b0; mad.lo.cc.T d1, a1, b0, d1; madc.hi.T d2, a1, b0, 0;
                mad.lo.cc.T d1, a0, b1, d1; madc.hi.cc.T d2, a0, b1, d2; addc.T d3, 0, 0;
                mad.lo.cc.T d2, a1, b1, d2; madc.hi.T d3, a1, b1, d3;""".replace(
                "T", kind
            )
            b.add(f"integer/madc.hi.cc.{kind} [two-word product]", body, ins, {"d": f"{kind}*4"})
    ins = b.inputs.table("b32", "b32", "pred", "0..1")
    body = "add.cc.u32 %r1, e, 0xffffffff; mov.b32 d, 7; @c add.cc.u32 d, a, b; addc.u32 flag, 0, 0;"
    b.add("integer/add.cc.u32 [guard keeps the flag]", body, ins, {"d": "b32", "flag": "b32"})


def bits(b: Builder) -> None:
    table, words = b.inputs.table, b.inputs.table("b32", "b32", "b32")
    for kind in BITS + ["pred"]:
        for opcode in forms("and or xor", kind):
            b.one("bits", opcode, kind, table(kind, kind))
        for opcode in forms("not cnot brev", kind):
            b.one("bits", opcode, kind, table(kind))
    for kind in BITS + INTEGERS:
        value = raw(kind)
        for opcode in forms("shl shr", kind):
            b.one("bits", opcode, kind, table(value, "count"))
        for opcode in forms("popc clz bfind bfind.shiftamt", kind):
            b.one("bits", opcode, "u32", table(value))
        for group, span, note in (("bits", "field", ""), ("quirks", "count", "position or length above 255")):
            field = dict(zip("ceab", table(span, span, value, value, count=512).values()))
            b.one(group, f"bfe.{kind}", kind, {"a": field["a"], "b": field["c"], "c": field["e"]}, note=note)
            b.one(group, f"bfi.{kind}", kind, dict(sorted(field.items())), note=note)
    for lut in (
        0x00,
        0x01,
        0x0F,
        0x1B,
        0x2D,
        0x3C,
        0x47,
        0x6A,
        0x80,
        0x96,
        0xA8,
        0xB4,
        0xCA,
        0xD8,
        0xE8,
        0xF0,
        0xFE,
        0xFF,
    ):
        b.one("bits", "lop3.b32", "b32", words, f"d, a, b, c, {lut:#04x}")
    for opcode, lut in itertools.product(forms("lop3", "and or", "b32"), (0x80, 0x3C, 0x08)):
        operands = f"d|p, a, b, c, {lut:#04x}, e"
        b.add(
            f"bits/{opcode} {operands}",
            f"{opcode} {operands};",
            table("b32", "b32", "b32", "pred"),
            {"d": "b32", "p": "pred"},
        )
    for mode in ("clamp", "wrap"):
        for opcode in forms("shf", "l r", mode, "b32"):
            b.one("bits", opcode, "b32", table("b32", "b32", "count"))
        b.one("bits", f"bmsk.{mode}.b32", "b32", table("count", "count"))
        for kind in ("u32", "s32"):
            b.one("bits", f"szext.{mode}.{kind}", kind, table("b32", "count"))
    b.one("bits", "fns.b32", "b32", table("b32", "0..31", "-33..33", count=512))
    b.one("bits", "fns.b32", "b32", table("b32", "0..31", "-2..2", count=512), note="near offsets")
    for opcode in forms("prmt.b32", "- f4e b4e rc8 ecl ecr rc16"):
        b.one("bits", opcode, "b32", {name: b.inputs.noise("b32", 256, tag=name) for name in "abc"})
    for kind in BITS + INTEGERS + ["f32", "f64", "pred"]:
        b.one("bits", f"mov.{kind}", kind, table(raw(kind)))
    for whole, count in ((16, 2), (32, 2), (32, 4), (64, 2), (64, 4), (128, 2), (128, 4)):
        part, kind = f"b{whole // count}", f"b{whole}"
        b.one("bits", f"mov.{kind}", kind, {"a": b.inputs.noise(part, 128, count)}, f"d, {vector('a', count)}")
        b.one("bits", f"mov.{kind}", f"{part}*{count}", {"a": b.inputs.noise(kind, 128)}, f"{vector('d', count)}, a")
    for (kind, part), operands in itertools.product((("b32", "b16"), ("b64", "b32")), ("{d, _}, a", "{_, d}, a")):
        b.one("bits", f"mov.{kind}", part, table(kind), operands, "high half" if operands[1] == "_" else "low half")
    body = ".reg .v4 .b32 v; mov.v4.b32 v, {a0, a1, a2, a3}; mov.b32 d0, v.w; mov.b32 d1, v.x; mov.b32 d2, v.b; mov.b32 d3, v.g;"
    b.add("bits/mov.v4.b32 [vector register]", body, {"a": b.inputs.noise("b32", 128, 4)}, {"d": "b32*4"})


def compare(b: Builder) -> None:
    table = b.inputs.table
    for kind in BITS + INTEGERS + ["f32", "f64"] + HALVES:
        floating = "f" in kind
        tests = {"u": f"{ORDERED} lo ls hi hs", "s": ORDERED, "b": "eq ne"}.get(kind[0])
        tests = f"{ORDERED} equ neu ltu leu gtu geu num nan" if floating else tests
        three = table(raw(kind), raw(kind), "pred", count=320 if floating else 256)
        two = {name: three[name] for name in "ab"}
        results = ["u32", "s32", kind] if "x2" in kind else ["u32", "s32", "f32", "f16", "bf16"]
        results += ["u16", "s16"] * (kind in ("f16", "bf16"))
        for turn, stem in enumerate(forms(tests, "- and or xor", "- ftz" if floating else "-")):
            logic = any(word in ("and", "or", "xor") for word in stem.split("."))
            ins, negated = three if logic else two, logic and turn % 3 == 0
            sources = "a, b, !c" if negated else ", ".join(ins)
            group = "half" if kind in HALVES else "compare"
            targets = ["p"] if kind in ("f16", "bf16") else ["p|q"] if logic or "x2" in kind else ["p", "p|q"]
            for target in targets:
                text, outs = f"setp.{stem}.{kind} {target}, {sources}", dict.fromkeys(target.split("|"), "pred")
                name = text if negated or target != "p" else text.split()[0]
                b.add(f"{group}/{name}", text + ";", ins, outs, optional=True)
            for result in results:
                b.one(
                    "half" if result in HALVES else group,
                    f"set.{stem}.{result}.{kind}",
                    result,
                    ins,
                    f"d, {sources}" * negated,
                )
    for kind in BITS + INTEGERS + ["f32", "f64"]:
        b.one("compare", f"selp.{kind}", kind, table(raw(kind), raw(kind), "pred"))
        for opcode, selector in (
            (f"slct.{kind}.s32", "b32"),
            (f"slct.{kind}.f32", "f32"),
            (f"slct.ftz.{kind}.f32", "f32"),
        ):
            b.one("compare", opcode, kind, table(raw(kind), raw(kind), selector))
    for opcode in forms("testp", "finite infinite number notanumber normal subnormal", "f32 f64"):
        b.one("compare", opcode, "pred", table(opcode[-3:]))


def arithmetic(b: Builder, group: str, opcodes, kind: str, arity: int) -> None:
    for opcode in opcodes:
        b.one(group, opcode, kind, b.inputs.arithmetic(kind, arity))
        b.one("quirks", opcode, kind, b.inputs.payloads(kind, arity), note="NaN payloads")


def floating(b: Builder) -> None:
    for kind, ftz, sat in (("f32", "- ftz", "- sat"), ("f64", "-", "-")):
        arithmetic(b, "float", forms("add sub mul", f"- {ROUND}", ftz, sat, kind), kind, 2)
        arithmetic(b, "float", forms("fma mad", ROUND, ftz, sat, kind), kind, 3)
        arithmetic(b, "float", (*forms("div", ROUND, ftz, kind), f"copysign.{kind}"), kind, 2)
        arithmetic(b, "float", (*forms("rcp sqrt", ROUND, ftz, kind), *forms("abs neg", ftz, kind)), kind, 1)
        arithmetic(b, "float", forms("min max", ftz, "- NaN", "- xorsign.abs", kind), kind, 2)
    for kind in HALVES:
        ftz, sat = ("-", "-") if "bf" in kind else ("- ftz", "- sat")
        arithmetic(b, "half", forms("add sub mul", "- rn", ftz, sat, kind), kind, 2)
        arithmetic(
            b, "half", (*forms("fma.rn", ftz, f"{sat} relu", kind), *forms("fma.rn.oob", "- relu", kind)), kind, 3
        )
        arithmetic(b, "half", forms("abs neg", ftz, kind), kind, 1)
        arithmetic(b, "half", forms("min max", ftz, "- NaN", "- xorsign.abs", kind), kind, 2)


def approx(b: Builder) -> None:
    """A tolerance is the documented error plus one rounding, so a correctly rounded result passes."""

    def add(opcode: str, tolerance: dict, draw, note: str = "", edges=()) -> None:
        kind = opcode.split(".")[-1]
        lane = kind.removesuffix("x2")
        form, rng = FORMATS[lane], b.inputs.rng(opcode[:3], lane, note)
        rows = [(bits,) for bits in edges] + [(draw(form, rng),) for _ in range(512 - len(edges))]
        ins = b.inputs.build([lane], rows)
        b.one("approx", opcode, kind, paired(ins) if kind != lane else ins, note=note, tolerance=tolerance)
        if not note:  # zeros, infinities and NaN have exact results
            rows = [(bits,) for bits in (0, form.sign, form.inf, form.sign | form.inf, form.nan)]
            rows += [
                (bits,)
                for bits in (1, form.normal - 1, form.sign | form.normal >> 1)
                if "ftz" in opcode and lane != "f64"
            ]
            ins = b.inputs.build([lane], rows, None, 64)
            b.one("approx", opcode, kind, paired(ins) if kind != lane else ins, note="special values")

    def uniform(low: float, high: float):
        return lambda form, rng: form.near(rng.uniform(low, high) * rng.choice((1, 1, 1, 1 / 64 if low < 0 else 1)))

    def positive(form, rng) -> int:
        return form.draw(rng, *rng.choice(((None, None), (None, None), (-4, 4), (None, 1 - form.bias)))) % form.sign

    single = FORMATS["f32"]
    edges = single.edges()
    for ftz in ("", ".ftz"):
        add(f"rcp.approx{ftz}.f32", {"ulp": 1}, lambda form, rng: form.draw(rng), edges=edges)
        add(f"sqrt.approx{ftz}.f32", {"rel": 2**-23 + 2**-24, "ulp": 1}, positive, edges=edges)
        add(f"rsqrt.approx{ftz}.f32", {"rel": 2**-22.9 + 2**-24, "ulp": 1}, positive, edges=edges)
        add(f"ex2.approx{ftz}.f32", {"ulp": 2}, uniform(-152, 130), edges=edges)
        add(f"lg2.approx{ftz}.f32", {"abs": 2**-22, "rel": 2**-22 + 2**-24}, positive, edges=edges)
        add(f"lg2.approx{ftz}.f32", {"abs": 2**-22 + 2**-25}, uniform(0.5, 2), "0.5 to 2")
        for op in ("sin", "cos"):
            quarters = [single.near(k * math.pi / 2) for k in range(-3, 4)] + edges[:10]
            add(f"{op}.approx{ftz}.f32", {"abs": 2**-20.5 + 2**-25}, uniform(-6.283, 6.283), edges=quarters)
            add(f"{op}.approx{ftz}.f32", {"abs": 2**-14.7}, uniform(-314.1, 314.1), "up to 100 pi")
        pairs = b.inputs.arithmetic("f32", 2)
        rows = list(zip(pairs["a"].values, pairs["b"].values))
        if ftz:  # an error within the bound may carry a quotient across the flush threshold
            rows = [
                (x, y)
                for x, y in rows
                if not y % single.sign or not 0.99 < abs(single.value(x) / single.value(y)) * 2**126 < 1.01
            ]
        large = range(single.near(2.0**126) + 1, single.inf)
        usual = [(x, y) for x, y in rows if y % single.sign not in large and not 0 < y % single.sign < single.normal]
        b.one("approx", f"div.full{ftz}.f32", "f32", b.inputs.build(["f32"] * 2, rows), tolerance={"ulp": 2})
        b.one("approx", f"div.approx{ftz}.f32", "f32", b.inputs.build(["f32"] * 2, usual), tolerance={"ulp": 2})
        huge = b.inputs.build(["f32"] * 2, [(x, y) for x, y in rows if y % single.sign in large])
        b.one("approx", f"div.approx{ftz}.f32", "f32", huge, note="divisor above 2^126", tolerance={"ulp": 2})
    add("tanh.approx.f32", {"rel": 2**-11}, uniform(-10, 10), edges=edges)
    # The ISA gives the f64 forms no bound. The .ftz ones keep 20 fraction bits.
    wide = FORMATS["f64"].edges()
    add("rcp.approx.ftz.f64", {"rel": 2**-19}, lambda form, rng: form.draw(rng, None, 1020), edges=wide)
    add("rsqrt.approx.ftz.f64", {"rel": 2**-19}, positive, edges=wide)
    add("rsqrt.approx.f64", {"ulp": 2}, positive, edges=wide)
    for x2 in ("", "x2"):
        half, brain = FORMATS["f16"].edges(), FORMATS["bf16"].edges()
        add(f"tanh.approx.f16{x2}", {"abs": 2**-10.987, "ulp": 1}, uniform(-6, 6), edges=half)
        add(f"tanh.approx.bf16{x2}", {"abs": 2**-8, "ulp": 1}, uniform(-6, 6), edges=brain)
        add(f"ex2.approx.f16{x2}", {"rel": 2**-9.9, "ulp": 1}, uniform(-26, 17), edges=half)
        add(f"ex2.approx.ftz.bf16{x2}", {"rel": 2**-7, "ulp": 1}, uniform(-130, 130), edges=brain)


def cvt(b: Builder) -> None:
    inputs = b.inputs
    integers, floats = ["u8", "s8"] + INTEGERS, ["f16", "bf16", "f32", "f64"]

    def sources(source: str, result: str, whole: bool = True) -> Table:
        if source in integers:
            return inputs.from_integer(width(source))
        if result in integers:
            return inputs.to_integer(source)
        form = FORMATS[source]
        if whole:
            return changed(inputs.to_integer(source), "a", lambda x: form.nan if x % form.sign > form.inf else x)
        return inputs.to_float(source, result)

    def to_float(opcode: str, result: str, ins: Table, nans: Table) -> None:
        b.one("cvt", opcode, result, ins)
        if opcode not in ("cvt.f32.f32", "cvt.f64.f64"):  # these keep a payload only when optimised to a move
            b.one("quirks", opcode, result, nans, note="NaN payloads")

    for result, source in itertools.product(integers + floats, repeat=2):
        rounding = "- rni rzi rmi rpi rn rz rm rp" if source in floats else f"- {ROUND}" if result in floats else "-"
        for opcode in forms("cvt", rounding, "- ftz" if "f32" in (result, source) else "-", "- sat", result, source):
            ins = sources(source, result, whole=opcode[6:8] == "i.")
            if result in floats and source in floats:
                to_float(opcode, result, ins, inputs.payloads(source, 1))
            else:
                b.one("cvt", opcode, result, ins)
    for result, register in itertools.product(integers, (16, 32, 64)):
        if register > width(result):
            for stem, source in (
                ("cvt", "s8"),
                ("cvt", "u16"),
                ("cvt", "s32"),
                ("cvt", "u64"),
                ("cvt.sat", "s64"),
                ("cvt.rzi", "f32"),
                ("cvt.rni", "f64"),
            ):
                b.one(
                    "cvt",
                    f"{stem}.{result}.{source}",
                    f"b{register}",
                    sources(source, result),
                    note=f"d is b{register}",
                )
            for stem, kind in (("cvt", "s32"), ("cvt", "u64"), ("cvt.sat", "u8"), ("cvt.rn", "f32")):
                b.one("cvt", f"{stem}.{kind}.{result}", kind, inputs.from_integer(register), note=f"a is b{register}")
    for lane in ("f16", "bf16", "tf32", "e4m3", "e5m2"):
        one, nans = inputs.to_float("f32", lane), inputs.payloads("f32", 1)
        two = one | {"b": Column("f32", one["a"].values[::-1])}
        for stem in forms("cvt", "rn rz rna", "- relu", "- satfinite"):
            if lane == "tf32" or stem.count(".") > 1 and lane[0] != "e":
                to_float(f"{stem}.{lane}.f32", lane, one, nans)
            if lane != "tf32":
                to_float(f"{stem}.{lane}x2.f32", f"{lane}x2", two, inputs.payloads("f32", 2))
            if lane[0] == "e":
                to_float(
                    f"{stem}.{lane}x2.f16x2",
                    f"{lane}x2",
                    paired(inputs.to_float("f16", lane)),
                    inputs.payloads("f16x2", 1),
                )
                every = inputs.build([f"{lane}x2"], [(n | (n * 7 + 3) % 256 << 8,) for n in range(256)])
                b.one("cvt", f"{stem}.f16x2.{lane}x2", "f16x2", every)
    near = inputs.table("-300..300", "-20..20", "b32", count=128)
    far = inputs.from_integer(32)["a"].values
    ins = {
        "a": near["a"].values + near["b"].values + far,
        "b": near["b"].values + near["a"].values + far[::-1],
        "c": near["c"].values * 4,
    }
    ins = {name: Column("b32", values) for name, values in ins.items()}
    for kind in ("u16", "s16"):
        b.one("cvt", f"cvt.pack.sat.{kind}.s32", "b32", {name: ins[name] for name in "ab"})
    for kind in ("u2", "s2", "u4", "s4", "u8", "s8"):
        b.one("cvt", f"cvt.pack.sat.{kind}.s32.b32", "b32", ins)


def departs_from_isa(opcode: str, operands: str) -> bool:
    """Scalar video forms of the kinds for which the GPU does not compute what the ISA defines."""
    op, result, *words = opcode.split(".")
    if op[-1] in "24":
        return False
    if op == "vmad":
        whole = [kind for kind, operand in zip(words, operands.split(", ")[1:3]) if "." not in operand]
        return ("sat" in words or "shr" in opcode) and (result == "u32" or "u32" in whole)
    if operands.startswith("d.") and ("sat" in words or operands.startswith("d.h1")):
        return True
    if words[-1] in ("min", "max") and result == "u32" and op != "vset":
        return True
    return "sat" in words and (op == "vshl" or result == "u32" and op in ("vadd", "vsub", "vabsdiff"))


def video(b: Builder) -> None:
    """Every type combination in plain form, and a fixed sample of selectors, merges and secondary operations."""
    pick, sign = random.Random("video"), "u32 s32"
    words, counts = b.inputs.table("b32", "b32", "b32", count=256), b.inputs.table("b32", "count", "b32", count=320)
    parts, seen = ["", ".b0", ".b1", ".b2", ".b3", ".h0", ".h1"], set()

    def add(opcode: str, ins: Table, operands: str = "") -> None:
        if (opcode, operands) not in seen:
            seen.add((opcode, operands))
            b.one("quirks" if departs_from_isa(opcode, operands) else "video", opcode, "b32", ins, operands)

    families = [(list(forms(op, sign, sign, sign, "- sat")), words) for op in "vadd vsub vabsdiff vmin vmax".split()]
    families += [(list(forms(op, sign, sign, "u32", "- sat", "clamp wrap")), counts) for op in ("vshl", "vshr")]
    for opcodes, ins in families + [(list(forms("vset", sign, sign, ORDERED)), words)]:
        for opcode in opcodes:
            add(opcode, {name: ins[name] for name in "ab"})
        for _ in range(6):
            sources = [f"a{pick.choice(parts)}, b{pick.choice(parts)}" for _ in range(3)]
            add(pick.choice(opcodes), {name: ins[name] for name in "ab"}, f"d, {sources[0]}")
            add(f"{pick.choice(opcodes)}.{pick.choice(('add', 'min', 'max'))}", ins, f"d, {sources[1]}, c")
            add(pick.choice(opcodes), ins, f"d{pick.choice(parts[1:])}, {sources[2]}, c")
    for opcode in forms(
        "vmad", ("u32.u32.u32", "s32.s32.s32", "s32.u32.s32", "s32.s32.u32"), "- po", "- sat", "- shr7 shr15"
    ):
        x, y, z = (
            ("", "", "")
            if ".po" in opcode
            else pick.choice((("", "", ""), ("-", "", ""), ("", "-", ""), ("", "", "-"), ("-", "-", "")))
        )
        if "shr" not in opcode and "sat" not in opcode:
            add(opcode, words)
        add(opcode, words, f"d, {x}a{pick.choice(parts)}, {y}b{pick.choice(parts)}, {z}c")
    for lanes, letter, kind in ((2, "h", "b16x2"), (4, "b", "b8x4")):
        ins = b.inputs.table(kind, kind, "b32", count=256)
        families = [
            list(forms(f"{op}{lanes}", sign, sign, sign, "- sat add"))
            for op in "vadd vsub vavrg vabsdiff vmin vmax".split()
        ]
        for opcodes in families + [list(forms(f"vset{lanes}", sign, sign, ORDERED, "- add"))]:
            for opcode in opcodes:
                if not ("u32" in opcode and "s32" in opcode) or pick.random() < 0.25:
                    add(opcode, ins)
            for _ in range(6):
                mask = "".join(map(str, sorted(pick.sample(range(lanes), pick.randint(1, lanes)), reverse=True)))
                x, y = ("".join(str(pick.randrange(2 * lanes)) for _ in range(lanes)) for _ in "ab")
                add(pick.choice(opcodes), ins, f"d.{letter}{mask}, a.{letter}{x}, b.{letter}{y}, c")


# group, opcode, result, operands, then operand lists with immediates
SAMPLES = (
    (
        "integer",
        "add.s32",
        "s32",
        "b32 b32",
        "a, 1",
        "a, -2147483648",
        "0x7fffffff, b",
        "a, 017",
        "a, 0b1011",
        "a, 4000000000U",
    ),
    (
        "integer",
        "add.u32",
        "u32",
        "b32 b32",
        "a, (3 + 4) * 5 - (1 << 4)",
        "a, ~7 & 0xff",
        "a, 7 > 3 ? 10 : 20",
        "a, -7 / 2",
        "a, -8 >> 1",
    ),
    ("integer", "add.s64", "s64", "b64 b64", "a, -1", "a, 0xffffffff", "a, 0x8000000000000000", "a, -4294967297"),
    ("integer", "add.s16", "s16", "b16 b16", "a, -1", "a, 0x8001"),
    ("integer", "sub.s32", "s32", "b32 b32", "0, b", "100, b", "a, -5"),
    ("integer", "mul.lo.s32", "s32", "b32 b32", "a, -3", "a, 65536"),
    ("integer", "mul.hi.u32", "u32", "b32 b32", "a, 0xcccccccd", "a, -1"),
    ("integer", "mul.hi.s64", "s64", "b64 b64", "a, 0x6666666666666667", "a, -7"),
    ("integer", "mul.wide.s32", "s64", "b32 b32", "a, -4", "a, 0x80000000"),
    ("integer", "mul.wide.u32", "u64", "b32 b32", "a, -4", "a, 12"),
    ("integer", "mul.wide.u16", "u32", "b16 b16", "a, -21845"),
    ("integer", "mad.lo.s32", "s32", "b32 b32 b32", "a, 1664525, 1013904223", "a, b, -1"),
    ("integer", "mad.wide.s32", "s64", "b32 b32 b64", "a, -8, c", "a, b, -4294967296"),
    ("integer", "div.s32", "s32", "b32", "a, 7", "a, -8", "a, -1"),
    ("integer", "div.u64", "u64", "b64", "a, 10", "a, 0x100000001"),
    ("integer", "rem.s32", "s32", "b32", "a, 16", "a, -3"),
    ("integer", "rem.u16", "u16", "b16", "a, 10"),
    ("integer", "min.u32", "u32", "b32 b32", "a, -2", "255, b"),
    ("integer", "max.s16", "s16", "b16 b16", "a, -128"),
    ("bits", "and.b32", "b32", "b32 b32", "a, -16", "0xff00, b"),
    ("bits", "xor.b64", "b64", "b64 b64", "a, -9223372036854775808"),
    ("bits", "or.b16", "b16", "b16 b16", "a, -256"),
    ("bits", "xor.pred", "pred", "pred pred", "a, 1", "a, 0", "a, !b"),
    ("bits", "shl.b32", "b32", "b32 count", "a, 31", "a, 32", "1, b"),
    ("bits", "shl.b64", "b64", "b64 count", "a, 33", "a, 64", "-1, b"),
    ("bits", "shr.s32", "s32", "b32 count", "a, 31", "a, 40", "-256, b"),
    ("bits", "shr.u16", "u16", "b16 count", "a, 15", "a, 16"),
    ("bits", "shf.l.wrap.b32", "b32", "b32 b32 count", "a, a, 7", "a, b, 45"),
    ("bits", "bfe.s32", "s32", "b32 field field", "a, 4, 8", "a, 28, 8", "a, 3, 0"),
    ("bits", "bfe.u64", "u64", "b64 field field", "a, 52, 11", "a, 60, 10"),
    ("bits", "bfi.b32", "b32", "b32 b32 field field", "a, b, 8, 8", "a, b, 30, 5"),
    ("bits", "prmt.b32", "b32", "b32 b32 b32", "a, b, 0x5410", "a, 0, 0x0123", "a, b, 0x8c9f"),
    ("bits", "mov.b32", "b32", "b32", "0f3FC00000", "-1", "WARP_SZ"),
    ("bits", "mov.b64", "b64", "b32", "{a, 7}", "0d400921FB54442D18"),
    ("bits", "mov.f32", "f32", "f32", "0f7FC12345", "0.1", "0d3FB999999999999A", "1e-40"),
    ("bits", "mov.f64", "f64", "f64", "0.1", "-1.5e300", "1.0 / 3.0"),
    ("bits", "mov.pred", "pred", "pred", "-1", "0"),
    ("compare", "setp.lt.s32", "pred", "b32 b32", "a, 0", "-1, b"),
    ("compare", "setp.gt.u64", "pred", "b64 b64", "a, -2", "a, 4294967295"),
    ("compare", "setp.eq.s16", "pred", "b16 b16", "a, -1", "a, 65535"),
    ("compare", "setp.geu.f32", "pred", "f32 f32", "a, 0f00000000", "a, 0f7F800000"),
    ("compare", "selp.b32", "b32", "b32 b32 pred", "1, 0, c", "-1, b, c"),
    ("compare", "selp.f64", "f64", "f64 f64 pred", "a, 0d3FF0000000000000, c"),
    ("float", "add.f32", "f32", "f32 f32", "a, 0f3F800000", "a, 0f00000001", "a, -2.5"),
    ("float", "sub.rz.f32", "f32", "f32 f32", "0f3F800000, b"),
    ("float", "mul.f32", "f32", "f32 f32", "a, 0f3FB8AA3B", "a, 0.1", "a, 0f00000000"),
    ("float", "mul.ftz.f32", "f32", "f32 f32", "a, 0f3F000000", "a, 0f00400000"),
    ("float", "fma.rn.f32", "f32", "f32 f32 f32", "a, 0f3EAAAAAB, c", "a, b, 0fBF800000", "a, 0f40400000, 0f4B400000"),
    ("float", "div.rn.f32", "f32", "f32 f32", "a, 0f40400000", "0f3F800000, b", "a, 0f40800000"),
    ("float", "max.f32", "f32", "f32 f32", "a, 0f00000000"),
    ("float", "add.f64", "f64", "f64 f64", "a, 0d4338000000000000", "a, 0.1"),
    ("float", "mul.rp.f64", "f64", "f64 f64", "a, 0d3FD5555555555555"),
    ("float", "fma.rn.f64", "f64", "f64 f64 f64", "a, 0d3FF71547652B82FE, c"),
    ("half", "add.f16", "f16", "f16 f16"),
    ("half", "fma.rn.bf16x2", "bf16x2", "bf16x2 bf16x2 bf16x2"),
    ("cvt", "cvt.rzi.s32.f32", "s32", "f32", "0fC0200000"),
    ("cvt", "cvt.rn.f32.s32", "f32", "b32", "16777217"),
    ("cvt", "cvt.s64.s32", "s64", "b32", "-5"),
)


def variants(b: Builder) -> None:
    """Immediate operands, and guards: where the guard is false, `d` keeps the value it was loaded with."""
    for group, opcode, result, names, *lists in SAMPLES:
        names = names.split()
        ins = b.inputs.arithmetic(names[0], len(names)) if group in ("float", "half") else b.inputs.table(*names)
        ins = {name: Column(column.kind, column.values[:256]) for name, column in ins.items()}
        for operands in lists:
            used = {name: c for name, c in ins.items() if name in operands.replace("!", "").strip("{}").split(", ")}
            b.add(
                f"{group}/{opcode} d, {operands}",
                f"{opcode} d, {operands};",
                used,
                {"d": result},
                block=256 if used else 32,
            )
        if not (
            group == "integer" and opcode.startswith(("div", "rem")) or opcode == "mov.b64"
        ):  # these lack a plain form here
            old = b.inputs.column("pred", 256, tag="d") if result == "pred" else b.inputs.noise(result, 256)
            more = {"g": b.inputs.column("pred", 256), "d": old}
            for guard, note in (("@g", "guard"), ("@!g", "negated guard")):
                b.add(f"{group}/{opcode} [{note}]", f"{guard} {opcode} d, {', '.join(ins)};", ins | more, {"d": result})


PARTS = (integer, carry, bits, compare, floating, approx, cvt, video, variants)
