"""Coverage-guided fuzzing, as in AFL (Zalewski, 2013), with swarm testing (Groce et al., 2012).

The smallest inputs come first. Then several sources take turns, each with an equal share of the
steps: random inputs of several sizes, and mutations of those that have reached a new branch, or an
old one a new number of times. A random input draws on just a few symbols, so that they repeat.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple

from lspdsl.core.limits import Limits
from lspdsl.core.symbols import Symbol, SymbolSet
from lspdsl.core.types import NUMBER_TYPES, Type, Variant, parts
from lspdsl.core.values import Value
from lspdsl.reference.executor import Executor
from lspdsl.verification.dictionary import Dictionary, ends_of
from lspdsl.verification.enumeration import Arguments, small_inputs
from lspdsl.verification.sampling import Sampler
from lspdsl.verification.tally import Tally, Trial

DRAWN_LIMITS = Limits(steps=30_000, depth=30_000, cells=100_000, lines=30_000)
# For an input of a size in the hundreds, and for the first, in case every run is a long one.
LONG_LIMITS = replace(DRAWN_LIMITS, steps=300_000)

_SIZES = (3, 8, 20, 60, 300)
_LARGEST_NUMBERS = (2, 12, 12, 40, 1200, None, None, None)
# In steps: what drawing and keeping an input costs, and each character of its `repr`.
_COST_OF_INPUT, _COST_OF_CHARACTER = 100, 0.5
_LONGEST_KEPT = 4_000
_MOST_FAVOURITES = 4
_DEEPEST_TYPE = 50


class Budget(NamedTuple):
    """The search ends at whichever comes first."""

    inputs: int
    steps: int


@dataclass
class _Source:
    draw: Callable[[], Arguments]
    shares: float = 1
    limits: Limits = DRAWN_LIMITS
    spent: float = 0


@dataclass
class Fuzzer:
    types: Sequence[Type]
    dictionary: Dictionary
    # The executor that trials run on, with coverage.
    executor: Executor
    random: Random
    # Inputs to try after the smallest.
    seeds: Sequence[Arguments] = ()
    # Draws an input of a size, where the types alone do not say what a valid one is.
    generator: Callable[[Sampler, int], Arguments] | None = None
    # Each branch that was reached, with the number of bits in how often.
    coverage: set[tuple[Hashable, int]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._corpus: list[Arguments] = []
        self._seen: set[int] = set()
        # For each input that was the first to reach a branch: its substitutions that are left.
        self._sweeps: list[Iterator[list[Value]]] = []
        inside = list(_types_in(self.types))
        self._donors = {type_: self.dictionary.values_of(type_) for type_ in inside}
        known = [self.dictionary.symbols, self.dictionary.neighbours]
        numbers: list[list[Symbol]] = [
            [each for each in group if type(each) is int] for group in known
        ]
        # For each type of symbol, and for numbers: the groups that favourites are drawn from.
        self._pools: list[tuple[SymbolSet, list[list[Symbol]]]] = [
            (type_, [*([s for s in group if s in type_] for group in known), ends_of(type_)])
            for type_ in inside
            if isinstance(type_, SymbolSet) and type_.size
        ]
        if any(type_ in NUMBER_TYPES for type_ in inside):
            self._pools.append(
                (SymbolSet.between(0, 1200), [*numbers, [0, 1, 9, 10, 99, 100, 999]])
            )
        self._sizes = [
            n for group in numbers for n in group if isinstance(n, int) and 3 < n <= 1000
        ]

    def search(self, trial: Trial, budget: Budget) -> Tally:
        tally, sources = Tally(), self._sources(budget)
        smallest = 1 if self.generator else budget.inputs // 4 + 1
        first = [*islice(small_inputs(self.types), smallest), *self.seeds]
        self.executor.limits, spent = LONG_LIMITS, 0.0
        for number, arguments in enumerate(first):
            is_affordable = spent < budget.steps / 4 or number >= len(first) - len(self.seeds)
            if is_affordable and not tally.failure:
                spent += self._try(trial, partial(tuple, arguments), tally)
                self.executor.limits = DRAWN_LIMITS
        while not tally.failure and tally.passed < budget.inputs and spent < budget.steps:
            source = min(sources, key=lambda each: each.spent / each.shares)
            self.executor.limits = source.limits
            cost = self._try(trial, source.draw, tally)
            source.spent, spent = source.spent + cost, spent + cost
        return tally

    def _sources(self, budget: Budget) -> list[_Source]:
        sizes = [size for size in _SIZES if size <= max(budget.inputs // 4, _SIZES[1])]
        sources = [_Source(partial(self._drawn, range(size // 3, size + 1))) for size in sizes]
        if _SIZES[-1] in sizes:
            sources[-1].limits = replace(LONG_LIMITS, steps=budget.steps // 8)
            if self._sizes:
                sources.append(_Source(partial(self._drawn, self._sizes), 1, sources[-1].limits))
        return [*sources, _Source(self._mutation, 3), _Source(self._substitution, 2)]

    def _try(self, trial: Trial, draw: Callable[[], Arguments], tally: Tally) -> float:
        """Gives what the input has cost."""
        start = self.executor.total_steps
        text = repr(arguments := draw())
        cost = _COST_OF_INPUT + _COST_OF_CHARACTER * len(text)
        if hash(text) in self._seen:
            return cost + self.executor.total_steps - start
        self._seen.add(hash(text))
        self.executor.reached.clear()
        has_passed = tally.run(trial, arguments)
        reached = {(node, count.bit_length()) for node, count in self.executor.reached.items()}
        is_new = not reached <= self.coverage
        if is_new and not self.executor.reached.keys() <= {node for node, _ in self.coverage}:
            self._sweeps.append(
                Sampler(self.random).substitutions(arguments, self.types, self._donors)
            )
        self.coverage |= reached
        # The first few that pass are kept too: past an `assume`, they may be hard to come by.
        is_wanted = is_new or (has_passed and tally.passed < _SIZES[2])
        steps = self.executor.total_steps - start
        if is_wanted and len(text) < _LONGEST_KEPT and steps < DRAWN_LIMITS.steps:
            self._corpus.append(arguments)
        return cost + steps

    def _sampler(self) -> Sampler:
        random, favourites = self.random, list[Symbol]()
        for type_, groups in self._pools:
            for _ in range(random.randint(1, _MOST_FAVOURITES)):
                group = random.choice([groups[0], *groups, []])
                favourites.append(random.choice(group) if group else Sampler(random).symbol(type_))
        if random.random() < 0.25:
            favourites += self.dictionary.symbols
        inner = 0, random.choice((1, 2, 3, 3, 8))
        largest, bias = random.choice(_LARGEST_NUMBERS), random.choice((0, 0.3, 0.6, 0.9, 1))
        return Sampler(random, inner, largest, favourites, bias)

    def _drawn(self, sizes: Sequence[int]) -> Arguments:
        """One argument has the size, and each other one has it too, or any smaller one."""
        sampler, size = self._sampler(), self.random.choice(sizes)
        if self.generator:
            return self.generator(sampler, size)
        chosen = [
            self.random.choice((size, self.random.randint(0, size), self.random.randint(0, 3)))
            for _ in self.types
        ]
        chosen[self.random.randrange(len(chosen))] = size
        return tuple(map(sampler.value, self.types, chosen))

    def _substitution(self) -> Arguments:
        """The latest sweep goes first, so that a chain of tests is passed one after another."""
        while self._sweeps:
            if values := next(self._sweeps[-1], None):
                return tuple(values)
            self._sweeps.pop()
        return self._mutation()

    def _mutation(self) -> Arguments:
        if not self._corpus:
            return self._drawn(range(_SIZES[0]))
        # The later an input was kept, the rarer its branches.
        count, sampler = len(self._corpus), self._sampler()
        values = self._corpus[max(self.random.randrange(count), self.random.randrange(count))]
        for _ in range(self.random.choice((1, 1, 2, 4))):
            values = tuple(sampler.mutated(values, self.types, self._donors))
        return values


def _types_in(types: Sequence[Type]) -> Iterator[Type]:
    found = list(dict.fromkeys(types))
    for type_ in islice(found, _DEEPEST_TYPE):
        yield type_
        if type_ not in NUMBER_TYPES:
            inside = (
                (f for m in type_.cases for f in type_.fields(m))
                if isinstance(type_, Variant)
                else parts(type_)
            )
            found += (each for each in dict.fromkeys(inside) if each not in found)
