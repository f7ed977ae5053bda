"""Small inputs from the sampler, as the search holds them, to tell candidates apart."""

from collections.abc import Iterable, Sequence
from random import Random

from lspdsl.core.types import NAT, Type, substitute, variables_in
from lspdsl.learn.native_values import Arguments, Native, atoms, to_native, to_value
from lspdsl.verification.sampling import Sampler


class Probes:
    """Many of the numbers and characters that it draws come from `seen`, so that some coincide."""

    def __init__(self, random: Random, seen: Iterable[Native] = ()) -> None:
        self.random = random
        known = dict.fromkeys(atom for each in seen for atom in atoms(each))
        self._seen = [a for a in known if type(a) is str or (type(a) is int and abs(a) < 1000)]
        # A user can hardly answer for a text of arbitrary characters.
        self._bias = 0.95 if any(type(each) is str for each in self._seen) else 0.5

    def arguments(self, types: Sequence[Type], size: int) -> Arguments:
        return tuple(self.value(type_, size) for type_ in types)

    def near(self, given: Arguments, types: Sequence[Type]) -> Arguments:
        sampler = Sampler(self.random, (0, 3), 9, self._seen, bias=0.9)
        changed = sampler.mutated(list(map(to_value, given, types)), types, {})
        return tuple(map(to_native, changed, types))

    def value(self, type_: Type, size: int) -> Native:
        """A value with at most `size` elements. A type variable stands for `Nat`."""
        concrete = substitute(type_, dict.fromkeys(variables_in(type_), NAT))
        sampler = Sampler(self.random, (0, size // 2), size + 3, self._seen, self._bias)
        return to_native(sampler.value(concrete, self.random.randint(0, size)), concrete)
