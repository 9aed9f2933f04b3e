#!/usr/bin/env python3
"""Checks that recordings mean what their names claim, against exact arithmetic in Python.

It shares no code with the generator and works from a case's name and buffers alone. It covers plain forms of
the commoner instructions, follows the ISA, and follows hardware-notes.md where the ISA is silent.
"""

from __future__ import annotations

import argparse
import collections
import math
import operator
import re
import sys
from fractions import Fraction
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from compare import difference
from suite import Suite

FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
TWO = Fraction(2)


def size(kind: str) -> int:
    return int(re.search(r"\d+", kind)[0])


def integer(bits: int, kind: str) -> int:
    bits %= 1 << size(kind)
    return bits - (bits >> size(kind) - 1 << size(kind)) * (kind[0] == "s")


def clamp(number, kind: str) -> int:
    low = -(1 << size(kind) - 1) * (kind[0] == "s")
    return max(low, min(number, low + (1 << size(kind)) - 1))


def decode(bits: int, kind: str, flush: bool = False) -> float:
    e, f = FLOATS[kind]
    exponent, fraction, sign = bits >> f & (1 << e) - 1, bits % (1 << f), -1.0 if bits >> e + f else 1.0
    if exponent == (1 << e) - 1:
        return math.nan if fraction else sign * math.inf
    fraction = fraction + (1 << f) if exponent else fraction * (not flush)
    return sign * math.ldexp(fraction, max(exponent, 1) - (1 << e - 1) + 1 - f)


def to_whole(number: Fraction, mode: str) -> int:
    return {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}[mode](number)


def log2(number: Fraction) -> int:
    guess = abs(number.numerator).bit_length() - number.denominator.bit_length()
    return guess - (abs(number) < TWO**guess)


def encode(number: Fraction | float, kind: str, mode: str = "rn", flush: bool = False) -> int:
    e, f = FLOATS[kind]
    inf, least = (1 << e) - 1 << f, 2 - (1 << e - 1)
    if number != number:
        return 0xFFF8 << 48 if kind == "f64" else (1 << e + f) - 1
    sign = (math.copysign(1, number) < 0 if isinstance(number, float) else number < 0) << e + f
    if number in (0, math.inf, -math.inf):
        return sign | inf * (number != 0)
    number = Fraction(number)
    exponent = log2(number) if flush else max(log2(number), least)  # flushing looks at an unbounded exponent
    bits = abs(to_whole(number / TWO ** (exponent - f), mode)) + (exponent - least << f)
    if bits >= inf:
        bits = inf - (mode in ("rz", "rp" if sign else "rm"))
    return sign | (0 if flush and bits < 1 << f else bits)


def fused(x: float, y: float, z: float | None, mode: str) -> Fraction | float:
    """x * y + z without rounding; z is None for a bare product."""
    if not (math.isfinite(x) and math.isfinite(y)):
        return x * y + (z or 0.0)
    if z is not None and not math.isfinite(z):
        return z
    signs = [math.copysign(1, x) * math.copysign(1, y)] + ([] if z is None else [math.copysign(1, z)])
    return Fraction(x) * Fraction(y) + Fraction(z or 0) or 0.0 * (min(signs) if mode == "rm" else max(signs))


def quotient(x: float, y: float) -> Fraction | float:
    if y == 0:
        return x * math.copysign(math.inf, y)
    return Fraction(x) / Fraction(y) if x and math.isfinite(x) and math.isfinite(y) else x / y


def root(x: float) -> Fraction | float:
    if not 0 < x < math.inf:
        return x if x >= 0 else math.nan
    scaled = int(Fraction(x) * 4**700)
    whole = math.isqrt(scaled)
    return Fraction(2 * whole + (whole * whole != scaled), 2**701)


def finish(number, words: list[str], kind: str, mode: str, flush: bool) -> int:
    if "sat" in words:
        number = min(number, 1) if number > 0 else 0.0
    if "relu" in words and number <= 0:
        number = 0.0
    bits = encode(number, kind, mode, flush)
    return bits - ("satfinite" in words and math.isinf(decode(bits, kind)))


def rounding(words: list[str]) -> str:
    return next((word[:2] for word in words if re.fullmatch("r[nzmp]i?", word)), "rn")


def float_model(words: list[str]):
    op, kind, mode, flush = words[0], words[-1], rounding(words), "ftz" in words
    exact = {
        "add": lambda x, y: fused(x, 1.0, y, mode), "sub": lambda x, y: fused(x, 1.0, -y, mode),
        "mul": lambda x, y: fused(x, y, None, mode), "fma": lambda x, y, z: fused(x, y, z, mode),
        "mad": lambda x, y, z: fused(x, y, z, mode), "div": quotient, "rcp": lambda x: quotient(1.0, x), "sqrt": root,
    }.get(op)  # fmt: skip

    def extreme(x: float, y: float) -> float:
        sign = math.copysign(1, x) * math.copysign(1, y)
        numbers = [abs(v) if "abs" in words else v for v in (x, y) if v == v]
        if len(numbers) < 1 + ("NaN" in words):
            return math.nan
        best = {"min": min, "max": max}[op](numbers, key=lambda v: (v, math.copysign(1, v)))
        return best * sign if "xorsign" in words else best

    def model(*operands: int) -> int:
        values = [decode(bits, kind, flush) for bits in operands]
        nans = [bits for bits, value in zip(operands, values) if value != value]
        values = [math.copysign(value, -1 if bits >> size(kind) - 1 else 1) for bits, value in zip(operands, values)]
        result = (exact or extreme)(*values)
        return (
            nans[0] | 1 << 51
            if kind == "f64" and nans and result != result
            else finish(result, words, kind, mode, flush)
        )

    return model if (exact or op in ("min", "max")) and "oob" not in words else None


def approx_model(words: list[str]):
    """The correctly rounded function, which every tolerance has to admit."""
    kind, flush = words[-1], "ftz" in words
    function = {
        "rcp": lambda x: quotient(1.0, x), "div": quotient, "sqrt": root, "tanh": math.tanh,
        "rsqrt": lambda x: 1 / root(x) if 0 < x < math.inf else quotient(1.0, root(x)),
        "ex2": lambda x: 2.0 ** min(x, 1000) if x == x else x,
        "lg2": lambda x: math.log2(x) if x > 0 else -math.inf if x == 0 else math.nan,
        "sin": lambda x: math.sin(x) if math.isfinite(x) else math.nan,
        "cos": lambda x: math.cos(x) if math.isfinite(x) else math.nan,
    }[words[0]]  # fmt: skip
    return lambda *operands: encode(function(*(decode(bits, kind, flush) for bits in operands)), kind, "rn", flush)


def cvt_model(words: list[str]):
    result, source, mode, flush = words[-2], words[-1], rounding(words), "ftz" in words

    def model(bits: int) -> int:
        number = (
            decode(bits, source, flush and source == "f32" and result != "f16")
            if source in FLOATS
            else integer(bits, source)
        )
        if source in FLOATS and math.isfinite(number) and any(re.fullmatch("r.i", word) for word in words):
            number = math.copysign(to_whole(Fraction(number), mode), number)
        if result in FLOATS:
            if number != number and "sat" not in words:
                return None
            return finish(number, words, result, mode, flush and result == "f32")
        if number != number:
            return 1 << size(result) - 1 if source == "f64" or size(result) == 64 else 0
        return int(clamp(number, result)) if source in FLOATS or "sat" in words else number

    return (
        model
        if all(kind in FLOATS or re.fullmatch(r"[us]\d+", kind) for kind in (result, source)) and "pack" not in words
        else None
    )


def integer_model(words: list[str]):
    op, kind = words[0], words[-1]
    if not re.fullmatch(r"[usb]\d+", kind) or "cc" in words:
        return None
    n = size(kind)

    def value(bits: int) -> int:
        return integer(bits, kind)

    def product(a: int, b: int) -> int:
        if "24" in op:
            return integer(a, kind[0] + "24") * integer(b, kind[0] + "24") >> 16 * ("hi" in words)
        return value(a) * value(b) >> n * ("hi" in words)

    def saturate(number: int) -> int:
        return clamp(number, kind) if "sat" in words else max(number, 0) if "relu" in words else number

    def divide(a: int, b: int) -> int:
        return math.trunc(Fraction(value(a), value(b)))

    def bfe(a: int, at: int, length: int) -> int:
        at, length = (at % 256, length % 256) if n == 32 else (at, length)
        return integer(value(a) >> min(at, n), f"{kind[0]}{min(length, 2 * n)}") if length else 0

    def bfi(a: int, b: int, at: int, length: int) -> int:
        at, length = (at % 256, length % 256) if n == 32 else (min(at, n), min(length, n))
        return b ^ (b ^ a << at) & (1 << length) - 1 << at

    def permute(a: int, b: int, c: int) -> int:
        picked = [((b << 32 | a) >> 8 * (c >> 4 * k & 7) & 255, c >> 4 * k & 8) for k in range(4)]
        return sum((255 * (byte >> 7) if spread else byte) << 8 * k for k, (byte, spread) in enumerate(picked))

    def funnel(a: int, b: int, c: int) -> int:
        count = min(c, 32) if "clamp" in words else c % 32
        return (b << 32 | a) >> (32 - count if "l" in words else count)

    return {
        "add": lambda a, b: saturate(value(a) + value(b)), "sub": lambda a, b: saturate(value(a) - value(b)),
        "mul": product, "mul24": product, "mad": lambda a, b, c: saturate(product(a, b) + (c if "wide" in words else value(c))),
        "mad24": lambda a, b, c: saturate(product(a, b) + value(c)), "sad": lambda a, b, c: abs(value(a) - value(b)) + c,
        "div": lambda a, b: divide(a, b) if b else -1, "rem": lambda a, b: value(a) - divide(a, b) * value(b) if b else -1,
        "min": lambda a, b: saturate(min(value(a), value(b))), "max": lambda a, b: saturate(max(value(a), value(b))),
        "abs": lambda a: abs(value(a)), "neg": operator.neg, "and": operator.and_, "or": operator.or_, "xor": operator.xor,
        "not": operator.invert, "shl": lambda a, b: a << min(b, n), "shr": lambda a, b: value(a) >> min(b, n), "shf": funnel,
        "popc": int.bit_count, "clz": lambda a: n - a.bit_length(), "brev": lambda a: int(f"{a:0{n}b}"[::-1], 2),
        "bfe": bfe, "bfi": bfi, "prmt": permute if len(words) == 2 else None,
    }.get(op)  # fmt: skip


def compare_model(words: list[str]):
    test, kind = words[1], words[-1]
    if "x2" in kind:
        return None
    relation = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}.get(test, test[:2])
    logic = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.get(words[2], operator.or_)
    true = 1 if words[0] == "setp" else encode(1.0, words[-2]) if words[-2] in FLOATS else -1

    def model(a: int, b: int, c: int = 0) -> int:
        x, y = (decode(bits, kind, "ftz" in words) if kind in FLOATS else integer(bits, kind) for bits in (a, b))
        if x != x or y != y:
            return true * logic(test == "nan" or test.endswith("u"), c)
        return true * logic(test == "num" or test != "nan" and getattr(operator, relation)(x, y), c)

    return model


def scalar_model(words: list[str]):
    if words[0] in ("set", "setp"):
        return compare_model(words)
    if words[0] == "cvt":
        return cvt_model(words)
    if words[-1] in ("f16x2", "bf16x2"):
        lane = scalar_model(words[:-1] + [words[-1][:-2]])
        return lane and (
            lambda *operands: lane(*(x % 65536 for x in operands)) | lane(*(x >> 16 for x in operands)) << 16
        )
    if "approx" in words or "full" in words:
        return approx_model(words)
    return float_model(words) if words[-1] in FLOATS else integer_model(words)


def video(opcode: str, operands: str, a: int, b: int, c: int = 0) -> int:
    words, operands = opcode.split("."), (operands or "d, a, b, c").split(", ")
    op, (to, first, second) = words[0].rstrip("24"), [operand.partition(".")[2] for operand in operands[:3]]
    d_sign, a_sign, b_sign = (kind[0] for kind in (words[1:2] + words[1:3] if op == "vset" else words[1:4]))

    def apply(x: int, y: int, bits: int) -> int:
        count = min(y, 32) if "clamp" in words else y % 32
        number = int(getattr(operator, words[3])(x, y)) if op == "vset" else {
            "vadd": x + y, "vsub": x - y, "vabsdiff": abs(x - y), "vmin": min(x, y), "vmax": max(x, y),
            "vavrg": x + y + (x + y >= 0) >> 1, "vshl": x << count % 64, "vshr": x >> count % 64,
        }[op]  # fmt: skip
        return clamp(number, f"{d_sign}{bits}") if "sat" in words else number

    def insert(word: int, number: int, bits: int, index: int) -> int:
        return word ^ (word ^ number << bits * index) & (1 << bits) - 1 << bits * index

    if words[0] != op:
        lanes = int(words[0][-1])
        bits, picks = 32 // lanes, [[int(k) for k in selector[:0:-1]] for selector in (to, first, second)]
        for lane in picks[0] or range(lanes):
            x, y = (
                integer(
                    (b << 32 | a) >> bits * (picks[k][lane] if picks[k] else lane + lanes * (k - 1)), f"{sign}{bits}"
                )
                for k, sign in ((1, a_sign), (2, b_sign))
            )
            c = c + apply(x, y, bits) if words[-1] == "add" else insert(c, apply(x, y, bits), bits, lane)
        return c
    (d_bits, d_at), *parts = [
        ({"b": 8, "h": 16}[selector[0]], int(selector[1])) if selector else (32, 0) for selector in (to, first, second)
    ]
    x, y = (
        integer(word >> bits * at, f"{sign}{bits}") for word, sign, (bits, at) in zip((a, b), (a_sign, b_sign), parts)
    )
    if op == "vmad":
        a_by, b_by, c_by = (-1 if operand[0] == "-" else 1 for operand in operands[1:])
        number = a_by * x * b_by * y + c_by * integer(c, "s32") + ("po" in words) >> 7 * ("shr7" in words) + 15 * (
            "shr15" in words
        )
        return clamp(number, "s32") if "sat" in words else number
    if words[-1] in ("add", "min", "max"):
        return {"add": operator.add, "min": min, "max": max}[words[-1]](apply(x, y, 32), integer(c, d_sign + "32"))
    return insert(c, apply(x, y, d_bits), d_bits, d_at)


def shuffle(mode: str, a: list[int], b: list[int], c: list[int]) -> list[int]:
    results = []
    for thread, (offset, control) in enumerate(zip(b, c)):
        lane, offset, segment = thread % 32, offset % 32, control >> 8 & 31
        limit = lane & segment | control & 31 & ~segment
        source = {
            "up": lane - offset,
            "down": lane + offset,
            "bfly": lane ^ offset,
            "idx": lane & segment | offset & ~segment,
        }[mode]
        results.append(
            a[thread - lane + source] if (source >= limit if mode == "up" else source <= limit) else a[thread]
        )
    return results


def tensor_sum(pairs: list[tuple[float, float]], c: float, kind: str, result: str) -> int:
    """One tensor-core dot product: addends are cut to 25 bits below the largest exponent, and summed exactly."""

    def exponent(x: float, of: str) -> int:
        return max(log2(Fraction(x)), 2 - (1 << FLOATS[of][0] - 1))

    if not all(math.isfinite(x) for pair in pairs for x in (*pair, c)):
        return encode(sum(x * y for x, y in pairs) + c, result)
    terms = [(Fraction(x) * Fraction(y), exponent(x, kind) + exponent(y, kind)) for x, y in pairs if x and y]
    terms += [(Fraction(c), exponent(c, result))] if c else []
    unit = TWO ** (max((top for _, top in terms), default=0) - 25)
    total = sum(math.trunc(term / unit) for term, _ in terms) * unit
    if result == "f32" and abs(total) >= 2**128:
        return encode(math.copysign(math.inf, total), result)
    return encode(total, result, "rz" if result == "f32" else "rn")


def mma(k: int, kind: str, result: str, buffers: list[bytes]) -> list[int]:
    """m16n8 shapes with f16, bf16 or tf32 operands, whose low 13 bits are ignored."""
    packed, wide = (1, "f32") if kind == "tf32" else (2, kind)
    a, b = (
        [decode(x >> 13 << 13 if kind == "tf32" else x, wide) for x in split(data, 4 // packed)] for data in buffers[:2]
    )
    c, results = [decode(x, result) for x in split(buffers[2], size(result) // 8)], []
    for at, addend in enumerate(c):
        base, lane, pairs = at // 128 * 32, at // 4 % 32, []
        for depth in range(k):
            chunk, holder, half = depth // (4 * packed), depth // packed % 4, depth % packed
            x = a[(base + lane // 4 * 4 + holder) * k // 2 + (2 * chunk + at % 4 // 2) * packed + half]
            pairs.append((x, b[(base + (lane % 4 * 2 + at % 2) * 4 + holder) * k // 4 + chunk * packed + half]))
        results.append(tensor_sum(pairs, addend, wide, result))
    return results


def split(data: bytes, step: int) -> list[int]:
    return [int.from_bytes(data[at : at + step], "little") for at in range(0, len(data), step)]


def predict(case: dict, inputs: list[bytes]) -> tuple[int, list[int | None]] | None:
    """The index of the result buffer and what it should hold, with None where the model has no opinion."""
    group, _, text = case["name"].partition("/")
    opcode, _, rest = text.partition(" ")
    words, threads = opcode.split("."), math.prod(case["grid"] + case["block"])
    if found := re.fullmatch(r"mma.sync.aligned.m16n8k(\d+).row.col.(f16|f32).(f16|bf16|tf32).\w+.\w+", opcode):
        return 3, mma(int(found[1]), found[3], found[2], inputs)
    columns = [split(data, max(len(data) // threads, 1)) for data in inputs]
    if group == "video":
        return len(inputs), [video(opcode, rest, *row) for row in zip(*columns)]
    if words[0] == "shfl" and rest == "[any b and c]":
        return 3, shuffle(words[2], *columns)
    if (
        words[0] in ("atom", "red")
        and rest in ("", "[generic global]", "[generic shared]")
        and ".v" not in opcode
        and group == "atomic"
    ):
        op = next(word for word in words if word in "and or xor add min max inc dec exch cas".split())
        flush = ["ftz"] * (words[-1] == "f32" and "shared" not in text)
        model = {
            "inc": lambda old, b: 0 if old >= b else old + 1, "dec": lambda old, b: b if old == 0 or old > b else old - 1,
            "exch": lambda old, b: b, "cas": lambda old, b, c: c if old == b else old,
        }.get(op) or scalar_model([op, *flush, words[-1]])  # fmt: skip
        return len(case["buffers"]) - 1, [model(*row) for row in zip(columns[-1], *columns[:-1])]
    plain = rest in (
        "",
        "p|q, a, b",
        "p|q, a, b, c",
        "[by zero]",
        "[NaN payloads]",
        "[0.5 to 2]",
        "[up to 100 pi]",
        "[position or length above 255]",
    )
    if (
        group in ("integer", "bits", "compare", "float", "half", "approx", "cvt", "quirks")
        and plain
        and opcode[0] != "v"
        and (model := scalar_model(words))
    ):
        return len(inputs), [model(*row) for row in zip(*columns)]
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("--only", default="", metavar="REGEX", help="cases whose name matches")
    options = parser.parse_args()
    suite, agreed, failed = Suite.load(options.suite), collections.Counter(), 0
    for case in suite.cases:
        inputs = [suite.blobs[buffer["input"]] for buffer in case["buffers"] if buffer.get("input")]
        if not re.search(options.only, case["name"]) or not (found := predict(case, inputs)):
            continue
        buffer, values = case["buffers"][found[0]], found[1]
        recorded, step = suite.blobs[buffer["output"]], buffer["size"] // len(values)
        values = [old if new is None else new for new, old in zip(values, split(recorded, step))]
        modelled = b"".join((value % 256**step).to_bytes(step, "little") for value in values)
        if fault := difference(modelled, recorded, buffer, strict="mma" in case["name"]):
            print(f"DIFFERS {case['name']}: {fault}")
            failed += 1
        else:
            agreed[case["name"].split("/")[0]] += 1
    print(", ".join(f"{group} {count}" for group, count in agreed.items()))
    print(f"{agreed.total()} cases agree, {failed} differ")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
