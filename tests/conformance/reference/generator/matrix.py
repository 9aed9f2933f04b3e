"""Tensor-core instructions: mma, mma.sp, wmma, ldmatrix, stmatrix, movmatrix and wgmma.

Floating-point forms come twice: 'exact' holds small values whose sums never round, 'random' has a tolerance.
Every element of an operand is drawn alike, so no fragment layout is assumed here.
"""

from __future__ import annotations

import itertools
import re

from builder import Builder, forms, vector
from corners import CORNERS
from values import FORMATS, Column, join, width

WARPS = 2


def elements(b: Builder, kind: str, style: str, words: int, tag: str, per: int = 0) -> Column:
    """`words` registers' worth of packed elements. The tag 'c' marks an accumulator."""
    rng, bits = b.inputs.rng("elements", kind, style, tag), width(kind)
    form = FORMATS.get("f32" if kind == "tf32" else kind)
    places = itertools.count()

    def draw() -> int:
        if not form:  # some accumulators sit close enough to a limit to overflow
            return (
                rng.choice((rng.getrandbits(32), 2**31 + rng.randint(-300, 300), rng.randint(-999, 999)))
                if bits == 32
                else rng.getrandbits(bits)
            )
        if style in CORNERS:
            return CORNERS[style](rng, form, tag, next(places))
        if style == "exact":
            return form.near(rng.randint(-16, 16) / 4 if tag == "c" else rng.randint(-4, 4) / 2)
        if style == "random":
            return form.near(rng.uniform(-1, 1)) & (-1 << 13 if kind == "tf32" else -1)
        if style == "special values" and rng.random() < 0.06:
            return rng.choice(form.edges())
        if style == "subnormals":
            return form.draw(rng, -2, 1) if tag == "b" else form.draw(rng, None, 1 - form.bias)
        return form.draw(rng, -5, 3)

    holder = kind if kind in ("f32", "f64") else f"{kind}x2" if kind in ("f16", "bf16") else "b32"
    return Column(holder, tuple(join((draw() for _ in range(max(32 // bits, 1))), bits) for _ in range(words)), per)


def styles(a: str, c: str, d: str, k: int) -> list[tuple[str, dict | None]]:
    """With operands below 1, the tolerance admits the exact sum of the k + 1 addends."""
    if a not in FORMATS:
        return [("", None)]
    precision = 10 if "f16" in (c, d) else FORMATS[d].fraction
    steps = {10: 4, 23: k + 1, 52: 4 * (k + 1)}[precision]
    return [("exact", None), ("random", {"abs": steps * 2.0**-precision, "ulp": 2})]


def share(rows: int, columns: int, kind: str, threads: int = 32) -> int:
    return rows * columns * width(kind) // max(width(kind), 32) // threads


def operand_types(opcode: str) -> list[str]:
    return re.findall(r"\.(b?f16|t?f32|f64|e\dm\d|[su]\d+|b1)(?=\.|$)", opcode)


def metadata(b: Builder, kind: str, threads: int, ordered: bool = True) -> Column:
    """Which elements of a sparse A are kept: each nibble holds two positions."""
    rng = b.inputs.rng("metadata")
    nibbles = (
        (0b0100, 0b1110)
        if kind == "tf32"
        else (0b0100, 0b1000, 0b1100, 0b1001, 0b1101, 0b1110) + (1, 2, 3, 6, 7, 11) * (not ordered)
    )
    return Column("b32", tuple(join(rng.choices(nibbles, k=8), 4) for _ in range(threads)))


def dimensions(opcode: str) -> tuple[int, ...]:
    return tuple(map(int, re.search(r"m(\d+)n(\d+)k(\d+)", opcode).groups()))


def mma_case(
    b: Builder,
    opcode: str,
    style: str,
    tolerance: dict | None,
    group: str = "matrix",
    selector: int = 0,
    ordered: bool = True,
) -> None:
    m, n, k = dimensions(opcode)
    d, x, y, c = operand_types(opcode)
    sparse, threads = ".sp" in opcode, 8 if (m, k, x) == (8, 4, "f16") else 32
    counts = {"a": share(m, k >> sparse, x, threads), "b": share(k, n, y, threads), "c": share(m, n, c, threads)}
    ins = {
        name: elements(b, kind, style, 32 * WARPS * counts[name], name, counts[name])
        for name, kind in zip("abc", (x, y, c))
    }
    results = share(m, n, d, threads)
    operands, notes = [vector("d", results)] + [vector(name, count) for name, count in counts.items()], [style]
    if sparse:
        ins["e"] = metadata(b, x, 32 * WARPS, ordered)
        operands += ["e", str(selector)]
        notes += [f"selector {selector}"] + ["unordered metadata"] * (not ordered)
    name = f"{group}/{opcode} [{', '.join(filter(None, notes))}]".removesuffix(" []")
    b.add(
        name,
        f"{opcode} {', '.join(operands)};",
        ins,
        {"d": f"{d.replace('f16', 'f16x2')}*{results}"},
        tolerance=tolerance,
        optional=True,
    )


def mma(b: Builder) -> None:
    def both(head: str, shapes: str, *tail: str) -> list[str]:
        return list(forms(head, "sync.aligned", shapes, "row.col", *tail))

    eight = "e4m3 e5m2"
    dense = list(forms("mma.sync.aligned.m8n8k4", "row col", "row col", "f16 f32", "f16.f16", "f16 f32"))
    dense += both("mma", "m16n8k8 m16n8k16", "f16.f16.f16.f16 f32.f16.f16.f32 f32.bf16.bf16.f32") + both(
        "mma", "m16n8k4 m16n8k8", "f32.tf32.tf32.f32"
    )
    dense += [op for kind in ("f16", "f32") for op in both("mma", "m16n8k16 m16n8k32", kind, eight, eight, kind)]
    dense += both("mma", "m8n8k4 m16n8k4 m16n8k8 m16n8k16", "- rn rz rm rp", "f64.f64.f64.f64")
    dense += both("mma", "m8n8k16 m16n8k16 m16n8k32", "- satfinite", "s32", "u8 s8", "u8 s8", "s32")
    dense += both("mma", "m8n8k32 m16n8k32 m16n8k64", "- satfinite", "s32", "u4 s4", "u4 s4", "s32")
    dense += both("mma", "m8n8k128 m16n8k128 m16n8k256", "s32.b1.b1.s32", "xor and", "popc")
    head = "mma.sp mma.sp::ordered_metadata"
    sparse = both(head, "m16n8k16 m16n8k32", "f16.f16.f16.f16 f32.f16.f16.f32 f32.bf16.bf16.f32") + both(
        head, "m16n8k8 m16n8k16", "f32.tf32.tf32.f32"
    )
    sparse += both(head, "m16n8k64", "f32", eight, eight, "f32") + both(
        head, "m16n8k32 m16n8k64", "- satfinite", "s32", "u8 s8", "u8 s8", "s32"
    )
    sparse += both(head, "m16n8k64 m16n8k128", "- satfinite", "s32", "u4 s4", "u4 s4", "s32")
    for opcode in dense + sparse:
        d, x, _, c = operand_types(opcode)
        k = dimensions(opcode)[2]
        for style, tolerance in styles(x, c, d, k):
            selectors = (
                {16: 64 // k, 32: 32 // k, 8: 64 // k, 4: 128 // k}[width(x)]
                if opcode in sparse and style != "random"
                else 1
            )
            for selector in range(selectors):
                mma_case(b, opcode, style, tolerance, selector=selector)
        if opcode in sparse and "::" not in opcode and x == "f16":
            mma_case(b, opcode, "exact", None, "quirks", ordered=False)
        if (
            opcode in dense
            and x in FORMATS
            and ".row.col" in opcode
            and c == d
            and not re.search(r"e4m3.e5m2|e5m2.e4m3|\.r[nmp]\.", opcode)
        ):
            for style in ("wide range", "subnormals") + ("special values",) * (x != "f64"):
                mma_case(b, opcode, style, None, "quirks")


def wmma(b: Builder) -> None:
    """Fragments are opaque, so a case loads A, B and C from memory, multiplies and stores D."""
    square = ("m16n16k16", "m8n32k16", "m32n8k16")
    kinds = [(shape, "f16", c, d, "") for shape in square for c in ("f16", "f32") for d in ("f16", "f32")]
    kinds += [(shape, "bf16", "f32", "f32", "") for shape in square] + [("m16n16k8", "tf32", "f32", "f32", "")]
    kinds += [("m8n8k4", "f64", "f64", "f64", mode) for mode in ("", "rn", "rz", "rm", "rp")]
    kinds += [(shape, x, "s32", "s32", mode) for shape in square for x in ("s8", "u8") for mode in ("", "satfinite")]
    kinds += [("m8n8k32", x, "s32", "s32", mode) for x in ("s4", "u4") for mode in ("", "satfinite")]
    kinds += [("m8n8k128", "b1", "s32", "s32", mode) for mode in ("xor.popc", "and.popc")]
    turns = itertools.cycle(
        itertools.product(
            ("row", "col"), ("row", "col"), ("global", "shared", "generic", "global padded", "shared padded")
        )
    )
    dumped = set()
    for (shape, x, c, d, mode), la, lb in itertools.product(kinds, ("row", "col"), ("row", "col")):
        if width(x) < 8 and (la, lb) != ("row", "col"):
            continue
        (m, n, k), (lc, ld, place) = dimensions(shape), next(turns)
        space, padded = place.split()[0], "padded" in place
        types = f"{d}.{c}" if x == "f16" else f"{d}.{x}.{x}.{c}"
        parts = (
            "wmma.mma",
            mode * (x == "b1"),
            "sync.aligned",
            la,
            lb,
            shape,
            mode * (x == "f64"),
            types,
            mode * (mode == "satfinite"),
        )
        opcode = ".".join(filter(None, parts))
        for style, tolerance in styles(x, c, d, k):
            if style == "random" and la == lb:
                continue
            memory, body, fragments = {}, "", {}
            for name, kind, rows, columns, order in (
                ("a", x, m, k, la),
                ("b", x, k, n, lb),
                ("c", c, m, n, lc),
                ("d", d, m, n, ld),
            ):
                lines, length = (rows, columns) if order == "row" else (columns, rows)
                stride = length + padded * 256 // width(kind)
                size, count = lines * stride * width(kind) // 8, 8 if x == "f16" and name in "ab" else share(
                    rows, columns, kind
                )
                memory[name] = elements(b, kind, style, size // (8 if kind == "f64" else 4), name)
                fragments[name] = vector(f"f{name}", count)
                body += f" .reg .{kind if kind in ('f32', 'f64') else 'b32'} f{name}<{count}>;"
                address = {"global": name, "shared": f"s{name}", "generic": "%rd4"}[space]
                if space == "shared":
                    body += fill(name, f"s{name}", size, 32)
                body += f" cvta.global.u64 %rd4, {name};" * (space == "generic")
                suffix = next(forms("sync.aligned", order, shape, space.replace("generic", "-"), kind))
                tail = f", {stride}" * padded
                if name != "d":
                    body += f" wmma.load.{name}.{suffix} {fragments[name]}, [{address}]{tail};"
                    if (
                        key := f"wmma.load.{name}.sync.aligned.{order}.{shape}.global.{kind}"
                    ) not in dumped and not padded:
                        dumped.add(key)
                        holder = kind if kind in ("f32", "f64") else "b32"
                        data = Column("b32", b.inputs.noise("b32", 256).values[: size // 4])
                        b.add(
                            f"quirks/{key} [fragment layout]",
                            f"{key} {vector('d', count)}, [mem];",
                            {},
                            {"d": f"{holder}*{count}"},
                            memory={"mem": data},
                            block=32,
                        )
                    continue
                body += f" {opcode} {', '.join(fragments[each] for each in 'dabc')}; wmma.store.d.{suffix} [{address}], {fragments['d']}{tail};"
                if space == "shared":
                    body += fill(name, f"s{name}", size, 32, back=True)
            notes = ", ".join(filter(None, (style, f"C {lc}", f"D {ld}", place)))
            b.add(f"matrix/{opcode} [{notes}]", body, {}, {}, memory=memory, block=32, tolerance=tolerance)


def fill(buffer: str, area: str, size: int, threads: int, back: bool = False) -> str:
    """Declares a shared array and copies a buffer into it, or copies it back."""
    move = (
        "ld.shared.b32 %r1, [%rd3]; st.global.b32 [%rd2], %r1;"
        if back
        else "ld.global.b32 %r1, [%rd2]; st.shared.b32 [%rd3], %r1;"
    )
    label = f"{'DRAIN' if back else 'FILL'}_{area}"
    return f""" {'bar.sync 0;' if back else f'.shared .align 1024 .b8 {area}[{size}];'} mul.wide.u32 %rd1, t, 4;
        {label}: add.s64 %rd2, {buffer}, %rd1; mov.u64 %rd3, {area}; add.s64 %rd3, %rd3, %rd1; {move}
        add.s64 %rd1, %rd1, {4 * threads}; setp.lt.u64 %p1, %rd1, {size}; @%p1 bra {label}; bar.sync 0;"""


def movement(b: Builder) -> None:
    rows = Column("b32", tuple(b.inputs.rng("rows").sample(range(128), 64)))
    memory = {"mem": b.inputs.noise("b32", 512)}
    for count, trans, space in itertools.product((1, 2, 4), ("-", "trans"), ("shared", "shared::cta", "-")):
        suffix = next(forms(f"sync.aligned.m8n8.x{count}", trans, space, "b16"))
        start = f"{fill('mem', 'area', 2048, 64)} {'cvta.shared' if space == '-' else 'mov'}.u64 %rd5, area; mad.wide.u32 %rd5, k, 16, %rd5;"
        b.add(
            f"matrix/ldmatrix.{suffix}",
            f"{start} ldmatrix.{suffix} {vector('d', count)}, [%rd5];",
            {"k": rows},
            {"d": f"b32*{count}"},
            memory=memory,
        )
        body = f"{start} stmatrix.{suffix} [%rd5], {vector('a', count)}; {fill('mem', 'area', 2048, 64, back=True)}"
        b.add(f"matrix/stmatrix.{suffix}", body, {"k": rows, "a": b.inputs.noise("b32", 64, count)}, {}, memory=memory)
    b.one("matrix", "movmatrix.sync.aligned.m8n8.trans.b16", "b32", {"a": b.inputs.noise("b32", 256)})


def descriptor(
    register: str, start: int, swizzle: int, transposed: bool, row_bytes: int = 32, odd: tuple[int, ...] = ()
) -> str:
    """A shared-memory matrix descriptor for the tile that begins `start` bytes into `area`.
    `odd` holds a further offset, the leading and stride offsets, and the base offset."""
    leading, stride = (
        (128, 8 * row_bytes) if not swizzle else (16 * swizzle, 8 * swizzle) if transposed else (16, 8 * swizzle)
    )
    shift, leading, stride, base = odd or (0, leading, stride, 0)
    start += shift
    fixed = leading >> 4 << 16 | stride >> 4 << 32 | base << 49 | {0: 0, 128: 1, 64: 2, 32: 3}[swizzle] << 62
    return f"""mov.u64 {register}, area; add.s64 {register}, {register}, {start}; and.b64 {register}, {register}, 0x3ffff;
        shr.u64 {register}, {register}, 4; or.b64 {register}, {register}, {fixed:#x};"""


def wgmma_case(
    b: Builder, types: str, n: int, *, registers=False, swizzle=0, scales=(1, 1, 1), trans=(0, 0), steps=1, random=False, sparse=False,
    corner="", selector=0, odd=(), group="async"
) -> None:  # fmt: skip
    d, x, y = operand_types("." + types)
    k, count = 256 // width(x) << sparse, share(64, n, d, 128)
    opcode = f"wgmma.mma_async{'.sp' * sparse}.sync.aligned.m64n{n}k{k}.{types}"
    style, tolerance = (corner, None) if corner else styles(x, d, d, k)[random]
    if tolerance and width(x) == 8:
        tolerance = {
            "abs": 2.0**-13 * (k + 1) * 2,
            "ulp": 2,
        }  # 8-bit products are summed with far fewer bits than f32 has
    ins = {"d": elements(b, d, style, 128 * count, "c", count)} | (
        {"a": elements(b, x, style, 512, "a", 4)} if registers else {}
    )
    ins |= {"e": metadata(b, x, 128)} if sparse else {}
    mem = Column("b32", elements(b, x, style, 2048, "tile a").values + elements(b, y, style, 2048, "tile b").values)
    tail = [str(scale) for scale in scales[1:]] * (x in FORMATS) + [str(flag) for flag in trans[registers:]] * (
        width(x) == 16
    )
    body = f"{fill('mem', 'area', 16384, 128)} fence.proxy.async; bar.sync 0; setp.ne.u32 %p2, {scales[0]}, 0;"
    for step in range(steps):
        body += " " + descriptor(f"%rd{5 + 2 * step}", 32 * step, swizzle, trans[0], odd=odd)
        body += " " + descriptor(f"%rd{6 + 2 * step}", 8192 + 32 * step, swizzle, trans[1], 32 << sparse, odd)
    body += " wgmma.fence.sync.aligned;"
    for step in range(steps):
        operands = [
            vector("d", count),
            vector("a", 4) if registers else f"%rd{5 + 2 * step}",
            f"%rd{6 + 2 * step}",
            *["e", str(selector)] * sparse,
            "%p2",
            *tail,
        ]
        body += f" {opcode} {', '.join(operands)};"
    body += " wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
    notes = [
        style,
        "A in registers" * registers,
        f"{swizzle}B swizzle" * bool(swizzle),
        "no D" * (not scales[0]),
        f"{steps} steps along K" * (steps > 1),
        f"selector {selector}" * bool(selector),
        f"offsets {' '.join(map(str, odd))}" * bool(odd),
    ]
    notes += [
        f"{verb} {name}"
        for verb, flags in (("negate", [s < 0 for s in scales[1:]]), ("transpose", trans))
        for name, flag in zip("AB", flags)
        if flag
    ]
    name = f"{group}/{opcode} [{', '.join(filter(None, notes))}]".removesuffix(" []")
    b.add(name, body, ins, {"d": ""}, memory={"mem": mem}, tolerance=tolerance, target="sm_90a")


def wgmma(b: Builder) -> None:
    floats = [
        "f16.f16.f16",
        "f32.f16.f16",
        "f32.bf16.bf16",
        "f32.tf32.tf32",
        *forms("f16 f32", "e4m3 e5m2", "e4m3 e5m2"),
    ]
    for types, registers in itertools.product(
        floats + [*forms("- satfinite", "s32", "s8 u8", "s8 u8"), "s32.b1.b1.and.popc"], (False, True)
    ):
        wgmma_case(b, types, 16, registers=registers)
        if types in floats and not registers:
            wgmma_case(b, types, 8, random=True)
    for types, registers in itertools.product(
        ("f32.f16.f16", "f32.bf16.bf16", "f32.tf32.tf32", "f32.e4m3.e5m2", "s32.s8.u8"), (False, True)
    ):
        wgmma_case(b, types, 16, registers=registers, sparse=True)
    for n in (8, 24, 64, 128, 256):
        wgmma_case(b, "f32.f16.f16", n)
    for scales in ((0, 1, 1), (1, -1, 1), (1, 1, -1), (1, -1, -1)):
        wgmma_case(b, "f32.bf16.bf16", 16, scales=scales)
    for swizzle in (0, 32, 64, 128):
        for trans in itertools.product((0, 1), repeat=2):
            wgmma_case(b, "f32.bf16.bf16", 32, swizzle=swizzle, trans=trans)
        if swizzle:
            for types in ("f32.tf32.tf32", "s32.s8.s8"):
                wgmma_case(b, types, 16, swizzle=swizzle)
        if swizzle > 32:
            wgmma_case(b, "f32.f16.f16", 16, swizzle=swizzle, steps=swizzle // 32)


def sum_styles(x: str) -> list[str]:
    return (
        ["wide range", "subnormals", "special values", *CORNERS] if x != "f64" else ["special values", "NaN payloads"]
    )


def mma_corners(b: Builder) -> None:
    """What decides the last bit of a sum, in each way that the hardware or its compiler computes one."""
    dense = [
        "m16n8k16.row.col.f16.f16.f16.f16",
        "m16n8k16.row.col.f32.f16.f16.f32",
        "m16n8k16.row.col.f32.bf16.bf16.f32",
    ]
    dense += [
        "m16n8k8.row.col.f32.tf32.tf32.f32",
        "m16n8k32.row.col.f16.e4m3.e5m2.f16",
        "m16n8k32.row.col.f32.e5m2.e4m3.f32",
    ]
    dense += ["m8n8k4.row.col.f64.f64.f64.f64", "m16n8k8.row.col.rm.f64.f64.f64.f64"]
    sparse = ["m16n8k32.row.col.f16.f16.f16.f16", "m16n8k32.row.col.f32.bf16.bf16.f32"]
    sparse += ["m16n8k16.row.col.f32.tf32.tf32.f32", "m16n8k64.row.col.f32.e4m3.e5m2.f32"]
    for opcode in [*forms("mma.sync.aligned", dense), *forms("mma.sp.sync.aligned", sparse)]:
        for style in sum_styles(operand_types(opcode)[1]):
            mma_case(b, opcode, style, None, "tensor")
    for opcode in forms(
        "mma.sync.aligned.m8n8k4", "row col", "row col", "f16.f16.f16.f16 f32.f16.f16.f16 f32.f16.f16.f32"
    ):
        for style in ("cancelling", "negative zeros"):
            mma_case(b, opcode, style, None, "tensor")
    unordered = "m16n8k64.row.col.s32.s8.u8.s32 m16n8k128.row.col.s32.u4.s4.s32 m16n8k64.row.col.f32.e4m3.e5m2.f32"
    for opcode in forms("mma.sp.sync.aligned", unordered):
        mma_case(b, opcode, "exact", None, "tensor", ordered=False)


def wmma_corners(b: Builder) -> None:
    """Fragments straight from registers, so the repeated ones of an f16 fragment differ."""
    kinds = [*forms("m16n16k16 m8n32k16 m32n8k16", "f16.f32 f32.f16"), "m8n32k16.f16.f16", "m16n16k8.f32.tf32.tf32.f32"]
    for opcode in forms("wmma.mma.sync.aligned.col.row", kinds):
        d, *_, c = operand_types(opcode)
        x, count = ("tf32", 4) if "tf32" in opcode else ("f16", 8)
        results = share(16, 16, d)
        for style in ("wide range", "special values", "faint"):
            shares = {"a": (x, count), "b": (x, count), "c": (c, share(16, 16, c))}
            ins = {name: elements(b, kind, style, 32 * size, name, size) for name, (kind, size) in shares.items()}
            operands = ", ".join([vector("d", results)] + [vector(name, size) for name, (_, size) in shares.items()])
            b.add(
                f"tensor/{opcode} [{style}]",
                f"{opcode} {operands};",
                ins,
                {"d": f"{d.replace('f16', 'f16x2')}*{results}"},
            )


def wgmma_corners(b: Builder) -> None:
    floats = "f16.f16.f16 f32.f16.f16 f32.bf16.bf16 f32.tf32.tf32 f16.e4m3.e5m2 f32.e4m3.e4m3 f32.e5m2.e5m2".split()
    for types in floats:
        for style in sum_styles(types.split(".")[1]):
            wgmma_case(b, types, 8, corner=style, group="tensor")
        for style in ("wide range", "special values"):
            wgmma_case(
                b,
                types,
                8,
                corner=style,
                sparse=True,
                selector=int("e4" not in types and "e5" not in types),
                group="tensor",
            )
        wgmma_case(b, types, 24, registers=True, scales=(1, -1, 1), corner="exact", group="tensor")
        wgmma_case(b, types, 8, scales=(0, 1, -1), corner="special values", group="tensor")
    wgmma_case(b, "satfinite.s32.s8.s8", 48, sparse=True, group="tensor")
    # A start within a swizzle pattern, strides that are no multiple of it, and base offsets.
    odds = [
        (0, 1024, 512, 0),
        (16, 272, 528, 0),
        (112, 1040, 400, 0),
        (128, 512, 256, 1),
        (416, 1024, 512, 3),
        (768, 384, 640, 6),
    ]
    for swizzle, flag, odd in itertools.product((0, 32, 64, 128), (0, 1), odds):
        wgmma_case(b, "f16.f16.f16", 16, swizzle=swizzle, trans=(flag, flag), odd=odd, group="tensor")
    for swizzle, flag in itertools.product((0, 32, 64, 128), (0, 1)):
        wgmma_case(b, "f16.f16.f16", 16, swizzle=swizzle, trans=(flag, flag), odd=odds[1], sparse=True, group="tensor")
        wgmma_case(
            b,
            "f16.f16.f16",
            80,
            registers=True,
            swizzle=swizzle,
            trans=(0, flag),
            odd=(0, 1280, 256, 0),
            group="tensor",
        )
    for swizzle in (0, 32, 64, 128):
        wgmma_case(b, "s32.s8.u8", 8, swizzle=swizzle, odd=odds[0], sparse=True, group="tensor")


PARTS = (mma, wmma, movement, wgmma, mma_corners, wmma_corners, wgmma_corners)
