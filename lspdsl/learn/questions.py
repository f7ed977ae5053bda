"""A call on which two procedures differ, and the example that a user's answer makes of it."""

import re
from dataclasses import dataclass
from typing import Self

from lspdsl.core.literals import parse_call
from lspdsl.core.marshalling import fit_call
from lspdsl.core.types import NAT, Signature, tuple_type
from lspdsl.core.values import show
from lspdsl.errors import CallError
from lspdsl.learn.function_parameters import FirstOrder
from lspdsl.learn.native_values import Arguments, literal_text
from lspdsl.learn.problem import Failing, Problem
from lspdsl.learn.search import DistinguishingInput

FAILS = "fails"


@dataclass(frozen=True)
class Ambiguity:
    signature: Signature
    given: Arguments
    call: str
    # What the procedure and its rival answer: a literal, or `FAILS`.
    ours: str
    theirs: str

    @classmethod
    def of(cls, problem: Problem, found: DistinguishingInput, spec: FirstOrder) -> Self:
        answers = (
            FAILS if each == Failing() else literal_text(each, problem.result)
            for each in (found.ours, found.theirs)
        )
        call = spec.as_written(problem.call_text(found.given))
        return cls(problem.signature, found.given, call, *answers)

    def answer(self, typed: str) -> str:
        """What was typed, as a literal. Raises `CallError` unless it could be an answer."""
        if typed.strip() == FAILS:
            return FAILS
        # A question has numbers for any type variable.
        results = self.signature.bind(dict.fromkeys(self.signature.variables, NAT)).results
        type_ = tuple_type(*results) if len(results) > 1 else results[0]
        reader = Signature(self.signature.id, (("", type_),), ())
        try:
            # In brackets of its own, a tuple may be typed without any.
            call = fit_call(reader, parse_call(f"_(({typed}))")[1], ())
        except CallError as error:
            # Its place is in the call that was made up here.
            raise CallError(re.sub(r"^(column \d+|argument `` of \S+): ", "", str(error))) from None
        return show(call.arguments[0], type_)

    def example(self, answer: str) -> str:
        return f"example {self.call} {answer if answer == FAILS else f'== {answer}'}"
