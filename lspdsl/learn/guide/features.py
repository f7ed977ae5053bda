"""What the network is shown of a task: its sorts, and how its examples' answers follow from inputs.

These are property signatures (Odena and Sutton, ICLR 2020): simple relations between two values,
each with the share of the examples in which it holds.
"""

from collections.abc import Sequence
from itertools import islice
from operator import le

import numpy as np
from numpy.typing import NDArray

from lspdsl.core.symbols import BOOL, CHAR
from lspdsl.core.types import INT, RATIO, ListType, Signature, Type
from lspdsl.learn.attempts import spread
from lspdsl.learn.native_values import Native, atoms, is_record, result_type, sort_of
from lspdsl.learn.problem import Pair

Vector = NDArray[np.float32]

_MOST_PAIRS = 12
_MOST_ATOMS = 64
_PARAMETERS = 2


def features(signature: Signature, pairs: Sequence[Pair]) -> Vector:
    pairs = spread(pairs, _MOST_PAIRS)
    answers = [_numbers_in(answer) for _, answer in pairs]
    shown = [_kind_of(result_type(signature.results))]
    for place, type_ in enumerate(signature.parameter_types[:_PARAMETERS]):
        inputs = (_numbers_in(given[place]) for given, _ in pairs)
        shown += [_kind_of(type_), np.mean(list(map(_relations, inputs, answers)), axis=0)]
    row = np.concatenate(shown, dtype=np.float32)
    return np.pad(row, (0, WIDTH - len(row)))


def _kind_of(type_: Type) -> list[bool]:
    sort = sort_of(type_)
    element = sort.element if isinstance(sort, ListType) else sort
    return [
        *(isinstance(each, ListType) for each in (sort, element)),
        *(element == each for each in (INT, RATIO, BOOL, CHAR)),
        is_record(element),
    ]


def _numbers_in(value: Native) -> list[int]:
    """First to last. A character counts as its code."""
    parts = (each for each in islice(atoms(value), _MOST_ATOMS) if not isinstance(each, tuple))
    return [ord(each) if isinstance(each, str) else int(each) for each in parts]


def _relations(xs: list[int], ys: list[int]) -> list[bool]:
    remaining = iter(xs)
    return [
        *(ys == each for each in (xs, xs[::-1], sorted(xs), sorted(ys))),
        *(len(ys) == len(xs), len(ys) < len(xs), len(ys) == len({*ys})),
        *(ys == xs[: len(ys)], ys == xs[len(xs) - len(ys) :]),
        *(xs == ys[: len(xs)], xs == ys[len(ys) - len(xs) :]),
        *({*ys} <= {*xs}, {*xs} <= {*ys}, all(y in remaining for y in ys)),
        *(all(map(le, xs, ys)), all(map(le, ys, xs))),
        all(x and y % x == 0 for x, y in zip(xs, ys, strict=False)),
        *(ys == [each] for each in (len(xs), sum(xs), max(xs, default=0), min(xs, default=0))),
        sum(ys) <= len(xs),
    ]


WIDTH = (1 + _PARAMETERS) * len(_kind_of(INT)) + _PARAMETERS * len(_relations([], []))
