"""Hand-built kernels for branches, calls, the stack and barriers. Each turns `a` and `b` into `d`."""

from __future__ import annotations

from builder import Builder, forms
from values import Column

SLOTS = ".shared .b32 s[256]; mov.u32 %r20, s; mad.lo.u32 %r21, t, 4, %r20;"  # %r21 is the thread's own word


def bit(predicate: str, mask: int, source: str = "a") -> str:
    return f"and.b32 %r19, {source}, {mask}; setp.ne.u32 {predicate}, %r19, 0;"


def peek(register: str, flip: int) -> str:
    """Reads the word of thread t ^ flip."""
    return f"xor.b32 %r22, t, {flip}; mad.lo.u32 %r22, %r22, 4, %r20; ld.shared.b32 {register}, [%r22];"


def tree(path: str, depth: int) -> str:
    """Branches nested `depth` deep, on one bit of `a` each."""
    step = f"mad.lo.u32 d, d, 31, {int('1' + path, 2)};"
    if not depth:
        return step
    return f"""{step} {bit('%p1', 1 << depth)} @%p1 bra ELSE_{path}; {tree(path + '0', depth - 1)} bra JOIN_{path};
        ELSE_{path}: {tree(path + '1', depth - 1)}
        JOIN_{path}: xor.b32 d, d, b;"""


def function(name: str, body: str, qualifier: str = "") -> str:
    """A function from two words, x and y, to the word z."""
    return f"""{qualifier}.func (.param .b32 result) {name}(.param .b32 first, .param .b32 second)
        {{
        .reg .b32 x, y, z, u, v; .reg .b64 w; .reg .pred c; ld.param.b32 x, [first]; ld.param.b32 y, [second];
        {body}
        st.param.b32 [result], z; ret;
        }}\n"""


def call(result: str, target: str, x: str, y: str, tail: str = "", opcode: str = "call") -> str:
    return f"""
        {{
        .param .b32 in0; .param .b32 in1; .param .b32 out; st.param.b32 [in0], {x}; st.param.b32 [in1], {y};
        {opcode} (out), {target}, (in0, in1){tail}; ld.param.b32 {result}, [out];
        }}\n"""


PROTOTYPE = ".func (.param .b32 result) {}(.param .b32 first, .param .b32 second);\n"
THREE = (
    function("plus", "add.u32 z, x, y;")
    + function("times", "mul.lo.u32 z, x, y;")
    + function("mix", "shr.u32 z, x, 3; xor.b32 z, z, y;")
)
CHOOSE = "rem.u32 %r1, a, 3; mov.u64 %rd1, table; mad.wide.u32 %rd1, %r1, 8, %rd1;"
SIGNATURE = "\nshape: .callprototype (.param .b32 _) _ (.param .b32 _, .param .b32 _);"

BRANCHES = {
    "bra [if]": f"mov.b32 d, b; {bit('%p1', 1)} @%p1 bra DONE; mul.lo.u32 d, d, a;\nDONE:",
    "bra [negated guard]": f"mov.b32 d, b; {bit('%p1', 6)} @!%p1 bra DONE; sub.u32 d, d, a;\nDONE:",
    "bra [nested two deep]": "mov.b32 d, b; " + tree("", 2),
    "bra [nested five deep]": "mov.b32 d, b; " + tree("", 5),
    "bra.uni": f"mov.b32 d, a; {bit('%p1', 32, 't')} @%p1 bra.uni OTHER; add.u32 d, d, b; bra.uni DONE;\nOTHER: xor.b32 d, d, b;\nDONE:",
    "bra [trip count per lane]": """and.b32 %r1, a, 63; mov.b32 d, b;
        LOOP: setp.eq.u32 %p1, %r1, 0; @%p1 bra DONE; mad.lo.u32 d, d, 1664525, %r1; sub.u32 %r1, %r1, 1; bra LOOP;
        DONE:""",
    "bra [nested loops]": """and.b32 %r1, a, 7; mov.b32 d, b;
        OUTER: and.b32 %r2, d, 7;
        INNER: .pragma "nounroll"; mad.lo.u32 d, d, 69069, %r2; sub.s32 %r2, %r2, 1; setp.ge.s32 %p1, %r2, 0; @%p1 bra INNER;
        shf.l.wrap.b32 d, d, d, 9; sub.s32 %r1, %r1, 1; setp.ge.s32 %p1, %r1, 0; @%p1 bra OUTER;""",
    "bra [break and continue]": f"""mov.b32 d, b; mov.b32 %r1, 0;
        LOOP: add.u32 %r1, %r1, 1; setp.gt.u32 %p1, %r1, 40; @%p1 bra DONE; mad.lo.u32 d, d, 22695477, a;
        {bit('%p2', 0x300, 'd')} @!%p2 bra LOOP; {bit('%p3', 0xF000, 'd')} @!%p3 bra BROKE; xor.b32 d, d, %r1; bra LOOP;
        BROKE: not.b32 d, d;
        DONE: add.u32 d, d, %r1;""",
    "bra [loop with two entries]": f"""and.b32 %r1, b, 15; mov.b32 d, b; {bit('%p1', 1)} @%p1 bra SECOND;
        FIRST: mad.lo.u32 d, d, 5, 1; sub.s32 %r1, %r1, 1; setp.lt.s32 %p2, %r1, 0; @%p2 bra DONE;
        SECOND: xor.b32 d, d, a; sub.s32 %r1, %r1, 1; setp.ge.s32 %p2, %r1, 0; @%p2 bra FIRST;
        DONE:""",
    "bra [join placed before its branches]": f"""bra START;
        JOIN: shfl.sync.bfly.b32 %r1, d, 5, 31, -1; add.u32 d, d, %r1; bra DONE;
        LEFT: mul.lo.u32 d, a, b; bra JOIN;
        START: {bit('%p1', 4)} @%p1 bra LEFT; sub.u32 d, a, b; bra JOIN;
        DONE:""",
    "bra [Collatz steps]": f"""and.b32 %r1, a, 1023; add.u32 %r1, %r1, 1; mov.b32 d, 0;
        LOOP: setp.eq.u32 %p1, %r1, 1; @%p1 bra DONE; add.u32 d, d, 1; {bit('%p2', 1, '%r1')} @%p2 bra ODD; shr.u32 %r1, %r1, 1; bra LOOP;
        ODD: mad.lo.u32 %r1, %r1, 3, 1; bra LOOP;
        DONE:""",
    "bra [loop until the warp agrees]": """and.b32 %r1, a, 31; mov.b32 d, b;
        LOOP: setp.ne.u32 %p1, %r1, 0; vote.sync.ballot.b32 %r2, %p1, -1; add.u32 d, d, %r2; @%p1 sub.u32 %r1, %r1, 1; setp.ne.u32 %p2, %r2, 0; @%p2 bra LOOP;""",
    "bra [the same names in nested scopes]": "mov.b32 d, a;" + "".join(
        f"\n{{\n.reg .b32 b; .reg .pred go; mov.b32 b, {k};\nAGAIN: mad.lo.u32 d, d, 3, b; sub.u32 b, b, 1; setp.ne.u32 go, b, 0; @go bra AGAIN;\n}}\nxor.b32 d, d, b;" for k in (3, 5)),
    "brx.idx": """rem.u32 %r1, a, 5; mov.b32 d, b;
        targets: .branchtargets ZERO, ONE, TWO, ONE, DONE; brx.idx %r1, targets;
        ZERO: add.u32 d, d, 100;
        ONE: mul.lo.u32 d, d, 7; bra DONE;
        TWO: not.b32 d, d;
        DONE:""",
    "brx.idx.uni": """shr.u32 %r1, t, 6; mov.b32 d, b;
        targets: .branchtargets TWO, ONE, ZERO, DONE; brx.idx.uni %r1, targets;
        ZERO: add.u32 d, d, a;
        ONE: mul.lo.u32 d, d, 7;
        TWO: not.b32 d, d;
        DONE:""",
    "brx.idx [guarded, in a loop]": """mov.b32 %r2, a; mov.b32 d, b;
        targets: .branchtargets ADD, ROTATE, FLIP, NEXT;
        NEXT: and.b32 %r1, %r2, 3; shr.u32 %r2, %r2, 2; setp.ne.u32 %p1, %r2, 0; @%p1 brx.idx %r1, targets; bra DONE;
        ADD: add.u32 d, d, %r2; bra NEXT;
        ROTATE: shf.r.wrap.b32 d, d, d, 5; bra NEXT;
        FLIP: not.b32 d, d; bra NEXT;
        DONE:""",
    "exit [guard]": f"{bit('%p1', 3)} @%p1 exit; add.u32 d, a, b;",
    "ret [guard, in a kernel]": f"{bit('%p1', 3)} @!%p1 ret; add.u32 d, a, b;",
    "exit [inside a loop]": f"mov.b32 d, b; mov.b32 %r1, 9;\nLOOP: mad.lo.u32 d, d, 69069, a; {bit('%p1', 0xF00, 'd')} @!%p1 exit; sub.u32 %r1, %r1, 1; setp.ne.u32 %p2, %r1, 0; @%p2 bra LOOP;",
    "trap [never reached]": "or.b32 d, a, 1; mul.lo.u32 %r1, d, d; setp.eq.u32 %p1, %r1, 0; @%p1 trap;",
}  # fmt: skip

BARRIERS = {
    "bar.sync [in a loop]": f"{SLOTS} mov.b32 d, a; mov.b32 %r1, 128;\nLOOP: st.shared.b32 [%r21], d; bar.sync 0; {peek('%r2', '%r1')} mad.lo.u32 d, d, 3, %r2; bar.sync 0; shr.u32 %r1, %r1, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra LOOP;",
    "bar.sync [after whole warps exit]": f"{SLOTS} setp.ge.u32 %p1, t, 128; @%p1 exit; st.shared.b32 [%r21], a; bar.sync 0; {peek('d', 99)}",
    "bar.sync [after scattered lanes exit]": f"{SLOTS} st.shared.b32 [%r21], 0; bar.sync 0; {bit('%p1', 3)} @!%p1 exit; st.shared.b32 [%r21], b; bar.sync 0; {peek('d', 99)}",
    "bar.sync [a slow warp exits while the others wait]": f"""{SLOTS} st.shared.b32 [%r21], a; setp.lt.u32 %p1, t, 224; @%p1 bra MEET; mov.b32 %r1, 200;
        SLOW: red.shared.add.u32 [%r21], 1; sub.u32 %r1, %r1, 1; setp.ne.u32 %p2, %r1, 0; @%p2 bra SLOW; exit;
        MEET: bar.sync 0; {peek('d', 31)}""",
    "barrier.sync [on two branches of a warp]": f"""{SLOTS} {bit('%p1', 1)} @%p1 bra OTHER; st.shared.b32 [%r21], a; barrier.sync 0; {peek('d', 77)} bra DONE;
        OTHER: st.shared.b32 [%r21], b; barrier.sync 0; {peek('d', 130)} not.b32 d, d;
        DONE:""",
    "bar.sync [warps on different branches]": f"""{SLOTS} {bit('%p1', 32, 't')} @%p1 bra OTHER; st.shared.b32 [%r21], a; bar.sync 1, 256; {peek('d', 32)} bra DONE;
        OTHER: st.shared.b32 [%r21], b; bar.sync 1, 256; {peek('d', 97)} not.b32 d, d;
        DONE:""",
    "bar.sync [one named barrier per 64 threads]": f"{SLOTS} shr.u32 %r1, t, 6; add.u32 %r1, %r1, 12; mov.b32 %r2, 64; st.shared.b32 [%r21], a; bar.sync %r1, %r2; {peek('d', 45)}",
    "bar.red.popc.u32 [after whole warps exit]": f"setp.ge.u32 %p2, t, 96; @%p2 exit; {bit('%p1', 1)} bar.red.popc.u32 d, 0, %p1;",
    "atom.cas [spin lock inside a warp]": """.shared .b32 lock; .shared .b32 total; st.shared.b32 [lock], 0; st.shared.b32 [total], 0; bar.sync 0;
        SPIN: atom.acquire.cta.shared.cas.b32 %r1, [lock], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra SPIN;
        ld.volatile.shared.b32 %r2, [total]; add.u32 %r2, %r2, a; st.volatile.shared.b32 [total], %r2; atom.release.cta.shared.exch.b32 %r1, [lock], 0;
        barrier.sync 0; ld.shared.b32 d, [total];""",
    "ld.acquire [lanes take turns from last to first]": """.shared .b32 turn; .shared .b32 total; st.shared.b32 [turn], 255; st.shared.b32 [total], 0; bar.sync 0;
        SPIN: ld.acquire.cta.shared.b32 %r1, [turn]; setp.ne.u32 %p1, %r1, t; @%p1 bra SPIN;
        ld.shared.b32 d, [total]; mad.lo.u32 d, d, 31, a; st.shared.b32 [total], d; sub.u32 %r1, t, 1; st.release.cta.shared.b32 [turn], %r1;""",
    "ld.volatile [the first warp waits for the last]": f"""{SLOTS} st.shared.b32 [%r21], 0; bar.sync 0; setp.lt.u32 %p1, t, 32; or.b32 d, a, 1; @%p1 bra SPIN;
        st.volatile.shared.b32 [%r21], d; bra DONE;
        SPIN: ld.volatile.shared.b32 d, [%r21+896]; setp.eq.u32 %p2, d, 0; @%p2 bra SPIN;
        DONE:""",
}  # fmt: skip

CALLS = {
    "call": (THREE, call("d", "mix", "a", "b")),
    "call.uni": (THREE, call("d", "times", "a", "b", opcode="call.uni")),
    "call [under divergence]": (THREE, f"{bit('%p1', 1)} @%p1 bra OTHER; {call('d', 'mix', 'a', 'b')} bra DONE;\nOTHER: {call('d', 'mix', 'b', '7')}\nDONE:"),
    "call [register parameters, guard]": (
        ".func (.reg .b32 z) mix(.reg .b32 x, .reg .b32 y)\n{\nmad.lo.u32 z, x, 5, y; ret;\n}", f"mov.b32 d, 7; {bit('%p1', 1)} @%p1 call (d), mix, (a, b);"),
    "call [no parameters]": (".shared .b32 total;\n.func count()\n{\nred.shared.add.u32 [total], 3; ret;\n}",
        f"st.shared.b32 [total], 0; bar.sync 0; {bit('%p1', 1)} @%p1 call count; barrier.sync 0; ld.shared.b32 d, [total];"),
    "call [nested]": (THREE + function("both", call("u", "plus", "x", "y") + call("v", "mix", "u", "x") + "sub.u32 z, v, u;"), call("d", "both", "a", "b")),
    "call [weak function]": (function("soft", "sub.u32 z, y, x;", ".weak "), call("d", "soft", "a", "b")),
    "ret [several, divergent]": (function("early", """st.param.b32 [result], x; and.b32 u, x, 3; setp.eq.u32 c, u, 0; @c ret;
        LOOP: mad.lo.u32 y, y, 3, u; st.param.b32 [result], y; and.b32 v, y, 8; setp.eq.u32 c, v, 0; @c ret;
        sub.u32 u, u, 1; setp.ne.u32 c, u, 0; @c bra LOOP; not.b32 z, y;"""), call("d", "early", "a", "b") + "shfl.sync.bfly.b32 d, d, 1, 31, -1;"),
    "exit [inside a function]": (function("quit", "and.b32 u, x, 3; setp.eq.u32 c, u, 0; @c exit; add.u32 z, x, y;"), call("d", "quit", "a", "b")),
    "call [barrier inside the function]": (".shared .b32 s[256];\n" + function("swap", """mov.u32 u, s; mad.lo.u32 v, y, 4, u; st.shared.b32 [v], x; bar.sync 0;
        xor.b32 y, y, 201; mad.lo.u32 v, y, 4, u; ld.shared.b32 z, [v]; bar.sync 0;"""), call("%r1", "swap", "a", "t") + "add.u32 %r1, %r1, b;" + call("d", "swap", "%r1", "t")),
    "call [recursion, depth per lane]": (function("down", f"""mov.b32 z, y; setp.eq.u32 c, x, 0; @c bra BASE; sub.u32 u, x, 1; mad.lo.u32 v, y, 3, x;
        {call('z', 'down', 'u', 'v')} mad.lo.u32 z, z, 5, y;\nBASE:"""), "and.b32 %r1, a, 7;" + call("d", "down", "%r1", "b")),
    "call [tree recursion]": (function("fib", f"""add.u32 z, x, y; setp.lt.u32 c, x, 2; @c bra BASE; sub.u32 x, x, 1; {call('u', 'fib', 'x', 'y')}
        sub.u32 x, x, 1; {call('v', 'fib', 'x', 'u')} xor.b32 z, u, v; add.u32 z, z, u;\nBASE:"""), "and.b32 %r1, a, 7;" + call("d", "fib", "%r1", "b")),
    "call [mutual recursion]": (PROTOTYPE.format("odd") + "".join(
        function(name, f"mov.b32 z, y; setp.eq.u32 c, x, 0; @c bra BASE; sub.u32 x, x, 1; {call('z', other, 'x', 'y')} mad.lo.u32 z, z, {k}, x;\nBASE:")
        for name, other, k in (("even", "odd", 3), ("odd", "even", 7))), "and.b32 %r1, a, 7;" + call("d", "even", "%r1", "b")),
    "call [recursion with a local array]": (function("keep", f""".local .align 4 .b32 frame[2]; st.local.b32 [frame], y; not.b32 v, y; st.local.b32 [frame+4], v;
        mov.b32 z, 1; setp.eq.u32 c, x, 0; @c bra BASE; sub.u32 u, x, 1; mul.lo.u32 v, y, 9; {call('z', 'keep', 'u', 'v')}
        BASE: and.b32 u, z, 1; mov.u64 w, frame; mad.wide.u32 w, u, 4, w; ld.local.b32 v, [w]; mad.lo.u32 z, z, 3, v;"""),
        "and.b32 %r1, a, 7;" + call("d", "keep", "%r1", "b")),
    "call [pointer to the caller's local]": (".func twice(.param .b64 where)\n{\n.reg .b64 w; .reg .b32 x; ld.param.b64 w, [where]; ld.b32 x, [w]; shl.b32 x, x, 1; st.b32 [w], x; ret;\n}",
        """.local .align 4 .b32 frame[2]; st.local.b32 [frame], a; st.local.b32 [frame+4], b; cvta.local.u64 %rd1, frame; and.b32 %r1, a, 1; mad.wide.u32 %rd1, %r1, 4, %rd1;
        {\n.param .b64 in0; st.param.b64 [in0], %rd1; call twice, (in0);\n}\nld.local.b32 %r2, [frame]; ld.local.b32 %r3, [frame+4]; sub.u32 d, %r2, %r3;"""),
    "call [struct in, struct out]": (""".func (.param .align 8 .b8 result[16]) turn(.param .align 8 .b8 item[24])
        {\n.reg .b32 x, y, u, v; .reg .b64 w; ld.param.s8 x, [item+1]; ld.param.u16 y, [item+2]; ld.param.b64 w, [item+8]; ld.param.v2.b32 {u, v}, [item+16];
        mad.wide.s32 w, x, y, w; st.param.b64 [result], w; st.param.v2.b32 [result+8], {v, u}; ret;\n}""",
        """mul.wide.u32 %rd1, a, b;\n{\n.param .align 8 .b8 in0[24]; .param .align 8 .b8 out[16];
        st.param.b8 [in0+1], a; st.param.b16 [in0+2], b; st.param.b64 [in0+8], %rd1; st.param.v2.b32 [in0+16], {a, b}; call (out), turn, (in0);
        ld.param.v2.b32 {%r1, %r2}, [out]; ld.param.s16 %r3, [out+10]; ld.param.u8 %r4, [out+12];\n}\nxor.b32 d, %r1, %r2; mad.lo.u32 d, %r3, %r4, d;"""),
    "call [address of a struct parameter]": (""".func (.param .b32 result) pick(.param .align 4 .b8 item[16], .param .b32 which)
        {\n.reg .b32 x; .reg .b64 w; ld.param.b32 x, [which]; mov.u64 w, item; mad.wide.u32 w, x, 4, w; ld.local.b32 x, [w]; st.param.b32 [result], x; ret;\n}""",
        """and.b32 %r1, a, 3;\n{\n.param .align 4 .b8 in0[16]; .param .b32 in1; .param .b32 out; st.param.b32 [in0], a; st.param.b32 [in0+4], b;
        st.param.b32 [in0+8], t; st.param.b32 [in0+12], 99; st.param.b32 [in1], %r1; call (out), pick, (in0, in1); ld.param.b32 d, [out];\n}"""),
    "call [indirect, prototype]": (THREE, f"{bit('%p1', 1)} mov.u64 %rd1, plus; mov.u64 %rd2, mix; selp.b64 %rd1, %rd1, %rd2, %p1;{SIGNATURE}" + call("d", "%rd1", "a", "b", ", shape")),
    "call [indirect, calltargets]": (THREE, f"{bit('%p1', 2)} mov.u64 %rd1, times; mov.u64 %rd2, mix; selp.b64 %rd1, %rd1, %rd2, %p1;\nlist: .calltargets times, mix;" + call("d", "%rd1", "a", "b", ", list")),
    "call [indirect, global table]": (THREE + ".global .u64 table[3] = {plus, times, mix};", f"{CHOOSE} ld.global.u64 %rd2, [%rd1];" + call("d", "%rd2", "a", "b", ", table")),
    "call [indirect, const table]": (THREE + ".const .u64 table[3] = {mix, plus, times};", f"{CHOOSE} ld.const.u64 %rd2, [%rd1];{SIGNATURE}" + call("d", "%rd2", "a", "b", ", shape")),
    "alloca.u64": ("", """and.b32 %r1, a, 15; mad.wide.u32 %rd1, %r1, 4, 4; alloca.u64 %rd2, %rd1, 16; alloca.u64 %rd4, 8; st.local.b32 [%rd4], a; mov.b32 %r2, 0;
        FILL: mad.wide.u32 %rd3, %r2, 4, %rd2; mad.lo.u32 %r3, %r2, b, 1; st.local.b32 [%rd3], %r3; add.u32 %r2, %r2, 1; setp.le.u32 %p1, %r2, %r1; @%p1 bra FILL;
        and.b32 %r2, b, %r1; mad.wide.u32 %rd3, %r2, 4, %rd2; ld.local.b32 d, [%rd3]; ld.local.b32 %r3, [%rd4]; add.u32 d, d, %r3;"""),
    "alloca.u64 [inside a function]": (THREE + function("room", f"""and.b32 u, x, 7; mad.wide.u32 w, u, 4, 4; alloca.u64 w, w; mad.wide.u32 w, u, 4, w; st.local.b32 [w], y;
        {call('v', 'mix', 'x', 'y')} ld.local.b32 z, [w]; add.u32 z, z, v;"""), call("%r1", "room", "a", "b") + call("d", "room", "%r1", "a")),
    "stackrestore.u64": ("", """mov.b32 %r1, 100; mov.b32 d, b;
        LOOP: stacksave.u64 %rd1; alloca.u64 %rd2, 64, 8; and.b32 %r2, d, 15; mad.wide.u32 %rd3, %r2, 4, %rd2; st.local.b32 [%rd3], a; cvta.local.u64 %rd4, %rd3;
        ld.volatile.b32 %r3, [%rd4]; mad.lo.u32 d, d, 33, %r3; stackrestore.u64 %rd1; sub.u32 %r1, %r1, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra LOOP;"""),
}  # fmt: skip


def control(b: Builder) -> None:
    ins, word = {name: b.inputs.noise("b32", 512, tag=name) for name in "ab"}, {"d": "b32"}
    for name, (module, body) in ({name: ("", body) for name, body in (BRANCHES | BARRIERS).items()} | CALLS).items():
        b.add(f"control/{name}", body, ins, word, module=module)
    for opcode in (*forms("bar bar.cta", "sync"), *forms("barrier barrier.cta", "sync", "- aligned")):
        b.add(f"control/{opcode}", f"{SLOTS} st.shared.b32 [%r21], a; {opcode} 0; {peek('d', 165)}", ins, word)
    ragged = {name: Column("b32", column.values[:200]) for name, column in ins.items()}
    body = f"{SLOTS} st.shared.b32 [%r21], a; bar.sync 0; sub.u32 %r1, 99, t; mad.lo.u32 %r1, %r1, 4, %r20; ld.shared.b32 d, [%r1];"
    b.add("control/bar.sync [block of 100]", body, ragged, word, block=100)
    for arrive, sync in (
        ("bar.arrive", "bar.sync"),
        ("barrier.arrive", "barrier.sync"),
        ("barrier.cta.arrive.aligned", "barrier.cta.sync.aligned"),
    ):
        body = f"""{SLOTS} mov.b32 d, a; mov.b32 %r1, 5; setp.lt.u32 %p1, t, 128; @%p1 bra TAKE;
            GIVE: st.shared.b32 [%r21], d; {arrive} 1, 256; mad.lo.u32 d, d, 69069, b; {sync} 2, 256; sub.u32 %r1, %r1, 1; setp.ne.u32 %p2, %r1, 0; @%p2 bra GIVE; bra DONE;
            TAKE: {sync} 1, 256; {peek('%r2', 171)} mad.lo.u32 d, d, 3, %r2; {arrive} 2, 256; sub.u32 %r1, %r1, 1; setp.ne.u32 %p2, %r1, 0; @%p2 bra TAKE;
            DONE:"""
        b.add(f"control/{arrive} [producers and consumers]", body, ins, word)
    rng = b.inputs.rng("votes")
    lone = rng.randrange(128)
    blocks = [
        [0] * 128,
        [1] * 128,
        [int(k == lone) for k in range(128)],
        [int(k != lone) for k in range(128)],
        [rng.getrandbits(1) for _ in range(128)],
    ]
    rng.shuffle(blocks)
    votes = {"c": Column("pred", tuple(vote for block in blocks for vote in block))}
    for opcode in (
        *forms("bar.red barrier.red", "popc.u32 and.pred or.pred"),
        *forms("barrier.cta.red", "popc.aligned.u32 and.aligned.pred or.aligned.pred"),
    ):
        outs = {"d": opcode.split(".")[-1]}
        b.add(f"control/{opcode}", f"{opcode} d, 0, c;", votes, outs, block=128)
        b.add(f"control/{opcode} [negated]", f"{opcode} d, 3, !c;", votes, outs, block=128)
        b.add(
            f"control/{opcode} [64 threads each]", f"shr.u32 %r1, t, 6; {opcode} d, %r1, 64, c;", votes, outs, block=128
        )
        b.add(f"control/{opcode} [block of 80]", f"{opcode} d, 0, c;", votes, outs, block=80)
    body = """SPIN: atom.acquire.gpu.global.cas.b32 %r1, [mem], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra SPIN;
        ld.volatile.global.b32 %r2, [mem+4]; add.u32 %r2, %r2, a; st.volatile.global.b32 [mem+4], %r2; st.release.gpu.global.b32 [mem], 0;"""
    b.add(
        "control/atom.cas [global spin lock]",
        body,
        {"a": ragged["a"]},
        {},
        memory={"mem": Column("b32", (0, 0))},
        block=50,
    )
    body = """mad.wide.u32 %rd1, i, 4, mem; st.global.b32 [%rd1+8], a; fence.acq_rel.gpu; atom.global.add.u32 %r1, [mem], 1; setp.ne.u32 %p1, %r1, 511; @%p1 exit;
        fence.acq_rel.gpu; mov.b32 %r2, 0;
        SUM: mad.wide.u32 %rd1, %r1, 4, mem; ld.volatile.global.b32 %r3, [%rd1+8]; mad.lo.u32 %r2, %r2, 3, %r3; sub.s32 %r1, %r1, 1; setp.ge.s32 %p1, %r1, 0; @%p1 bra SUM;
        st.global.b32 [mem+4], %r2;"""
    b.add(
        "control/fence.acq_rel.gpu [the last thread sums]",
        body,
        {"a": ins["a"]},
        {},
        memory={"mem": Column("b32", (0,) * 514)},
        block=64,
    )


PARTS = (control,)
