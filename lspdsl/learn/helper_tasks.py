"""Invents a helper task: what the rounds of a loop must give are examples of a task of its own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lspdsl.core.task_id import TaskId
from lspdsl.core.types import INT, NAT, ListType, Signature, Type
from lspdsl.learn.attempts import Attempt, Search, Setting, Steps
from lspdsl.learn.bodies import fresh_name
from lspdsl.learn.function_parameters import is_function
from lspdsl.learn.loop_attempts import loop_attempt
from lspdsl.learn.loop_deduction import Body
from lspdsl.learn.native_values import atoms, magnitude
from lspdsl.learn.printing import element_name
from lspdsl.learn.problem import Pair, Problem
from lspdsl.learn.recursion import RecursiveAttempts
from lspdsl.learn.search_terms import PLAIN, Kind, Operation, applied, call_form


def helper_search(
    main: Setting,
    variables: Sequence[Operation],
    pairs: Sequence[Pair],
    sort: Type,
    body: Body,
) -> Search | None:
    """The helper takes the last of `variables`, and those of the others that are not lists."""
    *others, element = variables
    taken = [element, *(v for v in others if _is_passed_on(v))]
    calls = [(tuple(row[each.detail] for each in taken), answer) for row, answer in pairs]
    answers = dict(calls)
    if main.problem.signature.variables or any(answers[given] != each for given, each in calls):
        return None
    is_signed = any(type(atom) is int and atom < 0 for atom in atoms(tuple(answers.items())))
    signature = _signature(main.problem, taken, sort, INT if is_signed else NAT)
    answers = dict(sorted(answers.items(), key=lambda pair: magnitude(pair[0])))
    problem = Problem(signature, answers, [], main.problem.counter)

    def called(search: Search, attempt: Attempt) -> Steps:
        for step in search(attempt):
            if isinstance(step, Attempt):
                yield replace(step, search=partial(called, step.search))
            elif step and problem.is_solved_by(step):
                form = call_form(signature.name, len(taken))
                call = Operation(
                    form, (), sort, step, step.size + PLAIN, Kind.HELPER, detail=signature
                )
                yield body(applied(call, *(applied(replace(v, size=0)) for v in taken)))
            else:
                yield None

    def start(attempt: Attempt) -> Steps:
        setting = Setting(problem, main.context)
        main.problem.counter.spent += 50_000
        yield from RecursiveAttempts(setting).first()
        yield loop_attempt(setting, None)

    return partial(called, start)


def _is_passed_on(variable: Operation) -> bool:
    sort = variable.result
    return variable.form != "_" and not isinstance(sort, ListType) and not is_function(sort)


def _signature(main: Problem, taken: Sequence[Operation], sort: Type, number: Type) -> Signature:
    def declared(each: Type) -> Type:
        if isinstance(each, ListType):
            return replace(each, element=declared(each.element))
        return number if each == INT else each

    element, *others = taken
    names = [each.form for each in others]
    names.insert(0, fresh_name(element_name(element.result), names))
    name = fresh_name(f"_{main.signature.name}Helper", main.declared)
    parameters = tuple(zip(names, (declared(each.result) for each in taken), strict=True))
    return Signature(
        TaskId.of(main.signature.declaring_module, name), parameters, (declared(sort),)
    )
