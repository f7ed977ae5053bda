"""Counts what comes of the inputs that a test tries."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lspdsl.errors import LimitError
from lspdsl.verification.enumeration import Arguments

# Runs an input, and says what is wrong: "" if nothing, or None if the input does not count.
Trial = Callable[[Arguments], str | None]


class Stop(NamedTuple):
    """A run that was stopped at a limit, in words."""

    call: str
    message: str


@dataclass
class Tally:
    passed: int = 0
    # Of those, how many were held against the source too. Whoever does that counts them.
    compared: int = 0
    # Inputs that were stopped at a limit, and so show nothing.
    stopped: int = 0
    smallest_stop: tuple[Arguments, str] | None = None
    # The first input with a problem, and the problem.
    failure: tuple[Arguments, str] | None = None

    def run(self, trial: Trial, arguments: Arguments) -> bool:
        """Whether the input counts, and passes."""
        try:
            problem = trial(arguments)
        except LimitError as stop:
            self.add(Tally(stopped=1, smallest_stop=(arguments, stop.message)))
            return False
        if problem:
            self.failure = arguments, problem
        elif problem is not None:
            self.passed += 1
        return problem == ""

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.compared += other.compared
        self.stopped += other.stopped
        stops = filter(None, (self.smallest_stop, other.smallest_stop))
        self.smallest_stop = min(stops, key=lambda stop: len(repr(stop[0])), default=None)
        self.failure = self.failure or other.failure
