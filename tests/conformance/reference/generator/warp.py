"""Instructions that see other threads or the launch: warp, special, cluster."""

from __future__ import annotations

import itertools

from builder import Builder, forms
from values import Column

ALL = "0xffffffff"


def per_warp(b: Builder, kind: str, tag: str = "") -> Column:
    """Eight warps whose lanes hold one value, nearly one value, a few values or many."""
    rng, pool = b.inputs.rng("per_warp", kind, tag), b.inputs.column(kind, 256, tag=tag)
    x, y = (0, 1) if kind == "pred" else (pool.values[0], pool.values[0] ^ 1 << int(kind[1:]) - 1)
    lone = rng.randrange(32)
    warps = [[x] * 32, [y] * 32, [x] * 31 + [y], [x if lane == lone else y for lane in range(32)]]
    warps += [[rng.choice(pool.values[:count]) for _ in range(32)] for count in (3, 6, 20, 256)]
    rng.shuffle(warps)
    return Column(pool.kind, tuple(itertools.chain(*warps)))


def shuffles(b: Builder) -> None:
    column = b.inputs.column
    value, both = {"a": b.inputs.noise("b32", 256)}, {"d": "b32", "p": "pred"}
    lanes = value | {"b": column("0..31", 256)}
    for mode in ("up", "down", "bfly", "idx"):
        opcode = f"shfl.sync.{mode}.b32"

        def clamp(size: int) -> str:
            return f"{(32 - size) << 8 | (0 if mode == 'up' else 31):#x}"

        for size in (32, 16, 8, 4, 2, 1):
            b.add(f"warp/{opcode} [width {size}]", f"{opcode} d|p, a, b, {clamp(size)}, {ALL};", lanes, both)
        for lane, size in ((0, 32), (1, 32), (16, 32), (31, 32), (3, 8), (9, 8)):
            b.add(
                f"warp/{opcode} [b is {lane}, width {size}]",
                f"{opcode} d, a, {lane}, {clamp(size)}, -1;",
                value,
                {"d": "b32"},
            )
        body = f"{opcode} d|p, a, b, c, {ALL};"
        b.add(f"warp/{opcode} [clamp per lane]", body, lanes | {"c": column("0..31", 256, tag="c")}, both)
        b.add(
            f"warp/{opcode} [any b and c]", body, {name: b.inputs.noise("b32", 256, tag=name) for name in "abc"}, both
        )
        b.add(f"warp/{opcode} [d is a]", f"{opcode} a, a, b, {clamp(32)}, {ALL};", lanes, {"a": "b32"})
        b.add(
            f"warp/{opcode} [f32 registers]",
            f"{opcode} d, a, 2, {clamp(32)}, {ALL};",
            {"a": column("f32", 256)},
            {"d": "f32"},
        )
        body = f"""and.b32 %r1, t, 16; setp.eq.u32 %p1, %r1, 0; and.b32 %r2, b, 15; @%p1 bra LOW;
            {opcode} d|p, a, %r2, {clamp(16)}, 0xffff0000; not.b32 d, d; bra DONE;
            LOW: {opcode} d|p, a, 3, {clamp(16)}, 0x0000ffff;
            DONE:"""
        b.add(f"warp/{opcode} [each half on its own branch]", body, lanes, both)
        body = f"and.b32 %r1, t, 24; shl.b32 %r2, 255, %r1; and.b32 %r3, b, 7; {opcode} d|p, a, %r3, {clamp(8)}, %r2;"
        b.add(f"warp/{opcode} [one mask per 8 lanes]", body, lanes, both)
    split = lanes | {"g": per_warp(b, "pred", "g")}
    body = f"vote.sync.ballot.b32 %r1, g, {ALL}; mov.b32 d, 0; @!g bra DONE; bfind.u32 %r2, %r1; shfl.sync.idx.b32 d, a, %r2, 31, %r1;\nDONE:"
    b.add("warp/shfl.sync.idx.b32 [scattered mask]", body, split, {"d": "b32"})
    body = f"""@g bra OTHER; add.u32 %r1, a, 1; shfl.sync.idx.b32 d, %r1, b, 31, {ALL}; mul.lo.u32 d, d, 3; bra DONE;
        OTHER: not.b32 %r2, a; shfl.sync.idx.b32 %r3, %r2, b, 31, {ALL}; xor.b32 d, %r3, a;
        DONE:"""
    b.add("warp/shfl.sync.idx.b32 [two branches meet in one exchange]", body, split, {"d": "b32"})
    body = "mov.b32 d, a;" + "".join(
        f" shfl.sync.up.b32 %r1|%p1, d, {1 << k}, 0, {ALL}; @%p1 add.u32 d, d, %r1;" for k in range(5)
    )
    b.add("warp/shfl.sync.up.b32 [prefix sum]", body, value, {"d": "b32"})


def collectives(b: Builder) -> None:
    one, word = {"d": "pred"}, {"d": "b32"}
    listed = [(f"vote.sync.{mode}.pred", "d, a", "pred", one) for mode in ("all", "any", "uni")] + [
        ("vote.sync.ballot.b32", "d, a", "pred", word)
    ]
    listed += [(f"match.any.sync.{kind}", "d, a", kind, word) for kind in ("b32", "b64")]
    listed += [(f"match.all.sync.{kind}", "d|p, a", kind, word | {"p": "pred"}) for kind in ("b32", "b64")]
    listed += [
        (op, "d, a", "b32", word)
        for op in (*forms("redux.sync", "add min max", "u32 s32"), *forms("redux.sync", "and or xor", "b32"))
    ]
    listed += [("elect.sync", "d|p", "", word | {"p": "pred"})]
    for opcode, operands, kind, outs in listed:
        ins, text = {"a": per_warp(b, kind)} if kind else {}, f"{opcode} {operands}"
        split, shape = ins | {"g": per_warp(b, "pred", "g")}, {"block": 256}
        ballot = f"vote.sync.ballot.b32 %r1, g, {ALL}; not.b32 %r2, %r1;"
        b.add(f"warp/{opcode}", f"{text}, {ALL};", ins, outs, **shape)
        if kind == "pred":
            b.add(f"warp/{opcode} [negated]", f"{opcode} d, !a, {ALL};", ins, outs)
        if "|p" in operands:
            b.add(f"warp/{opcode} [sink]", f"{text.replace('d|', '_|')}, {ALL};", ins, {"p": "pred"}, **shape)
        body = f"{ballot} @g bra OTHER; {text}, %r2; bra DONE;\nOTHER: {text}, %r1;\nDONE:"
        b.add(f"warp/{opcode} [divergent masks]", body, split, outs)
        b.add(f"warp/{opcode} [after some lanes exit]", f"{ballot} @g exit; {text}, %r2;", split, outs)
        b.add(
            f"warp/{opcode} [one mask per 8 lanes]",
            f"and.b32 %r1, t, 24; shl.b32 %r2, 255, %r1; {text}, %r2;",
            ins,
            outs,
            **shape,
        )
        ragged = {name: Column(c.kind, c.values[:250]) for name, c in ins.items()}
        mask = "setp.lt.u32 %p1, t, 32; selp.b32 %r1, -1, 0x3ffff, %p1;"
        b.add(f"warp/{opcode} [block of 50]", f"{mask} {text}, %r1;", ragged, outs, block=50, grid=5)
        if opcode.startswith("vote"):
            b.add(f"warp/{opcode} [full mask, block of 50]", f"{text}, {ALL};", ragged, outs, block=50, grid=5)
            b.add(f"warp/{opcode} [full mask after some lanes exit]", f"@g exit; {text}, {ALL};", split, outs)
    for block in (1, 31, 64, 77, (5, 3, 3)):
        b.add(f"warp/activemask.b32 [block {size_text(block)}]", "activemask.b32 d;", {}, word, block=block, grid=2)
    body = f""".shared .b32 s[256]; mov.u32 %r1, s; mad.lo.u32 %r2, t, 4, %r1; xor.b32 %r3, t, 21; mad.lo.u32 %r3, %r3, 4, %r1;
        @g bra OTHER; st.shared.b32 [%r2], a; bar.warp.sync {ALL}; ld.shared.b32 d, [%r3]; bra DONE;
        OTHER: not.b32 %r4, a; st.shared.b32 [%r2], %r4; bar.warp.sync {ALL}; ld.shared.b32 d, [%r3]; add.u32 d, d, 1;
        DONE:"""
    b.add(
        "warp/bar.warp.sync [on two branches]",
        body,
        {"a": b.inputs.noise("b32", 256), "g": per_warp(b, "pred", "g")},
        word,
    )


def size_text(size: int | tuple) -> str:
    return "x".join(map(str, size)) if isinstance(size, tuple) else str(size)


def special(b: Builder) -> None:
    shapes = (((3, 2, 2), (5, 3, 3)), ((1, 4, 1), (33, 1, 2)), ((2, 1, 3), (1, 1, 64)), (1, (16, 8, 8)), (7, 1))
    names = [*forms("tid ntid ctaid nctaid", "x y z"), "laneid"] + [
        f"lanemask_{test}" for test in "eq le lt ge gt".split()
    ]
    for name, (grid, block) in itertools.product(names, shapes):
        note = f"grid {size_text(grid)}, block {size_text(block)}"
        b.add(f"special/mov.u32 %{name} [{note}]", f"mov.u32 d, %{name};", {}, {"d": "u32"}, grid=grid, block=block)
    shape = {"grid": (3, 2, 2), "block": (5, 3, 3)}
    for name in ("tid", "ntid", "ctaid", "nctaid"):
        b.add(f"special/mov.u16 %{name}.y", f"mov.u16 d, %{name}.y;", {}, {"d": "u16"}, **shape)
        b.add(f"special/cvt.u64.u32 %{name}.x", f"cvt.u64.u32 d, %{name}.x;", {}, {"d": "u64"}, **shape)
        b.add(f"special/mov.v4.u32 %{name}", f"mov.v4.u32 {{d0, d1, d2, d3}}, %{name};", {}, {"d": "u32*4"}, **shape)
    body = "setp.lt.u32 %p1, i, 69968; @%p1 exit; sub.u32 %r1, i, 69968; mad.wide.u32 d, %r1, 4, d; mov.u32 %r2, %ctaid.x; st.global.u32 [d], %r2;"
    b.add(
        "special/mov.u32 %ctaid.x [grid 70000]",
        body,
        {},
        {},
        memory={"d": Column("b32", (0,) * 32)},
        grid=70000,
        block=1,
    )
    for size in (0, 100, 40000, 100000):
        b.add(
            f"special/mov.u32 %dynamic_smem_size [{size}]",
            "mov.u32 d, %dynamic_smem_size;",
            {},
            {"d": "u32"},
            block=32,
            shared=size,
        )
    for name in [
        *forms("clusterid nclusterid cluster_ctaid cluster_nctaid", "x y z"),
        "cluster_ctarank",
        "cluster_nctarank",
        "is_explicit_cluster",
    ]:
        kind, shape = "pred" if name.startswith("is") else "u32", {"grid": (4, 4, 6), "block": 3}
        b.add(f"special/mov.{kind} %{name} [no cluster]", f"mov.{kind} d, %{name};", {}, {"d": kind}, **shape)
        b.add(
            f"cluster/mov.{kind} %{name}",
            f"mov.{kind} d, %{name};",
            {},
            {"d": kind},
            directives=".explicitcluster .reqnctapercluster 2, 2, 2",
            **shape,
        )


def cluster(b: Builder) -> None:
    """Clusters of four blocks. %r2 is the thread's own word, %r5 the same word in the next block, %r6 that block's mbarrier."""
    sync = "barrier.cluster.arrive; barrier.cluster.wait;"
    start = """.shared .align 16 .b32 s[64]; .shared .align 8 .b64 gate; mov.u32 %r1, s; mad.lo.u32 %r2, t, 4, %r1; st.shared.b32 [%r2], a;
        mov.u32 %r3, %cluster_ctarank; add.u32 %r4, %r3, 1; and.b32 %r4, %r4, 3; mapa.shared::cluster.u32 %r5, %r2, %r4;"""
    expect = f"""mov.u32 %r6, gate; mapa.shared::cluster.u32 %r6, %r6, %r4; setp.eq.u32 %p1, t, 0;
        @%p1 mbarrier.init.shared.b64 [gate], 1; @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [gate], 256; fence.mbarrier_init.release.cluster; {sync}"""
    wait = "\nWAIT: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p2, [gate], 0; @!%p2 bra WAIT;"
    own, tx = "ld.shared.b32 d, [%r2];", "shared::cluster.mbarrier::complete_tx::bytes"
    bodies = {
        "ld.shared::cluster.b32": f"{sync} ld.shared::cluster.b32 d, [%r5];",
        "st.shared::cluster.b32": f"{sync} st.shared::cluster.b32 [%r5], b; {sync} {own}",
        "atom.shared::cluster.add.u32": f"{sync} atom.shared::cluster.add.u32 %r7, [%r5], b; {sync} {own} xor.b32 d, d, %r7;",
        "red.shared::cluster.max.s32": f"{sync} red.shared::cluster.max.s32 [%r5], b; {sync} {own}",
        "mapa.u64": f"cvt.u64.u32 %rd1, %r2; cvta.shared.u64 %rd1, %rd1; mapa.u64 %rd2, %rd1, %r4; {sync} ld.b32 d, [%rd2];",
        "getctarank.shared::cluster.u32": "getctarank.shared::cluster.u32 d, %r5;",
        "barrier.cluster.arrive.release.aligned": "barrier.cluster.arrive.release.aligned; barrier.cluster.wait.acquire.aligned; ld.shared::cluster.b32 d, [%r5];",
        f"st.async.{tx}.b32": f"{expect} st.async.{tx}.b32 [%r5], b, [%r6]; {wait} {own}",
        f"red.async.relaxed.cluster.{tx}.add.u32": f"{expect} red.async.relaxed.cluster.{tx}.add.u32 [%r5], b, [%r6]; {wait} {own}",
        "mbarrier.arrive.shared::cluster.b64": f"""mov.u32 %r6, gate; mapa.shared::cluster.u32 %r6, %r6, %r4; setp.eq.u32 %p1, t, 0;
            @%p1 mbarrier.init.shared.b64 [gate], 64; {sync} st.shared::cluster.b32 [%r5], b;
            mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r6]; {wait} {own}""",
        "cp.async.bulk.shared::cluster.global.multicast::cluster": f"""fence.proxy.async; {expect} setp.eq.and.u32 %p3, %r3, 0, %p1; mov.b16 %h1, 15;
            @%p3 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [s], [b_at], 256, [gate], %h1; {wait} {own}""",
        "cp.async.bulk.shared::cluster.shared::cta": f""".shared .align 16 .b32 from[64]; mov.u32 %r7, from; mad.lo.u32 %r7, t, 4, %r7;
            st.shared.b32 [%r7], b; fence.proxy.async; {expect}
            @%p1 cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%r5], [from], 256, [%r6]; {wait} {own}""",
    }
    ins = {name: b.inputs.noise("b32", 512, tag=name) for name in "ab"}
    for name, body in bodies.items():
        more = {
            "directives": ".explicitcluster .reqnctapercluster 4, 1, 1",
            "target": "sm_90a" if "multicast" in name else "sm_90",
        }
        b.add(f"cluster/{name}", f"{start} {body} {sync}", ins, {"d": "b32"}, block=64, **more)


PARTS = (shuffles, collectives, special, cluster)
