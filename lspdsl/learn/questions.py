"""A call on which two procedures differ, and the example that a user's answer makes of it."""

from dataclasses import dataclass, replace
from typing import Self

from lspdsl.core.literals import parse_call
from lspdsl.core.marshalling import fit_call
from lspdsl.core.types import Signature
from lspdsl.core.values import show_several
from lspdsl.errors import CallError, plural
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
        typed, results = typed.strip(), self.signature.results
        if typed == FAILS:
            return FAILS
        if len(results) > 1 and typed.startswith("(") and typed.endswith(")"):
            typed = typed[1:-1]
        values = parse_call(f"_({typed})")[1]
        if len(values) != len(results):
            raise CallError(f"an answer is {plural(len(results), 'value')}")
        # They are read as a call's arguments are, which gives a type variable its type.
        reader = replace(self.signature, parameters=tuple(("", each) for each in results))
        try:
            call = fit_call(reader, values, ())
        except CallError as error:
            raise CallError(str(error).partition(": ")[2]) from None
        return show_several(call.arguments, call.signature.parameter_types)

    def example(self, answer: str) -> str:
        return f"example {self.call} {answer if answer == FAILS else f'== {answer}'}"
