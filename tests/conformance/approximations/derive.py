#!/usr/bin/python3
"""Derives the special-function unit's coefficient tables from a GPU's results, and prints them as C++.

A row's result is (constant + linear * x + quadratic * square(x)) / 2^40, truncated to an f32. Least squares over the
row gives the two slopes to within a step or two. Every result then confines the constant to an interval, and only the
right slopes leave those intervals a common point.
"""

import argparse
import itertools
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

SUM_BITS = 40  # fraction bits of the sum
OFFSET_BITS = 17  # of x, the position within a row
BIAS_BITS = 14  # the low bits of the constant, which all rows of a table share
BINADE = 1 << 23
INVERSE_TWO_PI = 0xA2F983  # the significand of the f32 that the GPU's compiler multiplies by, in units of 2^-26
TANH_ROWS = {-8: 1, -7: 1, -6: 1, -5: 2, -4: 2, -3: 4, -2: 4, -1: 4, 0: 8, 1: 16, 2: 8}  # by exponent


@dataclass
class Fit:
    """A row's slopes, and the constants that reproduce all its results."""

    linear: int
    quadratic: int
    constants: range


def truncated_square(x: Integers) -> Integers:
    """The partial products of x * x that weigh 2^19 or more, in that unit."""
    total = np.zeros_like(x)
    for bit in range(10, OFFSET_BITS):
        total += (x >> bit & 1) * (((x & ((1 << bit) - 1)) + (1 << (bit - 1))) >> (18 - bit))
    return total


def fit_row(results: Floats, resolution: int) -> Fit:
    """Fits results for evenly spaced x, of which NaN marks the unmeasured. No result shows less than `resolution`."""
    measured = np.flatnonzero(~np.isnan(results))
    x = measured * ((1 << OFFSET_BITS) // len(results))
    square = truncated_square(x)
    low = np.ldexp(results[measured], SUM_BITS)
    width = np.maximum(np.spacing(low.astype(np.float32)), resolution)
    terms = np.stack([np.ones_like(x), x, square], axis=1)
    estimate = np.linalg.lstsq(terms, low + width / 2 - low[0], rcond=None)[0]
    for linear_step, quadratic_step in itertools.product((0, 1, -1), (0, 1, -1, 2, -2, 3, -3)):
        linear, quadratic = round(estimate[1]) + linear_step, round(estimate[2]) + quadratic_step
        rest = low - linear * x - quadratic * square
        if constants := range(int(rest.max()), int((rest + width).min())):
            return Fit(linear, quadratic, constants)
    raise SystemExit("no quadratic reproduces a row: this GPU's unit is built differently")


def common_bias(fits: list[Fit]) -> int:
    """The least low part of the constant that suits every row."""
    for bias in range(1 << BIAS_BITS):
        if all((bias - fit.constants.start) % (1 << BIAS_BITS) < len(fit.constants) for fit in fits):
            return bias
    raise SystemExit("the rows of a table share no bias: this GPU's unit is built differently")


def print_table(name: str, meaning: str, rows: Iterator[Floats], resolution: int = 1) -> None:
    fits = [fit_row(row, resolution) for row in rows]
    bias = common_bias(fits)
    cells = [f"{{{-((bias - f.constants.start) >> BIAS_BITS):9}, {f.linear:6}, {f.quadratic:7}}}," for f in fits]
    print(f"\n/// {meaning}\ninline constexpr Table<{len(fits)}> {name}_table{{{bias}, {{")
    for start in range(0, len(cells), 3):
        print("    " + " ".join(cells[start : start + 3]))
    print("}};")


class Gpu:
    """The rows of each table, measured through the `record` program."""

    def __init__(self, recorder: str) -> None:
        self.recorder = recorder

    def binade(self, form: str, exponent: int) -> Floats:
        """The results for every f32 from 2^exponent up to twice that."""
        command = [self.recorder, "results", form, str((127 + exponent) * BINADE), str(BINADE), "1"]
        words = np.frombuffer(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout, np.uint64)
        return words.astype(np.uint32).view(np.float32).astype(np.float64)

    def rows(self, name: str, exponents: list[int], count: int, scale: float = 1) -> Iterator[Floats]:
        for exponent in exponents:
            results = self.binade(f"{name}.approx.ftz.f32", exponent) * scale
            if exponent == 0 and name in ("rsqrt", "lg2"):
                results[0] = np.nan  # the exact result for 1 bypasses the table
            yield from results.reshape(count, -1)

    def sine_rows(self) -> Iterator[Floats]:
        """The unit sees the angle in turns, cut to 25 fraction bits. These binades reach nearly all of a quadrant."""
        quadrant = np.full(BINADE, np.nan)
        product = np.arange(BINADE, 2 * BINADE) * INVERSE_TWO_PI
        for exponent in range(-7, 1):
            turns = product >> (24 - exponent)
            inside = turns < BINADE
            quadrant[turns[inside]] = self.binade("sin.approx.ftz.f32", exponent)[inside]
        yield from quadrant.reshape(64, -1)

    def tanh_rows(self) -> Iterator[Floats]:
        for exponent, count in TANH_ROWS.items():
            yield from self.binade("tanh.approx.f32", exponent)[:: 64 // count].reshape(count, -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recorder", help="the program built from record.cu")
    gpu = Gpu(parser.parse_args().recorder)
    print("// The special-function unit's coefficients, as tests/conformance/approximations/derive.py measures them.")
    print('#pragma once\n\n#include "isa/numerics/interpolator.hpp"\n')
    print("namespace warpemu::isa::numerics::sfu {\n\n// clang-format off")
    print_table("rcp", "1 / x from 1 to 2.", gpu.rows("rcp", [0], 128))
    print_table("sqrt", "The square root from 1 to 2, then from 2 to 4.", gpu.rows("sqrt", [0, 1], 64))
    print_table("rsqrt", "1 / sqrt(x) from 1 to 2, then from 2 to 4.", gpu.rows("rsqrt", [0, 1], 64))
    print_table("lg2", "log2(x) from 1 to 2.", gpu.rows("lg2", [0], 64), resolution=16)
    print_table("ex2", "2^x from 0 to 1.", gpu.rows("ex2", [0], 64, scale=0.5))
    print_table("sin", "The sine over a quarter turn.", gpu.sine_rows())
    print_table("tanh", "tanh(x) from 2^-8 to 8, with 1 to 16 rows for each exponent.", gpu.tanh_rows())
    print("\n// clang-format on\n\n}  // namespace warpemu::isa::numerics::sfu")


if __name__ == "__main__":
    main()
