"""Operand values as raw bit patterns: fixed edge cases plus seeded random ones."""

from __future__ import annotations

import itertools
import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

TWO = Fraction(2)


def width(kind: str) -> int:
    """Bits that one value of a PTX type takes in memory; a predicate is kept as a 32-bit 0 or 1."""
    lane, _, count = kind.partition("x")
    bits = {"pred": 32, "tf32": 32, "e4m3": 8, "e5m2": 8}.get(lane) or int(re.sub(r"\D", "", lane))
    return bits * int(count or 1)


def join(lanes: Iterable[int], bits: int) -> int:
    return sum((lane & (1 << bits) - 1) << bits * index for index, lane in enumerate(lanes))


@dataclass(frozen=True)
class Column:
    """One operand for every thread. With `per` set, a thread takes that many consecutive values."""

    kind: str
    values: tuple[int, ...]
    per: int = 0

    def data(self) -> bytes:
        size = width(self.kind) // 8
        return b"".join((value % 256**size).to_bytes(size, "little") for value in self.values)


Table = dict[str, Column]


class Format:
    """A binary floating-point format."""

    def __init__(self, exponent: int, fraction: int) -> None:
        self.fraction, self.bias = fraction, (1 << exponent - 1) - 1
        self.sign, self.normal = 1 << exponent + fraction, 1 << fraction
        self.inf, self.one = self.sign - self.normal, self.bias << fraction
        quiet = self.normal >> 1
        self.nan = self.inf | quiet if fraction == 52 else self.sign - 1
        payloads = (quiet, 1, quiet - 1, quiet | 0x123456789ABCD % quiet, 0x5A5A5A5A5A5A5 % quiet | 1, 2 * quiet - 1)
        self.nans = [sign | self.inf | payload for payload in payloads for sign in (0, self.sign)]
        if exponent + fraction == 15:
            self.nans.append(0x7FF7)  # the NaN that fma.oob looks for

    def value(self, bits: int) -> Fraction:
        exponent, fraction = divmod(bits % self.sign, self.normal)
        size = (fraction + self.normal * bool(exponent)) * TWO ** (max(exponent, 1) - self.bias - self.fraction)
        return -size if bits & self.sign else size

    def near(self, number: Fraction | float) -> int:
        size = abs(Fraction(number))
        if not size:
            return 0
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent = max(exponent - (size < TWO**exponent), 1 - self.bias)
        bits = round(size / TWO ** (exponent - self.fraction)) + (exponent + self.bias - 1) * self.normal
        return min(bits, self.inf) | self.sign * (number < 0)

    def step(self, bits: int, ulps: int) -> int:
        return bits & self.sign | min(max(bits % self.sign + ulps, 0), self.inf)

    def around(self, number: Fraction | float) -> list[int]:
        return [self.step(self.near(number), ulps) for ulps in (-1, 0, 1)]

    def edges(self) -> list[int]:
        signed = (0, 1, self.normal - 1, self.normal, self.one, self.inf - 1, self.inf)
        plain = (self.one - 1, self.one + 1, self.one - self.normal, self.one + self.normal, self.near(-1.5), self.nan)
        return [bits | sign for bits in signed for sign in (0, self.sign)] + list(plain)

    def draw(self, rng: random.Random, low: int | None = None, high: int | None = None) -> int:
        """A finite value with its exponent in [low, high]; many have few fraction bits, which makes ties."""
        low = -self.bias if low is None else min(max(low, -self.bias), self.bias)
        high = self.bias if high is None else max(min(high, self.bias), low)
        fraction = rng.getrandbits(self.fraction)
        if rng.random() < 0.35:
            fraction &= -1 << rng.randrange(self.fraction)
        return rng.choice((0, self.sign)) | (rng.randint(low, high) + self.bias) << self.fraction | fraction


FORMATS = {
    "f16": Format(5, 10), "bf16": Format(8, 7), "tf32": Format(8, 10), "f32": Format(8, 23),
    "f64": Format(11, 52), "e4m3": Format(4, 3), "e5m2": Format(5, 2),
}  # fmt: skip

COUNTS = [0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 0x10001, 0x80000000, 0xFFFFFFFF]
Domain = tuple[str, Sequence[int], Callable[[random.Random], int]]  # register kind, edge values, a random value


def random_integer(rng: random.Random, bits: int) -> int:
    short = rng.getrandbits(rng.randint(1, bits))
    return rng.choice((rng.getrandbits(bits), rng.getrandbits(bits), short, -short)) % (1 << bits)


def domain(name: str) -> Domain:
    """A PTX type, 'count' (shift amounts), 'field' (bit positions below 256) or an inclusive range 'low..high'."""
    if name == "pred":
        return name, [0, 1], lambda rng: rng.getrandbits(1)
    if name in ("count", "field"):
        return "b32", [n for n in COUNTS if name == "count" or n < 256], lambda rng: rng.randrange(rng.choice((33, 70)))
    if ".." in name:
        low, high = map(int, name.split(".."))
        return "b32", [low, high], lambda rng: rng.randint(low, high)
    lane, _, count = name.partition("x")
    if count:
        _, edges, draw = domain(lane)
        lanes, bits = int(count), width(lane)
        mixed = [join((edges[(at + 5 * k) % len(edges)] for k in range(lanes)), bits) for at in range(len(edges))]
        return name, mixed, lambda rng: join((rng.choice((draw(rng), rng.choice(edges))) for _ in range(lanes)), bits)
    if name in FORMATS:
        form = FORMATS[name]
        edges = form.edges()[:14] + [form.nans[0], form.nans[3], form.nans[10]]
        return name, edges, lambda rng: form.draw(rng, *rng.choice(((-2, 2), (None, None))))
    bits = width(name)
    top, half = 1 << bits - 1, 1 << bits // 2
    edges = [0, 1, 2, -1, -2, top - 1, top, top + 1, half - 1, half, top // 3 * 2 + 1]
    edges += [0x7FFFFF, 0x800000, 0xFFFFFF] if bits == 32 else [half >> 1, -half]
    return f"b{bits}", [edge % (1 << bits) for edge in edges], lambda rng: random_integer(rng, bits)


def hard_pair(rng: random.Random, form: Format) -> tuple[int, int]:
    """Two operands whose sum, product or quotient is near a tie, a cancellation or the end of the range."""
    a = form.draw(rng, -6, 6)
    size, exponent = form.value(a), (a % form.sign >> form.fraction) - form.bias
    limit = form.value(rng.choice((form.normal, form.normal, form.inf, 1)))
    limit *= 1 - rng.choice((0, 1, 2, 3)) * TWO ** (-form.fraction - 2)
    match rng.randrange(9):
        case 0:
            return a, rng.choice(form.around(rng.choice((1, -1, 3)) * TWO ** (exponent - form.fraction - 1)))
        case 1:
            return a, form.step(a ^ rng.choice((0, form.sign)), rng.randint(-3, 3))
        case 2:
            return a, rng.choice(form.around(limit / size))
        case 3:
            return rng.choice(form.around(limit * size)), a
        case 4:
            return form.draw(rng, None, 2 - form.bias), form.draw(rng, *rng.choice(((None, 2 - form.bias), (-3, 3))))
        case 5:
            return form.draw(rng), form.draw(rng)
        case 6:
            return form.draw(rng, -3, 0), form.draw(rng, -3, 0)
    return a, form.draw(rng, exponent - form.fraction - 3, exponent + 3)


def hard_triple(rng: random.Random, form: Format) -> tuple[int, int, int]:
    """Operands for which one rounding of a * b + c differs from two."""
    a, b = hard_pair(rng, form)
    product = form.value(a) * form.value(b)
    if rng.random() < 0.15:  # an exact tie that only a tiny addend breaks
        return (
            form.one | rng.getrandbits(form.fraction - 2) | 1,
            form.near(1.5),
            rng.choice((1, form.sign | form.normal)),
        )
    scaled = product * TWO ** rng.randint(-form.fraction - 3, form.fraction + 3) * Fraction(rng.uniform(-2, 2))
    return a, b, rng.choice((rng.choice(form.around(-product)), form.near(scaled), form.near(scaled), form.draw(rng)))


class Inputs:
    """Makes tables of operands. Equal requests give equal tables, so forms share their input blobs."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def rng(self, *key: object) -> random.Random:
        return random.Random(repr((self.seed, key)))

    def build(self, kinds: Sequence[str], rows: list, more: Callable | None = None, count: int = 0) -> Table:
        """Tops the rows up to `count` from `more`, shuffles them and names the columns a, b, c, e."""
        rng = self.rng(kinds, count, rows[:4])
        rows = list(rows)
        while len(rows) < count or len(rows) % 32:
            rows.append(more(rng) if more else rng.choice(rows))
        rng.shuffle(rows)
        return {name: Column(kind, column) for name, kind, column in zip("abce", kinds, zip(*rows))}

    @cache
    def table(self, *names: str, count: int = 0) -> Table:
        """Every pair of edge values of the first two operands, then random rows."""
        kinds, edges, draws = zip(*map(domain, names))
        rng = self.rng(names)
        rows = [pair + tuple(map(rng.choice, edges[2:])) for pair in itertools.product(*edges[:2])]

        def more(rng: random.Random) -> list[int]:
            row = [rng.choice(edge) if rng.random() < 0.12 else draw(rng) for edge, draw in zip(edges, draws)]
            if names[1:2] == names[:1] and rng.random() < 0.1:
                row[1] = row[0] ^ rng.getrandbits(1) if kinds[0].startswith("b") and ".." not in names[0] else row[0]
            return row

        return self.build(kinds, rows, more, count or max(256, len(rows) + 64 * len(names)))

    def column(self, name: str, threads: int, per: int = 0, tag: str = "") -> Column:
        kind, edges, draw = domain(name)
        rng = self.rng(name, threads, per, tag)
        values = (rng.choice(edges) if rng.random() < 0.12 else draw(rng) for _ in range(threads * max(per, 1)))
        return Column(kind, tuple(values), per)

    def noise(self, kind: str, threads: int, per: int = 0, tag: str = "") -> Column:
        rng = self.rng("noise", kind, threads, per, tag)
        return Column(kind, tuple(rng.getrandbits(width(kind)) for _ in range(threads * max(per, 1))), per)

    @cache
    def arithmetic(self, kind: str, arity: int) -> Table:
        """Floating-point operands in which the only NaN is the format's default one."""
        if kind.endswith("x2"):
            return paired(self.arithmetic(kind[:-2], arity))
        form = FORMATS[kind]
        edges, rng = form.edges(), self.rng(kind, arity)
        if arity == 1:
            squares = [bits for _ in range(24) for bits in form.around(form.value(form.draw(rng, -6, 6)) ** 2)]
            ends = [form.draw(rng, *span) for _ in range(24) for span in ((None, 1 - form.bias), (form.bias - 2, None))]
            return self.build([kind], [(x,) for x in edges + squares + ends], lambda r: (form.draw(r),), 512)
        pairs = list(itertools.product(edges, edges))
        pairs += [(form.normal + k, form.one - j) for k in (0, 1, 2) for j in (1, 2, 3, 4)]
        if arity == 2:
            return self.build([kind] * 2, pairs, lambda r: hard_pair(r, form), 1024)
        few = (0, form.sign, form.one, form.sign | form.one, form.inf, form.sign | form.inf)
        rows = [(*pair, rng.choice(edges)) for pair in pairs] + list(itertools.product(few, repeat=3))
        rows += [(*pair, 0) for pair in pairs[-12:]]
        return self.build([kind] * 3, rows, lambda r: hard_triple(r, form), 1280)

    @cache
    def payloads(self, kind: str, arity: int) -> Table:
        """Rows with a NaN payload. An f64 row never holds two different NaNs: operand order would pick one."""
        if kind.endswith("x2"):
            return paired(self.payloads(kind[:-2], arity))
        form, rng, rows = FORMATS[kind], self.rng("payloads", kind, arity), []
        numbers = [bits for bits in form.edges() if bits != form.nan]
        for nan in form.nans + [form.draw(rng) | form.inf | 2 for _ in range(8)]:
            for at in range(arity):
                rows.append([nan if k == at else rng.choice(numbers) for k in range(arity)])
            rows.append([nan] + [nan if kind == "f64" else rng.choice(form.nans) for _ in range(arity - 1)])
        return self.build([kind] * arity, rows, None, 64)

    @cache
    def to_integer(self, kind: str) -> Table:
        form = FORMATS[kind]
        marks = [TWO**bits - less for bits in (7, 8, 15, 16, 31, 32, 63, 64) for less in (0, Fraction(1, 2), 1)]
        marks += [0.5, 1, 1.5, 2.5, 3.5, 2**form.fraction, 2**form.fraction - 0.5]
        values = {bits for mark in marks for sign in (1, -1) for bits in form.around(sign * mark)}
        rows = [(bits,) for bits in sorted(values) + form.edges() + form.nans[:4]]
        return self.build([kind], rows, lambda r: (form.draw(r, -2, r.choice((8, 17, 33, 65))),), 320)

    @cache
    def to_float(self, kind: str, target: str) -> Table:
        """Values at and beside the target's ties, its subnormals and its overflow threshold."""
        form, goal, rng = FORMATS[kind], FORMATS[target], self.rng(kind, target)
        marks = [
            0,
            1,
            2,
            goal.normal - 1,
            goal.normal,
            goal.one - 1,
            goal.one,
            goal.one + 1,
            goal.inf - 2,
            goal.inf - 1,
        ]
        marks += [0x7D, 0x7E] * (target == "e4m3") + [goal.draw(rng) % goal.sign for _ in range(10)]
        values = form.edges()
        for mark in marks:
            low, high = goal.value(mark), goal.value(mark + 1)
            for sign in (1, -1):
                values += form.around(sign * (low + high) / 2) + [
                    form.near(sign * high),
                    form.near(sign * (low + 3 * high) / 4),
                ]
        spans = ((-3, 1), (-goal.bias - goal.fraction - 2, 2 - goal.bias), (-goal.bias, goal.bias + 2), (None, None))
        return self.build([kind], [(x,) for x in values], lambda r: (form.draw(r, *r.choice(spans)),), 384)

    @cache
    def from_integer(self, bits: int) -> Table:
        """The limits of every integer type, and ties at every floating-point precision."""
        if bits == 8:
            return self.build(["b8"], [(n,) for n in range(256)])
        rng = self.rng("from_integer", bits)
        values = [(1 << n) + k for n in (0, 7, 8, 15, 16, 31, 32, 63) if n < bits for k in (-1, 0, 1)] + [65519, 65520]
        for precision in (p for p in (8, 11, 24, 53) if p < bits):
            for odd in (0, 2, 0, 2):
                tie = (1 << precision | rng.getrandbits(precision) & ~3 | odd | 1) << rng.randrange(bits - precision)
                values += [tie - 1, tie, tie + 1]
        rows = [(sign * n % (1 << bits),) for n in values for sign in (1, -1)]
        return self.build([f"b{bits}"], rows, lambda r: (random_integer(r, bits),), 256)


def paired(table: Table) -> Table:
    """Packs each two rows into one row of the x2 type."""
    return {
        name: Column(c.kind + "x2", tuple(join(two, width(c.kind)) for two in zip(c.values[::2], c.values[1::2])))
        for name, c in table.items()
    }


def changed(table: Table, name: str, change: Callable[[int], int]) -> Table:
    return table | {name: Column(table[name].kind, tuple(map(change, table[name].values)), table[name].per)}


def rows_of(table: Table) -> int:
    first = next(iter(table.values()))
    return len(first.values) // max(first.per, 1)
