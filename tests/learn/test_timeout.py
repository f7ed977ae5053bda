"""Whatever takes long stops at the timeout. The clocks here count work, so load changes nothing."""

from itertools import count

import pytest

from lspdsl.learn import confirmation, driver
from lspdsl.learn.guide.predictor import Guide
from lspdsl.learn.native_values import StepCounter

DOUBLE = "task F(n: Nat) -> Nat: ...\nexample F(1) == 2\nexample F(5) == 10\n"
SLOW = "task Slow(n: Nat) -> Nat: return 1 if n < 2 else Slow(n - 1) + Slow(n - 2)\n"


def learn(project, text, clock, guide=None):
    project.write(text)
    return driver.learn(project.specs / "main.lsp", driver.Options(10, guide, clock=clock))


def clock_of(monkeypatch, owner, method, seconds):
    """A clock that moves only when this method is called."""
    calls, original, now = count(1), getattr(owner, method), [0.0]

    def counted(*arguments):
        now[0] = next(calls) * seconds
        return original(*arguments)

    monkeypatch.setattr(owner, method, counted)
    return lambda: now[0]


def test_no_task_is_prepared_after_the_timeout(project, monkeypatch):
    clock = clock_of(monkeypatch, Guide, "delays", 11)
    learnt = learn(project, DOUBLE + DOUBLE.replace("F", "G"), clock, Guide.load())
    assert clock() == 11
    assert "no time was left to search" in learnt.missing["G"]


def test_a_slow_property_is_stopped_in_the_search(project, monkeypatch):
    clock = clock_of(monkeypatch, StepCounter, "step", 1e-4)
    slow = "property P(a: Nat, b: Nat): assert F(a) == a + a + 0 * Slow(b + 12)"
    learnt = learn(project, DOUBLE + SLOW + slow, clock)
    assert clock() < 10.5
    assert "none was found in 10 s" in learnt.missing["F"]


@pytest.mark.parametrize(
    "slow", ["example F(Slow(21)) == 35422", "property P(a: Nat): assert F(Slow(a % 3 + 9)) > 0"]
)
def test_confirming_a_procedure_is_stopped(project, monkeypatch, slow):
    clock = clock_of(monkeypatch, confirmation._TimedExecutor, "spend", 0.5)
    learnt = learn(project, DOUBLE + SLOW + slow, clock)
    assert clock() < 12
    assert "one fits, but running the examples" in learnt.missing["F"]


def test_what_was_found_before_the_timeout_is_given(project, monkeypatch):
    clock = clock_of(monkeypatch, driver.Search, "_consider", 6)
    learnt = learn(project, DOUBLE, clock)
    assert clock() > 10
    assert learnt.bodies == {"F": [(0, "return n + n")]} and learnt.fits["F"].suggested


def test_a_second_look_that_is_cut_short_does_not_lose_the_rival(project, monkeypatch):
    rounds = clock_of(monkeypatch, driver._Round, "run", 1)
    consider, found = driver.Search._consider, []

    def until_one_fits(search, procedure):
        consider(search, procedure)
        found.append(rounds() == 3 and bool(search._best))

    monkeypatch.setattr(driver.Search, "_consider", until_one_fits)
    text = "task G(n: Nat) -> Nat: ...\nexample G(2) == 4\nexample G(0) == 0\n"
    learnt = learn(project, text + DOUBLE, lambda: 11 * any(found[-1:]))
    assert found[-1] and "G" in learnt.ambiguities
