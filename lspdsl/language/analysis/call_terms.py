"""The terms for what calls answer. The checker and lowering must agree on them."""

from collections.abc import Sequence
from weakref import ref

from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.analysis.terms import Facts, Term


def is_impure(task: tast.Task) -> bool:
    """Whether its calls must all be made, in their order: it emits, or it shares cells."""
    return task.emits or task.signature.holds_cells


def call_terms(call: tast.Call, arguments: Sequence[Term]) -> tuple[Term, ...]:
    task = call.task
    if is_impure(task):
        return tuple(terms.unknown(type_) for type_ in call.results)
    return tuple(
        terms.apply("lookup", *arguments, detail=(task.table, index))
        if task.table
        else terms.answer((ref(task), index), arguments, type_)
        for index, type_ in enumerate(call.results)
    )


def facts_after(call: tast.Call, results: Sequence[Term], facts: Facts) -> Facts:
    """A run that goes on after a table was asked has not met one of its `fail`s."""
    if call.task.table and call.task.table.can_fail and results:
        return (*facts, terms.apply("defined", results[0]))
    return facts
