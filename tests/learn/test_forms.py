"""The search evaluates a form as Python. Printed into a spec, it must give the same there."""

from random import Random

import pytest

from lspdsl.core.symbols import BOOL, CHAR
from lspdsl.core.types import INT, RATIO, TEXT, ListType, Signature, optional, tuple_type
from lspdsl.errors import LimitError, RunError
from lspdsl.language.checker.program import check_program
from lspdsl.learn.bodies import WHOLE, Procedure, parameters_of
from lspdsl.learn.forms import forms_on, mentions
from lspdsl.learn.loops import bound_by, fits, is_plain
from lspdsl.learn.native_values import FAILURES, StepCounter, to_native, to_value
from lspdsl.learn.printing import body_lines
from lspdsl.learn.probes import Probes
from lspdsl.learn.search_terms import Kind, applied
from lspdsl.reference.executor import Executor
from lspdsl.verification.fuzzing import DRAWN_LIMITS

NUMBERS, PAIR = ListType(INT), tuple_type(CHAR, INT)
SORTS = [
    *(BOOL, INT, RATIO, CHAR, TEXT, NUMBERS, ListType(NUMBERS), ListType(TEXT), PAIR),
    *(ListType(BOOL), ListType(PAIR), ListType(PAIR, "Dict")),
    *(optional(INT), ListType(optional(INT))),
    *(ListType(INT, kind) for kind in ("Set", "Stack", "Tuple")),
]
FORMS = list(forms_on(SORTS))
INPUTS = 12


def one_of_each(kinds):
    """Each form on numbers, and on text."""
    chosen = {}
    for each in FORMS:
        if each.kind in kinds:
            chosen.setdefault((each.form, {*each.parameters}.isdisjoint([CHAR, TEXT])), each)
    return list(chosen.values())


def signature_of(sorts, result):
    return Signature("main.F", tuple((f"p{n}", sort) for n, sort in enumerate(sorts)), (result,))


def calls():
    for each in one_of_each({*Kind} - {Kind.LOOP, Kind.ITERATION}):
        signature = signature_of(each.parameters, each.result)
        yield signature, applied(each, *map(applied, parameters_of(signature)))


def loops():
    """Each loop over a plain `for`, and each variable of each iteration in a plain loop."""
    iterations = [each for each in FORMS if each.kind is Kind.ITERATION]
    for loop in one_of_each({Kind.LOOP}):
        element = loop.detail.element or next((s for s in loop.parameters if s != BOOL), INT)
        plain = [o for o in iterations if is_plain(o) and o.result == element and fits(loop, o)]
        if plain:
            yield looped(loop, plain[0], part)
    for iteration in one_of_each({Kind.ITERATION}):
        for place, (_, sort, _) in enumerate(iteration.detail):
            for loop in FORMS:
                if loop.kind is Kind.LOOP and loop.detail.elements and loop.parameters == (sort,):
                    yield looped(loop, iteration, lambda _, bound, n=place: applied(bound[n]))
                    break


def looped(loop, iteration, part_of):
    signature = signature_of(iteration.parameters, loop.result)
    sources = [applied(each) for each in parameters_of(signature)]
    bound = bound_by(iteration, len(sources), loop.detail.state)
    parts = [part_of(sort, bound) for sort in loop.parameters]
    return signature, None if None in parts else applied(loop, applied(iteration, *sources), *parts)


def part(sort, bound):
    """A term that depends on the element, and on the state if there is one."""
    element, state = applied(bound[0]), applied(bound[-1])
    ways = [(element, state), (state, element), (element,)] if len(bound) > 2 else [(element,)]
    if sort == bound[0].result and len(bound) == 2:
        return element
    terms = (
        applied(each, *arguments)
        for arguments in ways
        for each in reversed(FORMS)
        if each.kind in (Kind.CALL, Kind.JOIN, Kind.PREPEND)
        and not each.needs_statements
        and (each.parameters, each.result) == (tuple(a.operation.result for a in arguments), sort)
    )
    return next(terms, None)


def test_a_name_of_the_users_hides_every_form_with_that_built_in():
    kept = {each.form for each in FORMS if not mentions(each, {"len", "isEmpty"})}
    assert "sum({0})" in kept and not any("len" in form or "isEmpty" in form for form in kept)


@pytest.mark.parametrize("bodies", [calls, loops])
def test_a_form_gives_on_the_spec_what_it_gives_in_the_search(project, bodies):
    counter = StepCounter(limit=10**9)
    tasks = [(each, Procedure(WHOLE, (body,), counter)) for each, body in bodies() if body]
    lines = []
    for number, (signature, procedure) in enumerate(tasks):
        given = ", ".join(f"{name}: {sort}" for name, sort in signature.parameters)
        lines.append(f"task F{number}({given}) -> ({signature.results[0]}):")
        lines += ["    " * (level + 1) + text for level, text in body_lines(procedure, signature)]
    project.write("\n".join([*lines, ""]))
    checked = {
        t.signature.name: t
        for t in check_program(project.specs).modules["main"].tasks
        if t.signature.is_public
    }
    probes, answered = Probes(Random(0), [0, 1, 1, 2, 97, "aab 1 A(0)"]), set()
    for number, (signature, procedure) in enumerate(tasks):
        task = checked[f"F{number}"]
        for size in range(INPUTS):
            given = probes.arguments(signature.parameter_types, size // 2)
            try:
                ours = procedure(*given)
            except FAILURES:
                continue
            values = list(map(to_value, given, signature.parameter_types))
            try:
                results = Executor(DRAWN_LIMITS).call(task, values)
            except LimitError:
                continue
            except RunError as error:
                pytest.fail(f"{body_lines(procedure, signature)} on {given}: {error}")
            theirs = [*map(to_native, results, task.signature.results)]
            wanted = list(ours[1:]) if len(theirs) > 1 else [ours]
            assert theirs == wanted, (body_lines(procedure, signature), given)
            answered.add(number)
    assert len(answered) > 0.95 * len(tasks) > 40
