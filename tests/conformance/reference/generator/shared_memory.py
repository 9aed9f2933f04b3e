"""Shared memory: every asynchronous way into that of another block, and the registers that describe its layout."""

from __future__ import annotations

import itertools

from builder import Builder, forms, vector
from values import width

THREADS = 32
COUNTED = "mbarrier::complete_tx::bytes"


def remote(b: Builder) -> None:
    """Two blocks each send 16 bytes a thread, or a part of them, to the other's %r5 and its mbarrier %r6."""
    sync = "barrier.cluster.arrive; barrier.cluster.wait;"
    sends = {}
    for kind, count in (("b32", 0), ("f32", 2), ("s32", 4), ("f64", 0), ("u64", 2)):
        opcode = f"st.async.weak.shared::cluster.{COUNTED}{f'.v{count}' * bool(count)}.{kind}"
        data = vector("w" if width(kind) == 32 else "b", count) + "0" * (not count)
        sends[opcode] = (f"{opcode} [%r5], {data}, [%r6];", max(count, 1) * width(kind) // 8)
    for pair in (*forms("add min max", "u32 s32"), "add.u64", *forms("inc dec", "u32"), *forms("and or xor", "b32")):
        opcode, bits = f"red.async.relaxed.cluster.shared::cluster.{COUNTED}.{pair}", width(pair[-3:])
        sends[opcode] = (f"{opcode} [%r5], {'w0' if bits == 32 else 'b0'}, [%r6];", bits // 8)
        opcode = f"cp.reduce.async.bulk.shared::cluster.shared::cta.{COUNTED}.{pair}"
        sends[opcode] = (f"{opcode} [%r5], [%r2+{16 * THREADS}], 16, [%r6];", 16)
    ins = {name: b.inputs.noise("b64", 2 * THREADS, 2, name) for name in "ab"}
    for opcode, (send, size) in sends.items():
        body = f""".shared .align 16 .b8 area[{32 * THREADS}]; .shared .align 8 .b64 gate; .reg .b32 w<4>;
            mov.b64 {{w0, w1}}, b0; mov.b64 {{w2, w3}}, b1; mov.u32 %r1, area; mad.lo.u32 %r2, t, 16, %r1;
            st.shared.v2.b64 [%r2], {{a0, a1}}; st.shared.v2.b64 [%r2+{16 * THREADS}], {{b0, b1}};
            mov.u32 %r3, %cluster_ctarank; xor.b32 %r3, %r3, 1; mov.u32 %r6, gate; setp.eq.u32 %p1, t, 0;
            mapa.shared::cluster.u32 %r5, %r2, %r3; mapa.shared::cluster.u32 %r6, %r6, %r3;
            @%p1 mbarrier.init.shared.b64 [gate], 1; @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [gate], {size * THREADS};
            fence.proxy.async; {sync} {send}
            WAIT: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p2, [gate], 0; @!%p2 bra WAIT;
            ld.shared.v2.b64 {{d0, d1}}, [%r2]; {sync}"""
        b.add(f"shared/{opcode}", body, ins, {"d": "b64*2"}, block=THREADS, directives=".reqnctapercluster 2, 1, 1")


def layout(b: Builder) -> None:
    names = ["total_smem_size", "aggr_smem_size"] + [f"reserved_smem_offset_{x}" for x in "begin end cap 0 1".split()]
    for name, (static, dynamic) in itertools.product(names, ((0, 0), (0, 100), (20, 0), (20, 4000), (1000, 40000))):
        body = f".shared .b8 area[{static}]; st.volatile.shared.b8 [area], t;" * bool(static) + f" mov.u32 d, %{name};"
        b.add(f"shared/mov.u32 %{name} [{static} + {dynamic} bytes]", body, {}, {"d": "u32"}, block=32, shared=dynamic)


PARTS = (remote, layout)
