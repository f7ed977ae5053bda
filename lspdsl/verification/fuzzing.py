"""Coverage-guided fuzzing, as in AFL (Zalewski, 2013), with swarm testing (Groce et al., 2012).

The smallest inputs come first. Then several sources take turns, each with its share of the steps:
random inputs of several sizes, small ones whose arguments refer to one another, and mutations of
those that have reached a new branch, or an old one a new number of times. A random input draws on
just a few symbols, so that they repeat.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from random import Random
from typing import Any, NamedTuple, Protocol

from lspdsl.core.limits import Limits
from lspdsl.core.symbols import Symbol, SymbolSet
from lspdsl.core.types import NUMBER_TYPES, Type, Variant, parts
from lspdsl.core.values import Value
from lspdsl.verification.dictionary import Dictionary, ends_of
from lspdsl.verification.enumeration import Arguments, small_inputs
from lspdsl.verification.sampling import Sampler, is_atom
from lspdsl.verification.tally import Tally, Trial

DRAWN_LIMITS = Limits(steps=30_000, depth=30_000, cells=100_000, lines=30_000)
# For an input of a size in the hundreds, and for the first ones, in case every run is a long one.
LONG_LIMITS = replace(DRAWN_LIMITS, steps=300_000)

_SIZES = (3, 8, 20, 60, 300)
# Most slips in a data structure show on a few elements, given arguments that refer to them.
_RELATED_SIZES, _RELATED_SHARES = range(3, 9), 8
_LARGEST_NUMBERS = (2, 12, 12, 40, 1200, None, None, None)
# In steps: what drawing and keeping an input costs, and each character of its `repr`.
_COST_OF_INPUT, _COST_OF_CHARACTER = 100, 0.5
_LONGEST_KEPT = 4_000
_MOST_FAVOURITES = 4
_DEEPEST_TYPE = 50
# Until a run has finished, this many may be stopped at no cost, and every eighth has `LONG_LIMITS`.
_FREE_STOPS, _STOPS_PER_LONG_RUN = 32, 8
# A budget pays for at least this many stopped runs, and no run gets fewer steps than this.
_STOPS_PER_BUDGET, _FEWEST_STEPS = 40, 700


class Interpreter(Protocol):
    """What trials run on."""

    limits: Limits
    total_steps: int

    @property
    def reached(self) -> dict[Any, int]:
        """How often each branch has been entered."""


class Budget(NamedTuple):
    """The search ends at whichever comes first."""

    inputs: int
    steps: int


@dataclass
class _Pacer:
    """Keeps endless runs from using up a search: each one halves the steps that the next gets."""

    executor: Interpreter
    usual: Limits
    # The halving ends here, or at twice the longest run that has finished.
    least_steps: int = _FEWEST_STEPS
    tally: Tally = field(default_factory=Tally)

    @property
    def is_waiting(self) -> bool:
        return not self.tally.passed and self.tally.stopped < _FREE_STOPS

    def limits(self) -> Limits:
        if self.is_waiting:
            return DRAWN_LIMITS if self.tally.stopped % _STOPS_PER_LONG_RUN else LONG_LIMITS
        steps = max(self.usual.steps >> self.tally.stopped, self.least_steps)
        return self.usual if steps >= self.usual.steps else replace(self.usual, steps=steps)

    def run(self, trial: Trial, arguments: Arguments) -> int:
        """Gives how many of its steps are waived: those of a stopped run beyond the least."""
        start, stopped = self.executor.total_steps, self.tally.stopped
        charged = 0 if self.is_waiting else self.least_steps
        self.tally.run(trial, arguments)
        steps = self.executor.total_steps - start
        if self.tally.stopped > stopped:
            return max(steps - charged, 0)
        self.least_steps = max(self.least_steps, 2 * steps)
        return 0


def try_each(trial: Trial, inputs: Iterable[Arguments], executor: Interpreter) -> Tally:
    """Tries all the inputs up to the first failure, however many of them are endless."""
    pacer = _Pacer(executor, LONG_LIMITS)
    for arguments in inputs:
        executor.limits = pacer.limits()
        pacer.run(trial, arguments)
        if pacer.tally.failure:
            break
    return pacer.tally


@dataclass
class _Source:
    draw: Callable[[], Arguments]
    shares: float = 1
    # For large inputs, which are expected to take long. Their stopped runs are paid for in full.
    limits: Limits | None = None
    spent: float = 0


@dataclass
class Fuzzer:
    types: Sequence[Type]
    dictionary: Dictionary
    # The executor that trials run on, with coverage.
    executor: Interpreter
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
        least_steps = max(budget.steps // _STOPS_PER_BUDGET, _FEWEST_STEPS)
        pacer, sources = _Pacer(self.executor, DRAWN_LIMITS, least_steps), self._sources(budget)
        smallest = 1 if self.generator else budget.inputs // 4 + 1
        tally, spent = pacer.tally, 0.0
        for arguments in islice(small_inputs(self.types), smallest):
            if tally.failure or spent >= budget.steps / 8:
                break
            spent += self._try(trial, _Source(partial(tuple, arguments)), pacer)
        for arguments in self.seeds:
            if not tally.failure:
                spent += self._try(trial, _Source(partial(tuple, arguments)), pacer)
        while not tally.failure and tally.passed < budget.inputs and spent < budget.steps:
            spent += self._try(trial, min(sources, key=lambda s: s.spent / s.shares), pacer)
        return tally

    def _sources(self, budget: Budget) -> list[_Source]:
        sizes = [size for size in _SIZES if size <= max(budget.inputs // 4, _SIZES[1])]
        sources = [_Source(partial(self._drawn, range(size // 3, size + 1))) for size in sizes]
        if _SIZES[-1] in sizes:
            sources[-1].limits = replace(LONG_LIMITS, steps=budget.steps // 8)
            if self._sizes:
                sources.append(_Source(partial(self._drawn, self._sizes), 1, sources[-1].limits))
        if not self.generator and not all(map(is_atom, self.types)):
            sources.append(_Source(self._related, _RELATED_SHARES))
        return [*sources, _Source(self._mutation, 3), _Source(self._substitution, 2)]

    def _try(self, trial: Trial, source: _Source, pacer: _Pacer) -> float:
        """Gives what the input has cost the budget."""
        self.executor.limits = source.limits or pacer.limits()
        start, tally = self.executor.total_steps, pacer.tally
        text, waived = repr(arguments := source.draw()), 0
        if hash(text) not in self._seen:
            self._seen.add(hash(text))
            self.executor.reached.clear()
            passed, stopped = tally.passed, tally.stopped
            waived = pacer.run(trial, arguments)
            is_new = self._covers_more(arguments)
            # The first few that pass are kept too: past an `assume`, they may be hard to come by.
            is_wanted = is_new or passed < tally.passed < _SIZES[2]
            steps = self.executor.total_steps - start
            is_quick = tally.stopped == stopped and steps < DRAWN_LIMITS.steps
            if is_wanted and is_quick and len(text) < _LONGEST_KEPT:
                self._corpus.append(arguments)
        cost = _COST_OF_INPUT + _COST_OF_CHARACTER * len(text) + self.executor.total_steps - start
        source.spent += cost
        return cost if source.limits else cost - waived

    def _covers_more(self, arguments: Arguments) -> bool:
        """Adds the latest run to the coverage."""
        reached = {(node, count.bit_length()) for node, count in self.executor.reached.items()}
        is_new = not reached <= self.coverage
        if is_new and not self.executor.reached.keys() <= {node for node, _ in self.coverage}:
            self._sweeps.append(
                Sampler(self.random).substitutions(arguments, self.types, self._donors)
            )
        self.coverage |= reached
        return is_new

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

    def _related(self) -> Arguments:
        return tuple(self._sampler().related(self.types, self.random.choice(_RELATED_SIZES)))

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
