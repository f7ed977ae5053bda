"""Finds the types that a loop carries from round to round: a fixpoint, with widening and narrowing
(Cousot and Cousot, 1977).

In `n = 0; while n < 7: n += 1`, the type of `n` grows to `0..1` and `0..2`, is widened to
`0..1000`, and is narrowed to `0..7`.

Only the outermost loop is checked again and again, and each pass checks an inner loop once. That is
Bourdoncle's iterative strategy (1993), in which depth adds passes and does not multiply them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from lspdsl.core.symbols import NOTHING, SymbolSet
from lspdsl.core.types import INT, NAT, ListType, Type, Variant, is_union, parts
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker.annotations import ClosureTooLargeError
from lspdsl.language.checker.context import Binding, Context, Scope, Unusable
from lspdsl.language.checker.cursors import with_cursors
from lspdsl.language.checker.joins import Exit, clash, joined_type, value_at
from lspdsl.language.checker.subtyping import counter, fits, join
from lspdsl.language.checker.unions import Tags, by_kind, is_closure, is_tagged, union_of
from lspdsl.language.syntax import ast

MAX_LOOP_DEPTH = 8
# A number that is still growing after this many rounds is tried with every value up to the
# ceiling. If it stays below, it is a symbol; if not, it is a `Nat` or an `Int`.
_EXACT_ROUNDS = 2
_EXACT_ROUNDS_INSIDE = 10
_CEILING = 1000
_MOST_ROUNDS = 30


def names_bound_in(nodes: Iterable[ast.Node]) -> set[str]:
    return {name.text for node in ast.walk(*nodes) for name in ast.bound_by(node)}


def at_loop_head(entry: Scope, carried: dict[str, Type]) -> Scope:
    bindings = {name: cast(Binding, entry.names[name]) for name in carried}
    return entry.bind(
        {n: Binding(t, terms.unknown(t), bindings[n].stated) for n, t in carried.items()}
    )


class Fixpoint:
    """Of an outermost loop and those inside it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.is_settled = False
        self._loops: dict[Span, Loop] = {}

    def loop(self, node: ast.For | ast.While, depth: int) -> "Loop":
        if node.span not in self._loops:
            self._loops[node.span] = Loop(self, node, depth)
        return self._loops[node.span]

    def passes(self) -> Iterator[tast.Block]:
        """A block for each pass to fill. Only the last one's tree, faults and calls stand."""
        context, unit = self.context, self.context.unit
        faults, callees, snapshots = len(context.faults), unit.callees, unit.snapshots
        block: tast.Block
        context.is_tentative = True
        try:
            while True:
                self.is_settled, context.has_doubts, context.faults[faults:] = True, False, []
                unit.callees, unit.snapshots = {**callees}, {**snapshots}
                yield (block := [])
                if not self.is_settled or self._narrow():
                    context.is_tentative = True
                elif context.has_doubts:
                    context.is_tentative = False
                else:
                    break
        finally:
            context.is_tentative = False
        with_cursors(context, block)
        unit.carried |= {span: _without_symbols(each.types) for span, each in self._loops.items()}

    def _narrow(self) -> bool:
        """Takes out the values that widening has put in and that cannot occur, outermost first."""
        wide = [each for each in self._loops.values() if each.narrower]
        depth = min((each.depth for each in wide), default=0)
        for loop in self._loops.values() if wide else ():
            if loop.depth == depth and loop.narrower:
                loop.types, loop.narrower, loop.is_narrowed = loop.narrower, {}, True
            elif loop.depth > depth:
                loop.start_from(_without_symbols(loop.types))
        return bool(wide)


class Loop:
    def __init__(self, fixpoint: Fixpoint, node: ast.For | ast.While, depth: int) -> None:
        self._fixpoint, self._context, self._span = fixpoint, fixpoint.context, node.span
        self.depth = depth
        self.bound = names_bound_in([node])
        self._changing = names_bound_in([replace(node, otherwise=())])
        # A name whose types clash is not carried, and cannot be used in the loop.
        self.clashes: dict[str, Unusable] = {}
        self.start_from(self._context.unit.carried.get(node.span, {}))

    def start_from(self, types: Mapping[str, Type]) -> None:
        # What later rounds bring, as far as that is known.
        self.types = {**types}
        self.narrower: dict[str, Type] = {}
        self.is_narrowed = False
        self._rounds = 0

    def carried(self, entry: Scope) -> dict[str, Type]:
        context, carried = self._context, {}
        for name, bound in entry.names.items():
            is_carried = name in self._changing or name in self.types
            if is_carried and (held := value_at(context, Exit(entry, []), name, self._span)):
                later = self.types.get(name, NOTHING)
                joined = joined_type(context, name, [held.type, later]) or held.type
                carried[name] = cast(Binding, bound).stated or joined
        return carried

    def grows(
        self,
        entry: Scope,
        carried: Mapping[str, Type],
        exits: Sequence[Exit],
        widened: Mapping[str, Type],
    ) -> bool:
        """Takes in the paths that lead to another round, and the arrays that a round converts."""
        context, before = self._context, (self.types, len(self.clashes), len(self._changing))
        # A test for `None` binds a name again too, in its narrower type.
        for each in exits:
            held = each.scope.names
            self._changing |= {
                n
                for n, bound in entry.names.items()
                if n not in carried and held.get(n) is not bound
            }
        found = ((name, exit_.scope.names.get(name)) for exit_ in exits for name in carried)
        self.clashes |= {n: held for n, held in found if isinstance(held, Unusable) and held.title}
        brought = {n: self._brought(entry, n, exits) for n in carried if n not in self.clashes}
        for name in filter(entry.names.__contains__, widened):
            known = brought.get(name, self.types.get(name, NOTHING))
            if not getattr(entry.names[name], "stated", True):
                brought[name] = join(known, widened[name], context.tags) or known
        growing = {n: t for n, t in brought.items() if not fits(t, carried.get(n, NOTHING))}
        self.types = self.types | {
            name: _widened(carried.get(name, NOTHING), type_, self._rounds, context.tags)
            for name, type_ in growing.items()
        }
        if before == (self.types, len(self.clashes), len(self._changing)):
            is_wide = any(
                not fits(carried.get(n, t), t) and _has_symbols(carried[n])
                for n, t in brought.items()
            )
            may_narrow = is_wide and self._rounds > _EXACT_ROUNDS and not self.is_narrowed
            self.narrower = self.types | brought if may_narrow else {}
            return False
        self._fixpoint.is_settled = False
        self._rounds += 1
        if self._rounds >= _MOST_ROUNDS:
            self.types, self._fixpoint.is_settled = before[0], True
            name = ast.as_written(next(iter(growing), "")) or "a value"
            title = f"the type of `{name}` grows with every round of this loop"
            hint = "a list cannot hold lists of its own type, but an enum with fields can"
            is_function = any(is_closure(each) for each in _inside(growing.values()))
            raise (ClosureTooLargeError if is_function else SpecError).at(self._span, title, hint)
        return True

    def _brought(self, entry: Scope, name: str, exits: Sequence[Exit]) -> Type:
        values = (
            value_at(self._context, each, name, self._span) for each in (Exit(entry, []), *exits)
        )
        first, *later = (each.type for each in values if each)
        first = cast(Binding, entry.names[name]).stated or first
        if (joined := joined_type(self._context, name, [first, *later])) is None:
            problem = clash(name, [first, *later])
            raise SpecError.at(self._span, problem.title, problem.hint)
        return counter(joined) if isinstance(first, SymbolSet) else joined


def _inside(types: Iterable[Type]) -> Iterator[Type]:
    return (each for type_ in types for each in (type_, *_inside(parts(type_))))


def _without_symbols(types: Mapping[str, Type]) -> dict[str, Type]:
    return {name: type_ for name, type_ in types.items() if not _has_symbols(type_)}


def _has_symbols(type_: Type) -> bool:
    """Whether it has numbers that widening may have taken further than they go."""
    if isinstance(type_, SymbolSet):
        return type_.inferred and bool(type_.numbers)
    return any(map(_has_symbols, parts(type_)))


def _widened(old: Type, new: Type, round_: int, tags: Tags, is_part: bool = False) -> Type:
    joined = join(old, new, tags) or new
    if is_tagged(joined) and (is_union(joined) or round_ >= _EXACT_ROUNDS_INSIDE):
        before = by_kind(old)
        kinds = by_kind(joined).items()
        return union_of({k: _widened(before.get(k, t), t, round_, tags, True) for k, t in kinds})
    if isinstance(joined, ListType | Variant) and len(parts(old)) == len(parts(joined)) > 0:
        inner = [
            _widened(*each, round_, tags, True)
            for each in zip(parts(old), parts(joined), strict=True)
        ]
        if isinstance(joined, ListType):
            return replace(joined, element=inner[0])
        return replace(joined, arguments=tuple(inner))
    if not isinstance(joined, SymbolSet) or not joined.is_numeric or fits(joined, old):
        return joined
    low, high = joined.bounds
    is_beyond = max(-low, high) > _CEILING
    # A list keeps its elements, so no round could bring their type down from the ceiling again.
    if round_ < (_EXACT_ROUNDS_INSIDE if is_part and not is_beyond else _EXACT_ROUNDS):
        return joined
    if is_beyond or is_part:
        return counter(INT if low < 0 else NAT)
    return SymbolSet.between(-_CEILING if low < 0 else 0, _CEILING)
