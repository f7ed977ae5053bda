"""Finds the types that a loop carries from round to round: a fixpoint, with widening and narrowing
(Cousot and Cousot, 1977).

In `n = 0; while n < 7: n += 1`, the type of `n` grows to `0..1` and `0..2`, is widened to
`0..1000`, and is narrowed to `0..7`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import cast

from lspdsl.core.symbols import NOTHING, SymbolSet
from lspdsl.core.types import INT, NAT, ListType, Type, Variant, is_union, parts
from lspdsl.errors import SpecError
from lspdsl.language.analysis import terms
from lspdsl.language.checker.context import Binding, Context, Scope, Unusable
from lspdsl.language.checker.joins import Exit, clash, joined_type, value_at
from lspdsl.language.checker.subtyping import counter, fits, join
from lspdsl.language.checker.unions import Tags, by_kind, is_tagged, union_of
from lspdsl.language.syntax import ast

MAX_LOOP_DEPTH = 8
# A number that is still growing after this many rounds is tried with every value up to the
# ceiling. If it stays below, it is a symbol; if not, it is a `Nat` or an `Int`.
_EXACT_ROUNDS = 2
_EXACT_ROUNDS_INSIDE = 10
_CEILING = 1000
_MOST_ROUNDS = 30

# Checks the loop's body in a scope, and gives the paths that lead to another round.
FixpointPass = Callable[[Scope], list[Exit]]


def names_bound_in(nodes: Iterable[ast.Node]) -> set[str]:
    return {name.text for node in ast.walk(*nodes) for name in ast.bound_by(node)}


def at_loop_head(entry: Scope, carried: dict[str, Type]) -> Scope:
    bindings = {name: cast(Binding, entry.names[name]) for name in carried}
    return entry.bind(
        {n: Binding(t, terms.unknown(t), bindings[n].stated) for n, t in carried.items()}
    )


def clashes_in(exits: Iterable[Exit], names: Iterable[str]) -> dict[str, Unusable]:
    """The names to which a round gives types that do not join."""
    found = ((name, exit_.scope.names.get(name)) for exit_ in exits for name in names)
    return {name: held for name, held in found if isinstance(held, Unusable) and held.title}


def carried_types(context: Context, loop: ast.Node, fixpoint_pass: FixpointPass) -> dict[str, Type]:
    """A name whose types clash is not carried, and becomes unusable in `context.scope`."""
    entry, span = context.scope, loop.span
    changing = names_bound_in([loop])
    first: dict[str, Type] = {}

    def carry(names: Iterable[str], wider: Mapping[str, Type]) -> None:
        for name in names:
            bound = entry.names[name]
            if held := value_at(context, Exit(entry, []), name, span):
                stated = bound.stated if isinstance(bound, Binding) else None
                first[name] = (
                    stated or join(held.type, wider.get(name, NOTHING), context.tags) or held.type
                )

    settled = context.settled.get(loop, {})
    carry((name for name in entry.names if name in changing or name in settled), settled)

    def after_a_round(types: dict[str, Type]) -> dict[str, Type]:
        nonlocal entry
        outer, context.widened = context.widened, {}
        exits = fixpoint_pass(at_loop_head(entry, types))
        context.scope = entry = entry.bind(clashes := clashes_in(exits, first))
        for name in clashes:
            del first[name]
        widened, context.widened = context.widened, outer
        carry([name for name in widened if name in entry.names], widened)
        grown = {}
        for name, type_ in first.items():
            held = [v.type for exit_ in exits if (v := value_at(context, exit_, name, span))]
            joined = joined_type(context, name, [type_, *held])
            if joined is None:
                problem = clash(name, [type_, *held])
                raise SpecError.at(span, problem.title, problem.hint)
            grown[name] = counter(joined) if isinstance(type_, SymbolSet) else joined
        return grown

    types, was_widened = dict(first), False
    for round_ in range(_MOST_ROUNDS):
        grown = after_a_round(types)
        types = {name: types.get(name, NOTHING) for name in grown}
        growing = [name for name in types if not fits(grown[name], types[name])]
        if not growing:
            # Narrowing: after widening, one more pass removes values that cannot occur.
            types = grown if was_widened else types
            context.settled[loop] = {n: t for n, t in types.items() if not _has_symbols(t)}
            return types
        was_widened = round_ >= _EXACT_ROUNDS
        types = types | {
            name: _widened(types[name], grown[name], round_, context.tags) for name in growing
        }
    name = ast.as_written(growing[0]) or "a value"
    title = f"the type of `{name}` grows with every round of this loop"
    hint = "a list cannot hold lists of its own type, but an enum with fields can"
    raise SpecError.at(span, title, hint)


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
