"""Counts what comes of the inputs that a test tries."""

from collections.abc import Callable
from dataclasses import dataclass

from lspdsl.errors import LimitError
from lspdsl.verification.enumeration import Arguments

# Runs an input, and says what is wrong: "" if nothing, or None if the input does not count.
Trial = Callable[[Arguments], str | None]


@dataclass
class Tally:
    passed: int = 0
    # Inputs that were stopped at a limit, and so show nothing.
    stopped: int = 0
    first_stop: str = ""
    # The first input with a problem, and the problem.
    failure: tuple[Arguments, str] | None = None

    def run(self, trial: Trial, arguments: Arguments) -> bool:
        """Whether the input counts, and passes."""
        try:
            problem = trial(arguments)
        except LimitError as stop:
            self.stopped, self.first_stop = self.stopped + 1, self.first_stop or stop.message
            return False
        if problem:
            self.failure = arguments, problem
        elif problem is not None:
            self.passed += 1
        return problem == ""
