"""Shrinks a counterexample: by delta debugging (Zeller and Hildebrandt, 2002), then by Hypothesis.

A smaller value is drawn from the counterexample: an element is kept or not, and a number is capped.
So bytes that are all ones draw the counterexample itself. That is how Hypothesis gets one that it
did not find: `fuzz_one_input` puts it in a database, from which an ordinary run takes it up.
"""

import unittest
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from tempfile import TemporaryDirectory
from typing import cast

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.database import InMemoryExampleDatabase

from lspdsl.core.numbers import number_of, number_value
from lspdsl.core.symbols import Symbol, SymbolSet
from lspdsl.core.types import NUMBER_TYPES, ListType, Type
from lspdsl.core.values import Value
from lspdsl.errors import LimitError
from lspdsl.verification.enumeration import Arguments, simplest_symbols
from lspdsl.verification.sampling import typed_parts, without_repeats
from lspdsl.verification.tally import Trial

_MOST_TRIALS = 3_000
# Hypothesis takes seconds on more draws than this.
_MOST_DRAWS = 60


class _Counterexample(Exception):
    pass


def shrunk(
    failure: tuple[Arguments, str], types: Sequence[Type], trial: Trial
) -> tuple[Arguments, str]:
    """The smallest input that is found to have a problem, and its problem."""
    shrinker = _Shrinker(failure, types, trial)
    while shrinker.zero_blocks():
        pass
    if 0 < shrinker.draws <= _MOST_DRAWS:
        # Hypothesis keeps caches in the working folder unless it is given another.
        with TemporaryDirectory() as home:
            set_hypothesis_home_dir(home)
            try:
                shrinker.by_hypothesis()
            finally:
                set_hypothesis_home_dir(None)
    return shrinker.smallest


class _Shrinker:
    def __init__(self, failure: tuple[Arguments, str], types: Sequence[Type], trial: Trial) -> None:
        self.smallest, self._types, self._trial = failure, types, trial
        self._problems = {repr(failure[0]): failure[1]}
        # How many draws the latest value took.
        self.draws = 0

    def zero_blocks(self) -> bool:
        """Zeroes ever shorter blocks of the draws, and says whether that has shrunk anything."""
        start, zeroed = self.smallest[0], set[int]()

        def fails_without(block: range) -> bool:
            return self._fails(start, lambda n, most: 0 if n in zeroed or n in block else most)

        fails_without(range(0))
        length = count = self.draws
        while length and len(self._problems) < _MOST_TRIALS:
            for first in range(0, count, length):
                block = range(first, first + length)
                if not zeroed.issuperset(block) and fails_without(block):
                    zeroed.update(block)
            if length > _MOST_DRAWS and len(repr(self.smallest[0])) < len(repr(start)) / 2:
                break
            length //= 2
        self.draws = count
        return self.smallest[0] != start

    def by_hypothesis(self) -> None:
        start = self.smallest[0]

        @hypothesis.settings(
            database=InMemoryExampleDatabase(),
            phases=[hypothesis.Phase.reuse, hypothesis.Phase.shrink],
            derandomize=False,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(st.data())
        def test(data: st.DataObject) -> None:
            def draw(_: int, most: int) -> int:
                return min(data.draw(st.integers(0, 2 ** most.bit_length() - 1)), most)

            if self._fails(start, draw):
                raise _Counterexample

        with suppress(_Counterexample):
            test.hypothesis.fuzz_one_input(b"\xff" * 100_000)  # type: ignore[attr-defined]
        # It skips the test if the counterexample was too large to be drawn.
        with suppress(_Counterexample, unittest.SkipTest):
            test()

    def _fails(self, start: Arguments, draw: Callable[[int, int], int]) -> bool:
        smaller = _Smaller(draw)
        arguments = tuple(map(smaller.value, start, self._types))
        self.draws = smaller.draws
        if (key := repr(arguments)) not in self._problems:
            self._problems[key] = ""
            with suppress(LimitError):
                if len(self._problems) < _MOST_TRIALS:
                    self._problems[key] = self._trial(arguments) or ""
        if self._problems[key]:
            self.smallest = arguments, self._problems[key]
        return bool(self._problems[key])


class _Smaller:
    """`draw` is given the number of the draw, and the most that it may give."""

    def __init__(self, draw: Callable[[int, int], int]) -> None:
        self._draw = draw
        self.draws = 0

    def _at_most(self, most: int) -> int:
        if not most:
            return 0
        self.draws += 1
        return self._draw(self.draws - 1, most)

    def value(self, value: Value, type_: Type) -> Value:
        if isinstance(type_, SymbolSet):
            return self._symbol(cast(Symbol, value), type_)
        if type_ in NUMBER_TYPES:
            number = Fraction(number_of(value, type_))
            sign = -1 if number < 0 and self._at_most(1) else 1
            size = self._at_most(abs(number.numerator))
            return number_value(
                Fraction(sign * size, 1 + self._at_most(number.denominator - 1)), type_
            )
        parts = typed_parts(value, type_)
        if isinstance(type_, ListType):
            # Every part is drawn, kept or not, so that each draw keeps its meaning.
            items = [(self._at_most(1), self.value(*part)) for part in parts]
            return without_repeats([item for is_kept, item in items if is_kept], type_)
        # A tree may give way to one of its subtrees.
        subtrees = [part for part in parts if part[1] == type_]
        if (choice := self._at_most(len(subtrees))) < len(subtrees):
            return self.value(*subtrees[choice])
        return [cast(list[Value], value)[0], *(self.value(*part) for part in parts)]

    def _symbol(self, symbol: Symbol, symbols: SymbolSet) -> Symbol:
        simplest = simplest_symbols(symbols)
        if symbol in simplest:
            return simplest[self._at_most(simplest.index(symbol))]
        if not isinstance(symbol, int):
            return symbol
        nearer = self._at_most(abs(symbol)) * (-1 if symbol < 0 else 1)
        return nearer if nearer in symbols else simplest[0]
