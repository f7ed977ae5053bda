"""An operation on a tagged value tests the tag, and is checked once for each kind.

A kind that the operation cannot take fails the run, as it raises a `TypeError` in Python.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from lspdsl.core.symbols import NOTHING, SymbolSet
from lspdsl.core.types import Type, is_optional, optional
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import by_tag, coerce, wrong_type
from lspdsl.language.checker.joins import common_element
from lspdsl.language.checker.misuse import raised_for
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import alternatives, in_sequence, shared
from lspdsl.language.checker.unions import by_kind, is_tagged, union_of


def is_mixed(type_: Type) -> bool:
    """Whether it is tagged, or is `None` for some values only."""
    return is_tagged(type_) or (is_optional(type_) and type_ != optional(NOTHING))


def split(
    context: Context,
    span: Span,
    operands: Sequence[Typed],
    operation: Callable[..., Typed],
    has_kinds: Callable[[Type], bool] = is_tagged,
) -> Typed | None:
    """The operation's result if one of its operands is tagged, and else None."""
    given = [narrow(context, each) if is_tagged(each.type) else each for each in operands]
    position = next((n for n, each in enumerate(given) if has_kinds(each.type)), None)
    if position is None:
        return None
    firsts, laters = zip(*(shared(context, each.node) for each in given), strict=True)
    values = [Typed(later, each.term) for later, each in zip(laters, given, strict=True)]
    results: list[Typed] = []
    errors: list[SpecError] = []
    for _, alternative in alternatives(laters[position]):
        values[position] = opaque(alternative)
        try:
            with context.within(context.scope), context.raising_faults(of_library_only=True):
                result = narrow(context, operation(*values))
            results.append(result)
        except SpecError as error:
            if any(each.is_refusal for each in error.diagnostics):
                raise
            errors.append(error)
            results.append(opaque(wrong_type(context, span, raised_for(error))))
    if len(errors) == len(results):
        raise errors[0]
    type_ = common_element(context, [(span, each.type) for each in results], None)
    chosen = by_tag(laters[position], [coerce(context, n, type_).node for n in results], type_)
    if all(
        isinstance(each.node, tast.Constant) and each.term is results[0].term for each in results
    ):
        chosen = results[0].node
    kept = [first for first, later in zip(firsts, laters, strict=True) if first is not later]
    return opaque(in_sequence(kept, chosen))


def only(context: Context, tagged: Typed, kinds: Collection[str]) -> Typed:
    """A value that a test has shown to be of one of these kinds."""
    type_ = {kind: each for kind, each in by_kind(tagged.type).items() if kind in kinds}
    if isinstance(tagged.type, SymbolSet):
        return opaque(replace(tagged.node, type=reduce(or_, type_.values())))
    return coerce(context, tagged, union_of(type_))
