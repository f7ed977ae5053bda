"""Checks properties on the spec: on every input where there are few, and else by fuzzing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal

from lspdsl.core.symbols import quote
from lspdsl.core.values import show
from lspdsl.errors import Diagnostic, LimitError, RunError, shorten
from lspdsl.language import typed_ast as tast
from lspdsl.reference.executor import ClaimError, Executor
from lspdsl.verification.enumeration import Arguments, all_inputs, combinations_of
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget
from lspdsl.verification.subjects import Search, Suite
from lspdsl.verification.tally import Tally
from lspdsl.verification.workers import Job

MOST_COMBINATIONS = 100_000
DEFAULT_TRIES = 3_000
NO_PROGRESS = "look for a recursion or a loop that makes no progress"

# The steps that a property may take for each input that is asked for. By default that is less where
# there are many properties, so that a large project is verified in seconds too.
_STEPS_PER_TRY, _FEWEST_STEPS_PER_TRY, _STEPS_PER_TRY_IN_ALL = 700, 150, 5_000
_COMBINATIONS_PER_JOB = 1_000
_MOST_STOPPED = 10
_WIDEST_VALUE = 600


@dataclass(frozen=True)
class PropertyResult:
    # "proved" if every input was tried, and "untested" if none met the `assume` or finished.
    verdict: Literal["proved", "tested", "false", "untested"]
    # The inputs that it held on, and those that were stopped at a limit.
    inputs: int
    stopped: int
    # The literal for each parameter.
    counterexample: dict[str, str] | None = None
    fault: Diagnostic | None = None


def budget_for(properties: int, tries: int | None) -> Budget:
    if tries:
        return Budget(tries, tries * _STEPS_PER_TRY)
    share = max(_STEPS_PER_TRY_IN_ALL // max(properties, 1), _FEWEST_STEPS_PER_TRY)
    return Budget(DEFAULT_TRIES, DEFAULT_TRIES * min(share, _STEPS_PER_TRY))


def problem_with(executor: Executor, property_: tast.Property, arguments: Arguments) -> str | None:
    """Why the property is false here: "" if it is not, or None if an `assume` does not hold."""
    try:
        executor.try_property(property_, arguments)
    except ClaimError as error:
        if error.claim.keyword == "assume":
            return None
        return f"on line {error.claim.span.line}, {executor.finding or 'the assertion is false'}"
    except LimitError:
        raise
    except RunError as failure:
        return "it fails with " + quote(failure.message, '"')
    return ""


class PropertyCheck:
    """The jobs may run in other processes. `result` takes what they gave."""

    def __init__(self, property_: tast.Property, suite: Suite, budget: Budget) -> None:
        self._property, self._suite = property_, suite
        self._types = [type_ for _, type_ in property_.parameters]
        combinations = combinations_of(self._types)
        has_block = suite.block_for(property_, self._types)
        self.is_exhaustive = combinations <= MOST_COMBINATIONS and not has_block
        self.jobs: list[Job[Tally]] = [partial(self._fuzz, budget)]
        if self.is_exhaustive:
            starts = range(0, int(combinations), _COMBINATIONS_PER_JOB)
            self.jobs = [partial(self._try_all_from, start) for start in starts]

    def _fuzz(self, budget: Budget) -> Tally:
        return self._search().run(budget)

    def _search(self) -> Search:
        executor = Executor(LONG_LIMITS, has_coverage=True)
        trial = partial(problem_with, executor, self._property)
        return Search(self._suite, self._property, self._types, executor, trial)

    def _try_all_from(self, start: int) -> Tally:
        tally, trial = Tally(), partial(problem_with, Executor(LONG_LIMITS), self._property)
        for arguments in islice(all_inputs(self._types), start, start + _COMBINATIONS_PER_JOB):
            tally.run(trial, arguments)
            if tally.failure or tally.stopped == _MOST_STOPPED:
                break
        return tally

    def result(self, tallies: Sequence[Tally]) -> PropertyResult:
        name, span = self._property.name, self._property.span
        counts = sum(each.passed for each in tallies), sum(each.stopped for each in tallies)
        if failure := next((each.failure for each in tallies if each.failure), None):
            arguments, problem = self._search().shrunk(failure)
            given = zip(self._property.parameters, arguments, strict=True)
            values = {parameter: show(value, type_) for (parameter, type_), value in given}
            text = ", ".join(
                f"{key} = {shorten(value, _WIDEST_VALUE)}" for key, value in values.items()
            )
            title = (
                f"property `{name}` is false for {text}" if text else f"property `{name}` is false"
            )
            return PropertyResult("false", *counts, values, Diagnostic(title, span, problem))
        if counts[0]:
            return PropertyResult(
                "proved" if self.is_exhaustive and not counts[1] else "tested", *counts
            )
        if stop := next((each.first_stop for each in tallies if each.stopped), None):
            fault = Diagnostic(f"no input that was tried finishes: it {stop}", span, NO_PROGRESS)
        else:
            hint = "give it an `inputs` block, or build such an input from the parameters"
            fault = Diagnostic(f"the `assume` of property `{name}` never holds", span, hint)
        return PropertyResult("untested", *counts, fault=fault)
