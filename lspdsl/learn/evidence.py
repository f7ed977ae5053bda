"""Minimum description length: how large a term the examples can justify.

A large enough term can spell out any answers, so it has found a rule only if it is shorter than
they are. A unit of size about doubles the number of terms, so it is weighed against one bit.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import log2

from lspdsl.learn.constants import FITTED
from lspdsl.learn.native_values import Native
from lspdsl.learn.search_terms import Kind, Term

# Terms this small are plausible whatever the examples.
_BENEFIT_OF_DOUBT = 10
# An assembled term is allowed less size, since each of its parts may fit by chance.
_FITTED_SHARE = 0.7
# The size allowed for a test and its answer when only one example reaches them.
LONE_ARM = 15


def _bits(value: Native) -> float:
    if type(value) is tuple:
        return 1 + sum(map(_bits, value))
    if type(value) is int:
        # Less than its length, since a number of about the right size is easy to come by.
        return 0.7 * log2(abs(value) + 2) + 0.6
    if type(value) is Fraction:
        return _bits(value.numerator) + _bits(value.denominator)
    if type(value) is str:
        return 4.5 * len(value) or 1
    return 1 if isinstance(value, bool) else 2


def bits_in(answers: Iterable[Native]) -> float:
    return sum(map(_bits, answers))


def largest_plain(answers: Iterable[Native]) -> int:
    return int(bits_in(answers)) + _BENEFIT_OF_DOUBT


def largest_fitted(answers: Iterable[Native]) -> int:
    return int(bits_in(answers) * _FITTED_SHARE) + _BENEFIT_OF_DOUBT


def is_spelled(term: Term) -> bool:
    """Whether a term that only one example reaches hard-codes that example's answer."""
    fitted = sum(
        t.operation.kind is Kind.LITERAL and t.operation.size >= FITTED for t in term.walk()
    )
    return fitted > 1 or (not term.places() and spells_an_answer(term))


def spells_an_answer(term: Term) -> bool:
    """Whether a term could be a hard-coded answer to one example."""
    parts = [each.operation for each in term.walk()]
    numbers = [each for each in parts if each.kind is Kind.LITERAL and type(each.detail) is int]
    return any(each.kind is Kind.LITERAL and each.size >= FITTED for each in parts) or (
        not term.places() and any(each.detail > 1 for each in numbers)
    )
