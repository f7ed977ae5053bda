"""Runs a spec's `inputs` blocks.

An input is known by its size and the random choices that made it. Any list of choices gives some
valid input, so it is these that are mutated and shrunk, as in Zest (Padhye et al., 2019).
"""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import cast

from lspdsl.core.cells import Cell, to_cells, to_value
from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.numbers import number_of, number_value
from lspdsl.core.symbols import SymbolSet
from lspdsl.core.types import NAT, ListType, Type
from lspdsl.core.values import Value
from lspdsl.errors import Diagnostic, RunError
from lspdsl.language.checker.input_blocks import InputsBlock
from lspdsl.reference.executor import Executor
from lspdsl.verification.enumeration import Arguments
from lspdsl.verification.examples import ill_typed_as_failure
from lspdsl.verification.sampling import Sampler

_LARGEST_SIZE = 300
_TRIAL_SIZES = (1, 2, 3, 5, 8, 13, 20) * 3
_CHOICE = SymbolSet.between(0, 2**64)

# Runs a block at a size, with what makes its choices. Raises `RunError` if the block fails.
Generator = Callable[[InputsBlock, int, Callable[[int], int]], list[Value]]


def generate(
    block: InputsBlock, executor: Executor, size: int, choose: Callable[[int], int]
) -> list[Value]:
    """`choose(n)` gives a number below n. Raises `RunError` if the block fails."""

    def below(arguments: Sequence[Cell], depth: int) -> Cell:
        count = int(number_of(to_value(arguments[0], executor.limits.cells), NAT))
        return to_cells(number_value(choose(count), NAT))

    executor.replace(block.chooser, below)
    (type_,) = block.task.signature.parameter_types
    with ill_typed_as_failure():
        return executor.call(block.task, [number_value(size, type_)])


def block_fault(block: InputsBlock) -> Diagnostic | None:
    """A block may fail on some draws, which are then passed over, but not on all."""
    random, executor = Random(0), Executor(EXAMPLE_LIMITS)
    for size in _TRIAL_SIZES:
        try:
            generate(block, executor, size, random.randrange)
            return None
        except RunError as failure:
            hint = f"at size {size}: {failure.message}"
    return Diagnostic("this block fails on every draw that was tried", block.task.span, hint)


class ValidInputs:
    """Inputs of which a block makes some arguments: each is a size, choices, and the other ones."""

    def __init__(
        self,
        block: InputsBlock,
        types: Sequence[Type],
        places: Mapping[int, int],
        generator: Generator,
    ) -> None:
        # `places` says, for each parameter that the block fills, which of its results that gets.
        self._block, self._places, self._generator = block, places, generator
        self._count = len(types)
        others = [type_ for n, type_ in enumerate(types) if n not in places]
        self.types = [SymbolSet.between(1, _LARGEST_SIZE), ListType(_CHOICE), *others]
        self._latest: tuple[object, list[Value] | None] = None, None

    def drawn(self, sampler: Sampler, size: int) -> Arguments:
        random = sampler.random
        size, choices = min(max(size, 1), _LARGEST_SIZE), list[Value]()

        def choose(count: int) -> int:
            choices.append(choice := random.randrange(count))
            return choice

        self._latest = (size, choices), self._made(size, choose)
        return (
            size,
            choices,
            *(sampler.value(each, random.randint(0, size)) for each in self.types[2:]),
        )

    def decoded(self, encoded: Arguments) -> Arguments | None:
        """None if the block fails, or runs too long."""
        size, choices, *others = encoded
        if self._latest[0] != (size, choices):
            left = iter(cast(list[int], choices))
            self._latest = (size, choices), self._made(cast(int, size), lambda n: next(left, 0) % n)
        if (made := self._latest[1]) is None:
            return None
        places = self._places
        return tuple(made[places[n]] if n in places else others.pop(0) for n in range(self._count))

    def _made(self, size: int, choose: Callable[[int], int]) -> list[Value] | None:
        try:
            return self._generator(self._block, size, choose)
        except RunError:
            return None
