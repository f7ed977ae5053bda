"""The literals that a body may hold: a few plain ones, and those that the examples suggest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from lspdsl.core.symbols import CHAR, SymbolSet
from lspdsl.core.types import INT, RATIO, ListType, Type, Variant
from lspdsl.learn.function_parameters import is_function
from lspdsl.learn.native_values import (
    Arguments,
    Native,
    atoms,
    literal_text,
    to_native,
)
from lspdsl.learn.search_terms import PLAIN, Operation, literal

# A literal of this size or more could hard-code an answer, so it needs more evidence.
FITTED = PLAIN + 2
_PLAIN_NUMBERS = {0: PLAIN, 1: PLAIN + 1, 2: PLAIN + 1} | dict.fromkeys(range(3, 11), FITTED + 1)
_MOST_RECURRING = 16
_MOST_MENTIONED = 40
_MOST_MARKS = 4


def number_literal(number: Native, sort: Type) -> Operation:
    """A number that was worked out from the examples."""
    size = _PLAIN_NUMBERS.get(number, FITTED + abs(number).numerator.bit_length() // 2)
    return literal(literal_text(number, sort), sort, number, size)


def literals(
    sorts: Iterable[Type], pairs: Sequence[tuple[Arguments, Native]]
) -> Iterator[Operation]:
    suggested = _suggested(pairs)
    for sort in sorts:
        sizes: dict[Native, int] = {}
        if sort in (INT, RATIO):
            sizes = _PLAIN_NUMBERS | {-1: FITTED, 10: PLAIN + 1}
            for atom, size in suggested.items():
                if type(atom) is int:
                    sizes[atom] = min(size, sizes.get(atom, size))
        elif sort == CHAR:
            sizes = {atom: size for atom, size in suggested.items() if type(atom) is str}
        elif isinstance(sort, SymbolSet) and not is_function(sort):
            sizes = {to_native(member, sort): PLAIN for member in sort.members}
        elif isinstance(sort, ListType):
            sizes = {to_native([], sort): PLAIN}
        elif isinstance(sort, Variant):
            sizes = {(member,): PLAIN for member, fields in sort.cases.items() if not fields}
        for value, size in sizes.items():
            yield literal(literal_text(value, sort), sort, value, size)


def _suggested(pairs: Sequence[tuple[Arguments, Native]]) -> dict[Native, int]:
    """A size for each number and character of the examples, by how likely a body is to name it."""
    mentioned: Counter[Native] = Counter()
    added: Counter[Native] = Counter()
    dropped: Counter[Native] = Counter()
    answered: Counter[Native] = Counter()
    for given, result in pairs:
        before, after = (
            dict.fromkeys(atom for atom in atoms(side) if type(atom) in (int, str))
            for side in (given, result)
        )
        mentioned.update(list(before | after))
        answered.update(list(after))
        added.update(atom for atom in after if atom not in before)
        dropped.update(atom for atom in before if atom not in after)
    sizes = {atom: FITTED + 3 for atom, _ in mentioned.most_common(_MOST_MENTIONED)}
    # The least and greatest values that a filter keeps are likely thresholds.
    numbers = [atom for atom in answered if type(atom) is int]
    sizes |= dict.fromkeys((min(numbers), max(numbers)) if numbers else (), FITTED + 2)
    never_kept = [atom for atom, count in dropped.most_common() if count > 1 and not answered[atom]]
    sizes |= dict.fromkeys(never_kept[:2], FITTED + 1)
    often = max(2, len(pairs) // 3)
    common = [atom for atom, count in answered.most_common() if count >= often and added[atom]]
    sizes |= dict.fromkeys(common[:_MOST_RECURRING], FITTED)
    # A blank or a mark that keeps coming up is likely to have a meaning.
    marks = [a for a, count in mentioned.most_common() if count >= often and _is_mark(a)]
    return sizes | dict.fromkeys(marks[:_MOST_MARKS], FITTED - 1)


def _is_mark(atom: Native) -> bool:
    return type(atom) is str and not atom.isalnum()
