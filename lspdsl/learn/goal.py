"""Divide-and-conquer enumeration.

Finds terms of a bank that give the wanted answers, alone or as the arms of a chain of tests.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import eq, is_not

from lspdsl.core.symbols import BOOL, quote
from lspdsl.core.types import INT, ListType, Type, Variant
from lspdsl.learn.assembly import Assembler, rows_in
from lspdsl.learn.bank import Bank, mask_of
from lspdsl.learn.evidence import LONE_ARM, spells_an_answer
from lspdsl.learn.native_values import Native, NoValue, field_sorts, is_record
from lspdsl.learn.problem import Failing
from lspdsl.learn.search_terms import IF, PLAIN, Kind, Operation, Term, applied, choice

# What a search yields when it has found nothing new, so that others get their turn.
Finding = Iterator[Term | None]

_MOST_TESTS = 4000
_MOST_ANSWERS = 6000
# Answers that are assumed right in some row, where a recursive call's result is unknown.
_MOST_VAGUE = 60
_CHEAP_TEST = 8
_ROWS_FOR_THREE_TESTS = 12
_LEAST_WORK = 20_000
_TEST_LAG = 1


@dataclass(frozen=True)
class _Test:
    term: Term
    holds: int
    fails: int
    unsure: int


def failure(message: str, sort: Type) -> Term:
    def fail() -> Native:
        raise NoValue(message)

    return applied(Operation(f"fail {quote(message, chr(34))}", (), sort, fail, PLAIN, Kind.FAIL))


def needs_of(sort: Type) -> dict[Type, int]:
    """The lag of each sort that a goal takes terms of: tests, and the parts of its answers."""
    needs: dict[Type, int] = {BOOL: _TEST_LAG}
    if isinstance(sort, ListType):
        needs[sort.element] = 1
    elif isinstance(sort, Variant) and is_record(sort):
        needs |= {field: 1 for member in sort.cases for field in field_sorts(sort, member)}
    return needs | {sort: 0}


class Goal:
    """`answers` are for the bank's first rows. Its other rows only tell terms apart.

    Where a recursive call's result is unknown, a term that could be right counts as right, and it
    takes a run of the whole procedure to tell.
    """

    def __init__(self, bank: Bank, sort: Type, answers: Sequence[Native], recurs: bool) -> None:
        self.bank = bank
        self._sort, self._recurs = sort, recurs
        self._wanted = [None if answer == Failing() else answer for answer in answers]
        self._all = (1 << len(answers)) - 1
        self._counter = bank.context.counter
        self._assembler = Assembler(bank, sort, answers)
        self._tests: list[_Test] = []
        self._answers: list[Term] = []
        # For each row, a bit for each of `_answers` that may be right there.
        self._right_in = [0] * len(answers)
        self._alike: Counter[object] = Counter()
        self._vague = 0
        self._covering: dict[int, list[Term]] = {}
        self._offered: set[object] = set()
        self._failures: list[Term] = []
        for failing in dict.fromkeys(each for each in answers if isinstance(each, Failing)):
            term = failure(failing.message or "there is no answer for this input", sort)
            mask = mask_of(tuple(each in (failing, Failing()) for each in answers))
            self._file_answer(term, mask)
            self._failures += [term] * (mask == self._all)

    def search(self, largest_plain: int, largest_fitted: int) -> Finding:
        """Candidates, roughly the cheapest first."""
        yield from self._failures
        work = work_when_fitted = 0
        while self.bank.cost < largest_plain:
            before = self._counter.spent
            for sort, terms in self.bank.grow():
                complete = self.observe(sort, terms)
                work += self._counter.spent - before + 1
                yield from (*complete, None)
                before = self._counter.spent
            yield None
            if self._all and (work > 1.5 * work_when_fitted or self.bank.cost == largest_plain):
                work_when_fitted = work
                yield from self._fitted(largest_fitted, work + _LEAST_WORK)

    def observe(self, sort: Type, terms: list[Term]) -> list[Term]:
        """Note new terms, and give those that may be right in every row."""
        self._counter.spent += 3 * len(terms)
        self._assembler.observe(sort, terms)
        if sort == BOOL:
            for term in terms[: _MOST_TESTS - len(self._tests)]:
                self._file_test(term)
        complete = []
        for term in terms if sort == self._sort else ():
            unsure = term.unsure & self._all
            sure = mask_of(tuple(map(eq, self._wanted, term.values))) & ~unsure
            ambiguous = rows_in(unsure)[-2:] if unsure else ()
            if sure | unsure == self._all and all(self._may_give(term, r) for r in ambiguous):
                complete.append(term)
            if len(self._answers) < _MOST_ANSWERS:
                self._file_answer(term, sure | self._possible_rows(term, unsure))
        return complete

    def _may_give(self, term: Term, row: int) -> bool:
        self._counter.spent += 4
        return _may_give(term, row, self._wanted[row]) is not False

    def _possible_rows(self, term: Term, unsure: int) -> int:
        """The unsure rows where the term may be right."""
        is_shaped = term.operation.kind in (Kind.PREPEND, Kind.RECORD, Kind.SINGLETON)
        if not unsure or (self._vague >= _MOST_VAGUE and not is_shaped):
            return 0
        verdicts = {row: _may_give(term, row, self._wanted[row]) for row in rows_in(unsure)}
        self._counter.spent += 4 * len(verdicts)
        self._vague += None in verdicts.values()
        allowed = (True, None) if self._vague <= _MOST_VAGUE else (True,)
        return sum(1 << row for row, verdict in verdicts.items() if verdict in allowed)

    def _file_test(self, term: Term) -> None:
        values = term.values[: len(self._wanted)]
        fails = self._all & ~mask_of(tuple(map(is_not, values, [None] * len(values))))
        test = _Test(term, mask_of(values), fails, term.unsure & self._all)
        key = test.holds, test.fails, test.unsure
        self._alike[key] += 1
        # In a recursion, tests that agree on the examples may differ on the calls that those make.
        if (
            self._alike[key] <= (25 if self._recurs else 2)
            and term.operation.kind is not Kind.LITERAL
        ):
            self._tests.append(test)

    def _file_answer(self, term: Term, mask: int) -> None:
        key = mask, bool(term.unsure)
        self._alike[key] += 1
        if mask and self._alike[key] <= (10 if term.unsure else 2):
            for row in rows_in(mask):
                self._right_in[row] |= 1 << len(self._answers)
            self._answers.append(term)

    def _fitted(self, largest: int, work: int) -> Finding:
        self._covering.clear()
        # Sums of earlier results fit almost any smooth sequence.
        is_too_easy = self._recurs and self._sort == INT
        term = None if is_too_easy else self._assembler.assemble(self._all)
        yield from self._new([term] if term and term.cost <= largest else [])
        most_tests = 2 + (len(self._wanted) >= _ROWS_FOR_THREE_TESTS)
        yield from self._within(work // 2, self._deepening(largest, 1))
        yield from self._within(work // 2, self._assembled_arms(largest))
        for tests in range(2, most_tests + 1):
            yield from self._within(work // tests, self._deepening(largest, tests))

    def _within(self, work: int, finding: Finding) -> Finding:
        before = self._counter.spent
        for term in finding:
            # The runs that a candidate takes are part of the work.
            work -= self._counter.spent - before + (150 if term else 0)
            yield term
            if work < 0:
                return
            before = self._counter.spent

    def _deepening(self, largest: int, tests: int) -> Finding:
        for budget in range(min(8 * tests + 2, largest), largest + 3, 3):
            found = False
            for term in self._choices(self._all, min(budget, largest), tests):
                found = found or bool(term and not self._recurs)
                yield from self._new([term]) if term else [None]
            if found or budget > (self.bank.cost + 8) * (tests + 1):
                return

    def _new(self, terms: list[Term]) -> Finding:
        for term in terms:
            key = tuple(each.operation for each in term.walk())
            self._counter.spent += len(key)
            yield None if key in self._offered else term
            self._offered.add(key)

    def _assembled_arms(self, largest: int) -> Finding:
        """One test, with answers that are put together for the rows on either side of it."""
        assembled: dict[int, Term | None] = {}

        def arm(test: _Test, rows: int) -> Term | None:
            if known := self._arms(test, rows, largest):
                return known[0]
            if rows not in assembled and rows.bit_count() > 2:
                assembled[rows] = self._assembler.assemble(rows)
            return assembled.get(rows)

        for test in self._tests:
            if 0 < test.holds < self._all and not test.fails and not test.unsure:
                # The larger side is the likelier to have no answer.
                sides = sorted((test.holds, self._all ^ test.holds), key=int.bit_count)
                if (larger := arm(test, sides[1])) and (smaller := arm(test, sides[0])):
                    arms = (larger, smaller) if sides[1] == test.holds else (smaller, larger)
                    term = choice(test.term, *arms)
                    yield from self._new([term] if term.cost <= largest else [])
                yield None

    def _cheapest(self, rows: int) -> list[Term]:
        """The first few answers that may be right in all these rows."""
        if rows not in self._covering:
            right = (1 << len(self._answers)) - 1
            for row in rows_in(rows):
                right &= self._right_in[row]
            found: list[Term] = []
            while right and len(found) < (12 if self._recurs else 2):
                found.append(self._answers[(right & -right).bit_length() - 1])
                right &= right - 1
            if rows.bit_count() < 2:
                found = [term for term in found if not spells_an_answer(term)]
            self._counter.spent += 20
            self._covering[rows] = found
        return self._covering[rows]

    def _choices(self, rows: int, budget: int, tests: int) -> Finding:
        """Chains of exactly `tests` tests, each with an answer, and a last answer."""
        reserve = PLAIN + (tests - 1) * 7
        for number, test in enumerate(self._tests):
            left = budget - IF.size - test.term.cost
            if left < PLAIN + reserve:
                return
            self._counter.spent += 2
            if number % 500 == 499:
                yield None
            taken, passed = rows & test.holds & ~test.unsure, rows & ~test.holds & ~test.unsure
            # A branch may be reached only by recursive calls, and by no example directly.
            is_deep = self._recurs and test.term.cost <= _CHEAP_TEST
            if rows & test.fails & ~test.unsure or not ((taken and passed) or is_deep):
                continue
            for answer in self._arms(test, taken, left - reserve):
                rests: Finding = (
                    self._choices(passed, left - answer.cost, tests - 1)
                    if tests > 1
                    else iter(self._arms(test, passed, left - answer.cost))
                )
                for rest in rests:
                    yield rest and choice(test.term, answer, rest)
        yield None

    def _arms(self, test: _Test, rows: int, budget: int) -> list[Term]:
        if rows.bit_count() < 2 and not self._recurs:
            budget = min(budget, LONE_ARM - test.term.cost)
        return [term for term in self._cheapest(rows) if term.cost <= budget]


def _may_give(term: Term, row: int, wanted: Native) -> bool | None:
    """Whether some result of its recursive calls would make it so. None if that is hard to say."""
    if not term.unsure >> row & 1:
        return bool(term.values[row] == wanted)
    kind, arguments = term.operation.kind, term.arguments
    if kind is Kind.RECURSE:
        return True
    if type(wanted) not in (tuple, str):
        return None
    parts: tuple[Native, ...]
    if kind is Kind.PREPEND and wanted:
        parts = wanted[0], wanted[1:]
    elif kind is Kind.SINGLETON and len(wanted) == 1:
        parts = tuple(wanted)
    elif kind is Kind.RECORD and wanted[0] == term.operation.detail:
        parts = wanted[1:]
    else:
        return False if kind in (Kind.PREPEND, Kind.SINGLETON, Kind.RECORD) else None
    verdicts = list(map(_may_give, arguments, [row] * len(parts), parts))
    return False if False in verdicts else None if None in verdicts else True
