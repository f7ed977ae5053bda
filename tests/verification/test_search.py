"""How the search spends its budget, and which related arguments it finds. Nothing is trained."""

from functools import partial
from random import Random

import pytest

from lspdsl.compiler.project import load_project
from lspdsl.reference.executor import Executor
from lspdsl.verification.enumeration import all_inputs
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget, Fuzzer, try_each
from lspdsl.verification.properties import budget_for, problem_with
from lspdsl.verification.subjects import Suite


class Subject:
    """The one property of a spec."""

    def __init__(self, project, source):
        program = load_project(project.write(source).specs).program
        (property_,) = program.modules["main"].properties
        self.types = [type_ for _, type_ in property_.parameters]
        self.dictionary = Suite(program.own, {}).dictionary(property_)
        self.executor = Executor(LONG_LIMITS, has_coverage=True)
        self.trial = partial(problem_with, self.executor, property_)

    def search(self, budget, seed=0):
        fuzzer = Fuzzer(self.types, self.dictionary, self.executor, Random(seed))
        return fuzzer.search(self.trial, budget)


def climbing(project, parameters, is_endless, claim="true"):
    """Its endless runs count upwards, so they never come back to a state."""
    source = f"""
        task Climb(n: Nat) -> Nat: return Climb(n + 1)
        property P({parameters}):
            if {is_endless}:
                assert Climb(0) == 0
            assert {claim}
    """
    return Subject(project, source)


FORTY_TRIES = Budget(40, 28_000)


@pytest.mark.parametrize("is_endless", ["n == 0", "n == 1", "n + m < 6", "n % 2 == 0"])
def test_endless_inputs_leave_a_small_budget_for_the_others(project, is_endless):
    subject = climbing(project, "n: Nat, m: Nat", is_endless)
    tally = subject.search(FORTY_TRIES)
    assert tally.stopped and tally.passed >= 10


def test_two_tries_get_past_an_endless_input(project):
    assert climbing(project, "n: Nat, m: Nat", "n == 0").search(Budget(2, 1_400)).passed


def test_a_slip_is_found_behind_endless_inputs(project):
    subject = climbing(project, "n: Nat, m: Nat", "n < 3", "(n, m) != (4, 1)")
    assert subject.search(budget_for(1_000, None)).failure


def test_long_runs_finish_after_an_endless_one(project):
    subject = climbing(project, "n: Nat", "n == 0", "all(i >= 0 for i in range(20_000))")
    assert subject.search(FORTY_TRIES).passed


def test_later_endless_runs_are_stopped_sooner(project):
    subject = climbing(project, "n: Nat, m: Nat", "n > 0")
    assert subject.search(FORTY_TRIES).stopped > 10 and subject.executor.total_steps < 120_000


def test_the_search_ends_if_every_run_is_endless(project):
    subject = climbing(project, "n: Nat", "n >= 0")
    assert not subject.search(FORTY_TRIES).passed and subject.executor.total_steps < 2_200_000


def test_a_small_domain_is_tried_to_its_end(project):
    subject = climbing(project, "n: 0..299", "n < 290")
    tally = try_each(subject.trial, all_inputs(subject.types), subject.executor)
    assert (tally.stopped, tally.passed) == (290, 10) and subject.executor.total_steps < 2_500_000
