"""Monomorphisation: a `def` is checked and built once for each combination of argument types.

Its results are inferred by a fixpoint that starts from the empty type. In

    def depth(n):
        return 0 if n == 0 else depth(n // 2) + 1

the first pass finds `0`, and the second a number, which the third confirms.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from lspdsl.core.symbols import NOTHING
from lspdsl.core.types import (
    Type,
    holds_cells,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language.checker import tasks
from lspdsl.language.checker.bindings import held_as
from lspdsl.language.checker.context import Context
from lspdsl.language.checker.subtyping import join, pythonic, refined
from lspdsl.language.checker.unions import Tags
from lspdsl.language.desugar.nodes import Function, is_callable
from lspdsl.language.syntax import ast

_MOST_PASSES = 12
_DEEPEST_INFERENCE = 60


class Key(NamedTuple):
    function: Function
    parameters: tuple[Type, ...]
    variables: frozenset[tuple[str, Type]]


class Inference:
    def __init__(self) -> None:
        self._results: dict[Key, tuple[Type, ...]] = {}
        # The instances whose inference has converged, in order. One that rests on a guess is
        # dropped if that changes.
        self._settled: dict[Key, None] = {}
        self._under_way: dict[Key, bool] = {}

    def signature(
        self, context: Context, function: Function, types: Sequence[Type], span: Span
    ) -> tuple[Key, tuple[Type, ...]]:
        """`context` is a fresh one for the function. Gives its parameters and its results."""
        declared = [_declared(context, function, each.type) for each in function.parameters]
        declared[:0] = [None] * len(function.captures)
        parameters = (
            held_as(context, name, pythonic(given) if stated is None else refined(stated, given))
            for name, stated, given in zip(function.inputs, declared, types, strict=True)
        )
        key = Key(function, tuple(parameters), frozenset(context.variables.items()))
        return key, self._infer(context, key, span)

    def forget_cells(self, has_closure: Callable[[Type], bool]) -> None:
        """Drops what may rest on the contents of cells, or has to widen them."""
        self._settled = {
            key: None
            for key in self._settled
            if key.function.module.is_library
            and not holds_cells(*key.parameters, *self._results[key])
            and not any(map(has_closure, key.parameters))
        }
        self._results = {key: self._results[key] for key in self._settled}

    def _infer(self, context: Context, key: Key, span: Span) -> tuple[Type, ...]:
        function = key.function
        wanted: list[Type | None] = [None] * function.result_count
        if function.results is not None:
            wanted = [_declared(context, function, each) for each in function.results]
        if None not in wanted and not function.is_template:
            wanted = [*tasks.held_results(context, cast(list[Type], wanted))]
        guess = tuple(NOTHING if each is None else each for each in wanted)
        if key in self._under_way:
            self._under_way[key] = True
        # A body that shares has to be seen even if its results are declared.
        is_declared = None not in wanted and not function.is_sharing
        if is_declared or key in self._settled or key in self._under_way:
            return self._results.get(key, guess)
        if len(self._under_way) == _DEEPEST_INFERENCE:
            title = f"`{function.name}` is called with ever more types"
            raise SpecError.at(span, title, "a recursive call must keep its arguments' types")
        self._results.setdefault(key, guess)
        known = len(self._settled)
        try:
            for _ in range(_MOST_PASSES):
                self._under_way[key] = False
                results = self._one_pass(context, key, wanted)
                is_stable = results == self._results[key] or not self._under_way[key]
                self._results[key] = results
                if is_stable:
                    self._settled[key] = None
                    return results
                self._settled = dict.fromkeys(list(self._settled)[:known])
        finally:
            del self._under_way[key]
        title = f"the result of `{function.name}` grows with every call"
        raise SpecError.at(span, title, "data of any depth goes in an `enum` with fields")

    def _one_pass(
        self, context: Context, key: Key, wanted: Sequence[Type | None]
    ) -> tuple[Type, ...]:
        function = key.function
        fresh = Context(context.program, context.module, context.home, function, context.variables)
        fresh.in_fixpoint = fresh.is_instance = True
        parameters = list(zip(function.inputs, key.parameters, strict=True))
        checker, _ = tasks.check_function(fresh, function, parameters, wanted, [])
        results = list(self._results[key])
        for returned in checker.returned_types:
            for position, type_ in enumerate(returned):
                # Where two do not join, checking the instance will say so.
                results[position] = _joined(results[position], type_, wanted[position], fresh.tags)
        return tuple(results)


def _joined(known: Type, returned: Type, declared: Type | None, tags: Tags) -> Type:
    if declared is None:
        return join(known, pythonic(returned), tags) or known
    if known == declared or returned == declared:
        return refined(declared, returned if known == declared else known)
    return refined(declared, join(known, returned, tags) or known)


def _declared(context: Context, function: Function, annotation: ast.Node | None) -> Type | None:
    if annotation is None or is_callable(annotation):
        return None
    source = function.source
    open_ = (
        {each.name.text for each in source.type_parameters}
        if isinstance(source, ast.Task)
        else set()
    )
    names = {node.text for node in ast.walk(annotation) if isinstance(node, ast.Name)}
    return None if names & (open_ - context.variables.keys()) else context.read_type(annotation)
