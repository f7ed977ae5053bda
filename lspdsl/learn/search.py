"""Levin search: each attempt gets a share of the steps. The best procedure that fits wins."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import heappop, heappush
from itertools import count

from lspdsl.core.columns import CollectorPaused
from lspdsl.learn.attempts import Attempt, Setting, Steps, whole_attempt
from lspdsl.learn.bank import Bounds, SearchContext
from lspdsl.learn.bodies import Procedure
from lspdsl.learn.constants import literals
from lspdsl.learn.evidence import bits_in
from lspdsl.learn.helper_tasks import helper_search
from lspdsl.learn.loop_attempts import loop_attempt
from lspdsl.learn.native_values import (
    FAILURES,
    Arguments,
    Exhausted,
    Native,
    OutOfTime,
    conforms,
    magnitude,
    weight,
)
from lspdsl.learn.plausibility import BELOW_ZERO, Ranker
from lspdsl.learn.problem import Failing, Pair, Problem
from lspdsl.learn.recursion import RecursiveAttempts
from lspdsl.learn.search_terms import PLAIN, Kind, Operation
from lspdsl.learn.suggestions import suggestions

# A procedure that is this much worse than the best is still an alternative worth asking about.
RIVALRY = PLAIN + 1
# The steps of one turn, and about what it takes to start an attempt.
_TURN, _OPENING = 10_000, 30_000
_NEARLY = 0.9
# After the first find the search goes on for as long again, and for this many steps at least.
_LEAST_PATIENCE = 4_000_000
_TRIAL_SIZES = [size for size in range(8) for _ in range(8)]
_TRIAL_STEPS = 20_000
_LARGEST_OUTCOME = 2000
_MOST_DOUBT = 5
_MOST_RIVALS = 8
_MISFIT = object()


@dataclass(frozen=True)
class Candidate:
    procedure: Procedure
    # What it gives on the trial inputs. None where it went on for too long.
    outcomes: tuple[Native, ...]
    penalty: float

    @property
    def score(self) -> float:
        return self.procedure.size + self.penalty


@dataclass(frozen=True)
class DistinguishingInput:
    """An input on which two procedures that pass everything differ."""

    given: Arguments
    ours: Native
    theirs: Native


@dataclass(frozen=True)
class Outcome:
    procedure: Procedure | None
    distinguishing: DistinguishingInput | None = None
    # Whether the search has tried every procedure that the examples could justify.
    is_exhausted: bool = False
    # Inputs beyond the examples, with the procedure's answers.
    suggested: Sequence[Pair] = ()


@dataclass(order=True)
class _Turn:
    """An attempt in the queue. The one that has had the least for its share goes next."""

    had: float
    number: int
    attempt: Attempt = field(compare=False)
    share: float = field(compare=False)
    steps: Steps | None = field(default=None, compare=False)


class Search:
    """`confirm` accepts or rejects a procedure. It may be slow, so it sees only the best."""

    def __init__(
        self,
        problem: Problem,
        confirm: Callable[[Procedure], bool],
        delays: Mapping[Operation, int],
        rivalry: int = RIVALRY,
    ) -> None:
        self._problem, self._confirm, self._rivalry = problem, confirm, rivalry
        sorts = dict.fromkeys(s for o in problem.operations for s in (o.result, *o.parameters))
        operations = [*problem.operations, *literals(sorts, problem.pairs)]
        bounds = Bounds.around(
            value for given, answer in problem.pairs for value in (*given, answer)
        )
        setting = Setting(problem, SearchContext(operations, bounds, problem.counter, delays))
        self._queue: list[_Turn] = []
        # Attempts that cannot come near the best procedure, for as long as that stands.
        self._beaten: list[_Turn] = []
        self._numbers = count()
        for attempt in (
            whole_attempt(setting),
            loop_attempt(setting, partial(helper_search, setting)),
            *RecursiveAttempts(setting).first(),
        ):
            self._enqueue(attempt, 1)
        self._trials = sorted(problem.probes(2, _TRIAL_SIZES), key=magnitude)
        self._candidates: dict[tuple[Native, ...], Candidate] = {}
        self._best: Candidate | None = None
        self._ranker, self._evidence = Ranker(problem), bits_in(problem.answers.values())
        self._spent, self._patience = 0, 0.0

    def run(self, steps: int) -> Outcome:
        """If it has found nothing after so many steps it stops, and can be run again to go on."""
        end, is_late = self._spent + steps, self._problem.counter.is_late
        with CollectorPaused():
            while True:
                with suppress(OutOfTime):
                    while self._queue and not is_late():
                        if self._spent > (self._patience if self._best else end):
                            break
                        self._advance(heappop(self._queue))
                if not (best := self._best):
                    return Outcome(None, is_exhausted=not self._queue)
                if self._confirm(best.procedure):
                    return Outcome(
                        best.procedure,
                        self._distinguishing_input(best),
                        suggested=self._suggestions(best),
                    )
                del self._candidates[best.outcomes]
                self._best = min(self._candidates.values(), key=lambda c: c.score, default=None)
                while self._beaten:
                    heappush(self._queue, self._beaten.pop())
                if is_late() and self._candidates:
                    # Confirming all the others could take as long again.
                    return Outcome(None)

    def _enqueue(self, attempt: Attempt, share: float) -> None:
        share *= attempt.share
        heappush(self._queue, _Turn(_OPENING / share, next(self._numbers), attempt, share))

    def _advance(self, turn: _Turn) -> None:
        best, counter = self._best, self._problem.counter
        if (
            best
            and turn.attempt.reached
            > max(best.procedure.cost + best.penalty, best.score) + self._rivalry
        ):
            self._beaten.append(turn)
            return
        before = counter.spent
        turn.steps = turn.steps or turn.attempt.search(turn.attempt)
        for step in turn.steps:
            if isinstance(step, Attempt):
                self._enqueue(step, turn.share)
            elif step:
                self._consider(step)
            counter.spent += 10
            if counter.spent - before > _TURN:
                turn.had += (counter.spent - before) / turn.share
                heappush(self._queue, turn)
                break
        self._spent += counter.spent - before

    def _consider(self, procedure: Procedure) -> None:
        self._problem.counter.spent += 200
        penalty = self._ranker.penalty(procedure)
        if self._best and procedure.size + penalty > self._best.score + self._rivalry:
            return
        if not self._problem.is_solved_by(procedure):
            return
        outcomes = tuple(self._outcome(procedure, given) for given in self._trials)
        if _MISFIT in outcomes:
            return
        penalty += self._ranker.surprise(procedure, list(zip(self._trials, outcomes, strict=True)))
        outcomes = tuple(Failing() if each == BELOW_ZERO else each for each in outcomes)
        candidate = Candidate(procedure, outcomes, penalty)
        if alike := self._candidates.get(outcomes):
            # Equivalent procedures share the better score, and the shorter is shown.
            shorter = min(alike, candidate, key=lambda each: (each.procedure.size, each.score))
            score = min(alike.score, candidate.score)
            candidate = replace(shorter, penalty=score - shorter.procedure.size)
        self._candidates[outcomes] = candidate
        is_better = not self._best or candidate.score < self._best.score
        if is_better or alike is self._best:
            self._best = candidate
        if is_better:
            self._patience = self._spent + max(self._spent, _LEAST_PATIENCE) * self._doubt(
                candidate
            )

    def _doubt(self, candidate: Candidate) -> float:
        """At least 1. It is higher where a plainer procedure is likely to be still to come."""
        tests = sum(term.operation.kind is Kind.IF for term in candidate.procedure.terms())
        by_chance = min(max(2 * candidate.score - self._evidence, 0) / 3, _MOST_DOUBT)
        return 1 + 2 * tests + by_chance + (Failing() in candidate.outcomes)

    def _outcome(self, procedure: Procedure, given: Arguments) -> Native:
        self._problem.counter.allow(_TRIAL_STEPS)
        try:
            value = procedure(*given)
        except (Exhausted, RecursionError):
            return None
        except FAILURES:
            return Failing()
        if weight(value, _LARGEST_OUTCOME) > _LARGEST_OUTCOME:
            return None
        if conforms(value, self._problem.result):
            return value
        # A run fails where a `Nat` is below zero, but the checker refuses a symbol out of its set.
        return BELOW_ZERO if conforms(value, self._problem.result, signed=True) else _MISFIT

    def _suggestions(self, best: Candidate) -> list[Pair]:
        rivals = sorted(self._candidates.values(), key=lambda each: each.score)[:_MOST_RIVALS]

        def judge(given: Arguments) -> tuple[Native, bool]:
            ours = self._outcome(best.procedure, given)
            theirs = (self._outcome(each.procedure, given) for each in rivals)
            is_disputed = any(each not in (None, _MISFIT, ours) for each in theirs)
            return None if ours is _MISFIT else ours, is_disputed

        return suggestions(self._problem, zip(self._trials, best.outcomes, strict=True), judge)

    def _distinguishing_input(self, best: Candidate) -> DistinguishingInput | None:
        """The smallest input on which about the most rivals differ. Plausible ones count most."""
        rivals = [c for c in self._candidates.values() if c.score <= best.score + self._rivalry]
        rivals.sort(key=lambda each: each.score)
        found: list[tuple[float, DistinguishingInput]] = []
        for place, (given, ours) in enumerate(zip(self._trials, best.outcomes, strict=True)):
            others = [each for each in rivals if each.outcomes[place] not in (None, ours)]
            if others and ours is not None:
                theirs = others[0].outcomes[place]
                doubt = sum(1.5 ** (best.score - each.score) for each in others)
                # An input on which both give a value is clearer than one on which one fails.
                doubt /= 2 if Failing() in (ours, theirs) else 1
                found.append((doubt, DistinguishingInput(given, ours, theirs)))
        most = max((doubt for doubt, _ in found), default=0)
        return next((each for doubt, each in found if doubt >= _NEARLY * most), None)
