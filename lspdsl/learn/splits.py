"""The ways to take the arguments apart, each with what it leaves to recur on."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from lspdsl.core.symbols import BOOL, Member, SymbolSet
from lspdsl.core.types import NAT, TEXT, ListType, Signature, Type, Variant, is_optional, is_tuple
from lspdsl.learn.bodies import Case, Split, fresh_name, parameters_of
from lspdsl.learn.function_parameters import is_function
from lspdsl.learn.native_values import field_sorts, is_record
from lspdsl.learn.search_terms import PLAIN, Kind, Operation, Term, applied, variable

_MOST_MEMBERS = 12


def splits(signature: Signature) -> Iterator[Split]:
    scope = parameters_of(signature)
    named = [each for each in scope if each.form != "_" and _has_patterns(each.result)]
    numbers = [each for each in named if _counts_from_zero(signature.parameter_types[each.detail])]
    for whole in named:
        sort = whole.result
        if isinstance(sort, ListType):
            yield _of_list(scope, whole)
            yield _of_list_by_twos(scope, whole, sort)
        elif isinstance(sort, Variant) and is_record(sort):
            yield _of_record(scope, whole, sort)
        elif whole in numbers:
            yield from _of_number(numbers, whole)
        elif isinstance(sort, SymbolSet) and sort != BOOL and sort.size == len(sort.members):
            yield from [_of_enum(whole, sort)] * (sort.size <= _MOST_MEMBERS)
    for one, other in permutations(named, 2):
        sort, is_in_order = one.result, one.detail < other.detail
        if other in numbers and isinstance(sort, ListType):
            yield _counted(_of_list(scope, one), other)
        elif other in numbers and isinstance(sort, Variant) and is_record(sort):
            yield _counted(_of_record(scope, one, sort), other)
        elif other in numbers and one in numbers and is_in_order:
            yield _counted(next(_of_number([], one)), other)
        elif isinstance(sort, ListType) and isinstance(other.result, ListType) and is_in_order:
            yield _of_two_lists(scope, one, other)


def _has_patterns(sort: Type) -> bool:
    if isinstance(sort, ListType):
        return sort.kind in ("List", "Stack")
    return not (is_function(sort) or is_tuple(sort) or is_optional(sort))


def _counts_from_zero(type_: Type) -> bool:
    if isinstance(type_, SymbolSet) and type_.is_numeric:
        return len(type_.numbers) == 1 and type_.bounds[0] == 0
    return type_ == NAT


def _parts(scope: Sequence[Operation], *wishes: tuple[str, Type]) -> tuple[Operation, ...]:
    wider = list(scope)
    for wish, sort in wishes:
        wider.append(variable(fresh_name(wish, [each.form for each in wider]), sort, len(wider)))
    return tuple(wider[len(scope) :])


def _ends(xs: Operation, *names: str) -> Iterator[tuple[str, Type]]:
    """Names and sorts for the first elements of a list, and last for the rest of it."""
    assert isinstance(xs.result, ListType)
    return zip(names, [xs.result.element] * (len(names) - 1) + [xs.result], strict=True)


def _smaller(part: Operation) -> Term:
    return applied(variable(part.form, part.result, part.detail, size=1))


def _of_list(scope: Sequence[Operation], xs: Operation) -> Split:
    p, (x, rest) = xs.detail, _parts(scope, *_ends(xs, "x", "rest"))
    empty = Case("[]", lambda given: None if given[p] else ())
    longer = Case(
        "[{}, *{}]", lambda given: (given[p][0], given[p][1:]), (x, rest), {p: (_smaller(rest),)}
    )
    return Split((empty, longer), (p,), 1, xs.form)


def _of_list_by_twos(scope: Sequence[Operation], xs: Operation, sort: ListType) -> Split:
    p, (x, y, rest) = xs.detail, _parts(scope, *_ends(xs, "x", "y", "rest"))
    prepend = Operation("[{0}, *{1}]", (), sort, lambda y, ys: (y, *ys), 0, Kind.PREPEND)
    if sort == TEXT:
        prepend = replace(prepend, form="{0} + {1}", function=operator.add)
    smaller = {p: (_smaller(rest), applied(prepend, _smaller(y), _smaller(rest)))}
    cases = (
        Case("[]", lambda given: None if given[p] else ()),
        Case("[{}]", lambda given: (*given[p],) if len(given[p]) == 1 else None, (x,)),
        Case("[{}, {}, *{}]", lambda given: (*given[p][:2], given[p][2:]), (x, y, rest), smaller),
    )
    return Split(cases, (p,), PLAIN, xs.form)


def _of_two_lists(scope: Sequence[Operation], xs: Operation, ys: Operation) -> Split:
    p, q = xs.detail, ys.detail
    parts = _parts(scope, *_ends(xs, "x", "rest"), *_ends(ys, "y", "others"))
    both = Case(
        "[{}, *{}], [{}, *{}]",
        lambda given: (given[p][0], given[p][1:], given[q][0], given[q][1:]),
        parts,
        {p: (_smaller(parts[1]),), q: (_smaller(parts[3]),)},
    )
    first = Case("[], _", lambda given: None if given[p] else ())
    second = Case("_, []", lambda given: None if given[q] else ())
    return Split((first, second, both), (p, q), PLAIN, f"{xs.form}, {ys.form}")


def _of_record(scope: Sequence[Operation], record: Operation, sort: Variant) -> Split:
    p = record.detail

    def case(member: Member) -> Case:
        fields = field_sorts(sort, member)
        sides = iter(("left", "right") if fields.count(sort) == 2 else ())
        parts = _parts(
            scope, *((next(sides, "inner") if f == sort else "value", f) for f in fields)
        )
        smaller = tuple(_smaller(part) for part in parts if part.result == sort)
        return Case(
            f"{member.name}({', '.join(['{}'] * len(fields))})" if fields else member.name,
            lambda given: given[p][1:] if given[p][0] == member else None,
            parts,
            {p: smaller} if smaller else {},
        )

    return Split(tuple(map(case, sort.cases)), (p,), 1, record.form)


def _of_enum(symbol: Operation, sort: SymbolSet) -> Split:
    def case(member: Member) -> Case:
        return Case(member.name, lambda given: () if given[symbol.detail] == member else None)

    return Split(tuple(map(case, sort.members)), (symbol.detail,), PLAIN, symbol.form)


def decremented(n: Operation, name: str, amount: int, size: int = 0) -> Term:
    function = {"-": operator.sub, "//": operator.floordiv, "%": operator.mod}[name]
    step = Operation(f"{{0}} {name} {amount}", (), n.result, lambda n: function(n, amount), size)
    return applied(step, _smaller(n))


def _of_number(others: Sequence[Operation], n: Operation) -> Iterator[Split]:
    p, before = n.detail, decremented(n, "-", 1)
    zero = Case("", lambda given: None if given[p] else (), test=f"{n.form} == 0")
    one = Case("", lambda given: () if given[p] == 1 else None, test=f"{n.form} == 1")
    remainder = Operation("{0} % {1}", (), n.result, operator.mod)
    smaller = [before, decremented(n, "//", 10, PLAIN), decremented(n, "//", 2, PLAIN)] + [
        applied(remainder, _smaller(other), _smaller(n)) for other in others if other is not n
    ]
    yield Split((zero, Case("", lambda _: (), (), {p: tuple(smaller)})), (p,), 1)
    beyond = Case("", lambda _: (), (), {p: (before, decremented(n, "-", 2))})
    yield Split((zero, one, beyond), (p,), PLAIN)


def _counted(split: Split, n: Operation) -> Split:
    """The same cases, with a number that goes down by one at each step and may run out first."""

    def both(case: Case) -> tuple[Case, ...]:
        smaller = {**case.smaller, n.detail: (decremented(n, "-", 1),)}
        run_out = replace(
            case,
            take_apart=lambda given: None if given[n.detail] else case.take_apart(given),
            smaller={},
            test=f"{n.form} == 0",
        )
        return (run_out, replace(case, smaller=smaller)) if case.smaller else (case,)

    cases = tuple(each for case in split.cases for each in both(case))
    return Split(cases, (*split.places, n.detail), PLAIN, split.subject)
