"""Ranking: the penalties besides size, for when several procedures pass the examples."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from lspdsl.learn.bodies import Procedure
from lspdsl.learn.function_parameters import is_function
from lspdsl.learn.native_values import Arguments, Native, atoms, is_record
from lspdsl.learn.problem import Failing, Pair, Problem
from lspdsl.learn.search_terms import PLAIN, Kind, Term

_FAILING_UNASKED = 2 * PLAIN
_DIVISION = re.compile(r"[/%] \{1\}")
_IGNORING_A_PARAMETER = 3 * PLAIN
_NUMBER_FROM_ONE_EXAMPLE = PLAIN
_COMPUTING_UNASKED = PLAIN
# These only break ties. People use their variables in the order of their naming.
_DISORDER = 0.01
_LATER_FORM = 1e-6
# A run fails so where a `Nat` would be negative.
BELOW_ZERO = Failing("below zero")


class Ranker:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        # The more tasks there are to choose from, the likelier it is that one fits by chance.
        tasks = {each.task for each in problem.operations if each.is_from_library}
        self._library_call = min(len(tasks) // 8, PLAIN)
        self._order = {each: place for place, each in enumerate(problem.operations)}
        self._may_fail = any(isinstance(each, Failing) for each in problem.answers.values())
        self._only_moves = all(_only_moves(*pair) for pair in problem.pairs)

    def penalty(self, procedure: Procedure) -> float:
        """For how it is written."""
        terms = list(procedure.terms())
        places = [t.operation.detail for t in terms if t.operation.kind is Kind.VARIABLE]
        return (
            _IGNORING_A_PARAMETER * self._ignored(procedure)
            + self._library_call * sum(term.operation.is_from_library for term in terms)
            + sum(map(_hidden_size, terms))
            + _NUMBER_FROM_ONE_EXAMPLE * self._unsupported(procedure)
            + _DISORDER * sum(first > second for first, second in pairwise(places))
            + _LATER_FORM * sum(self._order.get(term.operation, 0) for term in terms)
        )

    def surprise(self, procedure: Procedure, trials: Sequence[Pair]) -> float:
        """For what it does on other inputs, where the examples show nothing of the kind."""
        outcomes = [outcome for _, outcome in trials if isinstance(outcome, Failing)]
        failing = _FAILING_UNASKED if outcomes and not self._may_fail else 0
        divisors = [t.arguments[1] for t in procedure.terms() if _DIVISION.search(t.operation.form)]
        if any(each.places() for each in divisors) and BELOW_ZERO not in outcomes:
            # Few people guard against dividing by zero.
            failing = min(failing, 1)
        computes = sum(not _only_moves(*pair) for pair in trials) > len(trials) / 3
        return failing + (_COMPUTING_UNASKED if self._only_moves and computes else 0)

    def _ignored(self, procedure: Procedure) -> int:
        """How many parameters have no bearing on the result, beyond being passed on."""
        uses = Counter[int]()
        for term in procedure.terms():
            if term.operation.kind is Kind.VARIABLE:
                uses[term.operation.detail] += 1
            elif term.operation.kind is Kind.RECURSE:
                uses.subtract(p for p, each in enumerate(term.arguments) if _is_variable(each, p))
        places = range(len(self._problem.parameter_sorts))
        ignored = [p for p in places if not uses[p] and p not in procedure.split.places]
        # Nobody asks for a function that is not to be called.
        return sum(3 if is_function(self._problem.parameter_sorts[p]) else 1 for p in ignored)

    def _unsupported(self, procedure: Procedure) -> int:
        """How many cases that could recur hard-code a number which only one example supports."""
        split = procedure.split
        reached = Counter(split.enter(given)[0] for given in self._problem.answers)
        return sum(
            all(t.operation.kind is not Kind.RECURSE for t in body.walk())
            and any(map(_names_a_number, body.walk()))
            for number, body in enumerate(procedure.bodies)
            if body and split.cases[number].smaller and reached[number] == 1
        )


def _only_moves(given: Arguments, answer: Native) -> bool:
    """Whether the numbers of an answer, other than 0, are all those of its input."""
    return {atom for atom in atoms(answer) if type(atom) is int} <= {0, *atoms(given)}


def _hidden_size(term: Term) -> int:
    """What a form takes beyond its size: statements, a name, or a walk through two records."""
    operation, arguments = term.operation, term.arguments
    if "\n" in operation.form:
        return PLAIN
    if operation.commutes and is_record(operation.parameters[0]):
        return all(each.places() for each in arguments)
    twice = (t for n, t in enumerate(arguments) if operation.form.count(f"{{{n}}}") > 1)
    return PLAIN * sum(bool(each.arguments) for each in twice)


def _is_variable(term: Term, place: int) -> bool:
    return term.operation.kind is Kind.VARIABLE and term.operation.detail == place


def _names_a_number(term: Term) -> bool:
    operation = term.operation
    is_number = operation.kind is Kind.LITERAL and type(operation.detail) is int
    return is_number or operation.form.endswith("+ 1")
