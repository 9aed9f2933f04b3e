"""Instructions that touch memory: atomic, memory, and async apart from wgmma."""

from __future__ import annotations

import itertools

from builder import Builder, forms, vector
from values import FORMATS, Column, Table, changed, rows_of, width

TYPES = "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64".split()
SCOPES = "cta cluster gpu sys"
ZERO_BYTE = "00"
POLICY = "createpolicy.fractional.L2::evict_last.b64 %rd9, 0.5;"


def staged(space: str, size: int, threads: int) -> tuple[str, str]:
    """Code that points %rd1 at the thread's `size` bytes of `mem`, copied into a space, and code that copies them back.
    The space 'generic X' is X through a generic address."""
    home = space.split()[-1].split("::")[0]
    enter, leave = f"mad.wide.u32 %rd2, i, {size}, mem;", ""
    if home == "global":
        enter += " mov.b64 %rd3, %rd2;"
    else:
        enter += f" .{home} .align 16 .b8 area[{size * (threads if home == 'shared' else 1)}]; mov.u64 %rd3, area;"
        enter += f" mad.wide.u32 %rd3, t, {size}, %rd3;" * (home == "shared")
        step = min(size, 8)
        kind, word = f"b{8 * step}", {2: "%h1", 4: "%r1", 8: "%rd4"}[step]
        for at in range(0, size, step):
            enter += f" ld.global.{kind} {word}, [%rd2+{at}]; st.{home}.{kind} [%rd3+{at}], {word};"
            leave += f" ld.{home}.{kind} {word}, [%rd3+{at}]; st.global.{kind} [%rd2+{at}], {word};"
    return enter + (f" cvta.{home}.u64 %rd1, %rd3;" if "generic" in space else " mov.b64 %rd1, %rd3;"), leave


def qualifier(space: str) -> str:
    return "-" if "generic" in space else space


def note(space: str) -> str:
    return f" [{space}]" if "generic" in space else ""


def atomic_case(
    b: Builder, group: str, opcode: str, space: str, table: Table, lanes: int = 0, suffix: str = ""
) -> None:
    """Every thread has an address of its own, which starts out holding the table's first column."""
    kind, count = table["a"].kind, rows_of(table) // max(lanes, 1)
    ins = {name: Column(kind, c.values, lanes) for name, c in table.items() if name != "a"}
    outs = {"d": f"{kind}*{lanes}" if lanes else kind} if opcode.startswith("atom") else {}
    operands = (
        [vector("d", lanes)] * len(outs)
        + ["[%rd1]"]
        + [vector(name, lanes) for name in ins]
        + ["%rd9"] * ("cache_hint" in opcode)
    )
    enter, leave = staged(space, width(kind) // 8 * max(lanes, 1), min(count, 256))
    body = f"{enter} {POLICY * ('cache_hint' in opcode)} {opcode} {', '.join(operands)}; {leave}"
    b.add(f"{group}/{opcode}{note(space)}{suffix}", body, ins, outs, memory={"mem": table["a"]}, optional=True)


def atomic(b: Builder) -> None:
    inputs = b.inputs

    def table(op: str, kind: str) -> Table:
        if "f" in kind:
            return {name: Column(kind, c.values[:512]) for name, c in inputs.arithmetic(kind, 2).items()}
        found = inputs.table(*[f"b{width(kind)}"] * 2, count=256)
        if op == "cas":
            found = found | {
                "b": Column(
                    found["a"].kind,
                    tuple(x if k % 3 == 0 else y for k, (x, y) in enumerate(zip(found["a"].values, found["b"].values))),
                )
            }
            found["c"] = inputs.noise(found["a"].kind, 256)
        return found

    pairs = [*forms("and or xor", "b32 b64"), *forms("cas exch", "b16 b32 b64 b128"), "inc.u32", "dec.u32"]
    pairs += [
        *forms("add min max", "u32 s32 u64 s64"),
        "add.f32",
        "add.f64",
        *forms("add.noftz", "f16 f16x2 bf16 bf16x2"),
    ]
    spaces = ("global", "shared", "generic global", "generic shared", "shared::cta", "shared::cluster")
    for verb, space, pair in itertools.product(("atom", "red"), spaces, pairs):
        op, kind = pair.split(".")[0], pair.split(".")[-1]
        opcode = next(forms(verb, qualifier(space), pair))
        atomic_case(b, "atomic", opcode, space, table(op, kind))
        if "f" in kind and "::" not in space:
            atomic_case(b, "quirks", opcode, space, inputs.payloads(kind, 2), suffix=" [NaN payloads]")
    for verb, space, lanes, kind in itertools.product(
        ("atom", "red"), spaces[0:3:2], (2, 4, 8), ("f32", "f16", "bf16", "f16x2", "bf16x2")
    ):
        for opcode in forms(
            verb, qualifier(space), "add" if kind == "f32" else "add.noftz min.noftz max.noftz", f"v{lanes}.{kind}"
        ):
            atomic_case(b, "atomic", opcode, space, table("add", kind), lanes)
    for space in ("global", "shared"):
        for opcode in forms("atom red", "relaxed acquire release acq_rel", f"- {SCOPES}", space, "add.u32"):
            atomic_case(b, "atomic", opcode, space, table("add", "u32"))
        for opcode in forms("atom", SCOPES, space, "cas.b32"):
            atomic_case(b, "atomic", opcode, space, table("cas", "b32"))
    for opcode in forms("atom red", "global.add.L2::cache_hint.u32"):
        atomic_case(b, "atomic", opcode, "global", table("add", "u32"))
    ins, mem = {"b": inputs.noise("b32", 256), "g": inputs.column("pred", 256)}, {
        "mem": inputs.noise("b32", 256, tag="mem")
    }
    for name, text in (
        ("atom.global.add.u32 [guard]", "mov.b32 d, 7; @g atom.global.add.u32 d, [%rd1], b;"),
        ("atom.global.add.u32 [sink]", "atom.global.add.u32 _, [%rd1], b; ld.global.b32 d, [%rd1];"),
        ("atom.global.add.u32 [immediate]", "atom.global.add.u32 d, [%rd1], -1;"),
        ("atom.global.exch.b32 [d is b]", "mov.b32 d, b; atom.global.exch.b32 d, [%rd1], d;"),
    ):
        b.add(f"atomic/{name}", f"{staged('global', 4, 256)[0]} {text}", ins, {"d": "b32"}, memory=mem)


def contended(b: Builder) -> None:
    """Four blocks hit 32 words in ways whose outcome is the same in any order."""
    slot = b.inputs.column("0..31", 1024)
    pairs = [
        *forms("and or xor", "b32 b64"),
        *forms("add min max", "u32 s32 u64"),
        *forms("min max", "s64"),
        "inc.u32",
        "dec.u32",
    ]
    pairs += ["add.f32", "add.f64", "add.noftz.f16", "add.noftz.bf16", "add.noftz.f16x2", "cas.b32", "cas.b64"]
    for verb, space, pair in itertools.product(("atom", "red"), ("global", "shared"), pairs):
        op, kind = pair.split(".")[0], pair.split(".")[-1]
        bits, rng = width(kind), b.inputs.rng("contended", pair)
        register = kind if "f" in kind else f"b{bits}"

        def draw() -> int:
            if "f" in kind:
                form = FORMATS[kind.removesuffix("x2")]
                return form.near(rng.randint(-2, 3)) | ("x2" in kind and form.near(rng.randint(0, 3)) << 16)
            bit = 1 << rng.randrange(bits)
            return {"and": ~bit % (1 << bits), "or": bit, "inc": 11, "dec": 11}.get(op, rng.getrandbits(bits))

        ins, size = {"b": Column(register, tuple(draw() for _ in range(1024))), "k": slot}, bits // 8
        mem = Column(register, tuple(draw() for _ in range(128)))
        word = {"f32": "%f", "f64": "%fd"}.get(kind) or {16: "%h", 32: "%r", 64: "%rd"}[bits]
        update = f"{verb}.{space}.{pair} {f'{word}5, ' * (verb == 'atom')}[%rd1], b;"
        if op == "cas":
            if verb == "red":
                continue
            update = f"""ld.volatile.{space}.{kind} {word}5, [%rd1];
                RETRY: mov.{kind} {word}6, {word}5; add.u{bits} {word}7, {word}6, b; atom.{space}.{pair} {word}5, [%rd1], {word}6, {word}7;
                setp.ne.{kind} %p2, {word}5, {word}6; @%p2 bra RETRY;"""
        body = f"mad.wide.u32 %rd1, k, {size}, mem; {update}"
        if space == "shared":
            body = f""".shared .align 8 .b8 area[{32 * size}]; mov.u64 %rd3, area; mad.wide.u32 %rd1, k, {size}, %rd3; mad.wide.u32 %rd3, t, {size}, %rd3;
                mov.u32 %r1, %ctaid.x; mad.lo.u32 %r1, %r1, 32, t; mad.wide.u32 %rd2, %r1, {size}, mem; setp.lt.u32 %p1, t, 32;
                @%p1 ld.global.b{bits} {word}4, [%rd2]; @%p1 st.shared.b{bits} [%rd3], {word}4; bar.sync 0;
                {update} bar.sync 0; @%p1 ld.shared.b{bits} {word}4, [%rd3]; @%p1 st.global.b{bits} [%rd2], {word}4;"""
        b.add(f"atomic/{verb}.{space}.{pair} [contended]", body, ins, {}, memory={"mem": mem})
    for update in ("add.u32 %r1, [mem], 1", "inc.u32 %r1, [mem], -1", "exch.b32 %r1, [mem], %r2"):
        body = (
            f"add.u32 %r2, i, 1; atom.global.{update}; mad.wide.u32 %rd1, %r1, 4, mem; red.global.add.u32 [%rd1+4], 1;"
        )
        if "exch" in update:  # whichever value is left over counts too
            body += " bar.sync 0; setp.ne.u32 %p1, t, 0; @%p1 exit; atom.global.exch.b32 %r1, [mem], 0; mad.wide.u32 %rd1, %r1, 4, mem; red.global.add.u32 [%rd1+4], 1;"
        b.add(
            f"atomic/atom.global.{update.split()[0]} [every ticket once]",
            body,
            {},
            {},
            memory={"mem": Column("b32", (0,) * 520)},
            block=256,
            grid=1 if "exch" in update else 2,
        )


def initialiser(column: Column) -> str:
    style = {"f32": "0f{:08X}", "f64": "0d{:016X}"}.get(column.kind, "{:#x}")
    return "{" + ", ".join(map(style.format, column.values)) + "}"


def access(b: Builder, opcode: str, space: str, register: int = 0) -> None:
    """A load or store at an aligned, per-thread offset `k` inside the thread's 32 bytes."""
    words = opcode.split(".")
    kind, lanes = words[-1], {"v2": 2, "v4": 4}.get(words[-2], 0)
    size = width(kind) // 8 * max(lanes, 1)
    if size > 16:
        return
    holder = f"b{register}" if register else kind
    ins, more = changed({"k": b.inputs.column("0..31", 64)}, "k", lambda k: k & -size), {}
    data = b.inputs.noise("b64", 64, 4)
    if space.endswith(("const", "param")):
        home, data = space.split()[-1], Column("b64", data.values[:32])
        enter, leave = "mov.u64 %rd1, area; and.b32 %r1, t, 7; mad.wide.u32 %rd1, %r1, 32, %rd1;", ""
        enter += f" cvta.{home}.u64 %rd1, %rd1;" * ("generic" in space)
        if home == "const":
            more["module"] = f".const .align 16 .b64 area[32] = {initialiser(data)};"
        else:
            more["params"] = {".param .align 16 .b8 area[256]": {"bytes": data.data().hex()}}
    else:
        enter, leave = staged(space, 32, 64)
        more["memory"] = {"mem": data}
    policy = ", %rd9" * ("cache_hint" in opcode)
    enter += f" cvt.u64.u32 %rd5, k; add.s64 %rd1, %rd1, %rd5; {POLICY if policy else ''}"
    name = f"memory/{opcode}{note(space)}" + f" [register is b{register}]" * bool(register)
    if words[0] == "st":
        ins["a"] = b.inputs.noise(holder, 64, lanes)
        b.add(name, f"{enter} {opcode} [%rd1], {vector('a', lanes)}{policy}; {leave}", ins, {}, optional=True, **more)
    else:
        if words[0] == "ldu":
            enter = "add.s64 %rd1, mem, 48;"  # one address for the whole warp
        outs = {"d": f"{holder}*{lanes}" if lanes else holder}
        b.add(name, f"{enter} {opcode} {vector('d', lanes)}, [%rd1]{policy};", ins, outs, optional=True, **more)


def loads_and_stores(b: Builder) -> None:
    for verb in ("ld", "st"):
        homes = ["global", "shared", "local"] + ["const", "param"] * (verb == "ld")
        for space in homes + [f"generic {home}" for home in homes]:
            kinds = TYPES if space in homes or space == "generic global" else "u8 s16 b32 f64 b128".split()
            for opcode in forms(verb, qualifier(space), "- v2 v4", kinds):
                access(b, opcode, space)
        for space, kind, register in itertools.product(
            homes + ["generic global"], "b8 u8 s8 b16 u16 s16 b32 u32 s32".split(), (16, 32, 64)
        ):
            if register > width(kind) and (space == "global" or kind[0] != "b"):
                access(b, next(forms(verb, qualifier(space), kind)), space, register)
        for opcode in forms(verb, "global", "v2 v4", "s8 u8 s16"):
            access(b, opcode, "global", 32)
        orders = ["weak", "volatile", *forms("relaxed " + ("acquire" if verb == "ld" else "release"), SCOPES)]
        for space in ("global", "shared", "generic global"):
            for opcode in forms(verb, orders, qualifier(space), "u32 v2.b64" if space == "global" else "u32"):
                access(b, opcode, space)
        for space in ("shared::cta", "shared::cluster"):
            for opcode in forms(verb, space, "u8 u32 v4.f32"):
                access(b, opcode, space)
        hints = "ca cg cs lu cv L2::64B L2::128B L2::256B" if verb == "ld" else "wb cg cs wt"
        hints += " L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate L2::cache_hint"
        for opcode in (
            *forms(verb, "global global.nc", hints, "u32 v4.f32"),
            f"{verb}.mmio.relaxed.sys.global.u32",
            *forms(verb, "global", "ca cg cs", "nc.u16"),
        ):
            access(b, opcode, "global")
    for opcode in forms("ld.global.nc ldu.global", "- v2 v4", TYPES):
        access(b, opcode, "global")
    access(b, "ldu.u32", "generic global")
    access(b, "ld.param::entry.u32", "param")
    for kind in TYPES:
        value = b.inputs.noise(kind, 1, tag="param").data()
        value = value[:-1] + bytes([value[-1] & 0xBF | 0x80])  # negative, and no NaN
        params = {".param .u8 pad": {"bytes": "5a"}, f".param .{kind} x": {"bytes": value.hex()}}
        holder = "b64" if kind[0] in "us" else kind
        b.add(
            f"memory/ld.param.{kind} [scalar parameter]",
            f"ld.param.{kind} d, [x];",
            {},
            {"d": holder},
            params=params,
            block=32,
            optional=True,
        )


def addressing(b: Builder) -> None:
    noise, word = b.inputs.noise, {"d": "b32"}
    ins, mem = {"a": noise("b32", 64), "k": b.inputs.column("0..7", 64)}, {"mem": noise("b32", 128, tag="mem")}
    eight = initialiser(noise("b32", 8))
    declared = {"global": ".global .b32 x[8];", "const": f".const .b32 x[8] = {eight};"}
    for home, asked in itertools.product(
        ("global", "shared", "local", "const", "param"),
        ("global", "shared", "shared::cluster", "local", "const", "param"),
    ):
        if "param" in (home, asked) and home != asked and home != "shared" and asked != "shared":
            continue  # parameters may live inside the global or constant window
        if (home, asked) == ("const", "global"):
            continue
        body = (
            f".{home} .b32 x[8];" * (home in ("shared", "local"))
            + f" mov.u64 %rd1, x; cvta.{home}.u64 %rd1, %rd1; mad.wide.u32 %rd1, k, 4, %rd1; isspacep.{asked} d, %rd1;"
        )
        params = {".param .align 4 .b8 x[32]": {"bytes": "00" * 32}} if home == "param" else {}
        b.add(
            f"memory/isspacep.{asked} [{home} address]",
            body,
            {"k": ins["k"]},
            {"d": "pred"},
            module=declared.get(home, ""),
            params=params,
        )
    for home in ("global", "shared", "local"):
        enter, leave = staged(f"generic {home}", 8, 64)
        body = f"{enter} st.b32 [%rd1], a; add.s64 %rd5, %rd1, 4; cvta.to.{home}.u64 %rd6, %rd5; ld.{home}.b32 d, [%rd6]; {leave}"
        b.add(f"memory/cvta.to.{home}.u64", body, ins, word, memory=mem)
        enter, leave = staged(home, 8, 64)
        b.add(
            f"memory/ld.{home}.b32 [negative offset]",
            f"{enter} add.s64 %rd1, %rd1, 1000; ld.{home}.b32 d, [%rd1+-996];",
            ins,
            word,
            memory=mem,
        )
        body = f"{enter} and.b32 %r2, k, 1; setp.eq.u32 %p1, %r2, 0; selp.b64 %rd1, %rd1, -16, %p1;"
        b.add(
            f"memory/ld.{home}.b32 [guard hides a bad address]",
            f"{body} mov.b32 d, 7; @%p1 ld.{home}.b32 d, [%rd1];",
            ins,
            word,
            memory=mem,
        )
        b.add(
            f"memory/st.{home}.b32 [guard hides a bad address]",
            f"{body} @%p1 st.{home}.b32 [%rd1], a; {leave}",
            ins,
            {},
            memory=mem,
        )
    index = "mad.wide.u32 %rd1, k, 4, %rd1;"
    cases = {
        "cvta.to.const.u64": (declared["const"], f"cvta.const.u64 %rd1, x; {index} cvta.to.const.u64 %rd2, %rd1; ld.const.b32 d, [%rd2];"),
        "cvta.global.u64 [variable plus offset]": (f".global .b32 x[8] = {eight};", "cvta.global.u64 %rd1, x+12; ld.b32 d, [%rd1];"),
        "mov.u64 [variable plus offset]": (f".global .b32 x[8] = {eight};", "mov.u64 %rd1, x+8; ld.global.b32 d, [%rd1+4];"),
        "ld.global.b32 [array element]": (f".global .b32 x[8] = {eight};", "ld.global.b32 d, x[5];"),
        "ld.const.b32 [variable plus offset]": (declared["const"], "ld.const.b32 d, [x+20];"),
        "ld.b32 [named global variable]": (f".global .b32 x[8] = {eight};", "ld.b32 d, [x+4];"),
        "ld.global.v4.b32 [sinks]": (f".global .align 16 .b32 x[8] = {eight};", "ld.global.v4.b32 {_, _, d, _}, [x+16];"),
        "st.global.b32 [immediate]": ("", "mad.wide.u32 %rd1, i, 8, mem; st.global.b32 [%rd1], -2; st.global.v2.u16 [%rd1+4], {1, 0xfffe}; mov.b32 d, a;"),
        "ld.b32 [a different space in each lane]": ("", """.shared .b32 s[64]; .local .b32 l[1]; cvta.shared.u64 %rd1, s; mad.wide.u32 %rd1, t, 4, %rd1;
            cvta.local.u64 %rd2, l; mad.wide.u32 %rd3, i, 4, mem; cvta.global.u64 %rd3, %rd3; st.b32 [%rd1], 1; st.b32 [%rd2], 2;
            setp.lt.u32 %p1, k, 3; setp.gt.u32 %p2, k, 5; selp.b64 %rd4, %rd1, %rd2, %p1; selp.b64 %rd4, %rd3, %rd4, %p2;
            ld.b32 d, [%rd4]; st.b32 [%rd4], a; ld.b32 %r1, [%rd1]; ld.local.b32 %r2, [l]; mad.lo.u32 d, %r1, 3, d; mad.lo.u32 d, %r2, 5, d;"""),
        "ld.shared.b32 [32-bit address]": ("", ".shared .b32 s[64]; mov.u32 %r1, s; mad.lo.u32 %r2, t, 4, %r1; st.shared.b32 [%r2], a; bar.sync 0; mad.lo.u32 %r2, k, 28, %r1; ld.shared.b32 d, [%r2+4];"),
        "cvta.to.shared.u64 [narrowed to 32 bits]": ("", """.shared .b32 s[64]; cvta.shared.u64 %rd1, s; mad.wide.u32 %rd1, t, 4, %rd1; st.b32 [%rd1], a;
            cvta.to.shared.u64 %rd2, %rd1; cvt.u32.u64 %r1, %rd2; ld.shared.b32 d, [%r1];"""),
        ".global [zero without an initialiser]": (declared["global"], f"mov.u64 %rd1, x; {index} ld.global.b32 d, [%rd1];"),
        ".global [short initialiser]": (".global .s32 x[8] = {-1, 2 * 3, 1 << 20};", f"mov.u64 %rd1, x; {index} ld.global.b32 d, [%rd1];"),
        ".global [size from the initialiser]": (f".global .b32 x[] = {eight};", f"mov.u64 %rd1, x; {index} ld.global.b32 d, [%rd1];"),
        ".global [two dimensions]": (".global .s32 x[4][2] = {{-1, 2}, {3, 4}, {5, 6}, {7, -8}};", f"mov.u64 %rd1, x; {index} ld.global.b32 d, [%rd1];"),
        ".global [vector type]": (".global .v4 .f32 x[2] = {{1.0, -2.5, 0f7F800000, 0.1}, {1e10, 0.0, -0.0, 3.0}};", f"mov.u64 %rd1, x; {index} ld.global.b32 d, [%rd1];"),
        ".global [written by the kernel]": (".global .u32 x = 5;", "red.global.add.u32 [x], a; bar.sync 0; ld.volatile.global.u32 d, [x];"),
        ".global [alignment]": (".global .b8 y[3];\n.global .align 256 .b8 x[5];", "st.global.u8 [y], 1; mov.u64 %rd1, x; cvt.u32.u64 %r1, %rd1; and.b32 d, %r1, 255;"),
        ".global [pointer to a global]": (f".global .b32 x[16] = {eight};\n.global .u64 y[2] = {{x, x + 8}};", f"ld.global.u64 %rd1, [y+8]; {index} ld.global.b32 d, [%rd1];"),
        ".global [generic pointer to a global]": (f".global .b32 x[16] = {eight};\n.global .u64 y = generic(x) + 4;", f"ld.global.u64 %rd1, [y]; {index} ld.b32 d, [%rd1];"),
        ".global [generic pointer to a const]": (declared["const"] + "\n.global .u64 y = generic(x);", f"ld.global.u64 %rd1, [y]; {index} ld.b32 d, [%rd1];"),
        ".const [pointer to a const]": (declared["const"] + "\n.const .u64 y = x;", f"ld.const.u64 %rd1, [y]; {index} ld.const.b32 d, [%rd1];"),
        ".const [generic pointer to a global]": (f".global .b32 x[8] = {eight};\n.const .u64 y = generic(x);", f"ld.const.u64 %rd1, [y]; {index} ld.b32 d, [%rd1];"),
        ".global [pointer in masked bytes]": (
            f".global .b32 x[8] = {eight};\n.global .align 8 .u8 y[8] = {{{', '.join(f'0xFF{k * ZERO_BYTE}(generic(x))' for k in range(8))}}};",
            f"ld.global.u64 %rd1, [y]; {index} ld.b32 d, [%rd1];"),
    }  # fmt: skip
    for home, kind in itertools.product(("global", "const"), ("b8", "u16", "s32", "u64", "f32", "f64")):
        module = f".{home} .align 8 .{kind} x[{256 // width(kind)}] = {initialiser(noise(kind, 256 // width(kind)) if 'f' not in kind else finite(b, kind))};"
        cases[f".{home} .{kind} [initialised]"] = (module, f"mov.u64 %rd1, x; {index} ld.{home}.b32 d, [%rd1];")
    harmless = [
        "prefetch.global.L1 [%rd1]",
        "prefetch.global.L2 [%rd1]",
        "prefetch.global.L2::evict_last [%rd1]",
        "prefetchu.L1 [%rd2]",
    ]
    harmless += [
        "applypriority.global.L2::evict_normal [mem], 128",
        "nanosleep.u32 k",
        "pmevent 1",
        "fence.proxy.alias",
        "fence.proxy.async",
    ]
    harmless += [
        *forms("membar", "cta gl sys"),
        *forms("fence", "sc acq_rel", SCOPES),
        "griddepcontrol.wait",
        "griddepcontrol.launch_dependents",
    ]
    for text in harmless:
        cases[text.split()[0]] = (
            "",
            f"mad.wide.u32 %rd1, i, 8, mem; cvta.global.u64 %rd2, %rd1; st.global.b32 [%rd1], a; {text}; ld.global.b32 d, [%rd1+4];",
        )
    for name, (module, body) in cases.items():
        b.add(
            f"memory/{'variable' * name.startswith('.')}{name}",
            body,
            ins,
            word,
            memory=mem if "mem" in body.replace("membar", "") else {},
            module=module,
        )
    for size in (256, 200_000):
        body = f""".shared .b32 s[64]; mov.u32 %r1, s; mad.lo.u32 %r1, t, 4, %r1; st.shared.b32 [%r1], k;
            mov.u32 %r2, x; mad.lo.u32 %r2, t, 4, %r2; st.shared.b32 [%r2+{size - 256}], a; bar.sync 0;
            mov.u32 %r3, y; mad.lo.u32 %r3, k, 4, %r3; ld.shared.b32 d, [%r3+{size - 256}]; ld.shared.b32 %r4, [%r1]; add.u32 d, d, %r4;"""
        module = ".extern .shared .align 16 .b8 x[];\n.extern .shared .align 16 .b8 y[];"
        b.add(f"memory/ld.shared.b32 [dynamic, {size} bytes]", body, ins, word, module=module, shared=size)


def finite(b: Builder, kind: str) -> Column:
    rng = b.inputs.rng("finite", kind)
    return Column(kind, tuple(FORMATS[kind].draw(rng) for _ in range(256 // width(kind))))


def wait_for(parity: int | str = 0, label: str = "WAIT") -> str:
    return f"\n{label}: mbarrier.try_wait.parity.shared.b64 %p9, [gate], {parity}; @!%p9 bra {label};"


def gate(count: int) -> str:
    """An mbarrier named `gate`, ready for every thread; %p1 is true in thread 0."""
    return f".shared .align 8 .b64 gate; setp.eq.u32 %p1, t, 0; @%p1 mbarrier.init.shared.b64 [gate], {count}; fence.proxy.async; bar.sync 0;"


def copies(b: Builder) -> None:
    inputs = b.inputs
    memory = {"mem": inputs.noise("b64", 64, 4), "from": inputs.noise("b64", 64, 4, "from")}
    enter, leave = staged("shared", 32, 64)
    enter += " mad.wide.u32 %rd5, i, 32, from;"
    for stem, size in (("cp.async.ca", 4), ("cp.async.ca", 8), ("cp.async.ca", 16), ("cp.async.cg", 16)):
        ins = {"k": inputs.column(f"0..{size}", 64), "g": inputs.column("pred", 64)}
        extras = {"": "", ", src-size": ", k", ", src-size 0": ", 0", ", ignore-src": ", g"}
        for (label, extra), hint in [(pair, "") for pair in extras.items()] + [
            (("", ""), h) for h in (".L2::128B", ".L2::cache_hint")
        ]:
            opcode, extra = f"{stem}.shared.global{hint}", extra + ", %rd9" * ("hint" in hint)
            body = f"{enter} {POLICY * ('hint' in hint)} {opcode} [%rd1+16], [%rd5], {size}{extra}; cp.async.wait_all; {leave}"
            b.add(f"async/{opcode} [{size} bytes{label}]", body, ins, {}, memory=memory)
    piece = "cp.async.ca.shared::cta.global [%rd1+{0}], [%rd5+{0}], 8;"
    body = enter + "".join(f" {piece.format(8 * k)} cp.async.commit_group;" for k in range(3))
    body += "".join(f" cp.async.wait_group {2 - k}; ld.shared.b64 d{k}, [%rd1+{8 * k}];" for k in range(3))
    b.add("async/cp.async.wait_group", body, {}, {"d": "b64*3"}, memory=memory, block=64)
    for noinc in ("", ".noinc"):
        arrive = f"cp.async.mbarrier.arrive{noinc}.shared.b64 [gate];" + " mbarrier.arrive.shared.b64 _, [gate];" * (
            not noinc
        )
        body = f"{enter} {gate(64)} {piece.format(8)} {arrive} {wait_for()} xor.b32 %r2, t, 37; mov.u32 %r3, area; mad.lo.u32 %r3, %r2, 32, %r3; ld.shared.b64 d, [%r3+8];"
        b.add(f"async/cp.async.mbarrier.arrive{noinc}.shared.b64", body, {}, {"d": "b64"}, memory=memory, block=64)
    for space, size, hint in itertools.product(
        ("shared::cluster", "shared::cta"), (16, 1040, 2032), ("", ".L2::cache_hint")
    ):
        opcode = f"cp.async.bulk.{space}.global.mbarrier::complete_tx::bytes{hint}"
        body = f"""{enter} {POLICY * bool(hint)} {gate(1)} @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [gate], {size};
            @%p1 {opcode} [area+16], [from], {size}, [gate]{', %rd9' * bool(hint)}; {wait_for()} {leave}"""
        b.add(f"async/{opcode} [{size} bytes]", body, {}, {}, memory=memory, block=64)
    body = f"""{enter} {gate(64)} mbarrier.arrive.expect_tx.shared.b64 _, [gate], 16; cp.async.bulk.prefetch.L2.global [%rd5], 32;
        cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%rd1], [%rd5+16], 16, [gate]; {wait_for()} {leave}"""
    b.add("async/cp.async.bulk.shared::cluster.global [one copy per thread]", body, {}, {}, memory=memory, block=64)
    send = (
        enter.split(" mad.wide.u32 %rd5")[0]
        + " fence.proxy.async; bar.sync 0; setp.ne.u32 %p1, t, 0; @%p1 exit; {} [to], [area], {}; cp.async.bulk.commit_group;"
    )
    for size, wait in ((16, "wait_group"), (2048, "wait_group"), (1040, "wait_group.read")):
        opcode = "cp.async.bulk.global.shared::cta.bulk_group"
        body = send.format(opcode, size) + f" cp.async.bulk.{wait} 0;"
        b.add(
            f"async/{opcode} [{size} bytes, {wait}]",
            body,
            {},
            {},
            memory={"mem": memory["mem"], "to": memory["from"]},
            block=64,
        )
    for pair in (
        *forms("and or xor", "b32 b64"),
        "inc.u32",
        "dec.u32",
        *forms("add min max", "u32 s32 u64 s64 f32 f64 f16 bf16"),
        *forms("add.noftz", "f16 bf16"),
    ):
        kind = pair.split(".")[-1]
        table = inputs.arithmetic(kind, 2) if "f" in kind else inputs.table(*[f"b{width(kind)}"] * 2, count=512)
        to, mem = (Column(c.kind, c.values[: 16384 // width(kind)]) for c in table.values())
        opcode = f"cp.reduce.async.bulk.global.shared::cta.bulk_group.{pair}"
        b.add(
            f"async/{opcode}",
            send.format(opcode, 2048) + " cp.async.bulk.wait_group 0;",
            {},
            {},
            memory={"mem": mem, "to": to},
            block=64,
            optional=True,
        )


def mbarriers(b: Builder) -> None:
    ins = {"a": b.inputs.noise("b32", 96)}
    slots = ".shared .b32 s[96]; mov.u32 %r1, s; mad.lo.u32 %r2, t, 4, %r1; sub.u32 %r3, 95, t; mad.lo.u32 %r3, %r3, 4, %r1;"
    orders = (("", ""), (".release.cta", ".acquire.cta"), (".release.cluster", ".acquire.cluster"))
    for wait, parity, (release, acquire), space in itertools.product(
        ("test_wait", "try_wait"), ("", ".parity"), orders, (".shared", ".shared::cta", "")
    ):
        if release and space != ".shared::cta":
            continue
        opcode = f"mbarrier.{wait}{parity}{acquire}{space}.b64"
        body = f"{slots} {gate(96)} {'mov.u64' if space else 'cvta.shared.u64'} %rd2, gate; mov.b32 d, a;"
        for phase in range(4):
            body += (
                " st.shared.b32 [%r2], d;" if phase % 2 == 0 else " ld.shared.b32 %r4, [%r3]; mad.lo.u32 d, d, 3, %r4;"
            )
            body += f" mbarrier.arrive{release}{space}.b64 %rd1, [%rd2];\nWAIT{phase}: {opcode} %p2, [%rd2], {phase % 2 if parity else '%rd1'}; @!%p2 bra WAIT{phase};"
        b.add(f"async/{opcode} [four phases]", body, ins, {"d": "b32"}, block=96)
    arrive = "mbarrier.arrive.shared.b64 %rd1, [%r1]"
    scripts = {  # each thread steps an mbarrier of its own; '?' records whether phase parities 0 and 1 are over
        "init": (1, "?"),
        "arrive": (2, f"{arrive}; ? {arrive}; ? {arrive}; ? {arrive}; ?"),
        "arrive [count]": (5, f"{arrive}, 3; ? {arrive}, 2; ? {arrive}, 5; ?"),
        "arrive_drop": (3, f"mbarrier.arrive_drop.shared.b64 _, [%r1]; ? {arrive}, 2; ? {arrive}; ? {arrive}; ?"),
        "arrive_drop [count]": (5, f"mbarrier.arrive_drop.shared.b64 _, [%r1], 3; ? {arrive}, 2; ? {arrive}; ? {arrive}; ?"),
        "expect_tx": (1, f"mbarrier.expect_tx.shared.b64 [%r1], 48; {arrive}; ? mbarrier.complete_tx.shared.b64 [%r1], 16; ? mbarrier.complete_tx.shared.b64 [%r1], 32; ?"),
        "arrive.expect_tx": (1, "mbarrier.arrive.expect_tx.shared.b64 _, [%r1], 64; ? mbarrier.complete_tx.shared.b64 [%r1], 64; ?"),
        "pending_count": (9, "mbarrier.arrive.noComplete.shared.b64 %rd1, [%r1], 2; mbarrier.arrive.noComplete.shared.b64 %rd1, [%r1], 3; mbarrier.pending_count.b64 d, %rd1; ?"),
        "arrive_drop.noComplete": (4, f"mbarrier.arrive_drop.noComplete.shared.b64 %rd1, [%r1], 1; mbarrier.pending_count.b64 d, %rd1; ? {arrive}, 3; ? {arrive}, 3; ?"),
        "test_wait [state]": (2, f"{arrive}; mbarrier.test_wait.shared.b64 %p3, [%r1], %rd1; mbarrier.arrive.shared.b64 _, [%r1]; mbarrier.test_wait.shared.b64 %p4, [%r1], %rd1; selp.b32 d, 1, 0, %p3; @%p4 add.u32 d, d, 2;"),
        "try_wait [time limit]": (1, f"{arrive}; mbarrier.try_wait.parity.shared.b64 %p3, [%r1], 0, 1000; selp.b32 d, 1, 0, %p3; ?"),
        "inval": (1, f"{arrive}; ? mbarrier.inval.shared.b64 [%r1]; mbarrier.init.shared.b64 [%r1], 2; ? {arrive}; ? {arrive}; ?"),
    }  # fmt: skip
    probe = " ".join(
        f"mbarrier.test_wait.parity.shared.b64 %p2, [%r1], {parity}; shl.b32 d, d, 1; @%p2 or.b32 d, d, 1;"
        for parity in (0, 1)
    )
    for name, (count, script) in scripts.items():
        body = f".shared .align 8 .b64 gates[32]; mov.u32 %r1, gates; mad.lo.u32 %r1, t, 8, %r1; mbarrier.init.shared.b64 [%r1], {count}; mov.b32 d, 0; "
        b.add(f"async/mbarrier.{name}", body + script.replace("?", probe), {}, {"d": "b32"}, block=32)


PARTS = (atomic, contended, loads_and_stores, addressing, copies, mbarriers)
