"""One path of a symbolic execution, and how a test, a pattern or a DMS call forks it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar, assert_never, cast

from lspdsl.core.symbols import BOOL, FALSE, TRUE, Member, SymbolSet
from lspdsl.core.types import ListType, NatType, Type, Variant
from lspdsl.language import typed_ast as tast
from lspdsl.verification.symbolic import formulas
from lspdsl.verification.symbolic.formulas import NIL, Formula, apply, prefixed
from lspdsl.verification.symbolic.solver import MOST_ROWS, Facts, Solver

T = TypeVar("T")
P = TypeVar("P")
Formulas = tuple[Formula, ...]


class State(NamedTuple, Generic[T]):
    """One path, as far as it has come."""

    names: Mapping[str, Formula]
    facts: Facts
    # Whatever a subclass keeps along a path.
    extra: T

    def bind(self, names: Mapping[str, Formula]) -> "State[T]":
        return State({**self.names, **names}, self.facts, self.extra)


class Paths(Generic[T]):
    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        # How many fields each member has, of the records that have been taken apart.
        self.arity: dict[Member, int] = {}

    def followed(self, paths: list[P]) -> list[P]:
        """Those of the paths that go on. A subclass that only looks for faults may drop some."""
        return paths

    def assume_type(self, state: State[T], value: Formula, type_: Type) -> list[State[T]]:
        """Takes the checker's word for which symbols an unknown value can be."""
        if not (value.is_leaf and isinstance(type_, SymbolSet)):
            return [state]
        if type_.size > MOST_ROWS:
            self.solver.unlisted.add(value)
            return [state]
        symbols = frozenset(type_.symbols)
        symbols &= state.facts.get(value, symbols)
        return [state._replace(facts={**state.facts, value: symbols})] if symbols else []

    def assume_types(
        self, state: State[T], values: Iterable[Formula], types: Iterable[Type]
    ) -> list[State[T]]:
        states = [state]
        for value, type_ in zip(values, types, strict=True):
            states = [typed for each in states for typed in self.assume_type(each, value, type_)]
        return states

    def where(
        self,
        state: State[T],
        value: Formula,
        symbols: Collection[Any] | SymbolSet,
        inside: bool = True,
    ) -> list[State[T]]:
        """The state in which a value is one of the symbols, or is not, if there can be one."""
        facts = self.solver.restrict(state.facts, value, symbols, inside)
        return [] if facts is None else [State(state.names, facts, state.extra)]

    def fork(self, state: State[T], test: Formula) -> tuple[list[State[T]], list[State[T]]]:
        return self.where(state, test, [TRUE]), self.where(state, test, [FALSE])

    def dms(
        self, state: State[T], name: str, operands: Formulas
    ) -> tuple[list[State[T]], list[State[T]], Formula]:
        """The state in which a DMS call answers, that in which it fails, and its answer."""
        match name, operands:
            case (("newList" | "newStack"), ()):
                return [state], [], NIL
            case "isEmpty", (xs,):
                return [state], [], apply("isEmpty", xs)
            case "rightShift", (xs, x):
                return [state], [], prefixed([x], xs)
            case "read", (xs,):
                answer = apply("head", xs)
            case "leftShift", (xs,):
                answer = apply("tail", xs)
            case "write", (xs, x):
                answer = prefixed([x], apply("tail", xs))
            case _:
                raise AssertionError(f"the DMS has no call `{name}` on {len(operands)} operands")
        empty, filled = self.fork(state, apply("isEmpty", xs))
        return filled, empty, answer

    def matching(
        self,
        parts: Iterable[tuple[tast.Pattern, Formula, Type]],
        state: State[T],
        refused: list[State[T]],
    ) -> list[State[T]]:
        """The states in which every part matches. The others go to `refused`, with no capture."""
        states, failed = [state], list[State[T]]()
        for pattern, value, type_ in parts:
            typed = [each for one in states for each in self.assume_type(one, value, type_)]
            states = [
                s for each in typed for s in self._matching_one(pattern, value, type_, each, failed)
            ]
        refused += (each._replace(names=state.names) for each in failed)
        return states

    def _matching_one(
        self,
        pattern: tast.Pattern,
        value: Formula,
        type_: Type,
        state: State[T],
        refused: list[State[T]],
    ) -> list[State[T]]:
        self.solver.spend()
        match pattern:
            case tast.Capture():
                return [state.bind({pattern.name: value}) if pattern.name else state]
            case tast.OneOf():
                refused += self.where(state, value, pattern.symbols, inside=False)
                return self.where(state, value, pattern.symbols)
            case tast.Alternatives():
                matched, untaken = [], [state]
                for alternative in pattern.patterns:
                    tried, untaken = untaken, []
                    for each in tried:
                        matched += self.matching([(alternative, value, type_)], each, untaken)
                refused += untaken
                return matched
            case tast.RecordPattern():
                parts = self._record_parts(pattern, value, cast(Variant, type_))
                is_record = self.where(state, apply("isEmpty", value), [FALSE])
                return [
                    matched for each in is_record for matched in self.matching(parts, each, refused)
                ]
            case tast.ListPattern():
                return self.matching(_list_parts(pattern, value, type_), state, refused)
            case _:
                assert_never(pattern)

    def _record_parts(
        self, pattern: tast.RecordPattern, record: Formula, variant: Variant
    ) -> list[tuple[tast.Pattern, Formula, Type]]:
        types = variant.fields(pattern.member)
        self.arity[pattern.member] = len(types)
        member = _only(pattern.member), apply("head", record), SymbolSet.of(variant.cases)
        return [
            member,
            *zip(pattern.fields, formulas.fields(record, len(types)), types, strict=False),
        ]


def _only(member: Member) -> tast.OneOf:
    return tast.OneOf(SymbolSet(members=(member,)))


def _list_parts(
    pattern: tast.ListPattern, items: Formula, type_: Type
) -> Iterator[tuple[tast.Pattern, Formula, Type]]:
    element = cast(ListType | NatType, type_).element
    for item in pattern.items:
        yield _only(FALSE), apply("isEmpty", items), BOOL
        yield item, apply("head", items), element
        items = apply("tail", items)
    yield (
        (pattern.rest, items, type_)
        if pattern.rest
        else (_only(TRUE), apply("isEmpty", items), BOOL)
    )
