"""What the network is shown: the examples, the sketch, and the values that the sketch has so far.

Values are shown by their property signatures (Odena and Sutton, ICLR 2020): which simple relations
hold between two of them, in all examples or in some.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from math import log1p
from operator import eq, le, lt, sub
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from lspdsl.core.symbols import BOOL, CHAR
from lspdsl.core.types import INT, TEXT, ListType, Type
from lspdsl.learn.attempts import Sketch, spread
from lspdsl.learn.native_values import FAILURES, Native, StepCounter, atoms, is_record
from lspdsl.learn.problem import Pair
from lspdsl.learn.search_terms import Frame, Kind, Operation, Term

Vector = NDArray[np.float32]
Column = tuple[Native, ...]

_MOST_PAIRS = 12
_MOST_PARTS = 64
_BUCKETS = 192
_CLASSES = (
    str.isupper,
    str.islower,
    str.isdigit,
    str.isspace,
    "aeiou".__contains__,
    "()".__contains__,
)


def name_of(operation: Operation) -> str:
    """What the network knows an operation by."""
    form = operation.form
    if operation.kind is Kind.VARIABLE and "{" not in form:
        form = "variable"
    elif operation.kind is Kind.LITERAL and operation.detail not in (0, 1, 2, " ", "", ()):
        form = "literal"
    return f"{form}: {', '.join(map(str, operation.parameters))} -> {operation.result}"


class _Flat(NamedTuple):
    """A value as the numbers in it, first to last."""

    items: list[int]
    ordered: list[int]
    distinct: set[int]
    # Without the case of letters.
    folded: list[int]
    length: int
    words: int
    # Counts and sizes that an answer may go with.
    measures: list[float]


def _scaled(number: float) -> float:
    return log1p(abs(number)) / 3 * (1 if number >= 0 else -1)


@lru_cache(maxsize=8192, typed=True)
def _flat(value: Native) -> _Flat:
    parts = [a for a in islice(atoms(value), _MOST_PARTS) if not isinstance(a, tuple)]
    xs = [ord(a) if isinstance(a, str) else int(max(-1e9, min(a, 1e9))) for a in parts]
    text = "".join(a for a in parts if isinstance(a, str))
    length, words = len(value) if type(value) in (tuple, str) else 1, len(text.split())
    measures: list[float] = [
        *(length, len(xs), len({*xs}), words, sum(xs), max(xs, default=0), min(xs, default=0)),
        *(xs[:1] or [0]),
        *(xs[-1:] or [0]),
        *(sum(map(test, xs, xs[1:])) for test in (eq, lt)),
        *(sum(x % 2 for x in xs), xs.count(0), sum(x < 0 for x in xs)),
        *(sum(map(test, text)) for test in _CLASSES),
        len(text) - sum(map(str.isalnum, text)),
    ]
    folded = list(map(ord, text.lower())) or xs
    return _Flat(xs, sorted(xs), {*xs}, folded, length, words, measures)


def _relation(source: _Flat, target: _Flat) -> list[float]:
    """How one value could have come from another."""
    xs, ys, shared = source.items, target.items, len(source.distinct & target.distinct)
    alone, remaining = ys[0] if len(ys) == 1 else None, iter(xs)
    total, most, least = source.measures[4:7]
    return [
        *(
            xs == ys,
            xs == ys[::-1],
            source.ordered == target.ordered,
            source.folded == target.folded,
        ),
        *(
            len(xs) == len(ys),
            len(ys) < len(xs),
            len(ys) == 2 * len(xs),
            _scaled(len(ys) - len(xs)),
        ),
        *(target.length - source.length == step for step in (-2, -1, 0, 1)),
        *(
            target.length == source.words,
            target.words == source.words,
            target.words == source.length,
        ),
        *(target.length == len(source.distinct), target.length == total, target.length == most + 1),
        *(ys == xs[: len(ys)], ys == xs[len(xs) - len(ys) :]),
        *(xs == ys[: len(xs)], xs == ys[len(ys) - len(xs) :]),
        all(y in remaining for y in ys),
        any(ys == xs[start : start + len(ys)] for start in range(len(xs))),
        *(shared / (len(target.distinct) or 1), shared / (len(source.distinct) or 1)),
        {*target.folded} <= {*source.folded},
        *(sum(map(test, xs, ys)) / (min(len(xs), len(ys)) or 1) for test in (eq, lt)),
        *(all(map(le, xs, ys)), all(map(le, ys, xs)), len(set(map(sub, xs, ys))) == 1),
        all(x and y % x == 0 for x, y in zip(xs, ys, strict=False)),
        *(ys[:1] == xs[:1], ys[-1:] == xs[-1:], ys[:1] == xs[-1:]),
        *(most == target.measures[5], least == target.measures[6]),
        *(
            alone is not None and alone <= bound
            for bound in (source.length, source.words, total, most)
        ),
        *(alone == each for each in (source.length, source.words, total, most - least)),
        _scaled(target.measures[4] - total),
    ]


def _look(value: _Flat) -> list[float]:
    xs, count = value.items, len(value.items) or 1
    return [
        *(not xs, xs == value.ordered, xs == value.ordered[::-1], len(value.distinct) / count),
        *map(_scaled, value.measures[:7]),
        *(each / count for each in value.measures[9:]),
    ]


_NOTHING = _flat(())
_RELATIONS, _LOOKS = len(_relation(_NOTHING, _NOTHING)), len(_look(_NOTHING))


def _summary(rows: list[list[float]], width: int) -> Vector:
    """The mean of each feature, and its least value: what is usual, and what always holds."""
    table = np.array(rows or [[0] * width], np.float32)
    return np.concatenate([table.mean(0), table.min(0)])


def _correlations(sources: Sequence[_Flat], targets: Sequence[_Flat]) -> Vector:
    """How the answer goes with each measure of the source. A list's length stands for it."""
    is_scalar = all(len(each.items) == 1 for each in targets)
    table = np.array(
        [[*s.measures, t.measures[4 * is_scalar]] for s, t in zip(sources, targets, strict=True)]
    )
    table = (table - table.mean(0)) / (table.std(0) + 1e-6)
    return np.asarray(table[:, -1] @ table[:, :-1] / len(table), np.float32)


def _elements(value: Native, other: Native) -> Sequence[Native]:
    if type(value) is str and type(other) is tuple and all(type(each) is str for each in other):
        return value.split()
    return value if type(value) in (tuple, str) else ()


def _bearing(column: Column, answers: Column) -> Vector:
    """What some values are like, and how they bear on the answers, whole and element by element."""
    sources, targets = list(map(_flat, column)), list(map(_flat, answers))
    matched: list[Pair] = []
    for value, answer in zip(column, answers, strict=True):
        xs, ys = _elements(value, None), _elements(answer, value)
        matched += zip(xs, ys, strict=True) if len(xs) == len(ys) else ()
    by_element = [_relation(_flat(x), _flat(y)) for x, y in spread(matched, _MOST_PAIRS)]
    return np.concatenate(
        [
            _summary(list(map(_relation, sources, targets)), _RELATIONS),
            _summary(by_element, _RELATIONS)[:_RELATIONS],
            _summary(list(map(_look, sources)), _LOOKS)[:_LOOKS],
            _correlations(sources, targets),
        ]
    )


_NO_BEARING = np.zeros_like(_bearing(((),), ((),)))


def _kind_of(sort: Type | None) -> list[bool]:
    element = sort.element if isinstance(sort, ListType) else sort
    return [
        isinstance(sort, ListType),
        *(element == each for each in (INT, BOOL, CHAR, TEXT)),
        isinstance(element, ListType),
        element is not None and is_record(element),
    ]


class Features:
    """Those of one task's examples."""

    def __init__(self, parameters: Sequence[Type], result: Type, pairs: Sequence[Pair]) -> None:
        pairs = spread(pairs, _MOST_PAIRS)
        self._inputs, self._answers = [given for given, _ in pairs], tuple(a for _, a in pairs)
        self._bearings: dict[Column, Vector] = {}
        # Lists are put before other arguments.
        places = sorted(
            range(len(parameters)), key=lambda p: not isinstance(parameters[p], ListType)
        )
        columns = [tuple(given[place] for given in self._inputs) for place in places[:2]]
        sorts = [result, *(parameters[place] for place in places), None, None][:3]
        variety = len({*self._answers}) / len(pairs)
        self._shared = np.concatenate(
            [
                [len(parameters) / 3, len(pairs) / _MOST_PAIRS, variety],
                *map(_kind_of, sorts),
                _summary([_look(_flat(each)) for each in self._answers], _LOOKS),
                *[*map(self._bearing, columns), _NO_BEARING, _NO_BEARING][:2],
            ]
        )

    def of(self, sketch: Sketch) -> Vector:
        bag, bearing, sort = np.zeros(_BUCKETS), _NO_BEARING, None
        if iteration := sketch.iteration:
            source = iteration.arguments[0]
            bearing, sort = self._bearing(self._values(source)), source.operation.result
            for term in iteration.walk():
                bag[crc32(name_of(term.operation).partition(": ")[0].encode()) % _BUCKETS] += 1
        flags = [sketch.recurs, sketch.has_state, bool(iteration), *_kind_of(sort)]
        return np.concatenate([self._shared, bearing, flags, bag], dtype=np.float32)

    def _bearing(self, column: Column) -> Vector:
        if column not in self._bearings:
            self._bearings[column] = _bearing(column, self._answers)
        return self._bearings[column]

    def _values(self, source: Term) -> Column:
        frame, values = Frame(StepCounter()), [()] * len(self._inputs)
        for place, given in enumerate(self._inputs):
            with suppress(*FAILURES):
                values[place] = source.code(frame, given)
        return tuple(values)
