"""Checks a task: its signature first, so that others can call it, and later its body."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from math import prod
from typing import cast

from lspdsl.core.actions import DMS_ARITY
from lspdsl.core.symbols import BOOL, FALSE, SymbolSet
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import NAT, Signature, Type, Variant, is_optional, parts, tuple_type
from lspdsl.core.values import show
from lspdsl.errors import Diagnostic, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis.ranges import QUICK_CASES
from lspdsl.language.analysis.terms import Table, Term, unknown
from lspdsl.language.checker import bindings, expressions
from lspdsl.language.checker.comparisons import comparison
from lspdsl.language.checker.context import Binding, Context, Typed
from lspdsl.language.checker.conversions import coerce
from lspdsl.language.checker.solver import TaskUnit
from lspdsl.language.checker.statements import BodyChecker
from lspdsl.language.checker.subtyping import is_counter
from lspdsl.language.desugar.nodes import RESULT, Default, Function, Invoke
from lspdsl.language.names import find
from lspdsl.language.syntax import ast

MAX_LITERAL_PARTS = 20_000


def literal(context: Context, node: ast.Node, type_: Type | None) -> tast.Expression | None:
    """None if the value has to be computed."""
    typed = context.value(node, type_)
    # Constants made of constants can double with every line.
    if next(islice(tast.walk(typed.node), MAX_LITERAL_PARTS, None), None):
        title = f"this has more than {MAX_LITERAL_PARTS:,} parts"
        raise SpecError.at(node.span, title, "let a task build it")
    checked = (coerce(context, typed, type_) if type_ else typed).node
    return None if tast.literal_value(checked) is None else checked


def read_parameters(
    context: Context, written: tuple[ast.Parameter, ...]
) -> tuple[tuple[str, Type], ...]:
    parameters: list[tuple[str, Type]] = []
    for parameter in written:
        name = expressions.bindable(parameter.name)
        if name != "_" and name in dict(parameters):
            raise SpecError.at(parameter.name.span, f"`{name}` is declared twice", "rename one")
        if parameter.stars:
            title = "the number of a task's arguments is fixed"
            raise SpecError.at(parameter.span, title, "take a list, or make this a `def`")
        if not parameter.type:
            raise SpecError.at(
                parameter.span, "a parameter needs a type", "write it as `name: Type`"
            )
        parameters.append((name, context.read_type(parameter.type)))
    return tuple(parameters)


def bind_parameters(
    context: Context,
    parameters: Sequence[tuple[str, Type]],
    into: tast.Block,
) -> tuple[Term, ...]:
    bound = [(name, Binding(type_, unknown(type_))) for name, type_ in parameters]
    context.parameters = tuple(type_ for _, type_ in parameters)
    context.scope = context.scope.bind({name: each for name, each in bound if name != "_"})
    context.nat_parameters = frozenset(n for n, t in parameters if t == NAT and not is_counter(t))
    bindings.hold_for_use(context, [name for name, _ in parameters], into)
    return tuple(binding.term for _, binding in bound)


def declare_task(context: Context, function: Function, task_id: TaskId) -> tast.Task:
    parameters = read_parameters(context, function.parameters)
    defaults: list[tast.Expression] = []
    spelled: list[str] = []
    for written, (_, type_) in zip(function.parameters, parameters, strict=True):
        if written.default:
            if not (default := literal(context, written.default, type_)):
                title = f"{written.default.span.quoted()} is not a literal"
                raise SpecError.at(written.default.span, title, "let the task compute it")
            defaults.append(default)
            value = tast.literal_value(defaults[-1])
            spelled.append(show([] if value is None else value, type_))
        elif defaults:
            title = "a parameter without a default follows one with a default"
            raise SpecError.at(written.span, title, "put those with defaults last")
    results = tuple(map(context.read_type, function.results or ()))
    signature = Signature(task_id, parameters, results, tuple(spelled))
    return tast.Task(signature, function.span, tuple(defaults), wraps=_wrapped(context, function))


def _wrapped(context: Context, node: Function) -> tuple[str, tuple[int, ...]] | None:
    positions = {parameter.name.text: n for n, parameter in enumerate(node.parameters)}
    match node.body:
        case (ast.Return(value=ast.Call(name=name, arguments=arguments)),) if node.results:
            names = [each.text for each in arguments if isinstance(each, ast.Name)]
            is_dms = DMS_ARITY.get(name.text) == len(names) == len(arguments)
            if is_dms and {*names} <= {*positions} and not find(context.module, name, ["task"]):
                return name.text, tuple(positions[each] for each in names)
    return None


def inner_signature(context: Context, outer: Signature) -> Signature:
    """With the types as its body holds them."""
    held = tuple((name, bindings.held_as(context, name, t)) for name, t in outer.parameters)
    return replace(outer, parameters=held, results=held_results(context, outer.results))


def held_results(context: Context, results: Sequence[Type]) -> tuple[Type, ...]:
    if len(results) == 1:
        return (bindings.held_as(context, RESULT, results[0]),)
    return parts(bindings.held_as(context, RESULT, tuple_type(*results)))


def wrapper_of(function: Function) -> Function:
    """A task that has an inner version only converts, calls that, and converts back."""
    given = (
        *(Default(function.span) for _ in function.captures),
        *(p.name for p in function.parameters),
    )
    call = ast.Return(function.span, Invoke(function.span, function, given))
    return replace(function, body=(call,), entry=(), arrays={}, is_sharing=False)


def check_body(context: Context, unit: TaskUnit) -> None:
    function, task, unit.body = unit.function, unit.task, []
    if not function:
        return _derive_equality(context, unit)
    results = task.signature.results if unit.declared is None else unit.declared
    parameters = bind_parameters(context, task.signature.parameters, unit.body)
    checker = BodyChecker(context, results)
    if checker.block((*(() if context.is_instance else function.entry), *function.body), unit.body):
        if all(each is None or is_optional(each) for each in results) and len(results) < 2:
            checker.block((ast.Return(function.span, None),), unit.body)
        elif function.is_python:
            unit.body.append(tast.Fail(function.span, "the function ends without a result"))
        elif not context.faults:
            title = f"`{function.name}` can reach its end without returning its result"
            hint = "end every path with `return` or `fail`, or add `| None` to the result"
            context.faults.append(Diagnostic(title, function.span, hint))
    is_sound = not (context.is_instance or context.faults)
    if is_sound and is_small(task.signature) and tast.is_formula(*unit.body):
        can_fail = any(isinstance(each, tast.Fail) for each in tast.walk(*unit.body))
        symbols = cast(tuple[SymbolSet, ...], task.signature.results)
        task.table = Table(parameters, symbols, tuple(checker.returns), can_fail)
    return None


def symbol_cases(types: Sequence[Type]) -> int | None:
    """How many combinations of values the types have, if all are symbols."""
    sizes = [type_.size for type_ in types if isinstance(type_, SymbolSet)]
    return prod(sizes) if len(sizes) == len(types) else None


def is_small(signature: Signature) -> bool:
    """Whether a task is on symbols alone, and has few enough cases to try them all at once."""
    cases = symbol_cases(signature.parameter_types)
    return (
        cases is not None and cases <= QUICK_CASES and symbol_cases(signature.results) is not None
    )


def _derive_equality(context: Context, unit: TaskUnit) -> None:
    """Gives it the body that compares two records field by field."""
    span, signature = unit.span, unit.task.signature
    variant = cast(Variant, signature.parameter_types[0])

    def variable(name: str, type_: Type) -> Typed:
        return Typed(tast.Variable(span, type_, name), unknown(type_))

    def case(patterns: tuple[tast.Pattern, ...], tests: list[tast.Expression]) -> tast.Case:
        answer = tast.Logic(span, BOOL, "and", tuple(tests))
        return tast.Case(span, [tast.Return(span, (answer,))], patterns, None, None)

    cases = []
    for member in variant.cases:
        fields = list(enumerate(variant.fields(member)))
        captures = (tuple(tast.Capture(f"{side}{n}") for n, _ in fields) for side in "ab")
        tests = [
            comparison(context, span, "==", variable(f"a{n}", type_), variable(f"b{n}", type_)).node
            for n, type_ in fields
        ]
        cases.append(case(tuple(tast.RecordPattern(member, each) for each in captures), tests))
    cases.append(case((tast.Capture(), tast.Capture()), [tast.Constant(span, BOOL, FALSE)]))
    subjects = tuple(variable(*parameter).node for parameter in signature.parameters)
    unit.body.append(tast.Match(span, subjects, tuple(cases)))
