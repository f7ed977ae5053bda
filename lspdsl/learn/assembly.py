"""Top-down deduction: splits the answers into parts that the bank has terms for.

This reaches terms that are too large to enumerate. The answer `[4, 4, 1]` is cut into `x`, `x`
and `rest`.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from operator import contains, floordiv, itemgetter, sub

from lspdsl.core.types import INT, TEXT, ListType, Type, Variant
from lspdsl.learn.bank import Bank, mask_of
from lspdsl.learn.constants import number_literal
from lspdsl.learn.native_values import Native, field_sorts
from lspdsl.learn.search_terms import Kind, Operation, Term, applied

_LONGEST_ANSWER = 100
_MOST_STATES = 400
_MOST_OPERANDS = 20_000
_MOST_FIELD_TERMS = 20_000


def rows_in(mask: int) -> list[int]:
    return [row for row in range(mask.bit_length()) if mask >> row & 1]


def _picker(rows: list[int]) -> Callable[[Sequence[Native]], tuple[Native, ...]]:
    # The first row twice, so that a single one gives a tuple too.
    return itemgetter(rows[0], *rows)


class Assembler:
    """Finds a term for the answers in some rows, out of parts that the bank has."""

    def __init__(self, bank: Bank, sort: Type, answers: Sequence[Native]) -> None:
        self._bank, self._sort, self._answers = bank, sort, answers
        self._counter = bank.context.counter
        self._makers = {o.kind: o for o in bank.context.makers(sort)}
        # Terms that give a stretch of the answer, or an element of it, by the rows where they do.
        self._pieces: defaultdict[int, list[tuple[Term, bool]]] = defaultdict(list)
        self._stretches: list[set[Native]] = []
        self._elements: list[set[Native]] = []
        if isinstance(sort, ListType):
            for answer in answers:
                is_short = type(answer) in (tuple, str) and len(answer) <= _LONGEST_ANSWER
                items = answer if is_short else ()
                ends = range(len(items) + 1)
                self._stretches.append({items[i:j] for i in ends for j in ends[i:]})
                self._elements.append(set(items))

    def observe(self, sort: Type, terms: list[Term]) -> None:
        if isinstance(self._sort, ListType) and sort in (self._sort, self._sort.element):
            is_list = sort == self._sort
            allowed = self._stretches if is_list else self._elements
            for term in terms:
                if mask := mask_of(tuple(map(contains, allowed, term.values))) & ~term.unsure:
                    pieces = self._pieces[mask]
                    pieces += [(term, is_list)] * (len(pieces) < 4 * mask.bit_count() ** 2)

    def assemble(self, mask: int) -> Term | None:
        rows = rows_in(mask)
        answers = _picker(rows)(self._answers)
        if isinstance(self._sort, ListType) and all(type(each) in (tuple, str) for each in answers):
            return self._list(mask, answers)
        return self._other(self._sort, mask, answers)

    def _list(self, mask: int, answers: tuple[Native, ...]) -> Term | None:
        """The cheapest way to lay pieces end to end, in every row at once."""
        pick = _picker(rows_in(mask))
        pieces: dict[tuple[Native, ...], tuple[Term, bool]] = {}
        for term, is_list in (p for m, ps in self._pieces.items() if m & mask == mask for p in ps):
            values = pick(term.values)
            if not is_list and self._sort != TEXT:
                values = tuple(zip(values))
            if values not in pieces or term.cost + is_list < pieces[values][0].cost:
                pieces[values] = term, is_list
            self._counter.spent += 4
        self._counter.spent += len(self._pieces) // 4
        longest = max(range(len(answers)), key=lambda row: len(answers[row]))
        by_value = defaultdict(list)
        for values in pieces:
            by_value[values[longest]].append(values)

        order, seen = count(), set[Native]()
        queue: list[tuple[int, int, Native, Term | None]] = [(0, next(order), answers, None)]
        while queue and len(seen) < _MOST_STATES:
            _, _, left, tail = heapq.heappop(queue)
            if not any(left):
                return tail
            if left in seen:
                continue
            seen.add(left)
            for start in range(len(left[longest]) + 1):
                for values in by_value.get(left[longest][start:], ()):
                    self._counter.spent += 4
                    rest = _without_ends(left, values)
                    if rest and (longer := self._put_before(*pieces[values], tail)):
                        heapq.heappush(queue, (longer.cost, next(order), rest, longer))
        return None

    def _put_before(self, piece: Term, is_list: bool, tail: Term | None) -> Term | None:
        if tail is None and is_list:
            return piece
        maker = self._makers.get(
            Kind.SINGLETON if not tail else Kind.JOIN if is_list else Kind.PREPEND
        )
        return applied(maker, piece, *filter(None, [tail])) if maker else None

    def _other(self, sort: Type, mask: int, answers: tuple[Native, ...]) -> Term | None:
        if sort == INT and all(type(each) is int for each in answers):
            return min(self._sums(sort, mask, answers), key=lambda t: t.cost, default=None)
        if not isinstance(sort, Variant) or not all(type(each) is tuple for each in answers):
            return None
        member = answers[0][0]
        maker = next((o for o in self._bank.context.makers(sort) if o.detail == member), None)
        if not maker or any(each[0] != member for each in answers):
            return None
        fields = []
        for place, field in enumerate(field_sorts(sort, member), 1):
            wanted = tuple(each[place] for each in answers)
            term = self._index(field, mask, _MOST_FIELD_TERMS).get(wanted)
            if not (term := term or self._other(field, mask, wanted)):
                return None
            fields.append(term)
        return applied(maker, *fields)

    def _index(self, sort: Type, mask: int, most: int) -> dict[tuple[Native, ...], Term]:
        pick = _picker(rows_in(mask))
        terms = [
            term for term, _ in zip(self._bank.terms[sort].values(), range(most), strict=False)
        ]
        self._counter.spent += 2 * len(terms)
        return {pick(t.values): t for t in reversed(terms) if not t.unsure & mask}

    def _sums(self, sort: Type, mask: int, answers: tuple[int, ...]) -> Iterator[Term]:
        """Sums, differences and products of two terms, or of a term and any number."""
        is_whole = mask == (1 << len(self._answers)) - 1
        index = self._index(sort, mask, _MOST_OPERANDS if is_whole else _MOST_OPERANDS // 20)
        makers = {each.form: each for each in self._bank.context.makers(sort)}
        plus, minus, times = (makers.get(f"{{0}} {name} {{1}}") for name in "+-*")
        self._counter.spent += len(index) * len(answers)

        def combined(maker: Operation | None, term: Term, wanted: tuple[int, ...]) -> list[Term]:
            other = index.get(wanted)
            if not other and len(set(wanted)) == 1 and wanted[0] > 0:
                other = applied(number_literal(wanted[0], sort))
            return [applied(maker, term, other)] if maker and other else []

        for values, term in index.items():
            if None in values or term.operation.kind is Kind.LITERAL:
                continue
            yield from combined(plus, term, tuple(map(sub, answers, values)))
            yield from combined(minus, term, tuple(map(sub, values, answers)))
            if all(v and a % v == 0 for a, v in zip(answers, values, strict=True)):
                yield from combined(times, term, tuple(map(floordiv, answers, values)))


def _without_ends(lists: Sequence[Native], ends: Sequence[Native]) -> tuple[Native, ...] | None:
    rests = []
    for items, end in zip(lists, ends, strict=True):
        cut = len(items) - len(end)
        if cut < 0 or items[cut:] != end:
            return None
        rests.append(items[:cut])
    return tuple(rests)
