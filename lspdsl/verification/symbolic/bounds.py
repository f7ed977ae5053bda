"""Interval arithmetic (Moore, 1966), for an operator that has too many cases to try.

With `a` and `b` in 0..9999, `a * b` is in 0..99980001, and `a * b % 7` in 0..6.
"""

from itertools import product

from lspdsl.verification.symbolic.formulas import Formula, meaning

# The least and the greatest of some numbers.
Bounds = tuple[int, int]


def of_arithmetic(formula: Formula, left: Bounds, right: Bounds) -> Bounds | None:
    """They hold wherever the formula has a value."""
    low, high = right
    if formula.op == "%":
        return min(low + 1, 0), max(high - 1, 0)
    others = [n for n in (low, high, -1, 1) if low <= n <= high and (n or formula.op != "//")]
    corners = [meaning(formula)(*pair) for pair in product(left, others)]
    return (min(corners), max(corners)) if corners and None not in corners else None


def signs(left: Bounds, right: Bounds) -> list[int]:
    """Those that the difference of two numbers can have."""
    low, high = left[0] - right[1], left[1] - right[0]
    return [sign for sign, can in [(-1, low < 0), (0, low <= 0 <= high), (1, high > 0)] if can]


def tightened(own: Bounds, other: Bounds, allowed: list[int]) -> Bounds:
    """The bounds of a number whose difference from another has one of the `allowed` signs."""
    low, high = own
    if -1 not in allowed:
        low = max(low, other[0] + (0 not in allowed))
    if 1 not in allowed:
        high = min(high, other[1] - (0 not in allowed))
    if 0 not in allowed and other[0] == other[1]:
        low, high = low + (low == other[0]), high - (high == other[0])
    return low, high
