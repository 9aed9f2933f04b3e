"""Ways to draw matrix elements so that the rare corners of a tensor-core sum become common.

Each takes the element's format, its tag (ending in 'a', 'b' or 'c') and its place in the operand, and gives its bits.
"""

from __future__ import annotations

import random
from collections.abc import Callable

from values import TWO, Format


def power(rng: random.Random, form: Format, low: int, high: int) -> int:
    """A signed power of two, with the exponents cut to what the format has."""
    least = 1 - form.bias - min(form.fraction, 10)
    exponent = rng.randint(min(max(low, least), form.bias), min(max(high, least), form.bias))
    return form.near(rng.choice((1, -1)) * TWO**exponent)


def cancelling(rng: random.Random, form: Format, tag: str, place: int) -> int:
    """Large terms that often cancel, which leaves what became of the small ones."""
    return power(rng, form, 6, 6) if rng.random() < 0.5 else form.draw(rng, -8, -4)


def ties(rng: random.Random, form: Format, tag: str, place: int) -> int:
    return power(rng, form, -14, 3) if rng.random() < 0.45 else 0


def faint(rng: random.Random, form: Format, tag: str, place: int) -> int:
    """Products around the least subnormal result, and others far below it."""
    if tag == "c" or rng.random() < 0.4:
        return 0
    ranges = ((-75, -67), (-84, -77)) if form.bias > 15 else ((-13, -11), (-24, -22))
    return power(rng, form, *ranges[place % 2])


def huge(rng: random.Random, form: Format, tag: str, place: int) -> int:
    """Sums on either side of overflow."""
    top = form.bias if tag == "c" else (form.bias - 1) // 2
    return form.draw(rng, top - 2, top)


def all_ones(rng: random.Random, form: Format, tag: str, place: int) -> int:
    """Positive terms with one exponent and nearly the largest significand, which need the most carry bits."""
    return form.one + form.normal - 1 - rng.randrange(max(form.normal >> 7, 2))


def negative_zeros(rng: random.Random, form: Format, tag: str, place: int) -> int:
    """Nearly every term is -0, and the rest are negative and tiny."""
    return int(rng.random() < 0.15) << max(form.fraction - 10, 0) * (tag != "c") | form.sign * (tag[-1] != "b")


def nan_payloads(rng: random.Random, form: Format, tag: str, place: int) -> int:
    return rng.choice(form.nans + [form.inf, 0] * 3) if rng.random() < 0.15 else form.draw(rng, -2, 2)


CORNERS: dict[str, Callable[[random.Random, Format, str, int], int]] = {
    "cancelling": cancelling,
    "ties": ties,
    "faint": faint,
    "huge": huge,
    "all ones": all_ones,
    "negative zeros": negative_zeros,
    "NaN payloads": nan_payloads,
}
